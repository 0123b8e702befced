from spiderdesk.suite.case.charts import Charts, Size


class Charts2(Charts):
    level, size, bar = 2, Size(stores=4, quarters=8, harder_kinds=4, wear=0.6), 0.6
