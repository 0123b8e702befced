from spiderdesk.suite.case.invoices import Invoices, Size


class Invoices2(Invoices):
    level, size = 2, Size(scans=50, most_lines=6, wear=0.8)
