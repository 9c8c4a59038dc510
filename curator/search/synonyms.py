"""Turning typed words into an FTS5 expression that also finds their other names."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from sqlite3 import Connection
from typing import NamedTuple

from curator.search.words import (
    CANCER_NOUNS,
    STOP_WORDS,
    abbreviates,
    adjective,
    concept,
    gist,
    words,
)
from curator.store.search import indexing
from curator.vocabulary.cancers import Cancers
from curator.vocabulary.loading import Vocabulary

_LONGEST_NAME = 6  # words
_LONGEST_ENDING = 5  # letters that the stemmer may take off a word
_LONGEST_INITIALS = 4  # a disease's wording of so few letters, such as ALS, must be in capitals
_MOST_WORDINGS = 300  # of a disease and its subtypes; a whole branch of MONDO has thousands
_AGREEMENT = 0.75  # the share of an abbreviation's definitions that must agree


class Term(NamedTuple):
    """One thing that a query asks for: a word, or a run of words that has other names."""

    expression: str  # in FTS5's syntax
    names: tuple[str, ...]  # as the index holds them, the typed one first
    # PD is too ambiguous to search for, but is clear in a study that names Parkinson's disease.
    initials: frozenset[str] = frozenset()


def quoted(phrase: str) -> str:
    return f'"{phrase}"'


def joined(operator: str, parts: Iterable[str]) -> str:
    """FTS5 expressions joined by AND or OR, without repeats or empty ones."""
    distinct = list(dict.fromkeys(filter(None, parts)))
    return f"({f' {operator} '.join(distinct)})" if len(distinct) > 1 else "".join(distinct)


def cancer_named(typed: str, cancers: Cancers) -> str | None:
    """The standard name of a cancer, unless `typed` is only a subtype of it, as seminoma is."""
    said = words(typed)
    found = cancers.narrowest(cancers.find(typed) or cancers.find(typed.upper()))
    if len(found) != 1:
        return None
    name = words(found[0])
    restates = set(gist(said).split()) <= set(gist(name).split())
    return found[0] if restates or (len(said) == 1 and abbreviates(said[0], name)) else None


def cancer_wordings(concepts: Collection[str], cancers: Cancers) -> Iterator[str]:
    """The ways to write the cancers among these concepts, and their subtypes."""
    if any(each.startswith("_cancer_") for each in concepts):
        for cancer in cancers.names:
            if concept("cancer", cancer) in concepts:
                for name in (cancer, *cancers.narrower(cancer)):
                    yield from (name, *cancers.synonyms(name))


class Synonyms:
    """Finds other names in the drug, cancer and disease vocabularies, and in the store."""

    def __init__(self, db: Connection, vocabulary: Vocabulary) -> None:
        self._db, self._vocabulary = db, vocabulary
        self._other_names = cache(self._look_up)
        self.sought: set[str] = set()  # every phrase and concept so far, for highlighting

    def phrase(self, typed: str) -> str:
        """An expression for exactly these words in a row."""
        said = " ".join(words(typed))
        self.sought.add(said)
        return said and quoted(said)

    def every(self, typed: Sequence[str]) -> str:
        """An expression for the studies that have every word, or another name for it."""
        units = [unit for unit in typed if words(unit)]
        expression = joined("AND", (term.expression for term in self.terms(units)))
        # Two words side by side count once more, unless that would favour one of several names.
        # A longer phrase is seldom found, and slow to look for.
        whole = quoted(" ".join(words(" ".join(units))))
        if len(units) == 2 and '"_cancer_' not in expression:
            return expression if whole in expression else joined("OR", [expression, whole])
        return expression

    def terms(self, typed: Sequence[str]) -> list[Term]:
        """A term for each run of words that has another name, and for each word left over."""
        units = [unit for unit in typed if words(unit)]
        return self._terms(units, _LONGEST_NAME) or [self._literal(unit) for unit in units]

    def for_ranking(self, typed: Sequence[str]) -> list[Term]:
        """The terms as studies write them and, if there are several, the words side by side."""
        terms = self.terms(typed)
        if len(terms) > 1:
            said = words(" ".join(typed))
            phrases = " ".join(said), " ".join(adjective(word) or word for word in said)
            terms.append(Term(quoted(phrases[0]), phrases))
        return [self._as_written(term) for term in terms]

    def _as_written(self, term: Term) -> Term:
        """The term with its cancers' wordings, and with the initials that studies give it."""
        cancers = cancer_wordings(term.names, self._vocabulary.cancers)
        written = (" ".join(said) for said in map(words, cancers) if said)
        names = dict.fromkeys([*term.names, *written])
        gists = {gist(name.split()) for name in names}
        initials = {short for each in gists for short in indexing.abbreviations_of(self._db, each)}
        # In the index, ALL and AS cannot be told from plain words.
        kept = (name for name in names if name == term.names[0] or name not in STOP_WORDS)
        return Term(term.expression, tuple(kept), frozenset(initials - STOP_WORDS))

    def _terms(self, units: Sequence[str], longest: int, *, inner: bool = False) -> list[Term]:
        """The `inner` words of a name are no diseases: rheumatoid arthritis is never gout."""
        for length in range(min(longest, len(units)), 0, -1):
            for start in range(len(units) - length + 1):
                run, end = units[start : start + length], start + length
                if others := self._other_names(text := " ".join(run).replace("*", ""), inner):
                    self.sought.update(others)
                    parts = self._terms(self._usual(run), length - 1, inner=True)
                    own = joined("AND", (part.expression for part in parts))
                    expression = joined("OR", [own, *map(quoted, others)])
                    term = Term(expression, (" ".join(words(text)), *others))
                    before = self._terms(units[:start], length - 1, inner=inner)
                    return [*before, term, *self._terms(units[end:], length, inner=inner)]
        return [self._literal(unit) for unit in units if not _is_filler(unit)]

    def _usual(self, run: Sequence[str]) -> Sequence[str]:
        """A cancer's usual words. BM25 prizes rare ones, such as those of “lung neoplasm”."""
        name = cancer_named(" ".join(run), self._vocabulary.cancers) if len(run) > 1 else None
        return name.split() if name and gist(words(name)) == gist(words(" ".join(run))) else run

    def _literal(self, unit: str) -> Term:
        said = " ".join(words(unit))
        if unit.isupper() and len(unit) > 2 and unit.lower() in STOP_WORDS:
            return Term(quoted(concept("short", unit)), (concept("short", unit),))
        self.sought.add(said)
        last = said.split()[-1]
        if not unit.endswith("*") or len(last) < 2:
            return Term(quoted(said), (said,))
        # The index holds stems, which are shorter than some beginnings of their words.
        endings = range(1, min(_LONGEST_ENDING + 1, len(last) - 4)) if last.isalpha() else ()
        tries = [quoted(said) + "*", *(quoted(said[:-n]) for n in endings)]
        held = (each for each in tries if not endings or indexing.holds(self._db, each))
        return Term(next(held, tries[0]), (said,))

    def _look_up(self, typed: str, inner: bool) -> list[str]:
        said = words(typed)
        if _is_filler(typed):
            return []
        drugs, cancers = self._drugs(typed), self._cancers(typed)
        names = [*drugs, *cancers] or self._abbreviations(said)
        if inner or drugs:
            return names
        if not cancers:  # Mondo's subtypes of a cancer take in other cancers, such as CLL for ALL
            names += self._diseases(typed)
        adjectives = filter(None, map(adjective, [" ".join(said), *names]))
        return list(dict.fromkeys([*names, *adjectives]))

    def _abbreviations(self, said: list[str]) -> list[str]:
        """What the store's studies write for these words, or what this word stands for in them."""
        names = [phrase] if len(said) == 1 and (phrase := self._meaning(said[0])) else []
        for short in indexing.abbreviations_of(self._db, gist(said)):
            if gist(self._meaning(short).split()) == gist(said):
                names.append(concept("short", short))
        return names

    def _drugs(self, typed: str) -> list[str]:
        match self._vocabulary.drugs.mentions(typed, bold=True):
            case [found] if words(found.text) == words(typed):
                if found.kind == "regimen":
                    return [concept("regimen", found.name)]
                if not found.is_code:  # MEL or CTX may mean anything
                    return [concept("drug", drug) for drug in found.drugs]
        return []

    def _cancers(self, typed: str) -> list[str]:
        cancers = self._vocabulary.cancers
        if name := cancer_named(typed, cancers):
            return [concept("cancer", name)]
        *site, noun = words(typed)
        if len(site) == 1 and gist([noun]) == "cancer" and cancers.sites(site[0]):
            return [f"{site[0]} {other}" for other in CANCER_NOUNS]
        return []

    def _diseases(self, typed: str) -> list[str]:
        """The wordings of a disease and its subtypes, without those that contain a shorter one."""
        wordings = self._vocabulary.diseases.wordings(typed)[:_MOST_WORDINGS]
        initials = {each for each in wordings if each.isalpha() and len(each) <= _LONGEST_INITIALS}
        padded = [f" {each} " for each in wordings]
        return [
            concept("short", wording) if wording in initials else wording
            for wording, longer in zip(wordings, padded, strict=True)
            if sum(shorter in longer for shorter in padded) == 1
        ]

    def _meaning(self, short: str) -> str:
        """What the store's studies agree that an abbreviation stands for, if they do."""
        defined = indexing.meanings_of(self._db, short) if len(short) > 2 else []
        for usual, times in Counter(meant for meant, _ in defined).most_common(1):
            if times >= max(2, _AGREEMENT * len(defined)):
                return Counter(p for meant, p in defined if meant == usual).most_common(1)[0][0]
        return ""


def _is_filler(unit: str) -> bool:
    return unit.rstrip("*") in STOP_WORDS or (unit.istitle() and unit.lower() in STOP_WORDS - {"a"})
