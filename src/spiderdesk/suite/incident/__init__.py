"""Incidents: each plants one fault in the company, and asks as the colleague who noticed it. See docs/incidents.md."""

from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._by_ticket import ByTicket
from spiderdesk.suite.incident._channels import ByMail, Channel
from spiderdesk.suite.incident._complaint import Complaint, Reason, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.incident._feeds import sender_of
from spiderdesk.suite.incident._incident import Incident
from spiderdesk.suite.incident._reruns import on_other_data, rebuilt, reloaded

__all__ = [
    "ByMail",
    "ByTicket",
    "Channel",
    "Complaint",
    "Fault",
    "Incident",
    "Reason",
    "about",
    "on_other_data",
    "rebuilt",
    "reloaded",
    "sender_of",
    "steps",
]
