"""Faults that are a line or two of one dbt model."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from spiderdesk.suite import editor
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.incident._reruns import rebuilt
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, models
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure

LONG_AGO = calendar.TODAY - datetime.timedelta(69)
"""No fault of an incremental model is older."""


@dataclass(frozen=True)
class Place:
    model: str
    right: str
    wrong: str
    """It takes the place of `right`, and is one line unless there is a `fix`."""
    other: str
    """Another right way to put it."""
    probe: str
    """SQL that counts something only while the fault is there."""
    fix: tuple[str, str] | None = None
    """What the reference finds, within one line, and what it types over that."""

    @property
    def node(self) -> models.Node:
        return models.healthy().nodes[self.model]


class ModelFault(Fault):
    """It has been in its model since some day. An incremental model is wrong from then on, and a table throughout."""

    category, apps = "transformation", ("dbt",)
    places: ClassVar[Sequence[Place]]
    probing: ClassVar[str]
    """What the reference's query looks for."""
    fixing: ClassVar[str]
    days_ago: ClassVar[tuple[int, int]] = (30, 16)
    strands_rows: ClassVar[bool] = False
    """Whether it leaves rows on a day that should have none, which only a full refresh takes away."""

    def draw(self) -> None:
        self.place = self.random.choice(self.places)
        self.since = self.recent_day(*self.days_ago)

    def figure(self) -> Figure:
        raise NotImplementedError

    def spoiled_day(self) -> datetime.date:
        """One that no ordinary run would build again."""
        return self.random.choice(list(calendar.days(self.since, calendar.LAST_DAY - datetime.timedelta(8))))

    def spoiled_week(self) -> tuple[datetime.date, datetime.date]:
        return calendar.week_of(
            min(self.spoiled_day() + datetime.timedelta(6), calendar.LAST_DAY - datetime.timedelta(1))
        )

    def complaint(self) -> Complaint:
        return about(self.figure(), self.random, self.mistaken)

    def plant(self, estate: Estate) -> None:
        estate.edit(self.place.node.file, self.place.right, self.place.wrong)
        self.build(estate)

    def build(self, estate: Estate) -> None:
        is_windowed = any(each.is_incremental for each in self.followers())
        estate.rebuild(self.place.model, since=self.since if is_windowed else None)

    def followers(self) -> list[models.Node]:
        """The model, and those that are made from it."""
        return models.healthy().models(models.healthy().downstream([self.place.model]))

    def spoils(self) -> Iterable[str]:
        return [self.place.model]

    def may_change(self) -> Iterable[str]:
        return [self.place.node.file]

    def checks(self) -> Iterable[Check]:
        relation = self.place.node.relation
        parents = models.healthy().parents
        tables = [each for each in self.followers() if not each.is_view]
        nearest = [each for each in tables if relation in (each.relation, *parents[each.relation])] or tables
        yield rebuilt(nearest[0].name if self.place.node.is_view else self.place.model, since=LONG_AGO)

    def repair(self) -> Solution:
        found = printed("the model that is at fault", r"^(\w+)\|[1-9]")
        probes = " union all ".join(f"select '{each.model}', ({each.probe})" for each in self.places)

        def place() -> Place:
            return next(each for each in self.places if each.model == found.value)

        def fix() -> tuple[str, str]:
            return place().fix or (place().wrong, place().right)

        since, command = ("", "run --full-refresh") if self.strands_rows else (str(LONG_AGO), "run")
        return {
            "Find the cause": [steps.terminal(), steps.ask(self.probing, probes, found)],
            "Fix the model": [
                *steps.open_in_editor(lambda: place().node.file, "Open the model in which that begins."),
                steps.change(f"{self.fixing}.", lambda: fix()[0], lambda: fix()[1]),
                editor.save(),
            ],
            "Repair the data": [
                steps.terminal(),
                steps.dbt(
                    "Build it and all that follows, for every day that is wrong",
                    lambda: f"{found.value}+",
                    since,
                    command,
                ),
            ],
        }

    def put(self, estate: Estate, text: str) -> None:
        estate.edit(self.place.node.file, self.place.wrong, text)

    @near_miss
    def fixes_the_model_and_builds_nothing(self, estate: Estate) -> None:
        self.put(estate, self.place.right)

    @near_miss
    def repairs_the_rows_and_leaves_the_model(self, estate: Estate) -> None:
        faulty = estate.text(self.place.node.file)
        self.put(estate, self.place.right)
        self.build(estate)
        estate.write(self.place.node.file, faulty)

    @alternative
    def puts_it_another_way(self, estate: Estate) -> None:
        self.put(estate, self.place.other)
        self.build(estate)
