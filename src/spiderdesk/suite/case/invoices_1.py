from spiderdesk.suite.case.invoices import Invoices, Size


class Invoices1(Invoices):
    level, size = 1, Size(scans=8, most_lines=3, wear=0.25, is_plain=True)
