from collections.abc import Iterable

from spiderdesk.checks import compare_file_unchanged, compare_tables, compare_text
from spiderdesk.company import csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.postgres import psql, stored_rows
from spiderdesk.suite.superset import objects
from spiderdesk.suite.superset._project import SupersetTask, recorded
from spiderdesk.tasks import (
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

FILE, TABLE = "~/Downloads/deliveries.csv", "deliveries"


class UploadDeliveries(SupersetTask):
    apps = ("superset", "postgres", "editor")
    category, page, datasets = "ingestion", "/databaseview/list/", ()

    def prepare(self) -> None:
        self.missing = self.random.choice(("unknown", "k.A.", "missing", "tbd"))
        draw = self.company.random("deliveries")
        self.rows = [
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
            Our German carrier sent {FILE}. Upload it through Superset to the database {objects.WAREHOUSE}, as the table
            {TABLE} in the schema public, so that it is a dataset too. The table has just the file's columns and rows.
            Dates must be stored as dates or time stamps, weights as numbers, and a weight that the carrier did not know
            as NULL. Leave the file and the other tables as they are.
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
                ui.fill("Table name", TABLE),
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
        yield Check("The table has the file's rows", stored_rows(TABLE), compare_tables, self.rows, strict=True)
        kind = f"SELECT DISTINCT pg_typeof(delivered)::text ~ '^(date|timestamp)' FROM public.{TABLE}"
        yield Check("The dates are dates", psql(kind, name="kind.txt"), compare_text, "t")
        yield recorded(
            "It is a dataset", f"SELECT table_name FROM tables WHERE table_name = '{TABLE}'", [{"table_name": TABLE}]
        )
        yield Check("The file is as it was", FILE, compare_file_unchanged, self.file())
        yield from self.kept()

    def upload(self, desktop: Desktop, **changes: str) -> None:
        objects.change(desktop, "database", objects.WAREHOUSE, allow_file_upload=True)
        fields = {"delimiter": ";", "column_dates": "delivered", "day_first": "true", "decimal_character": ","}
        objects.upload(desktop, TABLE, self.file().decode(), **fields | {"null_values": self.missing} | changes)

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
