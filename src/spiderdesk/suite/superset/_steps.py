"""The steps of a solution in Superset's pages."""

import glob
from dataclasses import dataclass

from spiderdesk.observation import Element, Observation
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.neighbours import after, hit, hover, later, level_with
from spiderdesk.tasks import Step, Target, Work, click, press, see, see_gone, write

_HALF_A_LINE, _LIST_HEIGHT = 14, 330


@dataclass(frozen=True)
class Option(Target):
    """An entry of the drop-down list that is open. Some lists have only their text in the accessibility tree."""

    def find(self, seen: Observation) -> Element | None:
        if not (box := seen.find("combo-box", state="expanded")):
            return None
        later = seen.elements[seen.elements.index(box) + 1 :]
        near = [each for each in later if _HALF_A_LINE < abs(each.box.center[1] - box.box.center[1]) < _LIST_HEIGHT]
        items = [each for each in near if each.role == "list-item" and each.box.width > 50]
        listed = {each.name for each in near if each.role == "list-item"}
        texts = [each for each in near if each.role == "static"]
        texts = [each for each in texts if each.name in listed or abs(each.box.x - box.box.x) < 120]
        return super().find(Observation(b"", [*items, *texts]))


def menu(name: str) -> Step:
    return Step(f"Click {name} in the top bar.", click("push-button", name))


def settings(page: str) -> list[Step]:
    """The menu stays open, over the new page's buttons, until the pointer leaves it."""
    chosen: Work = [click("link", page), hover(Target("link", "Apache Superset")), see_gone("link", "Logout")]
    return [Step("Click Settings.", click("menu-item", "down Settings")), Step(f"Choose {page}.", chosen)]


def button(name: str) -> Step:
    """An icon's name may come first. A dialog's button comes after the page's."""
    return Step(f"Click {name}.", click("push-button", f"*{name}", nth=-1))


def submit(name: str) -> Step:
    """The button that closes a dialog."""
    return Step(f"Click {name}.", click("push-button", name, nth=-1), see_gone("dialog"))


def tab(name: str) -> Step:
    return Step(f"Click {name}.", click("page-tab", f"*{name}*", nth=-1))


def edit_row(name: str) -> Step:
    """In a list of objects."""
    return Step(f"Click the pencil in the row of {name}.", hit(level_with(name, "push-button", "edit")), see("dialog"))


def field(label: str, role: str = "entry") -> Target:
    return after(Target("static", label, nth=-1), role)


def fill(label: str, text: Text, sentence: str = "", role: str = "entry") -> Step:
    return Step(sentence or f"Set {label} to {text}.", type_over(field(label, role), text))


def type_over(target: Target, text: Text) -> Work:
    return [hit(target), press("ctrl+a"), write(text)]


def select(box: Target, option: Text, typed: Text = "") -> Work:
    """Narrow a drop-down list by typing, and click the option."""
    return [hit(box), write(typed or option), later(lambda: hit(Option(name=f"{glob.escape(now(option))}*")))]


def choose(label: str, option: Text, sentence: str = "") -> Step:
    return Step(sentence or f"Choose {option} as {label}.", select(field(label, "combo-box"), option))


def add_choice(label: str, option: Text, sentence: str = "", typed: Text = "") -> Step:
    """In a list of which several can be chosen. It stays open until something else is clicked."""
    chosen = select(field(label, "combo-box"), option, typed)
    return Step(sentence or f"Add {option} to {label}.", chosen, click("static", label, nth=-1))


def tick(label: str) -> Step:
    return Step(f"Tick {label}.", click("static", label))


def type_sql(purpose: str, sql: str) -> Step:
    """In SQL Lab, whose editor is found by the text in it."""
    typed = type_over(after(Target("push-button", "more"), "static"), sql)
    # While text is selected, the button says Run selection and pushes the others aside.
    return Step(f"{purpose}.", typed, see("push-button", "caret-right Run"))


def type_expression(sql: str, sentence: str) -> Step:
    """In the row of Edit Dataset that is unfolded."""
    label = Target("push-button", "SQL expression")
    return Step(sentence, type_over(after(label, "entry"), sql), hit(label))


def unfold_row(key: str, sentence: str) -> Step:
    return Step(sentence, hit(level_with(Target("entry", text=key), "push-button", "Expand row")))


def save_dataset() -> list[Step]:
    """In the dialog Edit Dataset, which asks again."""
    return [button("Save"), Step("Confirm with OK.", click("push-button", "OK"), see_gone("dialog"))]
