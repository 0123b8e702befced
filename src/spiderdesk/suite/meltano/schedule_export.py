import calendar
import datetime
from collections.abc import Iterable

from spiderdesk.checks import compare_json, compare_tables
from spiderdesk.company.files import as_dicts, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.meltano._project import FOLDER, PROJECT, SYNCED, MeltanoTask
from spiderdesk.suite.postgres import includes, save_rows
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss

SCHEDULE = "before-opening"
LOADER = """\
    - name: target-csv
      namespace: target_csv
      executable: target-csv
      settings:
        - {name: output_path, description: The folder of the files.}
        - {name: file_naming_scheme, description: "A file's name, which may use {stream_name} and {datestamp}."}
"""
# More than a year of times, so that no wrong field of a cron is right by chance.
TIMES = """
import datetime, itertools, json, sys
from cronsim import CronSim

listed = json.load(sys.stdin)["schedules"]
times = {each["name"]: CronSim(each["cron_interval"], datetime.datetime(2024, 1, 8)) for each in listed["job"]}
found = {name: [f"{time:%F %H:%M}" for time in itertools.islice(each, 324)] for name, each in times.items()}
print(json.dumps(found | {each["name"]: "runs no job" for each in listed["elt"]}))
"""


class ScheduleExport(MeltanoTask):
    version = 2

    def prepare(self) -> None:
        self.hour, self.minute = self.random.randint(4, 7), self.random.randrange(5, 60, 5)
        self.name = self.random.choice(("finance", "audit", "outbox"))
        self.folder = f"/home/user/{self.name}"
        setting, cron = "meltano config set target-csv", f"{self.minute} {self.hour} * * 1-6"
        self.commands = {
            "With meltano config, set its output_path": f"{setting} output_path {self.folder}",
            "Set its file_naming_scheme to the file's name": f"{setting} file_naming_scheme orders.csv",
            "With meltano job, add a job whose two tasks sync the tap to each target": (
                "meltano job add both --tasks '[tap-postgres target-postgres, tap-postgres target-csv]'"
            ),
            "With meltano schedule, add the schedule for that job, with a cron interval": (
                f"meltano schedule add {SCHEDULE} --job both --interval '{cron}'"
            ),
            "With meltano schedule, run it": f"meltano schedule run {SCHEDULE}",
        }

    def elt_files(self) -> dict[str, str]:
        files = super().elt_files()
        return files | {"meltano.yml": files["meltano.yml"] + LOADER}

    def request(self) -> str:
        return f"""
            Add a schedule {SCHEDULE} to the Meltano project {PROJECT}, for {self.hour:02}:{self.minute:02} from Monday
            to Saturday. It runs a job that copies the webshop's orders to the warehouse, and also, through target-csv,
            to the file {self.folder}/orders.csv. Run it once now.
        """

    def solution(self) -> Solution:
        steps = [command(purpose, line) for purpose, line in self.commands.items()]
        return {
            "Set the destination up": [
                command("With meltano config, list the settings of target-csv", "meltano config list target-csv"),
                *steps[:2],
            ],
            "Schedule both copies": steps[2:],
        }

    def may_change(self) -> Iterable[str]:
        keys = ("plugins/loaders/target-csv", "environments", "jobs", "schedules")
        return [
            *(f"{PROJECT}/meltano.yml/{key}" for key in keys),
            "postgres/shop/raw.orders",
            f"~/{self.name}/orders.csv",
        ]

    def checks(self) -> Iterable[Check]:
        orders, unseen, file = self.company.orders(300), self.unseen.orders(300), f"{self.folder}/orders.csv"
        yield includes("The orders reached the warehouse", "raw.orders", orders, SYNCED)
        yield Check("They reached the file", file, compare_tables, as_dicts(orders), header_first=True)
        times = "meltano schedule list --format=json | /opt/meltano-packages/meltano/bin/python /tmp/times.py"
        again = f"cd {PROJECT} && {times} > /tmp/times.json && meltano schedule run {SCHEDULE}"
        files: dict[str, bytes | str] = {"/tmp/times.py": TIMES, file: csv_file(orders)}
        rerun = Rerun(f"{again} && {save_rows('raw.orders', unseen)}", [FOLDER], files, set_up=self.start_on_unseen)
        days = (datetime.date(2024, 1, 8) + datetime.timedelta(number) for number in range(54 * 7))
        due = [f"{day} {self.hour:02}:{self.minute:02}" for day in days if day.weekday() != calendar.SUNDAY]
        yield Check("It is due at the right times", rerun.file("/tmp/times.json"), compare_json, {SCHEDULE: due})
        yield includes("The schedule fills the warehouse from other data", "raw.orders", unseen, rerun=rerun)
        yield Check(
            "It writes the file from other data", rerun.file(file), compare_tables, as_dicts(unseen), header_first=True
        )

    def schedule(self, desktop: Desktop, old: str, new: str, then: str = "") -> None:
        shell(desktop, replaced("\n".join([f"cd {PROJECT}", *self.commands.values(), then]), old, new))

    @near_miss
    def runs_on_sundays_too(self, desktop: Desktop) -> None:
        self.schedule(desktop, "1-6", "*")

    @near_miss
    def writes_the_file_by_hand_once(self, desktop: Desktop) -> None:
        self.schedule(desktop, ", tap-postgres target-csv]", "]", "meltano run tap-postgres target-csv")

    @alternative
    def writes_through_a_loader_that_inherits(self, desktop: Desktop) -> None:
        commands = "\n".join(self.commands.values()).replace("target-csv]", "target-csv--own]")
        inherit = "meltano add --no-install --plugin-type loader target-csv--own --inherit-from target-csv"
        shell(desktop, f"cd {PROJECT}\n{inherit}\n{commands}")

    @alternative
    def makes_it_one_task_and_keeps_the_folder_in_dotenv(self, desktop: Desktop) -> None:
        dotenv = "meltano config set --store=dotenv target-csv output_path"
        commands = replaced("\n".join(self.commands.values()), "meltano config set target-csv output_path", dotenv)
        shell(desktop, f"cd {PROJECT}\n" + replaced(commands, "postgres, tap", "postgres tap"))
