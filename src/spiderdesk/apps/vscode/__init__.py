"""VS Code, as code-server in a browser window that has no tabs or address bar."""

import glob
import posixpath

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.app import SignIn
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import GuestError
from spiderdesk.observation import Observation

# Not its default, 8080, which `dbt docs serve` and Airflow want too.
_PORT = 8090
_SIGN_IN = SignIn("VS Code", "basalt-fjord-72")
# These start with every window, and serve either the network or languages that no data work here is written in.
_UNUSED_EXTENSIONS = """
    debug-auto-launch debug-server-ready emmet github github-authentication grunt gulp jake mermaid-chat-features
    microsoft-authentication ms-vscode.* npm php-language-features terminal-suggest tunnel-forwarding
    typescript-language-features
"""
_INSTALL = f"""
    cd conda/share/code-server
    (cd lib/vscode/extensions && rm -r {" ".join(_UNUSED_EXTENSIONS.split())})
    # Compressing the page for the loopback would take a fifth of its start.
    grep -q 'router.use((0, compression_1' out/node/app.js
    sed -i '/router.use((0, compression_1/d' out/node/app.js
"""


class VSCode(App):
    """The server runs as the user. Its settings turn off what would change typed text, such as closing brackets.

    They also keep extensions from restarting a terminal as they load, which would lose the command typed into it.
    """

    recipe = app_layer("vscode", __file__, _INSTALL)
    memory_mb = 900
    scratch = ("~/**/.vscode",)
    sign_in = _SIGN_IN

    def start(self, desktop: Desktop) -> None:
        locked = ["env", f"PASSWORD={_SIGN_IN.password}", "code-server", "--auth=password"]
        desktop.launch("vscode", locked if desktop.signed_out else ["code-server"])

    def open(self, desktop: Desktop, target: str) -> None:
        """A folder is ready when the explorer lists it, and a file when its editor has the keyboard."""
        desktop.await_port("vscode", _PORT)
        if (opened := desktop.run(["code", target])).returncode:
            raise GuestError(f"VS Code did not open {target}: {opened.stderr[-400:]}")
        if desktop.signed_out:
            self.await_sign_in_page(desktop)
            return
        name = glob.escape(posixpath.basename(target))
        is_folder = desktop.run(["test", "-d", target]).returncode == 0

        def ready(seen: Observation) -> object:
            listed = seen.find("push-button", f"Explorer Section: {name}" if is_folder else "Explorer Section: *")
            started = listed and self.is_ready(seen)
            return started and (is_folder or seen.find("entry", f"{name}*", state="focused"))

        desktop.wait_for(f"VS Code to show {target}", ready)

    def is_ready(self, seen: Observation) -> object:
        # The status bar fills in last.
        return seen.find("push-button", "Explorer Section: *") and seen.find("push-button", "No Ports Forwarded")
