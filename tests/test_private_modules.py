"""The import linter's contract on `_private` modules, run by the real linter on a small package."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SETTINGS = """
[tool.importlinter]
root_package = "shop"
contract_types = ["private: scripts.private_modules.PrivateModules"]
contracts = [{ name = "Private", type = "private" }]
"""
MODULES = ("__init__", "app/__init__", "app/_charts", "app/_deep/__init__", "app/_deep/inner", "apps/__init__")


@pytest.mark.parametrize(
    ("importer", "line", "refused"),
    [
        ("app/own", "from shop.app import _charts", None),
        ("app/_deep/inner", "from shop.app import _charts", None),
        ("apps/other", "from shop import app", None),
        ("apps/other", "from shop.app import _charts", "shop.app._charts"),
        ("apps/other", "from ..app._charts import Chart", "shop.app._charts"),
        ("apps/other", "import shop.app._deep.inner", "shop.app._deep.inner"),
    ],
)
def test_only_its_own_package_imports_a_private_module(tmp_path, importer, line, refused):
    for module, text in (dict.fromkeys(MODULES, "") | {importer: line}).items():
        (tmp_path / "shop" / module).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"shop/{module}.py").write_text(text)
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == bool(refused), result.stdout + result.stderr
    assert not refused or f"shop.apps.other -> {refused} (l.1)" in result.stdout
