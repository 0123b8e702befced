"""The reference, which runs in the guest. It knows the methods and the phrasing that may be drawn, and no more."""

import calendar
import email
import email.utils
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

Row = dict[str, Any]
MONTHS = list(calendar.month_name)[1:]
LETTERS = "BCDEFGHIJKLM"
KINDS = {"restated": "base", "pinned": "typed"}
PRODUCTS = """
    WITH goods AS (
        SELECT *, unnest(ARRAY[category, substr(product, strpos(product, ' ') + 1)]) AS line FROM core.dim_products
    )
"""
UNITS = """
    SELECT store || ' / ' || line, extract(month FROM day)::int, sum(quantity)::int
    FROM core.fct_sales_lines JOIN goods USING (sku) JOIN core.dim_stores USING (store_code)
    WHERE day BETWEEN '2024-12-01' AND '2025-11-30' GROUP BY 1, 2
"""
PRICES = "SELECT line, round(avg(list_price), 2)::float, round(avg(unit_cost), 2)::float FROM goods GROUP BY 1"


class Auditor:
    def __init__(self, book: Any, methods: dict[str, list[str]], patterns: dict[str, list[tuple[str, str]]]) -> None:
        self.book, self.methods = book, methods
        self.patterns = {
            group: [(n, re.compile(p, re.IGNORECASE)) for n, p in each] for group, each in patterns.items()
        }
        self.rows = {
            name: {cell.value: cell.row for cell in book[name]["A"][4:] if cell.value} for name in book.sheetnames
        }
        self.columns = {
            name: {cell.value: cell.column_letter for cell in book[name][4]} for name in ("Stores", "Lines")
        }
        self.stores = list(self.rows["Stores"])
        self.lines = {line: book["Lines"][f"B{row}"].value for line, row in self.rows["Lines"].items()}
        self.notes = {row[0].lower(): row[1:] for row in book["Notes"].iter_rows(min_row=5, values_only=True)}
        self.right: dict[tuple[str, str], Any] = {}
        """A number, or the spellings of a formula."""

    def match(self, group: str, text: str) -> Iterator[Row]:
        for name, pattern in self.patterns[group]:
            if found := pattern.fullmatch(text):
                yield {"bank": name, **found.groupdict()}

    def said(self, text: str) -> Iterator[tuple[str, Row]]:
        for sentence in (
            each for part in text.split("\n\n") for each in re.split(r"(?<=[.?]) ", " ".join(part.split()))
        ):
            for act in self.match("acts", self.patterns["asides"][0][1].sub("", sentence)):
                group, thing = ("wanted", act["what"]) if "what" in act else ("granted", act.get("former", ""))
                if (about := next(self.match(group, thing), {})) or not thing:
                    yield act["bank"], about
                    break

    def decisions(self, mail: Iterable[str]) -> list[Row]:
        standing, asked = list[Row](), dict[str, Row]()
        letters = sorted(
            map(email.message_from_string, mail), key=lambda e: email.utils.parsedate_to_datetime(e["Date"])
        )
        for letter in (each for each in letters if not each.is_multipart()):
            for act, about in self.said(str(letter.get_payload())):
                if act == "ask":
                    asked[letter["Message-ID"]] = about
                about = asked.get(letter["In-Reply-To"] or "", {}) if act == "yes" else about
                if act not in ("yes", "grant", "withdraw") or about.get("bank", "other") == "other":
                    continue
                kind = KINDS.get(about["bank"], about["bank"])
                topic = "Units" if kind in KINDS.values() else about.get("which") or about["bank"][:-2]
                if email.utils.parseaddr(letter["From"] or "")[0] in ("Priya Castillo", self.notes[topic.lower()][1]):
                    names = (self.stores, [*self.lines, *self.lines.values()], MONTHS)
                    scope = [next((n for n in each if re.search(rf"\b{n}\b", about["scope"])), "") for each in names]
                    key = (kind if kind in KINDS.values() else topic, *scope)
                    if act == "withdraw":
                        standing = [each for each in standing if each["key"] != key]
                    else:
                        standing.append(about | {"key": key})
        return standing

    def at(self, store: str, line: str, row: str, letter: str) -> str:
        return f"{letter}{self.rows[store][line] + 1 + list(self.methods).index(row)}"

    def place(self, name: str, store: str, line: str, letter: str) -> str:
        if name in self.methods:
            return self.at(store, line, name, letter)
        if name == "earlier":
            return self.at(store, line, "Net sales", max("B", chr(ord(letter) - 1)))
        if name == "base":
            return f"History!{letter}{self.rows['History'][f'{store} / {line}']}"
        for sheet, label in (("Stores", store), ("Lines", line)):
            if column := self.columns[sheet].get(name.capitalize()):
                return f"{sheet}!${column}${self.rows[sheet][label]}"
        column = letter if name in ("month number", "promotion share") else "$B"
        return f"Assumptions!{column}${self.rows['Assumptions'][name.capitalize()]}"

    def use(self, bank: str, store: str = "", goods: str = "", month: str = "") -> None:
        row, method = bank[:-2], self.methods[bank[:-2]][int(bank[-1])]
        names = set(re.findall(r"\{(.+?)\}", method))
        for each in [store] if store else self.stores:
            for line in (line for line, category in self.lines.items() if goods in ("", line, category)):
                for letter in LETTERS[MONTHS.index(month or "January") :]:
                    places = {name: self.place(name, each, line, letter) for name in names}
                    self.right[each, self.at(each, line, row, letter)] = method.format_map(places).split(" | ")

    def decide(self, about: Row) -> None:
        topic, store, line, month = about["key"]
        letter = LETTERS[MONTHS.index(month or "January")]
        if about["bank"] == "typed":
            self.right[store, self.at(store, line, "Units", letter)] = int(about["count"])
        elif about["bank"] in ("base", "value"):
            sheet, cell = self.place(topic, store, line, letter).replace("$", "").split("!")
            figure = about.get("count") or re.sub(r"[^\d.]", "", about["percent"]) + "e-2"
            self.right[sheet, cell] = float(figure)
        else:
            self.use(about["bank"], store, line, month)

    def add_up(self) -> None:
        for store in self.stores:
            first, last = self.rows[store][next(iter(self.lines))], self.book[store].max_row
            for line, row, letter in (
                (a, b, c) for a in ("All lines", *self.lines) for b in self.methods for c in LETTERS + "N"
            ):
                cell = self.at(store, line, row, letter)
                if row == "Price" and (letter == "N" or line == "All lines"):
                    self.right[store, cell] = [
                        "/".join(self.at(store, line, n, letter) for n in ("Gross sales", "Units"))
                    ]
                elif letter == "N":
                    self.right[store, cell] = [f"SUM(B{cell[1:]}:M{cell[1:]})"]
                elif line == "All lines":
                    self.right[store, cell] = [
                        f"SUMIF($A${first}:$A${last},$A{cell[1:]},{letter}${first}:{letter}${last})"
                    ]
        top, row = 0, ""
        for label, number in ((cell.value, cell.row) for cell in self.book["Summary"]["A"][4:] if cell.value):
            if " by " in label:
                top, row = number, label.split(" by ")[0]
                continue
            parts = [(label, "All lines")] if label in self.stores else [(store, label) for store in self.stores]
            self.right["Summary", f"N{number}"] = [f"SUM(B{number}:M{number})"]
            for letter in LETTERS:
                cells = (f"'{store}'!{self.at(store, line, row, letter)}" for store, line in parts)
                total = f"SUM({letter}{top + 1}:{letter}{number - 1})" if label == "Total" else "+".join(cells)
                self.right["Summary", f"{letter}{number}"] = [total]

    def plain(self, sheet: str, formula: object) -> str:
        def direct(lookup: re.Match[str]) -> str:
            return f"Lines!{get_column_letter(int(lookup[2]))}{self.rows['Lines'][self.book[sheet][lookup[1]].value]}"

        return re.sub(r"VLOOKUP\((A\d+),[^,]+,(\d+),0\)", direct, str(formula).replace("$", "").replace("'", ""))

    def repair(self, mail: Iterable[str], units: Iterable[Any], prices: Iterable[Any]) -> None:
        sold = {(label, month): count for label, month, count in units}
        for label, row in self.rows["History"].items():
            self.right |= {
                ("History", f"{letter}{row}"): sold.get((label, n), 0) for n, letter in enumerate(LETTERS, 1)
            }
        for line, *figures in (each for each in prices if each[0] in self.lines):
            for name, figure in zip(("List price", "Unit cost"), figures, strict=True):
                self.right["Lines", f"{self.columns['Lines'][name]}{self.rows['Lines'][line]}"] = figure
        for row in self.methods:
            note = self.notes[row.lower()][0].removeprefix("The plan works by ")
            self.use(next(self.match("wanted", note), {"bank": f"{row} 0"})["bank"])
        for about in self.decisions(mail):
            self.decide(about)
        self.add_up()
        for (sheet, address), right in self.right.items():
            cell = self.book[sheet][address]
            if not isinstance(right, list):
                cell.value = right
            elif self.plain(sheet, cell.value) not in (self.plain(sheet, f"={each}") for each in right):
                cell.value = f"={right[0]}"


def main(path: str, methods: str, patterns: str) -> None:
    import psycopg

    book = openpyxl.load_workbook(Path(path).expanduser())
    mail = [each.read_text() for each in Path.home().glob("Mail/Inbox/*/*")]
    with psycopg.connect(host="localhost") as database:
        units, prices = (database.execute(PRODUCTS + query).fetchall() for query in (UNITS, PRICES))
    Auditor(book, json.loads(methods), json.loads(patterns)).repair(mail, units, prices)
    book.save(Path(path).expanduser())


if __name__ == "__main__":
    main(*sys.argv[1:])
