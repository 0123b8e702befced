from spiderdesk.suite.case.shift import Shift, Size


class Shift1(Shift):
    level = 1
    size = Size(hours=2, formats=1, files=1, settings=0, models=0, arriving=("retracted",), stops=0, noise=0, paged=1)
