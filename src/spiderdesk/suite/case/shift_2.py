from spiderdesk.suite.case.shift import Shift, Size


class Shift2(Shift):
    level = 2
    arriving = ("retracted", "deployed")
    size = Size(hours=4, formats=3, files=1, settings=1, models=1, arriving=arriving, stops=1, noise=4, paged=1)
