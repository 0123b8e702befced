"""The agent's lasting bash.

It is interactive, so that an error or an interrupt ends the command and not the shell. It has no terminal, so a program
that would ask for a password or page its output fails or prints at once, and does not wait until the time limit.
"""

import contextlib
import os
import shlex
import signal
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from spiderdesk.guest import clock, processes, procfs
from spiderdesk.guest.capture import Capture
from spiderdesk.protocol import SHELL_OUTPUT_BYTES

_START_SECONDS = 20
_INTERRUPT_SECONDS = 2
_POLL_SECONDS = 0.02
# Bash says on this descriptor that command N has begun, and later how it ended and in which folder.
_REPORTS = 200
_PROLOGUE = (
    "exec {to}>&{given} {given}>&-; set +H +o history; unset HISTFILE; "
    """readonly PROMPT_COMMAND='builtin printf "%s %s %s\\0" "$__command" "$?" "$PWD" >&{to}'\n"""
)
_COMMAND = (
    "__command={number}; builtin printf '{number} begun \\0' >&{to}; builtin eval {text} </dev/null 2>&1 {to}>&-\n"
)


class Outcome(NamedTuple):
    status: int | None
    """None if the command was stopped."""
    output: bytes


class Shell:
    def __init__(self, environment: Mapping[str, str], folder: str) -> None:
        self.folder = folder
        """Where the last command left it."""
        self._output = Capture(SHELL_OUTPUT_BYTES)
        commands, self._commands = os.pipe()
        self._reports, reports = os.pipe()
        streams = {"stdin": commands, "stdout": self._output.descriptor, "pass_fds": [reports]}
        try:
            # Its own stderr has only prompts. A command's goes to its stdout.
            self._pid, self._exit = processes.spawn(
                ["bash", "--noediting", "-i"], "user", environment, stderr=subprocess.DEVNULL, **streams
            )
        except OSError:
            os.close(self._commands)
            os.close(self._reports)
            raise
        finally:
            self._output.start()
            os.close(commands)
            os.close(reports)
        for descriptor in (self._commands, self._reports):
            os.set_blocking(descriptor, False)
        self._unsent = os.fsencode(_PROLOGUE.format(to=_REPORTS, given=reports) + f"cd -- {shlex.quote(folder)}\n")
        self._heard = b""
        self._number = 0

    @property
    def ended(self) -> bool:
        return self._exit.done()

    def run(self, command: str, seconds: float) -> Outcome:
        """A command that overruns is interrupted, and the processes that it started are killed."""
        self._number += 1
        earlier = _children_of(self._pid) if self._number > 1 else set()
        line = _COMMAND.format(number=self._number, to=_REPORTS, text=shlex.quote(command))
        self._unsent += line.encode(errors="replace")
        begun = self._next_report(_START_SECONDS)
        status = self._next_report(seconds) if begun else None
        if status is None and self.ended:
            code = self._exit.result()
            return Outcome(code if code >= 0 else 128 - code, self._output.drained())
        if status is None:
            self._stop_command(earlier)
        return Outcome(int(status) if status and status.isdigit() else None, self._output.drained())

    def close(self) -> None:
        os.close(self._commands)
        os.close(self._reports)

    def _stop_command(self, earlier: set[int]) -> None:
        """The background jobs of `earlier` commands run on."""
        started = _descendants_of(self._pid, earlier)
        _signal([self._pid, *started], signal.SIGINT)
        at_prompt = self._next_report(_INTERRUPT_SECONDS) is not None
        # Bash would go on with the rest of a command whose program had to be killed.
        _signal([*[self._pid] * (not at_prompt), *started, *_descendants_of(self._pid, earlier)], signal.SIGKILL)
        if not at_prompt:
            self._exit.result()

    def _next_report(self, seconds: float) -> bytes | None:
        """The next word on the present command, or None if the time is up or bash has ended."""
        deadline = clock.now() + seconds
        while True:
            while b"\0" in self._heard:
                report, _, self._heard = self._heard.partition(b"\0")
                number, word, folder = [*report.split(b" ", 2), b"", b""][:3]
                if number == b"%d" % self._number:
                    self.folder = os.fsdecode(folder) or self.folder
                    return word
            if self.ended or clock.now() > deadline:
                return None
            writers = [self._commands] * bool(self._unsent)
            readable, writable = clock.select([self._reports], writers, min(deadline, clock.now() + _POLL_SECONDS))
            with contextlib.suppress(BlockingIOError, BrokenPipeError):
                if writable:
                    self._unsent = self._unsent[os.write(self._commands, self._unsent) :]
                if readable and (heard := os.read(self._reports, 1 << 16)):
                    self._heard = self._heard[-(1 << 16) :] + heard
                elif readable:
                    # Bash has ended, or has made way for another program with `exec`.
                    with contextlib.suppress(TimeoutError):
                        self._exit.result(_POLL_SECONDS)


def _children_of(parent: int) -> set[int]:
    return {pid for pid, status in procfs.statuses() if status.get("PPid") == str(parent)}


def _descendants_of(root: int, spared: set[int]) -> list[int]:
    parents = {pid: int(status.get("PPid", 0)) for pid, status in procfs.statuses() if pid not in spared}
    found = [root]
    for parent in found:
        found += [pid for pid in parents if parents[pid] == parent and pid not in found]
    return found[1:]


def _signal(pids: list[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
