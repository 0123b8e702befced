"""The agent's lasting bash.

It is interactive, so that an error or an interrupt ends the command and not the shell. It has no terminal, so a program
that would ask for a password or page its output fails or prints at once, and does not wait until the time limit.
"""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spiderdesk.guest import clock, processes, procfs
from spiderdesk.guest.capture import Capture
from spiderdesk.protocol import SHELL_OUTPUT_BYTES

_START_SECONDS = 20
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02
_ABANDON = signal.SIGRTMAX

# On descriptor 200, bash reports "N begun" for command N, and then "N STATUS FOLDER". 201 is the output, so that a
# command's `exec >FILE` ends with that command. To abandon the rest of a command, bash interrupts itself: it does so at
# the time limit, and where `set -e` would end the shell.
_PROLOGUE = r"""
exec 200>&{reports} {reports}>&- 201>&1; set -E +H +o history; unset HISTFILE
__abandon() {{ __status=$1; set +e; trap - INT; builtin kill -INT $$; }}
trap '__abandon 130' {abandon}
trap 'case $BASHPID:$- in $$:*e*) __abandon $?; esac' ERR
__report() {{ builtin printf '%s %s %s\0' "${{__command-}}" "${{__status:-$1}}" "$PWD" >&200; __status=; set +e; }}
readonly PROMPT_COMMAND='__report $?'
cd -- {folder}
"""
_COMMAND = (
    "__command={number}; builtin printf '{number} begun \\0' >&200; "
    "builtin eval {text} </dev/null >&201 2>&1 200>&- 201>&-\n"
)
# Bash says this whenever a signal ends a program, since it has no terminal to reset.
_NOISE = re.compile(rb"bash: \[[^\n]{0,30}\] tcsetattr: [^\n]*\n")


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
            self.close()
            raise
        finally:
            self._output.start()
            os.close(commands)
            os.close(reports)
        for descriptor in (self._commands, self._reports):
            os.set_blocking(descriptor, False)
        self._unsent = os.fsencode(_PROLOGUE.format(reports=reports, abandon=int(_ABANDON), folder=shlex.quote(folder)))
        self._heard = b""
        self._number = 0

    @property
    def ended(self) -> bool:
        return self._exit.done()

    def run(self, command: str, seconds: float) -> Outcome:
        """A command that overruns is abandoned, and the processes that it started are ended."""
        self._number += 1
        earlier_jobs = _children_of(self._pid) if self._number > 1 else set()
        self._unsent += _COMMAND.format(number=self._number, text=shlex.quote(command)).encode(errors="replace")
        has_begun = self._next_report(_START_SECONDS) is not None
        reported = self._next_report(seconds) if has_begun else None
        status = int(reported) if reported and reported.isdigit() else None
        if reported is None and self.ended:
            code = self._exit.result()
            status = code if code >= 0 else 128 - code
        elif reported is None:
            self._stop_command(earlier_jobs)
        return Outcome(status, _NOISE.sub(b"", self._output.drained()))

    def close(self) -> None:
        os.close(self._commands)
        os.close(self._reports)

    def _stop_command(self, earlier_jobs: set[int]) -> None:
        started = _descendants_of(self._pid, earlier_jobs)
        _signal([self._pid], _ABANDON)
        # A program is interrupted, so that it can cancel its query or release its lock. A script would go on after it.
        _signal(
            (pid for pid, name in started.items() if name in ("bash", "sh") or name.endswith(".sh")), signal.SIGKILL
        )
        _signal(started, signal.SIGINT)
        deadline = clock.now() + _GRACE_SECONDS
        while started.keys() & procfs.pids() and clock.now() < deadline:
            time.sleep(_POLL_SECONDS)
        _signal([*started, *_descendants_of(self._pid, earlier_jobs)], signal.SIGKILL)
        if self._next_report(_GRACE_SECONDS) is None:
            _signal([self._pid, *_descendants_of(self._pid, earlier_jobs)], signal.SIGKILL)
            self._exit.result()

    def _next_report(self, seconds: float) -> bytes | None:
        """`begun` or the status, of the present command. None if the time is up or bash has ended."""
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
            self._exchange(min(deadline, clock.now() + _POLL_SECONDS))

    def _exchange(self, deadline: float) -> None:
        """Send and hear what can be, without blocking: the agent can stop bash at any point."""
        readable, writable = clock.select([self._reports], [self._commands] if self._unsent else [], deadline)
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


def _descendants_of(root: int, spared: set[int]) -> dict[int, str]:
    """Their names by id, parents first. `spared` ones are left out, with all that they started."""
    statuses = {pid: status for pid, status in procfs.statuses() if pid not in spared}
    family = [root]
    for parent in family:
        family += [pid for pid in statuses if statuses[pid].get("PPid") == str(parent) and pid not in family]
    return {pid: statuses[pid].get("Name", "") for pid in family[1:]}


def _signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
