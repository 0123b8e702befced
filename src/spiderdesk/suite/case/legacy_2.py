from spiderdesk.suite.case.legacy import Legacy, Size


class Legacy2(Legacy):
    level = 2
    size = Size(quotes=40_000, rules=(9, 11, 2), rate_changes=4, overridden=0.02, roundings=2)
