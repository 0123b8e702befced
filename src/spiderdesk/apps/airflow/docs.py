"""What Airflow's packages say of themselves, at the locked versions. Its guides are online only."""

from spiderdesk.apps.airflow import Airflow
from spiderdesk.apps.manuals import manuals_layer

_DOCUMENTED = """
    airflow.sdk airflow.sdk.DAG airflow.sdk.BaseOperator airflow.sdk.Variable airflow.sdk.Connection
    airflow.timetables.trigger airflow.timetables.assets airflow.dag_processing.dagbag
    airflow.providers.standard.operators.bash airflow.providers.standard.operators.python
    airflow.providers.standard.operators.branch airflow.providers.standard.operators.empty
    airflow.providers.standard.operators.trigger_dagrun airflow.providers.standard.sensors.external_task
    airflow.providers.standard.sensors.filesystem airflow.providers.standard.sensors.python
    airflow.providers.common.sql.operators.sql airflow.providers.common.sql.hooks.sql.DbApiHook
    airflow.providers.sqlite.hooks.sqlite airflow.providers.http.hooks.http airflow.providers.http.operators.http
    airflow.providers.http.sensors.http
"""

_REFERENCE = r"""
import argparse
from pathlib import Path
import airflow, yaml
from airflow.cli.cli_parser import get_parser

def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)

def help_pages(parser):
    write(f"help/{parser.prog.replace(' ', '-')}.txt", f"{parser.prog} --help\n\n{parser.format_help()}")
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for each in action.choices.values():
                help_pages(each)

help_pages(get_parser())

package = Path(airflow.__file__).parent
for section, about in yaml.safe_load((package / "config_templates/config.yml").read_text()).items():
    options = "".join(
        f"## {name}\n\n{option['description'] or ''}\n\nDefault: `{option['default']}`\n\n"
        for name, option in about["options"].items()
    )
    write(f"configuration/{section}.md", f"# airflow.cfg: [{section}]\n\n{about['description'] or ''}\n\n{options}")

for example in [*package.glob("example_dags/[!_]*.py"), *package.glob("providers/standard/example_dags/[!_]*.py")]:
    code = example.read_text().partition("# under the License.\n")[2]
    write(f"examples/{example.stem}.md", f"# Example Dag: {example.stem}\n\n````python\n{code}````\n")
"""

_SCRIPT = f"""
    export HOME=/tmp AIRFLOW_HOME=/tmp/airflow COLUMNS=110 NO_COLOR=1
    python=/opt/airflow-packages/bin/python
    $python - <<'END'{_REFERENCE}END
    readme_page airflow.md /opt/airflow-packages/lib/python*/site-packages/apache_airflow-*
    $python /tmp/docstring_pages.py {" ".join(_DOCUMENTED.split())}
"""

RECIPE = manuals_layer("airflow", _SCRIPT, on=Airflow.recipe, programs=("docstring_pages.py",))
