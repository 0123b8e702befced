from collections.abc import Iterable

from spiderdesk.apps.dagster import instance
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite.dagster._project import DagsterTask, appendix, assets_file, recorded
from spiderdesk.suite.editor import dedented
from spiderdesk.suite.neighbours import after
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss

FEEDS = ("orders", "customers", "products")
SCHEDULES = ("daybreak", "early_shift", "late_shift", "overnight", "routine", "weekend")
SENSORS = ("agent_upload", "hub_upload", "mail_upload", "partner_upload", "till_upload", "yard_upload")
SCHEDULE = """
    {name} = dg.ScheduleDefinition(name="{name}", target=dg.AssetSelection.assets({targets}), cron_schedule="{cron}")
"""
SENSOR = """
    @dg.sensor(target=dg.AssetSelection.assets({targets}), minimum_interval_seconds=600)
    def {name}():
        for upload in (DATA / "{name}").glob("*.csv"):
            yield dg.RunRequest(run_key=upload.name)
"""
CRONS = ("15 5 * * *", "45 21 * * *", "30 1 * * *", "0 9 * * 6")


class StopAutomations(DagsterTask):
    version = 2

    def prepare(self) -> None:
        self.feed, *others = self.random.sample(FEEDS, 3)
        schedules, sensors = self.random.sample(SCHEDULES, 4), self.random.sample(SENSORS, 3)
        self.to_stop, self.idle, self.bystander = [schedules[0], sensors[0]], schedules[1], sensors[1]
        targets = [[others[0], self.feed], [others[1]], others, [others[0]], [self.feed], [others[1]], [others[0]]]
        self.targets = dict(zip([*schedules, *sensors], targets, strict=True))

    def files(self) -> dict[str, str]:
        files, crons = super().files(), dict(zip(sorted(self.targets.keys() & SCHEDULES), CRONS, strict=True))
        automation = dedented(files["automation.py"])
        for name in sorted(self.targets):
            source, targets = SCHEDULE if name in SCHEDULES else SENSOR, ", ".join(map(repr, self.targets[name]))
            automation += appendix(source.format(name=name, targets=targets, cron=crons.get(name)))
        return files | {"assets.py": assets_file(*FEEDS), "automation.py": automation}

    def history(self, desktop: Desktop) -> None:
        for name in self.targets.keys() - {self.idle}:
            (instance.start_schedule if name in SCHEDULES else instance.start_sensor)(desktop, name)

    def request(self) -> str:
        return f"""
            The system behind the {self.feed} feed is being moved. In Dagster, stop every schedule and sensor that can
            materialize the asset {self.feed}. Leave the others as they are, running or not, and change no code.
        """

    def solution(self) -> Solution:
        def listed(heading: str) -> Finding[str]:
            link = after(Target("static", heading), "link")
            return Finding(f"the asset's {heading}", lambda seen: found.name if (found := link.find(seen)) else None)

        sensor, times = listed("Sensors"), listed("Schedules")
        return {
            "Find what materializes the asset": [
                ui.open_asset(self.feed),
                Step("Read its sensor and its schedule under Automation details.", sensor, times),
            ],
            "Stop them": [
                ui.section("Automation"),
                ui.switch("Turn off that sensor's switch.", lambda: f" {sensor.value.split()[0]} ", on=False),
                ui.switch("Turn off the switch of the schedule with those times.", lambda: times.value, on=False),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"dagster/running/{name}" for name in self.to_stop]

    def checks(self) -> Iterable[Check]:
        for name in self.to_stop:
            yield recorded(
                f"{name} is stopped", f'.automations | {{{name}: (.{name} // "STOPPED")}}', {name: "STOPPED"}
            )

    def stop(self, desktop: Desktop, *names: str) -> None:
        for name in names:
            instance.stop_automation(desktop, name)

    @near_miss
    def overlooks_the_sensor(self, desktop: Desktop) -> None:
        self.stop(desktop, self.to_stop[0])

    @near_miss
    def stops_another_sensor_too(self, desktop: Desktop) -> None:
        self.stop(desktop, *self.to_stop, self.bystander)

    @alternative
    def stops_one_too_many_and_starts_it_again(self, desktop: Desktop) -> None:
        self.stop(desktop, *self.to_stop, self.bystander)
        instance.start_sensor(desktop, self.bystander)
