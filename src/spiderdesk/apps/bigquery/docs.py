"""What Google's clients and the emulator say of themselves. BigQuery's SQL reference is online only."""

from spiderdesk.apps.bigquery import BigQuery
from spiderdesk.apps.manuals import manuals_layer

_SCRIPT = r"""
    export HOME=/tmp
    bq() { /opt/bigquery/bin/bq "$@" || true; }  # It ends its help with status 1.
    for command in cp extract head insert load ls mk query rm show update; do
        output_page help/bq-$command.txt bq $command --help
        grep -q "bq $command" help/bq-$command.txt
    done
    readme_page sqlalchemy-bigquery.md /opt/bigquery-packages/client/lib/*/site-packages/sqlalchemy_bigquery-*
    readme_page bqemulator.md /opt/bigquery-packages/server/lib/*/site-packages/bqemulator-*
    /opt/bigquery/bin/python /tmp/docstring_pages.py google.cloud.bigquery \
        $(printf 'google.cloud.bigquery.%s ' Client Dataset Table LoadJobConfig QueryJobConfig QueryJob)
"""

RECIPE = manuals_layer("bigquery", _SCRIPT, on=BigQuery.recipe, programs=("docstring_pages.py",))
