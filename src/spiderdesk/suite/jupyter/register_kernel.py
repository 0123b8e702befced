import json
from collections.abc import Iterable

from spiderdesk.checks import compare_json, compare_notebook, compare_text
from spiderdesk.company import notebook
from spiderdesk.desktop import Desktop
from spiderdesk.protocol import HOME
from spiderdesk.suite import jupyter
from spiderdesk.suite.terminal import command, enter, printed, shell
from spiderdesk.tasks import Check, Output, Solution, Step, Task, alternative, click, near_miss, press, see, write

NOTEBOOK, ENVS, KERNELS = "~/quotes/quotes.ipynb", "/home/user/envs", "/home/user/.local/share/jupyter/kernels"
ADDRESS = "localhost:8888/lab/tree/quotes/quotes.ipynb"


def package(version: str, rate: float) -> str:
    return f'__version__ = "{version}"\ndef quote(kg):\n    return 4 + {rate} * kg\n'


class RegisterKernel(Task):
    category, interface, apps = "processing", "cli+gui", ("jupyter", "terminal")
    version = 2

    def prepare(self) -> None:
        draw = self.random
        self.env, self.other_env, third, self.gone = draw.sample(("alder", "birch", "cedar", "hazel", "rowan"), 4)
        self.stale, self.kept = draw.sample(("analysis", "forecast", "reports", "sandbox"), 2)
        releases = zip(draw.sample(range(10), 3), draw.sample(range(110, 390), 3), strict=True)
        self.releases = {
            env: (f"2.{minor}.0", cents / 100)
            for env, (minor, cents) in zip((self.env, self.other_env, third), releases, strict=True)
        }
        self.name, self.label = "freight", f"Freight {draw.choice(('quotes', 'pricing', 'rates'))}"
        self.weights = [draw.randint(1, 30) for _ in range(8)]

    def quotes(self, kernel: str) -> bytes:
        total = 'print(f"Total: {sum(map(freight.quote, weights)):.2f}")'
        book = json.loads(notebook("# Freight quotes", "import freight", f"weights = {self.weights}\n{total}"))
        book["metadata"]["kernelspec"] |= {"name": kernel, "display_name": kernel}
        return json.dumps(book).encode()

    def request(self) -> str:
        return f"""
            {NOTEBOOK} has not run since the virtual environments in ~/envs were rebuilt. One of them has the
            version of our freight package that requirements.txt beside the notebook pins. Register that environment as
            a Jupyter kernel for this user, named {self.name} and shown as “{self.label}”. Also remove any kernel whose
            interpreter no longer exists, and keep the others.

            Then save the notebook set to the new kernel, with all its cells run on it in order. Change neither its
            code nor the environments.
        """

    def set_up(self, desktop: Desktop) -> None:
        for env, release in self.releases.items():
            # Each borrows ipykernel from JupyterLab's own environment.
            script = f"""
                python -m venv --without-pip {ENVS}/{env} && cd {ENVS}/{env}/lib/*/site-packages
                echo /opt/jupyter/lib/*/site-packages > shared.pth
                echo '{package(*release)}' > freight.py
            """
            shell(desktop, script)
        self.write_kernel(desktop, self.stale, self.stale.title(), f"{self.gone}/bin/python")
        self.write_kernel(desktop, self.kept, self.kept.title(), f"{self.other_env}/bin/python")
        desktop.write("~/quotes/requirements.txt", f"freight=={self.releases[self.env][0]}\n")
        desktop.write(NOTEBOOK, self.quotes(self.stale))
        desktop.open("~/quotes", app="jupyter")
        desktop.open("~/quotes", app="terminal")

    def write_kernel(self, desktop: Desktop, name: str, label: str, python: str) -> None:
        argv = [f"{ENVS}/{python}", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = {"argv": argv, "display_name": label, "language": "python"}
        desktop.write(f"{KERNELS}/{name}/kernel.json", json.dumps(spec, indent=1))

    def solution(self) -> Solution:
        env = printed("the environment with the pinned version", r"^(\w+) matches$")
        stale = printed("the kernel with no interpreter", r"/(\w+)/kernel.json is broken$")
        version = '$(~/envs/$e/bin/python -c "import freight; print(freight.__version__)")'
        matching = f'for e in $(ls ~/envs); do grep -qxF "freight=={version}" requirements.txt && echo $e matches; done'
        broken = f"for k in {KERNELS}/*/kernel.json; do test -x $(jq -r '.argv[0]' $k) || echo $k is broken; done"
        install = f"bin/python -m ipykernel install --user --name {self.name} --display-name '{self.label}'"
        return {
            "Register the right environment": [
                command("See what requirements.txt pins", "cat requirements.txt"),
                command("List the environments", "ls ~/envs"),
                command("Ask each one's python for the version of freight", matching),
                Step(
                    "With that environment's python, run ipykernel's install for this user, with both names.",
                    env,
                    enter(lambda: f"~/envs/{env.value}/{install}"),
                ),
            ],
            "Remove the broken kernel": [
                command("List the kernels with jupyter kernelspec", "jupyter kernelspec list"),
                command("Test whether the program that each kernel.json starts exists", broken),
                Step(
                    "Remove the one that has none, with jupyter kernelspec.",
                    stale,
                    enter(lambda: f"jupyter kernelspec remove -f {stale.value}"),
                ),
            ],
            "Switch the notebook's kernel": [
                Step("Switch to JupyterLab in the taskbar.", click("toggle-button", "*JupyterLab - Chromium")),
                Step("Click the address bar.", see("page-tab", "Launcher"), click("entry", "Address and search bar")),
                Step(
                    f"Go to {ADDRESS}, which also reloads the list of kernels.",
                    press("ctrl+a"),
                    write(ADDRESS),
                    press("enter"),
                    see("static", "Select kernel for*"),
                ),
                Step("Open the list in the Select Kernel dialog.", click("combo-box", nth=-1)),
                Step(f"Choose {self.label}.", click("menu-item", self.label), see("combo-box", text=self.label)),
                Step("Click Select.", click("push-button", "Select Kernel"), see(name=f"{self.label} | Idle")),
            ],
            "Run it afresh": [*jupyter.restart_and_run_all(see("static", "Total: *")), jupyter.save()],
        }

    def may_change(self) -> Iterable[str]:
        kernels = KERNELS.replace(HOME, "~")
        return [f"{kernels}/{self.name}/kernel.json", f"{kernels}/{self.stale}", f"{NOTEBOOK}/outputs"]

    def may_not_add(self) -> Iterable[str]:
        return ["~/envs", f"{NOTEBOOK}/new cells"]

    def checks(self) -> Iterable[Check]:
        starts = '.argv[1:] | any(test("ipykernel")) and any(contains("{connection_file}"))'
        facts = f'.display_name, (.argv[0] | sub("/bin/python[0-9.]*$"; "")), ({starts})'
        kernel = Output(f"jq -r '{facts}' {KERNELS}/{self.name}/kernel.json")
        yield Check("The new kernel is right", kernel, compare_text, f"{self.label}\n{ENVS}/{self.env}\ntrue")
        left = Output(f"test -e {KERNELS}/{self.stale}/kernel.json && echo present || echo gone")
        yield Check("The broken kernel is gone", left, compare_text, "gone")
        specs = f"find {KERNELS} -mindepth 2 -maxdepth 2 -name kernel.json -printf '%P\\n'"
        others = Output(f"{specs} | sed '/^{self.name}[/]/d; /^{self.stale}[/]/d'")
        yield Check("No other kernel is registered", others, compare_text, f"{self.kept}/kernel.json")
        chosen = {"metadata": {"kernelspec": {"name": self.name}}}
        yield Check("The notebook is set to the new kernel", NOTEBOOK, compare_json, chosen, subset=True)
        total = sum(4 + self.releases[self.env][1] * kg for kg in self.weights)
        yield Check("It shows the pinned version's total", NOTEBOOK, compare_notebook, [{"shows": [f"{total:.2f}"]}])

    def run_on(self, desktop: Desktop, python: str) -> None:
        self.write_kernel(desktop, self.name, self.label, python)
        desktop.write(NOTEBOOK, self.quotes(self.name))
        shell(desktop, f"rm -r {KERNELS}/{self.stale}; jupyter-execute --inplace --kernel_name={self.name} {NOTEBOOK}")

    @near_miss
    def takes_an_environment_that_merely_works(self, desktop: Desktop) -> None:
        self.run_on(desktop, f"{self.other_env}/bin/python")

    @near_miss
    def removes_both_old_kernels(self, desktop: Desktop) -> None:
        self.run_on(desktop, f"{self.env}/bin/python")
        shell(desktop, f"rm -r {KERNELS}/{self.kept}")

    @near_miss
    def also_replaces_the_default_kernel(self, desktop: Desktop) -> None:
        self.run_on(desktop, f"{self.env}/bin/python")
        shell(desktop, f"{ENVS}/{self.env}/bin/python -m ipykernel install --user")

    @alternative
    def writes_the_kernel_file_itself(self, desktop: Desktop) -> None:
        self.run_on(desktop, f"{self.env}/bin/python3")
