from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._models import ModelFault, Place
from spiderdesk.world import figures
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import constants

ONLINE = "where orders.status <> 'cancelled'"
PAYMENTS = "join {{ ref('stg_shop__payments') }} as payments on payments.order_id = orders.order_id"
PAID = "and exists (select from {{ ref('stg_shop__payments') }} as paid where paid.order_id = orders.order_id)"


class FannedOutJoin(ModelFault):
    """A join is on a key that the other side does not have just once, so it multiplies rows."""

    probing = "With psql, look for keys that a model has more than once"
    fixing = "Make the join give one row for each"
    places = (
        Place(
            "int_online_orders",
            ONLINE,
            f"{PAYMENTS}\n{ONLINE}",
            f"{ONLINE} {PAID}",
            "select count(*) - count(distinct order_id) from intermediate.int_online_orders",
            fix=(PAYMENTS, ""),
        ),
        Place(
            "fct_refunds",
            "lines.line_id = refunds.line_id",
            "lines.order_id = refunds.order_id",
            "lines.order_id = refunds.order_id and lines.line_id = refunds.line_id",
            "select count(*) - count(distinct refund_id) from core.fct_refunds",
        ),
        Place(
            "fct_deliveries",
            "rates.currency = deliveries.currency and rates.day = deliveries.day",
            "rates.day = deliveries.day",
            "(rates.day, rates.currency) = (deliveries.day, deliveries.currency)",
            "select count(*) - count(distinct (delivery_no, sku)) from core.fct_deliveries",
        ),
    )

    def figure(self) -> Figure:
        week = self.spoiled_week()
        if self.place.model == "fct_deliveries":
            supplier = self.random.choice([each for each in constants.SUPPLIERS if each.weekday < 5])
            return figures.PURCHASES.of(*week, supplier_code=supplier.supplier_code)
        measure = figures.REFUNDS if self.place.model == "fct_refunds" else figures.SALES
        return measure.of(*week, channel=self.random.choice(("web", "app", "marketplace")))


class FannedOutJoinIncident(Incident):
    fault_type = FannedOutJoin
