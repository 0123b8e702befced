import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.workbooks.ranges import column_letters
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident._workbooks import REPORTS, WorkbookFault, cell_text, to_calc
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, click, near_miss, see_gone
from spiderdesk.world import people
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks.contents import Contents, Place
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import ASSUMPTIONS, FIRST_ROW
from spiderdesk.world.workbooks.xlsx import saved

RULE, RULES = "Conditional Formatting for *", "Manage Conditional Formatting"
OPPOSITE = {"<": ">", ">": "<"}
SUBJECTS = ("Shading on {sheet}", "Is {label} all right?", "Which lines do I need to comment on?")
OPENINGS = (
    "I have to comment on each shaded line of the {sheet} sheet in {book}. I expected {label} to be one, and it isn't.",
    "On the {sheet} sheet of {book}, {label} isn't shaded. I was fairly sure that it would be.",
    "I go by the shading in {book} to see what to chase. On {sheet} I thought {label} would stand out. It is plain.",
)
QUESTIONS = (
    "What does the {column} column add up to over just the lines that ought to be shaded, to the cent?",
    "Please add up {column} for the lines that should be shaded, and give me the total to the cent.",
)


@judged
def compare_shading(page: Path, expected: Mapping[str, Any]) -> Comparison:
    rows, width = calc.backgrounds(page, expected["sheet"]), expected["width"]
    for number in range(FIRST_ROW, expected["total"] + 1):
        found = sum(color != "FFFFFF" for row in rows[number - 1 : number] for color in row[:width])
        if found != (wanted := width * (number in expected["shaded"])):
            return Comparison(False, f"with another limit, row {number}: expected {wanted} shaded cells, found {found}")
    return Comparison(True, "the right lines are shaded")


def is_beyond(value: float, sign: str, limit: float) -> bool:
    return value < limit if sign == "<" else value > limit


class WrongShadingRule(WorkbookFault):
    """A report's conditional format tests the next line, one fixed line or the wrong side of its limit."""

    needs_the_screen = "what is wrong shows only in a sheet's colours"

    def choose(self) -> None:
        self.book, self.report = self.random.choice([each for each in REPORTS if each[1].flag])
        assert self.report.flag
        self.flag, calculation, name = self.report.flag, Calculation(self.sound()), self.report.name
        column = self.report.column(self.flag.heading)
        self.rates = {row: calculation.value(name, row, column) for row in range(FIRST_ROW, self.report.rows.stop + 1)}
        self.tested = self.random.choice((str(FIRST_ROW + 1), f"${FIRST_ROW}", str(FIRST_ROW)))
        self.sign = OPPOSITE[self.flag.sign] if self.tested == str(FIRST_ROW) else self.flag.sign
        self.letter, self.flagged = column_letters(column), self.beyond(self.flag.limit.value)
        self.place = Place(name, self.random.choice(self.flagged), self.report.column(self.report.charted))

    def beyond(self, limit: float) -> list[int]:
        return [row for row in self.report.rows if is_beyond(self.rates[row], self.flag.sign, limit)]

    def shows(self) -> bool:
        row = FIRST_ROW if "$" in self.tested else self.place.row + int(self.tested) - FIRST_ROW
        return not is_beyond(self.rates[row], self.sign, self.flag.limit.value)

    def ruled(self, held: Contents, rule: str) -> Contents:
        held.sheets[self.report.name].rule = rule
        return held

    def spoil(self, held: Contents) -> None:
        self.ruled(held, f"${self.letter}{self.tested}{self.sign}{self.flag.limit.name}")

    def looser_limit(self) -> float:
        """One that takes in one line more."""
        rates = sorted((self.rates[row] for row in self.report.rows), reverse=self.flag.sign == ">")
        return round(sum(rates[len(self.flagged) : len(self.flagged) + 2]) / 2, 4)

    def complaint(self) -> Complaint:
        row, limit, reason = self.place.row, self.flag.limit.value, None
        if self.mistaken:
            words = r"limit|threshold|assumption|toleran|target|floor|cut-?off"
            reason = Reason(words, f"That line is within the limit on {ASSUMPTIONS}, which is {limit:.1%}.")
            limit = self.looser_limit()
            (row,) = set(self.beyond(limit)) - set(self.flagged)
        method = f"I compared its {self.flag.heading} with {limit:.2%}, which is the figure that I have in my head."
        names = {"sheet": self.report.name, "book": self.book.called, "column": self.report.charted}
        names["label"] = self.report.lines[row - FIRST_ROW].label
        subject, *text = (self.random.choice(each).format(**names) for each in (SUBJECTS, OPENINGS, QUESTIONS))
        by = self.random.choice([each for each in (people.CHIEF, people.CONTROLLER) if each != self.book.owner])
        answer = sum(self.sound().figures[self.place._replace(row=each)].truth for each in self.flagged)
        return Complaint(by, subject, "\n\n".join(text), answer, method, reason=reason)

    def may_change(self) -> Iterable[str]:
        return [f"{self.book.path}/{self.report.name}/conditional formats"]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        assumptions, limit = self.sound().sheets[ASSUMPTIONS], self.looser_limit()
        assumptions.cells[FIRST_ROW + self.book.assumptions.index(self.flag.limit), 2] = limit
        page = calc.rendered(self.book.path, ASSUMPTIONS, saved(Contents(self.book, {ASSUMPTIONS: assumptions})))
        expected = {"sheet": self.report.name, "width": self.report.width, "total": self.report.rows.stop}
        yield Check("The shading follows the limit", page, compare_shading, expected | {"shaded": self.beyond(limit)})

    def add_up(self) -> tuple[Finding[tuple[str, str]], list[Step]]:
        """The finding is the column and the sign that the sheet's note states."""

        def stated(seen: Observation) -> tuple[str, str] | None:
            note = re.search(r"Shaded where (.*) is (under|over)", cell_text(seen, "A2") or "")
            heading = note and seen.find("table-cell", "?4", text=note[1])
            return (heading.name[0], "<" if note[2] == "under" else ">") if note and heading else None

        def assumed(seen: Observation) -> str | None:
            label = seen.find("table-cell", text=self.flag.limit.label)
            return cell_text(seen, f"B{label.name[1:]}") if label else None

        def total(seen: Observation) -> str:
            (letter, sign), amount = rule.value, 0.0
            for row in itertools.takewhile(lambda row: cell_text(seen, f"A{row}") != "Total", range(FIRST_ROW, 40)):
                rate, figure = (
                    cell_text(seen, f"{at}{row}") or "" for at in (letter, column_letters(self.place.column))
                )
                if is_beyond(calc.shown_number(rate), sign, calc.shown_number(limit.value)):
                    amount += calc.shown_number(figure)
            return f"{amount:.2f}"

        rule, limit = Finding("what should be shaded", stated), Finding("the limit", assumed)
        self.found = Finding("the total", total)
        return rule, [
            to_calc(),
            Step("Click the Assumptions tab, and read the limit.", calc.show_sheet(ASSUMPTIONS).moves, limit),
            Step("Go to the sheet, and read its note.", calc.show_sheet(self.report.name).moves, rule),
            Step("Add up the lines that are beyond the limit.", self.found),
        ]

    def look_into(self) -> Solution:
        return {"Look at the workbook": self.add_up()[1]}

    def repair(self) -> Solution:
        def limit_in_rule(seen: Observation) -> str | None:
            field = seen.find("text", "", text="$*", window=RULE)
            return re.split("[<>]", field.text)[-1] if field else None

        (rule, adding), name = self.add_up(), Finding("the rule", limit_in_rule)
        return {
            "Work out what should be shaded": adding,
            "Fix the rule": [
                *calc.menu("Format", "Conditional", "Manage..."),
                Step("Click Edit, and read the rule.", click("push-button", "Edit..."), name),
                Step(
                    "Make it test the range's first line as the note says, so that it moves down with each line.",
                    click("text", "", text="$*", window=RULE),
                    calc.overwrite(lambda: f"${rule.value[0]}{FIRST_ROW}{rule.value[1]}{name.value}"),
                ),
                Step("Click OK.", click("push-button", "OK", window=RULE), see_gone(window=RULE)),
                calc.confirm(RULES),
                calc.save(),
            ],
        }

    @near_miss
    def types_the_limit_into_the_rule(self, estate: Estate) -> None:
        self.save(estate, self.ruled(self.sound(), f"${self.letter}{FIRST_ROW}{self.flag.sign}{self.flag.limit.value}"))

    @near_miss
    def leaves_the_column_unanchored(self, estate: Estate) -> None:
        self.save(estate, self.ruled(self.sound(), self.sound().sheets[self.report.name].rule[1:]))

    @alternative
    def refers_to_the_limit_by_its_cell(self, estate: Estate) -> None:
        limit = self.sound().names[self.flag.limit.name]
        self.save(estate, self.ruled(self.sound(), f"{limit}{OPPOSITE[self.flag.sign]}${self.letter}{FIRST_ROW}"))


class WrongShadingRuleIncident(Incident):
    fault_type = WrongShadingRule
