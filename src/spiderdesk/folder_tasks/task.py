"""A task.toml as a template. Its expected values, and what may change, come from running its golden solution."""

import glob
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.checks import Unreadable
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks import commands, inputs, wrong_states
from spiderdesk.folder_tasks.golden import Golden, golden_of
from spiderdesk.folder_tasks.relations import Relation, relation_of
from spiderdesk.folder_tasks.results import TABLE_SUFFIXES, Result, in_brief, is_empty, result_of
from spiderdesk.folder_tasks.spec import DATABASE_SUFFIXES, Spec, Variant, read_spec
from spiderdesk.folder_tasks.steps_file import read_steps
from spiderdesk.guards import Change
from spiderdesk.guards.files import item_of, pattern_for
from spiderdesk.guards.rules import Rules
from spiderdesk.tasks import Check, File, Solution, Step, Task, perform
from spiderdesk.tasks.evidence import RerunFile, Source

_FOR_A_FOLDER = ("vscode", "jupyter", "terminal")
_MOST_NAMED = 5


def template_of(path: Path) -> type[Task]:
    spec = read_spec(path)
    apps = tuple(dict.fromkeys([*spec.apps, *filter(None, [spec.engine])]))
    facts = spec.model_dump(include={"category", "interface", "version"})
    return type("FolderTask", (FolderTask,), {"path": path, "spec": spec, "apps": apps, **facts})


class FolderTask(Task):
    path: ClassVar[Path]
    spec: ClassVar[Spec]
    has_seeds, seed_changes_work = False, False

    def prepare(self) -> None:
        self.results = [
            relation_of(each, self.spec) if each.table or each.query else result_of(each) for each in self.spec.check
        ]

    @cached_property
    def golden(self) -> Golden:
        return golden_of(self)

    @property
    def is_solved_only_on_screen(self) -> bool:
        return bool(self.spec.solution and not (self.spec.solution.files or self.spec.solution.run))

    def request(self) -> str:
        return self.spec.request

    def set_up(self, desktop: Desktop) -> None:
        inputs.put_seen(self.spec, desktop)
        for target in self.spec.open:
            is_folder = not desktop.run(["test", "-d", guest_path(target)]).returncode
            app = next(each for each in _FOR_A_FOLDER if each in (*self.apps, "terminal"))
            try:
                desktop.open(target, app=app if is_folder else None)
            except FileNotFoundError:
                raise UsageError(f"`open` names {target}, which neither `files` nor `set_up` makes") from None

    def solution(self) -> Solution:
        if not self.spec.solution:
            return {}
        if self.spec.solution.steps:
            return {"Do the work": read_steps(self.spec.solution.steps)}
        stages = commands.stages_of(self.spec)
        return {"Do the work": [Step(say, [Shell(each, commands.SECONDS) for each in work]) for say, work in stages]}

    def solve(self, desktop: Desktop, variant: Variant | None = None, runs: bool = True) -> None:
        """Off screen, if the solution allows."""
        if self.is_solved_only_on_screen and not variant:
            perform(desktop, self.steps())
        for stage in commands.stages_of(self.spec, variant, runs):
            for command in stage.commands:
                commands.run(
                    desktop, command, "this end state could not be made: its work" if variant else "the solution"
                )

    def turn_limit_for(self, steps: Sequence[Step]) -> int:
        return self.spec.turns

    def turn_limit(self) -> int:
        return self.spec.turns

    def difficulty(self) -> str:
        """A script's steps say nothing of how many an agent needs."""
        return super().difficulty() if self.spec.solution and self.spec.solution.steps else "unknown"

    def evidence(self) -> list[tuple[Result, Source]]:
        """For each check, and then for each check of the rerun."""
        seen = [(each, each.evidence) for each in self.results]
        if not (rerun := inputs.rerun_of(self.spec)):
            return [*seen]
        return [*seen, *((each, RerunFile(rerun, it.path if isinstance(it, File) else it)) for each, it in seen)]

    def checks(self) -> Iterable[Check]:
        return self._checks

    @cached_property
    def _checks(self) -> list[Check]:
        checks = []
        for place, (result, source) in enumerate(self.evidence()):
            is_rerun = isinstance(source, RerunFile)
            stated = None if is_rerun else result.check.expected
            try:
                expected = result.read_expected(stated.resolve()) if stated else self.golden.values[place]
            except Unreadable as fault:
                raise UsageError(f"the `expected` of {result.subject} cannot be read: {fault}") from None
            name = f"{result.subject} is right" + " on unseen data" * is_rerun
            checks.append(
                Check(name.replace("the ", "The ", name.startswith("the ")), source, result.compare, expected)
            )
        return checks

    def may_change(self) -> Iterable[str]:
        made = self.golden.changes if self.spec.solution else None
        return [item for result in self.results for item in result.items(made)]

    def may_add(self) -> Iterable[str]:
        """A new model's settings, tests and description may go into a file that is there."""
        return ["**/*.yml", "**/*.yaml"]

    def scratch(self) -> Iterable[str]:
        """Also the code that the solution edits, and whatever else it puts into a new database."""
        if not self.spec.solution:
            return self.spec.scratch
        free = [_pattern(each.item) for each in self._unchecked if each.item[-1] == "definition"]
        code = [path for path in self.golden.edited if not _is_data(item_of(path))]
        # Even where it only adds to a notebook, another right way would edit a cell.
        edits = [*self._unchecked, *(each for each in self.golden.changes if each.item[-1] == "new cells")]
        free += [pattern_for(path) for path in code if any(_lies_in(each, path) for each in edits)]
        database = self.spec.database or ""
        if Change(item_of(database), "added", harmless=True) in self.golden.changes:
            checked = {name for each in self.results if isinstance(each, Relation) for name in each.tables()}
            free += [f"{pattern_for(database)}/{glob.escape(name)}" for name in self.golden.kinds.keys() - checked]
        return [*self.spec.scratch, "**/*.ipynb/outputs", *free]

    @cached_property
    def _unchecked(self) -> list[Change]:
        """What the solution changes that would otherwise be damage."""
        rules = Rules(list(self.may_change()), self.spec.scratch, list(self.may_add()))
        return [each for each in self.golden.changes if not rules.allow(each)]

    def end_states(self, should_pass: bool) -> dict[str, Callable[[Desktop], bool | None]]:
        if not self.spec.solution:
            return {}
        stated = self.spec.right if should_pass else self.spec.wrong
        states: dict[str, Callable[[Desktop], bool | None]] = {} if should_pass else dict(wrong_states.generated(self))
        if should_pass and self.spec.solution.steps and not self.is_solved_only_on_screen:
            states["runs_the_golden_script"] = self.solve
        return states | {name: partial(self.solve, variant=variant) for name, variant in stated.items()}

    def faults_of_design(self) -> Iterator[str]:
        for name, variant in {**self.spec.wrong, **self.spec.right}.items():
            try:
                commands.stages_of(self.spec, variant)
            except UsageError as error:
                yield f"in {name}, {error}"
        values, count = self.golden.values, len(self.results)
        for result, value in zip(self.results, values, strict=False):
            if is_empty(value) and not (result.check.query or result.check.command):
                yield f"the solution leaves {result.subject} empty"
        if self.spec.rerun and repr(values[:count]) == repr(values[count:]):
            yield "the unseen files give the seen ones' results; change them, or let `set_up` or `rerun.run` load them"
        rules = Rules(scratch=list(self.scratch()))
        # A table or a sheet is named, and not each of its cells.
        damaged = list(dict.fromkeys(_owner(each.item) for each in self._unchecked if not rules.allow(each)))
        for item in damaged[:_MOST_NAMED]:
            yield f'the solution changes {item}, which no check reads; add a [[check]], or list "{item}" in `scratch`'

    def expectations(self) -> Iterable[str]:
        return [f"{check.name.replace(' is right', '')} has {in_brief(check.expected)}" for check in self.checks()]

    def files_outside_its_suite(self) -> Iterable[Path]:
        return self.spec.sources()


def _pattern(item: Sequence[str]) -> str:
    return "/".join(map(glob.escape, item))


def _lies_in(change: Change, path: str) -> bool:
    return change.item[: len(item_of(path))] == item_of(path)


def _is_data(item: Sequence[str]) -> bool:
    return item[-1].lower().endswith((*TABLE_SUFFIXES, *DATABASE_SUFFIXES))


def _owner(item: Sequence[str]) -> str:
    end = next((place + 2 for place in range(len(item)) if _is_data(item[: place + 1])), 3 if item[0] != "~" else None)
    return _pattern(item[:end])
