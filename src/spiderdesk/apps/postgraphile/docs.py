"""What PostGraphile's packages say of themselves. Its guides are online only."""

from spiderdesk.apps.manuals import manuals_layer
from spiderdesk.apps.postgraphile import PostGraphile

_SCRIPT = """
    modules=/opt/postgraphile/node_modules
    for package in postgraphile postgraphile-core graphile-build-pg graphql; do
        cp $modules/$package/README.md $package.md
    done
    output_page help.txt /opt/postgraphile/conda/bin/node $modules/postgraphile/cli.js --help
"""

RECIPE = manuals_layer("postgraphile", _SCRIPT, on=PostGraphile.recipe)
