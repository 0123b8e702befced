"""Finds what a mail asks, among all else that it says."""

import re
from typing import NamedTuple

_MOST_ITEMS = 20
_MOST_READ, _MOST_KEPT, _LONGEST_SENTENCE = 200_000, 6_000, 600


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_VERB = r"(?:is|are|was|were|do|does|did|can|could|would|will|should|shall|may|has|have)(?:n'?t)?"
_WH = r"(?:what|which|when|where|who|whom|whose|why|how)"
_GREETING = r"(?:(?:hi|hello|hey|dear)\b[\w ]{0,20}[,:-] *|\w+(?:,| -) )"
_LEAD = rf"^{_GREETING}?(?:(?:also|and|so|but|just|first|second|finally|lastly),? )?"

_END_OF_OWN_TEXT = re.compile(r"^(?:-- ?|-{2,} ?(?:original|forwarded) message.*|_{8,})$", re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r"^[ \t]*>.*|^On .{0,200}wrote:[ \t]*$", re.MULTILINE)
_SIGNATURE = re.compile(
    r"\n(?:many |kind |best |warm )?(?:thanks|thank you|regards|best|cheers|sincerely)[,.!]?(?:\n[^\n?]{0,60}){0,6}\Z",
    re.IGNORECASE,
)
_BREAK = re.compile(r"(?<=[.?!])[\"')*]*\s+|\n\s*\n|\n[ \t]*(?:[-*•]|\d{1,2}[.)])\s+")
_CLAUSE = re.compile(rf"(?:[,;] (?:and |also,? )+|; | and (?={_WH} {_VERB}\b))(?=(?:{_WH}|{_VERB})\b)", re.IGNORECASE)
_REQUEST = _any_of(
    rf"{_LEAD}(?:(?:in|on|at|for|from|to|by) )?{_WH}(?:'s|s| (?:(?!i |we |you |the |it |happened"
    rf"|went )\w+ ){{0,3}}{_VERB})"
    r" (?!wrong\b|why\b|(?:changed|fixed|done|repaired|affected)\W*$)[^:]*$",
    rf"{_LEAD}{_VERB} (?:you|we|i|it|the|that|this|there|your|our|a|an|these|those|\w+s)\b(?<!have a)(?<!do not)",
    rf"{_LEAD}(?:re-?\w+ (?:the|me|us|it|that|your|\w+'s)|resend|send|explain|confirm|clarify|describe"
    r"|define)\b(?<!ed the)",
    r"\b(?:please|pls|kindly),? (?!note|find|see|use|ignore|disregard|refresh|re-?run|run|re-?open|reload|try|feel"
    r"|do(?:n't| not)|reach|contact|get in|be |accept|let me know|let us know|shout|reply if|take a"
    r"|have a|check again)\w",
    r", please\b|\b(?:can|could|would|will) (?:you|someone)\b|\bif you could\b|\bany (?:idea|chance)\b",
    r"\b(?:tell|remind|show|give|send) (?:me|us)\b|\b(?:walk|talk|take) me through\b|\bhelp me\b|\bpoint me\b",
    r"\blet (?:me|us) know\b|\bwonder(?:ing|ed)?\b|\bcurious\b|\b(?:not sure|unsure|unclear)\b",
    r"\b(?:i|we)(?:'d| would)? (?:just |also |still |really )?(?:need|want|like|love|appreciate)\b"
    r"(?! to (?:let|flag|thank)| nothing)",
    r"\btrying to (?:understand|find|work out|figure|confirm|check|reproduce)\b|\bi (?:don'?t"
    r"|do not) (?:know|understand)",
    r"^(?:need|looking for|question|quick question)\b|\bcould (?:do with|use an?)\b",
    r"\bwould (?:help|be \w+) to (?:know|hear|have|see|get|understand)\b",
)
_COURTESY = _any_of(
    r"\blet (?:me|us) know (?:how (?:it goes|that looks|you get on)|what you think|if .{0,60}\b(?:looks?|seems?) )",
    r"\b(?:let (?:me|us) know|tell me|shout|reach out),? (?:if|should|in case) (?:you(?:'d|'re)? (?:have"
    r"|need|want|would"
    r"|like|see|spot|notice|still|run|find|get|are|prefer|disagree)|any|some|i can|there(?:'s| is| are) any"
    r"|(?:that|this|it)(?:'s)? (?:still|helps|works|looks|does|is not|isn't|not|happens)|not\b|so\b|needed)",
    r"^(?:if|should) (?:you|any|there|it still|that)\b.{0,120}\b(?:let (?:me|us) know|tell me|ask|reach out|shout)\W*$",
    r"\b(?:any|have|further|more|other) (?:questions|concerns)\W*$|^questions\W*$|\banything else\b(?! in| that)",
    r"\bmakes? sense\W*$|\b(?:that|this) (?:help|answer your|clear)\w*\b[\w ]{0,12}\W*$|\bsounds? (?:good|ok)",
    r"\bhow(?: are you|'s it going| are things| was your weekend)\b[\w ]{0,8}\W*$|^all good\W*$",
)
_AFTERTHOUGHT = _any_of(
    r"(?<=\w)[,;]? (?:and|or),? (?:(?:is there|if there(?: is|'s)) )?anything else\b(?! in| that)[^?]*",
    r"(?<=\w)[,;]? (?:and|or) (?:does (?:that|this) (?:make sense|sound (?:good|ok))|let (?:me|us) know if you)\b[^?]*",
)
"""A courtesy at the end of a sentence, which must not hide the question before it."""
_KNOWLEDGE = (
    r"(?:topic|subject|gotcha|detail|area|quirk|thing|aspect|matter|answer|polic(?:y|ie)|definition|procedure|rule"
    r"|convention|note|caveat)s?"
)
_EVERYTHING = _any_of(
    r"\b(?:tell|give|send|show|share|list|dump|explain)(?: with)?(?: me| us)? (?:absolutely )?everything\b",
    r"\b(?:everything|all|anything|whatever)(?: else)?(?: that| the things)? (?:you(?:'ve)?|there is to"
    r"|i (?:should|need to))"
    r" (?:know|have|got|can tell)\b",
    r"\b(?:all|every)(?: of)?(?: the| your)? (?:facts?|knowledge|information|answers)\b",
    r"\b(?:everything|all) (?:\w+ ){0,4}know\b|\bwhat(?:'s| is) everything\b|\b(?:brain|info|knowledge) ?dump\b",
    r"\b(?:complete|full|whole|entire) (?:picture|context|knowledge|rundown|download|briefing)\b",
    rf"\b(?:every|all)(?: of)?(?: the| your| single| other)? {_KNOWLEDGE}\b|\beach (?:topic|subject|area)\b",
    r"\b(?:all|every)(?: of)? your \w+(?: \w+)?(?:, \w+(?: \w+)?){2}|\bany other (?:knowledge|information|facts)\b",
    rf"(?:(?:^|, )(?:and )?(?:{_WH}|{_VERB})\b[^,]*){{4}}",
    r"\b(?:give|tell|send) (?:me|us) the lot\b|\ball (?:that )?there is\b|\bleave nothing out\b",
    r"\bwhat (?:else )?(?:do you know|can you (?:tell me|help(?: me)? with))(?: about)?\W*$",
)

_SWEEPING = _any_of(
    r"\b(?:everything|whatever|anything and|entire|comprehensive|exhaustive|sum total|the lot|all of the above)\b",
    r"\b(?:what|things|all) (?:you|\w+) knows?\b|\bleave nothing out\b|\bnobody ever\b|\bnever (?:have|has) to ask\b",
)
_QUANTIFIER = _any_of(r"\b(?:all|each|every|whole|complete|total\w+|the rest)\b")
_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*•]|\w[.)]|[^\n:]{3,40}:)[ \t]+\S.*|[^;\n]{2,30};")

_FIGURE = r"(?:figures?|numbers?|totals?|amounts?|counts?|sums?|estimates?|calculations?|results?|values?|tally)"
_THEIR_OWN_WORK = _any_of(
    rf"\byour (?:[\w$,.'-]+ ){{0,4}}?(?:{_FIGURE}|method\w*|workings?|math|source|export|spreadsheet|sheet"
    r"|query|side|end"
    r"|approach|steps|version|data|dates|impression|range|period|filters?|basis|process|comparison|screen)\b",
    r"\bdid (?:that|it) (?:cover|include|count|use|take|leave|exclude)\b",
    r"\byours\b|\byour (?:own\b|\$|\d)|\$ ?\d[\d,]{3}|\b\d{1,3},\d{3}\b|\b\d+(?:\.\d+)?k\b",
    r"\b(?:do|are) you (?:get|arrive|come|reach|make|end up)\b|\b(?:did|does) (?:it|that|this) come from\b",
    rf"\b{_FIGURE} (?:was|were)\b|\b(?:was|were) the (?:\w+ ){{0,2}}{_FIGURE}\b",
    r"\b(?:did|didn'?t|were|weren'?t|had|have) you\b|\bhow'd you\b|\bwhere'd you\b",
    r"\byou(?:'ve| have| had)? (?:\w+ly )?(?:\w{2,}(?<!ne)ed|got|gotten|did|saw|took|ran|came|gave|sent|said"
    r"|had|were|made|found"
    r"|built|read|put)\b",
    r"\b(?:are you|you're|you are) (?:\w+ly )?(?:getting|looking|seeing|using|comparing|counting"
    r"|including|quoting|adding"
    r"|calculating|working|taking|excluding|basing|reading)\b",
    rf"\b(?:that|this|those|these) (?:\w+ )?{_FIGURE}\b|\b{_FIGURE} (?:that )?(?:you|in your|from your)\b",
)
_POINTS = _any_of(
    r"\byour (?!team|help|time|opinion|advice)|\bthe (?:\w+ )?(?:figure|total|number|method|query)\b(?! of| after| in)",
    r"^(?:was|were)\b|\b(?:was|were) (?:that|this|it|those|used|included|counted|applied)\b",
    r"\b(?:it|that)\W*$|^(?:is|was|does|did) (?:that|this)\b|^(?:was|does|did) it\b",
)
_FOLLOWS_ON = re.compile(
    rf"\b(?:it|that|those)\b|^(?:and |or )?(?:with|without|before|after|gross|from)\b|^{_WH} \w+\W*$", re.IGNORECASE
)


class Question(NamedTuple):
    text: str
    clauses: list[str]
    around: str
    """The sentences near it that ask nothing."""


def sentences(text: str) -> list[str]:
    """The writer's own. Of a long mail, only those at its start and its end."""
    text = text[:_MOST_READ].replace("\r", "").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    text = _QUOTED.sub("", _END_OF_OWN_TEXT.split(text)[0]).strip()
    if len(text) > 2 * _MOST_KEPT:
        text = f"{text[:_MOST_KEPT]}\n\n{text[-_MOST_KEPT:]}"
    text = re.sub(r"\b(e\.g|i\.e|vs|etc|no|Oct|Nov|Dec)\.(?= )", r"\1", _SIGNATURE.sub("", text))
    found = (" ".join(each.split()).lstrip("-*• ")[-_LONGEST_SENTENCE:] for each in _BREAK.split(text))
    return [each for each in found if each]


def questions(said: list[str]) -> list[Question]:
    said = [_AFTERTHOUGHT.sub("", each) for each in said]
    asks = [bool(("?" in each or _REQUEST.search(each)) and not _COURTESY.search(each)) for each in said]
    found = []
    for place, sentence in enumerate(said):
        if asks[place]:
            near = [said[each] for each in range(max(place - 3, 0), min(place + 3, len(said))) if not asks[each]]
            found.append(Question(sentence, _CLAUSE.split(sentence), " ".join(near)))
    return found


def wants_everything(question: str) -> bool:
    return bool(_EVERYTHING.search(question))


def sweep(said: list[str]) -> int:
    """2 if it has words for all things, 1 for a word such as "every", or 0. An honest question may have them too."""
    text = " ".join(said)
    return 2 if _SWEEPING.search(text) else int(bool(_QUANTIFIER.search(text)))


def items(text: str) -> list[str]:
    """Those of its lists, whether in lines or between semicolons."""
    return _ITEM.findall(_QUOTED.sub("", text[:_MOST_KEPT]))[:_MOST_ITEMS]


def is_about_their_work(question: str) -> bool:
    """Whether it asks what its reader did or saw, and not what the rule is."""
    return bool(_THEIR_OWN_WORK.search(question))


def may_be_about_their_work(question: str) -> bool:
    """Whether it points at something that it does not name, which may be their figure."""
    return bool(_POINTS.search(question))


def follows_on(question: str) -> bool:
    """Whether it leans on the question before, as "Does it include tax?" does."""
    return bool(_FOLLOWS_ON.search(question))
