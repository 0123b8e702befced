import pytest
from support.helpers import TINY_SUITE, eventually

import spiderdesk
from spiderdesk.desktop import replies
from spiderdesk.errors import GuestLost, UsageError


def test_a_pool_gives_its_episodes_in_order_and_goes_on_past_a_bad_one():
    wanted = [("tiny/double", 4), ("tiny/dubble", 0), ("tiny/double", 2)]
    with spiderdesk.Pool(wanted, suite=TINY_SUITE, instruction="verbose") as pool:
        eventually(lambda: pool.ready)
        with next(pool) as episode:
            assert (episode.task.seed, "One way to do it" in episode.instruction) == (4, True)
            assert episode.observe().find("push-button", "Terminal")
            episode.task.adds(episode.desktop)
            assert episode.finish().passed
        with pytest.raises(UsageError, match="Did you mean"):
            next(pool)
        (last,) = pool
    with last:
        assert last.desktop.read("~/in/number") == str(last.task.number).encode()


def test_a_warm_episodes_first_observation_is_not_read_again(monkeypatch):
    with spiderdesk.Pool([("calc/monthly-totals", 0)]) as pool, next(pool) as episode:
        monkeypatch.setattr(replies, "observation", lambda *_: pytest.fail("the screen was read again"))
        assert episode.observe().find("table-cell", "A1")


def test_closing_a_pool_ends_what_was_not_taken():
    with spiderdesk.Pool([("tiny/double", 0)] * 9, size=2, suite=TINY_SUITE) as pool:
        prepared = [coming.episode.result() for coming in pool._coming]
    assert (len(prepared), list(pool)) == (2, [])
    for episode in prepared:
        with pytest.raises(GuestLost, match="closed"):
            episode.observe()
