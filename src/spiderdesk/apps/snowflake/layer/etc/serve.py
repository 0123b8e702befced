"""Runs fakesnow: on a port for everyone, and on a socket for set-ups and evidence. serve.py PORT DATABASE"""

# mypy: disable-error-code="import-not-found"
import decimal
import importlib
import json
import socket
import sys
from typing import Any

# Listening comes first, so that a client may call while the imports load.
private = socket.create_server("/opt/snowflake/state/private.sock", family=socket.AF_UNIX)
public = socket.create_server(("127.0.0.1", int(sys.argv[1])))
database = sys.argv[2]
asked = open("/opt/snowflake/state/asked.log", "a", buffering=1)  # noqa: SIM115 - it lasts as long as the server
# The package has a function of the same name.
server: Any = importlib.import_module("fakesnow.server")


def _plain(value: object) -> object:
    return float(value) if isinstance(value, decimal.Decimal) else str(value)


def _serve() -> None:
    import patches
    import uvicorn
    from starlette.responses import Response
    from starlette.routing import Route

    async def run_script(request: Any) -> Response:
        if request.client:
            return Response(status_code=404)
        script = (await request.body()).decode()
        connection = server.shared_fs.connect(database, "PUBLIC")
        try:
            in_duckdb = request.path_params["dialect"] == "duckdb"
            cursor = connection._duck_conn.execute(script) if in_duckdb else connection.execute_string(script)[-1]
            rows = cursor.fetchall()
            names = [column[0] for column in cursor.description]
        except Exception as error:  # noqa: BLE001 - the caller shows it
            return Response(str(error), 400)
        return Response(json.dumps([dict(zip(names, row, strict=True)) for row in rows], default=_plain))

    def parse_and_log(sql: str, **options: Any) -> Any:
        print(json.dumps(sql[:2000]), file=asked)
        return parse(sql, **options)

    patches.install(server)
    parse, server.parse_one = server.parse_one, parse_and_log
    server.shared_fs.connect(database, "PUBLIC")
    server.shared_fs.create_database_on_connect = server.shared_fs.create_schema_on_connect = False
    server.app.router.routes.append(Route("/sql/{dialect}", run_script, methods=["POST"]))
    uvicorn.Server(uvicorn.Config(server.app, log_level="warning", proxy_headers=False)).run([public, private])


_serve()
