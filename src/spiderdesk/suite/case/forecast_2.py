from spiderdesk.suite.case.forecast import Extent, Forecast


class Forecast2(Forecast):
    level, effects, bar = 2, 5, 0.6
    extent = Extent(stores=10, groups=6, ahead=8, noise=0.18, usual_units=14)
