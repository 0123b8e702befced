"""JupyterLab's driver: steps in its page, and reruns of a saved notebook to judge it."""

from spiderdesk.suite.jupyter._reruns import (
    FIGURES,
    RUN_AND_SAVE,
    compare_last_chart,
    compare_redrawn,
    redrawn,
    rerun,
    run_again,
    was_run,
    write_executed,
)
from spiderdesk.suite.jupyter._steps import finished, restart_and_run_all, retype, run_cell, save

__all__ = [
    "FIGURES",
    "RUN_AND_SAVE",
    "compare_last_chart",
    "compare_redrawn",
    "finished",
    "redrawn",
    "rerun",
    "restart_and_run_all",
    "retype",
    "run_again",
    "run_cell",
    "save",
    "was_run",
    "write_executed",
]
