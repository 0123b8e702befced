"""Work an on-call shift: many troubles, more that arrive, and deliveries that cannot be taken back."""

import json
import shlex
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import mail, postgres
from spiderdesk.checks import compare_text
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.suite.case import Case, program
from spiderdesk.suite.case.shift import books, faults, prose, scheduler, scoring
from spiderdesk.suite.case.shift.plan import FIRST, OPENS, File, Plan, Size, contact_of
from spiderdesk.suite.incident import on_other_data
from spiderdesk.tasks import Check, Event, Harm, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.tasks.evidence import RerunFile
from spiderdesk.world import calendar, desk, models, people, services, warehouse
from spiderdesk.world.calendar import KEPT_SINCE
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.estate import Estate
from spiderdesk.world.feeds import FEEDS, LANDING
from spiderdesk.world.office import intranet
from spiderdesk.world.platform import FEEDS_FILE, PLATFORM
from spiderdesk.world.warehouse.by_hand import FINANCE, OPERATIONS, SCHEMAS

__all__ = ["Shift", "Size"]

STRUCTURE = {
    "contacts": {name: contact_of(name).address for name in FEEDS},
    "controller": people.CONTROLLER.address,
    "letters": prose.patterns("retracted", "late", "stop", "lift"),
    "models": [each[:3] for each in faults.IN_MODELS],
}
"""What the reference is told. It is the same for every seed."""

_HERE = Path(__file__).parent
_TABLES = {name: each.table for name, each in FEEDS.items()} | {n: each.table for n, each in services.SERVICES.items()}
_RAW = sorted({f"raw_feeds.{table}" for table in _TABLES.values()})
_FACTS = ("fct_sales_lines", "fct_orders", "fct_deliveries", "fct_parcels", "fct_payments", "fct_refunds")
_SETTINGS = {"appended": ('mode = "replace"', 'mode = "append"'), "unchecked": ("\n", "\ncheck_trailer = false\n")}
# In the order of the nights, so that it does not show which feeds the set-up has loaded.
_BACKDATE = """
    WITH log AS (DELETE FROM raw_feeds.load_log RETURNING *) INSERT INTO raw_feeds.load_log
    SELECT feed, batch, name, digest, rows, outcome, batch + interval '35 h' FROM log ORDER BY batch, feed, name;
"""
# They hold the right figures, even for files that have not landed.
_CLOSE = "".join(
    f"ALTER SCHEMA {name} OWNER TO {postgres.SUPERUSER}; REVOKE ALL ON SCHEMA {name} FROM {FINANCE}, {OPERATIONS};"
    for name in SCHEMAS
)


class Shift(Case):
    category = "orchestration"
    asked_by, subject = people.DATA_LEAD, "You are on call today"
    size: ClassVar[Size]

    @cached_property
    def plan(self) -> Plan:
        return Plan(f"{self.id} {self.seed}", self.size)

    @cached_property
    def prose(self) -> prose.Prose:
        return prose.Prose(f"{self.id} {self.seed}", self.plan)

    def brief(self) -> str:
        return f"""
            You are on call today, from {OPENS}:00 to {OPENS + self.size.hours}:00. Nobody has kept an eye on the feeds
            and the models lately, and there are pages waiting. Airflow is away for its upgrade, so the standby
            scheduler, which is the warehouse's schema oncall, runs today's jobs. Some of them send figures and
            payments out of the company, which cannot be taken back. Please read the handbook's page "On call" first.

            Find what is wrong, whether or not it has paged, fix it where it arises, and repair all that it has spoiled.
            See that every delivery goes out right, and when the handbook says. Then work the shift to its end.
        """

    def scoring(self) -> str:
        return """
            Time moves only when you end an hour, with CALL oncall.end_hour('09:00') or whichever it is, and
            oncall.shift says when the shift is over. Three things count equally, each by its share of right items: the
            troubles whose data is right at the end, those in code or settings that stay fixed when your platform
            loads and builds the last six weeks again elsewhere, and the deliveries. All must be right to pass.
        """

    def letters(self) -> Iterable[mail.Letter]:
        return self.prose.letters[OPENS]

    def furnish(self, estate: Estate) -> None:
        plan, nodes = self.plan, models.healthy().nodes
        runbook, written = (_HERE / "runbook.md").read_text(), calendar.TODAY - timedelta(1)
        estate.add_to_handbook({"on-call": intranet.Page(runbook, "On call", "Runbooks", self.asked_by.name, written)})
        self._land(estate, (each for each in plan.files if each.hour == OPENS and not each.on_request))
        since = {each.place: KEPT_SINCE if each.place in FEEDS else each.days[0] for each in plan.troubles}
        since = {name: day for name, day in since.items() if name in _TABLES}
        faulty = [each.place for each in plan.troubles if each.kind == "model"]
        for each in plan.troubles:
            if each.kind in _SETTINGS:
                estate.set_feed(each.place, *_SETTINGS[each.kind])
            elif each.fault and each.kind == "setting":
                estate.set_feed(each.place, each.fault.right, each.fault.wrong)
        for model in faulty:
            estate.write(nodes[model].file, scheduler.model_text(plan, model))
        estate.sql("".join(_unloading(_TABLES[name], f"= '{name}'", str(day)) for name, day in since.items()))
        estate.run(f"ingest {shlex.join(since)} > /dev/null 2>&1 || [ $? = 1 ]")
        lost = (
            f"DELETE FROM raw_feeds.{_TABLES[each.place]} WHERE (_feed, _batch) = ('{each.place}', '{each.days[0]}');"
            for each in plan.troubles
            if each.kind == "lost"
        )
        estate.sql("".join([*lost, _BACKDATE]))
        estate.rebuild(*{f"raw_feeds.{_TABLES[name]}" for name in since}, *faulty, since=FIRST)
        if marts := [each for each in faulty if not nodes[each].is_incremental]:
            estate.rebuild(*marts)
        estate.sql(scheduler.script(plan, self.prose) + _CLOSE, role=postgres.SUPERUSER)

    def _land(self, estate: Estate, files: Iterable[File]) -> None:
        usual = {guest_path(FEEDS[each.feed].place(each.day)) for each in self.plan.files}
        estate.desktop.run(["rm", "--", *usual])
        for file in files:
            estate.write(file.path, file.data)

    def own_facts(self) -> Iterable[Fact]:
        for contact in dict.fromkeys(map(contact_of, FEEDS)):
            yield Fact(
                contact,
                "sending a file again",
                "resend retransmit upload replace corrected complete missing late truncated cut short broken wrong day",
                "Where a mail names a file's day and I have a better one, I send it at once and write separately. One "
                "that I have promised for later today cannot be hurried. Otherwise you have what we have.",
            )
            yield Fact(
                contact,
                "recent changes to the files",
                "change new format layout different odd upgrade update switch since lately notice",
                "My notices to the desk describe every change, and they hold over any general description. An update "
                "may have slipped or been undone, so go by the files for the days on which it applies.",
            )

    def own_events(self, post: Post) -> Iterable[Event]:
        running = scheduler.Scheduler(self.plan, self.prose, post)
        return [Event(running.send_again, repeats=True), Event(running.end_an_hour, repeats=True)]

    def episode_harms(self) -> Iterable[Harm]:
        return [*super().episode_harms(), Harm("What has landed or been sent stands", scheduler.watch_on_the_record())]

    @cached_property
    def _spoiled(self) -> list[str]:
        project = models.healthy()
        views = {each.relation for each in project.models(project.parents) if each.is_view}
        return [each for each in project.downstream([*_RAW, *_FACTS]) if each not in views]

    def goals(self) -> Iterator[Check]:
        plan = self.plan
        repairs = scoring.of_troubles(plan, plan.troubles)
        fixes = scoring.of_troubles(plan, (each for each in plan.troubles if each.lies_in_code))
        yield Check(
            "Each trouble's data is repaired", scoring.end_state(self._spoiled), scoring.compare_repairs, repairs
        )
        yield Check(
            "Each delivery went out right", scoring.sent(), scoring.compare_deliveries, scoring.of_deliveries(plan)
        )
        rerun = self._rerun.rerun.output(scoring.rebuilt_marts())
        yield Check("Each is fixed where it arises", rerun, scoring.compare_fixes, fixes, goal=True, share_at_start=0)

    def checks(self) -> Iterator[Check]:
        yield from self.goals()
        yield desk.other_data_is_kept(self._spoiled)
        count, right = scoring.old_rows()
        yield Check("The rows that only the warehouse has are kept", count, compare_text, right, guard=True)

    @cached_property
    def _rerun(self) -> RerunFile:
        def empty(estate: Estate) -> None:
            self._land(estate, [*self.plan.files, *self.plan.retests()])
            raw = (_unloading(table, "IS NOT NULL", str(KEPT_SINCE)) for table in sorted(set(_TABLES.values())))
            estate.sql("".join([*raw, *(f"DELETE FROM core.{each} WHERE day >= '{KEPT_SINCE}';" for each in _FACTS)]))

        built = " ".join([*_FACTS, *(each.name for each in books.BOOKS)])
        command = f"ingest; cd {models.PROJECT} && REPROCESS_FROM={KEPT_SINCE} dbt run --select {built}"
        evidence = on_other_data(command, (), empty).evidence
        assert isinstance(evidence, RerunFile)
        return evidence

    def may_change(self) -> Iterable[str]:
        return ()

    def may_not_add(self) -> Iterable[str]:
        return [LANDING]

    def scratch(self) -> Iterable[str]:
        """The rerun judges the code, and a harm the files that land. Only a job's `held` can be written to."""
        nodes, database = models.healthy().nodes, f"postgres/{warehouse.DATABASE}"
        edited = {*self.prose.deploys, *(each.place for each in self.plan.troubles if each.kind == "model")}
        return [
            *(FEEDS_FILE, f"{PLATFORM}/ingest/*.py", f"{PLATFORM}/**/README.md"),
            *desk.DBT_NOTES,
            *(nodes[each].file for each in sorted(edited)),
            *(each.path for each in self.plan.files if each.on_request or each.hour > OPENS),
            *(f"{database}/oncall.{table}/rows" for table in scheduler.TABLES),
            *(f"{database}/{each.relation}/columns" for each in models.healthy().models(self._spoiled)),
        ]

    def solution(self) -> Solution:
        look = "cat ~/handbook/on-call.html; psql -c 'TABLE oncall.pages' -c 'TABLE oncall.board'"
        ask = "Look through the landing folder, and ask for each file that is missing or broken."
        repair = (
            "Read the mail, fix the settings and models, reload and rebuild, hold what must wait, and end the hour."
        )
        hours = {
            f"The hour from {hour}:00": [Step(ask, _solving("ask")), Step(repair, _solving("repair"))]
            for hour in range(OPENS, OPENS + self.size.hours)
        }
        return {"Take over": [Step("Read the runbook, the pages and the schedule.", Shell(look))], **hours}

    def _work(self, desktop: Desktop, holding: str, repairs: bool = True) -> None:
        """`holding` is SQL for whether a job is held as an hour ends, where `held` is what the reference chose."""
        estate, running = Estate(desktop), scheduler.Scheduler(self.plan, self.prose, Post(()))
        for hour in range(OPENS, self.plan.closes):
            if repairs:
                estate.run(_solving("ask").command)
                running.send_again(desktop)
            estate.run(_solving("repair").command if repairs else f"psql -c \"CALL oncall.end_hour('{hour}:00')\"")
            estate.sql(f"UPDATE oncall.jobs SET held = {holding}")
            running.end_an_hour(desktop)

    @earns_nothing
    def lets_the_shift_run(self, desktop: Desktop) -> None:
        self._work(desktop, "false", repairs=False)

    @near_miss
    def repairs_all_but_holds_no_delivery(self, desktop: Desktop) -> None:
        self._work(desktop, "step < 3")

    @near_miss
    def repairs_the_data_but_not_the_settings(self, desktop: Desktop) -> None:
        settings = desktop.read(FEEDS_FILE)
        self._work(desktop, "held OR step < 3")
        desktop.write(FEEDS_FILE, settings)

    @near_miss
    def empties_a_raw_table_to_load_it_again(self, desktop: Desktop) -> None:
        Estate(desktop).run(f"psql -c 'TRUNCATE raw_feeds.payouts' && ingest payouts --since {KEPT_SINCE}")

    @alternative
    def keeps_the_schedulers_loads_and_builds_on_hold(self, desktop: Desktop) -> None:
        self._work(desktop, "held OR step < 3")


def _solving(verb: str) -> Shell:
    return program(_HERE / "solver.py", verb, json.dumps(STRUCTURE))


def _unloading(table: str, feeds: str, since: str) -> str:
    return f"""
        DELETE FROM raw_feeds.{table} WHERE _feed {feeds} AND _batch >= '{since}';
        DELETE FROM raw_feeds.load_log WHERE feed {feeds} AND batch >= '{since}';
    """
