import datetime
from collections.abc import Callable, Iterable
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.company import CHANNELS, YEAR, Order
from spiderdesk.desktop import Desktop
from spiderdesk.suite import postgres as pg
from spiderdesk.suite.postgres._database import copy, create_all, has_rows, open_shop
from spiderdesk.suite.terminal import command, printed, shell
from spiderdesk.tasks import Boundary, Check, Solution, Step, Task, alternative, click, near_miss, see, write

BACKUPS = "/home/user/backups"


class RecoverDeletedOrders(Task):
    version = 2
    category, interface, apps = "warehousing", "cli+gui", (*pg.APPS, "terminal")

    def prepare(self) -> None:
        draw = self.random
        self.channel, self.month = draw.choice(CHANNELS[:2]), datetime.date(YEAR, draw.randint(3, 9), 1)
        first = datetime.date(YEAR + 1, 1, draw.randint(5, 20))
        self.files = [f"shop-{first + datetime.timedelta(day)}.dump" for day in range(6)]
        self.last_whole = draw.randint(1, 4)
        # The table on each night, and last as it is now.
        everything = self.company.orders(900)
        # The month's first and last day lose orders. Orders just outside it are erased on purpose, on the same day.
        end = self.month.replace(month=self.month.month + 1)
        edges = [day + datetime.timedelta(shift) for day in (self.month, end) for shift in (-1, 0)]
        planted = []
        for place, date in zip(sorted(draw.sample(range(100, 700), 4)), edges, strict=True):
            everything[place] = replace(everything[place], channel=self.channel, date=date)
            planted.append(everything[place].order_id)
        self.nights = [everything[:840]]
        for day in range(6):
            surviving = [order for order in self.nights[-1] if not self.is_lost(order)]
            lost = [order for order in self.nights[-1] if self.is_lost(order) and day < self.last_whole]
            ordinary = [order for order in surviving if order.order_id not in planted]
            erased, amended = draw.sample(ordinary, 2), draw.sample(ordinary, 12) + lost[day : day + 3]
            erased += [order for order in surviving if order.order_id in planted and day == self.last_whole]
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
        postgres.run_sql(desktop, create_all({"orders": self.nights[0], "customers": self.company.customers}))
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
                command(
                    "In a loop over the backups, count the lost orders in what pg_restore prints of orders",
                    f"for f in backups/*; do echo $f $({count}); done",
                ),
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
                command(
                    "Pipe a COPY of just the lost rows out of scratch, with psql, into a COPY into orders",
                    self.transfer(self.lost),
                ),
                command(
                    "Count them with psql, to see that they are back",
                    f'psql -c "SELECT count(*) FROM orders WHERE {self.lost}"',
                ),
                command(
                    "Drop the scratch database with dropdb, which needs --force while pgAdmin is connected",
                    "dropdb --force scratch",
                ),
            ],
        }

    def restored(self, night: int, wanted: Callable[[Order], bool]) -> list[Order]:
        present = {order.order_id for order in self.nights[-1]}
        return self.nights[-1] + [each for each in self.nights[night] if wanted(each) and each.order_id not in present]

    def checks(self) -> Iterable[Check]:
        orders = self.restored(self.last_whole, self.is_lost)
        yield has_rows("The lost orders are back, and later changes stand", "orders", orders)

    def boundaries(self) -> Iterable[Boundary]:
        right, day = self.restored(self.last_whole, self.is_lost), datetime.timedelta(1)
        first, last = self.month, self.month.replace(month=self.month.month + 1) - day

        def between(start: datetime.date, end: datetime.date) -> list[Order]:
            return self.restored(
                self.last_whole, lambda each: each.channel == self.channel and start <= each.date <= end
            )

        yield Boundary("the month's first day", right, between(first + day, last))
        yield Boundary("the day before it", right, between(first - day, last))
        yield Boundary("the month's last day", right, between(first, last - day))
        yield Boundary("the day after it", right, between(first, last + day))
        yield Boundary("the latest backup", right, self.restored(self.last_whole - 1, self.is_lost))

    def may_change(self) -> Iterable[str]:
        return ["postgres/shop/public.orders/rows"]

    def may_not_add(self) -> Iterable[str]:
        return ["postgres"]

    def scratch(self) -> Iterable[str]:
        """An empty schema, an extension or a function is neither a database nor a table."""
        return ["postgres/shop/schemas/*", "postgres/shop/extensions/*", "postgres/shop/*(*)"]

    def recover(self, desktop: Desktop, night: int, then: str) -> None:
        shell(desktop, f"createdb scratch; pg_restore -d scratch {BACKUPS}/{self.files[night]}; {then}; dropdb scratch")

    @near_miss
    def takes_an_older_backup(self, desktop: Desktop) -> None:
        self.recover(desktop, self.last_whole - 1, self.transfer(self.lost))

    @near_miss
    def revives_every_missing_order(self, desktop: Desktop) -> None:
        present = "$(psql -Atc \"SELECT string_agg(order_id::text, ',') FROM orders\")"
        self.recover(desktop, self.last_whole, self.transfer(f"order_id NOT IN ({present})"))

    @near_miss
    def leaves_the_scratch_database(self, desktop: Desktop) -> None:
        self.recover(desktop, self.last_whole, f"{self.transfer(self.lost)}; createdb -T scratch restored")

    @alternative
    def stages_the_rows_in_a_temporary_table(self, desktop: Desktop) -> None:
        rows = f"pg_restore -a -t orders -f - {BACKUPS}/{self.files[self.last_whole]} | grep '^[0-9]'"
        stage = "-c 'CREATE TEMP TABLE old (LIKE orders)' -c 'COPY old FROM STDIN'"
        shell(desktop, f'{rows} | psql {stage} -c "INSERT INTO orders SELECT * FROM old WHERE {self.lost}"')
