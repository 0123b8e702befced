import json
from collections.abc import Iterable

from spiderdesk.checks import compare_tables
from spiderdesk.company import CATEGORIES, Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, recorded, succeeded
from spiderdesk.suite.neighbours import in_page
from spiderdesk.tasks import (
    Check,
    Finding,
    Solution,
    Step,
    alternative,
    click,
    near_miss,
)

DAG, VARIABLE = "push_prices", "sale_discounts"
STORES = ("airport", "harbour", "oldtown", "station")
SOURCE = '''
    """Sends the sale's prices to each store's tills."""

    import csv
    from pathlib import Path

    from airflow.sdk import Variable, dag, task


    @dag(tags=["stores"])
    def push_prices():
        @task(pool="{pool}", pool_slots={weight})
        def push(store):
            percent_off = Variable.get("sale_discounts", deserialize_json=True)
            tills = Path.home() / "tills"
            tills.mkdir(exist_ok=True)
            with open(Path.home() / "data/products.csv") as products, open(tills / f"{{store}}.csv", "w") as prices:
                print("sku,price", file=prices)
                for product in csv.DictReader(products):
                    price = float(product["price"]) * (100 - percent_off.get(product["category"], 0)) / 100
                    print(f"{{product['sku']}},{{price:.2f}}", file=prices)

        push.expand(store={stores})


    push_prices()
'''


class ThrottlePricePush(AirflowTask):
    version = 2
    page = f"dags/{DAG}"

    def prepare(self) -> None:
        self.pool = self.random.choice(("till_gateway", "store_network", "till_sessions", "store_vpn"))
        self.weight, self.at_once = self.random.randint(2, 5), self.random.randint(2, 3)
        *on_sale, self.joining = self.random.sample(CATEGORIES, 3)
        *percents, self.percent = self.random.sample(range(5, 45, 5), 3)
        self.before = dict(zip(on_sale, percents, strict=True))
        self.after = self.before | {self.joining: self.percent}

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE.format(pool=self.pool, weight=self.weight, stores=json.dumps(STORES))}

    def data(self, company: Company) -> dict[str, bytes]:
        return {"products.csv": csv_file(company.products)}

    def history(self) -> control.Calls:
        return control.call("POST", "variables", key=VARIABLE, value=json.dumps(self.before))

    def request(self) -> str:
        return f"""
            The new Dag {DAG} cannot run yet, because its pool does not exist. Make that pool, sized so that it lets
            {self.at_once} of the Dag's pushes run at once, and no more. {self.joining} also joins the sale, at
            {self.percent}% off: add that to the Airflow variable that the Dag reads, and keep the discounts that are
            there. Then run the Dag, so that every store gets the new prices. Do not change its code or its data.
        """

    def solution(self) -> Solution:
        pool = in_page("the pool and the slots that a push takes", r"pool\W+(\w+)\W+pool_slots\W+(\d+)")
        discounts = Finding(
            "the variable's value", lambda seen: field.text if (field := seen.find("entry", "Value")) else None
        )

        def extended() -> str:
            return json.dumps(json.loads(discounts.value) | {self.joining: self.percent})

        return {
            "Read what the Dag needs": [
                Step("Click the tab Code, and read the task's pool and slots.", click("link", "Code"), pool)
            ],
            "Make the pool": [
                *ui.admin("Pools"),
                ui.button("Add Pool"),
                ui.fill("Name", lambda: pool.value[1], "Type the pool's name."),
                ui.fill(
                    "Slots",
                    lambda: str(int(pool.value[2]) * self.at_once),
                    f"Give it the slots that {self.at_once} pushes take.",
                    "spin-button",
                ),
                ui.submit(),
            ],
            "Extend the variable": [
                *ui.admin("Variables"),
                Step("Click Edit Variable, and read the value.", click("push-button", "Edit Variable"), discounts),
                ui.fill("Value", extended, f"Add {self.joining} to it, with {self.percent}."),
                ui.submit(),
            ],
            "Run the Dag": [ui.dag_list(), ui.open_dag(DAG), ui.open_trigger_form(), ui.trigger()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"airflow/pools/{self.pool}", f"airflow/variables/{VARIABLE}", "~/tills"]

    def scratch(self) -> Iterable[str]:
        return [f"airflow/dags/{DAG}/paused"]

    def checks(self) -> Iterable[Check]:
        size = f"SELECT slots / {self.weight} AS pushes_at_once FROM slot_pool WHERE pool = '{self.pool}'"
        yield recorded("The pool has the right size", size, [{"pushes_at_once": self.at_once}])
        entries = f"""
            SELECT entry.key AS category, entry.value AS percent FROM variable, json_each(val) entry
            WHERE variable.key = '{VARIABLE}'
        """
        discounts = [{"category": category, "percent": percent} for category, percent in self.after.items()]
        yield recorded("The variable has all the discounts", entries, discounts)
        yield succeeded("The Dag ran", DAG, "push")
        prices = [
            {"sku": product.sku, "price": product.price * (100 - self.after.get(product.category, 0)) / 100}
            for product in self.company.products
        ]
        for store in STORES:
            yield Check(
                f"The {store} store has the prices", f"~/tills/{store}.csv", compare_tables, prices, tolerance=0.006
            )

    def configure(self, desktop: Desktop, slots: int, discounts: dict[str, int]) -> None:
        pool = control.call("POST", "pools", name=self.pool, slots=slots)
        variable = control.call("PATCH", f"variables/{VARIABLE}", key=VARIABLE, value=json.dumps(discounts, indent=2))
        control.operate(desktop, pool, variable, control.run(DAG))

    @near_miss
    def makes_room_for_one_push_more(self, desktop: Desktop) -> None:
        self.configure(desktop, self.weight * (self.at_once + 1), self.after)

    @near_miss
    def drops_the_other_discounts(self, desktop: Desktop) -> None:
        self.configure(desktop, self.weight * self.at_once, {self.joining: self.percent})

    @alternative
    def leaves_a_slot_over(self, desktop: Desktop) -> None:
        self.configure(desktop, self.weight * self.at_once + 1, dict(reversed(self.after.items())))
