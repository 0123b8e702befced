"""Colleagues answer what the agent asks them, from a task's facts and with no model."""

from spiderdesk.world.colleagues.answering import Answer, answers
from spiderdesk.world.colleagues.by_mail import Post, announce
from spiderdesk.world.colleagues.fact import Fact
from spiderdesk.world.colleagues.standing import STANDING

__all__ = ["STANDING", "Answer", "Fact", "Post", "announce", "answers"]
