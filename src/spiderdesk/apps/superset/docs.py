"""What Superset's package says of itself, at the locked version. Its guides are online only."""

from spiderdesk.apps.manuals import manuals_layer
from spiderdesk.apps.superset import Superset

# Its best help is in its pages' scripts: what each kind of chart is for, and each control's tooltip.
_REFERENCE = r"""
import re
from pathlib import Path

package = next(Path("/opt/superset-packages").glob("lib/python*/site-packages/superset"))

def write(folder, title, text):
    page = Path(folder, re.sub(r"\W+", "-", title).strip("-").lower() + ".md")
    page.parent.mkdir(exist_ok=True)
    page.write_text(f"# Superset {folder}: {title}\n\n{text}\n")

def shown(name):
    return rf'''{name}:\(0,[\w.$]+\)\((?:"((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)')\)'''

def pairs(first, between, second):
    found = re.findall(shown(first) + between + shown(second), scripts)
    return sorted({(each[0] or each[1], each[2] or each[3]) for each in found})

scripts = "".join(file.read_text() for file in sorted(package.glob("static/assets/*.js")))
charts, controls = pairs("description", r"(?:(?!description:).){0,300}?,", "name"), {}
for label, description in pairs("label", r"(?:(?!label:)[^{}]){0,200}?,", "description"):
    controls.setdefault(label.strip().capitalize(), []).append(description)
assert len(charts) > 30 and len(controls) > 200, "the scripts have changed their form"
for description, name in charts:
    write("charts", name, description)
for label, descriptions in controls.items():
    if len(text := "\n\n".join(descriptions)) >= 60:
        write("controls", label, text)
for file in ("config.py", "jinja_context.py"):
    code = (package / file).read_text().partition("# under the License.\n")[2]
    write("source", file, f"````python\n{code}````")
"""

_SCRIPT = f"""
    python3 - <<'END'{_REFERENCE}END
    readme_page superset.md /opt/superset-packages/lib/python*/site-packages/apache_superset-*
"""

RECIPE = manuals_layer("superset", _SCRIPT, on=Superset.recipe)
