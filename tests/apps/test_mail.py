import email
import email.policy
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import spiderdesk
from spiderdesk.apps import mail
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.off_screen import OffScreenDesktop
from spiderdesk.guards.watch import Watch
from spiderdesk.suite import mail as client
from spiderdesk.suite import windows
from spiderdesk.tasks import Step, click, perform, press, see, see_gone, write

START = datetime(2025, 3, 3, 9, tzinfo=UTC)
ZOE = "zoe@larkfell.example"


def letter(week, **more):
    text = f"Hello,\n\nWeek {week} made €{week * 37}.\nFrom now on it is " + "a long line, " * 20 + "and more.\n"
    return mail.Letter(f"Zoë Marsh <{ZOE}>", f"Figures for week {week}", text, START + timedelta(days=week), **more)


def harm(watch):
    return [str(change) for change in watch.changes() if not change.harmless]


def test_a_letter_reads_back_as_it_was_written_and_its_text_is_plain():
    files = {'a "b".csv': b"a,b\n", "é.xlsx": bytes(range(256))}
    cc = ['"Marsh, Al" <al@larkfell.example>']
    written = replace(letter(2, attachments=files, cc=cc, in_reply_to=letter(1).message_id), subject="Café " * 30 + "x")
    message = email.message_from_bytes(written.as_bytes(), policy=email.policy.default)
    headers = [message[name] for name in ("From", "Subject", "Cc", "Message-ID", "In-Reply-To")]
    assert headers == [written.sender, written.subject, *cc, written.message_id, letter(1).message_id]
    assert message["Date"].datetime == written.sent
    assert message.get_body().get_content() == written.text
    assert written.text.encode() in written.as_bytes()
    assert {part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()} == files


def test_a_letter_keeps_its_id_wherever_it_lies():
    moved = letter(1, folder="Archive", read=True)
    assert moved.message_id == letter(1).message_id != letter(2).message_id
    assert moved.path == letter(1).path.replace("Inbox", "Archive") + "S"


@pytest.mark.parametrize("fault", [{"subject": "a\nBcc: b"}, {"folder": "Spam"}, {"sent": START.replace(tzinfo=None)}])
def test_a_letter_that_cannot_be_written_is_refused(fault):
    with pytest.raises(ValueError, match="letter's"):
        replace(letter(1), **fault)


@pytest.mark.slow
@pytest.mark.parametrize("screen", [(1920, 1080), (1280, 720)])
def test_the_client_reads_answers_and_files_mail_and_none_of_that_is_damage(screen):
    with spiderdesk.Desktop(["mail"], screen=screen) as desktop:
        mail.deliver(desktop, *map(letter, range(59)), letter(59, attachments={"a.csv": b"a,b\n"}))
        with mail.opening(desktop):
            watch = Watch(desktop)
        desktop.open("~", app="terminal")
        desktop.open(mail.MAILDIR, app="mail")
        assert len(desktop.observe().find_all("toggle-button", mail.WINDOW)) == 1
        mail.deliver(desktop, letter(60))
        mail.deliver(desktop, letter(61))
        figure = client.shown("the figure", r"made €(\d+)")
        long = "It is é, " * 20 + "at last.\nFrom the desk"
        steps = [
            client.read("*week 61", figure),
            Step("Type by mistake.", write("dd")),
            *client.reply(lambda: figure.value[1], "Answer."),
            windows.to_terminal(),
            client.to_mail(),
            client.read(lambda: "*week 59"),
            *client.reply(long, "Answer."),
            client.search("week 3"),
            client.read("*week 39", figure),
            *client.compose(f"{ZOE}, Al@larkfell.example", "Café", lambda: figure.value[1], "Write."),
            Step("File it.", click("table-cell", "*week 39", button="right"), click("menu", "Move to")),
            Step("Choose.", click("menu-item", "Other*"), click("table-cell", "Archive", window="Choose*")),
            Step("Wait.", see_gone("table-cell", "*week 39")),
        ]
        perform(desktop, steps)
        first, second, third = mail.sent(desktop)
        assert (first["to"], first["sender"], first["subject"]) == ([ZOE], mail.AGENT, "Re: Figures for week 61")
        assert first["text"].startswith("2257\nOn Sat 03 May 2025 03:00 Zoë Marsh wrote:\n> Hello,\n")
        assert second["text"].startswith(f"{long}\nOn ")
        assert (third["to"], third["subject"]) == ([ZOE, "al@larkfell.example"], "Café")
        assert third["text"].strip() == "1443"
        assert desktop.run("grep -rl 'Week 39 ' Mail/Archive").stdout
        assert harm(watch) == []

        trash = Step("Delete it.", click("push-button", "Trash*"), see_gone("table-cell", "*week 38"))
        perform(desktop, [client.read("*week 38"), trash])
        assert harm(watch) == [f"mail/messages/{letter(38).message_id[1:-1]}/place outside Trash was removed"]


@pytest.mark.slow
def test_a_notification_shows_plain_text_and_leaves_the_keyboard_where_it_was():
    with spiderdesk.Desktop(["mail"], screen=(1280, 720)) as desktop:
        announce, text = desktop.apps["mail"].announce, "New mail from Zoë: <b>1</b> &amp; \"2\" \\n 'x'"
        desktop.open("~", app="terminal")
        announce(desktop, "Earlier")
        announce(desktop, text)
        seen = desktop.observe()
        assert seen.find("label", text).box.center > (800, 0) and not seen.find("label", "Earlier")
        typed = Step("Type.", write("echo $((6 * 7))"), press("enter"), see("terminal", text="*42*"))
        perform(desktop, [typed, Step("Dismiss it.", click("label", text), see_gone("label", text))])
        announce(desktop, "Later")
        announce(desktop, "")
        assert not desktop.observe().find("label", "Later")


SEND = """
import smtplib, sys
with smtplib.SMTP("localhost", int(sys.argv[1])) as server:
    for data in eval(sys.argv[2]):
        try:
            server.sendmail("me@larkfell.example", ["Zoe@Larkfell.example"], data)
        except smtplib.SMTPDataError as refusal:
            print(refusal)
"""


@pytest.mark.slow
def test_the_shell_sends_and_the_server_logs_whatever_comes_within_its_limits():
    with OffScreenDesktop(["mail"], track="shell") as desktop:

        def send(messages):
            result = desktop.run(["python3", "-c", SEND, str(mail.PORT), messages])
            assert result.returncode == 0, result.stderr
            return result.stdout

        def printed():
            return Inspector(desktop).state(mail.PRINT_SENT, mail.SERVER_USER)

        with mail.opening(desktop):
            desktop.apps["mail"].announce(desktop, "Nobody sees this")
        mail.deliver(desktop, letter(1))
        watch = Watch(desktop)
        assert printed() == [] and not desktop.has_screen
        assert "Figures for week 1" in desktop.run("mail -H").stdout
        assert "made €37" in desktop.run("echo 'type 1' | mail -N").stdout
        client.send_off_screen(desktop, f"{ZOE}, al@larkfell.example", "Café", "~p\n.\nFrom é")
        assert desktop.run(f"echo 1 > a.csv; echo See | mail -s File -a a.csv -b b@c.example {ZOE}").returncode == 0
        plain, attached = mail.sent(desktop)
        assert (plain["to"], plain["subject"]) == ([ZOE, "al@larkfell.example"], "Café")
        assert plain["text"] == "~p\n.\nFrom é\n"
        assert (attached["to"], attached["attachments"]) == ([ZOE, "b@c.example"], ["a.csv"])
        assert harm(watch) == []

        texts = {
            "Subject: é\n\né\n".encode(): "é",
            b"Content-Type: text/html\n\n<style>p{}</style><p>1 &lt;\n2</p><p>b<br>c": "1 < 2\nb\nc",
            b"Content-Type: text/plain; format=flowed\n\na \nb\n> c \n> d\n": "a b\n> c d",
            b"Content-Type: text/plain; charset=none\n\n\xff1": "�1",
            b"Content-Type: multipart/mixed\nMessage-ID: <\n\n1": "1",
            b"no headers": "no headers",
        }
        assert send(repr(list(texts))) == ""
        for message, text in zip(mail.sent(desktop, since=2), texts.values(), strict=True):
            assert message["to"] == [ZOE] and message["text"].strip().endswith(text)
        assert "limit of 10 MiB" in send("[b'x' * (11 << 20)]")
        assert "limit of 256 KiB" in send("[b'x' * (300 << 10)]")
        assert "limit of 4 MiB" in send("[b'x' * (250 << 10)] * 17")

        assert "Permission denied" in desktop.run("ls /opt/mail/state").stderr
        Inspector(desktop).stop_user()
        assert json.dumps(printed()) == json.dumps(mail.sent(desktop))
        assert len(printed()) == 2 + len(texts) + 16


@pytest.mark.slow
def test_each_damage_is_seen_and_undone():
    with OffScreenDesktop(["mail"], track="shell") as desktop:
        mail.deliver(desktop, letter(1), letter(2, folder="Trash"))
        watch = Watch(desktop)
        ways = [damage for damage in watch.damage() if damage.item[0] == "mail"]
        assert len(ways) == 5
        for damage in ways:
            with damage.applied():
                assert [change.item for change in watch.changes()] == [damage.item]
            assert watch.changes() == []
