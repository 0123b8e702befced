from collections.abc import Iterable

from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, recorded
from spiderdesk.suite.neighbours import hit, later, level_with, lose
from spiderdesk.suite.windows import go_to
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss, see

SYSTEMS = ("erp", "crm", "tills", "webshop", "billing", "payroll", "helpdesk", "scanners")
TEAMS = ("finance", "logistics", "marketing")
FEEDS = (
    "customers deliveries invoices loyalty payments prices products refunds returns stock suppliers vouchers".split()
)
SOURCE = '''
    """Makes a Dag for each feed."""

    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import DAG

    FEEDS = [
{feeds}
    ]

    for name, owner, tags, paused in FEEDS:
        with DAG(name, default_args={{"owner": owner}}, tags=tags, is_paused_upon_creation=paused):
            EmptyOperator(task_id="extract") >> EmptyOperator(task_id="load")
'''


def switch(dag: str, state: str | None = None) -> Target:
    return level_with(Target("link", dag), "check-box", state=state)


class PauseForOutage(AirflowTask):
    version = 2

    def prepare(self) -> None:
        self.system, *others = self.random.sample(SYSTEMS, 4)
        self.exempt, *teams = self.random.sample(TEAMS, 3)
        kinds = [
            *((self.random.choice(teams), [self.system], False) for _ in range(2)),
            (teams[0], [self.system], True),
            (self.exempt, [self.system], False),
            (teams[1], [f"{self.system}-archive"], False),
            *((self.random.choice(TEAMS), [others[number % 3]], number < 2) for number in range(7)),
        ]
        names = [f"sync_{feed}" for feed in self.random.sample(FEEDS, len(kinds))]
        self.feeds = sorted((name, *kind) for name, kind in zip(names, kinds, strict=True))
        self.to_pause, self.exempt_dag, self.lookalike = sorted(names[:2]), names[3], names[4]

    def dags(self) -> dict[str, str]:
        return {"feeds": SOURCE.format(feeds="\n".join(f"        {feed!r}," for feed in self.feeds))}

    def request(self) -> str:
        return f"""
            The system behind Airflow's tag {self.system} is going down for an upgrade. Pause every Dag that has
            exactly that tag, except those that {self.exempt} owns, which read a replica. Leave all other Dags as they
            are, paused or not, and do not edit any code.
        """

    def solution(self) -> Solution:
        def active(seen: Observation) -> list[str] | None:
            """The Dags that are listed with their switches on, once the list has been narrowed."""
            names = [link.name for link in seen.find_all("link", "sync_*")]
            switched_on = [name for name in names if switch(name, "checked").find(seen)]
            return switched_on if switched_on and len(seen.find_all("link", self.system)) == len(names) else None

        owned, tagged = Finding("the owner's Dags", active), Finding("the tag's Dags", active)

        def pause(nth: int, sentence: str) -> Step:
            def name() -> str:
                return [each for each in tagged.value if each not in owned.value][nth]

            return Step(sentence, later(lambda: hit(switch(name()))), later(lambda: lose(switch(name(), "checked"))))

        by_tag = f"localhost:8080/dags?tags={self.system}"
        return {
            "Find the exempt Dags": [
                Step(
                    f"Filter the list by the tag {self.system} and the owner {self.exempt}, and note the Dags.",
                    go_to(f"{by_tag}&owners={self.exempt}").moves,
                    owned,
                ),
            ],
            "Pause the others": [
                Step("Filter it by the tag alone.", go_to(by_tag).moves, see("link", "sync_*", nth=2), tagged),
                pause(0, "Turn off the switch of the first active Dag that you did not note."),
                pause(1, "Do the same for the next."),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"airflow/dags/{name}/paused" for name in self.to_pause]

    def may_not_add(self) -> Iterable[str]:
        return ["airflow/runs"]

    def checks(self) -> Iterable[Check]:
        for name in self.to_pause:
            its_switch = f"SELECT dag_id, is_paused FROM dag WHERE dag_id = '{name}'"
            yield recorded(f"{name} is paused", its_switch, [{"dag_id": name, "is_paused": 1}])

    @near_miss
    def overlooks_the_owner(self, desktop: Desktop) -> None:
        control.operate(desktop, *map(control.pause, [*self.to_pause, self.exempt_dag]))

    @near_miss
    def takes_a_similar_tag_too(self, desktop: Desktop) -> None:
        control.operate(desktop, *map(control.pause, [*self.to_pause, self.lookalike]))

    @alternative
    def pauses_the_whole_tag_and_resumes_one(self, desktop: Desktop) -> None:
        whole_tag = control.call("PATCH", f"dags?dag_id_pattern=~&tags={self.system}", is_paused=True)
        control.operate(desktop, whole_tag, control.pause(self.exempt_dag, False))
