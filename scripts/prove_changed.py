"""Proves the templates of some applications whose files differ from a git revision. `make prove-changed` runs it.

A template whose own file changed gets every claim. One that only rests on a changed file, such as its application's
driver, gets its solution's claim, so that one edit to a shared file does not take CI an hour.
"""

import argparse
import subprocess
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.fingerprint import files_of


def changed_files(root: Path, base: str | None) -> set[Path]:
    """Committed or not. With no base, since the branch left its upstream or `main`, or else in the last commit."""

    def git(*words: str, check: bool = False) -> str:
        return subprocess.run(["git", *words], cwd=root, stdout=subprocess.PIPE, text=True, check=check).stdout.strip()

    if not base:
        known = (name for name in ("origin/main", "main", "HEAD~") if git("rev-parse", "--quiet", "--verify", name))
        forks = (git("merge-base", name, "HEAD") for name in known)
        base = next((fork for fork in forks if fork not in ("", git("rev-parse", "HEAD"))), "HEAD")
    listed = [git("diff", "--name-only", "-z", base, "--", check=True), git("ls-files", "-oz", "--exclude-standard")]
    return {root / name for names in listed for name in names.split("\0") if name}


def affected(suite: Suite, apps: Sequence[str], changed: Collection[Path]) -> tuple[list[str], list[str]]:
    """Of the templates that need no other application: those that changed, and those that rest on a change."""
    tasks = [task for task in map(suite.load, suite.select(apps)) if set(task.app_names()) <= set(apps)]
    edited = [task.id for task in tasks if suite.files[task.id] in changed]
    return edited, [
        task.id for task in tasks if task.id not in edited and not files_of(suite, task).isdisjoint(changed)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="+")
    parser.add_argument("--base")
    given, root = parser.parse_args(), Path(__file__).resolve().parent.parent
    if not (root / ".git").exists():
        print("This is no git checkout, so no template counts as changed.")
        return 0
    edited, resting = affected(Suite(), given.apps, changed_files(root, given.base))
    print(f"Templates that changed: {len(edited)}. Others that rest on a changed file: {len(resting)}.", flush=True)
    verify = [sys.executable, "-m", "spiderdesk", "verify"]
    commands = [[*verify, *ids, *only] for ids, only in ((edited, []), (resting, ["--only", "solution"])) if ids]
    return max(map(subprocess.call, commands), default=0)


if __name__ == "__main__":
    sys.exit(main())
