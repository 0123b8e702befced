PYTHON ?= python3
BIN := .venv/bin
DEMO := calc/monthly-totals jupyter/rerun-report terminal/revert-bad-prices
CORE := calc terminal jupyter
FRAMEWORKS := inspect openenv verifiers trl
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadscope

.PHONY: demo setup test prove-changed test-all test-frameworks test-smolvlm lint lock catalogue versions host whole-host core-layers

demo: .venv/runs  ## Run three reference solutions on real desktops.
	@$(BIN)/spiderdesk run $(DEMO) --agent reference --brief --out runs/demo-$$(date +%Y%m%d-%H%M%S)

setup: .venv/installed  ## Install what the host lacks, and leave .venv/bin/spiderdesk.
	@echo "spiderdesk is ready: $(BIN)/spiderdesk --help"

test: core-layers
	$(PYTEST) -m "not slow"

prove-changed: core-layers  ## Prove the core applications' templates that differ from BASE, a git revision.
	$(BIN)/python scripts/prove_changed.py $(if $(BASE),--base $(BASE)) $(CORE)

test-all: test-frameworks
	$(BIN)/spiderdesk setup
	$(PYTEST)

test-frameworks: core-layers $(FRAMEWORKS:%=.venv-%/installed)  ## Each framework, in an environment of its own.
	scripts/test-frameworks $(FRAMEWORKS)

test-smolvlm: core-layers .venv-smolvlm/installed  ## The paper agent against a real, small vision model.
	scripts/run-smolvlm

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lock:  ## Lock every set of Python packages again. Needs uv.
	scripts/lock

catalogue: .venv/installed
	$(BIN)/python scripts/catalogue > docs/tasks.md

versions: .venv/installed  ## Record new templates, and those whose version was raised.
	$(BIN)/python tests/support/versions.py $(SAME)

host:
	@PYTHON=$(PYTHON) scripts/prepare-host

whole-host:
	@PYTHON=$(PYTHON) scripts/prepare-host --all

core-layers: .venv/installed
	$(BIN)/spiderdesk setup $(CORE) pandas

define install
@echo "Installing the Python packages of $< into .venv, which takes $1"
@$(PYTHON) -m venv .venv
@$(BIN)/python -m pip install --quiet --disable-pip-version-check --require-hashes --no-deps -r $<
@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
@touch .venv/runs $@
endef

.venv/runs: requirements/run.txt pyproject.toml | host
	$(call install,under a minute)

.venv/installed: requirements/dev.txt pyproject.toml | whole-host
	$(call install,about two minutes)

.venv-%/installed: requirements/%.txt pyproject.toml | host
	@echo "Installing the Python packages of $< into $(@D)"
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r $< --editable .
	@touch $@

.venv-smolvlm/installed: requirements/smolvlm.txt | host
	@echo "Installing PyTorch and transformers into .venv-smolvlm"
	$(PYTHON) -m venv .venv-smolvlm
	.venv-smolvlm/bin/python -m pip install --quiet -r requirements/smolvlm.txt
	@touch $@
