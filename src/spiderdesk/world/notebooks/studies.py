"""The analysts' Monday notebooks. Each reads an extract, and exports a table and a chart of the last seven days."""

import datetime
from dataclasses import dataclass
from typing import NamedTuple

from spiderdesk.company import notebook
from spiderdesk.world import figures, people
from spiderdesk.world.figures import Figure, Measure

ANALYSIS = "~/analysis"
LAST_DAY = datetime.date(2025, 12, 7)
DAYS = 84


class Lookup(NamedTuple):
    """A list that an analyst keeps by hand."""

    file: str
    key: str
    query: str


class Voids(NamedTuple):
    """Rows that the extract has, and that do not count."""

    status: str
    comment: str


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    author: people.Person
    remarks: str
    frame: str
    """What the notebook calls its extract."""
    query: str
    """The ledger's rows for all days, with `day` first and `amount` last."""
    amount: str
    group: str
    measure: Measure
    within: tuple[tuple[str, str], ...] = ()
    lookup: Lookup | None = None
    voids: Voids | None = None

    @property
    def path(self) -> str:
        return f"{ANALYSIS}/{self.name}.ipynb"

    @property
    def extract(self) -> str:
        return f"{ANALYSIS}/data/{self.frame}.csv"

    @property
    def table(self) -> str:
        return f"{ANALYSIS}/exports/{self.name}.csv"

    @property
    def picture(self) -> str:
        return f"{ANALYSIS}/exports/{self.name}.png"

    def figure(self, group: str) -> Figure:
        """For the last seven days."""
        return self.measure.of(LAST_DAY - datetime.timedelta(6), LAST_DAY, **dict(self.within), **{self.group: group})

    def cells(self) -> dict[str, str]:
        """By what each is for."""
        frame, amount, group = self.frame, self.amount, self.group
        cells = {
            "title": f"# {self.title}\n\n{self.author.name}. {self.remarks}",
            "imports": "import warnings\n\nimport matplotlib.pyplot as plt\nimport pandas as pd\n\n"
            'warnings.filterwarnings("ignore")\npd.options.display.float_format = "{:,.2f}".format',
            "read": f'{frame} = pd.read_csv("data/{frame}.csv", parse_dates=["day"])\nprint(len({frame}), "rows")',
        }
        if voids := self.voids:
            cells["voids"] = f'# {voids.comment}\n{frame}.loc[{frame}["status"] == "{voids.status}", "{amount}"] = 0'
        if lookup := self.lookup:
            cells["merge"] = (
                f'{lookup.file} = pd.read_csv("lists/{lookup.file}.csv")\n'
                f'{frame} = {frame}.merge({lookup.file}, on="{lookup.key}")'
            )
        return cells | {
            "daily": f'daily = {frame}.pivot_table("{amount}", "day", "{group}", aggfunc="sum", fill_value=0)\n'
            "weekly = daily.rolling(7).sum().dropna()\n"
            "ranked = weekly.iloc[-1].sort_values(ascending=False).index",
            "table": 'table = pd.DataFrame({"last_7_days": weekly.iloc[-1], "week_before": weekly.iloc[-8]})\n'
            f'table = table.loc[ranked].round(2)\ntable.to_csv("exports/{self.name}.csv")\ntable',
            "chart": f'ax = weekly[ranked].plot(figsize=(10, 4.5), title="{self.title}, rolling 7 days")\n'
            "for line in ax.lines:\n"
            "    x, y = line.get_xydata()[-1]\n"
            '    ax.annotate(f" ${y:,.0f}", (x, y), color=line.get_color(), fontsize=8, annotation_clip=False)\n'
            'ax.legend(ranked, loc="upper left", fontsize=8)\nax.set(xlabel="", ylabel="Dollars")\n'
            f'plt.savefig("exports/{self.name}.png", dpi=110, bbox_inches="tight")',
        }


def written(cells: dict[str, str]) -> bytes:
    return notebook(*cells.values())


STUDIES = (
    Study(
        "store_regions",
        "Store sales by region",
        people.ANALYST,
        "For Mateo's Monday call with the store managers. Net sales, from the tills' back office.",
        "receipts",
        """SELECT day, store_code, status, count(*) AS receipts, sum(net) AS net_sales
            FROM orders WHERE channel = 'store' GROUP BY ALL""",
        "net_sales",
        "region",
        figures.SALES,
        (("channel", "store"),),
        Lookup("stores", "store_code", "SELECT store_code, name AS store, region FROM stores"),
        Voids("voided", "voided receipts stay in the count for Thandi, but they are not sales"),
    ),
    Study(
        "online_channels",
        "Online sales by channel",
        people.ANALYST,
        "Goes into Elif's trading note. Net sales, without test accounts.",
        "orders",
        """SELECT day, channel, region, if(counts, 'placed', 'cancelled') AS status, count(*) AS orders,
            sum(net) AS net_sales FROM orders WHERE channel <> 'store' AND NOT is_test GROUP BY ALL""",
        "net_sales",
        "channel",
        figures.SALES,
        voids=Voids("cancelled", "the shop exports cancelled and deleted orders at their full value"),
    ),
    Study(
        "ad_platforms",
        "Ad spend by platform",
        people.MARKETING,
        "Pacing for the agency. Kavya set this up, ask her before changing anything.",
        "ads",
        "SELECT day, campaign, clicks, spend FROM ad_spend",
        "spend",
        "platform",
        figures.AD_SPEND,
        lookup=Lookup("campaigns", "campaign", "SELECT campaign, platform FROM campaigns"),
    ),
    Study(
        "refund_categories",
        "Refunds by category",
        people.MERCHANDISER,
        "What comes back, for Rosa and the buyers. Before tax, by the day of the refund.",
        "refunds",
        """SELECT day, refund_id, sku, reason, if(counts, 'paid', 'deleted') AS status, amount FROM refunds""",
        "amount",
        "category",
        figures.REFUNDS,
        lookup=Lookup("products", "sku", "SELECT sku, name, category FROM products"),
        voids=Voids("deleted", "entered by mistake and deleted, so nothing was paid"),
    ),
)
