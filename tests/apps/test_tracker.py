"""Request Tracker's state changes only as far as the signed-in user's rights go."""

import json

import pytest

import spiderdesk
from spiderdesk.apps import tracker
from spiderdesk.company import Company
from spiderdesk.suite.tracker import TEAM, TO_READ, Desk, message

pytestmark = pytest.mark.slow


def test_the_agent_changes_a_ticket_only_with_the_right():
    desk = Desk(Company("rights"), 0)
    desk.queues.append("Payroll")
    desk.rights |= {(TEAM, right, "Payroll") for right in TO_READ}
    tickets = [desk.add(queue=queue, status="open") for queue in ("Data", "Payroll")]
    with spiderdesk.Desktop(["tracker"]) as desktop:
        tracker.apply(desktop, desk.calls())
        tracker.await_server(desktop)
        for ticket in tickets:
            desktop.run(["curl", f"{tracker.ADDRESS}/Ticket/Display.html?id={ticket.id}&Status=resolved"])
        for password in ("password", "*NO-PASSWORD*", ""):
            as_root = ["curl", "-u", f"root:{password}", f"{tracker.ADDRESS}/REST/2.0/user/root"]
            assert json.loads(desktop.run(as_root).stdout) == {"message": "Unauthorized"}
        assert "Permission denied" in desktop.run("ls /opt/tracker/state").stderr
        state = json.loads(desktop.run(tracker.PRINT_STATE, user=tracker.SERVER_USER).stdout)
    assert [ticket["status"] for ticket in state["tickets"]] == ["resolved", "open"]


def test_a_reply_that_is_not_all_ascii_is_read_as_it_was_written():
    desk = Desk(Company("replies"), 0)
    ticket, text = desk.add(status="open"), "I’ve checked it. " + "It is 1,234,567.89. " * 9 + "Zoë"
    with spiderdesk.Desktop(["tracker"], track="shell") as desktop:
        tracker.apply(desktop, [*desk.calls(), message(ticket, "Correspond", text)])
        state = json.loads(desktop.run(tracker.PRINT_STATE, user=tracker.SERVER_USER).stdout)
    assert [each["text"].strip() for each in state["tickets"][0]["messages"] if each["kind"] == "Correspond"] == [text]
