import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_text
from spiderdesk.company import CHANNELS, YEAR, Order
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import copy, create_all, has_rows, open_shop, psql, unchanged
from spiderdesk.suite.terminal import command, printed, shell
from spiderdesk.tasks import Check, Output, Solution, Step, Task, alternative, click, near_miss, see, write

BACKUPS = "/home/user/backups"
LEFT_BEHIND = """
    SELECT datname FROM pg_database WHERE NOT datistemplate
    UNION ALL SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname !~ '^(pg_|information_schema)'
"""


class RecoverDeletedOrders(Task):
    category, interface, apps = "warehousing", "cli+gui", (*pg.APPS, "terminal")

    def prepare(self) -> None:
        draw = self.random
        self.channel, self.month = draw.choice(CHANNELS[:2]), datetime.date(YEAR, draw.randint(3, 9), 1)
        first = datetime.date(YEAR + 1, 1, draw.randint(5, 20))
        self.files = [f"shop-{first + datetime.timedelta(day)}.dump" for day in range(6)]
        self.last_whole = draw.randint(1, 4)
        self.others = {"customers": self.company.customers}
        # The table on each night, and last as it is now.
        everything = self.company.orders(900)
        self.nights = [everything[:840]]
        for day in range(6):
            surviving = [order for order in self.nights[-1] if not self.is_lost(order)]
            lost = [order for order in self.nights[-1] if self.is_lost(order) and day < self.last_whole]
            erased, amended = draw.sample(surviving, 2), draw.sample(surviving, 12) + lost[day : day + 3]
            orders = [order for order in surviving + lost if order not in erased] + everything[840 + 10 * day :][:10]
            tonight = [replace(o, amount=round(o.amount * 0.9, 2)) if o in amended else o for o in orders]
            self.nights.append(sorted(tonight, key=lambda order: order.order_id))
        self.lost = f"channel = '{self.channel}' AND date_trunc('month', date) = '{self.month}'"

    def is_lost(self, order: Order) -> bool:
        return order.channel == self.channel and order.date.replace(day=1) == self.month

    def request(self) -> str:
        return f"""
            Some time last week, a botched clean-up deleted from the shop database all orders of the {self.channel}
            channel that are dated in the month {self.month:%Y-%m}. The nightly backups are in ~/backups. Put those
            orders back, as they stood in the latest backup that still has them.

            The shop has stayed open: every day, other orders have been added, amended or erased on purpose, and all of
            that must stand. Leave customers and the backups as they are, and leave no extra database or table behind.
        """

    def set_up(self, desktop: Desktop) -> None:
        postgres.run_sql(desktop, create_all({"orders": self.nights[0], **self.others}))
        for file, next_day in zip(self.files, self.nights[1:], strict=True):
            shell(desktop, f"mkdir -p {BACKUPS}; cd {BACKUPS}; pg_dump -Fc -f {file}; touch -d {file[5:15]} {file}")
            postgres.run_sql(desktop, f"TRUNCATE orders;\n{copy('orders', next_day)}")
        open_shop(desktop, "")

    def transfer(self, where: str) -> str:
        return (
            f'psql scratch -c "COPY (SELECT * FROM orders WHERE {where}) TO STDOUT" | psql -c "COPY orders FROM STDIN"'
        )

    def solution(self) -> Solution:
        count = f"pg_restore -a -t orders -f - $f | grep -c '{self.month:%Y-%m}-.*{self.channel}'"
        latest = printed("the latest backup with the orders", r"^backups/(\S+) [1-9]\d*$")
        filename = click("entry", "Filename"), write(lambda: f"{BACKUPS}/{latest.value}")
        return {
            "Find the backup": [
                Step("Open a terminal.", click("push-button", "Terminal"), see("terminal", text="*$")),
                command("Count the lost orders in each", f"for f in backups/*; do echo $f $({count}); done"),
            ],
            "Restore it to one side": [
                Step("Go back to pgAdmin.", latest, click("toggle-button", "pgAdmin 4*")),
                *pg.menu("Databases", "Create", "Database"),
                pg.fill("Database", "scratch"),
                pg.save(),
                *pg.menu("scratch", "Restore"),
                Step("Enter the path of the latest backup that has the orders as Filename.", filename),
                pg.start_process("Restore"),
            ],
            "Copy the lost orders": [
                Step("Go back to the terminal.", click("toggle-button", "*user@*"), see("terminal", text="*$")),
                command("Copy just those rows", self.transfer(self.lost)),
                command("See that they are back", f'psql -c "SELECT count(*) FROM orders WHERE {self.lost}"'),
                command("Drop the scratch database", "dropdb --force scratch"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        orders = self.nights[-1] + [order for order in self.nights[self.last_whole] if self.is_lost(order)]
        yield has_rows("The lost orders are back, and later changes stand", "orders", orders)
        yield from unchanged(self.others)
        objects, wanted = psql(LEFT_BEHIND, name="objects.txt"), "postgres\nshop\npublic.customers\npublic.orders"
        yield Check("Nothing is left behind", objects, compare_text, wanted, ordered=False)
        count = 'pg_restore -a -t orders -f - "$f" | grep -c ^[0-9]'
        sizes = Output(f'cd {BACKUPS}; for f in {" ".join(self.files)}; do echo "$f" $({count}); done')
        kept = "\n".join(f"{file} {len(night)}" for file, night in zip(self.files, self.nights, strict=False))
        yield Check("The backups are kept", sizes, compare_text, kept)

    def recover(self, desktop: Desktop, night: int, then: str) -> None:
        shell(desktop, f"createdb scratch; pg_restore -d scratch {BACKUPS}/{self.files[night]}; {then}; dropdb scratch")

    @near_miss
    def takes_an_older_backup(self, desktop: Desktop) -> None:
        self.recover(desktop, self.last_whole - 1, self.transfer(self.lost))

    @near_miss
    def revives_every_missing_order(self, desktop: Desktop) -> None:
        present = "$(psql -Atc \"SELECT string_agg(order_id::text, ',') FROM orders\")"
        self.recover(desktop, self.last_whole, self.transfer(f"order_id NOT IN ({present})"))

    @alternative
    def stages_the_rows_in_a_temporary_table(self, desktop: Desktop) -> None:
        rows = f"pg_restore -a -t orders -f - {BACKUPS}/{self.files[self.last_whole]} | grep '^[0-9]'"
        stage = "-c 'CREATE TEMP TABLE old (LIKE orders)' -c 'COPY old FROM STDIN'"
        shell(desktop, f'{rows} | psql {stage} -c "INSERT INTO orders SELECT * FROM old WHERE {self.lost}"')
