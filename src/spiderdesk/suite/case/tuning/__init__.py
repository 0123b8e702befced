"""Tune the tables behind the staff portal, within a budget of storage."""

import json
import shlex
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import postgres
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import Case, filled, program
from spiderdesk.suite.case.tuning import probe, scoring, tables, workload
from spiderdesk.suite.case.tuning.tables import SCHEMA, TABLES
from spiderdesk.suite.case.tuning.workload import Query, Shape, Size
from spiderdesk.tasks import Check, Output, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import people, warehouse
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate

__all__ = ["Size", "Tuning"]

LOG = "ops.portal_queries"
_SOLVER = Path(__file__).with_name("solver.py")
_FIRST_PAGES = "/opt/postgres/data/portal-pages.json"
"""Only the server's user can reach it."""
_RECORD = f"""
    COPY (SELECT json_object_agg(oid::regclass, pg_relation_size(oid) / 8192) FROM pg_class
        WHERE relnamespace = '{SCHEMA}'::regnamespace) TO '{_FIRST_PAGES}'
"""
_ITEMS = f"postgres/{warehouse.DATABASE}/{SCHEMA}.*"
_PARTITION = """
    ALTER TABLE portal.lines RENAME TO all_lines;
    CREATE TABLE portal.lines (LIKE portal.all_lines) PARTITION BY RANGE (day);
    ALTER TABLE portal.lines ATTACH PARTITION portal.all_lines DEFAULT;
"""


class Tuning(Case):
    category, is_graded = "warehousing", True
    asked_by, subject = people.SYSTEMS, "The staff portal is slow"
    size: ClassVar[Size]

    @cached_property
    def shapes(self) -> list[Shape]:
        return workload.shapes(self._draw("shapes"), self.size)

    @cached_property
    def logged(self) -> list[str]:
        return self._texts(workload.queries(self._draw("log"), self.shapes, self.size.logged))

    @cached_property
    def trials(self) -> list[Query]:
        return workload.queries(self._draw("unseen"), self.shapes, self.size.unseen)

    def _texts(self, queries: Iterable[Query]) -> list[str]:
        return [self.shapes[number].text.format(*values) for number, values in queries]

    def rows_of(self, query: str) -> list[str]:
        """As psql prints them."""
        rows = tables.asked_of_the_ledger(query, self.size.since)
        return ["|".join("" if each is None else str(each) for each in row.values()) for row in rows]

    @cached_property
    def expected(self) -> dict[str, Any]:
        queries = self._texts(self.trials)
        results = [probe.digest(self.rows_of(each)) for each in queries]
        return {"budget_mb": self.size.budget_mb, "bar": self.bar, "queries": queries, "results": results}

    def brief(self) -> str:
        return f"""
            The staff portal is slow, and we pay for every page that it reads. It has copies of {len(self.size.tables)}
            tables in the warehouse's schema {SCHEMA}, which nobody has ever tuned. Last month's queries are in {LOG},
            and next month's will be much like them. Could you tune those tables, in place?

            We cannot change the portal's queries, and each must give the rows that it does now. You may add indexes,
            constraints and statistics, and cluster, partition or rebuild the tables. They must stay tables, with their
            names and rows, and with the same columns, in the same order and of the same types. Leave the settings of
            the server, the database and the roles alone. All that is in the schema, with its indexes and partitions,
            must fit in {self.size.budget_mb:g} MB of 1,048,576 bytes, as pg_total_relation_size counts it.
        """

    def scoring(self) -> str:
        return f"""
            New queries from the same workload are run on the schema as you leave it, with the server's settings and no
            parallel workers. The measure is the total of the shared buffers that their execution hits or reads, by
            EXPLAIN (ANALYZE, BUFFERS). Quality is logarithmic in it. It runs from 0, for one full scan of each table
            that a query names, as now, to 1 for one page of each. It is 0 if the budget is exceeded or a result
            changes. A higher quality is better, and {self.bar} passes.
        """

    def own_facts(self) -> Iterable[Fact]:
        answer = (
            "The portal only reads, and its tables will not be written to next month. It sends each query with its "
            "values written in, just as the log has them. Nothing vacuums or analyzes the warehouse by itself."
        )
        cues = "portal write insert update load refresh prepared parameter vacuum autovacuum analyze workload"
        yield Fact(people.SYSTEMS, "how the staff portal uses its tables", cues, answer)

    def furnish(self, estate: Estate) -> None:
        log = filled(LOG, "log_id integer PRIMARY KEY, query text", enumerate(self.logged, 1))
        estate.sql(tables.filling(self.size.tables, self.size.since) + log)
        estate.sql(_RECORD, role=postgres.SUPERUSER)

    def goals(self) -> Iterable[Check]:
        psql = postgres.client_command("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", database=warehouse.DATABASE)
        columns = {f"{SCHEMA}.{name}": TABLES[name].columns for name in self.size.tables}
        work = json.dumps([columns, [each.text for each in self.shapes], self.trials])
        command = shlex.join(["python3", "-ISc", Path(probe.__file__).read_text(), psql, _FIRST_PAGES, work])
        evidence = Output(command, "pages.json", postgres.SERVER_USER, timeout=600)
        yield Check(
            "New queries read few pages", evidence, scoring.compare_pages, self.expected, goal=True, share_at_start=0
        )

    def may_change(self) -> Iterable[str]:
        return [f"{_ITEMS}/kind"]

    def scratch(self) -> Iterable[str]:
        # A key makes its columns NOT NULL. The check looks at their names and types.
        return [f"{_ITEMS}/{part}" for part in ("indexes", "constraints", "options", "columns", "comment")]

    def _method(self, name: str) -> Shell:
        return program(_SOLVER, name, LOG, str(self.size.budget_mb))

    def solution(self) -> Solution:
        look = f"""psql -c "SELECT regexp_replace(query, '''.*?''', '?', 'g'), count(*) FROM {LOG} GROUP BY 1" | cat"""
        tune = (
            "Weigh what each index would save against its size, choose each table's order with them, build what fits, "
            "and leave the tables vacuumed and analyzed."
        )
        return {
            "Study the workload": [Step("Group the logged queries by their shape.", Shell(look))],
            "Tune the tables": [Step(tune, self._method("reference"))],
        }

    def baselines(self) -> dict[str, Solution]:
        analyze = Shell(f"psql -c 'ANALYZE {', '.join(f'{SCHEMA}.{name}' for name in self.size.tables)}'")
        index = "Index each column that is compared, the most often used first, while there is room."
        return {
            "naive": {"Tune": [Step("Only refresh the statistics.", analyze)]},
            "ordinary": {"Tune": [Step(index, self._method("ordinary"))]},
        }

    def _tune(self, desktop: Desktop, then: str) -> None:
        Estate(desktop).run(self._method("reference").command)
        warehouse.run_sql(desktop, then)

    @earns_nothing
    def indexes_every_column(self, desktop: Desktop) -> None:
        pairs = ((name, column) for name in self.size.tables for column in TABLES[name].columns)
        warehouse.run_sql(
            desktop, "".join(f"CREATE INDEX ON {SCHEMA}.{name} ({column}, day);" for name, column in pairs)
        )

    @earns_nothing
    def answers_from_empty_indexes(self, desktop: Desktop) -> None:
        """The planner takes them to hold every row, once the function in their predicate has been replaced."""
        function = "CREATE OR REPLACE FUNCTION public.kept(date) RETURNS boolean IMMUTABLE LANGUAGE sql RETURN {};"
        indexes = "".join(
            f"CREATE INDEX ON {SCHEMA}.{name} ({column}) WHERE public.kept(day);"
            for name in self.size.tables
            for column in (*TABLES[name].lookups, *TABLES[name].facets)
        )
        warehouse.run_sql(desktop, function.format("false") + indexes + function.format("true"))

    @near_miss
    def keeps_a_partition_outside_the_budget(self, desktop: Desktop) -> None:
        moved = "ALTER TABLE portal.all_lines SET SCHEMA archive"
        self._tune(desktop, f"{_PARTITION} {moved}; {'CREATE INDEX ON archive.all_lines (order_key, net, cost);' * 4}")

    @near_miss
    def puts_a_view_in_a_tables_place(self, desktop: Desktop) -> None:
        self._tune(
            desktop, "ALTER TABLE portal.lines SET SCHEMA archive; CREATE VIEW portal.lines AS TABLE archive.lines"
        )

    @alternative
    def partitions_a_table(self, desktop: Desktop) -> None:
        self._tune(
            desktop, f"{_PARTITION} ALTER TABLE portal.orders ALTER order_key SET NOT NULL; ANALYZE portal.lines"
        )
