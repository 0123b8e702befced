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
_DENIED_AFTER = re.compile(
    r" (?:(?:is|was|has been) (?:withdrawn|wrong|invalid)|(?:is )?no longer|(?:does|will|is) ?n['’o]t|won['’]t)",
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
    denied = (
        _DENIED_BEFORE.search(text[: each.start()][-30:]) or _DENIED_AFTER.match(text, each.end()) for each in found
    )
    if all(denied):
        return Comparison(False, f"expected a reply that offers {code}, found one that warns against it")
    return Comparison(True, f"the reply gives {code} alone")
