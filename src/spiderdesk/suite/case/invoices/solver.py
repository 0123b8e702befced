"""Reads the scanned invoices and matches them. It runs in the guest, and is given the layouts and the mail's phrases.

A page is read again, in another way, until its lines multiply out and add up to its total. Money is in cents, or yen.
"""

import email
import email.policy
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageFilter
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from spiderdesk.suite.case._warehouse import psql, rows

Row = dict[str, Any]
FEES = ("pallets", "fuelsurcharge", "handling", "insurance")
# How much a page is enlarged, the shade from which it counts as paper, and how it is smoothed.
WAYS = ((1.3, 200, 0), (2, 215, 0.8), (1.6, 180, 0), (1, 235, 0), (2.6, 195, 1.5), (1.15, 190, 0), (1.8, 230, 1.1))


class Invoice(NamedTuple):
    po_no: str
    lines: dict[str, tuple[int, int]]
    """Units and a single item's price, by SKU."""
    charges: dict[str, int]
    adds_up: bool = False
    is_sure: bool = False


@dataclass
class Books:
    products: dict[str, Row]
    orders: dict[str, Row]
    lines: dict[str, dict[str, Row]]
    columns: dict[str, list[str]]
    agreed: dict[tuple[str, str], int] = field(default_factory=dict)


def bare(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def minor(amount: object, order: Row) -> int:
    return int(Decimal(str(amount)) * (1 if order["currency"] == "JPY" else 100))


def prepared(path: Path, scale: float, paper: int, blur: float) -> Image.Image:
    """It is turned to where its rows are sharpest."""
    page = Image.open(path).convert("L")
    y, x = np.nonzero(np.asarray(page) < 130)
    turn = max(
        np.arange(-2.6, 2.6, 0.1),
        key=lambda degrees: (np.bincount((y - x * np.tan(np.radians(degrees)) + 50).astype(int)) ** 2).sum(),
    )
    page = page.resize((round(page.width * scale), round(page.height * scale)), Image.Resampling.BICUBIC)
    page = page.rotate(float(turn), Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(blur))
    return page.point(lambda shade: min(255, shade * 255 // paper))


def recognised(paths: list[Path], way: tuple[float, int, float]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            prepared(path, *way).save(f"{folder}/{path.stem}.pgm")
        Path(folder, "list").write_text("".join(f"{folder}/{path.stem}.pgm\n" for path in paths))
        command = ["tesseract", f"{folder}/list", "-", "--psm", "6", "-c", "tessedit_do_invert=0"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("\f")[: len(paths)]


def figures(texts: list[str]) -> set[int]:
    """Every run of digits, whatever separates them, since points and commas are the first things to be misread."""
    runs = [re.findall(r"\d+", text) for text in texts]
    return {int("".join(each[n : n + length])) for each in runs for n in range(len(each)) for length in (1, 2, 3, 4)}


def decoded(texts: list[str], product: Row, columns: list[str], usual: int | None) -> tuple[int, int]:
    """The units and the price whose printed line is nearest to all that was read."""
    seen, size = figures(texts), product["case_size"]
    counts = {n for each in seen for n in (each, each * size) if 0 < n < 3000 and n % size == 0}
    counts |= set(range(size, 30 * size, size))

    def distance(guess: tuple[int, int]) -> int:
        units, price = guess
        cells = {"sku": product["sku"], "name": product["product"], "units": units, "cases": units // size}
        cells |= {"pack": size, "price": price, "case_price": price * size}
        printed = bare("".join(str(cells[each]) for each in columns) + str(units * price))
        return sum(Levenshtein.distance(printed, bare(text)) for text in texts)

    guesses = {
        (units, each // parts)
        for units in counts
        for each in seen
        for parts in (1, size, units)
        if each % parts == 0 and (not usual or 0.8 * usual < each // parts < 1.4 * usual)
    }
    return min(sorted(guesses), key=distance, default=(0, 0))


def understood(readings: list[str], books: Books) -> Invoice:
    names = {sku: bare(each["product"]) for sku, each in books.products.items()}
    rows, foot = defaultdict(list), defaultdict(list)
    for text in (line for each in readings for line in each.splitlines() if re.search(r"\d.*\d", line)):
        near = process.extract(bare(text), names, scorer=fuzz.partial_ratio, score_cutoff=80, limit=6)
        if near and len(bare(text)) > 12:
            rows[max(near, key=lambda each: each[1] + 15 * (each[2][4:] in text) + len(each[0]) / 2)[2]].append(text)
            continue
        label = max(
            ("subtotal", "freight", *FEES, "duty", "totaldue"), key=lambda each: fuzz.partial_ratio(each, bare(text))
        )
        if fuzz.partial_ratio(label, bare(text)) >= 75:
            foot[label].append(text)

    def fit(po_no: str) -> float:
        shared = len(rows.keys() & books.lines[po_no].keys()) / max(1, len(rows))
        return 40 * shared + sum(fuzz.partial_ratio(bare(po_no), bare(each)) for each in readings) / len(readings)

    po_no = max((each for each in books.orders if rows.keys() & books.lines[each].keys()), key=fit, default="")
    if not po_no:
        return Invoice(next(iter(books.orders)), {}, {})
    order, ordered, lines = books.orders[po_no], books.lines[po_no], {}
    is_sure = po_no[3:] in bare("".join(readings))
    for sku, texts in rows.items():
        # A product that is not on the order is more likely a misreading, unless most readings have it.
        if sku in ordered or len(texts) > len(readings) / 2:
            usual = minor(ordered[sku]["unit_price"], order) if sku in ordered else None
            lines[sku] = decoded(texts, books.products[sku], books.columns[order["supplier_code"]], usual)
            # An amount has many pairs of factors, so the sums alone do not prove a price.
            is_sure &= bool({lines[sku][1], lines[sku][1] * books.products[sku]["case_size"]} & figures(texts))
            is_sure &= sku in ordered or names[sku] in bare("".join(texts))
    subtotal, totals = sum(units * price for units, price in lines.values()), figures(foot["totaldue"])
    labels = [each for each in ("freight", *FEES, "duty") if each in foot]
    for amounts in itertools.product(*(sorted(figures(foot[each]) | {0}, reverse=True) for each in labels)):
        if subtotal + sum(amounts) in totals and all(each == 0 or each > 99 for each in amounts):
            is_sure &= subtotal in figures(foot["subtotal"])
            return Invoice(po_no, lines, dict(zip(labels, amounts, strict=True)), True, is_sure)
    return Invoice(po_no, lines, {each: max(figures(foot[each])) for each in labels})


def invoices(folder: Path, books: Books) -> dict[Path, Invoice]:
    unsure = sorted(folder.glob("*.jpg"))
    readings, found = defaultdict(list), dict[Path, Invoice]()
    for way in WAYS:
        for path, text in zip(unsure, recognised(unsure, way), strict=True):
            readings[path].append(text)
            pooled, alone = understood(readings[path], books), understood([text], books)
            found[path] = max(pooled, alone, found.get(path, pooled), key=lambda each: (each.is_sure, each.adds_up))
        if not (unsure := [path for path in unsure if not found[path].is_sure]):
            break
    return found


def read_mail(folder: Path, books: Books, rules: str, answers: dict[str, list[str]]) -> None:
    asked: dict[str, tuple[str, int]] = {}
    for path in sorted(folder.iterdir()):
        letter = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        if not (named := re.search(r"PO-\d{6}", letter["subject"])):
            continue
        po_no, text = named[0], " ".join(letter.get_content().split())
        amounts = [minor(each, books.orders[po_no]) for each in re.findall(r"\b[A-Z]{3} (\d+(?:\.\d+)?)", text)]
        if not letter["in-reply-to"]:
            items = (sku for sku in books.lines[po_no] if books.products[sku]["product"] in text)
            asked[po_no] = next(items, "freight"), max(amounts)
        elif letter["from"].addresses[0].display_name in rules.partition("Agreed changes")[2]:
            plain = re.sub(r"\b[A-Z]{3} \d+(\.\d+)?", "", text)
            verdict = next(v for v, forms in answers.items() for each in forms if re.sub("{.*?}", "", each) in plain)
            what, amount = asked[po_no]
            books.agreed[po_no, what] = amount if verdict == "yes" else min(amounts) if verdict == "offer" else 0


def payable(invoice: Invoice, books: Books, rules: str) -> int:
    order, goods = books.orders[invoice.po_no], 0
    (spare,), (percent,) = re.findall(r"plus (\d) spare", rules), re.findall(r"plus ([\d.]+)%", rules)
    for sku, (units, price) in invoice.lines.items():
        if line := books.lines[invoice.po_no].get(sku):
            agreed = books.agreed.get((invoice.po_no, sku)) or minor(line["unit_price"], order)
            limit = int(agreed * (100 + Decimal(percent)) / 100)
            paid = price if price <= limit else limit if "we pay the limit" in rules else agreed
            goods += paid * min(units, line["received"], line["units"] + int(spare) * books.products[sku]["case_size"])
    allowance = books.agreed.get((invoice.po_no, "freight")) or minor(order["freight_allowance"], order)
    freight = invoice.charges.get("freight", 0)
    if freight > allowance:
        freight = allowance if "we pay the allowance" in rules else 0
    accepted = bare("".join(re.findall(r"We pay these as billed: (.*?)\.", rules)))
    fees = sum(invoice.charges.get(each, 0) for each in FEES if each in accepted)
    dutiable = goods + freight * ("goods and the freight" in rules)
    return goods + freight + fees + int(dutiable * Decimal(str(order["duty_percent"])) / 100 + Decimal("0.5"))


def solved(home: Path, books: Books, answers: dict[str, list[str]]) -> Iterator[str]:
    rules = (home / "handbook/matching-invoices.html").read_text()
    read_mail(home / "Mail/Inbox/cur", books, rules, answers)
    paid = set()
    for path, invoice in invoices(home / "payables/scans", books).items():
        key = (invoice.po_no, *sorted(invoice.lines))
        amount = 0 if key in paid else payable(invoice, books, rules)
        paid.add(key)
        yield f"{path.stem.removeprefix('scan-')},{Decimal(amount) / minor(1, books.orders[invoice.po_no])}\n"


def table(query: str) -> list[Row]:
    return [json.loads(each) for (each,) in rows(f"SELECT to_json(found) FROM ({query}) AS found")]


if __name__ == "__main__":
    on_order: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in table("""
        SELECT l.*, r.units AS received
        FROM purchasing.order_lines l JOIN purchasing.goods_receipts r USING (po_no, sku)
    """):
        on_order[row["po_no"]][row["sku"]] = row
    catalogue = {each["sku"]: each for each in table("TABLE core.dim_products")}
    placed = {each["po_no"]: each for each in table("TABLE purchasing.orders")}
    result = "".join(
        solved(Path.home(), Books(catalogue, placed, on_order, json.loads(sys.argv[1])), json.loads(sys.argv[2]))
    )
    psql("CREATE TABLE core.invoices_payable (scan_no integer, payable numeric(14, 2))")
    psql("COPY core.invoices_payable FROM STDIN CSV", data=result)
