"""Which dialect a model speaks, and in what frame."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from spiderdesk import registry
from spiderdesk.agents.computer_use.frame import Framing, in_patches, in_pixels, in_thousandths
from spiderdesk.agents.models.endpoint import Endpoint
from spiderdesk.errors import UsageError

_GREEDY = {"temperature": 0.0}
_GREEDY_WITH_TOP_P = {"temperature": 0.0, "top_p": 0.9}


class Dialect(NamedTuple):
    name: str
    provider: str
    frame: Framing
    models: str
    """A pattern for the names of the models that speak it."""
    sampling: Mapping[str, float] = {}
    """What the agent that was published with the model uses, and so the default."""


# A model that points in pixels must get an image that its service will not resize again. The first match counts.
DIALECTS = (
    # These take the largest screen whole, but not in a request with over 20 images, which their history grows to.
    Dialect("anthropic", "anthropic", in_pixels(longest_side=2000), r"opus-4-[7-9]|(opus|sonnet|fable|mythos)-[5-9]"),
    # Earlier models take 1,568 pixels a side and 1.15 megapixels at most.
    Dialect("anthropic", "anthropic", in_pixels(1408 * 792, 1568), ""),
    Dialect("gemini", "google", in_thousandths, ""),
    Dialect("ui-tars-1.0", "openai", in_thousandths, r"ui.?tars.\d+b.(sft|dpo)|doubao.*ui.?tars", _GREEDY),
    Dialect("ui-tars", "openai", in_patches(16384), r"ui.?tars", _GREEDY),
    Dialect("opencua", "openai", in_patches(16384), r"opencua", _GREEDY_WITH_TOP_P),
    Dialect("gui-owl", "openai", in_patches(16384), r"gui.?owl(?!.?1[._]5)", _GREEDY),
    # Many servers cap this model's images at 1,280 patches.
    Dialect("qwen2.5-vl", "openai", in_patches(1280), r"qwen.?2[._-]?5.?vl", _GREEDY_WITH_TOP_P),
    Dialect("qwen3-vl", "openai", in_thousandths, r"qwen.?3.?vl|gui.?owl.?1[._]5", _GREEDY_WITH_TOP_P),
    Dialect("qwen3.5", "openai", in_thousandths, r"qwen.?3[._][5-9](?!\d*b)|qwen[4-9]", _GREEDY_WITH_TOP_P),
    # The service takes larger images, but OpenAI advises this size.
    Dialect("openai", "openai", in_pixels(1600 * 900), r"(^|/)gpt-(5\.[4-9]|[6-9])"),
)


def dialect_of(endpoint: Endpoint, name: str | None) -> Dialect:
    """The dialect called `name`, or else the one that the model's name implies."""
    named = [each for each in DIALECTS if name in (None, each.name)]
    if name is not None and not named:
        raise registry.unknown("dialect", name, {each.name for each in DIALECTS})
    served = [each for each in named if each.provider == endpoint.api]
    if not served and name is None:
        raise UsageError(f"on Bedrock, --agent computer-use is for Claude; for {endpoint} use --agent paper")
    if not served:
        raise UsageError(f"--dialect {name} needs --model {named[0].provider}:NAME")
    fitting = [each for each in served if re.search(each.models, endpoint.plain_name, re.IGNORECASE)]
    if not fitting and name is None:
        choices = ", ".join(sorted(each.name for each in served))
        raise UsageError(f"{endpoint} is no known computer-use model; give --dialect ({choices}) or use --agent paper")
    return (fitting or served)[0]
