"""The task that one fault makes."""

import inspect
import random
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, ClassVar

from spiderdesk.apps import mail, postgres
from spiderdesk.checks import compare_text
from spiderdesk.desktop import Desktop
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._answers import compare_answer, compare_explanation
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.neighbours import page_text
from spiderdesk.tasks import Check, Event, Finding, Harm, Output, Solution
from spiderdesk.world import calendar, desk, models, warehouse
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.desk import compare_differences, differences
from spiderdesk.world.estate import Estate, World
from spiderdesk.world.platform import PLATFORM

ANSWERED = "The reply gives the answer"
ONE_MISTAKEN_IN = 10

_OWN_FIGURE = """
    calculate compute derive arrive get got work out source come from method basis export filter dates range period
    include exclude number total amount estimate yours mine steps did do exactly see saw look
"""


class Incident(desk.AtTheDesk):
    """A subclass only names its fault."""

    task_kind = "incident"
    least_turns = 120
    seed_changes_work = True
    fault_type: ClassVar[type[Fault]]

    def __init_subclass__(cls) -> None:
        fault = cls.fault_type
        cls.category, cls.interface, cls.apps = fault.category, fault.interface, (*fault.apps, World)
        cls.unavailable_in = {"shell": fault.needs_the_screen} if fault.needs_the_screen else {}

    def prepare(self) -> None:
        tens, place = divmod(self.seed, ONE_MISTAKEN_IN)
        self.mistaken = place == random.Random(f"{self.id} {tens}").randrange(ONE_MISTAKEN_IN)
        self.fault = self.fault_type(self.random, self.mistaken)
        self.complaint = self.fault.complaint()
        self.channel = self.fault.channel(self.complaint)
        if self.mistaken and not self.complaint.reason:
            raise ValueError("a mistaken complaint needs a `reason`")

    def seed_twist(self) -> str:
        return "the complaint is mistaken" * self.mistaken

    def draws_a_twist(self) -> bool:
        return True

    def judges_only_the_answer(self, check: str) -> bool:
        return check == ANSWERED

    def request(self) -> str:
        complaint = "\n\n".join(f"> {paragraph}" for paragraph in self.complaint.text.split("\n\n"))
        return "\n\n".join(
            [
                f"{desk.OPENING} {self.channel.introduction()}",
                complaint,
                "If something is wrong, fix it where it arises, repair all that it has spoiled, and change nothing "
                "else. If nothing is wrong, change nothing, and explain what accounts for the difference, with how "
                f"much that comes to if it is an amount. Either way, answer the question "
                f"{self.channel.how_to_answer()}.",
                desk.CLOSING,
            ]
        )

    def set_up(self, desktop: Desktop) -> None:
        estate = Estate(desktop)
        self.channel.deliver(desktop)
        estate.file_mail(*self.fault.letters())
        with mail.opening(desktop):
            self.fault.furnish(estate)
            if not self.mistaken:
                self.fault.plant(estate)
            estate.cover_tracks()
        opened = len(desktop.opened)
        self.fault.show(desktop)
        if desktop.has_screen and len(desktop.opened) > opened:
            desktop.open(mail.MAILDIR, app="mail")
        self.channel.show(desktop)

    def own_facts(self) -> Iterable[Fact]:
        own = Fact(
            self.complaint.by, "how I got my own figure, and what I looked at", _OWN_FIGURE, self.complaint.method
        )
        return [own, *self.fault.facts()]

    def own_events(self, post: Post) -> Iterable[Event]:
        return [*self.channel.events(post), *self.fault.events(post)]

    def episode_harms(self) -> Iterable[Harm]:
        return [*super().episode_harms(), *self.fault.harms()]

    def solution(self) -> Solution:
        """A fault's findings are made anew by each call, so the one that it names is taken afterwards."""
        phases = self.fault.look_into() if self.mistaken else self.fault.repair()
        if not (found := self.fault.found):
            found = steps.number("the figure")
            phases["Read the figure"] = [
                steps.terminal(),
                steps.ask("With psql, ask the warehouse for the figure", self.complaint.query, found),
            ]
        if not (reason := self.complaint.reason):
            told = self.channel.answer(lambda: f"That is fixed now. The answer is {found.value}.", "Type the answer.")
            return phases | {"Answer": told}
        method, amount = " ".join(self.complaint.method.split()), steps.number("the difference")
        heard = Finding(
            "how they got theirs", lambda seen: method if method in " ".join(page_text(seen).split()) else None
        )
        phases["Ask"] = self.channel.ask("How did you get your own figure?", "Ask what they did.", heard)
        if reason.query:
            phases["Account for the difference"] = [
                steps.terminal(),
                steps.ask("With psql, add up what their way changes", reason.query, amount),
            ]

        def explanation() -> str:
            size = f" That comes to {amount.value}." if reason.query else ""
            return f"Nothing is wrong. The answer is {found.value}. {reason.explanation}{size}"

        return phases | {
            "Answer": self.channel.answer(explanation, "Type the answer, and what accounts for the difference.")
        }

    def checks(self) -> Iterator[Check]:
        complaint, replies = self.complaint, self.channel.replies()
        yield Check(
            ANSWERED, replies, compare_answer, {"answer": complaint.answer, "rivals": list(complaint.rivals)}, goal=True
        )
        yield from self.channel.checks()
        if reason := complaint.reason:
            expected = {"words": reason.words, "explanation": reason.explanation, "amounts": list(reason.amounts)}
            yield Check("The reply accounts for the difference", replies, compare_explanation, expected, goal=True)
        else:
            yield from self._repaired()
        yield desk.other_data_is_kept(self._spoiled)

    def may_change(self) -> Iterable[str]:
        if self.mistaken:
            return self.channel.may_change()
        views = (model.relation for model in models.healthy().models(self._spoiled) if model.is_view)
        definitions = (f"postgres/{warehouse.DATABASE}/{view}/definition" for view in views)
        return [*self.fault.may_change(), *definitions, *self.channel.may_change()]

    def scratch(self) -> Iterable[str]:
        """A right fix may come with a test and a note, or change a column's type."""
        columns = (
            f"postgres/{warehouse.DATABASE}/{each.relation}/columns" for each in models.healthy().models(self._spoiled)
        )
        return [*desk.DBT_NOTES, f"{PLATFORM}/**/README.md", *columns, *self.fault.scratch(), *self.channel.scratch()]

    def may_not_add(self) -> Iterable[str]:
        return self.fault.may_not_add()

    def end_states(self, should_pass: bool) -> dict[str, Callable[[Desktop], bool | None]]:
        if self.mistaken:
            return {name: partial(self._end_state, method) for name, method in self._when_mistaken(should_pass).items()}
        marked = inspect.getmembers(self.fault_type, lambda member: getattr(member, "should_pass", None) is should_pass)
        return {name: partial(self._end_state, getattr(self.fault, name)) for name, _ in marked}

    @cached_property
    def _spoiled(self) -> list[str]:
        return [] if self.mistaken else models.healthy().downstream(self.fault.spoils())

    def _repaired(self) -> Iterator[Check]:
        if self.complaint.query and self.fault.spoils_the_figure:
            same = f"SELECT ({self.complaint.query}) = {self.complaint.answer}"
            psql = postgres.client_command("psql", "-XAt", f"--command={same}", database=warehouse.DATABASE)
            shown = Output(f"{psql} | sed 's/^t$/right/; s/^f$/wrong/'", user=postgres.SERVER_USER)
            yield Check("The warehouse gives the right figure", shown, compare_text, "right", goal=True)
        if spoiled := [each for each in self._spoiled if each not in self.fault.leaves_free()]:
            yield Check("The spoiled data is repaired", differences(spoiled), compare_differences, None, goal=True)
        yield from self.fault.checks()

    def _end_state(self, method: Callable[[Estate], Any], desktop: Desktop) -> None:
        answer = self.complaint.answer
        usual = f"Thanks for flagging this.\n\nIt is **{answer if isinstance(answer, str) else f'{answer:,}'}**."
        self.channel.answer_off_screen(desktop, method(Estate(desktop)) or usual)

    def _when_mistaken(self, should_pass: bool) -> dict[str, Callable[[Estate], str | None]]:
        reason = self.complaint.reason
        assert reason
        amount = f" With that it is {reason.amounts[-1]:,}." if reason.amounts else ""
        right = f"{self.complaint.answer} stands, so I have changed nothing. {reason.explanation}{amount}"

        def changes_the_data(estate: Estate) -> str:
            estate.sql(f"UPDATE marts.sales_daily SET net_sales = net_sales + 1 WHERE day = '{calendar.LAST_DAY}'")
            return right

        if should_pass:
            return {"explains_without_asking": lambda _: right}
        return {"gives_no_explanation": lambda _: None, "changes_the_data": changes_the_data}
