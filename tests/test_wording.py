import pytest

from spiderdesk.checks import compare_folder_unchanged
from spiderdesk.wording import counted, some_of


@pytest.mark.parametrize(("count", "said"), [(0, "0 claims"), (1, "1 claim"), (2, "2 claims"), (1200, "1,200 claims")])
def test_only_a_count_of_one_is_singular(count, said):
    assert counted(count, "claim") == said


def test_a_long_list_is_cut_and_the_rest_are_counted():
    assert some_of(["a", "b"], 2) == "a, b"
    assert some_of(["a", "b", "c"], 2) == "a, b and 1 more"


def test_a_reason_counts_one_file_in_the_singular(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a")
    assert compare_folder_unchanged(tmp_path, {"a.txt": b"a"}).reason == "1 file did not change"
