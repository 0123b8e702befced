"""What Meltano and its plugins say of themselves, at the locked versions. Its guides are online only."""

from spiderdesk.apps.manuals import manuals_layer
from spiderdesk.apps.meltano import Meltano

_SCRIPT = r"""
    export HOME=/tmp PATH=/opt/meltano/bin:$PATH
    /opt/meltano-packages/meltano/bin/python /tmp/click_pages.py meltano meltano.cli:cli
    for plugin in $(cd /opt/meltano/bin; ls tap-* target-*); do
        output_page plugins/$plugin.md $plugin --about --format=markdown
    done
    for package in meltano meltanolabs_tap_postgres meltanolabs_target_postgres; do
        readme_page $package.md /opt/meltano-packages/*/lib/*/site-packages/$package-*
    done
    output_page settings.txt cat /opt/meltano-packages/meltano/lib/*/site-packages/meltano/core/bundle/settings.yml
"""

RECIPE = manuals_layer("meltano", _SCRIPT, on=Meltano.recipe, programs=("click_pages.py",))
