"""What a task.toml may say. This is format 1, and docs/task-folders.md describes it."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, PlainValidator, StringConstraints, ValidationInfo, model_validator

from spiderdesk import registry
from spiderdesk.checks.workbooks.ranges import parse_range
from spiderdesk.desktop import copying
from spiderdesk.desktop.app import app_class
from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks import toml_file
from spiderdesk.folder_tasks.toml_file import Names, Part
from spiderdesk.protocol import HOME
from spiderdesk.tasks.task import CATEGORIES, INTERFACES, TURNS_WITH_NO_SOLUTION

POSTGRES = "postgres"
DATABASE_SUFFIXES = (".duckdb", ".db", ".sqlite", ".sqlite3")
MAX_SOLUTION_BYTES = 16 << 20

_NOT_COMPARED = (".ipynb", ".png", ".jpg", ".jpeg", ".pdf", ".xls", ".zip", *DATABASE_SUFFIXES)


class Script(NamedTuple):
    text: str
    is_sql: bool = False
    file: Path | None = None


def _in_home(path: str) -> str:
    tidy = posixpath.normpath("~" + path.removeprefix(HOME) if f"{path}/".startswith(f"{HOME}/") else path)
    if tidy.split("/")[0] != "~" or "\0" in tidy:
        raise ValueError(f"a path on the desktop starts with ~/, as ~/orders.csv does, and {path!r:.80} does not")
    return tidy


def _on_host(name: object, info: ValidationInfo) -> Path:
    if not isinstance(name, str):
        raise ValueError("it should be the name of a file or a folder, in quotes")
    assert isinstance(info.context, Path)
    if not (path := info.context / Path(name).expanduser()).exists():
        raise ValueError(f"there is no {name} in {info.context}")
    return path


def _script(given: object, info: ValidationInfo) -> Script:
    """One word that ends in .sql or .sh names a file beside task.toml, unless it is a path on the desktop."""
    if not isinstance(given, str) or not given.strip():
        raise ValueError("it should be shell commands, or the name of a .sql or .sh file, in quotes")
    if len(given.split()) > 1 or not given.endswith((".sql", ".sh")) or given.startswith(("~", "/", "./")):
        return Script(given)
    path = _on_host(given, info)
    return Script(toml_file.text_of(path), path.suffix == ".sql", path)


def _database(name: str) -> str:
    if name != POSTGRES and not name.endswith(DATABASE_SUFFIXES):
        raise ValueError(f"it should be {POSTGRES}, or a path that ends in one of {', '.join(DATABASE_SUFFIXES)}")
    return name if name == POSTGRES else _in_home(name)


def _one_of(kind: str, names: tuple[str, ...]) -> AfterValidator:
    def known(name: str) -> str:
        if name not in names:
            raise ValueError(str(registry.unknown(kind, name, names)))
        return name

    return AfterValidator(known)


def _application(name: str) -> str:
    try:
        app_class(name)
    except UsageError as error:
        raise ValueError(str(error)) from None
    return name


GuestPath = Annotated[str, AfterValidator(_in_home)]
HostPath = Annotated[Path, PlainValidator(_on_host, json_schema_input_type=str)]
Commands = Annotated[Script, PlainValidator(_script, json_schema_input_type=str)]
StateName = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]


class Solution(Part):
    """Its files are written, and then its commands are run."""

    files: dict[GuestPath, HostPath] = Field(default_factory=dict)
    run: Commands | None = None
    steps: HostPath | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.files or self.run or self.steps):
            raise ValueError("it needs `run`, `files` or `steps`")
        return self


class Variant(Part):
    """Another end state: the solution, with any of these in place of its own."""

    files: dict[GuestPath, HostPath] | None = None
    run: Commands | None = None
    replace: tuple[str, str] | None = None


class Rerun(Part):
    files: Annotated[dict[GuestPath, HostPath], Field(min_length=1)]
    run: Commands | None = None
    keep_database: bool = False


class Check(Part):
    table: str | None = None
    query: str | None = None
    file: GuestPath | None = None
    command: str | None = None
    kind: Literal["table", "view"] | None = None
    sheet: str | None = None
    cells: Annotated[str, AfterValidator(lambda cells: str(parse_range(cells)))] | None = None
    expected: HostPath | None = None
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1e-6
    ordered: bool = False
    sorted_by: Names = Field(default_factory=list)
    extra_columns: bool = False
    strict: bool = True

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.file or "")[1].lower()

    @model_validator(mode="after")
    def _reads_one_thing(self) -> Self:
        if sum(map(bool, (self.table, self.query, self.file, self.command))) != 1:
            raise ValueError("it needs just one of `table`, `query`, `file` and `command`")
        if self.suffix in _NOT_COMPARED:
            raise ValueError(f"a {self.suffix} file cannot be compared whole; check a table, a workbook or a text")
        if (self.suffix == ".xlsx") != bool(self.sheet) or (self.cells and not self.sheet):
            raise ValueError("an .xlsx `file` needs a `sheet`, and nothing else takes `sheet` or `cells`")
        if self.kind and not self.table:
            raise ValueError("`kind` goes with `table`")
        if self.table and (self.ordered or self.sorted_by):
            raise ValueError("a table's rows have no order; leave out `ordered` and `sorted_by`")
        if self.ordered and self.sorted_by:
            raise ValueError("give `ordered` or `sorted_by`, and not both")
        return self


class Spec(Part):
    request: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    apps: list[Annotated[str, AfterValidator(_application)]] = Field(default_factory=lambda: ["terminal"])
    open: Names = Field(default_factory=lambda: ["~"])
    database: Annotated[str, AfterValidator(_database)] | None = None
    set_up: Commands | None = None
    skip: Names = Field(default_factory=list)
    scratch: Names = Field(default_factory=list)
    category: Annotated[str, _one_of("category", CATEGORIES)] = "processing"
    interface: Annotated[str, _one_of("interface", INTERFACES)] = "cli+gui"
    turns: Annotated[int, Field(ge=1)] = TURNS_WITH_NO_SOLUTION
    version: Annotated[int, Field(ge=1)] = 1
    files: dict[GuestPath, HostPath] = Field(default_factory=dict)
    solution: Solution | None = None
    check: Annotated[list[Check], Field(min_length=1)]
    rerun: Rerun | None = None
    wrong: dict[StateName, Variant] = Field(default_factory=dict)
    right: dict[StateName, Variant] = Field(default_factory=dict)

    @property
    def engine(self) -> str | None:
        """The application that runs its SQL. A .db file is DuckDB's only where that, and not SQLite, is in use."""
        if self.database in (None, POSTGRES):
            return self.database
        by_apps = str(self.database).endswith(".db") and "sqlite" not in self.apps and {"dbt", "duckdb"} & {*self.apps}
        return "duckdb" if str(self.database).endswith(".duckdb") or by_apps else "sqlite"

    def works(self) -> list[Solution | Variant]:
        return [*filter(None, [self.solution]), *self.wrong.values(), *self.right.values()]

    def scripts(self) -> list[Script]:
        named = [self.set_up, *(each.run for each in (self.rerun, *self.works()) if each)]
        return [each for each in named if each]

    def files_in(self, mapping: dict[str, Path]) -> dict[str, Path]:
        """Each file that a table of `files` copies, by its path on the desktop."""
        listed = ((target, copying.listed(source, self.skip)) for target, source in mapping.items())
        found = {posixpath.normpath(f"{target}/{name}"): path for target, each in listed for name, path in each.items()}
        return {target: path for target, path in found.items() if path.is_file()}

    def sources(self) -> list[Path]:
        """Every file of the host that it reads."""
        mappings = [each.files or {} for each in (self, self.rerun, *self.works()) if each]
        named = [*(each.file for each in self.scripts()), *(each.expected for each in self.check)]
        named.append(self.solution.steps if self.solution else None)
        return [*(path for each in mappings for path in self.files_in(each).values()), *filter(None, named)]


def read_spec(path: Path) -> Spec:
    spec = toml_file.read(path, Spec)
    if faults := [*_faults_of_parts(spec), *_faults_of_files(spec, path)]:
        raise toml_file.refusal(path, faults)
    return spec


def _faults_of_parts(spec: Spec) -> Iterator[str]:
    uses_sql = any(each.is_sql for each in spec.scripts()) or any(each.table or each.query for each in spec.check)
    if not spec.database and (uses_sql or (spec.rerun and spec.rerun.keep_database)):
        yield 'its SQL and its tables need `database`, such as "~/shop/dev.duckdb" or "postgres"'
    if spec.database == POSTGRES and any(each.kind for each in spec.check):
        yield "`kind` is for DuckDB and SQLite; check a `query` of pg_catalog.pg_views instead"
    if not spec.solution:
        unknown = (number for number, each in enumerate(spec.check, 1) if not each.expected)
        yield from (f"`check {number}` needs `expected`, since there is no [solution]" for number in unknown)
        yield from (f"[{name}] needs a [solution]" for name in ("rerun", "wrong", "right") if getattr(spec, name))
    elif not (spec.solution.files or spec.solution.run) and any(
        each.replace for each in [*spec.wrong.values(), *spec.right.values()]
    ):
        yield "`replace` needs a [solution] that has `files` or `run`"
    if spec.rerun and not (spec.rerun.run or any(".xlsx/" in target for target in spec.rerun.files)):
        yield "`rerun.run` is missing: the commands that run the agent's work again"
    yield from (f"{name} is both [wrong] and [right]" for name in spec.wrong.keys() & spec.right.keys())


def _faults_of_files(spec: Spec, path: Path) -> Iterator[str]:
    try:
        spec.sources()
    except (UsageError, OSError) as error:
        yield str(error)
        return
    written = [each for work in spec.works() for each in spec.files_in(work.files or {}).values()]
    for large in (each for each in written if each.stat().st_size > MAX_SOLUTION_BYTES):
        yield f"{large.name} is over the limit of {MAX_SOLUTION_BYTES >> 20} MiB for a solution's file"
    answers = [path, *written, *spec.files_in(spec.rerun.files if spec.rerun else {}).values()]
    answers += filter(
        None, [*(each.expected for each in spec.check), *(each.run.file for each in spec.works() if each.run)]
    )
    answers += filter(None, [spec.solution.steps if spec.solution else None])
    hidden = {each.resolve() for each in answers}
    for target, source in spec.files_in(spec.files).items():
        if source in hidden:
            yield f"`files` would give the agent {source.name} as {target}; move it, or name it in `skip`"
