import threading

from support.helpers import TINY_SUITE, eventually

from spiderdesk import Reply
from spiderdesk.actions import Done
from spiderdesk.desktop.app import memory_mb_for
from spiderdesk.episodes import Episode
from spiderdesk.runs import capacity
from spiderdesk.runs.runner import Bounds, Runner
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import open_for_writing


def test_the_default_follows_cores_and_memory(monkeypatch):
    monkeypatch.setattr(capacity, "cores", lambda: 8)
    monkeypatch.setattr(capacity, "memory_mb", lambda: 10_000)
    assert [capacity.default_jobs(mb, thinks) for mb, thinks in ((100, False), (100, True), (1000, True))] == [
        8,
        32,
        10,
    ]
    assert capacity.default_jobs(20_000, True) == 1


def test_a_large_share_is_not_overtaken_and_one_over_the_whole_is_lent_alone():
    budget, order = capacity.Budget(10), []

    def borrow(amount):
        with budget.share(amount):
            order.append(amount)

    threads = [threading.Thread(target=borrow, args=(amount,)) for amount in (99, 1)]
    with budget.share(5):
        for waiting, thread in enumerate(threads, 1):
            thread.start()
            eventually(lambda waiting=waiting: len(budget._line) == waiting)
        assert order == []
    for thread in threads:
        thread.join()
    assert order == [99, 1]


def desktops_up_at_each_reply(tmp_path, monkeypatch, jobs, before_reply=lambda up: None):
    up, counts = set(), []
    close = Episode.close
    monkeypatch.setattr(Episode, "close", lambda self: (up.discard(self), close(self)))

    class Counter:
        def act(self, *_):
            if not counts:
                before_reply(up)
            counts.append(len(up))
            return Reply([Done()])

    settings = make_settings(agent="counter", tasks={"tiny/impossible": 1}, seeds=(0, 1, 2), suite=str(TINY_SUITE))
    with open_for_writing(tmp_path, settings, {}) as run:
        runner = Runner(run, lambda *_: Counter(), Bounds())
        runner.on_set_up.append(lambda _, episode: up.add(episode))
        results = list(runner.results(jobs))
    assert [result.status for result in results] == ["failed"] * 3
    return counts


def test_the_next_desktop_is_set_up_while_the_agent_thinks(tmp_path, monkeypatch):
    counts = desktops_up_at_each_reply(tmp_path, monkeypatch, 1, lambda up: eventually(lambda: len(up) == 2))
    assert max(counts) == 2


def test_episodes_are_admitted_by_their_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "memory_mb", lambda: memory_mb_for(["terminal"]) * 2 - 1)
    assert desktops_up_at_each_reply(tmp_path, monkeypatch, 3) == [1, 1, 1]
