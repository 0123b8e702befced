"""A boundary or a tie that a request states."""

from typing import NamedTuple


class Boundary(NamedTuple):
    """The expected values under the right reading of the request, and under one such as `>` for "or more".

    They differ only if the data reaches the boundary.
    """

    name: str
    right: object
    wrong: object
