"""Tunes the portal's schema from its log. The arguments are the method, the log's table and the budget in MB.

The reference works out from the rows how many pages each possible index would leave each query, under each possible
order of its table. It then picks the orders, and the indexes that save most for their size.
"""

import io
import operator
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Array = np.ndarray[Any, Any]
Names = tuple[str, ...]
PAGE, SAMPLES = 8192, 10
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}


class Access(NamedTuple):
    """How one shape of query reads one table."""

    table: str
    weight: float
    equal: Names
    filter: str
    is_dated: bool
    order: Names
    limit: int
    columns: frozenset[str]
    samples: list[list[str]]


class Index(NamedTuple):
    table: str
    keys: Names
    included: Names = ()
    where: str = ""

    def statement(self, name: str) -> str:
        included = f" INCLUDE ({', '.join(self.included)})" * bool(self.included)
        start = f"CREATE INDEX {name} ON portal.{self.table} ({', '.join(self.keys)}){included}"
        return f"{start} WITH (fillfactor = 100)" + f" WHERE {self.where}" * bool(self.where)


def psql(script: str) -> str:
    return subprocess.check_output(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"], input=script, text=True)


def used() -> int:
    query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE schemaname = 'portal'"
    return int(psql(query))


def vacuum(tables: Iterable[str]) -> None:
    psql(f"VACUUM ANALYZE {', '.join(f'portal.{each}' for each in tables)}")


def accesses(log: list[str]) -> Iterator[Access]:
    shapes = defaultdict(list)
    for query in log:
        shapes[re.sub("'.*?'", "?", query)].append(query)
    for shape, queries in shapes.items():
        table, *joined = re.findall(r"portal\.(\w+)", shape)
        wheres = (re.split(" WHERE | GROUP | ORDER ", each.replace(" a.", " "))[1] for each in queries[:SAMPLES])
        samples = [each.split(" AND ") for each in wheres]
        equal = tuple(each.split()[0] for each in samples[0] if " = '" in each)
        fixed = next((each for each in samples[0] if "'" not in each), "")
        order, limit = tuple(re.findall(r"(\w+) DESC", shape)), int(shape.partition(" LIMIT ")[2] or 0)
        named = frozenset(re.findall(r"(?<!b\.)\b\w+", shape.replace(fixed, "")))
        yield Access(table, len(queries), equal, fixed, "day >=" in shape, order, limit, named, samples)
        for other in joined:
            key = re.findall(r"USING \((\w+)", shape)[0]
            keys = psql(f"SELECT quote_literal({key}) FROM portal.{other} LIMIT {SAMPLES}").split()
            named = frozenset([key, *re.findall(r"\bb\.(\w+)", shape)])
            # A customer has a few orders, and each is looked up.
            yield Access(other, 3 * len(queries), (key,), "", False, (), 0, named, [[f"{key} = {k}"] for k in keys])


@cache
def rows(table: str) -> pd.DataFrame:
    text = psql(f"COPY portal.{table} TO STDOUT CSV HEADER")
    found = pd.read_csv(io.StringIO(text))
    dates = [name for name in found if name in ("day", "shipped_on")]
    return found.astype(dict.fromkeys(dates, "datetime64[s]"))


@cache
def codes(table: str, column: str) -> tuple[Array, Any]:
    found, values = pd.factorize(rows(table)[column], sort=True)
    return found.astype(np.int32), values


@cache
def heap_pages(table: str) -> int:
    return int(psql(f"SELECT pg_relation_size('portal.{table}')")) // PAGE


def passing(table: str, test: str) -> Array:
    column, sign, value = test.replace("'", "").split(" ", 2)
    found, values = codes(table, column)
    if sign == "IS":
        return found >= 0
    typed = float(value) if values.dtype.kind in "if" else value
    return np.append(COMPARE[sign](values, typed), False)[found] if sign != "=" else found == values.get_loc(typed)


@cache
def pages_in_order(table: str, order: Names) -> Array:
    """The page of each row, were the table clustered so."""
    places = np.lexsort([codes(table, each)[0] for each in reversed(order)]).argsort()
    found: Array = places * heap_pages(table) // len(places)
    return found


@cache
def width(table: str, columns: Names) -> float:
    """The bytes of an index's entry."""
    total = 8.0
    for values in (codes(table, each)[1] for each in columns):
        is_small = values.dtype.kind == "M" or (values.dtype.kind == "i" and values.max() < 1000)
        total += 4 if is_small else 8 if values.dtype.kind in "if" else 2 + np.mean([len(v) for v in values[:500]])
    return float(np.ceil(total / 8) * 8 + 4)


@cache
def size(index: Index) -> tuple[float, int]:
    """Its bytes and its rows. Equal keys are stored once, unless it includes other columns."""
    kept = passing(index.table, index.where) if index.where else np.ones(len(rows(index.table)), bool)
    count, entry, combined = int(kept.sum()), width(index.table, index.keys + index.included), np.zeros(1, np.int64)
    for each in index.keys:
        combined = combined * 1_000_003 + codes(index.table, each)[0][kept]
    packed = count * entry if index.included else len(pd.unique(combined)) * entry + 6.3 * count
    return min(packed, count * entry) + 2 * PAGE, count


def candidates(access: Access) -> Iterator[Index]:
    dated = access.order or ("day",) * access.is_dated
    for where in dict.fromkeys(("", access.filter)):
        for equal in dict.fromkeys((access.equal, access.equal[::-1], access.equal[:1], access.equal[1:], ())):
            for keys in filter(None, dict.fromkeys((equal, equal + dated[:1], equal + dated))):
                yield Index(access.table, keys, (), where)
                rest = needs(access, where) - set(keys)
                if rest and keys == equal + dated:
                    yield Index(access.table, keys, tuple(sorted(rest)), where)


def needs(access: Access, where: str) -> set[str]:
    """The columns that an index with that predicate must have, for the table not to be read."""
    return {*access.columns, *access.filter.split()[: not where]} & set(rows(access.table))


def estimates(access: Access, indexes: list[Index], orders: list[Names]) -> Array:
    """The pages that its queries touch, for each order of the table and each index."""
    table, masks = access.table, [[passing(access.table, test) for test in each] for each in access.samples]

    @cache
    def touched(tested: frozenset[str], is_limited: bool) -> Array:
        """The mean number of rows that pass the tests of those columns, and of their pages in each order."""
        found = list[Any]()
        for tests, passed in zip(access.samples, masks, strict=True):
            chosen = [mask for test, mask in zip(tests, passed, strict=True) if test.split()[0] in tested]
            met = np.flatnonzero(np.all(chosen, axis=0)) if chosen else np.arange(len(passed[0]))
            if is_limited:
                met = met[met >= np.flatnonzero(np.all(passed, axis=0))[-access.limit :][0]]
            spread = (np.count_nonzero(np.bincount(pages_in_order(table, each)[met])) for each in orders)
            found.append([len(met), *spread])
        return np.array(np.mean(found, axis=0))

    asked = {each.split()[0] for each in access.samples[0]}
    found = np.full((len(orders), len(indexes)), float(heap_pages(table)))
    for number, index in enumerate(indexes):
        if index.table != table or index.where not in ("", access.filter):
            continue
        prefix = next((n for n, each in enumerate(index.keys) if each not in access.equal), len(index.keys))
        then_day = index.keys[prefix : prefix + 1] == ("day",)
        is_limited, always = then_day and bool(access.limit), set(index.where.split()[:1])
        if not (prefix or index.where or is_limited or (then_day and access.is_dated)):
            continue
        scanned = touched(frozenset({*index.keys[: prefix + then_day], *always} & asked), is_limited)[0]
        cost = 3 + scanned * size(index)[0] / size(index)[1] / PAGE
        if not needs(access, index.where) <= {*index.keys, *index.included}:
            cost += touched(frozenset({*index.keys, *always} & asked), is_limited)[1:]
        found[:, number] = np.minimum(cost, heap_pages(table))
    found *= access.weight
    return found


def greedy(costs: Array, scans: Array, sizes: Array, room: float) -> tuple[float, list[int]]:
    """Space has a price, at which an index is added or dropped. The best choice that fits is kept, and topped up."""
    best = (float(scans.sum()), list[int]())
    for price in np.geomspace(1e-3, 3, 12) * scans.sum() / room / 30:
        chosen: list[int] = []
        for least in (price, 0):
            while True:
                now = np.minimum(scans, costs[chosen].min(axis=0, initial=np.inf))
                gains = (now - costs).clip(0).sum(axis=1)
                worth = gains - least * sizes if least else gains / sizes * (sizes <= room - sizes[chosen].sum())
                if worth.max() <= 0:
                    break
                chosen.append(int(worth.argmax()))
            while chosen:
                without = (costs[[n for n in chosen if n != each]].min(axis=0, initial=np.inf) for each in chosen)
                losses = np.array([np.minimum(scans, each).sum() - now.sum() for each in without]) / sizes[chosen]
                if losses.min() > least and sizes[chosen].sum() <= room:
                    break
                chosen.pop(int(losses.argmin()))
                now = np.minimum(scans, costs[chosen].min(axis=0, initial=np.inf))
        best = min(best, (float(now.sum()), chosen))
    return best


def reference(read: list[Access], budget: float) -> None:
    indexes = list(dict.fromkeys(index for each in read for index in candidates(each)))
    orders: dict[str, list[Names]] = {table: [("day",)] for table in sorted({each.table for each in read})}
    for each in sorted(read, key=lambda each: -each.weight):
        if len(orders[each.table]) < 7 and (each.equal[0], "day") not in orders[each.table]:
            orders[each.table].append((each.equal[0], "day"))
    costs = [estimates(each, indexes, orders[each.table]) for each in read]
    scans = np.array([each.weight * heap_pages(each.table) for each in read])
    sizes, room = np.array([size(each)[0] for each in indexes]), budget - used()

    def tried(choice: dict[str, int]) -> tuple[float, list[int]]:
        chosen = np.array([cost[choice[each.table]] for each, cost in zip(read, costs, strict=True)])
        return greedy(chosen.T.copy(), scans, sizes, room)

    choice = dict.fromkeys(orders, 0)
    for table, options in orders.items():
        choice[table] = int(np.argmin([tried(choice | {table: n})[0] for n in range(len(options))]))
    for table in filter(choice.get, choice):
        sort = Index(table, orders[table][choice[table]]).statement("sorted")
        psql(f"{sort}; CLUSTER portal.{table} USING sorted; DROP INDEX portal.sorted")
    vacuum(choice)
    # Each index that is built shows its true size, and the choice is made again until it has no new one.
    room, built = budget - used(), set[int]()
    while (chosen := set(tried(choice)[1])) != built:
        psql("".join(f"DROP INDEX portal.by_{number};" for number in built - chosen))
        for number in chosen - built:
            measure = f"SELECT pg_relation_size('portal.by_{number}')"
            sizes[number] = int(psql(f"{indexes[number].statement(f'by_{number}')}; {measure}"))
        built = chosen


def ordinary(read: list[Access], budget: float) -> None:
    """An index for each column that is compared, the most often used first."""
    uses = Counter[Index]()
    for each in read:
        for column in (*each.equal, *["day"] * (each.is_dated or bool(each.limit))):
            uses[Index(each.table, (column,))] += int(each.weight)
    for number, (index, _) in enumerate(uses.most_common()):
        psql(index.statement(f"by_{number}"))
        if used() > budget:
            psql(f"DROP INDEX portal.by_{number}")


def main(method: str, log: str, megabytes: str) -> None:
    read = list(accesses(psql(f"SELECT query FROM {log} ORDER BY log_id").splitlines()))
    vacuum({each.table for each in read})
    {"reference": reference, "ordinary": ordinary}[method](read, float(megabytes) * 2**20)
    print(f"The schema takes {used() / 2**20:.1f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
