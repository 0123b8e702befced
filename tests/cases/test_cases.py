"""What holds of all cases. `verify` proves each."""

import json

import pytest
from support.helpers import cli

from spiderdesk.errors import UsageError
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.claims import RANKING, Claim, claims_of
from spiderdesk.verification.proofs import prove


def test_tasks_gives_a_cases_family_and_level():
    listed = json.loads(cli("tasks", "case/people-*", "--json").stdout)
    facts = [(each["kind"], each["family"], each["level"], each["graded"]) for each in listed]
    assert facts == [("case", "people", level, True) for level in (1, 2, 3)]


def test_a_graded_case_is_ranked_on_ten_seeds():
    assert [each.seed for each in claims_of(Suite(), "case/people-1", [5]) if each.case == RANKING] == [*range(5, 15)]


@pytest.mark.parametrize(
    ("family", "larger", "part", "message"),
    [
        ("legacy", {"rules": (13, 0, 0)}, "tariff", "13 rules that make 1 of the tests, but there is room for only 12"),
        ("legacy", {"rate_changes": 17}, "tariff", "17 rate changes, but there are 16 rates"),
        ("audit", {"errors": 9000}, "audit", "9,000 errors, but there is room for only"),
    ],
)
def test_a_size_that_has_no_room_is_refused(family, larger, part, message):
    task = Suite().load(f"case/{family}-1")
    task.size = task.size._replace(**larger)
    with pytest.raises(UsageError, match=message):
        getattr(task, part)


@pytest.mark.slow
def test_verify_finds_methods_out_of_order_and_a_hedge_that_earns_something(tmp_path):
    (tmp_path / "case").mkdir()
    (tmp_path / "case/people_1.py").write_text("""
from spiderdesk.suite.case.people import People, Size
from spiderdesk.tasks import earns_nothing

class Mine(People):
    level, size, bar = 1, Size(150, 0.5, 1), 0.6

    def baselines(self):
        return {"naive": super().baselines()["ordinary"]}

    @earns_nothing
    def knows_half(self, desktop):
        self._deliver(desktop, {key: person if person > 20 else key for key, person in self._truth.items()})
""")
    assert "rise from 0, found naive 0.6" in prove(Suite(tmp_path), Claim("case/people-1", 0, RANKING, True)).fault
    assert "but it earns" in prove(Suite(tmp_path), Claim("case/people-1", 0, "knows_half", False)).fault
    proved = prove(Suite(), Claim("case/people-1", 0, RANKING, True), fresh=True)
    assert (proved.fault, list(proved.qualities)) == ("", ["naive", "ordinary", "reference"])
