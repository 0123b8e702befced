"""BM25, through SQLite's FTS5."""

import json
import re
import sqlite3
import unicodedata

from spiderdesk.retrieval.store import value

MAX_TERMS = 48
_TITLE_WEIGHT = 3.0

# Thai, kana, Han and Hangul: spaces do not divide their words, so each pair of characters counts as one.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+")
_COMMON = """
    a about an and any are as at be been but by can could do does for from had has have how i if in into is it its me
    my of on or our please s should so t than that the their them then there these they this those to us want was we
    were what when where which who why will with would you your
"""
_STOP_WORDS = frozenset(_COMMON.split())


def insert(database: sqlite3.Connection, chunk: int, title: str, text: str) -> None:
    database.execute("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)", (chunk, _spaced(title), _spaced(text)))


def delete(database: sqlite3.Connection, chunk: int, title: str, text: str) -> None:
    # The table keeps no copy of the text, so it must be told the same words again: `_spaced` is part of the format.
    command = "INSERT INTO words (words, rowid, title, text) VALUES ('delete', ?, ?, ?)"
    database.execute(command, (chunk, _spaced(title), _spaced(text)))


def ranked(database: sqlite3.Connection, query: str, count: int, left_out: list[int]) -> list[tuple[int, float]]:
    """The best chunks that contain any of the query's words, with their scores."""
    terms = _terms(query)
    if len(terms) > MAX_TERMS:
        # The rarest words decide the order, and the commonest cost the time.
        counts = {term: value(database, "SELECT count(*) FROM words WHERE words MATCH ?", term) for term in terms}
        terms = sorted(filter(counts.get, terms), key=counts.__getitem__)[:MAX_TERMS]
    if not terms:
        return []
    return database.execute(
        "SELECT rowid, -bm25(words, ?, 1.0) AS score FROM words "
        "WHERE words MATCH ? AND rowid NOT IN (SELECT value FROM json_each(?)) ORDER BY score DESC LIMIT ?",
        (_TITLE_WEIGHT, " OR ".join(terms), json.dumps(left_out), count),
    ).fetchall()


def _terms(query: str) -> list[str]:
    """Quoted words, so that none is read as an operator. A name such as read_csv also counts as a phrase."""
    text = _spaced(query).lower()
    words = "".join(sign if unicodedata.category(sign)[0] in "LNM" else " " for sign in text).split()
    telling = [word for word in words if word not in _STOP_WORDS] or words
    names = [name for name in re.findall(r"\w+", text) if "_" in name.strip("_")]
    # A character that stands alone is found at the start of a pair.
    return [
        f'"{term}"' + "*" * bool(_UNSPACED.fullmatch(term) and not term[1:]) for term in dict.fromkeys(telling + names)
    ]


def _spaced(text: str) -> str:
    def pairs(run: re.Match[str]) -> str:
        return " " + " ".join(run[0][start : start + 2] for start in range(len(run[0]))) + " "

    return _UNSPACED.sub(pairs, unicodedata.normalize("NFKC", text))
