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
    ("airflow/house-rule-tests", "asserts_after_the_loop_over_the_tasks"),
    ("airflow/write-restock-dag", "keeps_the_last_order_when_nothing_is_short"),
    ("calc/guard-restock-form", "refuses_names_too"),
    ("calc/monthly-totals", "stops_one_row_short"),
    ("calc/revenue-pie", "titles_it_as_another_chart"),
    ("calc/shade-low-stock", "shades_black_text_in_black"),
    ("dbt/order-tests", "skips_the_cancelled_orders"),
    ("dbt/order-tests", "accepts_one_value_more"),
    ("postgraphile/write-query", "lists_every_customer_too"),
    ("calc/shade-low-stock", "shades_the_empty_rows_below"),
    ("dagster/lapsed-customers", "reads_only_the_first_thousand_orders"),
    ("dagster/weekday-schedule", "runs_on_the_first_five_days_of_a_month"),
    ("dbt/incremental-orders", "compares_the_days_of_loading"),
    ("dbt/order-tests", "adds_most_of_them_after_the_run"),
    ("duckdb/web-sessions", "takes_clicks_in_one_second_for_a_repeat"),
    ("jupyter/export-stock-report", "shows_the_old_level_above_the_new_results"),
    ("jupyter/tidy-for-scheduler", "tags_the_note_too"),
    ("mysql/audit-prices", "takes_no_price_for_a_price_of_0"),
    ("postgraphile/expose-view", "leaves_out_what_is_sold_out"),
    ("postgres/constrain-orders", "uses_triggers_that_miss_a_customers_new_id"),
    ("sqlite/migrate-orders", "renames_the_indexes"),
    ("tracker/answer-from-article", "types_the_last_digit_twice"),
]
RIGHT = [
    ("dagster/blocking-check", "writes_it_in_automation"),
    ("pipeline/budget-gap", "charts_a_virtual_dataset_of_its_own_name"),
    ("postgraphile/expose-view", "names_the_view_in_the_singular"),
    ("calc/guard-restock-form", "uses_a_custom_rule"),
    ("calc/revenue-pie", "plots_shares_from_helper_cells"),
    ("jupyter/plot-channel-mix", "draws_each_stack_with_a_legend_of_patches"),
    ("meltano/schedule-export", "writes_through_a_loader_that_inherits"),
    ("snowflake/export-script", "keeps_the_query_in_a_file_beside_it"),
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
        replay(episode.desktop, played, episode.let_time_pass)
        assert not episode.finish().passed


def test_every_template_says_what_may_change():
    assert [each for each in SUITE.select() if not SUITE.load(each).defines_method("may_change")] == []
