"""The order of studies: for a search, for `similar`, and in the queue that learns."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import TypeVar

from curator.model.search import Condition, Either, Label
from curator.search import mentions, themes
from curator.search.query import Query, text_and_rest
from curator.search.synonyms import Term, joined
from curator.store.search import indexing, matching
from curator.store.search.matching import NO_LIMIT

_Key = TypeVar("_Key")

_FIRST_PAGE, _FIRST = 30, 200  # the first page is chosen among so many matches, to be quick
_MOST_ORDERED = 5000  # further matches keep FTS5's order
_MOST_TITLES = 5000  # BM25 says little about so many titles that all have the words
_FEWEST_EXAMPLES = 10  # matches from which a theme can be learnt
_THEME_WEIGHT, _PLACE_WEIGHT = 0.6, 0.1  # beside a match's mentions; each is about 1 at most
_SMALL_STORE = 500  # in which no theme stands out well enough to add studies without the words
_CANDIDATES = 1000

_WANTED = Either((Label("included", ("yes",)), Label("state", ("qualified",))))
_UNWANTED = Label("state", ("excluded",))
_OPEN = Label("state", ("new", "started"))
_MOST_SCREENED, _MOST_MOVED = 200, 3000  # studies that the queue learns from, and that it moves
# In the units of `promise`: more than passes and size are worth, and less than half a failure.
_MOST_POINTS = 40_000


def by_words(db: Connection, condition: Condition, offset: int, limit: int) -> list[int]:
    """The matches by FTS5's BM25 or, without words, in the queue's order.

    If many titles match they come first, and the other matches need not be ranked yet.
    """
    text, rest = text_and_rest(condition)
    if not text:
        return matching.by_promise(db, condition, offset, limit)
    in_title, end = f"title : ({text})", _more(limit, offset)
    found = []
    if matching.count_matches(db, in_title, rest, _FIRST) == _FIRST:
        found = matching.by_rank(db, in_title, rest, end, _MOST_TITLES)
    if len(found) != end:
        found += matching.by_rank(db, text, rest, _more(end, len(found)))
    return _cut(found, end)[offset:]


def by_subject(db: Connection, query: Query, limit: int) -> tuple[list[int], list[int]]:
    """The matches, and the near misses that fill what room a limit leaves.

    A study that only mentions the words falls behind one that is about them: it shares little
    else with the best matches, and does not use the words for its samples or in its title.
    """
    if not query.terms:
        return by_words(db, query.condition, 0, limit), []
    is_short = 0 <= limit <= _FIRST_PAGE
    found = by_words(db, query.condition, 0, _FIRST if is_short else _more(limit, _MOST_ORDERED))
    scores = _scores(db, query.terms, found[:_MOST_ORDERED])
    # A longer list begins with the same page as a short one, which looks at fewer matches.
    page = sorted(found[:_FIRST], key=scores.__getitem__, reverse=True)[:_FIRST_PAGE]
    found = _cut([*page, *_best_first(scores), *found], NO_LIMIT)
    if len(found) >= limit:
        return _cut(found, limit), []
    near = _near_misses(db, query, found, limit + _FIRST)
    return found, _cut([*found, *near], limit)[len(found) :]


def by_likeness(
    db: Connection, seeds: Sequence[int], condition: Condition, limit: int
) -> list[int]:
    """The studies most like the seeds, which are left out."""
    used = themes.usage(themes.texts_of(db, seeds).values())
    theme = themes.theme_of(db, used, focus=3, breadth=200)
    alike = themes.candidates(db, theme, condition, _more(limit, _CANDIDATES + len(seeds)))
    given = set(seeds)
    texts = themes.texts_of(db, (study for study in alike if study not in given))
    return _cut(_best_first(themes.fits(theme, texts)), limit)


def learnt_points(db: Connection) -> dict[int, int]:
    """Points in the queue for open studies that are like the included or the excluded ones."""
    wanted, unwanted = _usage(db, _WANTED), _usage(db, _UNWANTED)
    points: dict[int, int] = {}
    for sign, side, other in ((1, wanted, unwanted), (-1, unwanted, wanted)):
        own = {term: used - other.get(term, 0) for term, used in side.items()}
        theme = themes.theme_of(db, own, focus=2, breadth=300)
        texts = themes.texts_of(db, themes.candidates(db, theme, _OPEN, _MOST_MOVED))
        # The theme's own examples set the scale, so that a faint likeness moves a study little.
        usual = sum(weight * side[term] for term, weight in theme.items())
        for study, fit in themes.fits(theme, texts).items():
            points[study] = points.get(study, 0) + round(sign * _MOST_POINTS * fit / (fit + usual))
    return points


def _usage(db: Connection, condition: Condition) -> dict[str, float]:
    studies = matching.by_promise(db, condition)
    sample = studies[:: len(studies) // _MOST_SCREENED + 1]
    return themes.usage(themes.texts_of(db, sample).values())


def _scores(db: Connection, terms: Sequence[Term], matches: list[int]) -> dict[int, float]:
    """How much each match is about the terms. They come in FTS5's order, which counts too."""
    texts = themes.texts_of(db, matches)
    named = mentions.prominence(terms, texts)
    first = matches[:_FIRST]
    clearest = sorted(first, key=named.__getitem__, reverse=True)
    used = themes.usage([texts[study] for study in _examples(clearest, 1 / 4, most=25)])
    fits = themes.fits(themes.theme_of(db, used, focus=3, breadth=60), texts)
    best = max((fits[study] for study in first), default=0) or 1
    return {
        study: named[study]
        + _THEME_WEIGHT * fits[study] / best
        - _PLACE_WEIGHT * min(place / len(first), 1)
        for place, study in enumerate(matches)
    }


def _examples(ranked: list[int], share: float, most: int) -> list[int]:
    """The best share of some matches, to learn a theme from; none if they are too few."""
    wanted = max(_FEWEST_EXAMPLES, min(int(len(ranked) * share), most))
    return ranked[:wanted] if len(ranked) >= wanted else []


def _near_misses(db: Connection, query: Query, found: list[int], limit: int) -> list[int]:
    """Studies with some of the words, and studies that fit the theme of the best matches."""
    # A broad theme takes in the genes, cell lines and tissues that go with the subject.
    used = themes.usage(themes.texts_of(db, _examples(found, 1 / 2, most=100)).values())
    theme = themes.theme_of(db, used, focus=0.5, breadth=300)
    any_term = joined("OR", (term.expression for term in query.terms))
    near = matching.by_rank(db, any_term, query.firm, limit)
    if not theme:
        return near
    if indexing.size(db) > _SMALL_STORE:
        # Pairs of words and rare words would find few studies besides the matches.
        leads = _best_first({term: theme[term] * used[term] for term in theme if " " not in term})
        near += themes.candidates(db, leads, query.firm, limit)
    texts = themes.texts_of(db, dict.fromkeys(near))
    fits = themes.fits(theme, texts)  # a long text has more of a broad theme's terms by chance
    return _best_first({study: fits[study] / len(text) ** 0.3 for study, text in texts.items()})


def _best_first(scores: dict[_Key, float]) -> list[_Key]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _more(limit: int, extra: int) -> int:
    return limit if limit == NO_LIMIT else limit + extra


def _cut(studies: list[int], limit: int) -> list[int]:
    return list(dict.fromkeys(studies))[: None if limit == NO_LIMIT else limit]
