"""A database in old character sets, some of whose text was decoded wrongly on its way in."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

from spiderdesk.company import YEAR, Company
from spiderdesk.suite.mysql import Row, insert

Tables = dict[str, list[dict[str, Any]]]

STAMPS = ("updated_at", "modified_at", "changed_at", "last_edited", "last_change")
_STAMP = "timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP on update CURRENT_TIMESTAMP"
PARENTS = {"orders": ("customer_id", "customers"), "reviews": ("order_id", "orders")}
FREE_TEXT = ("customers.name", "customers.city", "reviews.body", "suppliers.name", "suppliers.city")

# Capitals such as Ã and Â are right here, though they are also the usual sign of garbling.
_CITIES = ("Leeds", "Zürich", "Málaga", "SÃO PAULO", "Tromsø", "Besançon", "CHÂTEAUROUX", "Århus", None)
_CITIES_BEYOND_LATIN1 = ("Łódź", "İzmir", "Plzeň", "札幌")
_TRADES = ("& Söhne", "Équipement", "IRMÃOS", "Outdoor Ltd", "Montaña")
_REVIEWS = (
    *("The {} is fine.", "{}: très léger, déjà testé", "Wouldn’t buy the {} again", "{} – worth every €"),
    *("Love the {} 👍", "{}: NÃO RECOMENDO", "Left my {} on the café’s step", "{} held at -20 °C ⛺", "{}: 最高"),
)


def design(stamp: str) -> dict[str, dict[str, str]]:
    """Each table's columns, of which the first is its primary key. `stamp` names the column of the last change."""
    party = {"name": "varchar(80) NOT NULL", "city": "varchar(80)", stamp: _STAMP}
    return {
        "customers": {"customer_id": "char(5) NOT NULL", **party},
        "orders": {"order_id": "int NOT NULL", "customer_id": "char(5) NOT NULL", "amount": "decimal(8,2) NOT NULL"},
        "reviews": {"review_id": "int NOT NULL", "order_id": "int NOT NULL", "body": "varchar(400)", stamp: _STAMP},
        "suppliers": {"supplier_id": "int NOT NULL", **party},
    }


def garbled(text: str) -> str:
    """UTF-8 read as MySQL's latin1, which is Windows-1252 with its five gaps filled by control characters."""
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


def original_and_stored(company: Company, stamp: str) -> tuple[Tables, Tables]:
    """The rows as they were meant, and as they are. Three columns are garbled in places, and one of them twice."""
    draw = company.random("text")
    hurt = ["reviews.body", draw.choice(("customers.name", "suppliers.name"))]
    hurt.append(draw.choice(("customers.city", "suppliers.city")))
    twice = draw.choice(hurt)

    def moment() -> datetime.datetime:
        return datetime.datetime(YEAR, 1, 1) + datetime.timedelta(seconds=draw.randrange(300 * 86_400))

    def party(table: str, name: str) -> dict[str, Any]:
        cities = _CITIES + (_CITIES_BEYOND_LATIN1 if f"{table}.city" in hurt else ())
        return {"name": name, "city": draw.choice(cities), stamp: moment()}

    orders = company.orders(300)
    firms = [f"{each.name.split()[1]} {draw.choice(_TRADES)}" for each in company.customers[:80]]
    bodies = [draw.choice(_REVIEWS).format(draw.choice(company.products).name) for _ in range(150)]
    original: Tables = {
        "customers": [{"customer_id": each.customer_id, **party("customers", each.name)} for each in company.customers],
        "orders": [{name: getattr(order, name) for name in design(stamp)["orders"]} for order in orders],
        "reviews": [
            {"review_id": number, "order_id": draw.choice(orders).order_id, "body": body, stamp: moment()}
            for number, body in enumerate(bodies, 1)
        ],
        "suppliers": [{"supplier_id": number, **party("suppliers", name)} for number, name in enumerate(firms, 1)],
    }
    stored = {table: [dict(row) for row in rows] for table, rows in original.items()}
    for place in hurt:
        table, column = place.split(".")
        accented = [row for row in stored[table] if row[column] and not row[column].isascii()]
        for index, row in enumerate(draw.sample(accented, len(accented))):
            if index < len(accented) // 2 or row[column] in _CITIES_BEYOND_LATIN1:
                row[column] = garbled(row[column])
            if index < 4 and place == twice:
                row[column] = garbled(row[column])
    return original, stored


def creation(tables: Mapping[str, Sequence[Row]], stamp: str, character_sets: Mapping[str, str]) -> str:
    script = "ALTER DATABASE CHARACTER SET latin1;\n"
    for table, columns in design(stamp).items():
        parts = [*(f"{name} {kind}" for name, kind in columns.items()), f"PRIMARY KEY ({next(iter(columns))})"]
        if table in PARENTS:
            parts.append("FOREIGN KEY ({0}) REFERENCES {1} ({0})".format(*PARENTS[table]))
        script += f"CREATE TABLE {table} ({', '.join(parts)}) CHARACTER SET {character_sets[table]};\n"
        script += insert(table, tables[table])
    return script
