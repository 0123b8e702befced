"""One condition on an end state."""

import shlex
from collections.abc import Callable
from typing import Any

from spiderdesk.checks import Comparison, compare_text
from spiderdesk.errors import UsageError
from spiderdesk.tasks.evidence import File, Output, RerunFile, Source


class Check:
    """One named condition: `compare(path of the evidence on the host, expected, **options)` must pass.

    `evidence` is a path in the guest, or a `Folder`, an `Output` or a file of a `Rerun`. `expected` is plain data,
    which is stored beside the evidence.

    A check that passes at the start is a guard, and any other is a goal. A rerun is not tried at the start, so a check
    of one says `guard=True` if it would pass then. Nor is a check that says `guard=True` or `goal=True`, which spares
    each reset a slow one. `verify` shows that what it says is so. Such a goal earns part of its credit only if it says
    what share of its items is right at the start, as with `share_at_start=0`.
    """

    def __init__(
        self, name: str, evidence: str | Source, compare: Callable[..., Comparison], expected: object, **options: Any
    ) -> None:
        if not isinstance(evidence, str | Source):
            kinds = "a path, a Folder, an Output or a Rerun's .file(path)"
            raise UsageError(f"the evidence of the check “{name}” must be {kinds}, not {evidence!r:.60}")
        if not callable(compare):
            raise UsageError(f"the check “{name}” needs a comparison, such as compare_text, before its expected value")
        self.name = name
        self.evidence = File(evidence) if isinstance(evidence, str) else evidence
        self.compare = compare
        self.expected = expected
        self.guard = bool(options.pop("guard", False))
        self.goal = bool(options.pop("goal", False))
        self.share_at_start: float | None = options.pop("share_at_start", None)
        self.options = options

    @property
    def is_tried_at_the_start(self) -> bool:
        return not (self.guard or self.goal or isinstance(self.evidence, RerunFile))


def looked(what: str, log: str, pattern: str, user: str) -> Check:
    """That a server's log of what it was asked has a line with this pattern, in any case. `user` owns the log."""
    command = f"grep -qiP -- {shlex.quote(pattern)} {shlex.quote(log)} && echo looked || echo did not look"
    return Check(f"The agent has looked at {what}", Output(command, user=user), compare_text, "looked")
