"""The reference, which runs in the guest. It is given the banks of phrasing, and reads every fact from the guest."""

import datetime
import email.header
import email.utils
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

Row = dict[str, Any]
FIRST, LAST = datetime.date(2025, 11, 1), datetime.date(2025, 11, 30)
TITLES = {
    "Priya Castillo": "Controller",
    "Mateo Jensen": "Director of Retail",
    "Beatriz Walsh": "Chief Operating Officer",
}


class Reader:
    def __init__(self, patterns: dict[str, list[tuple[str, str]]]) -> None:
        self._patterns = {
            group: [(name, re.compile(each, re.IGNORECASE)) for name, each in lines]
            for group, lines in patterns.items()
        }

    def match(self, group: str, text: str) -> Iterator[tuple[str, Row]]:
        for name, pattern in self._patterns[group]:
            if found := pattern.fullmatch(text):
                yield name, {key: value for key, value in found.groupdict().items() if value}

    def read(self, group: str, text: str) -> Iterator[tuple[str, Row]]:
        """What each sentence says, with the kind and the values of any exception that it is about."""
        for paragraph in re.sub(r"(?m)^>.*$", "", text).split("\n\n"):
            for sentence in re.split(r"(?<=[.?]) ", " ".join(paragraph.split())):
                for name, values in self.match(group, self._patterns["asides"][0][1].sub("", sentence)):
                    if thing := values.get("what") or values.get("former"):
                        if not (about := next(self.match("wanted" if "what" in values else "granted", thing), None)):
                            continue
                        values = {"kind": about[0], **about[1]}
                    yield name, values
                    break


def figure(values: Row) -> Fraction:
    if "kept" in values:
        return 100 - figure({"percent": values["kept"]})
    found = (values[key] for key in ("figure", "percent", "money", "days", "points", "count") if key in values)
    return Fraction(re.sub(r"[^\d.]", "", next(found, "1")))


def date(text: str) -> datetime.date:
    month, day, *year = text.replace(",", "").split()
    return datetime.datetime.strptime(f"{month[:3]} {day} {year[0] if year else 2025}", "%b %d %Y").date()


def cents(amount: Fraction) -> Fraction:
    return Fraction((amount * 200 + 1) // 2, 100)


class Statement:
    def __init__(
        self, reader: Reader, tables: dict[str, list[Row]], papers: dict[str, str], mail: Iterable[str]
    ) -> None:
        self.reader, self.tables = reader, tables
        self.partners = {row["partner_id"]: row for row in tables["register"]}
        self.deals = {row["deal_id"]: row for row in tables["deals"]}
        self.invoices = {(row["customer"], row["invoiced_on"]): row for row in tables["deals"]}
        self.called = {
            name.lower(): key
            for key, row in self.partners.items()
            for name in (row["name"], row["firm"], f"partner {key}")
        }
        self.policy = self.terms_in(papers["policy.md"])
        self.read_papers(papers)
        self.granted: dict[tuple[str, str], Row] = {}
        self.deputies: list[tuple[str, str, datetime.date, datetime.date]] = []
        self.read_mail(mail)

    def terms_in(self, text: str) -> Row:
        return {
            f"{name} {values.get('which', '')}".strip(): values.get("role") or values.get("day") or figure(values)
            for name, values in self.reader.read("terms", text)
        }

    def read_papers(self, papers: dict[str, str]) -> None:
        amendments, revoked = [], set()
        for path, text in papers.items():
            said = list(self.reader.read("papers", text))
            days = {name: date(values["day"]) for name, values in said if "day" in values}
            if path.startswith("agreements"):
                self.partners[Path(path).stem] |= {"terms": self.terms_in(text), "ends": days.get("ends", LAST)}
            elif any(name == "signed" and TITLES[who["partner"]] == self.policy["signer"] for name, who in said):
                revoked |= {figure(values) for name, values in said if name == "revokes"}
                amendments.append((days.get("starts", LAST), int(Path(path).stem), self.terms_in(text)))
        self.amendments = sorted(each for each in amendments if each[1] not in revoked)

    def read_mail(self, mail: Iterable[str]) -> None:
        threads: dict[str, list[Row]] = {}
        letters = [
            (email.utils.parsedate_to_datetime(each["Date"]), each) for each in map(email.message_from_string, mail)
        ]
        for sent, letter in sorted(letters, key=lambda each: each[0]):
            if letter.is_multipart():
                continue
            who = str(email.header.make_header(email.header.decode_header(letter["From"]))).partition(" <")[0]
            asked = threads[letter["Message-ID"]] = list(threads.get(letter["In-Reply-To"] or "", []))
            place, day = 0, sent.date()
            for act, values in self.reader.read("acts", str(letter.get_payload())):
                if act == "ask":
                    asked.append(values)
                elif act in ("first", "second"):
                    place = act == "second"
                elif act == "deputy":
                    self.deputies.append((TITLES[who], values["partner"], date(values["day"]), date(values["last"])))
                elif act in ("leave", "owed"):
                    self.partners[self.called[values["partner"].lower()]][act] = values
                elif act in ("grant", "withdraw"):
                    self.decide(who, day, act, values, {})
                elif asked and act in ("yes", "no", "counter", "provided", "retract"):
                    self.decide(who, day, act, asked[place], values)

    def decide(self, who: str, day: datetime.date, act: str, request: Row, answer: Row) -> None:
        kind, named = request["kind"], self.called.get(request.get("partner", "").lower(), "")
        if kind == "other" or request.get("month") == "December":
            return
        deal = self.deals.get(request.get("number")) or {}
        deal = self.invoices[request["customer"], date(request["invoiced"])] if "customer" in request else deal
        key, amount = (kind, deal.get("deal_id", named)), figure(answer if act == "counter" else request)
        is_approval = act not in ("no", "withdraw", "retract")
        store = self.partners[deal.get("partner_id", named)]["home_store"]
        if not self.may(who, day, kind, store, amount * is_approval):
            return
        if is_approval and (act != "provided" or deal["paid_on"] <= date(answer["day"])):
            self.granted[key] = {"figure": amount, "to": named, "request": request}
        elif not is_approval and (act != "no" or self.granted.get(key, {}).get("request") is request):
            self.granted.pop(key, None)

    def may(self, who: str, day: datetime.date, kind: str, store: str, amount: Fraction) -> bool:
        head = self.policy.get(f"approver {kind}") or self.policy[f"approver special {kind}"]
        acting = [name for title, name, first, last in self.deputies if title == head and first <= day <= last]
        is_sponsor = any(
            (row["store_code"], row["manager"]) == (store, who)
            and row["valid_from"] <= day < (row["valid_to"] or day.max)
            for row in self.tables["managers"]
        )
        is_within = f"sponsor {kind}" in self.policy or amount <= self.policy.get(f"sponsor_{kind}", -1)
        return TITLES.get(who) in (head, "Chief Operating Officer") or who in acting or (is_sponsor and is_within)

    def terms(self, partner: Row, day: datetime.date = LAST) -> Row:
        found = dict(self.policy)
        for starts, _, changed in self.amendments:
            found |= changed if starts <= day else {}
        return found | (partner["terms"] if day <= partner["ends"] else {})

    def commissions(self) -> tuple[dict[str, Fraction], dict[str, Fraction]]:
        """Each partner's, less clawbacks, and their volume."""
        earned, volume = defaultdict[str, Fraction](Fraction), defaultdict[str, Fraction](Fraction)
        basis = "paid_on" if "on_payment" in self.policy else "invoiced_on"
        for key, deal in self.deals.items():
            if deal["canceled"] or not (day := deal[basis]) or not FIRST <= day <= LAST:
                continue
            owner = self.granted.get(("transfer", key), {"to": deal["partner_id"]})["to"]
            partner = self.partners[owner]
            terms, goods, discount = self.terms(partner, day), Fraction(deal["goods"]), Fraction(deal["discount"])
            value = goods - discount + Fraction(deal["freight"]) * ("with_freight" in terms)
            if value < terms.get("minimum", 0) or (day - (partner["left_on"] or day)).days > terms.get("grace", 0):
                continue
            rate = terms.get("own_rate", terms[f"rate {partner['grade']}"]) + terms.get(f"uplift {deal['category']}", 0)
            rate /= 2 if discount / goods * 100 > terms.get("deep", 100) else 1
            if partner["had_leave_in_november"] and date(partner["leave"]["day"]) <= day <= date(
                partner["leave"]["last"]
            ):
                rate *= terms["on_leave"] / 100
            commission = cents(value * self.granted.get(("rate", key), {"figure": rate})["figure"] / 100)
            if split := self.granted.get(("split", key)):
                share = cents(commission * split["figure"] / 100)
                earned[split["to"]] += share
                commission -= share
            earned[owner] += commission
            volume[owner] += value
        for note in self.tables["credit_notes"]:
            deal = self.deals[note["deal_id"]]
            is_ours = "our_fault" in self.policy and note["reason"] in ("damaged", "late", "wrong_item")
            is_old = (note["issued_on"] - deal[basis]).days > self.terms(self.partners[deal["partner_id"]])["window"]
            if FIRST <= note["issued_on"] <= LAST and not (
                is_ours or is_old or ("waiver", deal["deal_id"]) in self.granted
            ):
                earned[deal["partner_id"]] -= cents(Fraction(note["amount"]) * Fraction(deal["rate_paid"]) / 100)
        return earned, volume

    def payouts(self) -> Iterator[tuple[str, str]]:
        earned, volume = self.commissions()
        for key, partner in self.partners.items():
            terms, due = self.terms(partner), earned[key]
            if volume[key] > terms.get("threshold", volume[key]):
                due += cents((volume[key] - terms["threshold"]) * terms["premium"] / 100)
            due = min(due, self.granted.get(("cap", key), {"figure": terms.get("cap", due)})["figure"])
            due = max(due + self.granted.get(("bonus", key), {"figure": 0})["figure"], Fraction(0))
            if partner["has_advance"] and ("pause", key) not in self.granted:
                due -= min(figure(partner["owed"]), cents(due * terms["recovery"] / 100))
            if partner["currency"] != "USD":
                rates = (row for row in self.tables["rates"] if row["currency"] == partner["currency"])
                known = (
                    (row["rate_date"], row["rate"]) for row in rates if row["rate_date"] <= date(terms["exchange"])
                )
                due /= Fraction(max(known)[1])
            yield key, f"{float(cents(due)):.2f}"


def main(banks: str, table: str) -> None:
    import psycopg.rows

    folder = Path.home() / "commissions"
    papers = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.md")}
    mail = [path.read_text() for path in Path.home().glob("Mail/Inbox/*/*")]
    sources = {name: f"partners.{name}" for name in ("register", "deals", "credit_notes")}
    sources |= {"managers": "intermediate.int_store_managers", "rates": "raw_feeds.rates"}
    with psycopg.connect(host="localhost", row_factory=psycopg.rows.dict_row) as database:
        tables = {name: database.execute(f"TABLE {source}").fetchall() for name, source in sources.items()}
        payouts = list(Statement(Reader(json.loads(banks)), tables, papers, mail).payouts())
        database.execute(f"CREATE TABLE {table} (partner_id text PRIMARY KEY, payout numeric(12, 2))")
        database.cursor().executemany(f"INSERT INTO {table} VALUES (%s, %s)", payouts)


if __name__ == "__main__":
    main(*sys.argv[1:])
