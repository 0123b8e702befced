"""Calculates the few kinds of formula that the workbooks use, since starting Calc would double the time of a reset."""

import ast
import math
import operator
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from spiderdesk.checks.workbooks.ranges import Position, parse_range, split_sheet
from spiderdesk.world.workbooks.contents import Contents

_REFERENCE = re.compile(r"[A-Za-z$][\w$!:]*+(?!\()")
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


class Calculation:
    """Of contents that no longer change."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._ranges: dict[tuple[str, str], dict[Position, Any]] = {}

    def value(self, sheet: str, row: int, column: int) -> Any:
        held = self._contents.sheets[sheet].cells.get((row, column))
        if not (isinstance(held, str) and held.startswith("=")):
            return held
        # With its references in quotes, a formula is a Python expression.
        return self._one(ast.parse(_REFERENCE.sub(r"'\g<0>'", held[1:]), mode="eval").body, sheet)

    def _cells(self, node: ast.expr, home: str) -> dict[Position, Any]:
        assert isinstance(node, ast.Constant) and isinstance(node.value, str)
        named, cells = split_sheet(self._contents.names.get(node.value, node.value))
        sheet = named or home
        if (sheet, cells) not in self._ranges:
            self._ranges[sheet, cells] = {each: self.value(sheet, *each) for each in parse_range(cells).positions()}
        return self._ranges[sheet, cells]

    def _one(self, node: ast.expr, home: str) -> Any:
        match node:
            case ast.Constant(value=str()):
                (value,) = self._cells(node, home).values()
                return value
            case ast.Constant(value=number):
                return number
            case ast.BinOp(left=left, op=sign, right=right):
                return _OPERATORS[type(sign)](self._one(left, home), self._one(right, home))
            case ast.Call(func=ast.Name(id="ROUND"), args=[amount, places]):
                unit = Decimal(1).scaleb(-self._one(places, home))
                return float(Decimal(f"{self._one(amount, home):.15g}").quantize(unit, ROUND_HALF_UP))
            case ast.Call(func=ast.Name(id="SUM"), args=[cells]):
                return _sum(list(self._cells(cells, home).values()))
            case ast.Call(func=ast.Name(id="SUBTOTAL"), args=[ast.Constant(value=109), cells]):
                hidden = self._contents.sheets[home].hidden_rows()
                return _sum([value for (row, _), value in self._cells(cells, home).items() if row not in hidden])
            case ast.Call(func=ast.Name(id="SUMIF"), args=[keys, wanted, amounts]):
                pairs = zip(self._cells(keys, home).values(), self._cells(amounts, home).values(), strict=False)
                label = self._one(wanted, home)
                return _sum([amount for key, amount in pairs if key == label])
        raise ValueError(f"only Calc can calculate {ast.unparse(node)}")


def _sum(values: list[Any]) -> float:
    return math.fsum(each for each in values if isinstance(each, int | float))
