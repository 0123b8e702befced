from spiderdesk.suite.case.legacy import Legacy, Size


class Legacy3(Legacy):
    level = 3
    size = Size(quotes=240_000, rules=(11, 40, 35), rate_changes=10, overridden=0.05, roundings=2)
