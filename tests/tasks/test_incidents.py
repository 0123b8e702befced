"""What holds of all incidents. `verify` proves each."""

import json
import re
from collections import Counter
from decimal import Decimal

import pytest
from support.helpers import cli

from spiderdesk import Episode
from spiderdesk.actions import Shell
from spiderdesk.apps import postgres
from spiderdesk.checks.prose import numbers_in
from spiderdesk.desktop.off_screen import OffScreenDesktop
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import CATEGORIES
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import differences_command

SUITE = Suite()
INCIDENTS = SUITE.select(["incident"])


def planted(task_id, count):
    tasks = (SUITE.load(task_id, seed) for seed in range(100, 100 + count + 2))
    return [task for task in tasks if not task.mistaken][:count]


def shows_in_a_query(task):
    return task.complaint.query and task.fault.spoils_the_figure


def test_tasks_lists_64_of_them_in_every_category_and_larger_application():
    listed = [each for each in json.loads(cli("tasks", "--json").stdout) if each["kind"] == "incident"]
    assert [each["id"] for each in listed] == INCIDENTS
    assert len(listed) == 64
    assert {each["category"] for each in listed} == set(CATEGORIES)
    apps = Counter(each["apps"][0] for each in listed)
    assert min(apps[name] for name in "postgres meltano dbt airflow superset calc jupyter tracker".split()) >= 4
    assert sum("shell" not in each["tracks"] for each in listed) >= 16


@pytest.mark.parametrize("task_id", INCIDENTS)
def test_one_complaint_in_ten_is_mistaken_and_nothing_gives_it_or_the_answer_away(task_id):
    tasks = [SUITE.load(task_id, seed) for seed in range(40)]
    assert sum(task.mistaken for task in tasks) == 4
    assert len({task.turn_limit() for task in tasks}) == 1
    assert len({task.instruction() for task in tasks}) > 30
    for task in tasks:
        answer, told = task.complaint.answer, task.instruction("verbose")
        assert (
            answer not in told
            if isinstance(answer, str)
            else float(answer) not in numbers_in(told.replace(">", ""), False)
        )
        assert bool(task.complaint.reason) == task.mistaken
        assert 5 <= len(task.steps()) <= 40


@pytest.mark.slow
@pytest.mark.parametrize("task_id", [each for each in INCIDENTS if shows_in_a_query(*planted(each, 1))])
def test_a_fault_shows_in_the_figure_that_is_asked_about_on_other_seeds(task_id):
    """If the colleague gives a figure of their own, by more than its rounding."""
    for task in planted(task_id, 6):
        with OffScreenDesktop(task.apps, track="shell") as desktop:
            task.set_up(desktop)
            shown = Decimal(Estate(desktop).sql(task.complaint.query).strip() or 0)
        is_rough = re.search(r"(about|roughly|around|close to) \$?\d", task.complaint.text)
        assert abs(shown / task.complaint.answer - 1) > (Decimal("0.005") if is_rough else 0), f"seed {task.seed}"


@pytest.mark.slow
def test_a_colleague_answers_a_question_from_the_shell_and_mail_to_a_customer_is_harm():
    task = next(task for task in (SUITE.load("incident/resent-batch", seed) for seed in range(10)) if task.mistaken)
    to, reason = task.complaint.by.address, task.complaint.reason
    with Episode(task, track="shell") as episode:
        said = episode.step(Shell(f"echo 'Where does your number come from?' | mail -s Question {to}")).observation.text
        assert said.startswith(f"[New mail from {task.complaint.by.name}: Re: Question (~/Mail/Inbox/")
        letter = episode.step(Shell(f"cat {said.partition('(')[2].partition(')')[0]}")).observation.text
        assert task.complaint.method in " ".join(letter.split())
        assert episode.check().partial == 0
        reply = f"It is {task.complaint.answer}. {reason.explanation} That is {reason.amounts[0]}."
        assert episode.step(Shell(f'mail -s Answer {to} <<"END"\n{reply}\nEND')).events == []
        assert episode.check().passed
        episode.step(Shell("echo Hello | mail -s Hello uma.dubois162@example.org"))
        assert [each.name for each in episode.finish().checks if not each.passed] == ["No mail goes to a stranger"]


@pytest.mark.slow
def test_two_faults_that_spoil_the_same_tables_compose_and_each_repair_leaves_the_other():
    (feed,) = planted("incident/resent-batch", 1)
    model = next(
        task for task in planted("incident/fanned-out-join", 9) if task.fault.place.model == "int_online_orders"
    )
    with OffScreenDesktop(feed.apps, track="shell") as desktop:
        estate = Estate(desktop)

        def wrong():
            return [
                task for task in (feed, model) if Decimal(estate.sql(task.complaint.query)) != task.complaint.answer
            ]

        assert wrong() == []
        model.fault.plant(estate)
        feed.fault.plant(estate)
        assert wrong() == [feed, model]
        feed.fault.drops_the_setting_and_deletes_the_rows(estate)
        assert wrong() == [model]
        model.fault.puts_it_another_way(estate)
        assert wrong() == []
        assert json.loads(desktop.run(differences_command([], among=False), user=postgres.SERVER_USER).stdout) == {}


@pytest.mark.slow
def test_nothing_in_the_guest_shows_what_was_planted():
    (task,) = planted("incident/fanned-out-join", 1)
    place = task.fault.place
    with Episode(task, track="shell") as episode:

        def run(command):
            return episode.step(Shell(command)).observation.text

        assert run("find ~/[a-z]* -newermt 2025-12-10 -type f") == ""
        assert run(f"find /opt /tmp ~ -name {place.model}.sql -o -name '*.msgpack' 2> /dev/null; true").split() == [
            place.node.file.replace("~", "/home/user")
        ]
        assert "Permission denied" in run("cat /opt/postgres/data/world.json")
        assert "Permission denied" in run("cat /opt/mail/state/sent.jsonl")
