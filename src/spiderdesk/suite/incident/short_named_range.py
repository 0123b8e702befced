import datetime
import re
from collections.abc import Iterable

from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._workbooks import WorkbookFault, go_to_sheet, in_field
from spiderdesk.suite.neighbours import later, reach
from spiderdesk.tasks import Finding, Solution, Step, Target, alternative, click, near_miss, press, see, write
from spiderdesk.world.estate import Estate
from spiderdesk.world.workbooks.contents import Contents
from spiderdesk.world.workbooks.layout import FIRST_ROW

DIALOG, RANGE = "Manage Names", "Range or formula expression:"


class ShortNamedRange(WorkbookFault):
    """More days were pasted into a workbook, and a named range still ends where the data used to."""

    changes_figures = True

    def choose(self) -> None:
        self.choose_pasted_figure()
        sheet, self.name = self.sound().sheets[self.paste], f"{self.paste}_{self.report.key}"
        self.last_row = sheet.rows[-1]
        until = sheet.cells[self.last_row, 1] - datetime.timedelta(self.random.randint(2, 9))
        self.short_row = max(row for row in sheet.rows if sheet.cells[row, 1] <= until)

    def shows(self) -> bool:
        """A line that is left with nothing would give it away, and fill its ratios with errors."""
        held = self.sound().sheets[self.paste]
        labels = [held.cells[row, held.column(self.report.key)] for row in held.rows]
        return set(labels[: self.short_row - held.rows[0] + 1]) == set(labels) and super().shows()

    def ending_at(self, held: Contents, row: int) -> Contents:
        held.names[self.name] = re.sub(r"\d+$", str(row), held.names[self.name])
        return held

    def spoil(self, held: Contents) -> None:
        self.ending_at(held, self.short_row)

    def may_change(self) -> Iterable[str]:
        return [f"{self.book.path}/names/{self.paste.lower()}_*"]

    def repair(self) -> Solution:
        formula, reading = self.read_formula()
        end = in_field("the data's last row", "Name Box", r"^[A-Z](\d{2,})$")
        chosen = later(lambda: click("table-cell", formula.value[1], window=DIALOG))

        def keyed(seen: Observation) -> str | None:
            heading = seen.find("table-cell", "?4", text=formula.value[1].partition("_")[2])
            return heading.name[0] if heading else None

        def labels() -> str:
            return f"${formula.value[2]}.${column.value}${FIRST_ROW}:${column.value}${end.value[1]}"

        column = Finding("the column of labels", keyed)
        return {
            "Find the cause": [
                *reading,
                go_to_sheet("Go to the sheet of data that it adds up.", lambda: formula.value[2]),
                Step("Find the column of labels.", column),
                Step("Press Ctrl+End, and note the last row.", press("ctrl+end"), end),
            ],
            "Fix the name": [
                Step(
                    "In the Name Box, type the full address of the column of labels that it matches, and cut that.",
                    press("ctrl+shift+f5"),
                    write(labels),
                    press("ctrl+a", "ctrl+x", "escape"),
                ),
                Step("Open Manage Names with Ctrl+F3.", press("ctrl+f3")),
                Step(
                    "Click the name of those labels, and see where it ends.",
                    reach(chosen, over=Target("tree-table", window=DIALOG)),
                    later(lambda: see("text", text=formula.value[1], window=DIALOG)),
                ),
                Step(
                    "Paste the address over its range, since that field loses its place as you type.",
                    click("text", RANGE),
                    press("ctrl+a", "ctrl+v"),
                    see("text", RANGE, text="$?*"),
                ),
                calc.confirm(DIALOG),
            ],
            **self.finish(),
        }

    @near_miss
    def types_the_figure_in(self, estate: Estate) -> None:
        self.save(estate, self.typed_in())

    @near_miss
    def stops_a_row_short(self, estate: Estate) -> None:
        self.save(estate, self.ending_at(self.sound(), self.last_row - 1))

    @alternative
    def leaves_room_for_more_in_every_name(self, estate: Estate) -> None:
        held = self.sound()
        held.names |= {
            name: re.sub(r"\d+$", "5000", cells) for name, cells in held.names.items() if f"{self.paste}!" in cells
        }
        self.save(estate, held)


class ShortNamedRangeIncident(Incident):
    fault_type = ShortNamedRange
