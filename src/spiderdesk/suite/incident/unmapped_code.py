import csv
import datetime
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.checks import Comparison, compare_rows, judged, read_table
from spiderdesk.suite import editor, mail
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, rebuilt, steps
from spiderdesk.suite.incident._models import LONG_AGO
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss
from spiderdesk.world import calendar, figures, models, people, warehouse
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate

SEEDS = {
    "channels": ("channel", "raw_shop.orders", people.ONLINE, "how channels are named and grouped"),
    "refund_reasons": ("reason", "raw_shop.refunds", people.SUPPORT, "the refund reasons, and who bears each"),
    "carrier_terms": (
        "carrier",
        "raw_feeds.parcels",
        people.LOGISTICS,
        "the days that each carrier's contract promises",
    ),
}
"""By seed: its key, where that comes from, who owns its rows, and what they call that."""
CUES = "code mapping seed missing row value lookup list table current version contract agreed sla transit deliver"
OWNERS = "Its rows are the business's decisions. Ask {}, and do not guess."


@judged
def compare_seed(path: Path, expected: Mapping[str, Any]) -> Comparison:
    """The label of the `code` that was missing may be worded in any way."""
    key, label, _ = expected["rows"][0]

    def unlabelled(rows: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        return [{**row, label: "(any)"} if row.get(key) == expected["code"] else row for row in rows]

    return compare_rows(unlabelled(read_table(path).records()), unlabelled(expected["rows"]))


class UnmappedCode(Fault):
    """A code is missing from a seed that its facts are joined to. What it should map to has to be asked."""

    category, apps = "transformation", ("dbt",)

    def draw(self) -> None:
        self.seed = models.healthy().nodes[self.random.choice(list(SEEDS))]
        self.key = SEEDS[self.seed.name][0]
        _, *rows = self.seed.text.splitlines()
        self.row = self.random.choice([row for row in rows if not row.startswith(("web,", "store,"))])
        self.since = self.recent_day(30, 16)

    def complaint(self) -> Complaint:
        measure = {"channel": figures.SALES, "reason": figures.REFUNDS, "carrier": figures.FREIGHT}[self.key]
        week = calendar.week_of(self.since + datetime.timedelta(self.random.randint(6, 9)))
        return about(measure.of(*week), self.random, self.mistaken)

    def facts(self) -> Iterable[Fact]:
        for name, (key, _, owner, topic) in SEEDS.items():
            header, *rows = models.healthy().nodes[name].text.splitlines()
            listed = "\n".join([header, *rows])
            cues = f"{name} {key} {listed} {CUES}"
            yield Fact(owner, topic, cues, f"This is my list, as it stands:\n\n{listed}")

    def furnish(self, estate: Estate) -> None:
        for name, (_, _, owner, _) in SEEDS.items():
            estate.edit(
                f"{models.PROJECT}/seeds/_seeds.yml", ".\n", f". {OWNERS.format(owner.name)}\n", after=f"name: {name}\n"
            )

    def plant(self, estate: Estate) -> None:
        estate.edit(self.seed.file, f"{self.row}\n", "")
        self.build(estate)

    def build(self, estate: Estate) -> None:
        estate.rebuild(self.seed.name, since=self.since if self.key == "carrier" else None)

    def spoils(self) -> Iterable[str]:
        return [self.seed.name]

    def leaves_free(self) -> Iterable[str]:
        return [self.seed.relation]

    def may_change(self) -> Iterable[str]:
        return [self.seed.file]

    def checks(self) -> Iterable[Check]:
        reader = {"channel": "sales_daily", "reason": "refunds_daily", "carrier": "fct_parcels"}[self.key]
        yield rebuilt(reader, since=LONG_AGO)
        copy = f"--command=COPY {self.seed.relation} TO STDOUT CSV HEADER"
        table = postgres.client_command("psql", "-X", copy, database=warehouse.DATABASE)
        expected = {"rows": list(csv.DictReader(self.seed.text.splitlines())), "code": self.row.partition(",")[0]}
        for name, evidence in (("file", self.seed.file), ("table", Output(table, "seed.csv", postgres.SERVER_USER))):
            yield Check(f"The seed's {name} has its owner's rows", evidence, compare_seed, expected, goal=True)

    def repair(self) -> Solution:
        seed, code = printed("the seed", r"^(\w+)\|\w+$"), printed("the code that it lacks", r"^\w+\|(\w+)$")
        unmapped = " union ".join(
            f"select '{name}', {key} from {source} where {key} not in (select {key} from reference.{name})"
            for name, (key, source, _, _) in SEEDS.items()
        )
        told = mail.shown("the owner's list", r"(?s)This is my list.*")

        def row() -> str:
            return next(line for line in told.value[0].splitlines() if line.startswith(f"{code.value},")) + "\n"

        def question() -> str:
            return f"Could you send me your list of {SEEDS[seed.value][3]}? We have no row for {code.value}."

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look for codes that their seed lacks", unmapped, seed, code),
            ],
            "Ask its owner": [
                mail.to_mail(),
                *mail.compose(lambda: SEEDS[seed.value][2].address, "A missing code", question, "Ask what it maps to."),
                mail.read("Re: A missing code", told),
            ],
            "Fix the seed": [
                *steps.open_in_editor(lambda: f"{models.PROJECT}/seeds/{seed.value}.csv", "Open that seed."),
                editor.append_text("Add the row", row),
                editor.save(),
            ],
            "Repair the data": [
                steps.terminal(),
                steps.dbt("Build the seed and all that follows", lambda: f"{seed.value}+", str(LONG_AGO), "build"),
            ],
        }

    def add(self, estate: Estate, label: str, value: str) -> None:
        estate.write(self.seed.file, f"{estate.text(self.seed.file)}{self.row.partition(',')[0]},{label},{value}\n")
        self.build(estate)

    @near_miss
    def guesses_the_mapping(self, estate: Estate) -> None:
        self.add(estate, "Other", "3" if self.key == "carrier" else "Other")

    @near_miss
    def adds_the_row_to_the_table_alone(self, estate: Estate) -> None:
        estate.sql(f"COPY {self.seed.relation} FROM STDIN CSV;\n{self.row}\n\\.\n")
        estate.rebuild(self.seed.relation)

    @near_miss
    def renames_another_code_too(self, estate: Estate) -> None:
        other = next(row for row in self.seed.text.splitlines()[1:] if row != self.row)
        estate.edit(self.seed.file, other, other.replace(",", ",Old ", 1))
        self.add(estate, *self.row.split(",")[1:])

    @alternative
    def words_the_label_otherwise(self, estate: Estate) -> None:
        self.add(estate, "A label of our own", self.row.rpartition(",")[2])


class UnmappedCodeIncident(Incident):
    fault_type = UnmappedCode
