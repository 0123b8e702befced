"""Rules that cover ranges: conditional formats and data validation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Required
from xml.etree.ElementTree import Element

from typing_extensions import TypedDict

from spiderdesk.checks.answer_file import judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import Scalar, label_key, require, shown, validated, verdict
from spiderdesk.checks.workbooks.book import Formula, Sheet, read_workbook
from spiderdesk.checks.workbooks.cells import bounded_range, place
from spiderdesk.checks.workbooks.formulas import tokens
from spiderdesk.checks.workbooks.package import flag, reads_xml
from spiderdesk.checks.workbooks.ranges import Position, Range, address, parse_range
from spiderdesk.checks.workbooks.styles import CellFormat, check_format, first_unlike

_CONDITIONS = {
    "equal": "{cell}={0}",
    "notEqual": "{cell}<>{0}",
    "greaterThan": "{cell}>{0}",
    "greaterThanOrEqual": "{cell}>={0}",
    "lessThan": "{cell}<{0}",
    "lessThanOrEqual": "{cell}<={0}",
    "between": "AND({cell}>={0},{cell}<={1})",
    "notBetween": "OR({cell}<{0},{cell}>{1})",
}
_MIRRORED = {"=": "=", "<>": "<>", ">": "<", ">=": "<=", "<": ">", "<=": ">="}
_NAMED = {
    "colorScale": "color scale",
    "dataBar": "data bar",
    "iconSet": "icon set",
    "duplicateValues": "duplicates",
    "uniqueValues": "unique",
}
_NAMES = re.compile("|".join([*_NAMED.values(), r"(top|bottom) \d+%?", "(above|below) average"]))


class ConditionalFormat(TypedDict, total=False):
    """`when` is a formula as typed for the range's first cell (`=$D2>250`), or a name such as `top 3`.

    A list gives conditions that are equally right.
    """

    range: Required[str]
    when: Required[str | list[str]]
    format: CellFormat


class Validation(TypedDict, total=False):
    """Limits are inclusive, and one that is left out must not be set. `rejects` is true unless given.

    `drop_down` is whether a list offers its choices.
    """

    range: Required[str]
    kind: Required[Literal["list", "whole", "decimal", "date", "textLength"]]
    choices: list[Scalar]
    minimum: float | date
    maximum: float | date
    rejects: bool
    drop_down: bool


@dataclass(frozen=True)
class Rule:
    ranges: list[Range]
    meaning: dict[str, Any]

    @cached_property
    def origin(self) -> Position:
        return min(cells.top for cells in self.ranges), min(cells.left for cells in self.ranges)


@judged
def compare_conditional_format(
    actual_path: str | Path, expected: ConditionalFormat, *, sheet: str | None = None
) -> Comparison:
    """A conditional format covers the range, and no other data. It may be a rule on the value or a formula."""
    wanted = validated(expected, ConditionalFormat)
    cells = bounded_range(wanted["range"])
    conditions = [wanted["when"]] if isinstance(wanted["when"], str) else wanted["when"]
    require(conditions, "expected.when is empty")
    for text in conditions:
        require(text.startswith("=") or _NAMES.fullmatch(text), f"{text!r} is neither a formula nor a rule's name")
    if "format" in wanted:
        check_format(wanted["format"])
    found = read_workbook(actual_path).sheet(sheet)

    def fits(rule: Rule, position: Position) -> bool:
        look = rule.meaning["format"]
        if look is not None and (not any(look.values()) or first_unlike(look, wanted.get("format", {}))):
            return False
        goals = [condition(text, (cells.top, cells.left), position, found) for text in conditions]
        return condition(rule.meaning["when"], rule.origin, position, found) in goals

    difference = _coverage_difference(found, cells, read_conditional_formats(found), fits, wanted)
    return verdict(difference, f"the conditional format covers {cells}")


@judged
def compare_validation(actual_path: str | Path, expected: Validation, *, sheet: str | None = None) -> Comparison:
    """Validation covers the range, and no other data. A list may be typed in or taken from cells."""
    wanted = validated(expected, Validation)
    cells = bounded_range(wanted["range"])
    require(("choices" in wanted) == (wanted["kind"] == "list"), "a list, and only a list, needs choices")
    found = read_workbook(actual_path).sheet(sheet)
    goal = {"kind": wanted["kind"], "rejects": wanted.get("rejects", True)}
    if "choices" in wanted:
        goal["choices"] = sorted({label_key(choice) for choice in wanted["choices"]})
    for key in wanted.keys() & {"minimum", "maximum"}:
        limit = wanted[key]
        if isinstance(limit, date):
            moment = limit if isinstance(limit, datetime) else datetime.combine(limit, time())
            limit = (moment - found.book.epoch) / timedelta(days=1)
        goal[key] = limit

    def fits(rule: Rule, position: Position) -> bool:
        return rule.meaning == goal | {"drop_down": wanted.get("drop_down", rule.meaning["drop_down"])}

    difference = _coverage_difference(found, cells, read_validations(found), fits, wanted)
    return verdict(difference, f"the validation covers {cells}")


def _coverage_difference(
    sheet: Sheet, cells: Range, rules: Sequence[Rule], fits: Callable[[Rule, Position], bool], wanted: dict[str, Any]
) -> str | None:
    goal = shown({key: value for key, value in wanted.items() if key != "range"})
    covered: set[Position] = set()
    for rule in rules:
        reached = {each for part in rule.ranges for each in sheet.walk(part.overlap(cells)) if fits(rule, each)}
        covered |= reached
        for part in rule.ranges if reached else ():
            for position in sheet.walk(part.overlap(sheet.used._replace(bottom=max(sheet.used.bottom, cells.bottom)))):
                # Selecting whole columns takes in the headings and the empty cells, which does no harm.
                own_column = cells.left <= position[1] <= cells.right
                heading = position[0] < cells.top and isinstance(sheet.value(position), str)
                if not cells.contains(position) and not (own_column and (heading or not sheet.cell(position).filled)):
                    return f"expected the rule to cover only {cells}, found it on {place(sheet, position)} too"
    for position in cells.positions():
        if position not in covered:
            there = [rule.meaning for rule in rules if any(part.contains(position) for part in rule.ranges)]
            return f"{place(sheet, position)}: expected the rule {goal}, found {shown(there) if there else 'no rule'}"
    return None


def condition(text: str, origin: Position, position: Position, sheet: Sheet) -> str:
    """A condition as it applies at `position`, spelt so that `250<D2` is `D2>250`."""
    if not text.startswith("="):
        return text
    parts = [part.upper() for _, part in tokens(Formula(text, origin), position, sheet)]
    signs = [index for index, part in enumerate(parts) if part in _MIRRORED]
    if len(signs) == 1:
        left, sign, right = "".join(parts[: signs[0]]), parts[signs[0]], "".join(parts[signs[0] + 1 :])
        if left.count("(") == left.count(")"):
            return max(left + sign + right, right + _MIRRORED[sign] + left)
    return "".join(parts)


def _ranges(element: Element, sheet: Sheet) -> list[Range]:
    ranges = element.attrib["sqref"].split()
    sheet.book.package.spend("cells visited by charts, pivot tables and rules", 10 * len(ranges) * (len(element) + 1))
    return [parse_range(text) for text in ranges or [""]]


@reads_xml
def read_conditional_formats(sheet: Sheet) -> list[Rule]:
    rules = []
    for group in sheet.xml.findall("conditionalFormatting"):
        ranges = _ranges(group, sheet)
        first = address(Rule(ranges, {}).origin)
        for rule in group.findall("cfRule"):
            if rule.get("type") in ("colorScale", "dataBar", "iconSet"):
                look = None
            else:
                look = sheet.book.styles.conditional[int(rule.attrib["dxfId"])] if "dxfId" in rule.attrib else {}
            rules.append(Rule(ranges, {"when": _when(rule, first), "format": look}))
    return rules


def _when(rule: Element, first: str) -> str:
    kind, formulas = rule.get("type", ""), [formula.text or "" for formula in rule.findall("formula")]
    if kind == "cellIs":
        return "=" + _CONDITIONS[rule.attrib["operator"]].format(*formulas, cell=first)
    if kind == "top10":
        return f"{'bottom' if flag(rule, 'bottom') else 'top'} {rule.get('rank')}{'%' * flag(rule, 'percent')}"
    if kind == "aboveAverage":
        side = "above" if flag(rule, "aboveAverage", default=True) else "below"
        return f"{side}{' or at' * flag(rule, 'equalAverage')} average"
    return _NAMED.get(kind) or ("=" + formulas[0] if formulas else kind)


@reads_xml
def read_validations(sheet: Sheet) -> list[Rule]:
    rules = []
    for rule in sheet.xml.iterfind("dataValidations/dataValidation"):
        kind, ranges = rule.get("type", "none"), _ranges(rule, sheet)
        rejects = flag(rule, "showErrorMessage") and rule.get("errorStyle", "stop") == "stop"
        first, second = (rule.findtext(tag, "").removeprefix("=") for tag in ("formula1", "formula2"))
        if kind == "list":
            allowed = _choices(first, sheet, one_cell=len(ranges) == 1 and ranges[0].size == 1)
        else:
            allowed = _limits(kind, rule.get("operator", "between"), _limit(first, sheet), _limit(second, sheet))
        if kind != "none":
            # Despite its name, the attribute hides the list.
            drop_down = not flag(rule, "showDropDown")
            rules.append(Rule(ranges, {"kind": kind, "rejects": rejects, "drop_down": drop_down} | allowed))
    return rules


def _choices(formula: str, sheet: Sheet, one_cell: bool) -> dict[str, Any]:
    choices: Sequence[Scalar] = formula[1:-1].replace('""', '"').split(",")
    if not formula.startswith('"'):
        # Without `$` the source slides down with each cell, so the lower cells offer other choices.
        slides = not one_cell and re.search(r"(?:^|[!:])\$?[A-Za-z]{1,3}\d+(?::|$)", formula)
        if slides or (source := sheet.book.resolve(formula, sheet)) is None:
            return {"formula": formula}
        home, cells = source
        choices = [home.value(position) for position in home.walk(cells.overlap(home.used))]
    sheet.book.package.spend("characters of text", sum(len(choice) for choice in choices if isinstance(choice, str)))
    return {"choices": sorted({label_key(choice) for choice in set(choices)} - {""})}


def _limit(formula: str, sheet: Sheet) -> object:
    if formula.count("$") == 2 and (source := sheet.book.resolve(formula, sheet)):
        return source[0].cell((source[1].top, source[1].left)).stored
    if day := re.fullmatch(r"DATE\((\d{4}), ?(\d\d?), ?(\d\d?)\)", formula, re.I):
        return float((datetime(int(day[1]), int(day[2]), int(day[3])) - sheet.book.epoch).days)
    try:
        return float(formula)
    except ValueError:
        return formula


def _limits(kind: str, operator: str, first: object, second: object) -> dict[str, Any]:
    if kind in ("whole", "date", "textLength") and isinstance(first, float):
        if operator == "greaterThan":
            return {"minimum": first + 1}
        if operator == "lessThan":
            return {"maximum": first - 1}
    known: dict[str, dict[str, Any]] = {
        "between": {"minimum": first, "maximum": second},
        "equal": {"minimum": first, "maximum": first},
        "greaterThanOrEqual": {"minimum": first},
        "lessThanOrEqual": {"maximum": first},
    }
    return {"formula": first} if kind == "custom" else known.get(operator, {operator: first})
