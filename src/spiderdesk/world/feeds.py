"""The files that tills, suppliers and carriers put in the landing folder, each in its own dialect."""

import csv
import datetime
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from spiderdesk.world.calendar import KEPT_SINCE
from spiderdesk.world.ledger import LEDGER, constants

LANDING = "~/landing"

TILL_LINES = """(
    SELECT lines.*, receipt_no, till_time, tender, status, barcode
    FROM lines JOIN orders USING (order_key) JOIN products USING (sku) WHERE lines.channel = 'store'
)"""
PARCELS = "(SELECT *, delivered_on AS day FROM parcels)"


@dataclass(frozen=True)
class Feed:
    """One sender's files. `dataclasses.replace` gives them as that sender would write them after a change."""

    name: str
    """As in the loader's feeds.toml."""
    table: str
    """In the schema raw_feeds."""
    path: str
    """In the landing folder, for `strftime`."""
    source: str
    """SQL for the ledger's rows, with their `day`."""
    order: str
    columns: Mapping[str, str]
    """SQL by heading."""
    delimiter: str = ","
    encoding: str = "utf-8"
    line_end: str = "\n"
    decimal: str = "."
    date_format: str = "%Y-%m-%d"
    has_header: bool = True
    trailer: str = ""

    def days(self) -> list[datetime.date]:
        """Those whose file is still kept."""
        return LEDGER.column(f"SELECT DISTINCT day FROM {self.source} AND day >= '{KEPT_SINCE}' ORDER BY day")

    def place(self, day: datetime.date) -> str:
        return f"{LANDING}/{day.strftime(self.path)}"

    def rows(self, day: datetime.date) -> list[dict[str, Any]]:
        listed = ", ".join(f'{sql} AS "{heading}"' for heading, sql in self.columns.items())
        kept = f"SELECT day AS _day, {listed} FROM {self.source} AND day >= '{KEPT_SINCE}' ORDER BY {self.order}"
        return [row for row in LEDGER.rows(kept) if row.pop("_day") == day]

    def file(self, day: datetime.date, rows: Sequence[Mapping[str, Any]] | None = None) -> bytes:
        lines = [list(map(self._written, row.values())) for row in (self.rows(day) if rows is None else rows)]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator=self.line_end)
        writer.writerows([list(self.columns)] * self.has_header + lines)
        if self.trailer:
            writer.writerow([self.trailer, len(lines)])
        return text.getvalue().encode(self.encoding)

    def _written(self, value: object) -> object:
        if isinstance(value, datetime.date):
            return value.strftime(self.date_format + " %H:%M:%S" * isinstance(value, datetime.datetime))
        return str(value).replace(".", self.decimal) if isinstance(value, Decimal) else value


def _columns(headings: str, sql: str) -> dict[str, str]:
    return dict(zip(headings.split("; "), sql.split("; "), strict=True))


def _till(store: constants.Store) -> Feed:
    code = store.store_code
    common: dict[str, Any] = {"name": f"till-{code.lower()}", "table": "till_lines", "order": "receipt_no, line_no"}
    common["source"] = f"{TILL_LINES} WHERE store_code = '{code}'"
    first = "store_code; receipt_no; line_no; till_time; barcode; quantity"
    if code not in ("BOI", "FLG", "SAF", "DLH"):
        headings = "store; receipt; line; time; upc; qty; price; discount; tax; promo; tender; status"
        columns = _columns(headings, f"{first}; unit_price; discount; tax; promo_code; tender; status")
        return Feed(**common, path=f"tills/{code}/sales_%Y-%m-%d.csv", columns=columns, trailer="END")
    headings = "SITE; TXN; SEQ; TXN_TIME; ITEM; QTY; PRICE_CENTS; DISC_CENTS; TAX_CENTS; OFFER; TENDER; VOID"
    cents = "; ".join(f"({money} * 100)::BIGINT" for money in ("unit_price", "discount", "tax"))
    columns = _columns(headings, f"{first}; {cents}; promo_code; tender; if(status = 'voided', 'Y', 'N')")
    dialect: dict[str, Any] = {"delimiter": "|", "line_end": "\r\n", "date_format": "%m/%d/%Y", "trailer": "TRL"}
    return Feed(**common, path=f"tills/{code}/TM%Y%m%d.txt", columns=columns, **dialect)


def _supplier(code: str, name: str, headings: str, sql: str, **dialect: Any) -> Feed:
    source = f"(SELECT deliveries.*, name FROM deliveries JOIN products USING (sku)) WHERE supplier_code = '{code}'"
    columns = _columns(headings, f"delivery_no; day; sku; {sql}")
    return Feed(code, "deliveries", f"suppliers/{code}/{name}", source, "sku", columns, **dialect)


def _carrier(code: str, name: str, headings: str, sql: str, **dialect: Any) -> Feed:
    columns = _columns(headings, f"tracking_no; order_id; {sql}")
    source = f"{PARCELS} WHERE carrier = '{code}'"
    return Feed(code, "parcels", f"carriers/{code}/{name}", source, "order_id", columns, **dialect)


def _bluejay_date(column: str) -> str:
    return f"if(day < '2025-11-03', strftime({column}, '%m/%d/%Y'), {column}::TEXT)"


_USUAL, _WINDOWS = "name; units; unit_price", "\r\n"
TILLS = tuple(map(_till, constants.STORES))
SUPPLIERS = (
    _supplier(
        "tallpine", "asn_%Y%m%d.csv", "ASN; Delivered; Your SKU; Description; Qty; Each", _USUAL, date_format="%m/%d/%Y"
    ),
    _supplier(
        "redmesa",
        "shipment-%Y-%m-%d.tsv",
        "shipment; arrival; customer_sku; style; quantity; price",
        _USUAL,
        delimiter="\t",
    ),
    _supplier(
        "quarry",
        "QRH_%Y%m%d.csv",
        "DOC; DT; PART; CASES; PACK; UNIT_COST",
        "cases; units // cases; unit_price",
        date_format="%Y%m%d",
        line_end=_WINDOWS,
    ),
    _supplier(
        "bergwerk",
        "Lieferschein_%Y-%m-%d.csv",
        "Lieferschein; Lieferdatum; Kundenartikel; Bezeichnung; Menge; Einzelpreis; Währung",
        f"{_USUAL}; currency",
        delimiter=";",
        encoding="cp1252",
        decimal=",",
        date_format="%d.%m.%Y",
        line_end=_WINDOWS,
    ),
    _supplier(
        "valdorso",
        "DDT_%Y%m%d.csv",
        "DDT; Consegna; Articolo; Descrizione; Quantità; Prezzo",
        _USUAL,
        delimiter=";",
        decimal=",",
        date_format="%d/%m/%Y",
        encoding="utf-8-sig",
    ),
    _supplier(
        "fellside",
        "despatch_%Y-%m-%d.csv",
        "Despatch note; Delivery date; Stock code; Description; Quantity; Unit price",
        "name; units; '£' || unit_price",
        date_format="%d/%m/%Y",
    ),
    _supplier(
        "laurentide",
        "packing-list-%Y-%m-%d.csv",
        "packing_list; date; dealer_sku; item; qty; net_price; currency",
        f"{_USUAL}; currency",
    ),
    _supplier(
        "kitayama",
        "KCP%Y%m%d.csv",
        "INVOICE NO; ETA; ITEM CODE; ITEM NAME; Q'TY; UNIT PRICE",
        "upper(name); units; format('{:,}', unit_price::BIGINT)",
        date_format="%Y/%m/%d",
        line_end=_WINDOWS,
    ),
)
CARRIERS = (
    _carrier(
        "bluejay",
        "billing_%Y%m%d.csv",
        "Tracking; Reference; Picked up; Delivered; Weight; Net charge",
        f"{_bluejay_date('shipped_on')}; {_bluejay_date('day')}; "
        "(weight_kg / 0.45359237)::DECIMAL(9, 3); '$' || charge",
    ),
    _carrier(
        "overland",
        "OG_%Y%m%d.dat",
        "pro; reference; shipped; delivered; grams; cents",
        "shipped_on; day; (weight_kg * 1000)::BIGINT; (charge * 100)::BIGINT",
        delimiter="|",
        date_format="%Y%m%d",
        has_header=False,
        trailer="T",
    ),
    _carrier(
        "zipline",
        "deliveries-%Y-%m-%d.csv",
        "waybill; order_ref; collected; delivered; weight; total",
        "shipped_on; day; weight_kg; charge",
    ),
)
FEEDS = {feed.name: feed for feed in (*TILLS, *SUPPLIERS, *CARRIERS)}


def landing() -> dict[str, bytes]:
    """Each file that is still kept, by its path."""
    return {feed.place(day): feed.file(day) for feed in FEEDS.values() for day in feed.days()}
