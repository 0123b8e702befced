"""The steps of a solution in GraphiQL."""

from spiderdesk.suite.editor import Text
from spiderdesk.tasks import Step, Work, click, press, write


def ask(purpose: str, query: Text, answer: Work) -> list[Step]:
    """The query is one line. It replaces the text that GraphiQL starts with."""
    typed: Work = [click("static", "# Keyboard shortcuts:"), press("ctrl+a"), write(query), press("escape")]
    return [
        Step(f"{purpose}.", typed),
        Step("Click Execute Query.", click("push-button", "Execute Query*"), answer),
    ]
