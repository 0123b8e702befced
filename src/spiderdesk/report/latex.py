"""A document as LaTeX that needs only booktabs. No text in it is ever a command."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence

from spiderdesk.report.document import Document, Estimate, Table

_ROWS_A_PAGE = 36
_SPELLED = {
    **{each: f"\\{each}" for each in "#$%&_{}"},
    # After a row's end these would begin its argument, and the others join into ligatures.
    **{each: f"{{{each}}}" for each in "[]*"},
    **{each: f"{each}{{}}" for each in "!?"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
    "“": "``",
    "”": "''",
    "\N{MULTIPLICATION SIGN}": r"\texttimes{}",
    **dict(zip("ßøØæÆłŁ", (rf"\{name}{{}}" for name in "ss o O ae AE l L".split()), strict=True)),
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# With graphicx, a table that is wider than the text shrinks to fit.
_FITTED = r"\providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def as_latex(document: Document) -> str:
    blocks = [escaped(block) if isinstance(block, str) else "\n".join(_table(block)) for block in document]
    return "% Needs \\usepackage{booktabs}, and graphicx to shrink a wide table.\n" + "\n\n".join(blocks) + "\n"


def escaped(text: str) -> str:
    """The result is ASCII. A character that would stop pdfLaTeX, whose fonts lack it, is given by its code."""
    spelled = "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    return spelled.replace("--", "-{}-").replace("--", "-{}-")


def _character(each: str) -> str:
    if each in _SPELLED or " " <= each <= "~":
        return _SPELLED.get(each, each)
    letter, *marks = list(unicodedata.normalize("NFD", each))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS and letter.isalpha():
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(each):04X}{{]}}"


def _table(table: Table) -> Iterator[str]:
    """One with a caption is a float, which takes its notes along. Any other is cut into pieces that fit a page."""
    if table.caption:
        yield from (r"\begin{table}", r"\centering", f"\\caption{{{escaped(table.caption)}}}", r"\smallskip")
        yield from _tabular(table, table.rows)
        legend = ", ".join(f"{short} is {heading}" for heading, short in table.abbreviations.items())
        notes = [*table.notes, *[f"In the headings, {legend}."] * bool(legend)]
        yield from (r"\par\smallskip\footnotesize\raggedright", *map(escaped, notes), r"\end{table}")
        return
    for start in range(0, len(table.rows), _ROWS_A_PAGE):
        yield from (r"\begin{center}", *_tabular(table, table.rows[start : start + _ROWS_A_PAGE]), r"\end{center}")


def _tabular(table: Table, rows: Sequence[Sequence[object]]) -> Iterator[str]:
    yield r"\small\setlength{\tabcolsep}{3pt}"
    yield _FITTED
    yield f"\\begin{{tabular}}{{{'l' * len(table.labels)}{'r' * len(table.figures)}}}"
    headings = [escaped(table.abbreviations.get(each, each)) for each in (*table.labels, *table.figures)]
    yield from (r"\toprule", _line(headings), r"\midrule")
    yield from itertools.chain.from_iterable(map(_lines, rows))
    if table.footer:
        yield from (r"\midrule", *_lines(table.footer))
    yield from (r"\bottomrule", r"\end{tabular}}")


def _lines(row: Sequence[object]) -> Iterator[str]:
    yield _line([escaped(cell.value if isinstance(cell, Estimate) else str(cell)) for cell in row])
    if any(isinstance(cell, Estimate) for cell in row):
        below = [f"{{\\scriptsize {escaped(cell.interval)}}}" if isinstance(cell, Estimate) else "" for cell in row]
        yield _line(below) + "[2pt]"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
