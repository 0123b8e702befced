"""Replies whose actions are Python. The code is passed on exactly as the model wrote it."""

import ast

from spiderdesk.actions import fences, prose, shell_dialect
from spiderdesk.actions.types import WORDS, Action, Invalid, Python, Shell

_LANGUAGES = ("", "python", "python3", "py", "pyautogui")
_NO_ACTION = "the reply holds no action; put Python in a ```python block, or answer WAIT, DONE or FAIL"


def parse(reply: str, with_shell: bool = False) -> list[Action]:
    """`with_shell`, a block of bash is an action too."""
    shells = shell_dialect.FINDERS if with_shell else {}
    bare = fences.dedented(reply)
    if _is_bare_code(bare):
        return _from_code(bare)
    actions: list[Action] = []
    for part in fences.split(reply, fences.is_code, shells):
        if part.language is None:
            actions += prose.actions_in(part.text)
        elif word_or_fault := fences.word_or_fault(part):
            actions.append(word_or_fault)
        elif part.language in shells:
            actions += [Shell(part.text)] * bool(part.text)
        elif part.language not in _LANGUAGES:
            run = "only Python and bash are run" if with_shell else "only Python is run"
            actions.append(Invalid(part.text, f"a block of {part.language[:20]} is not an action; {run}"))
        else:
            actions += _from_code(part.text)
    return actions or [Invalid(reply, _NO_ACTION)]


def _is_bare_code(text: str) -> bool:
    """A line of one word is Python too, but it would stop the code with a NameError."""
    if not (tree := fences.syntax_tree(text)):
        return False
    values = [each.value for each in tree.body if isinstance(each, ast.Expr)]
    has_prose = any(isinstance(each, ast.Name) and each.id not in WORDS for each in values)
    return not has_prose and any(isinstance(node, ast.Call) for node in ast.walk(tree))


def _from_code(code: str) -> list[Action]:
    """One action, unless WAIT, DONE or FAIL stands on a line of its own between statements."""
    tree = fences.syntax_tree(code)
    lines = code.split("\n")
    actions: list[Action] = []
    start = 0
    for statement in tree.body if tree else []:
        word = (
            ast.unparse(statement) if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name) else ""
        )
        if word in WORDS and lines[statement.lineno - 1].partition("#")[0].strip() == word:
            actions += [*_statements(lines[start : statement.lineno - 1]), WORDS[word]]
            start = statement.lineno
    return actions + _statements(lines[start:])


def _statements(lines: list[str]) -> list[Action]:
    if all(line.strip()[:1] in ("", "#") for line in lines):
        return []
    return [Python("\n".join(lines).strip("\n"))]
