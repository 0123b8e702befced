"""What holds of all cases. `verify` proves each."""

import json

import pytest
from support.helpers import cli

from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.claims import RANKING, Claim, claims_of
from spiderdesk.verification.proofs import prove


def test_tasks_gives_a_cases_family_and_level():
    listed = json.loads(cli("tasks", "case/people-*", "--json").stdout)
    facts = [(each["kind"], each["family"], each["level"], each["graded"]) for each in listed]
    assert facts == [("case", "people", level, True) for level in (1, 2, 3)]


def test_a_graded_case_is_ranked_on_ten_seeds():
    assert [each.seed for each in claims_of(Suite(), "case/people-1", [5]) if each.case == RANKING] == [*range(5, 15)]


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
