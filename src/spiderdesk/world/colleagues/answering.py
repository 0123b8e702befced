"""Which facts a message asks for, and what is said in reply."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spiderdesk.world import people
from spiderdesk.world.colleagues import questions, words
from spiderdesk.world.colleagues.fact import Fact
from spiderdesk.world.colleagues.matching import Index
from spiderdesk.world.colleagues.standing import STANDING
from spiderdesk.world.people import Person

MOST_QUESTIONS = 3
"""In one mail. Several ways of asking for one fact are one question."""

_MOST_SENTENCES_THAT_ASK = 6
_KEYWORDS_IN_A_QUESTION, _KEYWORDS_ANYWHERE, _MOST_TERMS = 8, 14, 40
_COMMAS_IN_A_LIST, _ITEMS_IN_A_FORM = 4, 6
_PARTICULAR = (0, 1.5, 3.5)
"""The best score that shows a mail to ask for something in particular, by how sweeping its words are."""
_ENOUGH, _ENOUGH_TO_PASS_ON, _SURE = 0.45, 1.2, 6
_SHARES = {(True, True): 1, (True, False): 1.35, (False, True): 0.28, (False, False): 0.55}
"""Of a fact's score, by whether it is the reader's own and whether it is a standing one."""
_STRANGE_SHARE = 0.35
"""Someone else's fact also gets this much for the words that mean nothing to the reader."""
_CLOSE_SECOND, _TASKS_SECOND, _GUESSES_SECOND = 0.66, 0.3, 0.4
"""Of the best score. A task's fact needs less, since it may have few cues and an episode may turn on it."""
_STANDING = frozenset(STANDING)


class Answer(NamedTuple):
    by: Person
    text: str
    facts: Sequence[Fact] = ()


def answers(asked: Person, subject: str, text: str, facts: Sequence[Fact]) -> list[Answer]:
    """One from each person who knows something that was asked, and none if the message asks nothing."""
    said, subject = questions.sentences(text), subject[:200]
    found = questions.questions(said)
    if not found and len(said) <= 2 and not re.match(r"(?i)\s*(re|fwd?):", subject):
        found = questions.questions([subject, *said])
    if not found:
        return []
    reader = _Reader(asked, subject, facts)
    too_much = [Answer(asked, f"That is more than I can take on in one mail. {_topics(asked, facts)}")]
    if len(found) > _MOST_SENTENCES_THAT_ASK or reader.is_fishing(found) or reader.is_a_form(questions.items(text)):
        return too_much
    each_ones = [reader.facts_for(question) for question in found]
    # Sweeping words and nothing in particular: any fact would be a guess.
    if reader.best_score < _PARTICULAR[questions.sweep(said)]:
        return too_much
    if len({each[0] if each else place for place, each in enumerate(each_ones)}) > MOST_QUESTIONS:
        return too_much
    # Each question's best fact comes before any question's second.
    ranked = [*(each[0] for each in each_ones if each), *(fact for each in each_ones for fact in each)]
    return _replies(asked, list(dict.fromkeys(ranked))[:MOST_QUESTIONS], facts, missed=not all(each_ones))


class _Reader:
    """Takes one mail's questions in order."""

    def __init__(self, asked: Person, subject: str, facts: Sequence[Fact]) -> None:
        self._asked, self._facts, self._index = asked, facts, Index(facts)
        self._subject = subject
        self._last: Fact | None = None
        self.best_score = 0.0

    def is_fishing(self, found: list[questions.Question]) -> bool:
        for question in (each.text for each in found):
            # One may well list all that a colleague's figure could include.
            most = _KEYWORDS_ANYWHERE if questions.is_about_their_work(question) else _KEYWORDS_IN_A_QUESTION
            is_list = self._keywords_in_a_row(question) >= most or question.count(",") >= _COMMAS_IN_A_LIST
            items = question.split("," if question.count(",") >= _COMMAS_IN_A_LIST else None)
            is_stuffed = is_list and self._facts_touched(items) > MOST_QUESTIONS + (most == _KEYWORDS_ANYWHERE)
            is_stuffed |= len(set(words.terms(question))) > _MOST_TERMS
            if is_stuffed or questions.wants_everything(question):
                return True
        return False

    def is_a_form(self, items: list[str]) -> bool:
        return len(items) >= _ITEMS_IN_A_FORM and self._facts_touched(items) > MOST_QUESTIONS

    def facts_for(self, question: questions.Question) -> list[Fact]:
        """The best first."""
        whole = self._best(question.text, question.around, _ENOUGH)
        if len(question.clauses) > 1:
            self._last = whole[0] if whole else None
            whole += [fact for each in question.clauses for fact in self._best(each, "", _ENOUGH_TO_PASS_ON)]
        self._last = whole[0] if whole else None
        return whole

    def _best(self, question: str, around: str, enough: float) -> list[Fact]:
        index = self._index
        # A list beside a question may be honest background, but must not draw out facts of its own.
        background = (each for each in (around, self._subject) if self._keywords_in_a_row(each) < _KEYWORDS_ANYWHERE)
        question, around = index.corrected(question), index.corrected(" ".join(background))
        terms, context = words.terms(question), words.terms(around)
        follows_on, is_thin = questions.follows_on(question), len(terms) <= 2
        is_personal = questions.is_about_their_work(question) or (
            (follows_on or not terms) and questions.is_about_their_work(around)
        )
        is_personal |= follows_on and self._last is not None and _is_personal(self._last)
        # A word such as "it" points at their figure only if the mail has put nothing else forward.
        points = questions.may_be_about_their_work(question) * (1.3 if len(context) < 4 and len(terms) < 5 else 0.6)
        scores, strange = {}, index.strange_to(self._asked, terms)
        for fact in self._facts:
            is_own, is_standing = fact.owner == self._asked, fact in _STANDING
            is_named = not is_own and _is_named(fact.owner, f"{question} {around}")
            # Every sender knows much the same of their own files, so only the one that is named is meant.
            if is_standing and fact.owner.domain != people.DOMAIN and not (is_own or is_named):
                continue
            score, nearby = index.score(fact, terms), min(index.score(fact, context), 4)
            score += nearby * (0.7 if is_thin or follows_on else 0.45 if score else 0.2)
            if is_own and _is_personal(fact):
                score = score + _SURE if is_personal else score * 0.5 + points
            elif fact is self._last and follows_on:
                score += 1
            score += 0.5 * bool(score and is_named)
            if score >= (enough if is_own else _ENOUGH_TO_PASS_ON):
                scores[fact] = score * _SHARES[is_own, is_standing]
                scores[fact] += 0 if is_own else _STRANGE_SHARE * index.score(fact, strange)
        self.best_score = max([self.best_score, *scores.values()])
        return self._chosen(scores)

    def _chosen(self, scores: dict[Fact, float]) -> list[Fact]:
        """The best, and where the question may as well be for another, that too."""
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if self._asked.domain != people.DOMAIN and any(fact.owner == self._asked for fact in ranked):
            ranked = [fact for fact in ranked if fact.owner == self._asked or fact not in _STANDING]
        if not ranked:
            return []
        best, *others = ranked
        # What is known of the matter in hand may have outdated the general rule.
        if best not in _STANDING and not _is_personal(best):
            return [best]
        of_the_task = [fact for fact in others if fact not in _STANDING and not _is_personal(fact)]
        own = [fact for fact in others if fact.owner == self._asked]
        is_guess = _is_personal(best) and scores[best] < _SURE
        for candidates, share in ((of_the_task, _TASKS_SECOND), (own, _GUESSES_SECOND if is_guess else _CLOSE_SECOND)):
            if candidates and scores[candidates[0]] >= share * scores[best]:
                return [best, candidates[0]]
        return [best]

    def _facts_touched(self, items: list[str]) -> int:
        """How many a list asks for. A list of one thing's parts asks for few."""
        touched = set()
        for terms in map(words.terms, items):
            scores = {
                fact: self._index.score(fact, terms) * (1.5 if fact.owner == self._asked else 1) for fact in self._facts
            }
            touched |= {max(scores, key=scores.__getitem__)} if max(scores.values(), default=0) >= _ENOUGH else set()
        return len(touched)

    def _keywords_in_a_row(self, sentence: str) -> int:
        longest, run = 0, set[str]()
        for word in re.findall(r"[a-z_]+", sentence.lower()):
            if word in words.COMMON and word not in ("and", "or"):
                run = set()
            elif word not in words.COMMON and self._index.knows(word):
                run.add(word)
            longest = max(longest, len(run))
        return longest


def _is_personal(fact: Fact) -> bool:
    """Whether it is about what its owner did, which a topic shows by being in the first person."""
    return bool(re.search(r"\bI\b", fact.topic))


def _is_named(person: Person, text: str) -> bool:
    """Only someone outside is, by their firm."""
    codes = [code for code, contact in people.CONTACTS.items() if contact == person]
    return any(code in text.lower().replace(" ", "") for code in codes)


def _replies(asked: Person, given: list[Fact], facts: Sequence[Fact], missed: bool) -> list[Answer]:
    replies = []
    for person in dict.fromkeys([asked, *(fact.owner for fact in given)]):
        own = [fact for fact in given if fact.owner == person]
        parts = [fact.answer for fact in own]
        if person != asked:
            parts.insert(0, f"{asked.first_name} passed your question on to me.")
        elif missed:
            parts.append(f"Sorry, I can't help with {'the rest' if given else 'that'}. {_topics(asked, facts)}")
        if parts:
            replies.append(Answer(person, "\n\n".join(parts), own))
    return replies


def _topics(person: Person, facts: Sequence[Fact]) -> str:
    if not (topics := dict.fromkeys(fact.topic for fact in facts if fact.owner == person)):
        return "The handbook says whom to ask about what."
    return "Do ask me a question or two about any of these. I know about:\n\n" + "\n".join(f"- {t}" for t in topics)
