"""Small tasks of our own, in Spider2-V's format."""

import json

EXAMPLES = "evaluation_examples/examples"


def printing(folder, *wanted):
    return {
        "func": "check_include_exclude",
        "result": {"type": "vm_script_output", "src": f"{folder}/eval.sh", "dest": "~/eval.sh"},
        "expected": {"type": "rule", "rules": {"include": list(wanted)}},
    }


def add_task(clone, task_id, files=None, **fields):
    """`@` in a field stands for the task's folder."""
    folder, name = f"{EXAMPLES}/{task_id}", task_id.partition("/")[2]
    task = {
        "id": name,
        "instruction": "Greet the world.",
        "action_number": 2,
        "tags": ["cli", "abstract", "data_transformation"],
        "config": [],
        "evaluator": printing(folder, "hello"),
        **fields,
    }
    text = json.dumps(task).replace("@/", f"{folder}/")
    (clone / folder).mkdir(parents=True)
    for file, content in {"eval.sh": "cat ~/greeting", **(files or {}), f"{name}.json": text}.items():
        (clone / folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return json.loads(text)


def script(name="init.sh"):
    return {"type": "script_and_execute", "parameters": {"src": f"@/{name}", "dest": "~/init.sh"}}


def file_check(metric, path, gold, **options):
    return {
        "func": metric,
        "result": {"type": "vm_file", "path": path, "dest": path.rpartition("/")[2]},
        "expected": {"type": "local_file", "path": f"@/{gold}", "dest": gold},
        "options": options,
    }
