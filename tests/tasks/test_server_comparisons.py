"""The comparisons that the templates on Request Tracker and Superset have of their own."""

import json

import pytest

from spiderdesk.suite.superset._looks import compare_looks
from spiderdesk.suite.tracker._codes import compare_code


def passes(tmp_path, compare, found, expected):
    (tmp_path / "found.json").write_text(json.dumps(found))
    return compare(tmp_path / "found.json", expected).passed


@pytest.mark.parametrize(
    ("replies", "right"),
    [
        (["LA-12345"], True),
        (["<p>Try <b>LA-12345</b>.</p> On 2026-12-29 we changed it; call 555-0100."], True),
        (["The old codes no longer work, so do not use them. Type _LA-12345_."], True),
        (["It is LA-12345. If LA-12345 does not work, tell us.", "Closing this."], True),
        (["Type your site's code. If LA-12345 doesn't unlock it, just reply."], True),
        (["Your code, LA-12345, has been withdrawn."], False),
        ([], False),
        (["LA-123455"], False),
        (["XLA-12345"], False),
        (["LA-12345 or LA-1234"], False),
        (["LA-12345, or else la-54321"], False),
        (["LA-12345, or with 54321 at its end"], False),
        (["LA-54321", "Sorry: LA-12345"], False),
        (["Do not use LA-12345."], False),
        (["LA-12345 no longer works."], False),
    ],
)
def test_a_reply_must_offer_the_code_exactly_and_no_other(tmp_path, replies, right):
    assert passes(tmp_path, compare_code, replies, {"code": "LA-12345", "others": ["LA-54321"]}) is right


@pytest.mark.parametrize(
    ("settings", "money", "right"),
    [
        ({}, False, True),
        ({"y_axis_format": "SMART_NUMBER", "y_axis_bounds": [None, None], "currency_format": {}}, False, True),
        ({"y_axis_format": "$,.2f", "y_axis_bounds": [0, 500], "currency_format": {"symbol": "EUR"}}, True, True),
        ({"adhoc_filters": [{"operator": "TEMPORAL_RANGE", "comparator": "No filter"}]}, True, True),
        ({"adhoc_filters": [{"operator": "TEMPORAL_RANGE", "comparator": "previous calendar year"}]}, True, False),
        ({"number_format": "$,.2f"}, False, False),
        ({"currency_format": {"symbol": "EUR"}}, False, False),
        ({"valueFormat": ",.1%"}, True, False),
        ({"column_config": {"revenue": {"d3NumberFormat": ".2%"}}}, True, False),
        ({"y_axis_bounds": [None, 399]}, True, False),
        ({"y_axis_bounds": ["101", None]}, True, False),
        ({"y_axis_bounds": 7}, True, False),
    ],
)
def test_a_chart_must_show_its_figures_as_they_are(tmp_path, settings, money, right):
    assert passes(tmp_path, compare_looks, settings, {"money": money, "span": [100, 400]}) is right
