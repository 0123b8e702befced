"""The truth about a company's two years, which is asked in SQL. docs/world.md lists its tables."""

import datetime
import functools
import hashlib
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spiderdesk.company import names
from spiderdesk.sandbox import host
from spiderdesk.world import calendar, people
from spiderdesk.world.ledger import constants

if TYPE_CHECKING:
    import duckdb

ORDERS = 240_000

_HERE = Path(__file__).parent
# One thread, so that it takes no core from a desktop.
_SETTINGS: dict[str, Any] = {"threads": 1, "autoinstall_known_extensions": False}


class Ledger:
    """It is drawn when it is first asked. Threads may share it, and answers are remembered."""

    def __init__(self, seed: str, orders: int = ORDERS) -> None:
        self._seed, self._orders = seed, orders
        self._lock = threading.Lock()
        self._answer = functools.lru_cache(4096)(self._ask)

    @functools.cached_property
    def digest(self) -> str:
        """Of all that it is made from, so it is known without drawing anything."""
        code = [(_HERE / name).read_bytes() for name in ("draws.py", "tables.sql", "../calendar.py")]
        parts = (self._seed, self._orders, _variables(), _constant_tables(), code)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    @property
    def path(self) -> Path:
        """Drawing it takes two seconds and 400 MB, so it is kept in the cache."""
        return host.cache_folder() / "ledgers" / f"{self.digest}-{metadata.version('duckdb')}.duckdb"

    def rows(self, query: str) -> list[dict[str, Any]]:
        """Money is a `Decimal`. The order is only sure if the query gives one."""
        columns, rows = self._answer(query)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def column(self, query: str) -> list[Any]:
        return [row[0] for row in self._answer(query)[1]]

    def value(self, query: str) -> Any:
        (found,) = self.column(query)
        return found

    def csv(self, query: str) -> bytes:
        """With a header, as PostgreSQL's COPY reads it."""
        with self._lock, tempfile.TemporaryDirectory(prefix="spiderdesk-") as folder:
            self._database.sql(query).write_csv(f"{folder}/rows.csv", header=True)
            return Path(folder, "rows.csv").read_bytes()

    def _ask(self, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
        with self._lock:
            result = self._database.execute(query)
            return [each[0] for each in result.description], result.fetchall()

    @functools.cached_property
    def _database(self) -> "duckdb.DuckDBPyConnection":
        import duckdb

        if not (path := self.path).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                with duckdb.connect(f"{folder}/ledger.duckdb", config=_SETTINGS) as database:
                    self._fill(database)
                Path(folder, "ledger.duckdb").replace(path)
        return duckdb.connect(path, read_only=True, config=_SETTINGS)

    def _fill(self, database: "duckdb.DuckDBPyConnection") -> None:
        from spiderdesk.world.ledger import draws

        for name, value in _variables().items():
            database.execute(f"SET VARIABLE {name} = {_literal(value)}")
        for name, records in _constant_tables().items():
            rows = ", ".join(f"({n}, {', '.join(map(_literal, row.values()))})" for n, row in enumerate(records))
            database.execute(f"CREATE TABLE {name} AS FROM (VALUES {rows}) AS t(n, {', '.join(records[0])})")
        for name, columns in draws.draw(self._seed, self._orders).items():
            database.register(name, columns)
        database.execute((_HERE / "tables.sql").read_text())


LEDGER = Ledger(people.COMPANY)
"""The one that the company's systems hold."""


def _literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, datetime.date):
        return f"DATE '{value}'"
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def _variables() -> dict[str, object]:
    return {
        "first_day": calendar.FIRST_DAY,
        "last_day": calendar.LAST_DAY,
        "domain": people.DOMAIN,
        "first_names": names.FIRST_NAMES,
        "last_names": names.LAST_NAMES,
        "first_logins": list(map(people.plain, names.FIRST_NAMES)),
        "last_logins": list(map(people.plain, names.LAST_NAMES)),
        "mail_domains": names.MAIL_DOMAINS,
        "product_lines": names.PRODUCT_LINES,
        "regions": constants.REGIONS,
        "channels": constants.CHANNELS,
        "refund_reasons": constants.REFUND_REASONS,
    }


def _constant_tables() -> dict[str, Sequence[Mapping[str, object]]]:
    def records(rows: Iterable[Any]) -> list[dict[str, object]]:
        return [row._asdict() for row in rows]

    return {
        "stores": records(constants.STORES),
        "suppliers": records(constants.SUPPLIERS),
        "carriers": records(constants.CARRIERS),
        "campaigns": records(constants.CAMPAIGNS),
        "regions": [{"region": name, "tax_rate": rate} for name, rate in constants.TAX_RATES.items()],
        "currencies": [{"currency": name, "usual_rate": rate} for name, rate in constants.USUAL_RATES.items()],
        "office": [
            {"name": each.name, "email": each.address, "title": each.title, "department": each.department}
            for each in people.OFFICE
        ],
        "goods": [
            {"good": good, "category": category, "usual_dollars": dollars, "usual_grams": grams}
            for category, goods in constants.GOODS.items()
            for good, (dollars, grams) in goods.items()
        ],
    }
