"""Tasks that are a folder with a task.toml, and no Python. See docs/task-folders.md."""
