"""One look at the screen, in each of the forms that an agent may be given."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from spiderdesk.errors import UsageError
from spiderdesk.observation.elements import Element
from spiderdesk.observation.table import Table, element_table

DEFAULT_TOKENS = 5000
_PARTIAL = "# The list is partial: an application did not answer in time."
_UNSETTLED = "# The screen was still changing. WAIT shows the rest."


@dataclass(frozen=True)
class Observation:
    screenshot: bytes = field(repr=False)
    """A PNG, with the cursor."""
    elements: list[Element] = field(repr=False)
    """What can be seen, front window first. An element's mark is its place in this list, counted from 1."""
    partial: bool = False
    """Whether elements are missing because an application did not answer in time."""
    settled: bool = True
    """False if the screen was still changing, or an application was still taking in input, when it was taken."""
    text: str | None = None
    """In the shell track, which has no screenshot and no elements: what the last turn printed, and its errors."""

    def table(self, max_tokens: int | None = DEFAULT_TOKENS, marks: bool = True) -> str:
        """The elements as tab-separated rows, cut at a row's end to fit `max_tokens`. `marks` adds their numbers.

        In the shell track it is `text`.
        """
        return self._table(max_tokens, marks).text if self.text is None else self.text

    def find_all(
        self, role: str = "*", name: str = "*", *, text: str = "*", window: str = "*", state: str | None = None
    ) -> list[Element]:
        """The elements that match, in order. Each text is a whole, case-sensitive pattern, as for `fnmatch`.

        A disabled element matches only `state="disabled"`, so to wait for a control is to wait until it can be used.
        """
        return [
            element
            for element in self.elements
            if fnmatchcase(element.role, role)
            and fnmatchcase(element.name, name)
            and fnmatchcase(element.text, text)
            and fnmatchcase(element.window, window)
            and (state is None or state in element.states)
            and element.disabled == (state == "disabled")
        ]

    def find(
        self, role: str = "*", name: str = "*", *, text: str = "*", window: str = "*", state: str | None = None
    ) -> Element | None:
        """The first of `find_all`, or None."""
        return next(iter(self.find_all(role, name, text=text, window=window, state=state)), None)

    def marked(self, max_tokens: int | None = DEFAULT_TOKENS) -> bytes:
        """The screenshot as a PNG, with numbered boxes. It has no number that `table(max_tokens)` lacks."""
        from spiderdesk.observation.marks import draw_marks

        if not self.screenshot:
            raise UsageError("this observation has no screenshot to mark")
        if max_tokens not in self._pictures:
            listed = {mark: self.elements[mark - 1] for mark in sorted(self._table(max_tokens, True).marks)}
            self._pictures[max_tokens] = draw_marks(self.screenshot, listed)
        return self._pictures[max_tokens]

    def _table(self, max_tokens: int | None, marks: bool) -> Table:
        if (max_tokens, marks) not in self._tables:
            notes = [_PARTIAL] * self.partial + [_UNSETTLED] * (not self.settled)
            self._tables[max_tokens, marks] = element_table(self.elements, notes, max_tokens, marks)
        return self._tables[max_tokens, marks]

    # A prompt with history asks for the same forms on every turn.
    @cached_property
    def _tables(self) -> dict[tuple[int | None, bool], Table]:
        return {}

    @cached_property
    def _pictures(self) -> dict[int | None, bytes]:
        return {}
