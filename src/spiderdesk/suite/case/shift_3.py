from spiderdesk.suite.case.shift import Shift, Size


class Shift3(Shift):
    level = 3
    arriving = ("retracted",) * 4 + ("late", "misdated", "deployed") * 2
    size = Size(hours=6, formats=17, files=8, settings=3, models=4, arriving=arriving, stops=6, noise=24, paged=0.6)
