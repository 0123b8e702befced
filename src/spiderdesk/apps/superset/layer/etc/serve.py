"""Runs Superset in one process: on a port for everyone, and on a socket that only its own Unix user can reach."""

# mypy: disable-error-code="import-not-found"
import functools
import gc
import logging
import os
import runpy
import site
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _leave_out_idle_work() -> None:
    """Thousands of routes are never linked to, the migrations are baked in, and no driver is installed later."""
    from superset import db_engine_specs as engines
    from superset.app import SupersetApp
    from werkzeug.routing import Rule

    compile_builder = Rule._compile_builder

    def compile_on_first_use(rule: Rule, append_unknown: bool = True) -> Callable[..., Any]:
        compiled = functools.cache(lambda: compile_builder(rule, append_unknown))
        return lambda *arguments, **values: compiled()(*arguments, **values)

    Rule._compile_builder = compile_on_first_use
    SupersetApp._is_database_up_to_date = lambda _: True
    engines.load_engine_specs = functools.cache(engines.load_engine_specs)
    engines.get_available_engine_specs = functools.cache(engines.get_available_engine_specs)


def _add_drivers() -> None:
    """Another application on this desktop may bring its driver. Superset's own packages come first."""
    for driver in Path("/opt").glob("*/superset-driver"):
        site.addsitedir(str(driver))


def _adapt_drivers() -> None:
    for script in Path("/opt").glob("*/etc/for_superset.py"):
        runpy.run_path(str(script))


def _serve(port: int) -> None:
    from desktop_access import PRIVATE
    from jinja2 import ChoiceLoader, FileSystemLoader
    from superset.app import create_app
    from werkzeug.middleware.shared_data import SharedDataMiddleware
    from werkzeug.serving import make_server

    app = create_app()
    _adapt_drivers()
    app.jinja_env.loader = ChoiceLoader([FileSystemLoader("/opt/superset/etc/templates"), app.jinja_env.loader])
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    gc.freeze()
    gc.enable()

    def privately(environ: dict[str, Any], start_response: Any) -> Any:
        return app({**environ, PRIVATE: True}, start_response)

    private = make_server(f"unix://{os.environ['SUPERSET_HOME']}/private.sock", 0, privately, threaded=True)
    threading.Thread(target=private.serve_forever, daemon=True).start()
    # The patched scripts come first.
    assets = [("/static/assets", folder) for folder in ("/opt/superset/assets", f"{app.static_folder}/assets")]
    make_server("127.0.0.1", port, SharedDataMiddleware(app, assets), threaded=True).serve_forever()


gc.disable()  # Starting makes many objects and little garbage.
_add_drivers()
_leave_out_idle_work()
_serve(int(sys.argv[1]))
