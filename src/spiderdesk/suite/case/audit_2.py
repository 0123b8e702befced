from spiderdesk.suite.case.audit import Audit, Size


class Audit2(Audit):
    level, size = 2, Size(stores=10, lines=6, errors=16, decisions=70)
