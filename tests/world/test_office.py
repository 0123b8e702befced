import re

import lxml.html
import pytest

import spiderdesk
from spiderdesk.apps import mail
from spiderdesk.world import calendar, feeds, models, office, people
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.office import intranet, mailbox

FRONT = "---\ntitle: A <b>\nsection: Systems\nowner: Kavya Dubois\nupdated: 2025-01-02\n"


@pytest.fixture(scope="module")
def letters():
    return mailbox.letters()


def test_every_page_is_in_the_index_and_every_link_leads_somewhere():
    site = intranet.site(intranet.pages())
    links = {
        name: {link[2] for link in lxml.html.fromstring(site[name]).iterlinks()} for name in site if ".html" in name
    }
    assert links["index.html"] == set(site)
    assert {link for each in links.values() for link in each if "://" not in link} == set(site)


def test_a_superseded_page_leads_to_a_later_one():
    pages = intranet.pages()
    site = intranet.site(pages)
    for name, page in pages.items():
        assert page.updated < calendar.TODAY
        assert ('class="banner"' in site[f"{name}.html"]) == bool(page.superseded_by)
        assert not page.superseded_by or pages[page.superseded_by].updated > page.updated


def test_the_handbook_has_every_person_feed_and_mart():
    pages = intranet.pages()
    for person in (*people.OFFICE, *people.CONTACTS.values()):
        assert re.search(f"{person.name}.*{person.address}", pages["who-is-who"].text)
    assert all(f"`{feed.name}`" in pages["feeds"].text for feed in (*feeds.SUPPLIERS, *feeds.CARRIERS))
    marts = [node.name for node in models.healthy().nodes.values() if node.schema == "marts"]
    assert [name for name in marts if f"`{name}`" not in pages["reports"].text] == []


def test_a_pages_text_stays_text(tmp_path):
    (tmp_path / "a.md").write_text(f"{FRONT}---\nRun report <NAME>.\n")
    page = lxml.html.fromstring(intranet.site(intranet.pages(tmp_path))["a.html"])
    assert (page.findtext(".//h1"), page.findall(".//p")[-1].text) == ("A <b>", "Run report <NAME>.")


@pytest.mark.parametrize(
    "front", ["", "---\ntitle: A\n---\n", f"{FRONT}superseded_by: b\n---\n", FRONT.replace("Systems", "Misc") + "---\n"]
)
def test_a_page_with_bad_front_matter_is_named(tmp_path, front):
    (tmp_path / "a.md").write_text(f"{front}Text.\n")
    with pytest.raises(ValueError, match=r"a\.md"):
        intranet.pages(tmp_path)


def test_the_mail_is_of_the_last_ten_weeks_and_each_reply_follows_its_letter(letters):
    by_id = {letter.message_id: letter for letter in letters}
    assert len(by_id) == len(letters) > 280
    for letter in letters:
        assert letter.sent < calendar.at(calendar.TODAY, 8)
        assert (calendar.TODAY - letter.sent.date()).days <= 70
        assert not letter.in_reply_to or by_id[letter.in_reply_to].sent < letter.sent
        assert (letter.folder == "Sent") == (letter.sender == mail.AGENT)
        assert letter.read or letter.folder != "Inbox"


def test_the_desks_figures_are_the_ledgers(letters):
    (reply,) = (each for each in letters if each.subject == "Re: Audit request 14: discounts")
    total = LEDGER.value("SELECT sum(discount) FROM lines WHERE counts AND day BETWEEN '2025-01-01' AND '2025-09-30'")
    assert f"${total:,}" in reply.text
    assert reply.attachments["discounts-by-channel.csv"].count(b"\n") == 6


def test_an_incidents_letter_is_made_as_the_others_are(letters):
    (baked,) = (each for each in letters if each.subject == "New billing system from November 3")
    text = "\n\n".join(" ".join(each.split()) for each in baked.text.split("\n\n")[1:-1])
    assert office.letter(people.CONTACTS["bluejay"], baked.subject, text, baked.sent.date()) == baked
    assert office.letter(people.BUYER, "Today", "Text.", calendar.TODAY).sent < calendar.at(calendar.TODAY, 8)


@pytest.mark.slow
def test_a_desktop_has_the_mail_and_the_handbook(letters):
    with spiderdesk.Desktop(apps=[office.Office, "chromium"]) as desktop:
        assert len(desktop.run("mail -H").stdout.splitlines()) == sum(each.folder == "Inbox" for each in letters)
        desktop.open(f"{office.HANDBOOK}/index.html", app="chromium")
        desktop.wait_for("the index", lambda seen: any(each.name == "How we fix things" for each in seen.elements))
