from spiderdesk.suite.case.fraud import Fraud, Size


class Fraud1(Fraud):
    level, bar = 1, 0.65
    size = Size(
        stores=3, days=120, refunds=400, patterns=5, cells=1, exceptions=0, traceless=0.08, inconclusive=0, budget=12
    )
