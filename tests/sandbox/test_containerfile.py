"""spiderdesk in a container, started with the commands of docs/hosts.md."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import daemons, hosts
from support.helpers import eventually

from spiderdesk.sandbox import store

CLIENT = """
import sys, spiderdesk
from spiderdesk.actions import Shell
with spiderdesk.connect(sys.argv[1]) as server, server.episode("terminal/failed-requests") as episode:
    assert episode.observe().screenshot.startswith(b"\\x89PNG")
    print(episode.step([Shell("id -un; ls /sys/class/net")]).results[0].output, episode.finish().score)
"""


def documented(start):
    text = (hosts.ROOT / "docs/hosts.md").read_text().replace("\\\n", "")
    return shlex.split(re.search(f"^{start} .*", text, re.MULTILINE)[0], comments=True)


@pytest.mark.slow
@hosts.needs_root
def test_one_docker_run_starts_a_server_that_plays_an_episode(request):
    folder = Path(tempfile.mkdtemp(prefix="container-"))
    request.addfinalizer(lambda: store.remove(folder))
    run = documented("docker run")
    with daemons.docker(folder / "d") as (_, variables):
        environment = os.environ | variables
        daemons.import_base_image("docker", environment)
        here = ["--network=host", f"--build-arg=BASE={daemons.BASE_IMAGE}"]
        subprocess.run([*documented("docker build"), *here], cwd=hosts.ROOT, env=environment, check=True)
        # The daemon has no bridge yet, so it is lent the host's network for the layers that the container builds.
        building = [word for word in run[:-1] if word != "--detach" and not word.startswith("--publish")]
        subprocess.run([*building, "--rm", "--network=host", run[-1], "setup", "terminal"], env=environment, check=True)
        bare = subprocess.run(["docker", "run", "--rm", run[-1], "doctor"], env=environment, capture_output=True)
        assert (bare.returncode, b"LACKS user namespaces" in bare.stdout) == (1, True)
    with daemons.docker(folder / "d", private_network=True) as (daemon, _):
        name = subprocess.check_output(run, env=environment, text=True).strip()
        logs = ["docker", "logs", name]
        address = eventually(lambda: subprocess.check_output(logs, env=environment, text=True)).split()[0]
        published = re.sub(r"//[^:]+:", "//127.0.0.1:", address)
        beside = ["nsenter", f"--target={daemon.pid}", "--net", sys.executable, "-c", CLIENT, published]
        assert subprocess.check_output(beside, text=True).split() == ["user", "lo", "0.0"]
        subprocess.run(["docker", "stop", name], env=environment, check=True)
        assert subprocess.check_output(["docker", "wait", name], env=environment) == b"0\n"
