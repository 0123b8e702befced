"""What the data desk keeps in the warehouse by hand, outside dbt: roles, Finance's books, views and an archive.

Nothing here depends on a model in PostgreSQL's eyes, since dbt would drop it along with that model.
"""

import datetime
import hashlib
from typing import NamedTuple

from spiderdesk.world import calendar, models, people

SCHEMAS = ("finance", "ops", "archive")
FINANCE, OPERATIONS = "finance_team", "operations_team"
MEMBERS = {
    FINANCE: (people.CONTROLLER, people.ACCOUNTANT, people.TREASURER, people.CHIEF),
    OPERATIONS: (people.LOGISTICS, people.BUYER, people.MARKETING, people.RETAIL, people.STORE_SYSTEMS, people.CHIEF),
}
SEARCH_PATH = "marts, core"
ARCHIVED_ON = datetime.date(2025, 11, 16)
ARCHIVED = ("sales_daily", "revenue_daily", "refunds_daily", "payments_daily", "purchases_daily")


class Journal(NamedTuple):
    """A row for each day and account, posted from a mart."""

    name: str
    """Also its column in the day book."""
    mart: str
    account: str
    column: str

    @property
    def table(self) -> str:
        return f"finance.{self.name}_journal"


JOURNALS = (
    Journal("sales", "sales_daily", "channel", "net_sales"),
    Journal("refunds", "refunds_daily", "reason", "amount"),
    Journal("freight", "carriers_daily", "carrier", "charges"),
    Journal("purchases", "purchases_daily", "supplier_code", "value_usd"),
    Journal("fees", "payments_daily", "method", "fees"),
)
VIEWS = {
    "carrier_bills": "delivered_on AS day, carrier, count(*) AS parcels, sum(charge) AS charges FROM raw_feeds.parcels",
    "dock_receipts": "received_on AS day, supplier_code, sum(units) AS units FROM raw_feeds.deliveries",
    "ad_pacing": "report_date AS day, platform, sum(spend) AS spend, sum(clicks) AS clicks FROM raw_feeds.ad_spend",
    "till_totals": """sold_at::date AS day, store_code,
        sum(quantity * unit_price - discount) FILTER (WHERE status = 'sold') AS net_sales FROM raw_feeds.till_lines""",
}
"""Materialized, in the schema ops."""
QUARTERS = {
    f"{year}_q{number}": (
        datetime.date(year, 3 * number - 2, 1),
        datetime.date(year + number // 4, 3 * number % 12 + 1, 1),
    )
    for year in (2023, 2024, 2025)
    for number in (1, 2, 3, 4)
    if (year, number) >= (2023, 4)
}
"""The partitions of finance.store_takings."""

_TOTALS = ", ".join(f"{each.name} numeric NOT NULL DEFAULT 0" for each in JOURNALS)
_DAY_BOOK = f"""
    CREATE TABLE finance.day_book (day date PRIMARY KEY, {_TOTALS});
    COMMENT ON TABLE finance.day_book IS 'Each journal''s total for each day. Triggers keep it.';
    CREATE FUNCTION finance.carry_to_day_book() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        carry text := format('INSERT INTO finance.day_book AS book (day, %1$I) VALUES ($1, $2)
            ON CONFLICT (day) DO UPDATE SET %1$I = book.%1$I + $2', TG_ARGV[0]);
    BEGIN
        IF TG_OP <> 'INSERT' THEN
            EXECUTE carry USING OLD.day, -(to_jsonb(OLD) ->> TG_ARGV[1])::numeric;
        END IF;
        IF TG_OP <> 'DELETE' THEN
            EXECUTE carry USING NEW.day, (to_jsonb(NEW) ->> TG_ARGV[1])::numeric;
        END IF;
        RETURN NULL;
    END $$;
"""


def role_of(person: people.Person) -> str:
    return person.login.replace(".", "_")


def password_of(person: people.Person) -> str:
    """Only a check signs in with it. The analyst can take any of these roles with SET ROLE."""
    return hashlib.sha256(person.address.encode()).hexdigest()[:16]


def refresh_procedure(*without: str) -> str:
    refreshes = "".join(f"    REFRESH MATERIALIZED VIEW ops.{name};\n" for name in VIEWS if name not in without)
    return f"CREATE OR REPLACE PROCEDURE ops.refresh_views() LANGUAGE plpgsql AS $$\nBEGIN\n{refreshes}END $$;\n"


def script() -> str:
    """For the analyst."""
    # A role's own settings do not come with SET ROLE, by which this is run.
    parts = ["SET createrole_self_grant = 'set';", *(f"CREATE SCHEMA {name};" for name in SCHEMAS)]
    for person in (each for each in people.OFFICE if each is not people.DATA_LEAD):
        role = role_of(person)
        parts.append(f"CREATE ROLE {role} LOGIN PASSWORD '{password_of(person)}' IN ROLE {models.READERS};")
        parts.append(f"ALTER ROLE {role} SET search_path = {SEARCH_PATH};")
    parts += [_DAY_BOOK, *map(_journal, JOURNALS), _store_takings(), _posting(), _views()]
    for name in ARCHIVED:
        parts.append(f"""
            CREATE TABLE archive.{name} AS SELECT * FROM marts.{name} WHERE day BETWEEN '2025-01-01'
            AND '{ARCHIVED_ON}';
            COMMENT ON TABLE archive.{name} IS 'As given to the auditors for the interim review. Keep for seven years.';
        """)
    for group, schemas in ((FINANCE, "finance, archive"), (OPERATIONS, "ops")):
        parts.append(f"""
            CREATE ROLE {group} ROLE {", ".join(map(role_of, MEMBERS[group]))};
            GRANT USAGE ON SCHEMA {schemas} TO {group};
            GRANT SELECT ON ALL TABLES IN SCHEMA {schemas} TO {group};
        """)
    return "\n".join(parts)


def _journal(journal: Journal) -> str:
    name, _, account, column = journal
    return f"""
        CREATE TABLE {journal.table} (
            entry_id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, day date NOT NULL, {account} text NOT NULL,
            {column} numeric NOT NULL, UNIQUE (day, {account})
        );
        CREATE TRIGGER to_day_book AFTER INSERT OR UPDATE OR DELETE ON {journal.table}
            FOR EACH ROW EXECUTE FUNCTION finance.carry_to_day_book('{name}', '{column}');
    """


def _store_takings() -> str:
    partitions = "".join(
        f"CREATE TABLE finance.store_takings_{name} PARTITION OF finance.store_takings FOR VALUES "
        f"FROM ('{first}') TO ('{end}');"
        for name, (first, end) in QUARTERS.items()
    )
    return f"""
        CREATE TABLE finance.store_takings (
            day date, store_code text, net_sales numeric NOT NULL, tax numeric NOT NULL, PRIMARY KEY (day, store_code)
        ) PARTITION BY RANGE (day);
        {partitions}
        CREATE TABLE finance.store_takings_other PARTITION OF finance.store_takings DEFAULT;
    """


def _posting() -> str:
    inserts = "".join(
        f"""
    INSERT INTO {each.table} (day, {each.account}, {each.column})
    SELECT day, {each.account}, sum({each.column}) FROM marts.{each.mart}
    WHERE day BETWEEN first_day AND last_day GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT DO NOTHING;
"""
        for each in JOURNALS
    )
    return f"""
CREATE PROCEDURE finance.post(first_day date, last_day date) LANGUAGE plpgsql AS $$
BEGIN
    -- What has been posted before is left as it is.
{inserts}
    INSERT INTO finance.store_takings
    SELECT day, store_code, net_sales, tax FROM marts.store_sales_daily WHERE day BETWEEN first_day AND last_day
    ON CONFLICT DO NOTHING;
END $$;
CALL finance.post('{calendar.FIRST_DAY}', '{calendar.LAST_DAY}');
"""


def _views() -> str:
    views = "".join(
        f"CREATE MATERIALIZED VIEW ops.{name} AS SELECT {query} WHERE _batch <= (SELECT last_day "
        "FROM ops.released) GROUP BY 1, 2;\n"
        for name, query in VIEWS.items()
    )
    return f"""
        CREATE TABLE ops.released AS SELECT date '{calendar.LAST_DAY}' AS last_day;
        COMMENT ON TABLE ops.released IS 'The last day whose files have all come. The night''s load moves it on.';
        {views}{refresh_procedure()}
    """
