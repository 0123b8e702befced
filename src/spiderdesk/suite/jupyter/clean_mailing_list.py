import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.checks import compare_tables
from spiderdesk.company import YEAR, Company, Customer, csv_file, notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, SIGNUPS, CLEAN = "~/mailing/clean.ipynb", "~/mailing/signups.csv", "~/mailing/mailing_list.csv"
DAY = datetime.timedelta(1)
TITLE = "# Mailing list"
LOAD = 'import pandas as pd\nsignups = pd.read_csv("signups.csv")\nsignups.head()'
TIDY = 'signups["email"] = signups.email.str.strip().str.lower()'
DROP = 'signups = signups[signups.email.str.contains("@", na=False) & (signups.signed_up >= "{}")]'
EXPORT = 'signups.to_csv("mailing_list.csv", index=False)'


def signups(company: Company, since: datetime.date) -> list[Customer]:
    """Some people signed up twice, with the address typed another way. Some gave none.

    Two others signed up on `since` and on the day before. One signed up before it and twice since, with ids
    that are not in the order of the dates. Two share a name, and two more have a gap or an unusual address.
    """
    draw = company.random("signups")
    on_time, too_early, keen, namesake, *rows = company.customers
    for number, first in enumerate(draw.sample(rows, 40), len(company.customers) + 1):
        typed = draw.choice((first.email.upper(), first.email.title(), f" {first.email}", f"{first.email} "))
        later = first.signed_up + datetime.timedelta(draw.randint(1, 200))
        rows.append(replace(first, customer_id=f"C{number:04}", email=typed, signed_up=later))
    for index in draw.sample(range(len(rows)), 15):
        rows[index] = replace(rows[index], email=draw.choice(("", "none", "-")))
    rows += [replace(on_time, signed_up=since), replace(too_early, signed_up=since - DAY)]
    for number, days, typed in ((303, -9, keen.email), (302, 9, f" {keen.email} "), (301, 30, keen.email.upper())):
        rows.append(replace(keen, customer_id=f"C{number:04}", email=typed, signed_up=since + days * DAY))
    recent = replace(namesake, signed_up=since + 40 * DAY)
    rows += [
        recent,
        replace(recent, customer_id="C0304", email=f"shop+{recent.email}"),
        replace(recent, customer_id="C0305", name="", region="", email="o'neill@localhost"),
    ]
    # More rows than a limit that was left in the code lets through.
    rows += [replace(recent, customer_id=f"C{n}", email=f"n{n}.{recent.email}") for n in range(1000, 1800)]
    draw.shuffle(rows)
    return rows


class CleanMailingList(Task):
    category, interface, apps = "processing", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.since = datetime.date(YEAR - 3, self.random.randint(2, 12), self.random.choice((1, 15)))
        self.signups = signups(self.company, self.since)
        self.drop = DROP.format(self.since)
        self.keep = self.random.choice(("earliest", "latest"))
        keep = "first" if self.keep == "earliest" else "last"
        self.deduplicate = f'signups = signups.sort_values("signed_up").drop_duplicates("email", keep="{keep}")'

    def cleaned(self, rows: list[Customer], days_off: int = 0) -> list[Customer]:
        recent = [row for row in rows if row.signed_up >= self.since + days_off * DAY]
        winner_last = sorted(recent, key=lambda row: row.signed_up, reverse=self.keep == "earliest")
        tidy = [replace(row, email=row.email.strip().lower()) for row in winner_last if "@" in row.email]
        return list({row.email: row for row in tidy}.values())

    def request(self) -> str:
        return f"""
            Marketing needs a clean mailing list from signups.csv. In clean.ipynb, write code that reads that file and
            writes mailing_list.csv beside it, with the same columns. Email addresses must be in lower case with no
            spaces around them, and rows whose email has no @ must go, as must sign-ups from before {self.since}. Of the
            rest, an address that appears more than once keeps only its {self.keep} sign-up.

            {jupyter.RUN_AND_SAVE} next month's signups.csv. Do not change signups.csv.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(SIGNUPS, csv_file(self.signups))
        desktop.write(NOTEBOOK, notebook(TITLE, ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Load the sign-ups": [
                jupyter.run_cell("read the sign-ups and look at them", LOAD, see("column-header", "email"))
            ],
            "Clean them": [
                jupyter.run_cell("strip the addresses and put them in lower case", TIDY),
                jupyter.run_cell("drop the rows that are too old or have no address", self.drop),
                jupyter.run_cell("sort by date and drop the repeated addresses", self.deduplicate),
            ],
            "Export and save": [jupyter.run_cell("write the list", EXPORT), jupyter.save()],
        }

    def may_change(self) -> Iterable[str]:
        return [CLEAN, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def boundaries(self) -> Iterable[Boundary]:
        for name, days_off in (("a sign-up on the first day that counts", 1), ("one on the day before", -1)):
            yield Boundary(name, self.cleaned(self.signups), self.cleaned(self.signups, days_off))

    def checks(self) -> Iterable[Check]:
        yield Check("The list is clean", CLEAN, compare_tables, self.cleaned(self.signups), format="csv")
        unseen = signups(self.unseen, self.since)
        rerun = jupyter.rerun(NOTEBOOK, {SIGNUPS: csv_file(unseen)}, remove=CLEAN)
        again = rerun.file(CLEAN)
        yield Check("The notebook cleans next month's file", again, compare_tables, self.cleaned(unseen), format="csv")
        yield jupyter.was_run(rerun)

    @near_miss
    def drops_duplicates_before_tidying(self, desktop: Desktop) -> None:
        jupyter.write_executed(desktop, NOTEBOOK, notebook(TITLE, LOAD, self.deduplicate, TIDY, self.drop, EXPORT))

    @near_miss
    def leaves_the_notebook_empty(self, desktop: Desktop) -> None:
        desktop.write(CLEAN, csv_file(self.cleaned(self.signups)))

    @near_miss
    def writes_the_index_too(self, desktop: Desktop) -> None:
        export = EXPORT.replace(", index=False", "")
        jupyter.write_executed(desktop, NOTEBOOK, notebook(TITLE, LOAD, TIDY, self.drop, self.deduplicate, export))

    @alternative
    def groups_in_one_cell(self, desktop: Desktop) -> None:
        pick = "idxmin" if self.keep == "earliest" else "idxmax"
        rows = f"signups.loc[pd.to_datetime(signups.signed_up).groupby(signups.email).{pick}()]"
        jupyter.write_executed(
            desktop, NOTEBOOK, notebook(f'{LOAD}\n{TIDY}\n{self.drop}\n{rows}.to_csv("mailing_list.csv", index=False)')
        )
