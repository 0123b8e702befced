"""From a run's settings to the agent of one episode."""

import functools
from collections.abc import Sequence
from pathlib import Path

from spiderdesk.agents import Agent
from spiderdesk.agents.construction import MODEL_OPTIONS, Constructor
from spiderdesk.agents.grounding import GroundingProbe
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.reference import ReferenceAgent
from spiderdesk.errors import UsageError
from spiderdesk.retrieval import Passage, Warehouse
from spiderdesk.runs.settings import PROTOCOLS, EpisodeKey, Settings, as_option
from spiderdesk.tasks import Step, Task
from spiderdesk.tasks.reference_policy import ReferencePolicy
from spiderdesk.tasks.suite import Suite


class AgentMaker:
    """Makes one agent an episode. A wrong name or option is refused here, before any desktop starts."""

    def __init__(self, settings: Settings, warehouse: Warehouse | None = None) -> None:
        self._settings, self._warehouse = settings, warehouse
        self._constructor = Constructor(settings.agent)
        self._options = AgentOptions(**{name: getattr(settings, name) for name in AgentOptions.model_fields})
        self._arguments = self._constructor.arguments(self._options, settings.model_fields_set, settings.agent_args)
        if settings.rag and not self._constructor.needs("search"):
            raise UsageError(f"--rag would never reach the agent {settings.agent}, whose constructor takes no `search`")
        if settings.track and settings.track not in settings.traits.tracks:
            tracks = " or ".join(settings.traits.tracks)
            raise UsageError(f"--agent {settings.agent} cannot work in the {settings.track} track; choose {tracks}")
        if self._constructor.needs("solution") or settings.grounding:
            suite = Suite(settings.suite)
            for task_id in settings.tasks:
                if obstacle := suite.load(task_id).solution_obstacle(settings.track):
                    raise UsageError(f"this run needs reference solutions, and for {task_id}, {obstacle}")
        settings.traits.check(self._options)

    def __call__(self, task: Task, steps: Sequence[Step] = ()) -> Agent:
        """`steps` are what is left of the solution, if not all of it."""
        steps = steps or task.steps()
        limit = self._settings.spec_for(EpisodeKey(task.id, task.seed, "abstract", 1)).max_steps
        turns = task.turn_limit_for(steps) if limit == "task" else limit
        solution = ReferencePolicy(steps, task.feasible, turns, f"{task.id} {task.seed}")
        search = functools.partial(self._search, task)
        make = functools.partial(self._constructor, self._arguments, search=search, solution=solution)
        return GroundingProbe(ReferenceAgent(solution), self._options, make) if self._settings.grounding else make()

    def refuse_undelivered(self, record: Path) -> None:
        """Refuse an option that would be recorded, but that the agent never gets. A run with a `record` resumes."""
        settings = self._settings
        usual = {name: each.default for name, each in Settings.model_fields.items()}
        usual |= PROTOCOLS.get(settings.protocol or "", {})
        unused = [*settings.traits.ignores, *(name for name in MODEL_OPTIONS if not self._constructor.takes(name))]
        for name in () if record.exists() else unused:
            if getattr(settings, name) != usual[name]:
                remedy = "leave it out" + f", or give its constructor a parameter `{name}`" * (":" in settings.agent)
                raise UsageError(f"{as_option(name)} would never reach the agent {settings.agent}; {remedy}")

    def _search(self, task: Task, query: str) -> Sequence[Passage]:
        if not self._settings.rag:
            return []
        count, form = self._settings.rag_passages, self._settings.rag_form
        if (shipped := task.shipped_passages(count, form)) is not None:
            return shipped
        # As in the paper, of the built-in manuals only those of the task's own applications are searched.
        return self._warehouse.search(query, k=count, form=form, apps=task.app_names()) if self._warehouse else []
