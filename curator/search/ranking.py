"""The order of hits."""

from collections.abc import Sequence
from sqlite3 import Connection

from curator.model.search import Condition, Text, all_of
from curator.search import likeness
from curator.search.likeness import Theme
from curator.search.query import Query, text_and_rest
from curator.search.synonyms import joined
from curator.store import search, search_index
from curator.store.search import NO_LIMIT

_BROAD = 1000  # if so many titles match, they come first, and the other hits need no ranking yet
_EXAMPLES = 40  # the best matches, from which the subject is learnt
_FEWEST_EXAMPLES = 10
_REORDERED = 300
_CANDIDATES = 1000
FOCUS, BREADTH, MIX, CUT, SF = 1.3, 100, 0.2, 0.1, 3


def by_words(db: Connection, condition: Condition, limit: int = NO_LIMIT) -> list[int]:
    """By FTS5's BM25 or, without words, in the queue's order."""
    text, rest = text_and_rest(condition)
    if not text:
        return search.by_promise(db, condition, 0, limit)
    in_title = f"title : ({text})"
    first = []
    if search.count(db, all_of(Text(in_title), rest), _BROAD) == _BROAD:
        first = search.by_rank(db, in_title, rest, limit)
    if len(first) == limit:
        return first
    return _cut([*first, *search.by_rank(db, text, rest, _more(limit, len(first)))], limit)


def by_subject(db: Connection, query: Query, limit: int) -> tuple[list[int], list[int]]:
    """The matches, and the near misses that fill what room a limit leaves.

    A study that only mentions the words falls behind one that is about them, because it shares
    little else with the best matches.
    """
    found = by_words(db, query.condition, _more(limit, _REORDERED))
    theme: Theme = {}
    scored: dict[int, float] = {}
    if query.plain and len(found) >= _FEWEST_EXAMPLES:
        theme = likeness.theme_of(db, likeness.presence(db, found[:_EXAMPLES]), FOCUS, BREADTH)
        scored = likeness.scores(db, theme, found[:_REORDERED])
        top = max(scored.values()) or 1
        blend = {
            s: score / top - MIX * place / len(scored)
            for place, (s, score) in enumerate(scored.items())
        }
        found[:_REORDERED] = likeness.best_first(blend)
    if not query.plain or len(found) >= limit:
        return _cut(found, limit), []
    near = _near_misses(db, query, theme, sorted(scored.values()), _more(limit, len(found)))
    return found, _cut([*found, *near], limit)[len(found) :]


def _near_misses(
    db: Connection, query: Query, theme: Theme, matches: Sequence[float], limit: int
) -> list[int]:
    """Studies with some of the words, and those as close to the subject as weak matches are."""
    some = search.by_rank(db, joined("OR", query.plain), query.firm, limit)
    if not theme or len(matches) * 10 > search_index.size(db):  # no subject stands out
        return some
    alike = likeness.candidates(db, theme, query.firm, _CANDIDATES)
    scored = likeness.scores(db, theme, dict.fromkeys([*some[:_CANDIDATES], *alike]))
    least, partial = matches[int(len(matches) * CUT)] * CM, set(some)
    kept = {study: score for study, score in scored.items() if study in partial or score >= least}
    return [*likeness.best_first(kept), *some]


CM = 1


def by_likeness(
    db: Connection, seeds: Sequence[int], condition: Condition, limit: int
) -> list[int]:
    """The studies most like the seeds, which are left out."""
    theme = likeness.theme_of(db, likeness.presence(db, seeds), focus=SF, breadth=200)
    alike = likeness.candidates(db, theme, condition, _more(limit, _CANDIDATES + len(seeds)))
    given = set(seeds)
    scored = likeness.scores(db, theme, (study for study in alike if study not in given))
    return _cut(likeness.best_first(scored), limit)


def _more(limit: int, extra: int) -> int:
    return limit if limit == NO_LIMIT else limit + extra


def _cut(studies: list[int], limit: int) -> list[int]:
    return list(dict.fromkeys(studies))[: None if limit == NO_LIMIT else limit]
