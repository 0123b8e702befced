"""The plan's structure: its inputs, the ways in which each row may be worked out, and where all of it lies."""

import calendar
import functools
import math
import random
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from spiderdesk.checks.workbooks.ranges import column_letters
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.ledger.constants import GOODS, STORES, TAX_RATES

MONTHS = list(calendar.month_name)[1:]
FIRST_ROW, YEAR = 5, 14
COLUMNS = range(2, YEAR)

# For each row its methods, and for each method its spellings, as several people have written them.
METHODS = {
    "Units": [
        "{base}*(1+{store growth})*(1+{line growth}) | (1+{line growth})*({base}+{base}*{store growth})",
        "{base}*(1+{store growth}+{line growth}) | {base}+{base}*({line growth}+{store growth})",
        "{base}*(1+{store growth}) | {base}+{base}*{store growth}",
        "{base}*(1+{line growth}) | {base}+{line growth}*{base}",
    ],
    "Price": [
        "{list price}*(1+IF({month number}>={month of the price rise},{price rise},0))"
        " | IF({month number}<{month of the price rise},1,1+{price rise})*{list price}",
        "{list price}*(1+{price rise}) | {list price}+{list price}*{price rise}",
        "{list price}",
    ],
    "Gross sales": ["{Units}*{Price} | {Price}*{Units}"],
    "Discounts": [
        "{Gross sales}*{promotion share}*{promotion depth} | {Units}*{Price}*{promotion depth}*{promotion share}",
        "{Gross sales}*{markdown rate} | {markdown rate}*{Units}*{Price}",
        "{Gross sales}*({markdown rate}+{promotion share}*{promotion depth})",
    ],
    "Net sales": ["{Gross sales}-{Discounts} | {Units}*{Price}-{Discounts}"],
    "Returns": [
        "{Net sales}*{return rate} | ({Gross sales}-{Discounts})*{return rate}",
        "{Gross sales}*{return rate} | ({Net sales}+{Discounts})*{return rate}",
        "{earlier}*{return rate} | {return rate}*{earlier}",
    ],
    "Revenue": ["{Net sales}-{Returns} | {Gross sales}-{Discounts}-{Returns} | {Gross sales}-({Returns}+{Discounts})"],
    "Cost of goods": [
        "{Units}*{unit cost}*(1+{cost inflation}) | {Units}*({unit cost}+{unit cost}*{cost inflation})",
        "{Units}*(1-{return rate})*{unit cost}*(1+{cost inflation})"
        " | ({Units}-{Units}*{return rate})*(1+{cost inflation})*{unit cost}",
        "{Units}*{unit cost} | {unit cost}*{Units}",
    ],
    "Freight": [
        "{Units}*{weight in kg}*{freight per kg} | {freight per kg}*{weight in kg}*{Units}",
        "{Cost of goods}*{freight share} | {freight share}*{Cost of goods}",
    ],
    "Shrink": [
        "{Cost of goods}*{shrink rate} | {shrink rate}*{Cost of goods}",
        "{Net sales}*{shrink rate} | ({Revenue}+{Returns})*{shrink rate}",
        "({Cost of goods}+{Freight})*{shrink rate} | {shrink rate}*{Freight}+{shrink rate}*{Cost of goods}",
    ],
    "Card fees": [
        "{Net sales}*(1+{sales tax})*{card fee rate} | ({Net sales}+{Net sales}*{sales tax})*{card fee rate}",
        "{Net sales}*{card fee rate} | ({Gross sales}-{Discounts})*{card fee rate}",
        "{Revenue}*{card fee rate} | ({Net sales}-{Returns})*{card fee rate}",
    ],
    "Incentives": [
        "{Revenue}*{incentive rate} | ({Net sales}-{Returns})*{incentive rate}",
        "({Revenue}-{Cost of goods})*{incentive rate} | ({Net sales}-{Returns}-{Cost of goods})*{incentive rate}",
        "{Net sales}*{incentive rate} | ({Revenue}+{Returns})*{incentive rate}",
    ],
    "Rebates": [
        "{Cost of goods}*{rebate rate} | {rebate rate}*{Cost of goods}",
        "MAX(0,{Cost of goods}-{rebate hurdle})*{rebate rate}"
        " | ({Cost of goods}-MIN({Cost of goods},{rebate hurdle}))*{rebate rate}",
        "({Cost of goods}-{Shrink})*{rebate rate}",
    ],
    "Rent": [
        "{Net sales}*{turnover rent} | ({Gross sales}-{Discounts})*{turnover rent}",
        "{Revenue}*{turnover rent} | ({Net sales}-{Returns})*{turnover rent}",
        "{Gross sales}*{turnover rent} | {Units}*{Price}*{turnover rent}",
    ],
    "Contribution": [
        "{Revenue}-{Cost of goods}-{Freight}-{Shrink}-{Card fees}-{Incentives}+{Rebates}-{Rent}"
        " | {Revenue}+{Rebates}-({Cost of goods}+{Freight}+{Shrink}+{Card fees}+{Incentives}+{Rent})"
    ],
}
ROWS = list(METHODS)
BLOCK = len(ROWS) + 2
# With the range of each, in tenths of a percent.
RATES = {
    "Assumptions": {
        "cost inflation": (15, 45),
        "freight share": (20, 50),
        "card fee rate": (18, 30),
        "incentive rate": (8, 25),
    },
    "Stores": {"store growth": (5, 90), "markdown rate": (15, 60), "shrink rate": (6, 28), "turnover rent": (30, 75)},
    "Lines": {
        "line growth": (5, 80),
        "price rise": (10, 60),
        "promotion depth": (100, 220),
        "return rate": (20, 90),
        "rebate rate": (5, 40),
    },
}

Cell = tuple[str, int, int]


class Size(NamedTuple):
    stores: int
    lines: int
    """Up to 6 are categories, and more are kinds of goods."""
    errors: int
    decisions: int


class Reference(NamedTuple):
    sheet: str
    row: int
    column: int
    fixed: str = ""
    """Which of the row and the column, as r and c, have a dollar sign."""
    rows: int = 1
    columns: int = 1
    key_row: int = 0
    """If it is written as a lookup, the row that has the line's name."""


class Formula(NamedTuple):
    pattern: str
    references: tuple[Reference, ...]


Content = Formula | float | str


def address(cell: Cell) -> str:
    return f"{_letters(cell[2])}{cell[1]}"


_letters = functools.cache(column_letters)


def text_of(formula: Formula, home: str) -> str:
    return "=" + formula.pattern.format(*(_spelled(each, home) for each in formula.references))


@functools.lru_cache(4096)
def _spelled(at: Reference, home: str) -> str:
    if at.key_row:
        return f"VLOOKUP($A${at.key_row},Lines!$A$5:$K$40,{at.column},0)"
    corners = dict.fromkeys([(at.row, at.column), (at.row + at.rows - 1, at.column + at.columns - 1)])
    cells = ":".join(f"{'$' * ('c' in at.fixed)}{_letters(c)}{'$' * ('r' in at.fixed)}{r}" for r, c in corners)
    return cells if at.sheet == home else f"'{at.sheet}'!{cells}" if " " in at.sheet else f"{at.sheet}!{cells}"


_FUNCTIONS = {
    "IF": lambda test, yes, no: yes if test else no,
    "MAX": max,
    "MIN": min,
    # A total of two cells that leaves one out is a sum of a single cell.
    "SUM": lambda values: math.fsum(values) if isinstance(values, list) else values,
    "SUMIF": lambda keys, key, values: math.fsum(v for k, v in zip(keys, values, strict=True) if k == key),
}


@functools.cache
def _compiled(pattern: str) -> Callable[[list[Any]], float]:
    """Our patterns are Python expressions too."""
    function: Callable[[list[Any]], float] = eval(
        "lambda x: " + pattern.replace("{", "x[").replace("}", "]"), _FUNCTIONS
    )
    return function


class Values:
    """Those of cells that no longer change. Starting Calc for them would double the time of a reset."""

    def __init__(self, cells: Mapping[Cell, Content]) -> None:
        self._cells, self._known = cells, dict[Cell | Reference, Any]()

    def __getitem__(self, cell: Cell) -> Any:
        if cell not in self._known:
            self._known[cell] = self.of(self._cells.get(cell, ""))
        return self._known[cell]

    def of(self, content: Content) -> Any:
        if not isinstance(content, Formula):
            return content
        return _compiled(content.pattern)([self._read(each) for each in content.references])

    def _read(self, at: Reference) -> Any:
        if at.rows == at.columns == 1:
            return self[at[:3]]
        if at not in self._known:
            self._known[at] = [
                self[at.sheet, at.row + r, at.column + c] for r in range(at.rows) for c in range(at.columns)
            ]
        return self._known[at]


@functools.cache
def _parsed(method: str) -> list[tuple[str, list[str]]]:
    found = []
    for spelling in method.split(" | "):
        names = list(dict.fromkeys(re.findall(r"\{(.+?)\}", spelling)))
        found.append((spelling.format_map({name: f"{{{n}}}" for n, name in enumerate(names)}), names))
    return found


class Plan:
    """The workbook as its notes describe it, before any mail."""

    def __init__(self, draw: random.Random, size: Size) -> None:
        self._draw = draw
        self.by_category = size.lines <= len(GOODS)
        kinds = {good: category for category, goods in GOODS.items() for good in goods}
        self.lines = dict(list(({each: each for each in GOODS} if self.by_category else kinds).items())[: size.lines])
        """The category of each."""
        self.stores = [each.name for each in STORES[: size.stores]]
        self.methods = {row: draw.randrange(len(methods)) for row, methods in METHODS.items()}
        self.cells: dict[Cell, Content] = {}
        self.inputs: dict[tuple[str, str], Reference] = {}
        """By name, and by the store or the line if it has one."""
        self.tops = {line: FIRST_ROW + BLOCK * place for place, line in enumerate(self.lines, 1)}
        """The row of each line's name on a store's sheet."""
        self._habits = {(store, line, row): draw.randrange(6) for store, line in self.blocks() for row in ROWS}
        self._looks_up = set(draw.sample(self.stores, size.stores // 3))
        self._fill_inputs()
        for store in self.stores:
            self._fill_store(store)
        self._fill_summary()

    def blocks(self) -> Iterator[tuple[str, str]]:
        return ((store, line) for store in self.stores for line in self.lines)

    def cell(self, store: str, line: str, row: str, column: int) -> Cell:
        return store, self.tops.get(line, FIRST_ROW) + 1 + ROWS.index(row), column

    def base(self, store: str, line: str, column: int) -> Cell:
        return "History", self.inputs["base", f"{store} / {line}"].row, column

    def formula(
        self, store: str, line: str, row: str, column: int, method: int, spelling: int | None = None
    ) -> Formula:
        """By default it is spelled as that row's writer would."""
        spellings = _parsed(METHODS[row][method])
        pattern, names = spellings[(self._habits[store, line, row] if spelling is None else spelling) % len(spellings)]
        return Formula(pattern, tuple(self._reference(name, store, line, column) for name in names))

    def _reference(self, name: str, store: str, line: str, column: int) -> Reference:
        if name in METHODS:
            return Reference(*self.cell(store, line, name, column))
        if name == "earlier":
            return Reference(*self.cell(store, line, "Net sales", max(column - 1, COLUMNS[0])))
        if name == "base":
            return Reference(*self.base(store, line, column))
        if found := self.inputs.get((name, line)):
            return found._replace(key_row=self.tops[line]) if store in self._looks_up else found
        found = self.inputs.get((name, store)) or self.inputs[name, ""]
        return found if found.fixed == "rc" else found._replace(column=column)

    def _put(self, sheet: str, row: int, *contents: Content) -> None:
        self.cells.update({(sheet, row, column): each for column, each in enumerate(contents, 1)})

    def _with_year(self, sheet: str, row: int, label: str, months: list[Formula]) -> None:
        self._put(sheet, row, label, *months, Formula("SUM({0})", (Reference(sheet, row, 2, columns=12),)))

    def _table(self, sheet: str, key: str, rows: Mapping[str, dict[str, float | str]]) -> None:
        for row, (label, own) in enumerate(rows.items(), FIRST_ROW):
            values = own | {name: self._draw.randint(*span) / 1000 for name, span in RATES[sheet].items()}
            self._put(sheet, FIRST_ROW - 1, key, *map(str.capitalize, values))
            self._put(sheet, row, label, *values.values())
            self.inputs |= {(name, label): Reference(sheet, row, n, "rc") for n, name in enumerate(values, 2)}

    def _fill_inputs(self) -> None:
        draw, line = self._draw, "category" if self.by_category else "substr(name, strpos(name, ' ') + 1)"
        self._put("Assumptions", FIRST_ROW - 1, "By month", *MONTHS)
        self._put("Assumptions", FIRST_ROW, "Month number", *range(1, 13))
        self._put("Assumptions", FIRST_ROW + 1, "Promotion share", *(draw.randint(12, 48) / 100 for _ in MONTHS))
        for row, name in enumerate(("month number", "promotion share"), FIRST_ROW):
            self.inputs[name, ""] = Reference("Assumptions", row, 2, "r")
        own = {name: draw.randint(*span) / 1000 for name, span in RATES["Assumptions"].items()}
        for row, (name, value) in enumerate((own | {"month of the price rise": draw.randint(3, 7)}).items(), 8):
            self._put("Assumptions", row, name.capitalize(), value)
            self.inputs[name, ""] = Reference("Assumptions", row, 2, "rc")
        taxes = {each.name: TAX_RATES[each.region] / 10_000 for each in STORES if each.name in self.stores}
        self._table(
            "Stores",
            "Store",
            {s: {"freight per kg": draw.randint(60, 190) / 100, "sales tax": t} for s, t in taxes.items()},
        )
        sold = LEDGER.rows(f"""
            SELECT store, line, month(day) AS month, sum(quantity) AS units FROM lines
            JOIN (SELECT sku, {line} AS line FROM products) USING (sku)
            JOIN (SELECT store_code, name AS store FROM stores) USING (store_code)
            WHERE counts AND day BETWEEN '2024-12-01' AND '2025-11-30' GROUP BY ALL
        """)
        units = {(each["store"], each["line"], each["month"]): each["units"] for each in sold}
        self._put("History", FIRST_ROW - 1, "Store / line", *MONTHS)
        for row, block in enumerate(self.blocks(), FIRST_ROW):
            self._put("History", row, " / ".join(block), *(units.get((*block, month), 0) for month in range(1, 13)))
            self.inputs["base", " / ".join(block)] = Reference("History", row, 2)
        goods = LEDGER.rows(f"""
            SELECT {line} AS line, (2 * sum(price_cents) + count(*)) // (2 * count(*)) AS price,
                (2 * sum(cost_cents) + count(*)) // (2 * count(*)) AS cost, sum(weight_g) // count(*) // 10 AS weight
            FROM products JOIN prices USING (sku) WHERE valid_to IS NULL GROUP BY ALL
        """)
        facts, table = {each["line"]: each for each in goods}, dict[str, dict[str, float | str]]()
        for name, category in self.lines.items():
            price, cost, weight = (facts[name][each] / 100 for each in ("price", "cost", "weight"))
            usual = sum(units.get((self.stores[-1], name, month), 0) for month in range(1, 13)) / 12 * cost
            table[name] = {"category": category, "list price": price, "unit cost": cost, "weight in kg": weight}
            table[name]["rebate hurdle"] = int(usual // 20 + 1) * 10
        self._table("Lines", "Line", table)

    def _fill_store(self, store: str) -> None:
        self._put(store, FIRST_ROW - 1, "2026", *MONTHS, "Year")
        self._put(store, FIRST_ROW, "All lines")
        first, height = FIRST_ROW + BLOCK, BLOCK * len(self.lines) - 1
        for line, top in self.tops.items():
            self._put(store, top, line)
            for place, row in enumerate(ROWS, top + 1):
                self._with_year(
                    store, place, row, [self.formula(store, line, row, c, self.methods[row]) for c in COLUMNS]
                )
        for place, row in enumerate(ROWS, FIRST_ROW + 1):
            keys = Reference(store, first, 1, "rc", height), Reference(store, place, 1, "c")
            sums = [Formula("SUMIF({0},{1},{2})", (*keys, Reference(store, first, c, "r", height))) for c in COLUMNS]
            self._with_year(store, place, row, sums)
        for line, column in (*((line, YEAR) for line in self.lines), *(("", c) for c in (*COLUMNS, YEAR))):
            parts = tuple(Reference(*self.cell(store, line, row, column)) for row in ("Gross sales", "Units"))
            self.cells[self.cell(store, line, "Price", column)] = Formula("{0}/{1}", parts)

    def _fill_summary(self) -> None:
        self._put("Summary", FIRST_ROW - 1, "2026", *MONTHS, "Year")
        top = FIRST_ROW
        for row, by in (("Revenue", "store"), ("Contribution", "store"), ("Revenue", "line"), ("Contribution", "line")):
            self._put("Summary", top, f"{row} by {by}")
            labels = self.stores if by == "store" else list(self.lines)
            for place, label in enumerate(labels, top + 1):
                parts = [(label, "")] if by == "store" else [(store, label) for store in self.stores]
                pattern = "+".join(f"{{{n}}}" for n in range(len(parts)))
                sums = [
                    Formula(pattern, tuple(Reference(*self.cell(*each, row, c)) for each in parts)) for c in COLUMNS
                ]
                self._with_year("Summary", place, label, sums)
            totals = [Formula("SUM({0})", (Reference("Summary", top + 1, c, rows=len(labels)),)) for c in COLUMNS]
            self._with_year("Summary", top + len(labels) + 1, "Total", totals)
            top += len(labels) + 3
