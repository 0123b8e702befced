"""Scores facts against a question, by the terms that they share."""

import difflib
import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence

from spiderdesk.world.colleagues import words
from spiderdesk.world.colleagues.fact import Fact
from spiderdesk.world.people import Person

_TOPIC, _CUE, _ANSWER, _SYNONYM, _PAIR = 1.3, 1.0, 0.5, 0.75, 0.45
_VAGUE_WORDS = """
    sale store send howto whom whattime whichday howlong day date time today many list name new last first two same
    back long count work figure number file data report order mean right check look
"""
_VAGUE = frozenset(map(words.stem, _VAGUE_WORDS.split()))
_WHOLE_TOPIC, _MOST_CORRECTIONS = 0.3, 40


class Index:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self._weights = {fact: _weights(fact) for fact in facts}
        # By owner, so that a word is not common only because one person's facts all have it.
        owned = {(fact.owner, term) for fact in facts for term, weight in _weights(fact).items() if weight >= _CUE}
        self._owners = Counter(term for _, term in owned)
        self._siblings = Counter((fact.owner, term) for fact in facts for term in _weights(fact))
        self._spellings = words.SPELLINGS.union(*map(_spellings, facts))
        self._stems = set(map(words.stem, self._spellings))
        self._corrections: dict[str, str] = {}

    def corrected(self, text: str) -> str:
        return re.sub(r"\b[A-Za-z]{5,20}\b", lambda match: self._correction(match[0].lower()), text)

    def knows(self, word: str) -> bool:
        return words.stem(word) in self._stems

    def score(self, fact: Fact, terms: Sequence[str]) -> float:
        """One cue that is rare gives about 1."""
        weights, total = self._weights[fact], 0.0
        for term in dict.fromkeys(terms):
            akin = max((weights.get(each, 0) for each in words.KIN.get(term, ())), default=0)
            # A word that is in most of a person's facts says little about which is meant.
            shared = (self._siblings[fact.owner, term] or 1) ** 0.35
            total += max(weights.get(term, 0), _SYNONYM * akin) * self._rarity(term) / shared
        total += _WHOLE_TOPIC * _topic(fact).issubset(terms)
        return total + sum(weights.get(pair, 0) for pair in set(_pairs(terms)))

    def strange_to(self, person: Person, terms: Sequence[str]) -> list[str]:
        """The terms that are in none of their facts."""
        return [term for term in terms if not self._siblings[person, term]]

    def _rarity(self, term: str) -> float:
        return (0.6 if term in _VAGUE else 1) / (1 + 0.15 * math.log(self._owners[term] or 1))

    def _correction(self, word: str) -> str:
        if not self.knows(word) and word not in self._corrections and len(self._corrections) < _MOST_CORRECTIONS:
            alike = sorted(each for each in self._spellings if each[0] == word[0] and abs(len(each) - len(word)) < 2)
            shuffled = [each for each in alike if sorted(each) == sorted(word)]
            close = difflib.get_close_matches(word, shuffled, 1, 0.75) or difflib.get_close_matches(
                word, alike, 1, 0.84
            )
            self._corrections[word] = close[0] if close else word
        return self._corrections.get(word, word)


@functools.lru_cache(1024)
def _weights(fact: Fact) -> dict[str, float]:
    topic, answer = words.terms(fact.topic), words.terms(fact.answer)
    # A cue is a word on its own, and also part of any phrase that it makes with its neighbours.
    cues = [*words.terms(fact.cues), *(term for cue in fact.cues.split() for term in words.terms(cue))]
    cues += ["whattime"] * ("when" in f"{fact.topic} {fact.cues}".split())
    return {
        **dict.fromkeys(answer, _ANSWER),
        **dict.fromkeys(_pairs(answer), _PAIR * _ANSWER),
        **dict.fromkeys(cues, _CUE),
        **dict.fromkeys(topic, _TOPIC),
        **dict.fromkeys(_pairs(topic), _PAIR),
    }


@functools.lru_cache(1024)
def _spellings(fact: Fact) -> frozenset[str]:
    return frozenset(words.words(f"{fact.topic} {fact.cues} {fact.answer} {fact.owner.name} {fact.owner.department}"))


@functools.lru_cache(1024)
def _topic(fact: Fact) -> frozenset[str]:
    return frozenset(words.terms(fact.topic) or [fact.topic])


def _pairs(terms: Sequence[str]) -> list[str]:
    return [" ".join(pair) for pair in itertools.pairwise(terms)]
