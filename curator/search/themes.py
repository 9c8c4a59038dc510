"""The theme of some studies, which is the words that they share, and how well others fit it."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import pairwise
from sqlite3 import Connection

from curator.model.search import Condition, Document
from curator.search.synonyms import joined, quoted
from curator.search.words import BREAK, STOP_WORDS
from curator.store.search import indexing, matching

Theme = dict[str, float]  # words and pairs of words, with their weights

END_OF_TITLE = BREAK * 3
_TITLE_WEIGHT = 3
_USUAL_LENGTH = 1600  # characters
_LONGEST = 6000  # characters read of a study's prose, and a quarter as many of its fields
_LEADS = 12  # terms by which candidates are looked up


def text_of(document: Document) -> str:
    """The part of a study's text in which terms are counted, with its title repeated."""
    parts = [document.title] * _TITLE_WEIGHT + [document.prose[:_LONGEST]]
    return f" {f' {END_OF_TITLE} '.join(parts)} {BREAK} {document.fields[: _LONGEST // 4]} "


def texts_of(db: Connection, studies: Iterable[int]) -> dict[int, str]:
    return {study: text_of(document) for study, document in indexing.documents(db, studies)}


def half_way(text: str) -> float:
    """The number of uses at which a term has half of its effect, as in BM25."""
    return 2.5 * (0.4 + 0.6 * len(text) / _USUAL_LENGTH)


def pattern(term: str) -> str:
    """What to count in a text. A long word also counts with an ending, or without its plural's."""
    return f" {term.removesuffix('s')}" if len(term) > 5 else f" {term} "


def usage(texts: Collection[str]) -> dict[str, float]:
    """For each term, from 0 to 1, how much these texts use it on average."""
    total: dict[str, float] = {}
    for text in texts:
        said = ["" if w in STOP_WORDS or w[0] == BREAK else w for w in text.split()]
        uses = Counter([word for word in said if len(word) > 1 and not word.isdigit()])
        uses.update([f"{a} {b}" for a, b in pairwise(said) if a and b])
        half = half_way(text)
        for term, times in uses.items():
            total[term] = total.get(term, 0) + times / (times + half) / len(texts)
    return total


def theme_of(db: Connection, used: dict[str, float], focus: float, breadth: int) -> Theme:
    """The terms that are used more than in the store at large, the most telling first.

    A higher `focus` leans on the few terms that all share. Of the `breadth` most used, a
    quarter is kept.
    """
    size = indexing.size(db)

    @cache
    def share_with(word: str) -> float:
        return indexing.share_with(db, quoted(word), size)

    weights = {}
    for term in sorted(used, key=used.__getitem__, reverse=True)[:breadth]:
        # Counting a pair in a large store is slow. Its rarer word says nearly as much.
        share = min(map(share_with, term.split()))
        if share * size > 1.5 and (excess := used[term] - share / 2) > 0:
            weights[term] = excess**focus * math.log(1 + 1 / share)
    best = sorted(weights, key=weights.__getitem__, reverse=True)[: breadth // 4]
    return {term: weights[term] for term in best}


def fits(theme: Theme, texts: dict[int, str]) -> dict[int, float]:
    """How well each study's text fits a theme; 0 if it has none of its terms."""
    sought = [(pattern(term), weight) for term, weight in theme.items()]
    found = {}
    for study, text in texts.items():
        half = half_way(text)
        found[study] = sum(w * n / (n + half) for term, w in sought if (n := text.count(term)))
    return found


def candidates(db: Connection, terms: Iterable[str], condition: Condition, limit: int) -> list[int]:
    """The studies that FTS5 ranks highest for the first terms of a theme."""
    leads = joined("OR", map(quoted, list(terms)[:_LEADS]))
    return matching.by_rank(db, leads, condition, limit) if leads else []
