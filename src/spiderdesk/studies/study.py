"""A study's folder: one run folder for each arm, beside study.json, format 1."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spiderdesk.episodes.plan import apps_with_sign_in
from spiderdesk.errors import UsageError
from spiderdesk.runs import billing
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.description import describe_run, refuse_unplayable
from spiderdesk.runs.documents import open_warehouse
from spiderdesk.runs.folder import RUN_FILE, RunFolder, read_record, write_json
from spiderdesk.runs.growth import due, open_to_extend
from spiderdesk.runs.runner import Bounds, Runner, refuse_overspending
from spiderdesk.runs.selection import available_among
from spiderdesk.runs.settings import SCREEN_SETTINGS, Settings, as_option, make_settings
from spiderdesk.runs.writing import locked, refuse_unusable
from spiderdesk.sandbox.progress import Progress
from spiderdesk.studies.designs import Design, folder_name
from spiderdesk.tasks.suite import Suite

FORMAT = 1
STUDY_FILE = "study.json"


@dataclass(frozen=True)
class Arm:
    label: str
    settings: Settings
    folder: Path

    def run(self) -> RunFolder | None:
        return RunFolder(self.folder) if (self.folder / RUN_FILE).exists() else None


class Study:
    """`given` holds the settings that all arms share, and an arm's own take their place."""

    def __init__(self, design: Design, given: dict[str, Any], folder: Path, index: Path | None = None) -> None:
        self.design, self.folder = design, folder
        for name, value in given.items():
            if value is not None and value != {} and all(name in arm for arm in design.arms.values()):
                raise UsageError(f"every arm of this study sets its own {name}, so leave out {as_option(name)}")
        given = design.base | {name: value for name, value in given.items() if value is not None}
        if any(arm.get("signed_out") for arm in design.arms.values()):
            given["tasks"] = _with_sign_in(given)
        if tracks := {arm["track"] for arm in design.arms.values() if "track" in arm}:
            given["tasks"] = _in_every_track(given, tracks)
        self.arms = [
            Arm(label, _settings(given, arm), folder / folder_name(number, label))
            for number, (label, arm) in enumerate(design.arms.items(), 1)
        ]
        self._index = index

    def play(
        self,
        follow: Callable[[Arm, Runner], None],
        max_cost: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Have `follow` take each arm's runner to its end. What is finished already is not run again."""
        warehouse = open_warehouse(self._index) if any(arm.settings.needs_warehouse for arm in self.arms) else None
        makers = [AgentMaker(arm.settings, warehouse if arm.settings.rag else None) for arm in self.arms]
        for arm, maker in zip(self.arms, makers, strict=True):
            refuse_unplayable(arm.settings, map(Suite(arm.settings.suite).load, arm.settings.tasks))
            maker.refuse_undelivered(self.folder / STUDY_FILE)
        self._claim_folder()
        with locked(self.folder):
            for arm, make_agent in zip(self.arms, makers, strict=True):
                refuse_unusable(arm.folder, arm.settings, may_grow=True)
                documents = warehouse.describe() if warehouse and arm.settings.rag else None
                description = describe_run(arm.settings, progress) | {"warehouse": documents}
                with open_to_extend(arm.folder, arm.settings, description) as run:
                    elsewhere = sum(billing.spent(other).cost or 0 for other in self.runs() if other.path != run.path)
                    if keys := due(run, arm.settings):
                        refuse_overspending(elsewhere + (billing.spent(run).cost or 0), max_cost)
                        follow(arm, Runner(run, make_agent, Bounds(max_cost, spent_elsewhere=elsewhere), keys))

    def runs(self) -> Iterator[RunFolder]:
        return filter(None, (arm.run() for arm in self.arms))

    def _claim_folder(self) -> None:
        record = {"format": FORMAT, "name": self.design.name, "arms": {arm.label: arm.folder.name for arm in self.arms}}
        path = self.folder / STUDY_FILE
        if not path.exists():
            if self.folder.exists() and {entry.name for entry in self.folder.iterdir()} - {f"{STUDY_FILE}.new"}:
                raise UsageError(f"{self.folder} exists and is no study's folder; give --out a new or empty folder")
            self.folder.mkdir(parents=True, exist_ok=True)
            write_json(path, record)
        elif read_record(path, FORMAT) != record:
            raise UsageError(f"{self.folder} holds another study, or other arms; give --out another folder")


def _settings(shared: dict[str, Any], arm: dict[str, Any]) -> Settings:
    if arm.get("track") == "shell":
        shared = {name: value for name, value in shared.items() if name not in SCREEN_SETTINGS}
    given = shared | arm
    style = given.pop("instruction", "abstract")
    # Every arm takes a template's first seed, whatever its style, so that the arms can be paired.
    own_seeds = {task: {style: next(iter(seeds.values()))} for task, seeds in given.get("own_seeds", {}).items()}
    return make_settings(**{"agent": "paper", **given, "instructions": (style,), "own_seeds": own_seeds})


def _with_sign_in(given: dict[str, Any]) -> dict[str, int]:
    suite = Suite(given.get("suite"))
    tasks = {task: version for task, version in given["tasks"].items() if apps_with_sign_in(suite.load(task))}
    if not tasks:
        raise UsageError("none of these templates has an application to sign in to; try 'jupyter/*' or 'dbt/*'")
    return tasks


def _in_every_track(given: dict[str, Any], tracks: set[str]) -> dict[str, int]:
    """So that the arms can be paired."""
    tasks = list(map(Suite(given.get("suite")).load, given["tasks"]))
    for track in sorted(tracks):
        tasks = available_among(tasks, given.get("network", False), track)
    return {task.id: task.version for task in tasks}
