"""The reference's clicks as a grounding set: a screenshot, a sentence that needs no other context, and a box."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.actions import Click, Move
from spiderdesk.errors import UsageError
from spiderdesk.observation import Element
from spiderdesk.observation.sheets import is_cell
from spiderdesk.report.exports.training.images import kept_images
from spiderdesk.report.exports.training.moments import Moment, moments_of
from spiderdesk.report.exports.training.wording import capital, doings, label_of, named
from spiderdesk.report.output import new_path
from spiderdesk.report.stored import OnDamage, StoredEpisode, damage_named, export_each, passed_among

# A sentence with one of these refers to an earlier step, or asks for more than the click.
_NOT_ALONE = re.compile(r"\b(it|its|that|those|them|their|again|same|next|other|and|if)\b|, ", re.IGNORECASE)
_CLICKS = re.compile(r"(Click|Choose|Open|Tick|Untick|Right-click|Double-click|Point|Start|Confirm|Unfold|Turn)\b")


def write_grounding(
    episodes: Sequence[StoredEpisode], out: Path, images: Path, on_damage: OnDamage = lambda _: None
) -> int:
    """Returns the number of lines. The same sentence on the same picture is written once."""
    passed, written = passed_among(episodes), set[tuple[str, str]]()
    with kept_images(images, out) as keep, new_path(out) as draft, open(draft, "w") as file:

        def write(episode: StoredEpisode) -> None:
            with damage_named(episode):
                examples = list(_examples(episode))
            for picture, facts in examples:
                if (key := (keep(picture), facts["sentence"])) not in written:
                    written.add(key)
                    print(json.dumps({"image": key[0], **facts}), file=file)

        export_each(passed, write, on_damage)
        if not written:
            raise UsageError("no turn here clicks a named element; a grounding set comes from --agent reference")
    return len(written)


def _examples(episode: StoredEpisode) -> Iterator[tuple[bytes, dict[str, Any]]]:
    moments = [each for each in moments_of(episode, with_slips=False) if each.is_reference]
    for moment in moments:
        target, action = moment.target, next(iter(moment.actions), None)
        if not target or not isinstance(action, Click | Move) or (action.x, action.y) != target.box.center:
            continue
        if isinstance(action, Move) and len(moment.actions) > 1:
            continue
        aiming = [each for each in moments if each.details["step"] == moment.details["step"] and _aims(each)]
        seen_as = moment.target_as_seen or target
        sentence = _own_sentence(moment, seen_as) if len(aiming) == 1 else ""
        if not moment.seen.settled or not (sentence or named(seen_as)) or _has_a_twin(target, moment):
            continue
        x, y, width, height = target.box
        yield (
            episode.screenshot(moment.screen),
            {
                "sentence": sentence or f"{capital(doings([action], seen_as))}.",
                "box": [x, y, x + width, y + height],
                "size": list(episode.run.settings.screen),
                "role": target.role,
                "name": target.name,
                "task": episode.key.task,
                "seed": episode.key.seed,
                "episode": episode.id,
                "turn": moment.screen + 1,
            },
        )


def _aims(moment: Moment) -> bool:
    return any(isinstance(each, Click | Move) for each in moment.actions)


def _own_sentence(moment: Moment, target: Element) -> str:
    """The step's, if it asks for this click alone and names its element."""
    sentence, label = moment.turn.reply, (target.text if is_cell(target) else "") or label_of(target)
    names_it = any(each and each.casefold() in sentence.casefold() for each in (label, label_of(target)))
    is_alone = (
        len(moment.actions) == 1 and _CLICKS.match(sentence) and not _NOT_ALONE.search(sentence.replace(label, ""))
    )
    return sentence if names_it and is_alone else ""


def _has_a_twin(target: Element, moment: Moment) -> bool:
    """Another element of its kind and name, elsewhere, would be as right an answer."""
    return any(
        (each.role, each.name, each.text) == (target.role, target.name, target.text)
        and not each.disabled
        and not target.box.contains(*each.box.center)
        for each in moment.seen.elements
    )
