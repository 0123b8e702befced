"""Packs a run into one file, and checks a run that someone else made. See docs/checking-results.md."""
