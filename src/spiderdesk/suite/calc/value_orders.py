from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from spiderdesk.checks import compare_cells, compare_formulas
from spiderdesk.company import Company, Product, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss

BOOK = "~/Documents/phone-orders.xlsx"


def catalogue(company: Company) -> list[Product]:
    """In no order, and without a few discontinued products."""
    return company.random("catalogue").sample(company.products, 54)


class ValueOrders(Task):
    category, interface, apps = "transformation", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.orders = self.company.orders(self.random.randint(130, 170))
        self.cells = f"E2:E{len(self.orders) + 1}"
        self.products = catalogue(self.company)
        # The first order's product is not listed, and the next two are but have a stray space.
        unlisted = next(each for each in self.company.products if each not in self.products)
        for index, product in enumerate([unlisted, *self.products[:2]]):
            self.orders[index] = replace(self.orders[index], sku=product.sku)
        self.typed_skus = [order.sku + " " * (self.random.random() < 0.1) for order in self.orders]
        self.typed_skus[1:3] = f"{self.orders[1].sku} ", f" {self.orders[2].sku}"
        self.marker = self.random.choice(("unlisted", "no price", "discontinued"))

    def book(self, products: list[Product], formula: str | None = None) -> bytes:
        orders = [
            {"order_id": order.order_id, "date": order.date, "sku": sku, "quantity": order.quantity}
            | {"value": formula and formula.format(row=row)}
            for row, (order, sku) in enumerate(zip(self.orders, self.typed_skus, strict=True), 2)
        ]
        listed = [{"name": each.name, "price": each.price, "sku": each.sku} for each in products]
        return workbook({"Orders": orders, "Catalogue": listed})

    def values(self, products: list[Product], tidy: Callable[[str], str] = str.strip) -> list[float | str]:
        prices = {product.sku: product.price for product in products}
        orders = zip(self.orders, map(tidy, self.typed_skus), strict=True)
        return [order.quantity * prices[sku] if sku in prices else self.marker for order, sku in orders]

    def edited(self) -> list[Product]:
        """A later catalogue. Its first and last products have orders, and the first is now free."""
        ordered = {order.sku for order in self.orders}
        first, *others, last = [each for each in catalogue(self.unseen) if each.sku in ordered]
        return [
            replace(first, price=0.0),
            *others,
            *(each for each in catalogue(self.unseen) if each.sku not in ordered),
            last,
        ]

    def request(self) -> str:
        return f"""
            In phone-orders.xlsx, fill the value column of the Orders sheet with each order's quantity times its
            product's price on the Catalogue sheet, or the text “{self.marker}” where the catalogue lacks the product.
            The SKUs were typed by hand, and a stray space does not make one another product. Use formulas that stay
            right when the catalogue's rows are edited or reordered. Change no other cell, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, self.book(self.products))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        formula = f'=IFNA(D2*INDEX($Catalogue.B:B,MATCH(TRIM(C2),$Catalogue.C:C,0)),"{self.marker}")'
        purpose = "looks the trimmed SKU up with INDEX and MATCH, inside IFNA for the missing ones"
        return {"Look up the prices": calc.fill(self.cells, purpose, formula), "Save": [calc.save()]}

    def boundaries(self) -> Iterable[Boundary]:
        right = self.values(self.products)
        yield Boundary("a space after a SKU", right, self.values(self.products, str.lstrip))
        yield Boundary("a space before a SKU", right, self.values(self.products, str.rstrip))
        yield Boundary("a product that is not listed", right, self.values(self.company.products))
        edited = self.edited()
        for name, fewer in (("the catalogue's first row", edited[1:]), ("its last row", edited[:-1])):
            yield Boundary(name, self.values(edited), self.values(fewer))

    def may_change(self) -> Iterable[str]:
        return calc.items(BOOK, "Orders", self.cells)

    def checks(self) -> Iterable[Check]:
        on_orders: dict[str, Any] = {"sheet": "Orders", "tolerance": 0.005}
        yield Check(
            "Each order has its value", BOOK, compare_formulas, {self.cells: self.values(self.products)}, **on_orders
        )
        edited = self.edited()
        again = calc.recalculated(BOOK, "Catalogue", self.book(edited))
        yield Check(
            "The values follow the catalogue", again, compare_cells, {self.cells: self.values(edited)}, **on_orders
        )

    def save_with(self, desktop: Desktop, price: str) -> None:
        calc.write_as_calc(desktop, BOOK, self.book(self.products, f'=IFERROR(D{{row}}*{price},"{self.marker}")'))

    @near_miss
    def trips_over_stray_spaces(self, desktop: Desktop) -> None:
        self.save_with(desktop, "INDEX(Catalogue!B:B,MATCH(C{row},Catalogue!C:C,0))")

    @near_miss
    def copies_the_prices_into_the_formula(self, desktop: Desktop) -> None:
        pairs = ";".join(f'"{product.sku}",{product.price}' for product in self.products)
        self.save_with(desktop, "VLOOKUP(TRIM(C{row}),{{" + pairs + "}},2,0)")

    @alternative
    def averages_the_one_match(self, desktop: Desktop) -> None:
        self.save_with(desktop, "AVERAGEIF(Catalogue!$C$2:$C$55,TRIM(C{row}),Catalogue!$B$2:$B$55)")
