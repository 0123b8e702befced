from spiderdesk.suite.case.commissions import Commissions, Size


class Commissions1(Commissions):
    level, size = 1, Size(partners=8, rules=2, amendments=2, threads=18, tangled=False)
