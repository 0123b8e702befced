from report.made_runs import add_episode, new_run

from spiderdesk.runs.folder import write_json
from spiderdesk.studies.findings import findings_of
from spiderdesk.studies.stored import stored_study


def test_the_levels_of_a_case_count_as_one_family_in_an_interval(tmp_path):
    cases = {f"case/{family}-{level}": {"family": family} for family in "ab" for level in (1, 2, 3)}
    for arm, status in (("off", "failed"), ("on", "passed")):
        run = new_run(tmp_path / arm, cases)
        for task in cases:
            add_episode(run, task, status)
    write_json(tmp_path / "study.json", {"format": 1, "name": "mine", "arms": {"off": "off", "on": "on"}})
    difference = findings_of(stored_study(tmp_path)).rows[1].difference
    assert (difference.pairs, difference.clusters) == (6, 2) and difference.low < 0
