import datetime
from collections.abc import Iterable
from dataclasses import dataclass

from spiderdesk.company import YEAR, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import create_all, has_rows, open_shop
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Boundary, Check, Solution, Step, Target, Task, alternative, click, near_miss, scroll_to

FILE = "/home/user/Downloads/fair-leads.csv"
DELIMITERS = {";": "semicolons", "|": "vertical bars"}
MARKERS = ("N/A", "n.a.", "unknown", "none", "missing", "tbd", "k.A.", "nil", "blank", "withheld")
NOTES = (
    *("Pays in €; wants a quote", "Club’s spring trip", "Tents | stoves, in bulk"),
    *('Asked for 29" wheels', "Met at O'Neill's stand; call back", None),
)


@dataclass(frozen=True)
class Lead:
    lead_id: int
    name: str
    email: str | None
    met_on: datetime.date
    budget: int | None
    note: str | None


class ImportFairLeads(Task):
    version = 2
    category, interface, apps = "ingestion", "gui", pg.APPS

    def prepare(self) -> None:
        draw = self.random
        self.delimiter, self.marker = draw.choice(sorted(DELIMITERS)), draw.choice(MARKERS)
        notes = (*NOTES, f"Gave {self.marker} as the size")
        self.leads = [
            Lead(
                number,
                person.name,
                person.email if draw.random() < 0.85 else None,
                datetime.date(YEAR, 3 if number <= 30 else 10, draw.randint(10, 13)),
                draw.randrange(200, 9000, 50) if draw.random() < 0.7 else None,
                notes[number // 2 % len(notes)] if number % 2 else draw.choice(notes),
            )
            for number, person in enumerate(self.company.customers[:120], 1)
        ]
        self.others = {"products": self.company.products}
        written = [{k: self.marker if v is None else v for k, v in vars(lead).items()} for lead in self.leads[30:]]
        self.file = csv_file(written, self.delimiter, "cp1252").replace(b"\n", b"\r\n")
        self.options = f"FORMAT csv, HEADER, DELIMITER '{self.delimiter}', NULL '{self.marker}'"

    def request(self) -> str:
        return f"""
            The organisers of the autumn fair sent our leads as ~/Downloads/fair-leads.csv. Add them to the leads table
            of the shop database, beside the spring's, which must stay.

            The file is in Windows-1252, has a header, and is separated by {DELIMITERS[self.delimiter]}. Where a field
            is just {self.marker}, the table must have NULL. All other text must arrive exactly as it was meant, with
            its accents, apostrophes and the inch marks that the file doubles. Change neither the file nor other tables.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(FILE, self.file)
        open_shop(desktop, create_all({"leads": self.leads[:30], **self.others}))

    def solution(self) -> Solution:
        null = scroll_to(Target("entry", "NULL String"), over=Target("static", "Quote"))
        return {
            "Choose the file": [
                *pg.menu("leads", "Import/Export Data"),
                pg.fill("Filename", FILE),
                Step("Choose WIN1252 as Encoding.", click("combo-box", "Encoding"), pg.pick("WIN1252")),
            ],
            "Describe its format": [
                pg.tab("Options"),
                pg.switch("Header"),
                Step(
                    f"Choose `{self.delimiter}` as Delimiter.", click("combo-box", "Delimiter"), pg.pick(self.delimiter)
                ),
                Step('Choose `"` as Escape.', click("combo-box", "Escape"), pg.pick('"')),
                Step("Scroll down.", null),
                pg.fill("NULL String", self.marker),
            ],
            "Import": [pg.start_process("OK")],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the old leads and the new", "leads", self.leads)

    def boundaries(self) -> Iterable[Boundary]:
        notes = [lead.note for lead in self.leads[30:]]
        yield Boundary("a field that is just the marker", notes, [note or self.marker for note in notes])
        yield Boundary("the marker within a text", notes, [note and note.replace(self.marker, "") for note in notes])
        yield Boundary("an inch mark", notes, [note and note.replace('"', '""') for note in notes])

    def may_change(self) -> Iterable[str]:
        return ["postgres/shop/public.leads/rows"]

    def load(self, desktop: Desktop, options: str) -> None:
        shell(desktop, f'psql -c "\\copy leads FROM {FILE} ({self.options}, {options})"')

    @near_miss
    def reads_it_as_latin_1(self, desktop: Desktop) -> None:
        self.load(desktop, "ENCODING 'LATIN1'")

    @near_miss
    def keeps_the_dialogs_escape_character(self, desktop: Desktop) -> None:
        self.load(desktop, "ENCODING 'WIN1252', ESCAPE ''''")

    @alternative
    def converts_a_copy_first(self, desktop: Desktop) -> None:
        shell(desktop, f'iconv -f cp1252 -t utf8 {FILE} | psql -c "COPY leads FROM STDIN ({self.options})"')
