from spiderdesk.suite.case.people import People, Size


class People2(People):
    level, size, bar = 2, Size(people=14_000, noise=1, quirks=3), 0.75
