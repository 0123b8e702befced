import pytest

from spiderdesk.checks import compare_text
from spiderdesk.guards import Change, differences
from spiderdesk.guards.changes import covers
from spiderdesk.guards.rules import Rules
from spiderdesk.tasks import Check, Folder, Output, Rerun, Task


@pytest.mark.parametrize(
    ("pattern", "item", "covered"),
    [
        ("~/logs", "~/logs/a/b.log", True),
        ("~/logs/", "~/logs/a.log", True),
        ("~/logs", "~/logs-old/a.log", False),
        ("~/*.csv", "~/in/a.csv", False),
        ("~/**/*.csv", "~/a.csv", True),
        ("~/**/target", "~/shop/target/run/a.sql", True),
        ("db/orders/rows", "db/orders", False),
        ("~/a[1].csv", "~/a[1].csv", True),
    ],
)
def test_a_pattern_covers_what_it_matches_and_all_below(pattern, item, covered):
    assert covers([pattern], tuple(item.split("/"))) == covered


def test_only_an_exact_match_is_a_harmless_addition():
    before = {"orders": {"grants": {}, "rows": 3}, "old": {}}
    after = {"orders": {"grants": {"PUBLIC": "all"}, "rows": 3.0}, "scratch": {"rows": 1}}
    found = {(change.item, change.kind, change.harmless) for change in differences(before, after, may_add=["*"])}
    assert found == {
        (("orders", "grants", "PUBLIC"), "added", False),
        (("old",), "removed", False),
        (("scratch",), "added", True),
    }


def test_a_harmless_addition_passes_except_where_none_may_be():
    new = Change(("~", "logs", "copy"), "added", harmless=True)
    assert Rules().judge([new])
    assert "~/logs/copy was added" in Rules(may_not_add=["~/logs"]).judge([new]).reason
    assert Rules(may_change=["~/logs/copy"], may_not_add=["~/logs"]).judge([new])
    assert Rules().judge([Change(("~", str(number)), "removed") for number in range(9)]).reason.endswith("and 6 more")


def test_by_default_what_the_checks_read_may_change():
    class Own(Task):
        def checks(self):
            query = 'psql -d shop -c "SELECT * FROM public.orders JOIN refunds USING (id)" -f /home/user/q.sql'
            yield Check("table", Output(query), compare_text, "")
            yield Check("file", Rerun("true", ["a[1].py", Folder("/home/user/shop")]).file("~/out"), compare_text, "")

    free = ["postgres/shop/public.orders/rows", "snowflake/SHOP/PUBLIC/REFUNDS", "~/q.sql", "~/a[1].py", "~/shop/x"]
    kept = ["postgres/shop/public.customers", "postgres/shop/grants", "~/a1.py", "~/out"]
    patterns = Own("own/one", 0).may_change()
    assert [item for item in (*free, *kept) if covers(patterns, tuple(item.split("/")))] == free
