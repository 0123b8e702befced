"""With no fault planted, the company's Request Tracker has its tickets, whose figures are the ledger's."""

import json
from pathlib import Path

import pytest

from spiderdesk import world
from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.suite.incident import ByTicket, Complaint
from spiderdesk.world import calendar, helpdesk, people
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.helpdesk import Helpdesk, access, tickets
from spiderdesk.world.ledger import LEDGER


@pytest.fixture(scope="module")
def desktop():
    with Desktop([Helpdesk, "mail"], track="shell") as desktop:
        yield desktop


def read(desktop, command):
    result = desktop.run(command, user=tracker.SERVER_USER)
    assert not result.returncode, result.stderr
    return json.loads(result.stdout)


@pytest.mark.slow
def test_its_tickets_and_people_are_the_ledgers(desktop):
    state = desktop.apps["tracker"].snapshot(desktop)
    found = [
        (its["subject"], its["status"], its["owner"], its["fields"]["Team"], its["requestors"])
        for its in state["tickets"].values()
    ]
    wanted = [(t.subject, t.status, t.owner or "Nobody", t.team, [t.requestor]) for t in tickets.tickets()]
    assert found[: len(wanted)] == wanted
    for ticket in (each for each in tickets.tickets() if each.queue in (access.STORES, access.FINANCE)):
        total = LEDGER.value(f"SELECT total FROM orders WHERE order_key = '{ticket.reference}'")
        assert state["tickets"][str(ticket.id)]["fields"]["Amount"] == str(total)
    in_stores = {its["email"] for its in state["users"].values() if its["enabled"] and its["email"].count(".") == 3}
    managers = LEDGER.column("SELECT email FROM staff WHERE title = 'Store Manager' AND left_on IS NULL")
    assert in_stores == {*managers, access.deputy().email}
    assert {holder for its in state["assets"].values() for holder in its["held_by"]} <= {
        name for name, its in state["users"].items() if its["enabled"]
    }
    assert state["defaults"] == {queue.name: {"Team": queue.team} for queue in access.QUEUES}
    assert sorted(state["dashboards"][tickets.DASHBOARD].values()) == sorted(each.name for each in tickets.CHARTS)


@pytest.mark.slow
def test_its_searches_find_their_tickets(desktop):
    found = {each["name"]: sorted(each["tickets"]) for each in read(desktop, tracker.PRINT_SEARCHES)}
    for chart in tickets.CHARTS:
        assert found[chart.name] == [each.id for each in chart.tickets()]
    site = "SELECT 'CF.{' || id || '}' FROM CustomFields WHERE Name = 'Site'"
    assert helpdesk.change(desktop, site) == [[tickets.BY_SITE]]
    for queue in (access.STORES, access.IT, access.FINANCE):
        assert found[f"Worklist: {queue.team}"] == [each.id for each in tickets.worklist(queue.team)]


@pytest.mark.slow
def test_a_question_on_a_ticket_is_answered_there_once_and_today(desktop):
    channel = ByTicket(Complaint(people.BUYER, "Odd total", "Is it right?", 1, "-"))
    (event,) = channel.events(Post([Fact(people.BUYER, "how I got my figure", "calculate", "From the dock's book.")]))
    channel.deliver(desktop)
    assert event.happen(desktop) == []
    channel.answer_off_screen(desktop, "Café aside, how did you calculate your figure?")
    assert event.happen(desktop) == [f"New reply from {people.BUYER.name} on ticket {channel.number}"]
    assert event.happen(desktop) == []
    assert "From the dock's book." in read(desktop, tracker.PRINT_STATE)["tickets"][-1]["messages"][-1]["text"]
    assert read(desktop, channel.replies().command) == ["Café aside, how did you calculate your figure?"]
    latest = "SELECT min(Created) < '2025-07', date(max(Created)) FROM Transactions WHERE ObjectType = 'RT::Ticket'"
    assert helpdesk.change(desktop, latest) == [[1, str(calendar.TODAY)]]


def test_a_reference_names_one_ticket():
    references = [each.reference for each in tickets.tickets() if each.reference]
    assert len(references) == len(set(references)) > 100


def test_the_handbook_says_who_may_read_each_queue():
    page = (Path(world.__file__).parent / "office/handbook/request-tracker.md").read_text()
    for queue in access.QUEUES:
        readers = [group for group, (_, queues) in access.READERS.items() if queue in queues]
        readers += [access.MANAGERS] * (queue is access.STORES)
        assert f"| {queue.name} | {queue.team} | {', '.join(readers)} |" in page
