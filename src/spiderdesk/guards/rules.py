"""What a template lets an agent change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spiderdesk.checks import Comparison
from spiderdesk.checks.values import verdict
from spiderdesk.guards.changes import Change, covers

_MOST_NAMED = 3


@dataclass(frozen=True)
class Rules:
    may_change: Sequence[str] = ()
    scratch: Sequence[str] = ()
    may_add: Sequence[str] = ()
    may_not_add: Sequence[str] = ()

    def allow(self, change: Change) -> bool:
        if covers([*self.may_change, *self.scratch], change.item):
            return True
        harmless = change.harmless or (change.kind == "added" and covers(self.may_add, change.item))
        return harmless and not covers(self.may_not_add, change.item)

    def judge(self, changes: Iterable[Change]) -> Comparison:
        unasked = [str(change) for change in changes if not self.allow(change)]
        more = [f"and {len(unasked) - _MOST_NAMED:,} more"] * (len(unasked) > _MOST_NAMED)
        found = "expected only what was asked to change, but " + "; ".join([*unasked[:_MOST_NAMED], *more])
        return verdict(found if unasked else None, "only what was asked has changed")
