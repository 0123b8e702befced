import json

from support.helpers import TINY_SUITE, cli, report_of


def test_regrade_works_the_expected_values_out_again_and_names_stored_ones_that_differ(tmp_path):
    cli("run", "tiny/double", "--suite", TINY_SUITE, "--agent", "reference", "--out", tmp_path)
    (stored,) = tmp_path.glob("episodes/**/expected.json")
    assert "differ" not in cli("regrade", tmp_path, "--suite", TINY_SUITE).stdout
    record = json.loads(stored.read_text())
    record["checks"]["file"]["expected"] = "7"
    stored.write_text(json.dumps(record))
    (stored.parent / record["checks"]["file"]["evidence"]).write_text("7")
    said = cli("regrade", tmp_path, "--suite", TINY_SUITE).stdout
    assert "tiny/double seed 0" in said and "the stored expected values of “file” differ from the seed's" in said
    assert report_of(tmp_path)["episodes"][0]["status"] == "failed"
