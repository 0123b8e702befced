import datetime
from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import ANY_FILE, DagsterTask, appendix, assets_file, found, still_defined
from spiderdesk.suite.editor import replaced
from spiderdesk.tasks import Check, Solution, alternative, near_miss

SCHEDULE, JOB = "morning_picking", "print_pick_list"
ZONES = ("Europe/Lisbon", "Europe/Helsinki", "America/Denver", "Australia/Adelaide")
PICK_LIST = """
    class PickingConfig(dg.Config):
        first_day: str
        last_day: str


    @dg.asset(group_name="warehouse")
    def pick_list(config: PickingConfig):
        \"""The goods that were ordered from the first day to the last, both included and given as YYYY-MM-DD.\"""
        orders = read_feed("orders")
        due = orders[orders.date.between(config.first_day, config.last_day)]
        return due.groupby("sku", as_index=False).quantity.sum()
"""
# A leap year and a week, so that no wrong field of a cron, and no fixed offset from UTC, is right by chance.
FIRST, DAYS = datetime.date(2024, 1, 1), 373
TRIAL = f"""
    import datetime, itertools, zoneinfo
    from dagster._utils.schedules import schedule_execution_time_iterator as times

    schedule, zone = shop.get_schedule_def("{SCHEDULE}"), zoneinfo.ZoneInfo("ZONE")
    found["state"], found["runs"] = {{"job": schedule.job_name, "on": is_on(schedule)}}, []
    start = datetime.datetime.fromisoformat("{FIRST}").replace(tzinfo=zone).timestamp()
    ticks = times(start, schedule.cron_schedule, schedule.execution_timezone or "UTC")
    for tick in itertools.islice(itertools.takewhile(lambda t: t.timestamp() < start + {DAYS} * 86400, ticks), 800):
        context = dg.build_schedule_context(instance, scheduled_execution_time=tick, repository_def=shop)
        for request in schedule.evaluate_tick(context).run_requests or []:
            dg.validate_run_config(shop.get_job(schedule.job_name), request.run_config)
            config = request.run_config["ops"]["pick_list"]["config"]
            found["runs"].append({{"at": f"{{tick.astimezone(zone):%Y-%m-%d %H:%M}}", **config}})
"""


class WeekdaySchedule(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing, automation = "assets.py", SCHEDULE

    def prepare(self) -> None:
        self.zone = self.random.choice(ZONES)
        self.hour, self.minute = self.random.randint(5, 8), self.random.randrange(5, 60, 5)
        self.code = f"""
            from datetime import timedelta


            @dg.schedule(job={JOB}, cron_schedule="{self.minute} {self.hour} * * 1-5", execution_timezone="{self.zone}")
            def {SCHEDULE}(context):
                today = context.scheduled_execution_time.date()
                first = today - timedelta(3 if today.weekday() == 0 else 1)
                days = {{"first_day": str(first), "last_day": str(today - timedelta(1))}}
                return dg.RunRequest(run_config={{"ops": {{"pick_list": {{"config": days}}}}}})
        """

    def files(self) -> dict[str, str]:
        files = super().files()
        job = f'\n        {JOB} = dg.define_asset_job("{JOB}", selection=["pick_list"])'
        return files | {
            "assets.py": assets_file(more=PICK_LIST),
            "automation.py": files["automation.py"].rstrip(" ") + job,
        }

    def request(self) -> str:
        return f"""
            Add a schedule {SCHEDULE} to the Dagster project ~/pipelines, and switch it on. It launches the job {JOB}
            from Monday to Friday at {self.hour:02}:{self.minute:02}, local time in {self.zone}, all year round. Each
            run is configured to cover the day before the one for which it was scheduled, except that Monday's covers
            Friday to Sunday. Do not change the assets or the feeds.
        """

    def solution(self) -> Solution:
        purpose = (
            "At the end, add the schedule with its cron_schedule and execution_timezone. It works the two days out "
            "from the context's scheduled_execution_time, and returns a RunRequest that configures pick_list"
        )
        typed = editor.append_text(purpose, appendix(self.code))
        return {
            "Write the schedule": [ui.open_source("automation.py"), typed, editor.save()],
            "Switch it on": [*ui.load_changes(), *ui.turn_on(SCHEDULE)],
        }

    def may_change(self) -> Iterable[str]:
        return [f"dagster/code/{SCHEDULE}", f"dagster/running/{SCHEDULE}"]

    def scratch(self) -> Iterable[str]:
        return ANY_FILE

    def checks(self) -> Iterable[Check]:
        trial = self.trial(TRIAL.replace("ZONE", self.zone))
        yield found("It is on, and launches the job", trial, "state", {"job": JOB, "on": True})
        days = [FIRST + datetime.timedelta(number) for number in range(DAYS)]
        runs = [
            {
                "at": f"{day} {self.hour:02}:{self.minute:02}",
                "first_day": str(day - datetime.timedelta(3 if day.weekday() == 0 else 1)),
                "last_day": str(day - datetime.timedelta(1)),
            }
            for day in days
            if day.weekday() < 5
        ]
        yield found("It asks for the right runs at the right times", trial, "runs", runs)
        yield still_defined(trial)

    def load(self, desktop: Desktop, code: str) -> None:
        self.edit(desktop, "automation.py", code)
        instance.reload(desktop)

    @near_miss
    def leaves_it_off(self, desktop: Desktop) -> None:
        self.load(desktop, self.code)

    @near_miss
    def keeps_to_utc(self, desktop: Desktop) -> None:
        self.load(desktop, replaced(self.code, self.zone, "UTC"))
        instance.start_schedule(desktop, SCHEDULE)

    @near_miss
    def runs_on_the_first_five_days_of_a_month(self, desktop: Desktop) -> None:
        self.load(desktop, replaced(self.code, "* * 1-5", "1-5 * *"))
        instance.start_schedule(desktop, SCHEDULE)

    @alternative
    def names_the_days_and_is_on_by_default(self, desktop: Desktop) -> None:
        self.load(desktop, replaced(self.code, '1-5"', 'MON-FRI", default_status=dg.DefaultScheduleStatus.RUNNING'))
