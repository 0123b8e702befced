import av
import pytest
from support.helpers import cli, report_of
from support.published import add_task, file_check, script

from spiderdesk.errors import GuestError
from spiderdesk.spider2v import DesktopEnv

pytestmark = pytest.mark.slow

CONDA = "source ~/anaconda3/etc/profile.d/conda.sh"
TERMINAL = {"init.sh": "gnome-terminal --maximize"}


def test_a_run_scores_reports_and_regrades(tmp_path):
    clone, out = tmp_path / "clone", tmp_path / "run"
    table = {"init.sh": r"printf 'n\n1.0\n' > ~/a.csv", "gold.csv": "n\n1\n"}
    add_task(clone, "x/loose", table, config=[script()], evaluator=file_check("compare_csv", "~/a.csv", "gold.csv"))
    add_task(clone, "x/done", {"init.sh": "echo hello > ~/greeting"}, config=[script()], tags=["verbose"])
    add_task(clone, "x/broken", {"init.sh": "echo no such archive >&2; exit 9"}, config=[script()])
    add_task(clone, "x/cloud", tags=["account"])
    cli("run", "--suite", clone, "--agent", "noop", "--out", out)
    report = report_of(out)
    statuses = {each["task"]: each["status"] for each in report["episodes"]}
    assert statuses == {"x/loose": "failed", "x/done": "passed", "x/broken": "error"}
    said = cli("report", out).stdout
    assert "no such archive" in said
    assert "This covers 3 of Spider2-V's 4 tasks" in said
    assert [each["episode"] for each in report["published"]["strict_differs"]] == ["x/loose/seed0-abstract-1"]
    assert cli("regrade", out, "--suite", clone).returncode == 0
    assert report_of(out)["episodes"] == report["episodes"]


def test_an_agent_written_for_the_original_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = add_task(tmp_path, "x/one", TERMINAL, config=[script()])
    env = DesktopEnv(path_to_vm="ignored.vmx", action_space="pyautogui", require_terminal=True)
    try:
        seen = env.reset(task_config=task)
        assert seen["instruction"] == "Greet the world."
        assert "<terminal " in seen["accessibility_tree"]
        env.controller.start_recording()
        assert env.evaluate() == 0
        seen, reward, done, info = env.step(r"pyautogui.write('echo hello | tee greeting\n')")
        assert (reward, done, info["returncode"]) == (0, False, 0)
        assert "\nhello\n" in seen["terminal"]
        assert env.step({"action_type": "CLICK", "x": 1})[3]["status"] == "error"
        assert env.step("DONE")[2]
        assert env.evaluate() == 1
        env.controller.end_recording(tmp_path / "recording.mp4")
        with av.open(tmp_path / "recording.mp4") as video:
            assert video.streams.video[0].width == env.vm_screen_size["width"]
        with pytest.raises(GuestError, match=r"config\.0"):
            env.reset(task_config=add_task(tmp_path, "x/two", {"init.sh": "false"}, config=[script()]))
    finally:
        env.close()


@pytest.mark.parametrize(
    ("name", "command", "printed"),
    [
        ("dbt", "dbt --version", "1.7.13"),
        ("jupyter", "jupyter lab --version", "4.1.6"),
        ("dagster", "dagster -v", "1.7.2"),
    ],
)
def test_each_environment_has_its_version(tmp_path, monkeypatch, name, command, printed):
    monkeypatch.chdir(tmp_path)
    files = {"eval.sh": f"{CONDA}; conda activate {name}; {command} | grep -q {printed} && echo hello"}
    env = DesktopEnv(require_a11y_tree=False)
    try:
        env.reset(task_config=add_task(tmp_path, "x/one", files))
        assert env.evaluate() == 1
    finally:
        env.close()


def test_the_stand_in_takes_an_episodes_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = DesktopEnv(action_space="pyautogui", track="gui", screen=(1280, 720), max_steps=2)
    try:
        seen = env.reset(task_config=add_task(tmp_path, "x/one"))
        assert env.vm_screen_size == {"width": 1280, "height": 720} and 'name="Terminal"' in seen["accessibility_tree"]
        _, _, done, info = env.step("open('greeting', 'w').write('hello')")
        assert not done and "in the gui track" in info["error"]
        assert env.step("print(pyautogui.size().width)")[2:] == (
            True,
            info | {"output": "1280\n", "error": "", "returncode": 0},
        )
        assert env.evaluate() == 0
    finally:
        env.close()
