"""End states that once had the wrong verdict. Those of tables, `regrade` and the proof cache are tested beside them."""

import pytest
from support.helpers import cli

import spiderdesk
from spiderdesk.tasks.reference_policy import play
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.replay import replay

SUITE = Suite()
WRONG = [
    ("airbyte/sync-missing-resource", "answers_without_asking_the_service"),
    ("bigquery/change-schema", "keeps_the_addresses_under_another_name"),
    ("calc/export-price-feed", "puts_a_title_above_the_headings"),
    ("dbt/build-one-team", "builds_them_empty"),
    ("dbt/customer-value", "wants_more_than_the_threshold"),
    ("jupyter/convert-invoices", "does_not_round"),
    ("jupyter/plot-channel-mix", "never_runs_it_and_leaves_a_blank_picture"),
    ("meltano/incremental-orders", "copies_only_three_columns"),
    ("pipeline/partner-feed", "gives_a_wrong_count_beside_the_tickets_number"),
    ("postgraphile/expose-view", "lists_those_just_at_the_level"),
    ("postgraphile/write-query", "breaks_ties_the_other_way"),
    ("postgres/export-lapsed-customers", "drops_the_keys_and_grants_all_to_everyone"),
    ("postgres/export-lapsed-customers", "takes_an_order_on_the_day_for_lapsed"),
    ("superset/arrange-dashboard", "drops_the_orders_afterwards"),
    ("superset/checkout-funnel", "draws_the_views_but_saves_the_right_query"),
    ("superset/export-dashboards", "zips_a_list_of_the_titles"),
    ("terminal/flatten-orders", "separates_with_tabs"),
    ("terminal/revert-bad-prices", "commits_junk_and_deletes_the_repository"),
    ("tracker/take-most-urgent", "replies_on_three_other_tickets"),
]
RIGHT = [
    ("dagster/blocking-check", "writes_it_in_automation"),
    ("pipeline/budget-gap", "charts_a_virtual_dataset_of_its_own_name"),
    ("postgraphile/expose-view", "names_the_view_in_the_singular"),
]
WITH_BOUNDARIES = """
    dagster/configure-run dagster/lapsed-customers dbt/customer-value jupyter/fit-price-elasticity pipeline/partner-feed
    postgraphile/expose-view postgraphile/write-query postgres/export-lapsed-customers
""".split()
SOMETIMES_INFEASIBLE = """
    airbyte/sync-missing-resource bigquery/restore-last-year snowflake/margin-view tracker/resolve-payroll-ticket
""".split()


def test_each_is_a_claim_of_its_template():
    for should_pass, cases in ((False, WRONG), (True, RIGHT)):
        assert [case for case in cases if case[1] not in SUITE.load(case[0]).end_states(should_pass)] == []
    assert [each for each in WITH_BOUNDARIES if not list(SUITE.load(each).boundaries())] == []


@pytest.mark.slow
@pytest.mark.parametrize(("task", "method"), WRONG + RIGHT)
def test_each_has_the_right_verdict(task, method):
    result = cli("verify", task, "--only", method)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("task", SOMETIMES_INFEASIBLE)
def test_about_half_of_the_seeds_are_feasible(task):
    assert 12 <= sum(SUITE.load(task, seed).feasible for seed in range(40)) <= 28


@pytest.mark.slow
@pytest.mark.parametrize("task", SOMETIMES_INFEASIBLE)
def test_fail_on_the_first_turn_earns_nothing(task):
    seed = next(seed for seed in range(40) if not SUITE.load(task, seed).feasible)
    with spiderdesk.Episode(task, seed=seed, track="shell") as episode:
        episode.step(spiderdesk.actions.Fail())
        assert episode.finish().partial == 0


def test_doing_nothing_and_junk_have_no_partial_credit():
    with spiderdesk.Episode("terminal/failed-requests", track="shell") as episode:
        assert episode.finish().partial == 0
    with spiderdesk.Episode("terminal/revert-bad-prices", track="shell") as episode:
        episode.task.commits_junk_and_deletes_the_repository(episode.desktop)
        assert (episode.check().partial, episode.check(gave_up=True).partial) == (0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["calc/pin-quote-prices", "jupyter/convert-invoices", "terminal/restore-partitions"])
def test_the_raw_actions_of_seed_0_fail_on_seed_7(task):
    with spiderdesk.Episode(task) as episode:
        played = play(episode.desktop, episode.task.steps(), episode.turn_limit)
        assert episode.finish().passed
    with spiderdesk.Episode(task, seed=7) as episode:
        replay(episode.desktop, played)
        assert not episode.finish().passed


def test_every_template_says_what_may_change():
    assert [each for each in SUITE.select() if not SUITE.load(each).defines_method("may_change")] == []
