"""Spares Airflow's two APIs the preparation of routes and models that nobody uses, which is most of their start."""

# mypy: disable-error-code="import-not-found"
import importlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic._internal._config import config_defaults
from starlette.routing import compile_path, get_name


@contextmanager
def models_built_on_first_use() -> Iterator[None]:
    config_defaults["defer_build"] = True
    try:
        yield
    finally:
        config_defaults["defer_build"] = False


with models_built_on_first_use():
    import cadwyn.applications
    from cadwyn.route_generation import _DELETED_ROUTE_TAG, GeneratedRouters
    from fastapi.routing import APIRoute, APIRouter

_prepare = APIRoute.__init__
_DEFAULTS = {name: each.default for name, each in inspect.signature(_prepare).parameters.items()}
_OPTIONS = [name for name in _DEFAULTS if name != "self"]


def _note(route: APIRoute, path: str, endpoint: Any, **options: Any) -> None:
    """A route is made anew for each router that it is included in, which needs only its arguments."""
    given = {name: options.get(name, _DEFAULTS[name]) for name in _OPTIONS} | {"path": path, "endpoint": endpoint}
    vars(route).update(given, _unprepared=True)
    route.name = route.name or get_name(endpoint)
    route.methods = {method.upper() for method in route.methods or ["GET"]}
    route.tags, route.dependencies = list(route.tags or []), list(route.dependencies or [])
    route.responses = route.responses or {}


def _prepare_on_demand(route: APIRoute, name: str) -> Any:
    if name in ("path_regex", "path_format", "param_convertors") and "path" in vars(route):
        route.path_regex, route.path_format, route.param_convertors = compile_path(route.path)
    elif not name.startswith("__") and vars(route).pop("_unprepared", False):
        _prepare(route, **{option: getattr(route, option) for option in _OPTIONS})
    return object.__getattribute__(route, name)


def _newest_version_only(router: APIRouter, *, webhooks: APIRouter, versions: Any, **_: Any) -> GeneratedRouters:
    """The tasks' API is translated for every older client, and there is none here."""
    router.routes = [route for route in router.routes if _DELETED_ROUTE_TAG not in route.tags]
    newest = versions.versions[0].value
    return GeneratedRouters({newest: router}, {newest: webhooks})


def _import_without(module: str, optional: list[str]) -> None:
    sys.modules.update(dict.fromkeys(optional))  # type: ignore[arg-type]
    importlib.import_module(module)
    for name in optional:
        del sys.modules[name]


def install() -> None:
    _import_without("svcs", ["svcs.aiohttp", "fastapi.testclient", "starlette.testclient"])
    APIRoute.__init__ = _note
    APIRoute.__getattr__ = _prepare_on_demand
    cadwyn.applications.generate_versioned_routers = _newest_version_only
