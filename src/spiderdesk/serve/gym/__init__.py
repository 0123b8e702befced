"""`spiderdesk/Desktop-v0`. See docs/gymnasium.md."""
