"""The layer with Superset's metadata database. It takes a minute to make, so it is apart from the configuration."""

from pathlib import Path

from spiderdesk.desktop.layer import packages_layer
from spiderdesk.sandbox.recipe import Recipe

SERVER_USER = "superset"
ADMIN = PASSWORD = "admin"

_SQL = "/tmp/never_reuse_ids.sql"
_MIGRATE = f"""
    home=/opt/superset-metadata/home
    install -d -m 755 /opt/superset-metadata
    install -d -m 700 $home
    head -c 32 /dev/urandom | base64 > $home/secret_key
    export HOME=/tmp SUPERSET_HOME=$home SUPERSET_SECRET_KEY=$(cat $home/secret_key) PYTHONDONTWRITEBYTECODE=1
    export PATH=/opt/superset-packages/bin:$PATH
    superset db upgrade
    superset init
    superset fab create-admin --username {ADMIN} --password {PASSWORD} --firstname Superset --lastname Admin \\
        --email admin@example.com
    python3 -c "import sqlite3, sys; sqlite3.connect('$home/superset.db').executescript(sys.stdin.read())" < {_SQL}
    chown -R {SERVER_USER}: $home
"""

_FILES = {_SQL: Path(__file__).with_name("never_reuse_ids.sql").read_bytes()}

RECIPE = Recipe("superset-metadata", on=packages_layer("superset", __file__), files=_FILES, script=_MIGRATE)
