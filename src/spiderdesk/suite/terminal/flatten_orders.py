from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, csv_file, json_lines
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Boundary, Check, Folder, Rerun, Solution, Task, alternative, near_miss

FEED, SCRIPT, TABLE = "~/feed/orders.jsonl", "~/feed/flatten.sh", "~/feed/lines.csv"
COLUMNS = {
    "order_id": "$o.id",
    "customer": "$o.customer.name",
    "sku": ".sku",
    "quantity": ".quantity",
    "coupon": "$o.coupon.code",
}
FLAGS = ("test", "is_test", "test_order", "test_mode")


def feed(company: Company, flag: str) -> list[dict[str, Any]]:
    """One name has quotes, one order repeats its items, one has none, and one has a null coupon. The last is real."""
    draw = company.random("feed")
    orders: list[dict[str, Any]] = []
    for order in company.orders(150):
        surname_first = ", ".join(draw.choice(company.customers).name.split()[::-1])
        items = [
            {"sku": each.sku, "quantity": draw.randint(1, 4)}
            for each in draw.sample(company.products, draw.randint(1, 3))
        ]
        coupon = {"coupon": {"code": f"SAVE{draw.choice((5, 10, 20))}"}} if draw.random() < 0.3 else {}
        test = ({flag: True}, *[{flag: False}] * 3, *[{}] * 6)[order.order_id % 10]
        orders.append({"id": order.order_id, "customer": {"name": surname_first}, "items": items, **coupon, **test})
    real = [order for order in orders if not order.get(flag)]
    real[3]["customer"]["name"] = f'{draw.choice(company.customers).name} "Trail Testers" c\\o Depot'
    real[5]["items"] *= 2
    real[7]["items"] = []
    real[9]["coupon"] = None
    return orders[: orders.index(real[-1]) + 1]


def as_sent(orders: list[dict[str, Any]]) -> bytes:
    """The last line has no line end."""
    return json_lines(orders).removesuffix(b"\n")


def lines(orders: list[dict[str, Any]], flag: str) -> list[dict[str, object]]:
    return [
        {
            "order_id": order["id"],
            "customer": order["customer"]["name"],
            **item,
            "coupon": (order.get("coupon") or {}).get("code"),
        }
        for order in orders
        for item in order["items"]
        if not order.get(flag)
    ]


class FlattenOrders(Task):
    category, interface, apps = "transformation", "cli", ("terminal",)
    version = 2

    def prepare(self) -> None:
        self.columns, self.flag = self.random.sample(list(COLUMNS), len(COLUMNS)), self.random.choice(FLAGS)
        self.orders = feed(self.company, self.flag)
        self.lines = [{name: row[name] for name in self.columns} for row in lines(self.orders, self.flag)]
        self.rows = f". as $o | .items[] | [{', '.join(COLUMNS[name] for name in self.columns)}]"
        self.real_rows = f"select(.{self.flag} | not) | {self.rows}"

    def script(self, rows: str) -> str:
        return f"echo {','.join(self.columns)}\njq -r '{rows}' \"$1\"\n"

    def request(self) -> str:
        return f"""
            A marketplace sends us its orders as nested JSON Lines, as in {FEED}, and the warehouse loads only CSV.
            Write a script, {SCRIPT}, such that `bash flatten.sh FILE` prints comma-separated text for any such file: a
            header, then one row for each item of each order, with the columns {", ".join(self.columns)}, in that order.
            The customer is the name, and the coupon is the code, or empty if there is none. Orders that are flagged as
            tests must be left out.

            Then save its output for the current file as {TABLE}, and keep that current file as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(FEED, as_sent(self.orders))
        desktop.open("~/feed", app="terminal")

    def solution(self) -> Solution:
        header, body = self.script(f"{self.real_rows} | @csv").splitlines()
        return {
            "Learn the feed's shape": [
                command("Look at one order with jq", "head -1 orders.jsonl | jq ."),
                command("See which fields only some orders have", "jq -r 'keys[]' orders.jsonl | sort | uniq -c"),
                command("See how tests are flagged", f"jq .{self.flag} orders.jsonl | sort | uniq -c"),
            ],
            "Write the script": [
                command("Start the script with a line that prints the header", f"echo '{header}' > flatten.sh"),
                command(
                    "Add a jq command that skips the tests and gives each item to @csv",
                    f"cat >> flatten.sh <<'END'\n{body}\nEND",
                ),
            ],
            "Run it": [
                command(
                    "Run the script on the current file, and save its output",
                    "bash flatten.sh orders.jsonl > lines.csv",
                )
            ],
        }

    def boundaries(self) -> Iterable[Boundary]:
        unflagged = [order for order in self.orders if self.flag not in order]
        yield Boundary("a flag that is false", lines(self.orders, self.flag), lines(unflagged, self.flag))
        yield Boundary("a test", lines(self.orders, self.flag), lines(self.orders, "no flag"))
        yield Boundary("an order with no coupon", self.lines, [row for row in self.lines if row["coupon"]])

    def may_change(self) -> Iterable[str]:
        return [SCRIPT, TABLE]

    def checks(self) -> Iterable[Check]:
        unseen = feed(self.unseen, self.flag)
        files = {"~/next week.jsonl": as_sent(unseen)}
        rerun = Rerun("cd ~/feed && bash flatten.sh ~/'next week.jsonl' > ~/next.csv", [Folder("~/feed")], files)
        others = [{name: row[name] for name in self.columns} for row in lines(unseen, self.flag)]
        loaded: dict[str, Any] = {"format": "csv", "ordered_columns": True, "strict": True}
        yield Check("The table has every real order's items", TABLE, compare_tables, self.lines, **loaded)
        yield Check("The script converts another file", rerun.file("~/next.csv"), compare_tables, others, **loaded)

    def convert_with(self, desktop: Desktop, source: str) -> None:
        desktop.write(SCRIPT, source)
        shell(desktop, f"bash {SCRIPT} {FEED} > {TABLE}")

    @near_miss
    def keeps_the_tests(self, desktop: Desktop) -> None:
        self.convert_with(desktop, self.script(f"{self.rows} | @csv"))

    @near_miss
    def does_not_quote_names(self, desktop: Desktop) -> None:
        self.convert_with(desktop, self.script(f'{self.real_rows} | join(",")'))

    @near_miss
    def does_not_double_the_quotes_in_a_name(self, desktop: Desktop) -> None:
        self.convert_with(desktop, self.script(rf'{self.real_rows} | map("\"\(. // "")\"") | join(",")'))

    @near_miss
    def separates_with_tabs(self, desktop: Desktop) -> None:
        self.convert_with(desktop, self.script(f"{self.real_rows} | @tsv").replace("\n", " | tr , '\\t'\n", 1))

    @near_miss
    def pastes_the_answer(self, desktop: Desktop) -> None:
        self.convert_with(desktop, f"cat <<'END'\n{csv_file(self.lines).decode()}END\n")

    @alternative
    def calls_a_python_file_beside_it(self, desktop: Desktop) -> None:
        program = f"""import csv, json, sys
out = csv.DictWriter(sys.stdout, {self.columns})
out.writeheader()
for o in map(json.loads, open(sys.argv[1])):
    code = (o.get("coupon") or {{}}).get("code")
    for i in [] if o.get("{self.flag}") else o["items"]:
        out.writerow(dict(i, order_id=o["id"], customer=o["customer"]["name"], coupon=code))
"""
        desktop.write("~/feed/flatten.py", program)
        self.convert_with(desktop, 'python3 "$(dirname "$0")/flatten.py" "$1"')
