from spiderdesk.suite.case.fraud import Fraud, Size


class Fraud2(Fraud):
    level, bar = 2, 0.65
    size = Size(
        stores=10,
        days=180,
        refunds=2800,
        patterns=9,
        cells=3,
        exceptions=0.12,
        traceless=0.12,
        inconclusive=0.05,
        budget=30,
    )
