"""A live desktop in a person's browser: `play`, and `run --watch`. See docs/viewer.md."""
