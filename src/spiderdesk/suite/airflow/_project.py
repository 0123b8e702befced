"""The company's Airflow, which each template fills with Dags, data and past runs, and its records as evidence."""

import hashlib
import itertools
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spiderdesk.apps import airflow
from spiderdesk.checks import compare_folder_unchanged, compare_query
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import HOME
from spiderdesk.suite.airflow import _orders as orders
from spiderdesk.suite.airflow._orders import Orders
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import write_all
from spiderdesk.tasks import Check, Folder, Output, Rerun, Task

DATA = "~/data"
DAG_FILES = Folder(airflow.DAGS, ("__pycache__",))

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

    def history(self) -> Orders:
        """What the team has done before."""
        return []

    def source(self, dag: str) -> str:
        """A Dag's file, as the agent finds it."""
        return dedented(self.dags()[dag])

    def set_up(self, desktop: Desktop) -> None:
        write_all(desktop, DATA, self.data(self.company))
        write_dags(desktop, self.dags())
        orders.operate(desktop, orders.parsed(self.dags(), may_fail=self.starts_broken), self.history())
        desktop.open(f"{airflow.ADDRESS}/{self.page}")
        if self.editing:
            desktop.open(f"{airflow.DAGS}/{self.editing}.py")

    def rerun(self, dags: Sequence[str], *work: Orders) -> Rerun:
        """Operates a fresh Airflow with the agent's Dags and settings, on unseen data, once it has read `dags`."""
        unseen = {f"{DATA}/{name}": data for name, data in self.data(self.unseen).items()}
        # Starting Airflow is slow, and pointless while there is no new code.
        given = " ".join(f"-e {hashlib.sha256(self.source(dag).encode()).hexdigest()}" for dag in self.dags())
        files = " ".join(f"{airflow.DAGS}/{dag}.py" for dag in dags)
        written = (
            f"ls {files} && {{ sha256sum {files} | grep -qv -e '^$' {given} || ! echo 'no Dag was changed' >&2; }}"
        )
        start = f"{{ {shlex.join(airflow.SERVE)} &> /tmp/airflow.log & }}"
        command = f"{written} && {_RESTORE} && {start} && {orders.command(orders.parsed(dags), orders.up(), *work)}"
        return Rerun(command, [DAG_FILES, _SETTINGS], unseen, orders.SECONDS)

    def edited(self, dag: str, changes: Mapping[str, str]) -> dict[str, str]:
        """A Dag's file with these replacements, for `work`."""
        text = self.source(dag)
        for old, new in changes.items():
            text = replaced(text, old, new)
        return {dag: text}

    def kept(self, *may_change: str) -> Iterator[Check]:
        """The Dags' files are as they were, but for those named, and so is the data. Both may have new files."""
        files = {f"{dag}.py": self.source(dag).encode() for dag in self.dags() if dag not in may_change}
        if files:
            name = f"The {'other ' * bool(may_change)}Dags' files are as they were"
            yield Check(name, DAG_FILES, compare_folder_unchanged, files, new_files=True)
        data = {
            name: each.encode() if isinstance(each, str) else each for name, each in self.data(self.company).items()
        }
        if data:
            yield Check("The data is as it was", Folder(DATA), compare_folder_unchanged, data, new_files=True)


def write_dags(desktop: Desktop, dags: Mapping[str, str]) -> None:
    write_all(desktop, airflow.DAGS, {f"{dag}.py": dedented(source) for dag, source in dags.items()})


def work(desktop: Desktop, dags: Mapping[str, str], *then: Orders) -> None:
    """Write Dags and operate Airflow once it has read them, for a near miss or an alternative."""
    write_dags(desktop, dags)
    orders.operate(desktop, orders.parsed(dags), *then)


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
    query = f"""
        WITH RECURSIVE
            latest AS (SELECT data FROM serialized_dag WHERE dag_id = '{dag}' ORDER BY last_updated DESC LIMIT 1),
            edge(task, later) AS (
                SELECT json_extract(task.value, '$.__var.task_id'), next.value
                FROM latest, json_each(data, '$.dag.tasks') task,
                    json_each(task.value, '$.__var.downstream_task_ids') next
            ),
            path(task, later) AS (
                SELECT * FROM edge UNION SELECT path.task, edge.later FROM path JOIN edge ON path.later = edge.task
            )
        SELECT * FROM path
    """
    return recorded(name, query, [{"task": task, "later": later} for task, later in itertools.combinations(tasks, 2)])
