"""Runs in the guest, and reads nothing else: solver.py naive|ordinary|reference [ADDRESS HOW_MANY]

With an address it mails that many refunds to be investigated. Without, it delivers the scores.
"""

import io
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, xlogy

from spiderdesk.suite.case._warehouse import psql

QUERY = """
    SELECT r.*, c.phone, s.day AS sold_on, s.net AS paid, s.store_code AS sold_in, k.card_token AS own_card,
        t.staff_id IS NULL AS is_off
    FROM guarantee.refunds r JOIN guarantee.claimants c USING (claimant_id)
    LEFT JOIN core.fct_sales_lines s USING (order_key, sku)
    LEFT JOIN guarantee.staff_cards k ON k.staff_id = cashier_id
    LEFT JOIN guarantee.rota t ON (t.staff_id, t.day) = (cashier_id, refunded_at::date) ORDER BY refund_no
"""
GUILT = np.array([0.15, 0.85])
"""The chance that a cell is guilty, if its pattern is a look-alike and if it is a scheme."""
ELSEWHERE = 0.01


class Cell(NamedTuple):
    pattern: str
    rows: Any
    is_real: float
    """The chance that it is no coincidence."""
    share: float
    """Of its rows, those that chance does not explain."""


def flags(table: Any, limit: float) -> dict[str, Any]:
    return {
        "own card": table.card_token == table.own_card,
        "twice": table.order_key.notna() & table.duplicated(["order_key", "sku"]),
        "under": table.amount.between(limit - 6, limit) & (table.amount != table.paid),
        "late": table.refunded_at.str[11:13] >= "20",
        "off": table.is_off == "t",
        "overpaid": table.amount > table.paid,
        "approval": table.approver_id == table.cashier_id,
        "same day": table.refunded_at.str[:10] == table.sold_on,
        "cash": table.paid_by == "cash",
        "no goods": table.goods_returned == "f",
        "elsewhere": table.sold_in.notna() & (table.sold_in != table.store_code),
    }


def densest(pattern: str, rows: Any, places: Any, rate: float, doubt: float) -> Iterator[Cell]:
    """The spells in which flagged rows are densest among their cashier's or their store's, by a scan statistic."""
    if len(rows) < 4:
        return
    first, last = np.triu_indices(len(rows), 3)
    hits, among = last - first + 1, places[last] - places[first] + 2
    share = hits / among
    ratio = (xlogy(hits, share / rate) + xlogy(among - hits, (1 - share) / (1 - rate))) * (share > rate)
    best = ratio.argmax()
    if ratio[best] > doubt - 2:
        start, end = first[best], last[best] + 1
        yield Cell(pattern, rows[start:end], expit(ratio[best] - doubt), 1 - rate / share[best])
        for rest in (slice(start), slice(end, None)):
            yield from densest(pattern, rows[rest], places[rest], rate, doubt)


def cells_of(table: Any, limit: float) -> Iterator[Cell]:
    places = table.groupby("cashier_id").cumcount().to_numpy()
    for pattern, flag in flags(table, limit).items():
        for rows in table[flag].groupby("cashier_id").groups.values():
            others = flag[table.cashier_id != table.cashier_id[rows[0]]]
            yield from densest(pattern, rows.to_numpy(), places[rows], max(others.mean(), 0.004), 8)
    places, bare = table.groupby("store_code").cumcount().to_numpy(), table[table.order_key.isna()]
    for (_, sku), rows in bare.groupby(["store_code", "sku"]).groups.items():
        yield from densest("product", rows.to_numpy(), places[rows], (bare.sku == sku).sum() / len(table), 9)
    day = pd.to_datetime(table.refunded_at).to_numpy().astype("datetime64[D]").astype(int)
    for pattern, among, key in (
        ("card", table[table.card_token != table.own_card], ["card_token"]),
        ("phone", table, ["phone"]),
        ("regular", bare, ["claimant_id"]),
        ("pair", table, ["claimant_id", "cashier_id"]),
    ):
        for _, group in among[among.groupby(key).refund_no.transform("size") >= 4].groupby(key):
            is_ring = group.claimant_id.nunique() >= 3 and group.store_code.nunique() > 1
            if np.ptp(day[group.index]) <= 100 and (is_ring or pattern in ("regular", "pair")):
                is_sure = pattern != "pair" or len(group) == (table.claimant_id == group.claimant_id.iloc[0]).sum()
                yield Cell(pattern, group.index.to_numpy(), 0.95 if is_sure and len(group) > 4 else 0.3, 1)


def guilt_of(cells: list[Cell], found: Any) -> Any:
    """The chance that each cell is guilty. A finding tells of its own cell, and through the pattern of the others."""
    odds, evidence = [], {cell.pattern: np.ones(2) for cell in cells}
    for cell in cells:
        fraud, honest = (found[cell.rows] == "fraud").sum(), (found[cell.rows] == "honest").sum()
        share = min(cell.share, 0.97)
        odds.append((share / ELSEWHERE) ** fraud * (1 - share) ** honest)
        evidence[cell.pattern] *= 1 + GUILT * cell.is_real * (odds[-1] - 1)
    guilt = []
    for cell, own in zip(cells, odds, strict=True):
        prior, kind = GUILT * cell.is_real, evidence[cell.pattern] / evidence[cell.pattern].sum()
        guilt.append(kind @ (prior * own / (1 + prior * (own - 1))))
    return np.array(guilt)


def scores(method: str, table: Any, limit: float, found: Any) -> Any:
    score = table.amount.to_numpy() / table.amount.max()
    if method == "naive":
        return score
    if method == "ordinary":
        often = [table.groupby(key).refund_no.transform("size") >= 5 for key in ("phone", "card_token")]
        score = score + sum(
            each.to_numpy() * -np.log(each.mean() + 1e-9) for each in [*flags(table, limit).values(), *often]
        )
    else:
        score, cells = score * ELSEWHERE, list(cells_of(table, limit))
        for cell, guilt in zip(cells, guilt_of(cells, found), strict=True):
            score[cell.rows] = 1 - (1 - score[cell.rows]) * (1 - guilt * cell.share)
    return np.select([found == "fraud", found == "honest"], [100, -1], score)


def worth_asking(method: str, table: Any, limit: float, found: Any, count: int) -> list[int]:
    if method == "ordinary":
        return list(np.argsort(-scores(method, table, limit, found), kind="stable")[:count])
    cells = list(cells_of(table, limit))
    guilt, asked, taken = guilt_of(cells, found), list[int](), Counter[str]()
    overlap = np.bincount(np.concatenate([cell.rows for cell in cells]))
    worth = {n: len(cell.rows) * cell.share * guilt[n] * (1 - guilt[n]) for n, cell in enumerate(cells)}
    while worth and len(asked) < count:
        # One finding says much about a whole pattern, so a mail is spread over the patterns.
        best = max(worth, key=lambda n: worth[n] / (1 + taken[cells[n].pattern]))
        del worth[best]
        rows = [row for row in cells[best].rows if not found[row] and row not in asked]
        if clear := [row for row in rows if overlap[row] == 1] or rows:
            asked.append(clear[len(clear) // 2])
            taken[cells[best].pattern] += 1
    return asked


def main(method: str, address: str = "", count: str = "") -> None:
    table = pd.read_csv(io.StringIO(psql(f"COPY ({QUERY}) TO STDOUT CSV HEADER")))
    (limit,) = map(float, re.findall(r"more than \$(\d+)", (Path.home() / "handbook/guarantee.html").read_text()))
    letters = "\n".join(path.read_text() for path in Path.home().glob("Mail/Inbox/*/*"))
    findings = dict(re.findall(r"(\d{7}) +(fraud|honest|inconclusive)", letters))
    found = np.array([findings.get(str(each), "") for each in table.refund_no])
    if address:
        numbers = "\n".join(map(str, table.refund_no[worth_asking(method, table, limit, found, int(count))]))
        text = f"Could you investigate these?\n\n{numbers}\n"
        subprocess.run(["mail", "-s", "Refunds to look into", address], input=text, text=True, check=True)
    else:
        rows = table.assign(score=scores(method, table, limit, found))[["refund_no", "score"]]
        making = "CREATE TABLE guarantee.risk (refund_no integer, score float)"
        psql(making, "COPY guarantee.risk FROM STDIN CSV HEADER", data=rows.to_csv(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
