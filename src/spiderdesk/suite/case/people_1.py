from spiderdesk.suite.case.people import People, Size


class People1(People):
    level, size, bar = 1, Size(people=150, noise=0.5, quirks=1), 0.6
