import pytest

from spiderdesk import Episode, EpisodeSpec, Limits
from spiderdesk.cli.groups import EpisodeGroup
from spiderdesk.episodes.spec import EpisodeOptions
from spiderdesk.errors import UsageError
from spiderdesk.runs.settings import EpisodeKey, make_settings


def test_a_spec_is_frozen_and_comes_back_from_its_json():
    spec = EpisodeSpec(task="a/b", seed=3, track="gui", screen="1280x720", limits=Limits(8192), with_apps=["dbt"])
    again = EpisodeSpec.model_validate_json(spec.model_dump_json())
    assert {spec: "found"}[again] == "found" and again.screen.height == 720 and again.limits.memory_mb == 8192
    assert spec.changed(seed=4) != spec
    with pytest.raises(ValueError, match="frozen"):
        spec.seed = 4


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"trak": "gui"}, "Did you mean 'track'"),
        ({"track": "shel"}, "Did you mean 'shell'"),
        ({"instruction": "verbos"}, "Did you mean 'verbose'"),
        ({"screen": (800, 600)}, "from 1280x720 to 2560x1440"),
        ({"seed": -1}, "seed -1"),
        ({"max_steps": 0}, "max_steps 0"),
        ({"shell_timeout": 0}, "shell_timeout 0"),
        ({"start_at": 99}, "start_at is 0 to 4"),
        ({"track": "shell", "signed_out": True}, "has no browser"),
        ({"track": "shell", "start_at": 1}, "its solution uses the screen"),
    ],
)
def test_a_wrong_setting_is_named_before_a_desktop_starts(monkeypatch, settings, words):
    monkeypatch.setattr(Episode, "desktop_type", None)
    with pytest.raises(UsageError, match=words):
        Episode("calc/sort-stock", **settings)


def test_every_shared_setting_is_an_option_and_reaches_the_episode():
    given = {"track": "gui", "screen": (1600, 900), "shell_timeout": 7, "episode_timeout": 8}
    given |= {"start_at": 1, "signed_out": True, "latency_ms": 9}
    assert given.keys() == EpisodeOptions.model_fields.keys() <= vars(EpisodeGroup()).keys()
    spec = make_settings(agent="noop", tasks={}, **given).spec_for(EpisodeKey("a/b", 0, "abstract", 1))
    assert spec.episode_options() == given
