from collections.abc import Iterable

from spiderdesk.apps.dagster import PROJECT, instance
from spiderdesk.company import CHANNELS, Company, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import dagster as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.dagster._project import (
    ANY_FILE,
    FEEDS,
    MATERIALIZED,
    DagsterTask,
    assets_file,
    found,
    has_rows,
    recorded,
    requested,
    still_defined,
)
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

JOB, AGREEMENTS = "month_end", "~/finance/agreements.txt"
SOURCE = f"""
    @dg.asset(group_name="finance")
    def payouts(orders):
        shipped = orders[orders.status == "shipped"]
        with open(DATA / "bank.txt", "a") as bank:
            print(f"paid for {{len(shipped)}} orders", file=bank)
        return shipped.groupby("channel", as_index=False).amount.sum()


    @dg.asset(group_name="finance")
    def channel_fees(payouts):
        percent = pd.read_csv("fees.csv", index_col="channel").percent.to_dict()
        return payouts.assign(fee=[row.amount * percent[row.channel] / 100 for row in payouts.itertuples()])


    @dg.asset(group_name="finance")
    def statement(channel_fees):
        refunded = read_feed("refunds").groupby("channel")["amount"].sum()
        net = channel_fees.amount - channel_fees.fee - channel_fees.channel.map(refunded).fillna(0)
        return channel_fees[["channel"]].assign(net=net.round(2))


    {JOB} = dg.define_asset_job("{JOB}")
"""
OLD_COLUMN = '["amount"]'


class ResumeMonthEnd(DagsterTask):
    version = 2
    apps = ("dagster", "editor")
    page = "runs"

    def prepare(self) -> None:
        self.channel = self.random.choice(CHANNELS)
        *tenths, self.lapsed = (number / 10 for number in self.random.sample(range(11, 90), len(CHANNELS) + 1))
        self.fees = dict(zip(CHANNELS, tenths, strict=True))
        self.column = self.random.choice(("refund_amount", "amount_refunded", "refunded_total"))

    def feeds(self, company: Company) -> dict[str, Records]:
        refunds = [
            {"refund_id": each.refund_id, "channel": each.channel, "postage_paid": 4.9, self.column: each.amount}
            for each in company.refunds(60)
        ]
        return {"orders": self.orders(company), "refunds": refunds}

    def files(self) -> dict[str, str]:
        fees = "".join(f"{channel},{percent}\n" for channel, percent in self.fees.items() if channel != self.channel)
        return super().files() | {
            "assets.py": assets_file("orders", more=SOURCE),
            "fees.csv": f"channel,percent\n{fees}",
        }

    def agreements(self) -> str:
        lines = [f"{channel}: {percent}% of sales, in force" for channel, percent in self.fees.items()]
        return "\n".join(["Fees by sales channel", "", f"{self.channel}: {self.lapsed}% of sales, lapsed", *lines, ""])

    def history(self, desktop: Desktop) -> None:
        desktop.write(AGREEMENTS, self.agreements())
        instance.launch(desktop, JOB)

    def request(self) -> str:
        return f"""
            The last run of Dagster's job {JOB} failed. Find out why, fix the project ~/pipelines so that the job
            works next month too, and re-execute that run until the statement is built. The payouts have gone to the
            bank already, so no step that succeeded may run again. The feeds are as their owners now send them, and
            {AGREEMENTS} is the authority on fees: change neither.
        """

    def solution(self) -> Solution:
        channel = ui.missing_key()
        fee = editor.shown("the fees in force", r"(?s)lapsed\n(.*)")
        column = editor.shown("the refunds' column", r"^refund_id,.*,(\w+)$")

        def fee_row() -> str:
            line = next(line for line in fee.value[1].splitlines() if line.startswith(f"{channel.value}:"))
            return line.partition("%")[0].replace(": ", ",") + "\n"

        return {
            "Read the error": [ui.open_last_run(), *ui.read_error(channel)],
            "Fix it": [
                windows.start_editor(),
                editor.open_file(AGREEMENTS),
                Step("Read that channel's fee.", fee),
                ui.open_source("fees.csv"),
                editor.append_text("Add a row for the channel", fee_row),
                editor.save(),
            ],
            "Re-execute": [windows.to_browser(), *ui.reexecute_from_failure("Failure")],
            "Fix the next error": [
                *ui.read_error(ui.missing_key()),
                windows.to_editor(),
                editor.open_file(f"{FEEDS}/refunds.csv"),
                Step("Read what the column that the log misses is now called.", column),
                ui.open_source("assets.py"),
                editor.change("Use that name in statement.", OLD_COLUMN, lambda: f'["{column.value[1]}"]'),
                editor.save(),
            ],
            "Re-execute again": [windows.to_browser(), *ui.reexecute_from_failure("Success")],
        }

    def statement(self, company: Company) -> list[dict[str, object]]:
        sold = totals([order for order in self.orders(company) if order.status == "shipped"], lambda each: each.channel)
        refunded = totals(company.refunds(60), lambda each: each.channel)
        return [{"channel": key, "net": sold[key] * (1 - self.fees[key] / 100) - refunded.get(key, 0)} for key in sold]

    def may_change(self) -> Iterable[str]:
        return ["dagster/code/statement", "dagster/materialized/channel_fees", *requested("statement")]

    def scratch(self) -> Iterable[str]:
        return [*ANY_FILE, f"{PROJECT}/fees.csv", "dagster/code/channel_fees", "dagster/code/read_feed"]

    def checks(self) -> Iterable[Check]:
        again = ".earlier[0].id as $failed | [.runs[] | select(.root == $failed).materialized[].asset] | unique"
        yield recorded("Re-executions did the rest", again, ["channel_fees", "statement"])
        repeated = f'{MATERIALIZED} | map(.asset | select(. == "orders" or . == "payouts"))'
        yield recorded("No step that had succeeded ran again", repeated, [])
        yield has_rows("The statement is right", "statement", self.statement(self.company))
        trial = self.trial(
            f'found["ran"] = shop.get_job("{JOB}").execute_in_process().success', {AGREEMENTS: self.agreements()}
        )
        yield found("The job works next month", trial, "ran", True)
        yield has_rows("It is right next month", "statement", self.statement(self.unseen), trial)
        yield still_defined(trial)

    def fix(self, desktop: Desktop, percent: float, strategy: str) -> None:
        desktop.write(f"{PROJECT}/fees.csv", f"{self.text('fees.csv')}{self.channel},{percent}\n")
        self.edit(desktop, "assets.py", changes={OLD_COLUMN: f".{self.column}"})
        instance.reload(desktop)
        instance.reexecute(desktop, instance.records(desktop)["earlier"][0]["id"], strategy)

    @near_miss
    def reexecutes_every_step(self, desktop: Desktop) -> None:
        self.fix(desktop, self.fees[self.channel], "ALL_STEPS")

    @near_miss
    def takes_the_lapsed_fee(self, desktop: Desktop) -> None:
        self.fix(desktop, self.lapsed, "FROM_FAILURE")

    @alternative
    def fixes_both_faults_at_once(self, desktop: Desktop) -> None:
        self.fix(desktop, self.fees[self.channel], "FROM_FAILURE")
