from spiderdesk.suite.case.fraud import Fraud, Size


class Fraud3(Fraud):
    level, bar, version = 3, 0.65, 2
    size = Size(
        stores=10,
        days=700,
        refunds=15500,
        patterns=16,
        cells=8,
        exceptions=0.3,
        traceless=0.04,
        inconclusive=0.1,
        budget=60,
    )
