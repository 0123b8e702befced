from spiderdesk.suite.case.legacy import Legacy, Size


class Legacy1(Legacy):
    level = 1
    size = Size(quotes=4000, rules=(4, 1, 0), rate_changes=0, overridden=0.01, roundings=1, has_minimum=False)
