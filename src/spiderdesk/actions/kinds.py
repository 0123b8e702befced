"""Whether an action works by keyboard and mouse or by code, for a report's counts. Nothing is enforced here."""

import ast
import re
from typing import Literal

from spiderdesk.actions import fences
from spiderdesk.actions.types import Action, Done, Fail, Invalid, Python, Shell, Wait

Kind = Literal["gui", "code"]

_INPUT = re.compile(
    r"(left|right|middle|double|triple)?click|(move|drag)(to|rel)?|(mouse|key)(down|up)|[hv]?scroll"
    r"|write|typewrite|press|hotkey|shortcut|hold",
    re.IGNORECASE,
)
_COMPUTING = {
    *"pyautogui time base64 bisect calendar collections copy datetime decimal fractions functools heapq".split(),
    *"difflib hashlib html shlex uuid".split(),
    *"itertools json math pprint random re statistics string textwrap unicodedata".split(),
}
_REACHING_OUT = {"open", "exec", "eval", "compile", "getattr", "globals", "locals", "vars", "breakpoint", "input"}
# What those modules import, and what reads or writes a file through them.
_ATTRIBUTES_REACHING_OUT = {"os", "sys", "subprocess", "platform", "pyscreeze", "codecs", "screenshot", "save", "run"}


def kind_of(action: Action, confined: bool = False) -> Kind | None:
    """None for what does no work, such as waiting. Python is `gui` if its only effects are keys and clicks."""
    if isinstance(action, Wait | Done | Fail | Invalid):
        return None
    if isinstance(action, Python):
        return _kind_of_code(action.code, confined)
    return "code" if isinstance(action, Shell) else "gui"


def _kind_of_code(code: str, confined: bool) -> Kind | None:
    nodes = list(ast.walk(tree)) if (tree := fences.syntax_tree(code)) else []
    if not confined and any(map(_reaches_out, nodes)):
        return "code"
    callees = (node.func for node in nodes if isinstance(node, ast.Call))
    names = [each.attr if isinstance(each, ast.Attribute) else getattr(each, "id", "") for each in callees]
    return "gui" if any(map(_INPUT.fullmatch, names)) else None


def _reaches_out(node: ast.AST) -> bool:
    match node:
        case ast.Import(names=modules):
            return any(each.name.partition(".")[0] not in _COMPUTING for each in modules)
        case ast.ImportFrom(module=module, names=names):
            return module not in _COMPUTING or any(each.name in _ATTRIBUTES_REACHING_OUT for each in names)
        case ast.Name(id=name, ctx=ast.Load()):
            return name in _REACHING_OUT or (name.startswith("__") and name != "__name__")
        case ast.Attribute(attr=name):
            return name in _ATTRIBUTES_REACHING_OUT or name.startswith("_")
    return False
