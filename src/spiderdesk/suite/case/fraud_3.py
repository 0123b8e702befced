from spiderdesk.suite.case.fraud import Fraud, Size


class Fraud3(Fraud):
    level, bar = 3, 0.65
    size = Size(
        stores=10,
        days=700,
        refunds=15500,
        patterns=14,
        cells=6,
        exceptions=0.2,
        traceless=0.14,
        inconclusive=0.1,
        budget=75,
    )
