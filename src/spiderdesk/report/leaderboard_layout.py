"""What the table of several runs shows: as a document for people, and as CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from spiderdesk.report.document import Document, Estimate, Table, as_csv
from spiderdesk.report.layout import Figures, quality_columns, set_in_words, track_in_words, who

_DASH = "\N{EN DASH}"
_SHORT = {
    "warehousing": "ware.",
    "ingestion": "ingest.",
    "transformation": "trans.",
    "visualization": "vis.",
    "processing": "proc.",
    "orchestration": "orch.",
    "it-service": "IT",
    "cost/episode": "cost/ep.",
}
_OF_A_ROW = "passed failed error unfinished templates unproved cost cost_per_episode agent model set track".split()


def leaderboard_document(board: Figures) -> Document:
    rows = board["rows"]
    columns = {name: [row["categories"].get(name) for row in rows] for name in board["categories"]}
    cells = [[*map(_rate, each)] for each in zip(*columns.values(), rows, strict=True)]
    headings, footer = [*columns, "overall"], ["episodes", *map(_totals, (*columns.values(), rows))]
    caption = "Success rates in percent, with 95% intervals."
    for heading, cell in (("quality", _quality), ("cost/episode", _cost)):
        if any(cell(row) != _DASH for row in rows):
            headings.append(heading)
            footer.append(_totals([row["quality"] for row in rows], "episodes") if cell is _quality else "")
            cells = [[*each, cell(row)] for each, row in zip(cells, rows, strict=True)]
    caption += " Quality is the graded cases' mean, from 0 to 1." * ("quality" in headings[len(columns) :])
    caption += " The rows are not comparable." * (not board["comparable"] and len(rows) > 1)
    body = [[row["label"], *each] for row, each in zip(rows, cells, strict=True)]
    notes = [*board["caveats"], *_in_common(rows), *board["notes"]]
    short = {heading: _SHORT[heading] for heading in headings if heading in _SHORT}
    return [Table(["run"], headings, body, footer, caption, notes, short)]


def _rate(figures: Figures | None) -> object:
    if not figures or not figures["total"]:
        return _DASH
    low, high = (100 * each for each in figures["interval"])
    return Estimate(f"{100 * figures['success_rate']:.1f}", f"{low:.1f}{_DASH}{high:.1f}")


def _quality(row: Figures) -> object:
    if not (quality := row["quality"]):
        return _DASH
    return Estimate(f"{quality['value']:.3f}", _DASH.join(f"{each:.2f}" for each in quality["interval"]))


def _cost(row: Figures) -> object:
    cost = row["cost_per_episode"]
    return _DASH if cost is None else f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


def _totals(column: Sequence[Figures | None], name: str = "total") -> str:
    counts = [figures[name] if figures else 0 for figures in column]
    return _DASH.join(f"{count:,}" for count in sorted({min(counts), max(counts)}))


def _in_common(rows: Sequence[Figures]) -> Iterator[str]:
    agents, models = ({row[name] for row in rows} for name in ("agent", "model"))
    if len(rows) > 1 and len(agents) == 1:
        yield f"The agent is {who(rows[0]) if len(models) == 1 else rows[0]['agent']}."
    elif len(rows) > 1 and len(models) == 1 and rows[0]["model"]:
        yield f"The model is {rows[0]['model']}."
    if len(sets := [*dict.fromkeys(map(set_in_words, rows))]) == 1:
        yield sets[0]
    else:
        yield from (f"“{row['label']}”: {set_in_words(row)}" for row in rows)
    if len(tracks := {*map(track_in_words, rows)}) == 1:
        yield from tracks


def leaderboard_csv(board: Figures) -> str:
    def rates(figures: Figures | None, names: Sequence[str]) -> dict[str, Any]:
        found = figures and figures["total"] and (figures["success_rate"], *figures["interval"], figures["total"])
        return dict(zip(names, found or (None, None, None, 0), strict=True))

    def line(row: Figures) -> dict[str, Any]:
        cells = {"run": row["label"]}
        for name in board["categories"]:
            names = [f"{name}_{each}" for each in ("success_rate", "success_low", "success_high", "episodes")]
            cells |= rates(row["categories"].get(name), names)
        cells |= rates(row, ("success_rate", "low", "high", "total")) | quality_columns(row["quality"])
        cells |= {name: row[name] for name in _OF_A_ROW} | {"folders": "\n".join(row["folders"])}
        return cells | {"comparable": board["comparable"], "caveats": " ".join(board["caveats"])}

    lines = list(map(line, board["rows"]))
    return as_csv(list(lines[0]), lines)
