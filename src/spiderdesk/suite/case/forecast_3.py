from spiderdesk.suite.case.forecast import Extent, Forecast


class Forecast3(Forecast):
    level, effects, bar = 3, 6, 0.65
    extent = Extent(stores=10, groups=30, ahead=8, noise=0.25, usual_units=10)
