from spiderdesk.suite.case.audit import Audit, Size


class Audit1(Audit):
    level, size = 1, Size(stores=2, lines=2, errors=4, decisions=6)
