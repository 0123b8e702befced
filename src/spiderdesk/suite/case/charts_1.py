from spiderdesk.suite.case.charts import Charts, Size


class Charts1(Charts):
    level, size, bar = 1, Size(stores=2, quarters=2, harder_kinds=0, wear=0.25), 0.5
