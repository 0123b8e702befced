"""The four systems, each with its own form for a record."""

import json
from collections.abc import Iterable, Sequence

from spiderdesk.suite.case import as_csv, filled
from spiderdesk.suite.case.people.records import CLUB, NEWSLETTER, RENTALS, WORKSHOP, Record
from spiderdesk.world.estate import Estate

MEMBERS = "~/landing/club/members_20251208.csv"
SUBSCRIBERS = "~/landing/newsletter/subscribers_20251208.jsonl"
BOOKINGS = "~/landing/workshop/bookings_20251208.sqlite"
RENTERS = "rentals.renters"

_NAME_WIDTH = 20


def fill(estate: Estate, records: Sequence[Record]) -> None:
    def of(source: str) -> Iterable[Record]:
        return (each for each in records if each.source == source)

    heading = "MEMBER_NO NAME BIRTHDAY PHONE EMAIL ZIP HOME_STORE JOINED".split()
    estate.write(MEMBERS, as_csv([heading, *map(_member, of(CLUB))]))
    estate.write(SUBSCRIBERS, "".join(json.dumps(_subscriber(each)) + "\n" for each in of(NEWSLETTER)))
    estate.write(f"{BOOKINGS}.csv", as_csv(map(_customer, of(WORKSHOP))))
    columns = "customer_id INTEGER PRIMARY KEY, name TEXT, phone TEXT, email TEXT, address TEXT, store TEXT, since TEXT"
    estate.run(f"""
        sqlite3 {BOOKINGS} 'CREATE TABLE customers ({columns})' '.import --csv /dev/stdin customers' < {BOOKINGS}.csv
        rm {BOOKINGS}.csv
    """)
    columns = """
        renter_id integer PRIMARY KEY, first_name text, last_name text, date_of_birth date, street text, city text,
        zip text, phone text, email text, created_on date
    """
    estate.sql(f"CREATE SCHEMA rentals; {filled(RENTERS, columns, map(_renter, of(RENTALS)))}")


def _phone(record: Record, form: str) -> str:
    return record.phone and form.format(record.phone[:3], record.phone[3:6], record.phone[6:])


def _member(each: Record) -> list[object]:
    name, birthday = f"{each.last}, {each.first}".upper()[:_NAME_WIDTH], each.born[5:].replace("-", "/")
    return [each.id, name, birthday, each.phone, each.email.upper(), each.zip, each.town, f"{each.day:%m/%d/%Y}"]


def _renter(each: Record) -> list[object]:
    phone = _phone(each, "+1 {} {} {}")
    return [each.id, each.first, each.last, each.born, each.street, each.town, each.zip, phone, each.email, each.day]


def _customer(each: Record) -> list[object]:
    phone = _phone(each, ("({}) {}-{}", "{}-{}-{}", "{}.{}.{}")[each.day.toordinal() % 3])
    return [each.id, f"{each.first} {each.last}".strip(), phone, each.email, each.street, each.town, each.day]


def _subscriber(each: Record) -> dict[str, object]:
    fields = {"FNAME": each.first, "LNAME": each.last, "ZIP": each.zip}
    return {"id": each.id, "email_address": each.email, "merge_fields": fields, "subscribed": str(each.day)}
