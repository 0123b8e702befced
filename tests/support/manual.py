"""Runs a page's `sh` blocks from top to bottom in one folder, as its reader would, with a scripted model.

From the folder `tests`: python -m support.manual ../docs/running.md FOLDER [--benchmarks]
A page that uses Ray starts this again in private namespaces, which takes root.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

from support import daemons
from support.helpers import eventually
from support.model_server import ModelServer, environment_with_dummy_keys

ROOT = Path(__file__).parent.parent.parent
PUBLISHED = "https://github.com/xlang-ai/Spider2-V"
PUBLISHED_CLONE = "SPIDERDESK_TEST_SPIDER2V"
"""The variable that names a local clone, which then stands in for that address."""

_BLOCK = re.compile(r"(?:`([\w./-]+\.\w+)`[\w ,'\n]*:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_SERVES = re.compile(r"spiderdesk (serve|play|view(?!.*--export)) ")
_MEASURES = re.compile(r"spiderdesk bench|benchmarks/|verify --set")
_IN_A_CLONE = {"README.md": "", "CONTRIBUTING.md": "make setup", "performance.md": "make setup; . .venv/bin/activate"}
# No image can be pulled in a test, so tests/sandbox/test_containerfile.py runs this block on a base that it builds.
_NEEDS_AN_IMAGE = "docker build "


def blocks_of(page):
    """Each is the file that the sentence before it names, if any, then its language and its text."""
    return _BLOCK.findall(page.read_text())


def commands_of(page):
    return "".join(text for _, language, text in blocks_of(page) if language == "sh")


class Reader:
    """Its variables and its folder last from block to block."""

    def __init__(self, folder, environment, placeholders, stack):
        self.folder, self.environment, self.placeholders, self.stack = folder, environment, placeholders, stack

    def filled(self, text):
        return re.sub(rf"\b({'|'.join(self.placeholders)})\b", lambda found: self.placeholders[found[0]], text)

    def run(self, text):
        script = ["bash", "-exo", "pipefail", "-c"]
        options = {"cwd": self.folder, "env": self.environment, "stdin": subprocess.DEVNULL}
        if _SERVES.match(text):
            self._serve([*script, f"exec {self.filled(text)}"], options)
            return
        with open(os.memfd_create("state"), "w+") as state:
            keep = f"\nenv -0 >&{state.fileno()}"
            subprocess.run([*script, self.filled(text) + keep], pass_fds=[state.fileno()], check=True, **options)
            state.seek(0)
            self.environment = dict(each.split("=", 1) for each in state.read().split("\0") if each)
        self.folder = Path(self.environment["PWD"])

    def _serve(self, command, options):
        """It must print an address that answers. It is stopped when the page ends."""
        process = self.stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options))
        self.stack.callback(process.send_signal, signal.SIGTERM)
        address = next(filter(None, (re.search(r"http://\S+", line) for line in process.stdout)))[0]
        if " serve " in command[-1]:
            self.environment["SPIDERDESK_SERVER"] = address
            address += "tasks"
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=300).close()


@contextlib.contextmanager
def ray_head(environment, log_path):
    subprocess.run(["sh", "-c", "ip link set lo up && mount -t tmpfs ray /mnt"], check=True)
    environment |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "dummy"}
    environment |= {"RAY_TMPDIR": "/mnt", "PYTHONUNBUFFERED": "1"}
    start = ["ray", "start", "--block", "--head", "--port=6379", "--node-ip-address=127.0.0.1"]
    start += ["--include-dashboard=false", "--object-store-memory=100000000"]
    with open(log_path, "w") as log, subprocess.Popen(start, env=environment, stdout=log, stderr=log) as head:
        try:
            eventually(lambda: head.poll() is not None or "Ray runtime started" in log_path.read_text(), 300)
            yield
        finally:
            head.terminate()


def follow(page, folder, with_benchmarks):
    commands, work = commands_of(page), folder / "work"
    work.mkdir(parents=True)
    environment = environment_with_dummy_keys() | {"BROWSER": "true", "no_proxy": "127.0.0.1,localhost"}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    placeholders = dict.fromkeys(("NAME", "LARGE", "SMALL"), "scripted")
    placeholders |= {"HOST": "127.0.0.1", "REPOSITORY": str(ROOT), "CLONE": str(ROOT)}
    with contextlib.ExitStack() as stack:
        model = stack.enter_context(ModelServer(["DONE"]))
        placeholders["URL"] = environment["OPENAI_BASE_URL"] = model.url("openai")
        environment["ANTHROPIC_BASE_URL"] = model.url("anthropic")
        if "--ray" in commands:
            stack.enter_context(ray_head(environment, folder / "ray.log"))
        if "--runtime docker" in commands:
            environment |= stack.enter_context(daemons.docker(folder / "d"))[1]
        if "REGISTRY" in commands:
            (folder / "registry").mkdir()
            placeholders["REGISTRY"] = stack.enter_context(daemons.registry(folder / "registry"))
        if PUBLISHED in commands:
            rewriting = {"COUNT": "1", "KEY_0": f"url.{os.environ[PUBLISHED_CLONE]}.insteadOf", "VALUE_0": PUBLISHED}
            environment |= {f"GIT_CONFIG_{name}": value for name, value in rewriting.items()}
        reader = Reader(work, environment, placeholders, stack)
        if page.name in _IN_A_CLONE:
            reader.run(f"git clone --quiet REPOSITORY spiderdesk; cd spiderdesk; {_IN_A_CLONE[page.name]}")
        for name, language, text in blocks_of(page):
            if text.startswith(_NEEDS_AN_IMAGE) or (_MEASURES.search(text) and not with_benchmarks):
                continue
            if language == "sh":
                reader.run(text)
            elif name and (reader.folder / name).parent.is_dir():
                (reader.folder / name).write_text(reader.filled(text))


if __name__ == "__main__":
    chosen, place = (Path(each).resolve() for each in sys.argv[1:3])
    if "--ray" in commands_of(chosen) and os.getpid() != 1:
        private = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvp(private[0], [*private, *sys.orig_argv])
    follow(chosen, place, "--benchmarks" in sys.argv)
