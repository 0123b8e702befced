from spiderdesk.suite.case.tuning import Size, Tuning


class Tuning2(Tuning):
    level, bar = 2, 0.5
    size = Size(
        days=56, tables=("orders", "lines", "parcels", "payments"), shapes=12, logged=4000, unseen=150, budget_mb=15
    )
