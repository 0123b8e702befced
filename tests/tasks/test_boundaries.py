"""Run as a script, it tries the templates that are named: `python tests/tasks/test_boundaries.py dbt`."""

import sys

import pytest

from spiderdesk.tasks.suite import Suite

SUITE = Suite()
SEEDS = range(200)


def unreached(task_id):
    if not SUITE.load(task_id).defines_method("boundaries"):
        return {}
    missed = {}
    for seed in SEEDS:
        for boundary in SUITE.load(task_id, seed).boundaries():
            if boundary.right == boundary.wrong:
                missed.setdefault(boundary.name, []).append(seed)
    return missed


@pytest.mark.slow
@pytest.mark.parametrize("task_id", SUITE.select())
def test_the_data_reaches_every_stated_boundary_on_200_seeds(task_id):
    assert unreached(task_id) == {}


if __name__ == "__main__":
    for each in SUITE.select(sys.argv[1:]):
        print(each, unreached(each) or "ok")
