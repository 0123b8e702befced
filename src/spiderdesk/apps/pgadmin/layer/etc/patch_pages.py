"""Patches what no preference can in pgAdmin's built pages. A version that has changed these places fails the build."""

import re
from pathlib import Path

_BUILT = Path("/opt/pgadmin/pgadmin4/pgadmin/static/js/generated")
_EDITS = {
    # A dialog writes its last state back into its SQL editor, which loses every second key of fast typing.
    r"\b(\w+\.current)&&(\w+!=\1\.getValue\(\)&&)": r"\1&&!\1.hasFocus&&\2",
    # The server's messages are in a field with no name.
    r"(SET_MESSAGE,.{30,70}\{value:\w+,readOnly:!0)": r'\1,"aria-label":"Messages"',
}
_STYLE = """
/* The accessibility tree would keep a message that slides in where it started, off the screen. */
*, *::before, *::after { transition: none !important; }
/* A focused button would pulse for ever. */
.MuiTouchRipple-root { display: none !important; }
"""

for bundle in (_BUILT / "app.bundle.js", _BUILT / "sqleditor.js"):
    code = bundle.read_text()
    for pattern, replacement in _EDITS.items():
        code, count = re.subn(pattern, replacement, code)
        if not count:
            raise SystemExit(f"{bundle.name} has nothing like {pattern}")
    bundle.write_text(code)

with (_BUILT / "style.css").open("a") as style:
    style.write(_STYLE)
