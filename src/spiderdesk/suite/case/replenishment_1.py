from spiderdesk.suite.case.replenishment import Extent, Replenishment


class Replenishment1(Replenishment):
    level, effects, bar = 1, 3, 0.35
    extent = Extent(stores=2, groups=5, ahead=7, noise=0.1, usual_units=40)
