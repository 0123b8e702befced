"""Run folders that are written by hand, in the form that a real run has."""

import io
import json
import random

from PIL import Image

from spiderdesk.report.leaderboard import table_of
from spiderdesk.runs.folder import FORMAT, EpisodeResult, RunFolder, write_json
from spiderdesk.runs.merged import distinct, merge_equal
from spiderdesk.runs.settings import Settings

HOSTILE = '<img src=x onerror="document.title=\'owned\'"></script><script>document.title="owned"</script>\x1b[2J'
DONE = {"kind": "Done"}
FACTS = {"category": "processing", "apps": ["calc"], "interface": "gui", "steps": 4, "difficulty": "easy", "version": 1}


def python(code):
    return {"kind": "Python", "code": code}


def turn(*actions, reply="", error=None, output="", details=None, usage=None):
    results = [{"ok": not error, "error": error, "output": output} for _ in actions]
    seconds = {"agent": 1.5, "desktop": 0.5}
    return {
        "reply": reply,
        "actions": actions,
        "results": results,
        "usage": usage,
        "details": details or {},
        "seconds": seconds,
    }


def command(text, output="", status=0, **more):
    """A turn of one `Shell` action."""
    made = turn({"kind": "Shell", "command": text}, output=output, error=f"status {status}" if status else None, **more)
    made["results"][0]["exit_status"] = status
    return made


def element(name, box, role="push-button", text=""):
    return {"role": role, "name": name, "text": text, "box": box, "states": [], "window": "Sheet"}


def png(colour, size=(1920, 1080)):
    written = io.BytesIO()
    Image.new("P", size, colour).save(written, "PNG", compress_level=1)
    return written.getvalue()


def new_run(path, templates, **settings):
    """`templates` gives, for each id, the facts that differ from FACTS."""
    facts = {task: FACTS | changes for task, changes in templates.items()}
    chosen = Settings(**{"agent": "paper", "tasks": {task: each["version"] for task, each in facts.items()}} | settings)
    record = {"format": FORMAT, "settings": chosen.model_dump(), "templates": facts, "versions": {"spiderdesk": "0.1"}}
    path.mkdir(parents=True, exist_ok=True)
    write_json(path / "run.json", record)
    return RunFolder(path)


def add_episode(run, task, status, turns=(), *, seed=0, style="abstract", attempt=1, files=None, **result):
    """With no status it is unfinished. Returns its folder."""
    fields = {"task": task, "seed": seed, "instruction": style, "attempt": attempt, "turns": len(turns)}
    ending = "done" if status in ("passed", "failed") else None
    made = EpisodeResult(
        **fields | {"status": status or "error", "score": status == "passed", "ending": ending} | result
    )
    folder = run.episode_folder(made.key)
    folder.mkdir(parents=True, exist_ok=True)
    contents = {
        "episode.json": {"instruction": f"Do {task}.", "turn_limit": 15},
        "turns.jsonl": "".join(json.dumps(each) + "\n" for each in turns).encode(),
        **(files or {}),
        **({"result.json": made.model_dump()} if status else {}),
    }
    for name, content in contents.items():
        if "/" in name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


def screens(*colours, elements=()):
    files = {f"{n:03}.png": png(colour) for n, colour in enumerate(colours)}
    listed = [
        {"partial": False, "elements": [*elements, element(f"On {n}", [0, 0, 9, 9])]} for n in range(len(colours))
    ]
    return files | {f"{n:03}.elements.json": each for n, each in enumerate(listed)}


def small_run(path):
    """One episode of each status, and one that has not begun. The failed one has hostile text wherever text can be."""
    templates = {
        "calc/sort": {},
        "calc/total": {"difficulty": "hard", "category": HOSTILE},
        "dbt/build": {"apps": ["dbt", "terminal"], "interface": "cli"},
        "dbt/seed": {},
        "dbt/test": {},
    }
    run = new_run(path, templates, model=HOSTILE)
    buttons = [element("Sort", [100, 200, 40, 20]), element(HOSTILE, [500, 500, 80, 30], text=HOSTILE)]
    usage = {"input_tokens": 1000, "output_tokens": 20, "cost": 0.25}
    clicked = turn(
        python("pyautogui.click(index_1)"), reply="Sort.\n```python\npyautogui.click(index_1)\n```", usage=usage
    )
    add_episode(
        run,
        "calc/sort",
        "passed",
        [clicked, turn(DONE, reply="DONE", usage=usage)],
        files=screens((0, 0, 200), (0, 200, 0), (0, 200, 0), elements=buttons),
        checks=[{"name": "It is sorted", "passed": True, "reason": "as expected"}],
        input_tokens=2000,
        output_tokens=40,
        cost=0.5,
        seconds=30,
    )
    passage = {"title": HOSTILE, "source": f"javascript:{HOSTILE}", "text": "Choose Data, then Sort.", "score": 1}
    drag = python(f"pyautogui.moveTo(300, 300)\npyautogui.dragTo(900, 600)  # {HOSTILE}")
    turns = [
        clicked | {"details": {"passages": [passage], "thinking": HOSTILE, HOSTILE: HOSTILE}},
        turn(drag, reply=HOSTILE, error=HOSTILE, output=HOSTILE),
        turn(DONE, reply="DONE"),
    ]
    stored = {"evidence": "evidence/1/page.html", "problem": None, "expected": [{"region": HOSTILE, "total": 12.5}]}
    files = {
        **screens(*[(250, 250, 250)] * 4, elements=buttons),
        "000.marked.png": png((200, 0, 0)),
        "episode.json": {"instruction": HOSTILE, "turn_limit": 15},
        "expected.json": {"gave_up": False, "checks": {f"=Totals {HOSTILE}": stored}},
        "evidence/1/page.html": HOSTILE.encode(),
    }
    checks = [{"name": f"=Totals {HOSTILE}", "passed": False, "reason": f"expected 12.5, found {HOSTILE}"}]
    add_episode(run, "calc/total", "failed", turns, files=files, checks=checks, seconds=60)
    add_episode(run, "dbt/build", "error", error=f"=1+1 {HOSTILE}\n# paper passed 9 of 9.")
    add_episode(run, "dbt/seed", None, [clicked], files=screens((9, 9, 9), (9, 9, 9), elements=buttons))
    return run


def large_run(path, templates=250):
    """Twenty episodes for each template, of an agent whose skill falls with the number of steps."""
    rng = random.Random(0)
    kinds = {"calc": "processing", "dbt": "transformation", "airflow": "orchestration", "superset": "visualization"}
    kinds |= {"postgres": "warehousing", "meltano": "ingestion", "tracker": "service"}
    facts = {}
    for number in range(templates):
        app, steps = rng.choice(list(kinds)), rng.choice([3, 5, 8, 10, 13, 19])
        facts[f"{app}/task-{number:03}"] = {
            "category": kinds[app],
            "apps": [app, "terminal"][: rng.choice([1, 1, 2])],
            "interface": rng.choice(["cli", "gui", "cli+gui"]),
            "steps": steps,
            "difficulty": "easy" if steps <= 5 else "medium" if steps <= 15 else "hard",
            "sign_in": app in ("superset", "tracker", "airflow"),
        }
    run = new_run(path, facts, model="made:up", seeds=range(5), instructions=["abstract", "verbose"], attempts=2)
    skill = {task: rng.betavariate(0.6, each["steps"] / 6) for task, each in facts.items()}
    for task, seed, style, attempt, _ in run.settings.episodes():
        status = "error" if rng.random() < 0.01 else "passed" if rng.random() < skill[task] else "failed"
        ending = rng.choice(["done", "done", "out_of_turns", "fail"]) if status == "failed" else "done"
        count = facts[task]["steps"] + rng.randrange(8)
        turns = [turn(python(f"pyautogui.click({rng.randrange(8)}, 90)")) for _ in range(count)]
        checks = [{"name": "The table is right", "passed": status == "passed", "reason": "found 3 rows"}]
        figures = {
            "seconds": count * 6.5,
            "input_tokens": count * 9000,
            "output_tokens": count * 80,
            "cost": count / 40,
        }
        outcome = {"error": "the model's service stayed down"} if status == "error" else {"checks": checks}
        add_episode(
            run, task, status, turns, seed=seed, style=style, attempt=attempt, ending=ending, **figures, **outcome
        )
    return run


def run_of_cases(path):
    """Two graded families and a template. One episode has a question, an answer and a wrong item, all hostile."""
    templates = {
        f"case/{family}-{level}": {"kind": "case", "family": family, "level": level, "graded": True}
        for family in ("forecast", "people")
        for level in (1, 2)
    }
    run = new_run(path, templates | {"calc/sort": {}}, track="shell")

    def add(task, status, count, quality, first=None, **more):
        turns = [first or command("ls"), *[command("ls")] * (count - 1)]
        add_episode(run, task, status, turns, quality=quality, input_tokens=1000 * count, cost=count / 100, **more)

    message = {"question": f"Which store? {HOSTILE}", "text": f"Boise. {HOSTILE}"}
    asked = command("mail") | {"events": ["The job has run", "New mail from Priya"], "messages": {"1": message}}
    check = {"name": "Forecast", "passed": False, "reason": "too far off", "wrong_items": [f"Tents: {HOSTILE}", "Maps"]}
    add("case/forecast-1", "passed", 4, 0.9)
    add("case/forecast-2", "failed", 30, 0.5, asked, checks=[check])
    add("case/people-1", "passed", 12, 0.8)
    add("case/people-2", "error", 2, None)
    add("calc/sort", "passed", 6, None)
    return run


def leaderboard(folders, apart=False):
    return table_of(distinct(folders) if apart else merge_equal(folders), folders)
