from spiderdesk.suite.case.experiments import Experiments, Size


class Experiments3(Experiments):
    level, bar = 3, 0.55
    size = Size(members=10000, weeks=52, tests=60, enrolled=0.35, flaws=4, flawed=0.35, noise=0.3)
