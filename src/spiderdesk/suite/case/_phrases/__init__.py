"""Sentences that are composed from banks of phrasing, and the regular expressions that read them again."""

import datetime
import random
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

Patterns = dict[str, list[tuple[str, str]]]
"""By group, the name of a bank and the expression of one of its lines."""

_NAME, _DAY = r"(?-i:[A-Z]\w*(?: [A-Z]\w*)*)", r"[a-z]+ \d+(?:, \d{4})?"
_FIGURE = r"\$?\d[\d,]*(?:\.\d+)?(?:%| percent| dollars| days| percentage points)?"
_VALUES = {
    **dict.fromkeys(("percent", "kept", "money", "days", "points", "figure", "unmet", "count"), _FIGURE),
    **dict.fromkeys(("day", "last", "invoiced"), _DAY),
    **dict.fromkeys(("customer", "month"), _NAME),
    "which": "[a-z ]+?",
    "role": r"(?-i:[A-Z]\w*(?: of| [A-Z]\w*)*)",
    "partner": rf"partner P-\d+|{_NAME}",
    "scope": "(?:for|at|in|across) .+?",
    "number": r"G-\d+",
}


class Banks:
    def __init__(self, *families: str) -> None:
        """Each has a file in this folder. A later file's bank takes the place of an earlier one's."""
        self.lines: dict[str, dict[str, list[str]]] = {}
        for path in (Path(__file__).with_name(f"{family}.toml") for family in families):
            for group, banks in tomllib.loads(path.read_text()).items():
                self.lines.setdefault(group, {}).update(
                    {name: each.strip().split("\n") for name, each in banks.items()}
                )

    def chosen(self, draw: random.Random, line: str) -> str:
        while "<" in line:
            line = re.sub(r"<(\w+)>", lambda found: draw.choice(self.lines["parts"][found[1]]), line)
        while "(" in line:
            line = re.sub(r"\(([^()]*)\)", lambda found: draw.choice(found[1].split("|")), line)
        return line

    def filled(self, draw: random.Random, line: str, values: Mapping[str, object]) -> str:
        return re.sub(r"\{(\w+)\}", lambda found: written(draw, found[1], values[found[1]]), self.chosen(draw, line))

    def phrase(self, draw: random.Random, group: str, bank: str, /, **values: object) -> str:
        return self.filled(draw, draw.choice(self.lines[group][bank]), values)

    def sentence(self, draw: random.Random, group: str, bank: str, /, **values: object) -> str:
        said = self.phrase(draw, group, bank, **values)
        return said[0].upper() + said[1:]

    def patterns(self, *groups: str) -> Patterns:
        """For sentences that have lost their asides, which are in the group of that name."""

        def choices(line: str) -> str:
            line = line.replace(".", r"\.").replace("?", r"\?").replace("(", "(?:")
            return re.sub(r"<(\w+)>", lambda at: f"(?:{'|'.join(map(choices, self.lines['parts'][at[1]]))})", line)

        def expression(line: str) -> str:
            bare = choices(line.replace("(<lead> |)", "").replace("(<because>|)", ""))
            return re.sub(r"\{(\w+)\}", lambda at: f"(?P<{at[1]}>{_VALUES.get(at[1], '.+?')})", bare)

        found = {"asides": [("", f"^{choices('<lead>')} |{choices('<because>')}(?=[.?]$)")]}
        for group in groups:
            found[group] = [(name, expression(line)) for name, lines in self.lines[group].items() for line in lines]
        return found


def written(draw: random.Random, name: str, value: object) -> str:
    if isinstance(value, datetime.date):
        month = draw.choice([f"{value:%B}", f"{value:%b}"])
        return f"{month} {value.day}" + f", {value.year}" * (value.year != 2025 or draw.random() < 0.1)
    if not isinstance(value, Decimal):
        return str(value)
    figure = f"{value:,.2f}" if name == "money" and value % 1 else f"{value.normalize():,f}"
    forms = {"money": ("${}", "${}", "{} dollars"), "days": ("{} days",), "points": ("{} percentage points",)}
    return draw.choice(forms.get(name, ("{}%", "{}%", "{} percent"))).format(figure)
