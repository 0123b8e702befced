"""JupyterLab, with pandas, matplotlib, seaborn, SciPy and scikit-learn."""

import posixpath
import shlex
from urllib.parse import quote

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.app import SignIn
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.protocol import HOME

_PORT = 8888
_SIGN_IN = SignIn("JupyterLab", "juniper-kestrel-41")
_INSTALL = """
    uv venv --no-cache --allow-existing --python /usr/bin/python3 .
    uv pip install --no-cache --python bin/python --require-hashes --compile-bytecode -r requirements.txt
    # Importing it builds parsers for two formats that no schema here has, which is half of the server's start.
    uv pip show --python bin/python rfc3987-syntax && uv pip uninstall --python bin/python rfc3987-syntax || exit
    HOME=/opt/jupyter/home bin/python -c 'import matplotlib.pyplot'  # Builds the font cache.
    # Enter would indent the next line, which doubles the indents of typed code, and no setting turns that off.
    core=$(ls share/jupyter/lab/static/jlab_core.*.js)
    sed -i 's/insertNewlineAndIndent)(r)},s.preventNewLineOnRun/insertNewline)(r)},s.preventNewLineOnRun/' $core
    grep -qF 'insertNewline)(r)},s.preventNewLineOnRun' $core
"""


class Jupyter(App):
    """The server runs as the user, since it runs the user's code. Its `python` is the one on the PATH."""

    recipe = app_layer("jupyter", __file__, _INSTALL)
    opens = ("*.ipynb",)
    memory_mb = 850
    keeps = ("~/.local/share/jupyter/kernels",)
    sign_in = _SIGN_IN

    def start(self, desktop: Desktop) -> None:
        desktop.launch(
            "jupyter", ["jupyter-lab", *[f"--IdentityProvider.token={_SIGN_IN.password}"] * desktop.signed_out]
        )

    def open(self, desktop: Desktop, target: str) -> None:
        """A notebook is ready when its kernel is idle. A folder opens with the launcher."""
        path = posixpath.relpath(target, HOME)
        if path.split("/")[0] == "..":
            raise UsageError(f"JupyterLab sees only {HOME}, so it cannot open {target}")
        # The file browser would say "9s ago" on one desktop and "10s ago" on the next. The order of the times is kept.
        place = shlex.quote(target)
        desktop.run(
            f'cd {place} 2>/dev/null || cd "$(dirname {place})" && find . -mindepth 1 -maxdepth 1 -mmin -60 '
            "-exec touch --no-dereference --reference={} --date='-2 days' {} ';'"
        )
        desktop.await_port("jupyter", _PORT)
        desktop.open(f"http://localhost:{_PORT}/lab/tree/{quote(path)}", app="chromium")
        if desktop.signed_out:
            self.await_sign_in_page(desktop)
            return
        sign = "* | Idle" if target.endswith(".ipynb") else "File"
        desktop.wait_for(f"JupyterLab to show {target}", lambda seen: seen.find(name=sign))

    def is_ready(self, seen: Observation) -> object:
        return seen.find(name="* | Idle") or seen.find("page-tab", "Launcher*")

    def offer_to_shell(self, desktop: Desktop) -> str:
        desktop.await_port("jupyter", _PORT)
        token = "the token that `jupyter server list` shows" if desktop.signed_out else "no token"
        return (
            "`jupyter execute --inplace` runs and saves a notebook, and `jupyter nbconvert` exports one. JupyterLab's "
            f"REST API is at http://localhost:{_PORT}/api, and needs {token}."
        )
