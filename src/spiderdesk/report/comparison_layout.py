"""What a comparison of two runs shows: as a document for people, and as CSV."""

from spiderdesk.report.document import Document, Table, as_csv
from spiderdesk.report.layout import Figures, flattened, set_in_words, split_rows, track_in_words, who
from spiderdesk.wording import counted

_QUALITIES_COMPARED = [f"quality_{each}" for each in "a b difference low high p_value".split()]


def comparison_document(comparison: Figures) -> Document:
    def cells(figures: Figures) -> list[object]:
        rates = (f"{figures[side]['success_rate']:.1%}" for side in "ab")
        return [figures["pairs"], *rates, _points(figures["difference"]), _change(figures), _p(figures["p_value"])]

    document: Document = [
        *(
            f"{side.upper()} is {run['path']}: {who(run)}. {set_in_words(run)} {track_in_words(run)}"
            for side, run in comparison["runs"].items()
        ),
        Table(["split", "group"], ["pairs", "A", "B", "B - A", "95% interval", "p"], split_rows(comparison, cells)),
    ]
    if flipped := sorted(comparison["flipped"], key=lambda each: each["lost"] - each["gained"]):
        rows = [[each["task"], each["pairs"], each["lost"], each["gained"]] for each in flipped]
        document.append(Table(["task that flipped"], ["pairs", "only A passed", "only B passed"], rows))
    better = "B is better" if comparison["difference"] > 0 else "A is better"
    finding = better if comparison["p_value"] < 0.05 else "These episodes show no clear difference"
    return [
        *document,
        f"Of {counted(comparison['pairs'], 'pair')} from {counted(comparison['templates'], 'template')}, "
        f"A passed {comparison['a']['passed']} and B {comparison['b']['passed']}.",
        f"{finding}: B - A is {_points(comparison['difference'])} points "
        f"(95% interval {_change(comparison)}; p {_p(comparison['p_value'])}).",
        *_qualities_compared(comparison),
        *(f"Warning: {warning}" for warning in comparison["warnings"]),
    ]


def _qualities_compared(comparison: Figures) -> Document:
    if not (overall := comparison.get("quality")):
        return []

    def cells(found: Figures) -> list[object]:
        change = f"{found['difference']:+.3f}", "{:+.2f} to {:+.2f}".format(*found["interval"])
        return [found["pairs"], f"{found['a']:.3f}", f"{found['b']:.3f}", *change, _p(found["p_value"])]

    by = {
        split: {label: each["quality"] for label, each in comparison["by"][split].items() if "quality" in each}
        for split in ("family", "level")
    }
    rows = split_rows(overall | {"by": by}, cells)
    return [Table(["mean quality", "group"], ["pairs", "A", "B", "B - A", "95% interval", "p"], rows)]


def comparison_csv(comparison: Figures) -> str:
    rows = [{**row, "a": row["a"]["success_rate"], "b": row["b"]["success_rate"]} for row in flattened(comparison)]
    rows += [{**each, "split": "flipped", "group": each["task"]} for each in comparison["flipped"]]
    columns = "split group pairs templates a b difference low high p_value gained lost".split()
    for row in rows:
        if found := row.get("quality"):
            values = found["a"], found["b"], found["difference"], *found["interval"], found["p_value"]
            row.update(zip(_QUALITIES_COMPARED, values, strict=True))
    return as_csv(columns + _QUALITIES_COMPARED * ("quality" in comparison), rows)


def _points(difference: float) -> str:
    return f"{difference * 100:+.1f}"


def _change(figures: Figures) -> str:
    return " to ".join(map(_points, figures["interval"]))


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"
