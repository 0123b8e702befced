"""Runs the agent's Python in a fork of the observer, where pyautogui is already loaded, and times it.

The fork asks the observer for each key and click. So they are paced as typed actions are, and the waiting for
applications is not charged to the code.
"""

import contextlib
import os
import signal
import socket
from typing import Any

from Xlib.error import XError

from spiderdesk import protocol
from spiderdesk.guest import clock, confinement, pyautogui_backend, python_script
from spiderdesk.guest.capture import Capture
from spiderdesk.guest.devices import Devices
from spiderdesk.protocol import INPUT_SECONDS, Message

_KEPT_BYTES = 8000
_MESSAGE_SECONDS = 20


def run(script: python_script.Script, devices: Devices, seconds: float) -> dict[str, Any]:
    """The code gets `seconds`, and its keys and clicks INPUT_SECONDS more."""
    pyautogui_backend.load()
    if script.confined:
        confinement.load_modules()
    output, failure = Capture(_KEPT_BYTES), Capture(_KEPT_BYTES)
    ours, theirs = socket.socketpair()
    with ours:
        try:
            if not (pid := os.fork()):
                python_script.execute(script, devices.size, theirs, output.descriptor, failure.descriptor)
        finally:
            theirs.close()
            output.start()
            failure.start()
        if overrun := _serve(pid, ours, devices, seconds):
            os.kill(pid, signal.SIGKILL)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    reason = overrun or failure.so_far().decode(errors="replace")
    if exit_code and not reason:
        reason = (
            f"the code ended with status {exit_code}"
            if exit_code > 0
            else f"the code was killed by signal {-exit_code}"
        )
    killed = exit_code == -signal.SIGKILL and not overrun
    return {"failure": reason, "output": output.so_far().decode(errors="replace"), "killed": killed}


def _serve(pid: int, channel: socket.socket, devices: Devices, seconds: float) -> str:
    """Answers the fork until it ends. Returns the limit that it overran, if it did."""
    ended = os.pidfd_open(pid)
    sources: list[Any] = [ended, channel]
    left, input_left = seconds, float(INPUT_SECONDS)
    try:
        while left > 0 and input_left > 0:
            started = clock.now()
            ready = clock.await_readable(sources, started + min(left, 0.1))
            if ended in ready:
                return ""
            try:
                name, *arguments = protocol.receive(channel, _MESSAGE_SECONDS).fields["event"] if ready else [None]
                if name == "sleep":
                    clock.await_readable([ended], clock.now() + min(left, *arguments))
                if name:
                    reply = {"answer": None} if name == "sleep" else _perform(devices, name, arguments)
                    protocol.send(channel, Message(reply), _MESSAGE_SECONDS)
            except (OSError, EOFError, protocol.ProtocolError, KeyError, TypeError, ValueError):
                # The code has closed its end, or sent nonsense. It runs on without a keyboard.
                name, sources = None, [ended]
                channel.close()
            # The moment between two calls is mostly the two processes waking each other.
            if name and name != "sleep":
                input_left -= clock.now() - started
            else:
                left -= clock.now() - started
    finally:
        os.close(ended)
    if left > 0:
        return f"the code's keys and clicks took over {INPUT_SECONDS} s, and it was stopped"
    return f"the code ran for over {seconds:g} s and was stopped"


def _perform(devices: Devices, name: str, arguments: list[Any]) -> dict[str, Any]:
    try:
        return {"answer": devices.perform(name, *arguments)}
    except (ValueError, TypeError, AttributeError, KeyError, XError) as error:
        return {"error": str(error)}
