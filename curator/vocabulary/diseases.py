"""Diseases of every kind: their standard names, their MONDO ids and how they nest.

The tables are derived from the Mondo Disease Ontology by derive_diseases.py. They are
sorted and searched by bisection, so that loading them takes no more than reading them.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, compress, count
from pathlib import Path

from curator.vocabulary.cancers import Cancers
from curator.vocabulary.lexicon import Lexicon, Words, words

FOLDER = Path(__file__).parent / "data" / "mondo"
TERMS = "terms.tsv"  # number, name, parents
WORDINGS = "wordings.tsv"  # wording, number
_PREFIX, _DIGITS = "MONDO:", 7
_MOST_TERMS = 60  # beyond so many subtypes, theirs are not looked up
_NEOPLASM = "0005070"
_NOT_A_DISEASE = "nothing"


def wording_of(text: str) -> str:
    """The form in which names are compared: "Crohn's Disease" gives "crohn disease"."""
    return " ".join(word for word in words(text) if word != "s")


class Diseases:
    """A cancer has the name that `Cancers` gives it. `extra` has wordings that Mondo lacks."""

    def __init__(self, cancers: Cancers, extra: Lexicon) -> None:
        self._cancers, self._extra = cancers, extra

    @staticmethod
    def id_of(name: str) -> str:
        """The id of a standard name, such as "MONDO:0005011"; "" if there is none."""
        number = _number(wording_of(name))
        return number and _PREFIX + number

    def lineage(self, name: str) -> list[str]:
        """The disease and all that include it, the nearest first."""
        broader = (_name(each) for each in _ancestors(_number(wording_of(name))))
        return list(dict.fromkeys([*self._cancers.lineage(name), *broader]))

    def is_neoplasm(self, name: str) -> bool:
        return name in self._cancers.entries or _NEOPLASM in _ancestors(_number(wording_of(name)))

    def standardise(self, typed: str) -> str | None:
        """The standard name of a disease or of its id, if all of the text is one."""
        if typed.upper().startswith(_PREFIX):
            return _name(typed[len(_PREFIX) :]) or None
        name = self._exact(wording_of(typed))
        if name in self._cancers.entries or (name and not self.is_neoplasm(name)):
            return name
        return self._cancers.standardise(typed) if self._cancers.find(typed) else name or None

    def find(self, text: str) -> list[str]:
        """The standard name for each mention of a disease. The longest wording wins."""
        said = tuple(word for word in words(text) if word != "s")
        extra = {hit.start: hit for hit in self._extra.scan(said)}
        found, end = [], 0
        for start in sorted({*extra, *compress(count(), map(_may_begin, said))}):
            if start >= end:
                name, end = _longest(said, start)
                if (hit := extra.get(start)) and hit.end >= end:
                    name, end = hit.meaning, hit.end
                found += [name] if name not in ("", _NOT_A_DISEASE) else []
        return found

    def narrowest(self, names: Iterable[str]) -> list[str]:
        """`names` without those that only restate another more broadly."""
        distinct = list(dict.fromkeys(names))
        implied = {broad for name in distinct for broad in self.lineage(name)[1:]}
        return [name for name in distinct if name not in implied]

    def wordings(self, typed: str) -> list[str]:
        """If all of the text names a disease, its wordings and those of its nearest subtypes.

        Its own wordings come first, and those of the narrowest last.
        """
        wording = wording_of(typed)
        name = self._exact(wording) or self._exact(wording.removesuffix("s"))
        if not name or self._extra.exact(tuple(wording.split())) == _NOT_A_DISEASE:
            return []
        terms = _wordings_below(number) if (number := _number(wording_of(name))) else {}
        extra = {meant: _number(wording_of(meant)) for meant in self._extra.entries}
        ours = [(extra[meant], " ".join(phrase)) for phrase, meant in self._extra.items()]
        both = ([*(w for n, w in ours if n == each), *mondo] for each, mondo in terms.items())
        return list(dict.fromkeys(chain.from_iterable(both)))

    def _exact(self, wording: str) -> str:
        name = self._extra.exact(tuple(wording.split()))
        return name if name not in ("", _NOT_A_DISEASE) else _name(_number(wording))


def _longest(said: Words, start: int) -> tuple[str, int]:
    """The disease that the words from `start` name, if any, and where its name ends."""
    number, end = "", start + 1
    for stop in range(start + 1, len(said) + 1):
        found, goes_on = _looked_up(" ".join(said[start:stop]))
        if found:
            number, end = found, stop
        if not goes_on:
            break
    return _name(number), end


@lru_cache(maxsize=1 << 15)
def _may_begin(word: str) -> bool:
    """A quick test, since most words begin no name."""
    return _after(WORDINGS, word.removesuffix("s")) is not None and any(_looked_up(word))


@lru_cache(maxsize=1 << 14)
def _looked_up(wording: str) -> tuple[str, bool]:
    """The number of a wording or of its singular, and whether a longer one begins with it."""
    number = _number(wording) or (_number(wording[:-1]) if wording[-1] == "s" else "")
    return number, _after(WORDINGS, wording + " ") is not None


def _number(wording: str) -> str:
    return _after(WORDINGS, wording + "\t") or ""


def _name(number: str) -> str:
    return number and (_after(TERMS, number + "\t") or "").partition("\t")[0]


@cache
def _ancestors(number: str) -> tuple[str, ...]:
    parents = (_after(TERMS, number + "\t") or "").partition("\t")[2].split()
    return tuple(dict.fromkeys([*parents, *(a for each in parents for a in _ancestors(each))]))


@lru_cache(maxsize=256)
def _wordings_below(number: str) -> dict[str, list[str]]:
    """The wordings of a term and of the nearest terms below it, by their numbers."""
    numbers, text = [number], _text(TERMS)
    for parent in numbers:
        for found in re.finditer(parent + "[ \n]", text) if len(numbers) < _MOST_TERMS else ():
            start = text.rfind("\n", 0, found.start()) + 1
            if (child := text[start : start + _DIGITS]) not in numbers:
                numbers.append(child)
    wordings = {each: list[str]() for each in numbers}
    for line in [line for line in _lines(WORDINGS) if line[-_DIGITS:] in wordings]:
        wordings[line[-_DIGITS:]].append(line.partition("\t")[0])
    return wordings


def _after(table: str, start: str) -> str | None:
    """The rest of the first line that starts so."""
    lines = _lines(table)
    at = bisect_left(lines, start)
    return lines[at][len(start) :] if at < len(lines) and lines[at].startswith(start) else None


@cache
def _lines(table: str) -> list[str]:
    return _text(table).splitlines()


@cache
def _text(table: str) -> str:
    return (FOLDER / table).read_text(encoding="utf-8")
