import datetime
from collections.abc import Callable, Iterable
from typing import Any

from spiderdesk.company import REGIONS, YEAR, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import calc
from spiderdesk.tasks import Boundary, Check, Finding, Solution, Step, Task, alternative, click, near_miss, press, write

BOOK = "~/Documents/contacts.xlsx"
CASES = (str.lower, str.upper)
Contact = dict[str, Any]


def selection_sum(seen: Observation) -> int | None:
    status = seen.find("label", text="Average: 0.*; Sum: *")
    return int(status.text.rpartition(" ")[2]) if status else None


def last_of_each(contacts: Iterable[Contact], person: Callable[[str], str] = str.lower) -> list[Contact]:
    return list({person(contact["email"]): contact for contact in contacts}.values())


class DedupeContacts(Task):
    category, interface, apps = "processing", "gui", ("calc",)
    version = 2

    def prepare(self) -> None:
        self.contacts: list[Contact] = []
        # The seed draws the number of people, or the rows to delete would always start at the same one.
        customers = self.company.customers[: self.random.randint(80, 160)]
        for customer in customers[2:]:
            for day in self.random.sample(range(365), self.random.choice((1, 1, 1, 2, 3))):
                contact = {
                    "email": customer.email.upper() if self.random.random() < 0.15 else customer.email,
                    "name": customer.name,
                    "region": self.random.choice(REGIONS),
                    "updated": datetime.date(YEAR, 1, 1) + datetime.timedelta(day),
                }
                self.contacts += [contact] * self.random.choices((1, 2), (9, 1))[0]
        for customer, spellings in zip(customers[:2], (CASES, CASES[::-1]), strict=True):
            for day, spelt in enumerate(spellings, 1):
                person = {"email": spelt(customer.email), "name": customer.name, "region": customer.region}
                self.contacts.append(person | {"updated": datetime.date(YEAR, 6, day)})
        self.random.shuffle(self.contacts)
        self.by_date = sorted(self.contacts, key=lambda contact: contact["updated"])

    def request(self) -> str:
        return """
            Several imports have left contacts.xlsx with repeats. Rows with the same email address, in whatever case,
            are one person. Keep one row for each person, the most recently updated, exactly as it is written, and
            delete the others. Any order will do, but leave no extra columns and no hidden rows. Keep the
            formatting, and save the file.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Contacts": self.contacts}))
        desktop.open(BOOK)

    def solution(self) -> Solution:
        last, repeats = len(self.contacts) + 1, Finding("the sum in the status bar", selection_sum)
        marked = [press("ctrl+shift+f5"), write(lambda: f"{last - repeats.value + 1}:{last}\n")]
        return {
            "Put the newest first": [
                Step("Click the updated heading.", click("table-cell", text="updated")),
                calc.toolbar("Sort Descending"),
            ],
            "Mark the repeats": [
                Step("Click E1.", click("table-cell", "E1")),
                Step("Enter repeat as a heading.", write("repeat\n")),
                *calc.fill(
                    f"E2:E{last}",
                    "gives 1 where MATCH finds the email higher up, or else 0",
                    "=IF(MATCH(A2,A:A,0)<ROW(),1,0)",
                ),
                Step("Note their sum in the status bar, and click E1.", repeats, click("table-cell", "E1")),
                calc.toolbar("Sort Ascending"),
            ],
            "Delete them and the marks": [
                Step("Select that many rows at the end of the list, through the Name Box.", marked),
                Step("Delete them with Ctrl+Minus.", press("ctrl+-")),
                calc.selecting("E:E"),
                Step("Delete the column with Ctrl+Minus.", press("ctrl+-")),
                calc.save(),
            ],
        }

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("an address in capitals", last_of_each(self.by_date), last_of_each(self.by_date, str))

    def may_change(self) -> Iterable[str]:
        return [f"{BOOK}/Contacts/values"]

    def checks(self) -> Iterable[Check]:
        newest = last_of_each(self.by_date)
        exactly: dict[str, Any] = {"sheet": "Contacts", "strict": True, "ordered_columns": True}
        yield Check("Each person has just the newest row", BOOK, calc.compare_whole_table, newest, **exactly)

    @near_miss
    def keeps_the_oldest(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Contacts": last_of_each(reversed(self.by_date))}))

    @near_miss
    def takes_capitals_for_another_person(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Contacts": last_of_each(self.by_date, str)}))

    @near_miss
    def clears_a_row_instead_of_deleting_it(self, desktop: Desktop) -> None:
        first, *others = last_of_each(self.by_date)
        desktop.write(BOOK, workbook({"Contacts": [first, dict.fromkeys(first), *others]}))

    @alternative
    def sorts_by_name(self, desktop: Desktop) -> None:
        desktop.write(BOOK, workbook({"Contacts": sorted(last_of_each(self.by_date), key=lambda each: each["name"])}))
