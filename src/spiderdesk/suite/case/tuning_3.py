from spiderdesk.suite.case.tuning import Size, Tuning


class Tuning3(Tuning):
    level, bar = 3, 0.45
    size = Size(
        days=400, tables=("orders", "lines", "parcels", "payments"), shapes=60, logged=20_000, unseen=300, budget_mb=88
    )
