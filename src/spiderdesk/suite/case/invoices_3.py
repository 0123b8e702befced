from spiderdesk.suite.case.invoices import Invoices, Size


class Invoices3(Invoices):
    level, size = 3, Size(scans=250, most_lines=7, wear=1.5)
