from spiderdesk.suite.case.people import People, Size


class People3(People):
    level, size, bar = 3, Size(people=70_000, noise=2, quirks=7), 0.65
    version = 2
