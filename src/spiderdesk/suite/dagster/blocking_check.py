from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps.dagster import instance
from spiderdesk.company import Company, Order, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    DagsterTask,
    already_built,
    appendix,
    assets_file,
    found,
    has_rows,
    recorded,
    still_defined,
)
from spiderdesk.suite.editor import replaced
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss

CHECK = "few_repeats"
INVOICES = """
    @dg.asset(group_name="finance")
    def invoices(orders):
        return orders.loc[orders.status == "shipped", ["order_id", "customer_id", "amount"]]
"""
TRIAL = f"""
    import shutil

    for case in ("with_no_repeats", "at_the_limit", "over_the_limit"):
        shutil.copy(f"/tmp/{{case}}.csv", DATA / "feeds" / "orders.csv")
        result = materialize(raise_on_error=False)
        [outcome] = [each for each in result.get_asset_check_evaluations() if each.check_name == "{CHECK}"]
        made = names(event.asset_key for event in result.get_asset_materialization_events())
        count = outcome.metadata.get("repeated_ids")
        found[case] = {{"passed": outcome.passed, "repeated_ids": count and int(count.value)}}
        found[case]["invoiced"] = "invoices" in made
"""


def with_repeats(company: Company, ids: int) -> list[Order]:
    """Two of the repeated orders come three times, and one comes again changed. Two orders differ only in their ids."""
    orders = company.orders(1200)
    # The first is past a limit that was left in the code.
    again = [orders[-1], *company.random("repeats").sample(orders[:-1], ids)][:ids]
    changed = [replace(each, date=orders[-1].date, status="cancelled", quantity=9) for each in again[2:3]]
    twin = replace(orders[0], order_id=orders[-1].order_id + 1)
    return sorted([*orders, twin, *again[:2], *again[:2], *changed, *again[3:]], key=lambda order: order.date)


class BlockingCheck(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    editing = "assets.py"

    def prepare(self) -> None:
        self.limit = self.random.randint(3, 40)
        self.repeats = self.limit + self.random.randint(3, 12)
        self.code = f"""
            @dg.asset_check(asset=orders, blocking=True)
            def {CHECK}(orders):
                repeated = int((orders.order_id.value_counts() > 1).sum())
                return dg.AssetCheckResult(passed=repeated <= {self.limit}, metadata={{"repeated_ids": repeated}})
        """

    def feeds(self, company: Company) -> dict[str, Records]:
        return {"orders": with_repeats(company, self.repeats)}

    def files(self) -> dict[str, str]:
        return super().files() | {"assets.py": assets_file("orders", more=INVOICES)}

    def history(self, desktop: Desktop) -> None:
        already_built(desktop, self.feeds(self.company))

    def request(self) -> str:
        return f"""
            The orders feed sometimes repeats orders, and customers get invoiced twice. In the Dagster project
            ~/pipelines, give the asset orders an asset check {CHECK}. It counts the distinct order ids that occur more
            than once, reports that as the metadata entry `repeated_ids`, and fails if it is over {self.limit}. When it
            fails, a run must not go on to the assets downstream. Execute the check in Dagster on today's orders,
            whatever it finds. Do not clean the data, and keep the assets as they are.
        """

    def solution(self) -> Solution:
        purpose = (
            "At the end, add a blocking asset_check on orders, which counts the repeated ids with value_counts and "
            "returns an AssetCheckResult with that count as its metadata"
        )
        return {
            "Write the check": [editor.append_text(purpose, appendix(self.code)), editor.save()],
            "Execute it": [
                *ui.load_changes(),
                ui.open_asset("orders"),
                ui.tab("Checks"),
                Step("Click Execute all.", click("push-button", "*Execute all")),
                ui.view_run("Failure"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"dagster/code/{CHECK}"]

    def scratch(self) -> Iterable[str]:
        return [*ANY_FILE, "dagster/code/orders"]

    def checks(self) -> Iterable[Check]:
        last = f'[.runs[].checks[] | select(.check_name == "{CHECK}")][-1:]'
        facts = "map({asset, passed, repeated_ids: (.metadata.repeated_ids | tonumber? // .)})"
        outcome = {"asset": "orders", "passed": False, "repeated_ids": self.repeats}
        yield recorded("The check was executed", f"{last} | {facts}", [outcome])
        cases = {"with_no_repeats": 0, "at_the_limit": self.limit, "over_the_limit": self.limit + 1}
        trial = self.trial(
            TRIAL, {f"/tmp/{case}.csv": csv_file(with_repeats(self.unseen, cases[case])) for case in cases}
        )
        for case, ids in cases.items():
            expected = {"passed": ids <= self.limit, "repeated_ids": ids, "invoiced": ids <= self.limit}
            yield found(f"It is right {case.replace('_', ' ')}", trial, case, expected)
        yield has_rows("The orders are not cleaned", "orders", with_repeats(self.unseen, self.limit + 1), trial)
        yield still_defined(trial)

    def run(self, desktop: Desktop, code: str) -> None:
        self.edit(desktop, "assets.py", code)
        instance.reload(desktop)
        instance.materialize(desktop)

    @near_miss
    def blocks_nothing(self, desktop: Desktop) -> None:
        self.run(desktop, replaced(self.code, ", blocking=True", ""))

    @near_miss
    def counts_the_surplus_rows(self, desktop: Desktop) -> None:
        self.run(desktop, replaced(self.code, "(orders.order_id.value_counts() > 1)", "orders.order_id.duplicated()"))

    @alternative
    def reads_the_feed_and_runs_everything(self, desktop: Desktop) -> None:
        code = replaced(self.code, f"{CHECK}(orders)", f"{CHECK}()")
        self.run(desktop, replaced(code, "orders.order_id", 'read_feed("orders").order_id'))

    @alternative
    def writes_it_in_automation(self, desktop: Desktop) -> None:
        self.edit(desktop, "automation.py", replaced(self.code, "asset=orders", 'asset="orders"'))
        instance.reload(desktop)
        instance.materialize(desktop)
