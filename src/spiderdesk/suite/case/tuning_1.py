from spiderdesk.suite.case.tuning import Size, Tuning


class Tuning1(Tuning):
    level, bar = 1, 0.5
    size = Size(days=21, tables=("orders", "lines"), shapes=4, logged=200, unseen=60, budget_mb=5)
