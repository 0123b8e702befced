"""Copies the scripts in which no setting can stop an editor from changing what is typed, and patches the copies.

A version that has changed these places fails the build.
"""

from pathlib import Path

_BUILT = Path("/opt/superset-packages/lib/python3.11/site-packages/superset/static/assets")
_PATCHED = Path("/opt/superset/assets")
_SWITCHED_OFF = (b"behavioursEnabled:{initialValue:", b"enableAutoIndent:{initialValue:", b"enableLiveAutocompletion:")

_PATCHED.mkdir()
unseen = set(_SWITCHED_OFF)
for script in _BUILT.glob("*.js"):
    code = script.read_bytes()
    if found := [setting for setting in _SWITCHED_OFF if setting + b"!0" in code]:
        for setting in found:
            code = code.replace(setting + b"!0", setting + b"!1")
        (_PATCHED / script.name).write_bytes(code)
        unseen -= set(found)
if unseen:
    raise SystemExit(f"no script has {unseen}")
