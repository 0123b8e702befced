from spiderdesk.suite.case.audit import Audit, Size


class Audit3(Audit):
    level, size = 3, Size(stores=10, lines=30, errors=84, decisions=420)
