"""What Dagster's packages say of themselves, at the locked versions. Its guides are online only."""

from spiderdesk.apps.dagster import PYTHON, Dagster
from spiderdesk.apps.manuals import manuals_layer

_DOCUMENTED = """
    dagster dagster.AssetSelection dagster.AssetExecutionContext dagster.AssetCheckExecutionContext
    dagster.OpExecutionContext dagster.SensorEvaluationContext dagster.ScheduleEvaluationContext dagster.InputContext
    dagster.OutputContext dagster.Definitions dagster.JobDefinition dagster.MetadataValue dagster.AutomationCondition
    dagster.DagsterInstance dagster_dbt dagster_dbt.DbtCliResource dagster_dbt.DbtProject
    dagster_dbt.DagsterDbtTranslator
"""

_SCRIPT = f"""
    export HOME=/tmp
    {PYTHON} /tmp/click_pages.py dagster dagster._cli:cli
    readme_page dagster.md /opt/dagster-packages/lib/python*/site-packages/dagster-*
    {PYTHON} /tmp/docstring_pages.py {" ".join(_DOCUMENTED.split())}
"""

RECIPE = manuals_layer("dagster", _SCRIPT, on=Dagster.recipe, programs=("click_pages.py", "docstring_pages.py"))
