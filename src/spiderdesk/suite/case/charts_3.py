from spiderdesk.suite.case.charts import Charts, Size


class Charts3(Charts):
    level, size, bar = 3, Size(stores=10, quarters=16, harder_kinds=5, wear=1), 0.6
