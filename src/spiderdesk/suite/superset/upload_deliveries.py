from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_tables, compare_text
from spiderdesk.company import csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.postgres import psql, stored_rows
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._project import SupersetTask, grouped, has_columns, returns
from spiderdesk.tasks import (
    Boundary,
    Check,
    Solution,
    Step,
    Target,
    Work,
    alternative,
    click,
    near_miss,
    press,
    see,
    write,
)

FILE = "~/Downloads/deliveries.csv"


class UploadDeliveries(SupersetTask):
    version = 2
    apps = ("superset", "postgres", "editor")
    category, page, datasets = "ingestion", "/databaseview/list/", ()

    def prepare(self) -> None:
        self.missing = self.random.choice(("unknown", "k.A.", "missing", "tbd", "unbekannt", "fehlt", "offen"))
        self.table = self.random.choice(("deliveries", "carrier_deliveries", "parcels", "drops"))
        draw = self.company.random("deliveries")
        self.rows: list[dict[str, Any]] = [
            {
                "order_id": order.order_id,
                "delivered": order.date,
                "weight_kg": None if number % 9 == 2 else draw.randrange(20, 3000) / 100,
            }
            for number, order in enumerate(self.company.orders(150))
        ]

    def file(self) -> bytes:
        written = [
            row
            | {
                "delivered": f"{row['delivered']:%d.%m.%Y}",
                "weight_kg": str(row["weight_kg"] or "").replace(".", ",") or self.missing,
            }
            for row in self.rows
        ]
        return csv_file(written, delimiter=";")

    def history(self, desktop: Desktop) -> None:
        desktop.write(FILE, self.file())

    def request(self) -> str:
        return f"""
            Our German carrier sent {FILE}. Load it into Superset's database {objects.WAREHOUSE}, as the table
            {self.table} in the schema public, which is to be a dataset too. The table has just the file's columns and
            rows. Dates must be stored as dates or time stamps, weights as numbers, and a weight that the carrier did
            not know as NULL. Leave the file and the other tables as they are.
        """

    def solution(self) -> Solution:
        missing = editor.shown("the word for an unknown weight", r"^\d+;[\d.]+;(\D+?)$")
        chosen: Work = [
            click("push-button", "Select"),
            see("file-chooser"),
            write(FILE),
            see("file-chooser"),
            press("alt+o"),
            see("static", "*weight_kg*"),
        ]
        # What is typed there would become a delimiter of its own.
        delimiter = [hit(ui.field("Delimiter", "combo-box")), hit(ui.Option(name="Semicolon*"))]
        day_first = level_with(Target("static", "DD/MM format*"), "toggle-button")
        return {
            "Look at the file": [
                windows.start_editor(),
                editor.open_file(FILE),
                Step("Read how it separates fields, and writes dates, decimals and unknown weights.", missing),
            ],
            "Allow uploads": [
                windows.to_browser(),
                ui.edit_row(objects.WAREHOUSE),
                ui.tab("Advanced"),
                ui.tab("Security"),
                ui.tick("Allow file uploads to database"),
                ui.submit("Finish"),
                Step("Reload the page.", press("f5")),
            ],
            "Describe the upload": [
                Step("Click Upload file to database.", click("menu-item", "*Upload file to database")),
                Step("Choose Upload CSV.", click("link", "Upload CSV")),
                Step("Choose the file's delimiter.", delimiter),
                Step(f"Click Select, and choose {FILE}.", chosen),
                ui.choose("Database", objects.WAREHOUSE),
                ui.choose("Schema", "public"),
                ui.fill("Table name", self.table),
            ],
            "Describe the values": [
                ui.tab("File settings"),
                ui.add_choice("Columns to be parsed as dates", "delivered"),
                ui.fill("Decimal character", ",", "Set Decimal character to the file's."),
                ui.add_choice(
                    "Null Values", lambda: missing.value[1], "Add the word for an unknown weight to Null Values."
                ),
                Step("Set the switch for DD/MM dates to suit the file.", hit(day_first)),
                ui.submit("Upload"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        yield Check("The table has the file's rows", stored_rows(self.table), compare_tables, self.rows, strict=True)
        kind = f"SELECT DISTINCT pg_typeof(delivered)::text ~ '^(date|timestamp)' FROM public.{self.table}"
        yield Check("The dates are dates", psql(kind, name="kind.txt"), compare_text, "t")
        weights = [row["weight_kg"] for row in self.rows if row["weight_kg"]]
        figures = grouped(self.table, [], [charts.aggregate("SUM", "weight_kg")])
        yield returns("It is a dataset", figures, [{"weight_kg": round(sum(weights), 2)}])
        yield has_columns("The dataset has the table's columns", self.table, self.rows[0])

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("an unknown weight", self.rows, [row for row in self.rows if row["weight_kg"]])
        days = [row["delivered"] for row in self.rows]
        swapped = [day.replace(month=day.day, day=day.month) if day.day <= 12 else day for day in days]
        yield Boundary("a date that reads both ways", days, swapped)

    def may_change(self) -> Iterable[str]:
        return [f"postgres/shop/public.{self.table}", f"superset/datasets/{self.table}"]

    def scratch(self) -> Iterable[str]:
        """Uploads must be allowed first, and may stay so."""
        return [f"superset/connections/{objects.WAREHOUSE}/{part}" for part in ("allow_file_upload", "upload schemas")]

    def upload(self, desktop: Desktop, **changes: str) -> None:
        objects.change(desktop, "database", objects.WAREHOUSE, allow_file_upload=True)
        fields = {"delimiter": ";", "column_dates": "delivered", "day_first": "true", "decimal_character": ","}
        objects.upload(desktop, self.table, self.file().decode(), **fields | {"null_values": self.missing} | changes)

    @near_miss
    def keeps_the_weights_as_text(self, desktop: Desktop) -> None:
        self.upload(desktop, null_values="NULL")

    @near_miss
    def reads_the_dates_as_text(self, desktop: Desktop) -> None:
        self.upload(desktop, column_dates="")

    @alternative
    def replaces_a_first_attempt(self, desktop: Desktop) -> None:
        self.upload(desktop, decimal_character=".")
        self.upload(desktop, already_exists="replace")
