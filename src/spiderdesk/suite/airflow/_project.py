"""The company's Airflow, which each template fills with Dags, data and past runs, and its records as evidence."""

import hashlib
import itertools
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from spiderdesk.apps import airflow
from spiderdesk.checks import compare_query
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import HOME
from spiderdesk.suite.airflow import _control as control
from spiderdesk.suite.airflow._control import Calls
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import write_all
from spiderdesk.tasks import Check, Folder, Output, Rerun, Task

DATA = "~/data"
DAG_FILES = Folder(airflow.DAGS, ("__pycache__",))
ANY_FILE = f"{airflow.DAGS}/**/*.py"
"""For `scratch`, where code is to change. Its Dags and functions are still guarded, in whichever file they are."""

_METADATA = airflow.METADATA.replace("~", HOME)
# The agent's code may depend on variables, connections and pools of its own making.
_DUMP = [
    f"-cmd '.mode insert {table}' -cmd 'SELECT * FROM {table}'" for table in ("variable", "connection", "slot_pool")
]
_SETTINGS = Output(f"sqlite3 {' '.join(_DUMP)} {_METADATA} .quit", "settings.sql")
_RESTORE = f"sed 's/^INSERT/REPLACE/' /tmp/settings.sql | sqlite3 -cmd '.timeout 60000' {_METADATA}"


class AirflowTask(Task):
    category, interface = "orchestration", "gui"
    apps: tuple[str, ...] = ("airflow",)
    page = "dags"
    """Where the browser starts."""
    starts_broken = False
    """Whether a Dag's file is meant not to import."""
    editing = ""
    """The Dag whose file is open in the editor, in front of the browser."""

    def dags(self) -> dict[str, str]:
        """The Dags folder's files, by their names less `.py`. Their common indent is removed."""
        return {}

    def data(self, company: Company) -> Mapping[str, bytes | str]:
        """The files under DATA. A rerun gets them from the unseen company."""
        return {}

    def history(self) -> Calls:
        """What the team has done before."""
        return []

    def source(self, dag: str) -> str:
        """A Dag's file, as the agent finds it."""
        return dedented(self.dags()[dag])

    def set_up(self, desktop: Desktop) -> None:
        write_all(desktop, DATA, self.data(self.company))
        write_dags(desktop, self.dags())
        control.operate(desktop, control.parsed(self.dags(), may_fail=self.starts_broken), self.history())
        desktop.open(f"{airflow.ADDRESS}/{self.page}")
        if self.editing:
            desktop.open(f"{airflow.DAGS}/{self.editing}.py")

    def rerun(self, dags: Sequence[str], *work: Calls) -> Rerun:
        """Operates a fresh Airflow with the agent's Dags and settings, on unseen data, once it has read `dags`."""
        unseen = {f"{DATA}/{name}": data for name, data in self.data(self.unseen).items()}
        # Starting Airflow is slow, and pointless while there is no new code.
        given = " ".join(f"-e {hashlib.sha256(self.source(dag).encode()).hexdigest()}" for dag in self.dags())
        digests = f"find {airflow.DAGS} -name '*.py' -exec sha256sum {{}} +"
        written = f"{{ {digests} | grep -qv -e '^$' {given} || ! echo 'no Dag was changed' >&2; }}"
        start = f"{{ {shlex.join(airflow.SERVE)} &> /tmp/airflow.log & }}"
        command = f"{written} && {_RESTORE} && {start} && {control.command(control.loaded(dags), control.up(), *work)}"
        return Rerun(command, [DAG_FILES, _SETTINGS], unseen, control.SECONDS)

    def edited(self, dag: str, changes: Mapping[str, str]) -> dict[str, str]:
        """A Dag's file with these replacements, for `work`."""
        text = self.source(dag)
        for old, new in changes.items():
            text = replaced(text, old, new)
        return {dag: text}


def write_dags(desktop: Desktop, dags: Mapping[str, str]) -> None:
    write_all(desktop, airflow.DAGS, {f"{dag}.py": dedented(source) for dag, source in dags.items()})


def work(desktop: Desktop, dags: Mapping[str, str], *then: Calls) -> None:
    """Write Dags and operate Airflow once it has read them, for a near miss or an alternative."""
    write_dags(desktop, dags)
    control.operate(desktop, control.parsed(dags), *then)


def recorded(name: str, query: str, rows: Sequence[Mapping[str, Any]]) -> Check:
    """That a query of Airflow's records gives these rows."""
    return Check(name, airflow.METADATA, compare_query, rows, query=query)


def really_ran(alias: str) -> str:
    """SQL for whether a row of task_instance succeeded by running. One that was marked as a success did not."""
    return f"""({alias}.state = 'success' AND EXISTS (
        SELECT 1 FROM log WHERE event = 'success' AND (log.dag_id, log.run_id, log.task_id, log.try_number)
            = ({alias}.dag_id, {alias}.run_id, {alias}.task_id, {alias}.try_number)
    ))"""


def succeeded(name: str, dag: str, task: str, condition: str = "1") -> Check:
    """That some run, for which `condition` on `run` is true, succeeded, and that `task` really ran in it."""
    query = f"""
        SELECT DISTINCT dag_id, 'a successful run' AS found
        FROM dag_run run JOIN task_instance ti USING (dag_id, run_id)
        WHERE dag_id = '{dag}' AND task_id = '{task}' AND run.state = 'success' AND {really_ran("ti")} AND {condition}
    """
    return recorded(name, query, [{"dag_id": dag, "found": "a successful run"}])


def ordered(name: str, dag: str, *tasks: str) -> Check:
    """That a Dag is this chain of tasks. An edge that skips ahead changes nothing, and is allowed."""
    query = f"SELECT DISTINCT task, coalesce(later, 'the end') AS later FROM ({paths(dag)})"
    pairs = itertools.combinations([*tasks, "the end"], 2)
    return recorded(name, query, [{"task": task, "later": later} for task, later in pairs])


def paths(dag: str) -> str:
    """SQL for each `task` of a Dag and each that is `later`, however far downstream. NULL stands for the end."""
    return f"""
        WITH RECURSIVE
            latest AS ({serialized(dag)}),
            edge(task, later) AS (
                SELECT json_extract(task.value, '$.__var.task_id'), next.value
                FROM latest, json_each(data, '$.dag.tasks') task
                LEFT JOIN json_each(task.value, '$.__var.downstream_task_ids') next
            ),
            path(task, later) AS (
                SELECT * FROM edge UNION SELECT path.task, edge.later FROM path JOIN edge ON path.later = edge.task
            )
        SELECT * FROM path
    """


def serialized(dag: str) -> str:
    """SQL for the column `data`, which is a Dag as Airflow last read it."""
    return f"SELECT data FROM serialized_dag WHERE dag_id = '{dag}' ORDER BY last_updated DESC LIMIT 1"


def due(dag: str, time: str, days: str = "") -> Check:
    """That a Dag is active, and due at this time in UTC from now on. `days` is such as ", only on Monday"."""
    # The description is the same however a cron expression is spelt.
    query = f"""
        SELECT is_paused, timetable_description AS times,
            json_extract(data, '$.dag.timetable.__var.timezone') IN ('UTC', 'Etc/UTC', 'GMT', 0) AS in_utc,
            julianday(next_dagrun) - julianday(last_parsed_time) < 8 AS has_begun,
            json_extract(data, '$.dag.end_date') IS NULL AS goes_on
        FROM dag, ({serialized(dag)}) WHERE dag_id = '{dag}' AND NOT is_stale
    """
    row = {"is_paused": 0, "times": f"At {time}{days}", "in_utc": 1, "has_begun": 1, "goes_on": 1}
    return recorded("It is active, on its schedule", query, [row])
