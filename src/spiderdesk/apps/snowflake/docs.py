"""What Snowflake's clients and the emulator say of themselves. Snowflake's SQL reference is online only."""

from spiderdesk.apps.manuals import manuals_layer
from spiderdesk.apps.snowflake import Snowflake

_SCRIPT = r"""
    export HOME=/tmp COLUMNS=110
    for command in "" sql stage "stage copy" "stage create" "stage list-files" object "object list"; do
        output_page "help/$(echo snow $command | tr ' ' -).txt" /opt/snowflake/bin/snow $command --help
    done
    cd /opt/snowflake-packages
    set -- $PWD/client/lib/*/site-packages $PWD/server/lib/*/site-packages
    cd - > /dev/null
    readme_page snowflake-sqlalchemy.md $1/snowflake_sqlalchemy-*
    readme_page fakesnow.md $2/fakesnow-*
    /opt/snowflake/bin/python /tmp/docstring_pages.py snowflake.connector.SnowflakeConnection \
        snowflake.connector.cursor.SnowflakeCursor
"""

RECIPE = manuals_layer("snowflake", _SCRIPT, on=Snowflake.recipe, programs=("docstring_pages.py",))
