"""Patches what no setting can in Dagster's built pages. A version that has changed these places fails the build."""

import re
from pathlib import Path

_PAGES = Path("/opt/dagster/pages")
_NAMED = r'\1"aria-label":"{} "+\2.name,'
_EDITS = {
    # A caret that blinks, and the seconds until a page's next refresh, would repaint for ever.
    r'"cursorBlinkRate",530': '"cursorBlinkRate",0',
    r'("Refreshing "\.concat\(\w+,"…"\):)void 0===\w+\?': r"\1!0?",
    # The timeline of a sensor's ticks would move ten times a second.
    r"(\(Date\.now\(\)\)\},)\w+\?1e3:100\)": r"\g<1>15e3)",
    # The notices of a run and of a reload would be gone within 4 s, before most agents have looked.
    r"(action:\w+\}\),\(0,\w+\._\)\(\{duration:\w+)\}": r"\1||2e4}",
    r'(" reloaded!"\),timeout:)3e3': r"\g<1>1e4",
    # Enter would indent the next line of a run's configuration, which doubles the indents of typed YAML.
    r"(smartIndent:)!0(,showCursorWhenSelecting.{100,200}extraKeys:\{)": r'\1!1\2Enter:e=>e.replaceSelection("\\n"),',
    # The switch of a schedule or a sensor has no name.
    r'(\b(\w+)\.scheduleState\.hasStopPermission\)return.{5,30}\{)(?=format:"switch")': _NAMED.format("Schedule"),
    r'(\b(\w+)\.sensorState\.hasStopPermission\)return.{5,30}\{)(?=format:"switch")': _NAMED.format("Sensor"),
    r'(\b(\w+)\.sensorType===[\w$.]+RUN_STATUS&&.{20,90}\{)(?=format:"switch")': _NAMED.format("Sensor"),
}
_STYLE = """<style>
*, *::before, *::after { transition-duration: 0s !important; animation-duration: 0s !important; }
/* With no size, a check box would have no place in the accessibility tree. */
[class*="Checkbox_checkbox"] input {
    inset: 0; width: 100% !important; height: 100% !important; margin: 0; pointer-events: none;
}
</style></head>"""

bundles = {path: path.read_text() for path in _PAGES.glob("_next/static/chunks/*.js")}
for pattern, replacement in _EDITS.items():
    matching = [path for path, code in bundles.items() if re.search(pattern, code)]
    if not matching:
        raise SystemExit(f"no bundle has anything like {pattern}")
    for path in matching:
        bundles[path] = re.sub(pattern, replacement, bundles[path])
        path.write_text(bundles[path])

index = _PAGES / "index.html"
index.write_text(index.read_text().replace("</head>", _STYLE))
