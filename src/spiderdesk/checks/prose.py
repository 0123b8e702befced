"""The figures that a message states."""

import re

CORRECTION = re.compile(
    r"\b(?:correction|sorry[,:]|my mistake|miscount|recount|I meant|I was wrong|(?:disregard|ignore) (?:my|that))",
    re.IGNORECASE,
)

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b"
_NO_QUANTITY = re.compile(
    rf"^>.*|<[^<>\n]*>|&#?\w+;|\d+[-/.]\d+[-/.]\d+|\d+:\d+(?::\d+)?|\b{_MONTH}\.? +\d\d?\b(?![.,]\d)|\b\d\d? {_MONTH}",
    re.MULTILINE,
)
_NUMBER = re.compile(r"(?<![\w.])(?<!\w-)\d+(?:,\d{3})*(?:\.\d+)?(?!\w|[.,]\d)")


def numbers_in(reply: str, whole: bool) -> set[float]:
    """Less those of dates, times, codes, and what it quotes. A price is no rival to a count."""
    written = _NUMBER.findall(_NO_QUANTITY.sub(" ", reply))
    return {float(each.replace(",", "")) for each in written if not (whole and "." in each)}
