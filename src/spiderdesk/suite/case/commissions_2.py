from spiderdesk.suite.case.commissions import Commissions, Size


class Commissions2(Commissions):
    level, size = 2, Size(partners=60, rules=8, amendments=8, threads=240)
