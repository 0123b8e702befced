"""Many Calc episodes at once, each with an agent that takes its time."""

import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import ActionResult, Done
from spiderdesk.agents import Reply
from spiderdesk.bench.figures import Figure
from spiderdesk.bench.scenes import CALC
from spiderdesk.observation import Observation
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.runner import Bounds, Runner
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import open_for_writing
from spiderdesk.tasks.suite import Suite

_AT_ONCE = 24
_THINKING_SECONDS = 5
_TURNS_IN_THE_CROWD = 10
_MOST_TURNS = 100
_TASK = "calc/monthly-totals"


class Thinker:
    """Thinks and clicks, until it has had some turns while all the others were playing too."""

    playing: ClassVar[set["Thinker"]] = set()
    most = 0
    partial = 0
    _lock = threading.Lock()

    def __init__(self) -> None:
        self._turns = self._crowded_turns = 0
        with self._lock:
            self.playing.add(self)
            Thinker.most = max(Thinker.most, len(self.playing))

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        time.sleep(_THINKING_SECONDS)
        self._turns += 1
        self._crowded_turns += Thinker.most == _AT_ONCE
        with self._lock:
            Thinker.partial += observation.partial
        return Reply([Done() if self._crowded_turns > _TURNS_IN_THE_CROWD else CALC.click(self._turns)])

    def close(self) -> None:
        with self._lock:
            self.playing.discard(self)


def measure(samples: int) -> Iterator[Figure]:
    Thinker.most = Thinker.partial = 0
    tasks, seeds = {_TASK: Suite().load(_TASK).version}, tuple(range(_AT_ONCE))
    settings = make_settings(agent=f"{__name__}:Thinker", tasks=tasks, seeds=seeds, max_steps=_MOST_TURNS)
    with (
        tempfile.TemporaryDirectory(prefix="spiderdesk-") as folder,
        open_for_writing(Path(folder), settings, {}) as run,
    ):
        results = list(Runner(run, AgentMaker(settings), Bounds()).results(_AT_ONCE))
        errors = sum(result.status == "error" for result in results) + len(list(run.path.glob("episodes/*/*/*.try*")))
    turns = f"{sum(result.turns for result in results)} turns, {Thinker.most} at once, {errors} errors"
    met = Thinker.most == _AT_ONCE and not errors and not Thinker.partial
    yield Figure(f"Partial trees, {_AT_ONCE} Calc desktops", turns, "", str(Thinker.partial), "none", met)
