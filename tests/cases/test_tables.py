import pytest

from spiderdesk.checks import Unreadable
from spiderdesk.suite.case import number, rows_by_key

KEYS = ["DEN 7 2025-12-09", "SEA 70 2025-12-09"]


def read(tmp_path, text, **options):
    (tmp_path / "rows.csv").write_text(text)
    return rows_by_key(tmp_path / "rows.csv", KEYS, "series", 3, **options)


def test_keys_are_known_whatever_their_columns_types_and_case(tmp_path):
    found = read(tmp_path, "sea ,70.0,2025-12-09 00:00:00+00, 2\nDEN,7,2025-12-09 00:00:00,1\n")
    assert found == {KEYS[0]: ["1"], KEYS[1]: ["2"]}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("DEN,7,2025-12-09,1\n", "1 are missing, such as SEA 70"),
        ("DEN,7,2025-12-09,1\nden,7.0,2025-12-09,1\n", "is there twice"),
        ("DEN,7.5,2025-12-09,1\n", "'DEN 7.5 2025-12-09' is none of them"),
    ],
)
def test_rows_that_do_not_match_the_keys_are_named(tmp_path, text, said):
    with pytest.raises(Unreadable, match=said):
        read(tmp_path, text)


def test_rows_may_be_left_out_where_not_every_key_needs_one(tmp_path):
    assert read(tmp_path, "DEN,7,2025-12-09,1\n", every=False) == {KEYS[0]: ["1"]}


def test_numbers():
    assert [number(each, "it") for each in ("1.50", "-$1,204.10", "1e3")] == [1.5, -1204.1, 1000]
    for value in ("", "NaN", "-Infinity", "1,5", "many"):
        with pytest.raises(Unreadable, match="expected a number for it"):
            number(value, "it")
