"""PyAirbyte's docstrings, the connectors' settings, and the parts of a low-code connector."""

from spiderdesk.apps.airbyte import PYTHON, Airbyte
from spiderdesk.apps.manuals import manuals_layer

_REFERENCE = r"""
import inspect, json, subprocess
from pathlib import Path

import airbyte, airbyte_cdk, yaml

def write(folder, name, text):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{name}.md").write_text(f"# Airbyte {folder}: {name}\n\n{text}\n")

def block(value):
    return f"````yaml\n{yaml.safe_dump(value, sort_keys=False, width=110)}````"

write("guide", "PyAirbyte", inspect.getdoc(airbyte))
schema = Path(airbyte_cdk.__file__).parent / "sources/declarative/declarative_component_schema.yaml"
for name, part in yaml.safe_load(schema.read_text())["definitions"].items():
    write("manifest", name, f"{part.get('description', '')}\n\n{block(part.get('properties', {}))}")
for name in ("source-faker", "source-file"):
    said = subprocess.check_output([f"/opt/airbyte/bin/{name}", "spec"], text=True).splitlines()[-1]
    write("connectors", name, block(json.loads(said)["spec"]["connectionSpecification"]))
"""

_SCRIPT = f"""
    export HOME=/tmp AIRBYTE_OFFLINE_MODE=1
    {PYTHON} - <<'END'{_REFERENCE}END
    {PYTHON} /tmp/docstring_pages.py airbyte airbyte.Source airbyte.caches airbyte.ReadResult
"""

RECIPE = manuals_layer("airbyte", _SCRIPT, on=Airbyte.recipe, programs=("docstring_pages.py",))
