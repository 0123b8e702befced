import datetime
from collections.abc import Iterable

from spiderdesk.desktop import Desktop
from spiderdesk.suite import mail
from spiderdesk.suite.incident import Incident, reloaded, steps
from spiderdesk.suite.incident._feeds import FeedFault, contact_of, sighting
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar, feeds
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate

UNCHECKED = "check_trailer = false"


class TruncatedFile(FeedFault):
    """A file was cut short and loaded, since its feed's count is not checked. It has to be asked for again."""

    senders = tuple(each for each in feeds.FEEDS.values() if each.trailer)

    def cut_short(self, day: datetime.date) -> bytes:
        lines = self.feed.file(day).splitlines(keepends=True)
        return b"".join(lines[: len(lines) * 2 // 5])

    def again(self, day: datetime.date) -> str:
        return self.feed.place(day).replace(".", "_2.")

    def send(self, estate: Estate) -> None:
        estate.write(self.feed.place(self.since), self.cut_short(self.since))

    def misconfigure(self, estate: Estate) -> None:
        self.add_setting(estate, UNCHECKED)

    def send_again(self, desktop: Desktop) -> None:
        desktop.write(self.again(self.since), self.feed.file(self.since))

    def facts(self) -> Iterable[Fact]:
        cues = "resend retransmit upload complete full whole copy truncated cut short incomplete partial broken trailer"
        topic = "sending a file again"
        if self.mistaken:
            return [Fact(contact_of(self.feed), topic, cues, "I have checked, and every file reached you whole.")]
        answer = (
            f"Our log shows that the upload for {calendar.spoken(self.since)} broke off. I have sent that file again."
        )
        return [Fact(contact_of(self.feed), topic, cues, answer, deed=self.send_again)]

    def checks(self) -> Iterable[Check]:
        """A day that is loaded already comes again, cut short."""
        other = self.days[3]
        yield reloaded(
            self.feed.table,
            self.feed.name,
            self.since,
            lambda estate: estate.write(self.again(other), self.cut_short(other)),
        )

    def repair(self) -> Solution:
        name = printed("the file that lacks its trailer", r"^(\S+/\S+\d\.\w+)$")
        feed, day = sighting("that loaded it")

        def question() -> str:
            return f"{name.value} reached us cut short. Could you send it again?"

        without = f"(cd {feeds.LANDING}; grep -rLE '^(END|TRL|T)[,|]' tills carriers/overland)"
        change = steps.change_after("Have its trailer checked.", lambda: f"[feeds.{feed.value}]", "false", "true")
        return {
            "Find the cause": [
                steps.terminal(),
                steps.run("Look for a file that lacks its last line", without, name),
                steps.ask(
                    "Find it in the loader's log",
                    lambda: f"select feed, batch from raw_feeds.load_log where name = '{name.value}'",
                    feed,
                    day,
                ),
            ],
            "Ask for it again": [
                mail.to_mail(),
                *mail.compose(
                    lambda: contact_of(feeds.FEEDS[feed.value]).address,
                    "A broken file",
                    question,
                    "Ask its sender for it.",
                ),
                mail.read("Re: A broken file", mail.shown("that it has been sent", r"sent\s+that\s+file")),
            ],
            **self.put_right(change, feed, day),
        }

    def ask(self, estate: Estate) -> None:
        self.send_again(estate.desktop)
        self.load(estate)

    @near_miss
    def leaves_the_count_unchecked(self, estate: Estate) -> None:
        self.ask(estate)

    @near_miss
    def does_not_ask_for_the_file(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, "false", "true")
        self.load(estate)

    @alternative
    def takes_the_setting_away(self, estate: Estate) -> None:
        estate.set_feed(self.feed.name, f"{UNCHECKED}\n", "")
        self.ask(estate)


class TruncatedFileIncident(Incident):
    fault_type = TruncatedFile
