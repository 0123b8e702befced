from spiderdesk.suite.case.experiments import Experiments, Size


class Experiments1(Experiments):
    level, bar = 1, 0.45
    size = Size(members=2000, weeks=20, tests=12, enrolled=0.7, flaws=2, flawed=0.4, noise=0.2)
