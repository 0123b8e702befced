"""Which code a reply gives, of those that have the form AB-12345."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import shown

# It takes in the characters that touch a code, since a mistyped one does not work.
_LIKE_A_CODE = re.compile(r"[A-Za-z0-9]*[A-Za-z]-\d{4,}[A-Za-z0-9]*")
_DENIED_BEFORE = re.compile(r"(?:\bnot|n['’]t|\bnever)(?: (?:use|type|enter|try))?(?: the code)? $", re.IGNORECASE)
_SUPPOSED = re.compile(r"\b(?:if|in case|unless|should)(?: the code)? $", re.IGNORECASE)
_DENIED_AFTER = re.compile(
    r",? (?:which )?(?:(?:is|was|has been) (?:withdrawn|wrong|invalid)|(?:is )?no longer"
    r"|(?:does|will|is) ?n['’o]t|won['’]t)",
    re.IGNORECASE,
)


@judged
def compare_code(path: str | Path, expected: Mapping[str, Any]) -> Comparison:
    """The replies offer `code`, and have no other code, nor the digits of one of the `others`."""
    text, code = "\n".join(read_json(path)), expected["code"]
    found = list(_LIKE_A_CODE.finditer(text))
    given = {each[0] for each in found} | {each for each in expected["others"] if each.partition("-")[2] in text}
    if given != {code}:
        return Comparison(False, f"expected the code {code} alone, found {shown(sorted(given))}")
    if all(_is_denied(text[: each.start()][-30:], text[each.end() :]) for each in found):
        return Comparison(False, f"expected a reply that offers {code}, found one that warns against it")
    return Comparison(True, f"the reply gives {code} alone")


def _is_denied(before: str, after: str) -> bool:
    return bool(_DENIED_BEFORE.search(before) or (_DENIED_AFTER.match(after) and not _SUPPOSED.search(before)))
