"""The agent's Python, inside its own process: it starts as `user`, and ends as a script does."""

import ast
import contextlib
import ctypes
import gc
import io
import linecache
import os
import socket
import sys
import time
import traceback
import types
from pathlib import Path
from typing import NamedTuple, NoReturn

from spiderdesk.guest import confinement, pyautogui_backend
from spiderdesk.guest.users import USER
from spiderdesk.protocol import HOME
from spiderdesk.protocol.keys import whole_characters

_FILE_NAME = "<action>"
_PR_SET_DUMPABLE = 4

# While a module is referred to, the interpreter empties it on exit, which closes its files in the right order.
_script = types.ModuleType("__main__")


class Script(NamedTuple):
    code: str
    names: dict[str, list[int]]
    """The points that `index_N` stand for."""
    confined: bool


def execute(script: Script, screen: tuple[int, int], observer: socket.socket, output: int, failure: int) -> NoReturn:
    code = script.code
    try:
        _become_user(output, kept=(failure, observer.fileno()))
        # Collecting the observer's objects on exit would copy every page of them.
        gc.freeze()
        points = {name: tuple(point) for name, point in script.names.items()}
        vars(_script).update(points, pyautogui=pyautogui_backend.attach(observer, screen), time=time)
        sys.modules["__main__"] = _script
        linecache.cache[_FILE_NAME] = (len(code), None, code.splitlines(keepends=True), _FILE_NAME)
        compiled = compile(_parsed(code), _FILE_NAME, "exec")
        if script.confined:
            confinement.confine()
        exec(compiled, vars(_script))
    except BaseException as error:  # noqa: BLE001 - whatever the agent's code raises is its result
        if not (isinstance(error, SystemExit) and not error.code):
            why = f" ({confinement.NOTE})" * (script.confined and isinstance(error, OSError | ImportError))
            os.write(failure, (_describe(error) + why).encode(errors="replace"))
    finally:
        # Threads are joined, `atexit` runs and open files are flushed, with no return through the observer's code.
        ctypes.pythonapi.Py_Exit(0)
    raise AssertionError


def _parsed(code: str) -> ast.Module:
    """Models write an emoji as two UTF-16 escapes, as JSON has it. Python would keep them as two broken characters."""
    tree = ast.parse(code, _FILE_NAME)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = whole_characters(node.value)
    return tree


def _become_user(output: int, kept: tuple[int, ...]) -> None:
    """Give up the observer's descriptors first: one is its channel to PID 1."""
    os.setsid()
    os.dup2(output, 1)
    os.dup2(output, 2)
    null = os.open(os.devnull, os.O_RDONLY)
    # Pointed at nothing rather than closed, since objects of the observer still hold these numbers.
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor not in (1, 2, null, *kept):
            os.dup2(null, descriptor, inheritable=descriptor == 0)
    os.setresuid(USER, USER, USER)
    # A change of user leaves /proc/self to root.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 1)
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")
        os.chdir(HOME)
    # What was printed is kept even if the code, or a Python that it started, is then stopped.
    os.environ["PYTHONUNBUFFERED"] = "1"
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(number, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
        for number in (1, 2)
    )


def _describe(error: BaseException) -> str:
    lines = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE_NAME]
    where = f"line {lines[-1].lineno}, `{(lines[-1].line or '')[:200]}`: " if lines else ""
    return where + "".join(traceback.format_exception_only(error)).strip()
