from report.made_runs import add_episode, new_run

from spiderdesk.runs.nodes import add_to_episode, archive_of


def test_a_nodes_files_join_the_episodes_and_its_logs_grow(tmp_path):
    on_node, run = (new_run(tmp_path / name, {"a/task": {}}) for name in ("node", "driver"))
    add_episode(on_node, "a/task", "passed", files={"evidence/1/rows.jsonl": b"new\n"})
    (key,) = run.planned()
    source, folder = on_node.episode_folder(key), run.fresh_episode_folder(key)
    (folder / "turns.jsonl").write_bytes(b"{}\n")
    add_to_episode(archive_of(source), run, key)
    assert (folder / "turns.jsonl").read_bytes() == b"{}\n" + (source / "turns.jsonl").read_bytes()
    assert (folder / "evidence/1/rows.jsonl").read_bytes() == b"new\n"
    assert run.result(key) == on_node.result(key) and run.result(key).status == "passed"
