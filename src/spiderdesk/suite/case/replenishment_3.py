from spiderdesk.suite.case.replenishment import Extent, Replenishment


class Replenishment3(Replenishment):
    level, effects, bar = 3, 8, 0.5
    extent = Extent(stores=10, groups=15, ahead=10, noise=0.2, usual_units=18)
