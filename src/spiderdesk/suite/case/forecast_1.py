from spiderdesk.suite.case.forecast import Extent, Forecast


class Forecast1(Forecast):
    level, effects, bar = 1, 3, 0.4
    extent = Extent(stores=3, groups=2, ahead=6, noise=0.1, usual_units=40)
