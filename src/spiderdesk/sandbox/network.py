"""Outbound network for one sandbox. slirp4netns makes the guest's connections as an ordinary program of the host."""

import contextlib
import os
import select
import subprocess
import tempfile

from spiderdesk.errors import HostError
from spiderdesk.sandbox import host

# Set aside for documentation. The usual 10.0.2.0/24 could hide a warehouse in a private cloud.
_SUBNET = "192.0.2.0/24"
RESOLVER = "192.0.2.3"
# Where a cloud gives a machine its credentials.
_LINK_LOCAL = "169.254.0.0/16"
_START_SECONDS = 60


class Uplink:
    """It ends with `close`, or with this process. Nothing can connect in, and the host's loopback stays closed."""

    def __init__(self, guest_pid: int) -> None:
        inside = ["nsenter", f"--target={guest_pid}", "--user", "--net"]
        refuse = [*inside, "ip", "route", "add", "prohibit", _LINK_LOCAL]
        if (refused := subprocess.run(refuse, env=host.tool_environment(), capture_output=True, text=True)).returncode:
            raise HostError(f"the sandbox's network could not be set up: {refused.stderr.strip()[-400:]}")
        (ready, tell_ready), (watched, lifeline) = os.pipe(), os.pipe()
        self._lifeline = open(lifeline, "wb")  # noqa: SIM115 - slirp4netns exits when it closes
        options = ["--configure", "--mtu=65520", f"--cidr={_SUBNET}", "--disable-host-loopback"]
        options += ["--enable-sandbox", "--enable-seccomp", f"--ready-fd={tell_ready}", f"--exit-fd={watched}"]
        with tempfile.TemporaryFile() as log, open(ready, "rb", buffering=0) as readiness:
            with open(tell_ready, "wb"), open(watched, "rb"):
                self._process = subprocess.Popen(
                    ["slirp4netns", *options, str(guest_pid), "tap0"],
                    env=host.tool_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=(tell_ready, watched),
                    start_new_session=True,
                )
            waiting = select.poll()
            waiting.register(readiness)
            if not (waiting.poll(_START_SECONDS * 1000) and readiness.read(1)):
                self.close()
                log.seek(0)
                raise HostError(f"slirp4netns did not start: {log.read().decode(errors='replace').strip()[-400:]}")

    def close(self) -> None:
        self._lifeline.close()
        # A fork of the host may hold a copy of the lifeline.
        with contextlib.suppress(OSError):
            self._process.kill()
        self._process.wait()
