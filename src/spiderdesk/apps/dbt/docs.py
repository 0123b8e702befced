"""What dbt's packages say of themselves, at the locked versions. Its guide and reference are online only."""

from spiderdesk.apps.dbt import Dbt
from spiderdesk.apps.manuals import manuals_layer

_SCRIPT = r"""
    HOME=/tmp /opt/dbt/bin/python /tmp/click_pages.py dbt dbt.cli.main:cli

    packages=$(echo /opt/dbt/lib/python*/site-packages)
    for package in core duckdb; do readme_page dbt-$package.md $packages/dbt_$package-*; done

    # source_pages FOLDER TITLE: each SQL and YAML file of one of dbt's own projects, with its comments.
    source_pages() {
        (cd $packages/dbt/include/$1 && find * -name '*.sql' -o -name '*.yml') | while read -r file; do
            mkdir -p "$(dirname $1/$file)"
            printf '# %s: %s\n\n````\n%s\n````\n' "$2" $file "$(cat $packages/dbt/include/$1/$file)" > $1/$file.md
        done
    }
    source_pages global_project "dbt's built-in macros"
    source_pages duckdb "dbt's DuckDB adapter"
    source_pages starter_project "dbt's starter project"
    cp $packages/dbt/include/starter_project/README.md starter_project
    sed '/^{% .*docs/d' $packages/dbt/include/global_project/docs/overview.md > readme/documentation-site.md
"""

RECIPE = manuals_layer("dbt", _SCRIPT, on=Dbt.recipe, programs=("click_pages.py",))
