import os
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.archives import archive, in_cache, tar_of
from support.helpers import cli, eventually, running

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.system import DEBIAN, SYSTEM
from spiderdesk.errors import HostError, UsageError
from spiderdesk.sandbox import host, progress, store
from spiderdesk.sandbox.recipe import Recipe, stacked
from spiderdesk.sandbox.runtime import Runc


@pytest.fixture
def name():
    unique = f"test-{secrets.token_hex(4)}"
    yield unique
    for path in host.layers_folder().glob(f"{unique}-*"):
        store.remove(path)


def folders_of(name):
    return [path.name for path in host.layers_folder().glob(f"{name}-*") if path.is_dir()]


def test_the_key_follows_the_recipe_and_those_below_it():
    below, other = Recipe("a", SYSTEM, script="1"), Recipe("a", SYSTEM, script="2")
    tops = [Recipe("b", below), Recipe("b", other), Recipe("b", below, files={"/opt/b/x": b""})]
    assert len({top.key for top in tops}) == 3
    assert Recipe("b", below).key == tops[0].key


def test_only_a_system_layer_installs_packages():
    with pytest.raises(UsageError, match="only a system layer"):
        Recipe("a", SYSTEM, packages=("jq",))


def test_racing_builds_run_once_and_keep_no_setting_of_the_host(name):
    recipe = Recipe(name, SYSTEM, files={f"/opt/{name}/in": b"7"}, script=f"cd /opt/{name}; cat in in > out; echo ran")
    lines = []
    with ThreadPoolExecutor() as pool:
        stacks = list(pool.map(lambda _: Runc().ensure([recipe], lambda news: lines.append(news.text)), range(3)))
    assert lines.count(f"{name}: ran") == 1
    assert [stack[-1].stem for stack in stacks] == folders_of(name) * 3
    built = stacks[0][-1].path(packed=False)
    assert {path.name: path.read_bytes() for path in built.rglob("*") if path.is_file()} == {"in": b"7", "out": b"77"}


@pytest.mark.parametrize(
    ("script", "cause"), [("echo no such wheel; false", "no such wheel"), ("touch /etc/stray", "wrote /etc/stray")]
)
def test_a_bad_build_says_why_and_leaves_no_layer(name, script, cause):
    with pytest.raises(HostError, match=cause):
        Runc().ensure([Recipe(name, SYSTEM, script=script)])
    assert folders_of(name) == []


def test_a_killed_build_ends_and_leaves_no_layer(name):
    program = f"""
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox import recipe, runtime
script = "touch /{name}; echo building; exec tail -f /dev/null /{name}"
runtime.Runc().ensure([recipe.Recipe("{name}", SYSTEM, script=script)], lambda news: print(news.text, flush=True))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as builder:
        assert f"{name}: building\n" in builder.stdout
        eventually(lambda: running(f"/dev/null\0/{name}"))
        builder.kill()
    eventually(lambda: not running(f"/dev/null\0/{name}"))
    store.sweep()
    eventually(lambda: not list(host.layers_folder().glob(f"*/upper/{name}")))
    assert folders_of(name) == []


def test_a_layer_is_listed_with_its_size_and_freed_by_name(name):
    recipe = Recipe(name, SYSTEM, files={f"/opt/{name}/big": secrets.token_bytes(3_000_000)})
    layer = Runc().ensure([recipe])[-1]
    assert [layer.stem, layer.digest[:19], "3", "unused"] in map(str.split, cli("layers", name).stdout.splitlines())
    assert folders_of(name) == [layer.stem]
    assert "Freed 1 layer " in cli("layers", name, "--free").stdout
    assert folders_of(name) == []


def test_a_layer_under_a_running_desktop_is_kept(name):
    mine = type("Mine", (App,), {"recipe": Recipe(name, SYSTEM, files={f"/opt/{name}/x": b"x"})})
    with Desktop([mine]) as desktop:
        result = cli("layers", name, "--free")
        assert (result.returncode, folders_of(name)[0] in result.stdout) == (1, True)
        assert desktop.run(["cat", f"/opt/{name}/x"]).stdout == "x"


def test_freeing_keeps_the_layers_of_this_release_unless_all_is_asked(tmp_path):
    (layer,) = archive(tmp_path / "a.tar", tar_of(), keys=[DEBIAN.key])
    in_cache(tmp_path, "layers", "import", tmp_path / "a.tar")
    current, folder = layer.stem, tmp_path / host.layers_folder().name
    for key in ("old-0123456789ab", "cut-0123456789ab.1234.partial", "mine"):
        (folder / key).mkdir()
    for flags, left in ((), {current, "mine"}), (("--all",), {"mine"}):
        in_cache(tmp_path, "layers", "--free", *flags)
        assert {path.name for path in folder.glob("*/")} == left


def without_network(*arguments, **options):
    if os.geteuid() != 0:
        pytest.skip("only root can build in a private network namespace")
    return subprocess.run(["unshare", "--net", sys.executable, *arguments], capture_output=True, text=True, **options)


@pytest.mark.slow
def test_a_first_run_with_no_network_names_it_and_a_remedy(tmp_path):
    run = ["-m", "spiderdesk", "run", "terminal/failed-requests", "--agent", "noop", "--out", tmp_path / "out"]
    result = without_network(*run, env=os.environ | {"SPIDERDESK_CACHE": str(tmp_path / "cache")})
    assert result.returncode == 1
    assert "could not be fetched over the network" in result.stderr and "https_proxy" in result.stderr
    assert "tarfile" not in result.stderr + next(tmp_path.glob("cache/*/*.log")).read_text()
    assert not list(tmp_path.glob("cache/*/*/"))


def test_a_later_build_with_no_network_names_it_too(name):
    program = f"""
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox import recipe, runtime
script = "apt-get update -o Acquire::Retries=0; apt-get download jq"
runtime.Runc().ensure([recipe.Recipe("{name}", SYSTEM, script=script)])
"""
    assert "could not be fetched over the network" in without_network("-c", program).stderr


def test_the_estimate_follows_the_pace_of_the_builds_so_far(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    debian, desktop, _ = recipes = stacked([SYSTEM])
    left = []
    for seconds in (10, 100):
        estimate = progress.Estimate(recipes)
        now[0] += seconds
        estimate.finished(debian)
        left.append(estimate.seconds_left(desktop))
    now[0] += 10_000
    assert 0 < estimate.seconds_left(desktop) < left[1] / 3
    assert left[1] > 3 * left[0]
