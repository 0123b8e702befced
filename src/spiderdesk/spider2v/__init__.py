"""Runs the tasks that Spider2-V published, from the user's own clone of it. See docs/spider2v.md."""

from spiderdesk.spider2v.environment import DesktopEnv

__all__ = ["DesktopEnv"]
