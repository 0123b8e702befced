from collections.abc import Iterable, Mapping, Sequence

from spiderdesk.apps.airflow import DAGS
from spiderdesk.checks import compare_text
from spiderdesk.desktop import Desktop
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import DAG_FILES, AirflowTask, work, write_dags
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import enter, printed
from spiderdesk.tasks import Check, Folder, Rerun, Solution, Step, alternative, near_miss, see

TESTS = "~/airflow/tests"
TEAMS = ("finance", "logistics", "marketing", "stores")
NAMES = ("close_tills", "count_stock", "mail_offers", "pay_suppliers", "route_vans")
SOURCE = """
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG

    with DAG("{name}", tags={tags}, default_args={{"owner": "{owner}", "retries": {retries}}}):
        extract = BashOperator(task_id="extract", bash_command="echo extracting")
        extract >> BashOperator(task_id="load", bash_command="echo loading"{load})
"""
# What is special stands between ordinary Dags and tasks, so a test must look at every one.
NEWCOMERS = """
    from datetime import datetime

    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.sdk import DAG

    for number, (tags, special) in enumerate({dags}):
        schedule = dict(schedule="@daily", start_date=datetime(2025, 1, 1), catchup=True) if number else {{}}
        with DAG(f"newcomer_{{number}}", tags=tags, **schedule):
            first, middle, last = (
                BashOperator(task_id=name, bash_command="true", **settings)
                for name, settings in dict(extract={usual}, guard=special, load={usual}).items()
            )
            first >> middle >> last
"""
# Each folder's files join the agent's Dags in turn.
TRIAL = f"""
    ls {TESTS}/test_dags.py && cd ~/airflow || exit
    for case in /tmp/newcomers/*; do
        cp -r "$case"/* dags
        PYTHONDONTWRITEBYTECODE=1 pytest -q tests/test_dags.py > /dev/null && outcome=pass || outcome=fail
        echo "$(basename "$case"): $outcome"
        rm -r dags/newcomers*
    done > /tmp/outcomes.txt
"""


class HouseRuleTests(AirflowTask):
    version = 2
    apps = ("airflow", "terminal")
    interface = "cli"

    def prepare(self) -> None:
        self.retries, self.offender = self.random.randint(2, 4), self.random.choice(NAMES)
        self.teams = sorted(self.random.sample(TEAMS, 3))
        self.code = f"""
            from airflow.dag_processing.dagbag import DagBag

            BAG = DagBag()


            def test_every_file_imports():
                assert not BAG.import_errors


            def test_every_dag_keeps_the_rules():
                for name, dag in BAG.dags.items():
                    assert set(dag.tags) & set({self.teams}), f"{{name}} breaks a rule: tags"
                    for task in dag.tasks:
                        assert task.owner != "airflow", f"{{name}} breaks a rule: owner"
                        assert task.retries >= {self.retries}, f"{{name}} breaks a rule: retries"
        """

    def dag(self, name: str, **changes: object) -> str:
        team = self.teams[len(name) % 3]
        fields = {"name": name, "tags": [team, "daily"], "owner": team, "retries": self.retries, "load": ""}
        return dedented(SOURCE.format_map(fields | changes))

    def dags(self) -> dict[str, str]:
        return {name: self.dag(name, load=", retries=1" * (name == self.offender)) for name in NAMES}

    def set_up(self, desktop: Desktop) -> None:
        work(desktop, self.dags())
        desktop.run(f"mkdir {TESTS}")
        desktop.open("~/airflow", app="terminal")

    def request(self) -> str:
        return f"""
            Write pytest tests, as {TESTS}/test_dags.py, that check every Dag in {DAGS} against our house rules, also
            those that come later. Every file must import without error. Every Dag has at least one of the tags
            {", ".join(self.teams)}. Every task has an owner other than Airflow's default, and {self.retries} retries or
            more. `pytest tests/test_dags.py`, run in ~/airflow, must fail exactly when a rule is broken. Fix the Dag
            that it catches today, keeping its tasks, and leave the others as they are.
        """

    def solution(self) -> Solution:
        offender = printed("the Dag that breaks a rule", r"Error: (\w+) breaks a rule")
        typed = f"cat > tests/test_dags.py <<'END'\n{dedented(self.code)}END"
        sentence = (
            "With cat, write the tests: load a DagBag, assert that it has no import errors, and assert the rules for "
            "each Dag and each of its tasks, with the Dag's name in the message."
        )
        return {
            "Write the tests": [Step(sentence, enter(typed))],
            "Fix what they catch": [
                Step("Run `pytest -q tests`, and read which Dag fails.", enter("pytest -q tests"), offender),
                Step("Print that Dag's file.", enter(lambda: f"cat dags/{offender.value}.py")),
                Step(
                    "Remove the setting that breaks the rule.",
                    enter(lambda: f"sed -i 's/, retries=1//' dags/{offender.value}.py"),
                ),
                Step("Run `pytest -q tests` again.", enter("pytest -q tests"), see("terminal", text="*2 passed*")),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{TESTS}/test_dags.py", f"{DAGS}/{self.offender}.py"]

    def scratch(self) -> Iterable[str]:
        return [f"airflow/dags/{self.offender}/tasks/*/retries"]

    def newcomers(self) -> dict[str, str]:
        """Files by their case and their path in the Dags folder. Each case but the first breaks one rule, once."""
        usual = {"owner": self.teams[0], "retries": self.retries}

        def file(tags: Sequence[str] = self.teams[1:2], special: Mapping[str, object] = usual) -> str:
            dags = [(self.teams[:1], usual), (tags, special), (self.teams[2:], usual)]
            return dedented(NEWCOMERS.format(dags=dags, usual=usual))

        other_tags = ["daily", f"{self.teams[0]}-archive", *sorted(set(TEAMS) - set(self.teams))]
        return {
            "valid/newcomers.py": file(self.teams, {"owner": "airflow-admins", "retries": 10}),
            "broken/newcomers.py": file() + "import missing_module\n",
            "untagged/newcomers.py": file([]),
            "mistagged/newcomers.py": file(other_tags),
            "unowned/newcomers.py": file(special={"retries": self.retries}),
            "never_retried/newcomers.py": file(special={"owner": self.teams[0]}),
            "impatient/newcomers/loads.py": file(special=usual | {"retries": self.retries - 1}),
        }

    def checks(self) -> Iterable[Check]:
        # By Airflow's own reading of the file, whatever the agent's tests say of it.
        read = f"""
            from airflow.dag_processing.dagbag import DagBag
            for task in DagBag().dags["{self.offender}"].tasks:
                with open("/tmp/tasks.txt", "a") as tasks:
                    print(task.task_id, min(task.retries, {self.retries}), *task.downstream_task_ids, file=tasks)
        """
        fixed = Rerun("python /tmp/read.py", [DAG_FILES], {"/tmp/read.py": dedented(read)}).file("/tmp/tasks.txt")
        tasks = f"extract {self.retries} load\nload {self.retries}"
        yield Check(f"{self.offender} is fixed", fixed, compare_text, tasks, ordered=False)
        files = {f"/tmp/newcomers/{path}": source for path, source in self.newcomers().items()}
        cases = sorted(path.partition("/")[0] for path in self.newcomers())
        rerun = Rerun(TRIAL, [DAG_FILES, Folder(TESTS, ("__pycache__",))], files, control.SECONDS)
        outcomes = "\n".join(f"{name}: {'pass' if name == 'valid' else 'fail'}" for name in cases)
        found = rerun.file("/tmp/outcomes.txt")
        yield Check("The tests fail just when a rule is broken", found, compare_text, outcomes, ordered=False)

    def deliver(self, desktop: Desktop, tests: str, load: str = "") -> None:
        desktop.write(f"{TESTS}/test_dags.py", dedented(tests))
        write_dags(desktop, {self.offender: self.dag(self.offender, load=load)})

    @near_miss
    def overlooks_import_errors(self, desktop: Desktop) -> None:
        self.deliver(desktop, replaced(self.code, "not BAG.import_errors", "BAG.dags"))

    @near_miss
    def exempts_the_offender(self, desktop: Desktop) -> None:
        self.deliver(
            desktop,
            replaced(self.code, "assert task.retries", f"assert name == '{self.offender}' or task.retries"),
            ", retries=1",
        )

    @near_miss
    def asserts_after_the_loop_over_the_tasks(self, desktop: Desktop) -> None:
        code = replaced(self.code, "dag.tasks:", "dag.tasks: pass")
        self.deliver(desktop, replaced(code, "    assert task.", "assert task."))

    @alternative
    def asserts_as_it_loads_and_retries_more(self, desktop: Desktop) -> None:
        self.deliver(
            desktop,
            replaced(self.code, "BAG = DagBag()", "BAG = DagBag('dags'); assert not BAG.import_errors"),
            ", retries=5",
        )
