from collections.abc import Iterable
from typing import Any

from spiderdesk.company import workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import (
    Boundary,
    Check,
    Finding,
    Solution,
    Step,
    Task,
    alternative,
    click,
    near_miss,
    press,
    see,
    write,
)

BOOK = "~/Documents/receivables.xlsx"
REFERENCES = ("INV-{}", "Invoice {} thank you", "order no. {}", "{}/web shop")


def first_settled_row(seen: Observation) -> int | None:
    gaps = [calc.shown_number(cell.text) for cell in seen.find_all("table-cell", "D*", text="[0-9]*")]
    sorted_yet = 0 in gaps and gaps[0] > 0 and gaps == sorted(gaps, reverse=True)
    return gaps.index(0) + 2 if sorted_yet else None


class ReconcilePayments(Task):
    category, interface, apps = "transformation", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        orders = self.company.orders(self.random.randint(105, 135))
        unsettled = self.random.sample(orders, self.random.randint(10, 18))
        bank: list[dict[str, Any]] = [{"reference": "Account fee", "amount": -12.5} for _ in range(3)]
        self.paid: dict[int, list[float]] = {}
        for order in orders:
            full, half = order.amount, round(order.amount / 2, 2)
            if order in unsettled:
                ways = [[], [full, full], [round(full * 0.98, 2)], [half], [round(full - 0.01, 2)]]
                parts = ways[unsettled.index(order) % len(ways)]
            else:
                parts = [half, round(full - half, 2)] if self.random.random() < 0.2 else [full]
            self.paid[order.order_id] = parts
            bank += [{"reference": self.random.choice(REFERENCES).format(order.order_id), "amount": it} for it in parts]
        self.random.shuffle(bank)
        self.invoices: list[dict[str, Any]] = [{"invoice": order.order_id, "billed": order.amount} for order in orders]
        self.sheets = {"Invoices": self.invoices, "Bank": bank}

    def open_items(self, most_payments: int | None = None) -> list[dict[str, Any]]:
        paid = (round(sum(self.paid[invoice["invoice"]][:most_payments], 0.0), 2) for invoice in self.invoices)
        rows = [
            invoice | {"paid": total, "gap": round(abs(total - invoice["billed"]), 2)}
            for invoice, total in zip(self.invoices, paid, strict=True)
        ]
        return sorted((row for row in rows if row["gap"]), key=lambda row: -row["gap"])

    def request(self) -> str:
        return """
            Reconcile the Invoices sheet of receivables.xlsx with the Bank sheet. On a new sheet named Open, list only
            the invoices whose payments do not add up to what was billed, to the cent, with no other rows, not even
            hidden ones. Use the columns invoice, billed, paid (0 if nothing came) and gap, the difference as a
            positive number, and put the largest gap first. Leave the other two sheets as they are, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook(self.sheets))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        last, settled = len(self.invoices) + 1, Finding("where the gaps end", first_settled_row)
        return {
            "Copy the invoices to a new sheet": [
                calc.selecting(f"A1:B{last}"),
                Step("Copy with Ctrl+C.", press("ctrl+c")),
                Step("Click the Bank tab, to see how payments name their invoices.", calc.show_sheet("Bank").moves),
                *calc.menu("Sheet", "Insert Sheet at End..."),
                Step("Type Open as the name.", see("text", window="Append Sheet", state="focused"), write("Open")),
                calc.confirm("Append Sheet"),
                Step("Paste with Ctrl+V.", press("ctrl+v"), see("table-cell", "B1", text="billed")),
            ],
            "Match the payments": [
                Step("Click C1.", click("table-cell", "C1")),
                Step("Enter the headings paid and gap.", write("paid\tgap\n")),
                *calc.fill(
                    f"C2:C{last}",
                    "sums the payments whose reference contains the invoice's number",
                    '=SUMIF($Bank.A:A,"*"&A2&"*",$Bank.B:B)',
                ),
                *calc.fill(f"D2:D{last}", "gives the absolute difference, rounded to the cent", "=ROUND(ABS(C2-B2),2)"),
            ],
            "Keep the open invoices": [
                Step("Click the gap heading.", click("table-cell", "D1")),
                calc.toolbar("Sort Descending"),
                Step(
                    "Select the rows with no gap through the Name Box.",
                    settled,
                    press("ctrl+shift+f5"),
                    write(lambda: f"{settled.value}:{last}\n"),
                ),
                Step("Delete them with Ctrl+Minus.", press("ctrl+-")),
                calc.save(),
            ],
        }

    def boundaries(self) -> Iterable[Boundary]:
        listed = self.open_items()
        yield Boundary("a gap of one cent", listed, [row for row in listed if row["gap"] > 0.01])
        yield Boundary("an invoice with no payment", listed, [row for row in listed if row["paid"]])
        yield Boundary("an invoice with two payments", listed, self.open_items(most_payments=1))

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Open"]

    def checks(self) -> Iterable[Check]:
        ranked = {"sheet": "Open", "sorted_by": "gap", "tolerance": 0.005}
        yield Check("The open invoices are listed by gap", BOOK, calc.compare_whole_table, self.open_items(), **ranked)

    @near_miss
    def looks_up_one_payment_for_each_invoice(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook(self.sheets | {"Open": self.open_items(most_payments=1)}))

    @near_miss
    def overlooks_overpayments(self, desktop: Desktop) -> None:
        underpaid = [row for row in self.open_items() if row["paid"] < row["billed"]]
        desktop.write(BOOK, workbook(self.sheets | {"Open": underpaid}))

    @alternative
    def puts_plain_values_on_the_first_sheet(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Open": self.open_items()} | self.sheets))
