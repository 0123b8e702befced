"""Patches what no setting can in a copy of Airflow's built pages. A version that has changed these places fails."""

import json
import re
from pathlib import Path

_BUILT = Path("/opt/airflow/pages/airflow/ui/dist")
_ENGLISH = {file.stem: json.loads(file.read_text()) for file in sorted(_BUILT.glob("i18n/locales/en/*.json"))}
_NEVER = ("autoClosingBrackets", "autoClosingQuotes", "autoSurround")
_EDITOR = "cursorBlinking:`solid`,autoIndent:`none`," + "".join(f"{option}:`never`," for option in _NEVER)
# What is to follow each place.
_ADDITIONS = {
    # A page is first drawn with the keys of its texts, and the accessibility tree keeps some of those.
    r"\.init\(\{\.\.\.\w+,(?=backend:)": f"partialBundledLanguages:!0,resources:{json.dumps({'en': _ENGLISH})},",
    r";(?=\w+\.getVersion\(\)\.then\(e=>e\.version\))": "Promise.race([`bundled`,",
    r"\.catch\(\(\)=>Date\.now\(\)\.toString\(\)\)": "])",
    # The code editor's caret would keep the screen from being stable, and its helpfulness corrupts typed JSON.
    r"editor\.create\(\w+\.current,\{model:\w+,": _EDITOR,
}

[bundle] = _BUILT.glob("assets/index-*.js")
code = bundle.read_text()
for pattern, addition in _ADDITIONS.items():
    places = [match.end() for match in re.finditer(pattern, code)]
    if len(places) != 1:
        raise SystemExit(f"{bundle.name} has {len(places)} places like {pattern}")
    code = code[: places[0]] + addition + code[places[0] :]
bundle.write_text(code)

# The lines of a Dag's code and of a JSON field would be hidden from the accessibility tree.
[editor] = _BUILT.glob("assets/editor.api2-*.js")
code, count = re.subn(r"(ClassName\(`view-layer`\).{0,120}`aria-hidden`,)`true`", r"\1`false`", editor.read_text())
if count != 1:
    raise SystemExit(f"{editor.name} hides its lines in {count} places")
editor.write_text(code)

index = _BUILT / "index.html"
style = Path(__file__).with_name("pages.css").read_text()
index.write_text(index.read_text().replace("</head>", f"<style>{style}</style></head>"))
