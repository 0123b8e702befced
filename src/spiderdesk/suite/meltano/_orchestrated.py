"""The Meltano project, run from Dagster's pages as the asset raw_orders."""

from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.dagster import DagsterTask, appendix, recorded
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.meltano._project import UNSELECTED, Elt
from spiderdesk.tasks import Check

JOB, ORDERS = "sync_orders", "postgres/shop/raw.orders"
ASSETS = f'''
    import subprocess
    from pathlib import Path

    import dagster as dg


    def run(*command, folder="elt"):
        done = subprocess.run(command, cwd=Path.home() / folder, capture_output=True, text=True)
        if done.returncode:
            said = (done.stdout + done.stderr).splitlines()
            raise RuntimeError("\\n".join([line for line in said if "error" in line.lower()][:6] or said[-6:]))
        return done.stdout


    def column(database, sql):
        return run("psql", "-At", database, "-c", sql).split()


    class Sync(dg.Config):
        full_refresh: bool = False


    @dg.asset(group_name="ingestion")
    def raw_orders(config: Sync) -> None:
        """Meltano, in ~/elt, copies the orders of the database webshop to raw.orders in the database shop."""
        options = ["--full-refresh"] if config.full_refresh else []
        run("meltano", "run", *options, "tap-postgres", "target-postgres")


    {JOB} = dg.define_asset_job("{JOB}", selection=[raw_orders])
'''


class OrchestratedTask(Elt, DagsterTask):
    category = "ingestion"
    apps: tuple[str, ...] = ("dagster", "meltano", "postgres", "editor")
    page = "runs"
    asset_check = ""
    """More code for assets.py."""

    def feeds(self, company: Company) -> dict[str, Records]:
        return {}

    def files(self) -> dict[str, str]:
        more = appendix(self.asset_check) if self.asset_check else ""
        return super().files() | {"assets.py": dedented(ASSETS) + more}

    def history(self, desktop: Desktop) -> None:
        self.set_up_elt(desktop)
        launch(desktop)

    def scratch(self) -> Iterable[str]:
        """A sync may add a column, and a right way may drop it. The checks read the columns that count."""
        return [f"{ORDERS}/columns"]

    def may_not_add(self) -> Iterable[str]:
        return [UNSELECTED]


def launch(desktop: Desktop, full_refresh: bool = False) -> None:
    instance.launch(desktop, JOB, {"ops": {"raw_orders": {"config": {"full_refresh": full_refresh}}}})


def last_run_passed() -> Check:
    question = ".runs[-1:] | map({status, failed: (.checks | map(select(.passed | not)))})"
    return recorded("Dagster's last sync passed", question, [{"status": "SUCCESS", "failed": []}])
