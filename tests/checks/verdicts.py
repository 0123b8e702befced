"""Assertions on a comparison that show its reason, and enforce one standard for every failure."""


def assert_fails(comparison, *parts):
    assert not comparison.passed
    assert all(part in comparison.reason for part in ("expected", "found", *parts)), comparison.reason
    assert len(comparison.reason) <= 1000


def assert_passes(comparison):
    assert comparison.passed, comparison.reason
