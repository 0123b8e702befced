import json

import pytest

from spiderdesk.company import Company
from spiderdesk.suite.pipeline._ticket import Request

TICKET = Request(Company("any"), "Subject", "How many?", {})


@pytest.mark.parametrize(
    ("answer", "replies", "passes"),
    [
        (28, ["28"], True),
        (28, ["It lists 28."], True),
        (28, ["Ticket 5: 28 of 40 as of December 29, 2026 (2026-12-29 16:30), such as P-130-S at 29.50."], True),
        (28, ["On Mon Dec 29 16:30:27 2026, Ana wrote:\n> Is it 27?\n\n<p>No, 28&#39;s right, on 30 Dec.</p>"], True),
        (28, ["It lists 27.", "Sorry: 28.", "Closing this."], True),
        (28, ["28, and 25 of them in the first file"], True),
        (28, [], False),
        (28, ["It lists 128, or 28.5, as of Dec 28."], False),
        (28, ["27, 28 or 29"], False),
        (28, ["It lists 28.", "Correction: 29."], False),
        (28, ["It lists 28.", "Sorry, I miscounted: it is 45."], False),
        (28, ["It lists 28.", "Correction: it is 25."], False),
        (28, ["It lists 28.", "Sorry, I forgot to close ticket 5.", "The category has 45 in all."], True),
        (91234.5, ["It is 91234.50.", "Correction: it is 140,210.77."], False),
        (91234.5, ["It is $91,234.50, not 140,210.77."], True),
        (91234.5, ["It is 91234.51."], False),
    ],
)
def test_a_reply_must_give_the_answer_and_no_rival_to_it(tmp_path, answer, replies, passes):
    check = TICKET.states(answer, 5, also=[25])
    (tmp_path / "replies.json").write_text(json.dumps(replies))
    assert check.compare(tmp_path / "replies.json", check.expected).passed is passes
