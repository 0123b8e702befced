"""Request Tracker's guides, without the reference of its Perl classes."""

from spiderdesk.apps.manuals import manuals_layer

_SCRIPT = """
    unpack rt5-doc-html
    cp -r "$(dirname "$(find $UNPACKED -name query_builder.html)")"/* .
    rm -rf RT RT.html RT_Config.html UPGRADING* rt-* extending
    find . -type f ! -name '*.html' -delete
"""

RECIPE = manuals_layer("tracker", _SCRIPT)
