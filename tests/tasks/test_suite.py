import datetime
import decimal
import hashlib
import json
from types import SimpleNamespace

import pytest
from support.helpers import cli

from spiderdesk import Observation
from spiderdesk.actions import Click, Done, Press, Wait, Write
from spiderdesk.checks import Table
from spiderdesk.company import Company, csv_file
from spiderdesk.errors import UsageError
from spiderdesk.observation import Box, Element
from spiderdesk.tasks import Finding, Step, click, perform, plain_data, press, see, write
from spiderdesk.tasks.reference_policy import ReferencePolicy, Stuck
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.review import review


@pytest.mark.parametrize("task_id", Suite().select())
def test_a_template_is_complete_and_follows_its_seed(task_id):
    assert review(Suite(), task_id, 0).faults == []
    task = Suite().load(task_id, 7)
    assert task.instruction("verbose").startswith(task.instruction("abstract"))
    assert all(step.sentence in task.instruction("verbose") for step in task.steps())


def test_the_companys_records_never_change():
    company = Company("fixed")
    kinds = (company.products, company.customers, company.orders(50), company.refunds(50), company.web_requests(50, 2))
    assert hashlib.sha256(b"".join(map(csv_file, kinds))).hexdigest()[:16] == "b21470d2f25c2715"


def test_tasks_lists_the_facts():
    (listed,) = json.loads(cli("tasks", "*/monthly-*", "--json").stdout)
    assert listed == {
        "id": "calc/monthly-totals",
        "kind": "template",
        "category": "processing",
        "apps": ["calc"],
        "interface": "gui",
        "steps": 7,
        "difficulty": "medium",
        "version": 2,
        "tracks": ["gui", "hybrid", "shell"],
        "available": True,
    }


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "does not load: SyntaxError"),
        ("x = 1", "one subclass of Task, not 0"),
        ("from spiderdesk import Task\nclass T(Task): category = 'fun'", "must set `category`"),
    ],
)
def test_a_bad_template_is_named(tmp_path, source, cause):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/my_task.py").write_text(source)
    with pytest.raises(UsageError, match=f"my_task.py.*{cause}"):
        Suite(tmp_path).load("app/my-task")


def test_expected_values_keep_their_types():
    value = {
        "a": [None, True, 1, 1.5, float("inf"), "007", b"\xff", decimal.Decimal("0.10")],
        "b": [datetime.date(2025, 1, 2), datetime.datetime(2025, 1, 2, 3, 4)],
        "c": {"$bytes": "only text"},
        "d": Table(["id"], [[1]]),
    }
    assert plain_data.decode(json.loads(json.dumps(plain_data.encode(value)))) == value
    with pytest.raises(TypeError, match="plain data"):
        plain_data.encode({1: 2})


def test_the_hand_waits_looks_again_and_remembers():
    button = Element("push-button", "OK", "", Box(10, 10, 20, 20))
    empty, shown = Observation(b"", []), Observation(b"", [button])
    name = Finding("a name", lambda seen: seen.elements[0].name)
    policy = ReferencePolicy(
        [Step("One.", click(name="OK"), press("ctrl+a"), see(name="OK")), Step("Two.", name, write(lambda: name.value))]
    )
    assert policy.next_turn(empty).actions == [Wait()]
    turn = policy.next_turn(shown)
    assert (turn.step, turn.actions, turn.element) == (1, [Click(20, 20), Press(("ctrl", "a"))], button)
    assert [policy.next_turn(shown).actions for _ in range(2)] == [[Write("OK")], [Done()]]


def test_the_hand_waits_longer_when_a_short_wait_was_not_enough():
    policy = ReferencePolicy([Step("Click OK.", click("push-button", "OK"))])
    assert [policy.next_turn(Observation(b"", [])).actions for _ in range(2)] == [[Wait(5)], [Wait(30)]]


def test_the_hand_says_where_it_is_stuck():
    policy = ReferencePolicy([Step("Click OK.", click("push-button", "OK"))])
    with pytest.raises(Stuck, match=r"step 1 \(Click OK.\) never saw role 'push-button', name 'OK'"):
        for _ in range(20):
            policy.next_turn(Observation(b"", []))


@pytest.mark.parametrize(
    ("last", "fault"), [(see(name="Saved"), "never saw name 'Saved'"), (press("enter"), "came after the turns ran out")]
)
def test_a_solution_that_runs_out_of_turns_says_why(last, fault):
    blank = SimpleNamespace(observe=lambda: Observation(b"", []), act=lambda _: SimpleNamespace(error=None))
    with pytest.raises(Stuck, match=rf"step 2 \(Two.\) {fault}"):
        perform(blank, [Step("One.", press("tab")), Step("Two.", last)], most_turns=2)
