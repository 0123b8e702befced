from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.world import figures
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import constants


def place(model: str, first: str, key: str, whole_key: str, source: str) -> Place:
    """`first` is the model's first column. `source` are the rows that it should have."""
    return Place(
        model,
        f"select\n    {first}",
        f"select distinct on ({key})\n    {first}",
        f"select distinct on ({whole_key})\n    {first}",
        f"(select count(*) from {source}) - (select count(*) from staging.{model})",
        fix=(f" distinct on ({key})", ""),
    )


class ReusedKeys(ModelFault):
    """A staging model removes duplicates by a key that different records share."""

    probing = "With psql, compare the staging models' counts with their sources'"
    fixing = "Keep each record"
    places = (
        place("stg_feeds__deliveries", "supplier_code", "delivery_no", "delivery_no, sku", "raw_feeds.deliveries"),
        place(
            "stg_feeds__till_lines",
            "store_code ||",
            "store_code, receipt_no",
            "store_code, receipt_no, line_no",
            "raw_feeds.till_lines where status = 'sold'",
        ),
        place(
            "stg_shop__payments", "payment_id", "order_id", "payment_id", "raw_shop.payments where status = 'captured'"
        ),
        place("stg_shop__refunds", "refund_id", "order_id", "refund_id", "raw_shop.refunds where deleted_at is null"),
    )

    def figure(self) -> Figure:
        week, table = self.spoiled_week(), self.place.model.partition("__")[2]
        if table == "deliveries":
            return figures.PURCHASES.of(*week, supplier_code=self.random.choice(constants.SUPPLIERS).supplier_code)
        if table == "till_lines":
            return figures.STORE_SALES.of(*week, store_code=self.random.choice(constants.STORES).store_code)
        return (figures.PAYMENTS if table == "payments" else figures.REFUNDS).of(*week)


class ReusedKeysIncident(Incident):
    fault_type = ReusedKeys
