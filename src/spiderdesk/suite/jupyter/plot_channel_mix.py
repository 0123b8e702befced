from collections.abc import Iterable

from spiderdesk.checks import compare_figure
from spiderdesk.company import CHANNELS, REGIONS, Order, csv_file, notebook, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, ORDERS, PICTURE = "~/board/mix.ipynb", "~/board/orders.csv", "~/board/mix.png"
LOAD = 'import pandas as pd\norders = pd.read_csv("orders.csv", parse_dates=["date"])\norders.head(3)'
PIVOT = """chosen = chosen.assign(quarter="Q" + chosen.date.dt.quarter.astype(str))
revenue = chosen.pivot_table("{}", "quarter", "channel", "sum")"""
SHARES = "shares = revenue.div(revenue.sum(axis=1), axis=0) * 100"
Y_TITLES = {"amount": "Share of revenue (%)", "quantity": "Share of units (%)"}


class PlotChannelMix(Task):
    category, interface, apps = "visualization", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.orders = self.company.orders(3000)
        self.region = self.random.choice(REGIONS)
        self.title = f"Channel mix, {self.region}"
        self.measure, self.y_title = self.random.choice(list(Y_TITLES.items()))
        self.left_out = self.random.choice((["cancelled"], ["cancelled", "pending"]))
        self.choose = f'chosen = orders[(orders.region == "{self.region}") & ~orders.status.isin({self.left_out})]'
        self.pivot = PIVOT.format(self.measure)
        self.plot = (
            f'axes = shares.plot.bar(stacked=True, rot=0, title="{self.title}", figsize=(8, 3))\n'
            f'axes.set_ylabel("{self.y_title}")\n'
            'axes.legend(bbox_to_anchor=(1, 1))\naxes.figure.savefig("mix.png", bbox_inches="tight")'
        )

    def chart(self, orders: list[Order]) -> dict[str, object]:
        chosen = [order for order in orders if order.region == self.region and order.status not in self.left_out]
        whole = totals(chosen, by=lambda order: (order.date.month + 2) // 3, of=self.measure)
        parts = totals(chosen, by=lambda order: ((order.date.month + 2) // 3, order.channel), of=self.measure)
        series = [
            {"name": channel, "values": [100 * parts.get((quarter, channel), 0) / whole[quarter] for quarter in whole]}
            for channel in CHANNELS
        ]
        labels = {
            "title": self.title,
            "y_title": self.y_title,
            "legend": True,
            "categories": [f"Q{each}" for each in whole],
        }
        return {"kind": "bar", "stacking": "stacked", "file": "board/mix.png", "series": series, **labels}

    def request(self) -> str:
        return f"""
            The board wants to see how the {self.region} region's sales channels shifted over the year. In mix.ipynb,
            chart orders.csv as four upright stacked bars, labelled Q1 to Q4 in that order, that show each channel's
            percentage (0 to 100, not rounded) of the region's {self.measure} in that quarter. Leave out
            {" and ".join(self.left_out)} orders. Title it “{self.title}”, label the y axis “{self.y_title}”, and add a
            legend with the channels' names as in the file.

            The code must save the chart as mix.png beside the notebook.
            {jupyter.RUN_AND_SAVE} corrected orders. Do not change orders.csv.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(ORDERS, csv_file(self.orders))
        desktop.write(NOTEBOOK, notebook("# Channel mix", ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Work out the shares": [
                jupyter.run_cell("read the orders with their dates", LOAD, see("column-header", "channel")),
                jupyter.run_cell("choose the orders that count", self.choose),
                jupyter.run_cell("pivot them into sums by quarter and channel", self.pivot),
                jupyter.run_cell("divide each quarter by its total", SHARES),
            ],
            "Draw and save": [
                jupyter.run_cell("draw the stacked bars and save the figure", self.plot, see("image")),
                jupyter.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [PICTURE, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def checks(self) -> Iterable[Check]:
        both = jupyter.redrawn(NOTEBOOK, PICTURE)
        yield Check("The picture is the notebook's chart", both, jupyter.compare_redrawn, "png")
        unseen = self.unseen.orders(3000)
        drawn = jupyter.rerun(NOTEBOOK, {ORDERS: csv_file(unseen)}, remove=PICTURE).file(jupyter.FIGURES)
        yield Check("The chart is right for other orders", drawn, compare_figure, self.chart(unseen), tolerance=0.0001)
        yield jupyter.was_run(drawn.rerun)

    def save_with(self, desktop: Desktop, shares: str, plot: str) -> None:
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, self.choose, self.pivot, shares, plot))

    @near_miss
    def puts_the_bars_side_by_side(self, desktop: Desktop) -> None:
        self.save_with(desktop, SHARES, self.plot.replace("stacked=True, ", ""))

    @near_miss
    def takes_shares_of_each_channel(self, desktop: Desktop) -> None:
        self.save_with(desktop, "shares = revenue / revenue.sum() * 100", self.plot)

    @near_miss
    def never_runs_it_and_leaves_a_blank_picture(self, desktop: Desktop) -> None:
        desktop.write(NOTEBOOK, notebook(LOAD, self.choose, self.pivot, SHARES, self.plot))
        shell(desktop, """python -c 'import PIL.Image; PIL.Image.new("RGB", (1, 1)).save("board/mix.png")'""")

    @near_miss
    def leaves_the_picture_of_a_draft(self, desktop: Desktop) -> None:
        self.save_with(desktop, "shares = revenue", self.plot)
        draft = desktop.read(PICTURE)
        self.save_with(desktop, SHARES, self.plot)
        desktop.write(PICTURE, draft)

    @alternative
    def stacks_them_with_matplotlib(self, desktop: Desktop) -> None:
        plot = f"""
            import matplotlib.pyplot as plt
            bottom = 0
            for channel in shares.columns[::-1]:
                plt.bar(shares.index, shares[channel], bottom=bottom, label=channel)
                bottom = bottom + shares[channel]
            plt.suptitle("{self.title}"), plt.ylabel("{self.y_title}"), plt.legend(), plt.savefig("mix.png")
        """
        self.save_with(desktop, SHARES, plot)

    @alternative
    def draws_each_stack_with_a_legend_of_patches(self, desktop: Desktop) -> None:
        plot = f"""
            import matplotlib.pyplot as plt
            from matplotlib.patches import Patch
            colors = dict(zip(shares.columns, plt.cm.tab10.colors))
            for quarter, row in shares.iterrows():
                plt.bar([quarter] * len(row), row, bottom=row.cumsum() - row, color=list(colors.values()))
            plt.legend(handles=[Patch(color=color, label=channel) for channel, color in colors.items()])
            plt.title("{self.title}"), plt.ylabel("{self.y_title}"), plt.savefig("mix.png")
        """
        self.save_with(desktop, SHARES, plot)
