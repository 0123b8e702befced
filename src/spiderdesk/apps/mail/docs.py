"""Balsa's help, and the manual of the `mail` command."""

from spiderdesk.apps.manuals import manuals_layer

_SCRIPT = """
    unpack balsa-data s-nail mandoc
    mkdir balsa
    # Its own entities stand for their names.
    perl -pi -e 's/&mdash;/--/g; s/&(?!amp|quot|[lg]t)([A-Za-z0-9]+);/$1/g' $UNPACKED/usr/share/help/C/balsa/*.page
    (cd balsa && python3 /tmp/mallard_pages.py $UNPACKED/usr/share/help/C/balsa/*.page)
    $UNPACKED/usr/bin/mandoc -Thtml $UNPACKED/usr/share/man/man1/s-nail.1.gz > mail.html
"""

RECIPE = manuals_layer("mail", _SCRIPT, programs=("mallard_pages.py",))
