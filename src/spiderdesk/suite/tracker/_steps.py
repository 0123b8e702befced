"""The steps of a solution in Request Tracker's pages."""

import glob

from spiderdesk.observation import Observation
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.neighbours import after, hit, hover, later, level_with, reach
from spiderdesk.tasks import Finding, Step, Target, Work, click, press, see, write
from spiderdesk.tasks.steps import Look

_LOADED = see("push-button", "Reload")


def shows(title: str) -> Work:
    return [see("document-web", title), _LOADED]


def on_page(move: Look, up: int = -4) -> Look:
    """A move on a page that has loaded, which is scrolled as far as that needs."""
    return reach(move, over=Target("document-web"), up=up)


def link(name: str, title: str, sentence: str = "") -> Step:
    """`title` is a pattern for the page that it leads to."""
    return Step(sentence or f"Click {name}.", on_page(click("link", name)), shows(title))


def menu(*path: str, title: str) -> list[Step]:
    """Each entry is the first of its name after the one before."""
    entry, steps = Target("link", path[0]), []
    for name in path[1:]:
        steps.append(Step(f"Point at {entry.name}.", hover(entry)))
        entry = after(entry, "link", name)
    return [*steps, Step(f"Choose {entry.name}.", hit(entry), shows(title))]


def search(words: Text, sentence: str = "", title: str = "Found * ticket*") -> Step:
    """With the field at the top, which finds active tickets."""
    typed: Work = [click("entry", "Search Tickets*"), press("ctrl+a"), write(words), press("enter")]
    return Step(sentence or f"Search for `{words}` in the field at the top.", typed, shows(title))


def open_ticket(number: int | Finding[list[int]], nth: int = 0, sentence: str = "") -> Step:
    def typed() -> str:
        return str(number if isinstance(number, int) else number.value[nth])

    opened = later(lambda: see("document-web", f"#{typed()}: *"))
    return Step(sentence or f"Search for {number} in the field at the top.", search(typed, "-", "#*").moves, opened)


def listed() -> Finding[list[int]]:
    """The numbers of the tickets in a search's results, in their order."""

    def read(seen: Observation) -> list[int] | None:
        numbers = [int(each.name) for each in seen.find_all("link") if each.name.isdigit()]
        return numbers if numbers and not seen.partial else None

    return Finding("the tickets that were found", read)


def beside(label: str) -> Finding[str]:
    """The value after a label, on a page that displays a record."""
    value = after(label, "static")
    return Finding(f"the value of {label}", lambda seen: found.name if (found := value.find(seen)) else None)


def read_ticket(number: int, *findings: Work) -> list[Step]:
    shown = Step("Click History, and read the message.", click("link", "History"), shows("Ticket History*"), findings)
    return [open_ticket(number), shown]


def read_article(name: str, *findings: Work) -> list[Step]:
    """It ends on the home page, whose search field is for tickets."""
    opened = Step(f"Open the article {name}, and read it.", click("link", name), shows("Article #*"), findings)
    return [link("Articles", "Articles"), opened, link("Home", "RT at a glance")]


def fill(label: str, text: Text, sentence: str = "") -> Step:
    typed: Work = [on_page(click("entry", label, nth=-1)), press("ctrl+a"), write(text)]
    return Step(sentence or f"Set {label.rstrip(':')} to {text}.", typed)


def pick(box: Target, option: Text) -> Work:
    """Open a drop-down list and click an entry. Only the entries' text is in the accessibility tree."""
    return [hit(box), later(lambda: hit(after(box, "static", f"{glob.escape(now(option))}*")))]


def choose(label: str, option: Text, sentence: str = "") -> Step:
    return Step(sentence or f"Choose {option} as {label.rstrip(':')}.", pick(after(label, "combo-box"), option))


def criterion(label: str, option: str) -> Step:
    """In the Query Builder, where the value comes last in its line."""
    return Step(f"Choose {option} for {label}.", pick(level_with(Target("static", label), "combo-box", nth=-1), option))


def button(name: str, then: Work) -> Step:
    return Step(f"Click {name}.", on_page(click("push-button", name), up=-10), then, _LOADED)


def says(result: str) -> Work:
    """A pattern for what a page reports after a change."""
    return see(name=result)


def resolve(reply: Text, sentence: str) -> list[Step]:
    """From an active ticket's page, with a reply to its requestor."""
    return [
        *menu("Actions", "Reply", title="Update ticket*"),
        Step(sentence, click("entry", "Type your message here"), write(reply)),
        choose("Status:", "resolved"),
        button("Update Ticket", says("*to 'resolved'")),
    ]
