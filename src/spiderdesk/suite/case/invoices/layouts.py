"""Each supplier's printed invoice."""

import random
from typing import NamedTuple

from spiderdesk.suite.case._scans import CARLITO, DEJAVU, DEJAVU_SERIF, LEFT, OPEN_SANS, RIGHT, SANS, SERIF, Sheet
from spiderdesk.suite.case.invoices.matching import Billed, Invoice, money

_MARGIN, _WIDTH, _PITCH = 55, 900, 29
_WIDTHS = {"sku": 120, "name": 260, "units": 90, "cases": 80, "pack": 70, "price": 130, "case_price": 140}
_STAMPS = ("RECEIVED\nACCOUNTS", "ON HOLD\nNO MATCH", "SCANNED\nFINANCE")


class Layout(NamedTuple):
    address: str
    title: str
    type: tuple[tuple[str, str], int]
    separators: str
    """Of thousands, and of decimals."""
    date: str
    reference: str
    """What it calls our order."""
    columns: dict[str, str]
    """Their headings, by what they hold. The line's amount comes after them."""
    style: str


# fmt: off
LAYOUTS = {
    "tallpine": Layout("410 Sawmill Road, Bend, OR", "INVOICE", (SANS, 18), ",.", "%m/%d/%Y", "Your PO",
        {"sku": "Item", "name": "Description", "units": "Qty", "price": "Unit price"}, "banded"),
    "redmesa": Layout("88 Loom Street, Gallup, NM", "Invoice", (SERIF, 20), ",.", "%b %d, %Y", "Customer order",
        {"name": "Style", "sku": "Your no.", "cases": "Cases", "case_price": "Per case"}, "ruled"),
    "quarry": Layout("7 Quarry Road, Barre, VT", "SALES INVOICE", (DEJAVU, 16), ",.", "%Y-%m-%d", "Cust. ref.",
        {"sku": "Part", "name": "Item", "cases": "Cases", "pack": "Pack", "price": "Each"}, "open"),
    "bergwerk": Layout("Talstraße 12, 87435 Kempten", "Rechnung / Invoice", (OPEN_SANS, 17), ".,", "%d.%m.%Y",
        "Bestellung", {"sku": "Artikel", "name": "Bezeichnung", "units": "Menge", "price": "Einzelpreis"}, "open"),
    "valdorso": Layout("Via Feltrina 31, Montebelluna", "Fattura / Invoice", (DEJAVU_SERIF, 16), ".,", "%d/%m/%Y",
        "Vs. ordine", {"name": "Descrizione", "sku": "Articolo", "price": "Prezzo", "units": "Quantità"}, "ruled"),
    "fellside": Layout("Unit 4, Mint Bridge, Kendal", "Export Invoice", (CARLITO, 20), ",.", "%d %b %Y", "Your order",
        {"units": "Qty", "name": "Description", "price": "Each"}, "banded"),
    "laurentide": Layout("250, rue du Quai, Shawinigan", "Facture / Invoice", (SANS, 18), " ,", "%Y-%m-%d",
        "Commande", {"sku": "Code", "name": "Article", "units": "Qté", "price": "Prix net"}, "ruled"),
    "kitayama": Layout("3-14 Oimatsu-cho, Sakai, Osaka", "COMMERCIAL INVOICE", (OPEN_SANS, 17), ",.", "%Y/%m/%d",
        "Order No.", {"sku": "Item code", "name": "Item name", "price": "Unit price", "units": "Q'ty"}, "banded"),
}
# fmt: on


def sheet_of(draw: random.Random, invoice: Invoice, wear: float) -> Sheet:
    order, supplier = invoice.order, invoice.order.supplier
    layout, right = LAYOUTS[supplier.supplier_code], _WIDTH - _MARGIN
    sheet = Sheet(_WIDTH, 700, *layout.type, wear * draw.uniform(0.5, 1), draw.random())

    def written(amount: int) -> str:
        return f"{money(amount, supplier):,}".translate(str.maketrans(",.", layout.separators))

    def cells(line: Billed) -> dict[str, str]:
        product, units, price = line
        counts = {"units": str(units), "cases": str(units // product.case_size), "pack": str(product.case_size)}
        prices = {"price": written(price), "case_price": written(price * product.case_size)}
        return {"sku": product.sku, "name": product.name, **counts, **prices, "amount": written(units * price)}

    own, other = (right, RIGHT), (_MARGIN, LEFT)
    (x, align), (other_x, other_align) = (own, other) if layout.style == "ruled" else (other, own)
    sheet.text(x, 58, supplier.name, align, bold=True, size=sheet.size + 6)
    sheet.text(other_x, 58, layout.title, other_align, bold=True, size=sheet.size + 4)
    addresses = (layout.address, "", "To: Larkfell Outdoor, Denver, CO")
    references = (f"No. {invoice.number}, {invoice.day:{layout.date}}", f"{layout.reference}: {order.number}")
    for n, (address, reference) in enumerate(
        zip(addresses, (*references, f"Delivery {order.delivery_no}"), strict=True)
    ):
        sheet.text(x, 96 + 28 * n, address, align)
        sheet.text(other_x, 96 + 28 * n, reference, other_align)

    y, headings = 210, layout.columns | {"amount": "Amount"}
    stretch = (right - _MARGIN - 150) / sum(_WIDTHS[each] for each in layout.columns)
    if layout.style == "banded":
        sheet.box(_MARGIN - 8, y - 16, right + 8, y + 16, "#dddddd")
    else:
        sheet.box(_MARGIN, y + 16, right, y + 18, "#404040")
    for row in (headings, *map(cells, invoice.lines)):
        start = float(_MARGIN)
        for n, column in enumerate(headings):
            end = right if column == "amount" else start + stretch * _WIDTHS[column]
            place = (start, LEFT) if column in ("sku", "name") or n == 0 else (end, RIGHT)
            sheet.text(place[0], y, row[column], place[1], bold=row is headings)
            start = end
        if layout.style == "ruled" and row is not headings:
            sheet.box(_MARGIN, y + 15, right, y + 16, "#c8c8c8")
        y += _PITCH + 6 * (row is headings)

    percent = f"{invoice.duty_permille / 10:g}%".replace(".", layout.separators[1])
    duty = {f"Duty {percent}": invoice.duty} if invoice.duty_permille else {}
    foot = {"Subtotal": invoice.subtotal, **invoice.charges, **duty, f"Total due, {supplier.currency}": invoice.total}
    if draw.random() < 0.7:
        sheet.stamps.append((draw.randint(150, 350), y + draw.randint(50, 150), draw.choice(_STAMPS)))
    for n, (label, amount) in enumerate(foot.items()):
        sheet.text(520, y + 16 + _PITCH * n, label, bold=n == len(foot) - 1)
        sheet.text(right, y + 16 + _PITCH * n, written(amount), RIGHT, bold=n == len(foot) - 1)
    return sheet
