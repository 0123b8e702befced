"""The dbt project as SQL, without dbt, whose start alone takes longer than a whole reset may.

It reads only our own files, never an agent's. A test shows that dbt builds the same tables.
"""

import functools
import graphlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

PROJECT = "~/platform/dbt"
READERS = "reporting"
"""The role that may read core and marts."""

_FILES = Path(__file__).parent / "platform/layer/home/platform/dbt"
_SOURCES = {"shop": "raw_shop", "feeds": "raw_feeds"}
_REFERENCE = re.compile(r"\bref\('(\w+)'\)|\bsource\('(\w+)', '(\w+)'\)")
_SCHEMAS = {"seeds": "reference", "snapshots": "history"}


@dataclass(frozen=True)
class Node:
    """A model, a seed or a snapshot."""

    path: PurePosixPath
    """In the project."""
    text: str

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def file(self) -> str:
        return f"{PROJECT}/{self.path}"

    @property
    def schema(self) -> str:
        return _SCHEMAS.get(self.path.parts[0], self.path.parts[1])

    @property
    def relation(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def is_model(self) -> bool:
        return self.path.parts[0] == "models"

    @property
    def is_view(self) -> bool:
        return self.schema in ("staging", "intermediate")

    @property
    def is_incremental(self) -> bool:
        return "'incremental'" in self.text


class Project:
    def __init__(self, files: Mapping[str, str]) -> None:
        """By their paths in the project."""
        self.files = files
        nodes = (Node(PurePosixPath(path), text) for path, text in sorted(files.items()))
        kinds = ("models", *_SCHEMAS)
        self.nodes = {node.name: node for node in nodes if node.path.parts[0] in kinds and node.path.suffix != ".yml"}
        # The ledger gives this seed's file.
        self.nodes.setdefault("budget", Node(PurePosixPath("seeds/budget.csv"), ""))

    def relation(self, name: str) -> str:
        """Of a node. A name with its schema is one already."""
        return name if "." in name else self.nodes[name].relation

    @functools.cached_property
    def parents(self) -> dict[str, list[str]]:
        """By relation, each after all of its own."""
        graph = {
            node.relation: [
                self.relation(name) if name else f"{_SOURCES[source]}.{table}"
                for name, source, table in _REFERENCE.findall(node.text)
            ]
            for node in self.nodes.values()
        }
        return {relation: graph.get(relation, []) for relation in graphlib.TopologicalSorter(graph).static_order()}

    def downstream(self, names: Iterable[str]) -> list[str]:
        """The relations of these nodes or raw tables, and all that are made from them, in the order of a build."""
        found = dict.fromkeys(map(self.relation, names))
        for relation, parents in self.parents.items():
            if found.keys() & parents:
                found[relation] = None
        return [
            *(each for each in found if each not in self.parents),
            *(each for each in self.parents if each in found),
        ]

    def upstream(self, names: Iterable[str]) -> list[str]:
        found = set(map(self.relation, names))
        for relation, parents in reversed(self.parents.items()):
            found.update(parents if relation in found else ())
        return [each for each in self.parents if each in found]

    def models(self, relations: Iterable[str]) -> list[Node]:
        by_relation = {node.relation: node for node in self.nodes.values() if node.is_model}
        return [by_relation[each] for each in relations if each in by_relation]

    def sql(self, model: Node) -> str:
        """As for a full refresh."""
        return str(_template(model.text).render(self._context))

    def build(self) -> str:
        """A script that makes every model."""
        script = []
        for model in self.models(self.parents):
            script.append(f"CREATE {'VIEW' if model.is_view else 'TABLE'} {model.relation} AS ({self.sql(model)}\n);")
            if not model.is_view:
                script.append(f"GRANT SELECT ON {model.relation} TO {READERS}; ANALYZE {model.relation};")
            if model.is_incremental:
                script.append(f"CREATE INDEX ON {model.relation} (day);")
        return "\n".join(script)

    @functools.cached_property
    def _context(self) -> dict[str, Any]:
        variables = yaml.safe_load(self.files["dbt_project.yml"])["vars"]
        given = {
            "ref": self.relation,
            "source": lambda source, table: f"{_SOURCES[source]}.{table}",
            "var": variables.get,
            "config": lambda **_: "",
            "is_incremental": lambda: False,
        }
        macros = "".join(text for path, text in self.files.items() if path.startswith("macros/"))
        return {**given, **vars(_template(macros).make_module(given))}


@functools.cache
def healthy() -> Project:
    return Project({str(path.relative_to(_FILES)): path.read_text() for path in _FILES.rglob("*.*")})


@functools.lru_cache(512)
def _template(text: str) -> Any:
    import jinja2

    return jinja2.Template(text, undefined=jinja2.StrictUndefined)
