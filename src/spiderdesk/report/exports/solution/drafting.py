"""From actions and the screens before them to steps, whose targets are found by role and name."""

import glob
import re
from collections.abc import Sequence
from typing import NamedTuple

from spiderdesk.actions import Action, Click, Drag, Move, Press, Shell, Write
from spiderdesk.folder_tasks.steps_file import Element, Entry
from spiderdesk.observation import Observation

# In anything taller, such as a page or a text, it matters where the click was.
_TALLEST = 80
_LONGEST_TEXT = 60
_PROMPT = Element(role="terminal", text="*$")


class Act(NamedTuple):
    before: Observation
    action: Action
    after: Observation
    """As soon as the screen was stable, and so before any pause."""


def drafted(acts: Sequence[Act], last: Observation) -> list[Entry]:
    entries: list[Entry] = []
    for place, (seen, action, _) in enumerate(acts):
        before, earlier, _ = acts[place - 1] if place else (seen, None, seen)
        wait = _awaited(acts[place - 1], seen) if place else None
        match earlier, action:
            case Write(), Press(("enter",)):
                entries[-1] = entries[-1].model_copy(update={"press": ["enter"]})
            case Move(int(x), int(y)), Drag(int(to_x), int(to_y)) if (one := _target(before, x, y)) and (
                other := _target(seen, to_x, to_y)
            ):
                entries[-1] = Entry(say=f"Drag from {_label(one)} to {_label(other)}.", drag=(one, other))
            case Move(int(x), int(y)), Click(None, None, holding=()) if target := _target(seen, x, y):
                entries[-1] = _clicking(target, action)
            case _, Click(int(x), int(y), holding=()) if target := _target(seen, x, y):
                entries.append(
                    _clicking(target, action).model_copy(update={"see": None if wait and wait.state else wait})
                )
            case _, Write(text) if text:
                entries.append(Entry(say="Type the text.", see=wait, write=text))
            case _, Press(keys) if "+" not in keys:
                entries.append(Entry(say=f"Press {'+'.join(keys).title()}.", see=wait, press=["+".join(keys)]))
            case _, Shell(command, None) if command:
                entries.append(Entry(say="Run a command.", shell=command))
            case _:
                entries.append(Entry(say="Do this as it was done.", see=wait, actions=[action.as_json()]))
    if acts and (wait := _awaited(acts[-1], last)):
        entries.append(Entry(say="Wait for it to finish.", see=wait))
    return entries


def _clicking(target: Element, click: Click) -> Entry:
    verb = "Right-click" if click.button == "right" else "Double-click" if click.count == 2 else "Click"
    return Entry(say=f"{verb} {_label(target)}.", click=target, count=min(click.count, 3), button=click.button)


def _awaited(act: Act, seen: Observation) -> Element | None:
    """What shows that an act is done: a terminal's prompt, what came during a pause, or the focus in another window."""
    before, action, after = act
    entered = action == Press(("enter",)) or (isinstance(action, Write) and action.text.endswith("\n"))
    if entered and seen.find("terminal", text="*$", state="focused"):
        return _PROMPT
    known = {(each.role, each.name) for each in after.elements}
    for each in seen.find_all(name="?*") if after.elements and not after.partial else ():
        # A name with a digit may be a time or a count, which differs from one episode to the next.
        if (each.role, each.name) not in known and not any(map(str.isdigit, each.name)):
            return Element(role=each.role, name=glob.escape(each.name))
    was, now = before.find(state="focused"), seen.find(state="focused")
    if now and (not was or was.window != now.window):
        return Element(role=now.role, name=glob.escape(now.name) or "*", state="focused")
    return None


def _target(seen: Observation, x: int, y: int) -> Element | None:
    """The smallest thing at a point, in as few words as tell it from the rest."""
    there = [each for each in seen.elements if each.box.contains(x, y)]
    in_front = (each for each in there if each.window == there[0].window)
    found = min(in_front, key=lambda each: each.box.width * each.box.height, default=None)
    if not found or found.disabled or (found.box.height > _TALLEST and found.role != "terminal"):
        return None
    words = {"role": found.role} | ({"name": glob.escape(found.name)} if found.name else {})
    if not found.name and 0 < len(found.text) <= _LONGEST_TEXT:
        words["text"] = glob.escape(found.text)
    if any(each.window != found.window for each in seen.find_all(**words)):
        words["window"] = glob.escape(found.window)
    return Element(**words, nth=seen.find_all(**words).index(found))


def _label(target: Element) -> str:
    words = next((each for each in (target.name, target.text) if each != "*"), f"the {target.role}")
    return " ".join(re.sub(r"\[([*?[])]", r"\1", words).split()).rstrip(".…:")
