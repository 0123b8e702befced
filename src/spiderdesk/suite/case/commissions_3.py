from spiderdesk.suite.case.commissions import Commissions, Size


class Commissions3(Commissions):
    level, size = 3, Size(partners=320, rules=9, amendments=30, threads=1400)
