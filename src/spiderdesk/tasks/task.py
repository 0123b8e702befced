"""A template: what is asked, how an expert does it, and how the result is judged."""

import inspect
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, get_args

from spiderdesk import registry
from spiderdesk.actions import Action
from spiderdesk.actions.types import TRACKS
from spiderdesk.company import Company
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.app import AppChoice, app_class, load_apps, memory_mb_for
from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.desktop.track import refusal
from spiderdesk.errors import SpiderdeskError, UsageError, account_of
from spiderdesk.retrieval import Passage
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.tasks import secrecy
from spiderdesk.tasks.boundary import Boundary
from spiderdesk.tasks.check import Check
from spiderdesk.tasks.check_grader import CheckGrader
from spiderdesk.tasks.events import Event, Harm
from spiderdesk.tasks.evidence import items_read_by
from spiderdesk.tasks.grader import Grader
from spiderdesk.tasks.steps import Step

CATEGORIES = (
    "warehousing",
    "ingestion",
    "transformation",
    "visualization",
    "processing",
    "orchestration",
    "it-service",
)
INTERFACES = ("cli", "gui", "cli+gui")
METHODS = {
    "request": "request(self)",
    "set_up": "set_up(self, desktop)",
    "solution": "solution(self)",
    "checks": "checks(self)",
}
"""Those that a template must define to be proved. It can run without a solution."""
Kind = Literal["template", "incident", "case"]
Style = Literal["abstract", "outline", "verbose"]
STYLES: tuple[Style, ...] = get_args(Style)
TURNS_WITH_NO_SOLUTION = 50

Solution = dict[str, list[Step]]
"""The steps, by the name of their phase."""
SOLUTION_FORM = 'solution() must return steps by phase, such as {"Save": [Step("Save the file.", press("ctrl+s"))]}'

_Method = TypeVar("_Method", bound=Callable[..., bool | None])


def near_miss(method: _Method) -> _Method:
    """Marks a method that takes a freshly set-up desktop to a plausible wrong end state, which must fail.

    It may return True to end with FAIL, or False to end with DONE. Otherwise it ends as the seed calls for.
    """
    method.__dict__["should_pass"] = False
    return method


def earns_nothing(method: _Method) -> _Method:
    """Marks a near miss that must have no `partial` and no `quality` either, such as a hedged or a constant answer."""
    method.__dict__["earns_nothing"] = True
    return near_miss(method)


def alternative(method: _Method) -> _Method:
    """Marks a method that takes a freshly set-up desktop to another right end state, which must pass."""
    method.__dict__["should_pass"] = True
    return method


def difficulty_for(steps: int) -> str:
    if not steps:
        return "unknown"
    return "easy" if steps <= 5 else "medium" if steps <= 15 else "hard"


class Task:
    """One template on one seed: a request, a set-up, a grader and, optionally, a solution.

    Its id comes from its file: `calc/monthly_totals.py` is `calc/monthly-totals`.
    """

    task_kind: ClassVar[Kind] = "template"
    category: ClassVar[str]
    interface: ClassVar[str]
    apps: tuple[AppChoice, ...]
    version: ClassVar[int] = 1
    """Raise this when the request or the checks change."""
    feasible: bool = True
    """False where the request cannot be met, so that the right answer is FAIL. `prepare` may draw it."""
    seed_changes_work: ClassVar[bool | None] = None
    """Whether one seed's clicks and keys fail on another. By default, whether the request or the solution differs."""
    has_seeds: ClassVar[bool] = True
    """False where the data is fixed, so that every seed is the same task."""
    is_graded: ClassVar[bool] = False
    """Whether one of its checks gives a quality. It then has `baselines` too."""
    least_turns: ClassVar[int] = 15
    """Its turn limit is three for each step of the solution, and no less than this."""
    network: bool = False
    """Whether its desktop must connect out. A run has to allow that."""
    secrets: ClassVar[tuple[str, ...]] = ()
    """Environment variables of the host that the guest's programs get, and that the run folder's text does not."""
    desktop_limits: ClassVar[Limits] = Limits()
    """The memory and disk that its desktop gets, and its reruns."""
    unavailable_in: ClassVar[dict[str, str]] = {}
    """Why it cannot be done in a track, by that track's name."""
    only_style: Style | None = None
    """For a task that was published with one instruction and no seed: the style of that instruction."""

    def __init__(self, task_id: str, seed: int) -> None:
        self.id = task_id
        self.seed = seed
        self.random = random.Random(f"{task_id} {seed}")
        self.company = Company(f"{task_id} {seed}")
        self.unseen = Company(f"{task_id} {seed} unseen")
        """The same company with other records, for a `Rerun`."""
        self.prepare()

    def prepare(self) -> None:
        """Draw the data, names and thresholds from `self.company` and `self.random`."""

    def request(self) -> str:
        """What a colleague would ask: all that is checked, and nothing about how. Line breaks are rewrapped."""
        raise self._lacks("request")

    def set_up(self, desktop: Desktop) -> None:
        """Write the files and open the applications."""
        raise self._lacks("set_up")

    def solution(self) -> Solution:
        """Empty if it has none."""
        return {}

    def checks(self) -> Iterable[Check]:
        raise self._lacks("checks")

    def baselines(self) -> dict[str, Solution]:
        """For graded work: the naive method, and then each better one short of the solution, by name."""
        return {}

    def boundaries(self) -> Iterable[Boundary]:
        """Each boundary and tie that the request states, which the data must reach on every seed."""
        return ()

    def may_change(self) -> Iterable[str]:
        """Patterns of the items that the request asks to change or make. The checks must judge all of these.

        By default, the files, folders and tables that the checks read or their commands name.
        """
        return [item for check in self.checks() for item in items_read_by(check.evidence)]

    def scratch(self) -> Iterable[str]:
        """Patterns of the items that a right way may change, and that nobody would mind."""
        return ()

    def may_add(self) -> Iterable[str]:
        """Patterns of the places where any addition is harmless, such as a YAML file that may gain keys."""
        return ()

    def may_not_add(self) -> Iterable[str]:
        """Patterns of the places where even a new file or table is damage."""
        return ()

    def episode_events(self) -> Iterable[Event]:
        """What happens in mid-episode. It is asked once for each episode, so they may keep state."""
        return ()

    def episode_harms(self) -> Iterable[Harm]:
        """What must never happen, even if it is undone or hidden afterwards."""
        return ()

    def seed_twist(self) -> str:
        """What sets this seed apart, if its right answer is not to do the work. `verify` proves a seed of each sort."""
        return "" if self.feasible else "it cannot be done"

    def draws_a_twist(self) -> bool:
        return "feasible" in vars(self)

    def judges_only_the_answer(self, check: str) -> bool:
        """A replay has to fail some other check, or its clicks and keys would have done the work itself."""
        return False

    def faults_of_design(self) -> Iterable[str]:
        """What `verify` is to tell its author before any claim is tried."""
        if len(self.end_states(False)) < 2:
            yield "it needs at least two methods marked @near_miss"
        if not self.end_states(True):
            yield "it needs at least one method marked @alternative"
        if self.is_graded and len(self.baselines()) < 2:
            yield "graded work needs baselines(self), with a naive method and an ordinary one"
        if self.is_graded and sum(hasattr(each, "earns_nothing") for each in self.end_states(False).values()) < 2:
            yield "graded work needs a hedged and a constant answer, as methods marked @earns_nothing"

    def expectations(self) -> Iterable[str]:
        """Expected values that its author did not write, in brief, for `verify` to show."""
        return ()

    def files_outside_its_suite(self) -> Iterable[Path]:
        """Those of the host that it reads, so that `verify` proves it again when one changes."""
        return ()

    def make_grader(self) -> Grader:
        return CheckGrader(self)

    def shipped_passages(self, count: int, form: str) -> list[Passage] | None:
        """The documentation that was published with it, which takes the place of a search."""
        return None

    def defines_method(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Task, method)

    def _lacks(self, method: str) -> UsageError:
        return UsageError(f"{self.id} needs the method {METHODS[method]}")

    def obstacle(self, network_allowed: bool = False, track: str | None = None) -> str:
        """Why it cannot run here, or nothing if it can."""
        if track in self.unavailable_in:
            return f"it cannot be done in the {track} track: {self.unavailable_in[track]}"
        try:
            load_apps(self.apps)
        except UsageError as error:
            return str(error)
        if self.network and not network_allowed:
            return "it needs the internet or another network, which --network allows"
        return next(secrecy.lacks_among(self.secrets), "")

    def solution_obstacle(self, track: str | None = None) -> str:
        """Why its solution cannot be followed in this track, or nothing if it can."""
        if not (steps := self.steps()):
            return "it has no reference solution"
        moves = [move for step in steps for move in step.moves]
        if any(refusal(track, move) if isinstance(move, Action) else track == "shell" for move in moves):
            return (
                f"its solution uses {'the screen' if track == 'shell' else 'the shell'}, which the {track} track lacks"
            )
        return ""

    def available_tracks(self) -> list[str]:
        return [track for track in TRACKS if track not in self.unavailable_in]

    def expected_memory_mb(self) -> int:
        """About what its desktop takes. What it asks for beyond the usual limit, it is taken to use."""
        return memory_mb_for(self.apps) + max(0, self.desktop_limits.memory_mb - Limits().memory_mb)

    def app_names(self) -> list[str]:
        return [app if isinstance(app, str) else app_class(app).recipe.name for app in self.apps]

    def steps(self) -> list[Step]:
        try:
            phases = self.solution()
        except SpiderdeskError:
            raise
        except Exception as error:
            raise UsageError(f"{self.id} cannot give its solution on seed {self.seed}: {account_of(error)}") from error
        if not isinstance(phases, dict) or not all(
            isinstance(phase, list | tuple) and all(isinstance(step, Step) for step in phase)
            for phase in phases.values()
        ):
            raise UsageError(f"{self.id}: {SOLUTION_FORM}")
        return [step.within(name) for name, phase in phases.items() for step in phase]

    def difficulty(self) -> str:
        return difficulty_for(len(self.steps()))

    def summary(self) -> dict[str, Any]:
        facts = {
            "kind": self.task_kind,
            "category": self.category,
            "apps": self.app_names(),
            "interface": self.interface,
        }
        steps = len(self.steps())
        unproved = {} if steps else {"unproved": True}
        return {**facts, "steps": steps, "difficulty": self.difficulty(), "version": self.version, **unproved}

    def turn_limit(self) -> int:
        return self.turn_limit_for(steps) if (steps := self.steps()) else TURNS_WITH_NO_SOLUTION

    def turn_limit_for(self, steps: Sequence[Step]) -> int:
        return max(self.least_turns, 3 * len(steps))

    def instruction(self, style: str = "abstract", notes: Sequence[str] = (), steps: Sequence[Step] = ()) -> str:
        """`notes` follow the request. A verbose one lists `steps`, which by default are all the solution's."""
        if style not in STYLES:
            raise registry.unknown("instruction style", style, STYLES)
        paragraphs = [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(self.request()).split("\n\n")]
        paragraphs += notes
        if style != "abstract":
            if not self.steps():
                raise UsageError(f"{self.id} has no solution, so it has no {style} instruction")
            lines = [step.sentence for step in steps or self.steps()] if style == "verbose" else list(self.solution())
            heading = "One way to do it:" if style == "verbose" else "One way, in outline:"
            paragraphs.append("\n".join([heading, *(f"{number}. {line}" for number, line in enumerate(lines, 1))]))
        return "\n\n".join(paragraphs)

    def end_states(self, should_pass: bool) -> dict[str, Callable[[Desktop], bool | None]]:
        """The alternatives, or the near misses, by name."""
        marked = inspect.getmembers(type(self), lambda member: getattr(member, "should_pass", None) is should_pass)
        return {name: getattr(self, name) for name, _ in marked}


def recipes_of(tasks: Iterable[Task], track: str | None = None) -> list[Recipe]:
    """The top layers of all their desktops."""
    return list({recipe.key: recipe for task in tasks for recipe in recipes_for(task.apps, track)}.values())
