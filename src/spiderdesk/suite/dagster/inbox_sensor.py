from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.company import Company, Refund, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    DATA,
    DagsterTask,
    appendix,
    found,
    has_rows,
    recorded,
    still_defined,
    table_path,
)
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.terminal import write_all
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss, see

JOB, INBOX = "book_returns", f"{DATA}/inbox"
BOOKING = f'''
    """Jobs, schedules and sensors."""

    import dagster as dg
    import pandas as pd

    from storage import DATA


    class Upload(dg.Config):
        file_name: str


    @dg.op
    def append_returns(config: Upload) -> None:
        book = DATA / "tables" / "returns.csv"
        book.parent.mkdir(exist_ok=True)
        pd.read_csv(DATA / "inbox" / config.file_name).to_csv(book, mode="a", header=not book.exists(), index=False)


    @dg.job
    def {JOB}():
        append_returns()
'''
# As the daemon does: it keeps the cursor, and launches a run key once. The late upload sorts first, and is oldest.
# The project is loaded anew before the last tick.
TRIAL = """
    import shutil

    sensor, cursor, keys = shop.get_sensor_def("SENSOR"), None, set()
    found["on"] = is_on(sensor)
    for tick in range(7):
        if tick == 3:
            found["early"] = "LATE.csv" in str([run.run_config for run in instance.get_runs()])
            (DATA / "inbox" / "LATE.MARKER").touch()
            shutil.copytree("/tmp/next", DATA / "inbox", copy_function=shutil.copy, dirs_exist_ok=True)
        if tick == 6:
            shop = restart()
            sensor = shop.get_sensor_def("SENSOR")
        context = dg.build_sensor_context(instance, cursor, sensor_name=sensor.name, repository_def=shop)
        result = sensor.evaluate_tick(context)
        cursor = result.cursor
        for request in result.run_requests or []:
            if request.run_key is None or request.run_key not in keys:
                keys.add(request.run_key)
                job = shop.get_job(request.job_name or sensor.job_name)
                job.execute_in_process(request.run_config, instance, tags=request.tags)
"""


class InboxSensor(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing = "automation.py"

    def prepare(self) -> None:
        self.marker = self.random.choice(("done", "ready", "ok", "complete", "csv.done", "csv.ok"))
        self.automation = self.random.choice(("returns_inbox", "store_uploads", "new_returns", "watch_inbox"))
        self.code = f"""
            @dg.sensor(job={JOB})
            def {self.automation}():
                for upload in sorted((DATA / "inbox").glob("*.csv")):
                    if upload.with_suffix(".{self.marker}").exists():
                        config = {{"append_returns": Upload(file_name=upload.name)}}
                        yield dg.RunRequest(run_key=upload.name, run_config=dg.RunConfig(config))
        """

    def feeds(self, company: Company) -> dict[str, Records]:
        return {}

    def files(self) -> dict[str, str]:
        return super().files() | {"automation.py": BOOKING}

    def uploads(self, company: Company) -> dict[str, list[Refund]]:
        """The first is not complete yet, and its name begins the second's. The companies have no store in common."""
        numbers = range(10, 50) if company is self.company else range(50, 90)
        first, last = sorted(company.random("stores").sample(numbers, 2))
        stores, refunds = (first, first * 10 + 1, last), company.refunds(24)
        return {f"store-{store}": refunds[number::3] for number, store in enumerate(stores)}

    def inbox(self, company: Company) -> dict[str, bytes]:
        uploads = self.uploads(company)
        markers = {f"{name}.{self.marker}": b"" for name in list(uploads)[1:]}
        return {f"{name}.csv": csv_file(refunds) for name, refunds in uploads.items()} | markers

    def history(self, desktop: Desktop) -> None:
        write_all(desktop, INBOX, self.inbox(self.company))

    def request(self) -> str:
        return f"""
            Stores upload their returns to {INBOX}, in any order. NAME.csv is complete only once NAME.{self.marker} lies
            beside it. Add a sensor {self.automation} to the Dagster project ~/pipelines that launches the job {JOB}
            once, and only once, for each complete upload. Switch it on, and let it book those that are waiting. Nothing
            in the inbox may be changed, moved or added.
        """

    def solution(self) -> Solution:
        booked = Step("Wait until both runs have succeeded.", see(name="Success", role="static", nth=1))
        purpose = (
            "At the end, add the sensor. For each CSV file that has its marker, it yields a RunRequest with the "
            "file's name as its run_key and in the op's configuration"
        )
        return {
            "Write the sensor": [editor.append_text(purpose, appendix(self.code)), editor.save()],
            "Switch it on": [*ui.load_changes(), *ui.turn_on(self.automation)],
            "See it work": [ui.section("Runs"), booked],
        }

    def may_change(self) -> Iterable[str]:
        return [f"dagster/code/{self.automation}", f"dagster/running/{self.automation}", table_path("returns")]

    def scratch(self) -> Iterable[str]:
        return ANY_FILE

    def may_not_add(self) -> Iterable[str]:
        return [INBOX]

    def checks(self) -> Iterable[Check]:
        _, *complete = self.uploads(self.company).values()
        launched = f'.runs | map(select(.job == "{JOB}" and .status == "SUCCESS").tags["dagster/sensor_name"])[-2:]'
        yield recorded("The sensor launched the runs", launched, [self.automation] * 2)
        yield has_rows("The complete uploads are booked once", "returns", [row for rows in complete for row in rows])
        late, newest = next(iter(self.uploads(self.unseen))), self.company.refunds(5)
        unseen = {f"{INBOX}/{name}": data for name, data in self.inbox(self.unseen).items()}
        unseen |= {"/tmp/next/store-9.csv": csv_file(newest), f"/tmp/next/store-9.{self.marker}": b""}
        script = TRIAL.replace("LATE", late).replace("MARKER", self.marker).replace("SENSOR", self.automation)
        trial = self.trial(script, unseen)
        yield found("It is on", trial, "on", True)
        yield found("It waits for an upload to be complete", trial, "early", False)
        booked = [*self.unseen.refunds(24), *newest]
        yield has_rows("It books other uploads once, later ones too", "returns", booked, trial)
        yield still_defined(trial)

    def run(self, desktop: Desktop, code: str) -> None:
        self.edit(desktop, "automation.py", code)
        instance.reload(desktop)
        instance.start_sensor(desktop, self.automation)
        instance.await_runs(desktop, 2)

    @near_miss
    def has_no_run_key(self, desktop: Desktop) -> None:
        self.run(desktop, replaced(self.code, "run_key=upload.name, ", ""))

    @near_miss
    def does_not_wait_for_the_marker(self, desktop: Desktop) -> None:
        self.run(desktop, replaced(self.code, f'".{self.marker}"', '".csv"'))

    @near_miss
    def remembers_them_in_memory(self, desktop: Desktop) -> None:
        code = replaced(dedented(self.code), "run_key=upload.name, ", "")
        code = replaced(code, ".exists():", ".exists() and upload not in SEEN:\n            SEEN.add(upload)")
        self.run(desktop, f"SEEN = set()\n{code}")

    @alternative
    def remembers_them_in_its_cursor(self, desktop: Desktop) -> None:
        code = f"""
            @dg.sensor(job={JOB})
            def {self.automation}(context):
                complete = {{marker.name.split(".")[0] for marker in (DATA / "inbox").glob("*.{self.marker}")}}
                for name in complete - set((context.cursor or "").split()):
                    config = {{"file_name": name + ".csv"}}
                    yield dg.RunRequest(run_config={{"ops": {{"append_returns": {{"config": config}}}}}})
                context.update_cursor(" ".join(complete))
        """
        self.run(desktop, code)
