import csv
import io
import json
import zipfile

import pytest
from support.helpers import cli, report_of
from support.published import EXAMPLES, add_task, script

from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import EpisodeResult
from spiderdesk.runs.selection import select_tasks
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import open_for_writing
from spiderdesk.spider2v.faulty import FAULTY
from spiderdesk.tasks.suite import Suite


def zipped(name, text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


def dag(check, name="dags/a.py"):
    """An Airflow task whose DAG fetches."""
    files = {"init.sh": "astro dev start", "eval.sh": check, "a.zip": zipped(name, 'API = "https://example.com"')}
    return {"related_apps": ["airflow"], "config": [copying("a.zip"), script()]}, files


def copying(name):
    return {"type": "copyfile_from_host_to_guest", "parameters": {"src": f"@/{name}", "dest": "~/copy"}}


@pytest.mark.parametrize(
    ("fields", "files", "reason"),
    [
        ({}, {}, ""),
        ({"tags": ["account"]}, {}, "it needs an account"),
        ({"config": [script()]}, {"init.sh": "docker compose up"}, "it needs Docker"),
        ({"config": [script()]}, {"init.sh": "# docker is not used\ncurl http://localhost:3000"}, ""),
        ({"related_apps": ["metabase"]}, {}, "it needs Metabase"),
        ({"config": [copying("a.py")]}, {"a.py": 'requests.get("https://example.com/x")'}, "it needs the internet"),
        ({"config": [copying("a.py")]}, {"a.py": '# requests.get("https://example.com/x")'}, ""),
        ({"config": [copying("a.zip")]}, {"a.zip": zipped("a.py", '  "https://example.com/a.csv",')}, "the internet"),
        (*dag("docker ps; sudo -S -u postgres createdb shop"), ""),
        (*dag("docker run hello-world"), "it needs Docker"),
        (*dag("sudo apt-get install jq"), "it needs root"),
        (*dag('test $state = "success"'), "it needs the internet"),
        (*dag('test $state = "success"', "dags/exampledag.py"), ""),
        ({"config": [script()]}, {"init.sh": "sudo -S -u postgres createdb shop"}, "it needs root"),
        ({"related_apps": ["superset"]}, {"eval.sh": "docker ps"}, "its point is Docker or Astro itself"),
        ({"config": [copying("gone")]}, {}, "the clone lacks"),
        ({"config": [{"type": "teleport"}]}, {}, "its set-up step teleport is not supported"),
    ],
)
def test_what_a_task_needs_is_read_from_its_files(tmp_path, fields, files, reason):
    add_task(tmp_path, "dbt/one", files, **fields)
    obstacle = Suite(tmp_path).load("dbt/one").obstacle()
    assert (reason in obstacle, bool(obstacle)) == (True, bool(reason))


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"instruction": None}, "instruction"),
        ({"config": [{"parameters": {}}]}, "config.0.type"),
        ({"config": [{"type": "sleep", "parameters": {"minutes": 1}}]}, "config.0"),
        ({"config": [{"type": "script_and_execute", "parameters": {"src": "../x.sh"}}]}, "config.0.src"),
        ({"config": [{"type": "script_and_execute", "parameters": {"src": "/etc/passwd"}}]}, "config.0.src"),
        ({"config": [script("link.sh")]}, "config.0.src"),
        ({"evaluator": {"func": ["exact_match"] * 2, "result": [{"type": "rule", "rules": 1}]}}, "evaluator.result"),
        ({"evaluator": {"func": "x", "result": {"type": "local_file", "path": "../x"}}}, "evaluator.result.0.path"),
    ],
)
def test_a_bad_task_is_refused_with_its_file_and_field(tmp_path, fields, place):
    add_task(tmp_path, "dbt/one", **fields)
    (tmp_path / EXAMPLES / "dbt/one/link.sh").symlink_to("/etc/passwd")
    with pytest.raises(UsageError, match=rf"one\.json: {place}:"):
        Suite(tmp_path).load("dbt/one").obstacle()


@pytest.fixture
def clone(tmp_path):
    passage = "Documentation Source:\n{0}.html\n\nDocumentation Title:\n{0}\n\nDocumentation Content:\nOn {0}.\n\n"
    add_task(tmp_path, "dbt/one", {"retrieved_4.txt": passage.format("seeds") + passage.format("tests")})
    add_task(tmp_path, "dbt/two", tags=["verbose"])
    add_task(tmp_path, "bigquery/three", tags=["abstract", "account"])
    (tmp_path / "evaluation_examples/test_abstract.json").write_text('{"dbt": ["one"], "bigquery": ["three"]}')
    return tmp_path


def test_an_index_file_selects_and_an_unavailable_task_is_listed_but_never_run(clone):
    listed = json.loads(cli("tasks", "--suite", clone, "test_abstract.json", "--json").stdout)
    assert {each["id"]: each.get("reason") for each in listed} == {
        "dbt/one": None,
        "bigquery/three": "it needs an account",
    }
    assert select_tasks(clone, [], [0])["own_styles"] == {"dbt/one": "abstract", "dbt/two": "verbose"}
    assert list(select_tasks(clone, [], [0], "verbose")["tasks"]) == ["dbt/two"]
    with pytest.raises(UsageError, match="it needs an account"):
        select_tasks(clone, ["bigquery"], [0])


def test_a_task_gives_the_passages_that_it_ships(clone):
    [passage] = Suite(clone).load("dbt/one").shipped_passages(1, "text")
    assert (passage.source, passage.title, passage.text) == ("seeds.html", "seeds", "On seeds.")
    with pytest.raises(UsageError, match="ships no passages"):
        Suite(clone).load("dbt/two").shipped_passages(1, "text")


def test_its_results_folders_are_reported(clone, tmp_path):
    def record(task, score, *lines):
        folder = tmp_path / "results" / task
        folder.mkdir(parents=True)
        (folder / "trajectory.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        if score:
            (folder / "result.txt").write_text(score)

    click = {"step_num": 1, "action": {"action_type": "CLICK"}, "info": {}}
    record("dbt/one", "1.0\n", click, click, {"step_num": 2, "action": "DONE"})
    assert report_of(tmp_path / "results").items() >= {"track": "gui", "gui_actions": 2}.items()
    record("dbt/two", "0.5", {"step_num": 1, "action": "pyautogui.click()"})
    record("bigquery/three", None, {"Error": "it crashed"})
    report = report_of(tmp_path / "results")
    assert (report["passed"], report["failed"], report["error"]) == (1, 1, 1)
    assert report["published"]["mean_score"] == 0.75
    assert [(each["turns"], each["ending"]) for each in report["episodes"]] == [
        (0, None),
        (2, "done"),
        (1, "out_of_turns"),
    ]
    said = cli("report", tmp_path / "results", "--suite", clone).stdout
    assert "This covers 3 of Spider2-V's 3 tasks, of which 2 can run here." in said
    assert cli("view", tmp_path / "results", "--suite", clone, "--export", tmp_path / "site").returncode == 0
    (tmp_path / "results/dbt/two/result.txt").write_text("high")
    assert "dbt/two is damaged" in cli("report", tmp_path / "results").stdout


def test_a_report_marks_stand_ins_and_scores_without_the_faulty_tasks(tmp_path):
    faulty, clone = next(iter(FAULTY)), tmp_path / "clone"
    add_task(clone, faulty)
    add_task(clone, "airflow/one", dag("docker ps")[1], **dag("")[0])
    tasks = [Suite(clone).load(each) for each in (faulty, "airflow/one")]
    settings = make_settings(agent="noop", **select_tasks(clone, [], [0]))
    with open_for_writing(tmp_path / "run", settings, {"templates": {t.id: t.summary() for t in tasks}}) as run:
        for key in settings.episodes():
            run.fresh_episode_folder(key)
            score = float(key.task != faulty)
            run.save(EpisodeResult(**key._asdict(), status="passed" if score else "failed", score=score, error=None))
    report = report_of(tmp_path / "run")
    assert report["published"]["stand_ins"] == {"airflow/one": ["astro", "docker"]}
    assert (report["published"]["mean_score"], report["published"]["without_faulty"]["mean_score"]) == (0.5, 1)
    assert {label: each["passed"] for label, each in report["by"]["fault"].items()} == {"faulty": 0, "none": 1}
    said = cli("report", tmp_path / "run").stdout
    assert "1 task ran on stand-ins for these commands: astro, docker." in said
    assert "Without the 1 task known to be faulty, it has 100.0%, and passed 1 of 1." in said
    assert FAULTY[faulty][:30] in said
    assert "airflow/one (stand-ins)" in cli("report", tmp_path / "run", "--episodes").stdout
    rows = csv.DictReader(io.StringIO(cli("report", tmp_path / "run", "--episodes", "--format", "csv").stdout))
    assert {(row["stand_ins"], row["fault"]) for row in rows} == {("astro docker", ""), ("", FAULTY[faulty])}


def test_results_from_the_original_machine_ran_on_no_stand_in(tmp_path):
    add_task(tmp_path, "airflow/one", dag("")[1], **dag("")[0])
    (tmp_path / "results/airflow/one").mkdir(parents=True)
    (tmp_path / "results/airflow/one/result.txt").write_text("1")
    report = json.loads(cli("report", tmp_path / "results", "--suite", tmp_path, "--json").stdout)
    assert (report["passed"], report["published"]["stand_ins"]) == (1, {})
