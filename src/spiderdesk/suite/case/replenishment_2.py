from spiderdesk.suite.case.replenishment import Extent, Replenishment


class Replenishment2(Replenishment):
    level, effects, bar = 2, 6, 0.45
    extent = Extent(stores=6, groups=5, ahead=8, noise=0.15, usual_units=24)
