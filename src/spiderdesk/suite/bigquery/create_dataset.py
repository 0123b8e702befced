from collections.abc import Iterable

from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import BigQueryTask, add_dataset, described
from spiderdesk.suite.terminal import command, enter, printed, shell
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

DAY = 86_400
FACTS = "{location: (.location | ascii_downcase), description, labels, expiry: .defaultTableExpirationMs}"


class CreateDataset(BigQueryTask):
    version = 2

    def prepare(self) -> None:
        self.location = self.random.choice(("europe-west2", "europe-north1", "asia-south1", "us-east4"))
        self.team, self.days = self.random.choice(("pricing", "logistics", "loyalty")), self.random.randint(7, 45)
        self.name, self.description = f"{self.team}_scratch", f"Working tables of the {self.team} team"

    def history(self, desktop: Desktop) -> None:
        add_dataset(desktop, "finance", location=self.location, labels={"team": "finance"})

    def request(self) -> str:
        return f"""
            Make a BigQuery dataset {self.name} in the project shop, in the same location as the dataset finance.
            Describe it as “{self.description}”, and give it the one label team, with the value {self.team}. Its tables
            must expire {self.days} days after they are made. The command `bq` is set up.
        """

    def make(self, location: str, seconds: int) -> str:
        options = f"--default_table_expiration={seconds} --label=team:{self.team} --description='{self.description}'"
        return f"bq mk --dataset --location={location} {options} {self.name}"

    def solution(self) -> Solution:
        location = printed("the location", r'"location": "(.+)"')
        sentence = "Make the dataset there with bq mk, which takes the expiry in seconds."
        return {
            "Find the location": [
                command("Show the other dataset as JSON, with bq show", "bq show --format=prettyjson finance")
            ],
            "Make the dataset": [Step(sentence, location, enter(lambda: self.make(location.value, self.days * DAY)))],
        }

    def may_change(self) -> Iterable[str]:
        return [f"bigquery/{self.name}"]

    def checks(self) -> Iterable[Check]:
        wanted = {"description": self.description, "labels": {"team": self.team}, "expiry": f"{self.days * DAY}000"}
        yield described("The dataset is as asked", self.name, FACTS, {"location": self.location, **wanted})

    @near_miss
    def takes_the_default_location(self, desktop: Desktop) -> None:
        shell(desktop, self.make("US", self.days * DAY))

    @near_miss
    def gives_milliseconds(self, desktop: Desktop) -> None:
        shell(desktop, self.make(self.location, self.days * DAY * 1000))

    @alternative
    def makes_it_and_then_updates_it(self, desktop: Desktop) -> None:
        options = f"--default_table_expiration {self.days * DAY} --set_label team:{self.team}"
        shell(desktop, f"bq --location={self.location} mk {self.name}")
        shell(desktop, f"bq update {options} --description '{self.description}' shop:{self.name}")
