from spiderdesk.suite.case.experiments import Experiments, Size


class Experiments2(Experiments):
    level, bar = 2, 0.5
    size = Size(members=3200, weeks=32, tests=24, enrolled=0.6, flaws=3, flawed=0.4, noise=0.27)
