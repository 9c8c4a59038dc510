"""Cancers: their standard names, their other names and how they nest."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from curator.vocabulary.lexicon import Lexicon, phrases, words

_NOUN, _SITE, _FORM, _NOT_CANCER = "noun", "site:", "form:", "not a cancer"
_NOUNS = "cancer, carcinoma, adenocarcinoma, tumor, neoplasm, malignancy, malignancies, ca"
_LOOKALIKES = (
    "tumor necrosis, leukemia inhibitory, leukemia virus, sarcoma virus, tumor virus, "
    "retinoblastoma protein, retinoblastoma gene, retinoblastoma pathway, cancer center, "
    "retinoblastoma tumor suppressor, tumor suppressor, cancer institute, cancer risk, "
    "breast cancer resistance protein, hcc 38, hcc 70, hcc 827, hcc 1143, hcc 1419, hcc 1428, "
    "hcc 1806, hcc 1937, hcc 1954"
)
_CAPITALS = re.compile(r"(?<![A-Za-z])[a-z]{0,2}[A-Z]{2,}(?=s?(?![A-Za-z]))")
_UPPER = re.compile(r"[A-Z][A-Z]+")  # a quick look, before the exact one
_BREAKS = {
    *("from", "of", "in", "and", "or", "to", "with", "by", "for"),
    *("metastasis", "metastases", "metastatic"),
}
_MOST_WORDS_BETWEEN = 3  # "ovarian high grade serous carcinoma"


class Cancer(Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of cancers.toml. Lists are separated by commas."""

    names: str = ""
    abbreviations: str = ""  # matched in their own case only
    sites: str = ""  # name the cancer when next to "carcinoma", "tumour" and the like
    broader: str = ""
    umbrella: bool = False  # its narrower cancers are different diseases, never one cohort
    liquid: bool = False  # blood and marrow are samples of the tumour
    course: Literal["", "rapid", "slow"] = ""  # deaths come within two years, or over decades
    forms: str = ""  # subtypes that have no entry of their own


class Cancers:
    def __init__(self, entries: dict[str, Cancer]) -> None:
        self.entries = entries
        self._abbreviations = {
            short: name for name, entry in entries.items() for short in phrases(entry.abbreviations)
        }
        self._short_words = {run for short in self._abbreviations for run in _UPPER.findall(short)}
        self._lexicon = Lexicon(
            [
                (_NOUN, _NOUNS),
                (_NOT_CANCER, _LOOKALIKES),
                *((_SITE + name, entry.sites) for name, entry in entries.items()),
                *((_FORM + name, entry.forms) for name, entry in entries.items()),
                *((name, f"{name}, {entry.names}") for name, entry in entries.items()),
            ]
        )

    @property
    def names(self) -> list[str]:
        return list(self.entries)

    def synonyms(self, name: str) -> list[str]:
        """The other ways to write a standard name."""
        entry = self.entries[name]
        nouns = ("cancer", "carcinoma", "tumor", "tumour")
        by_site = [f"{site} {noun}" for site in phrases(entry.sites) for noun in nouns]
        every = [*phrases(f"{entry.names}, {entry.forms}, {entry.abbreviations}"), *by_site]
        return [synonym for synonym in dict.fromkeys(every) if synonym != name]

    def broader(self, name: str) -> list[str]:
        """The cancers that include this one, the nearest first."""
        line = [name]
        while (entry := self.entries.get(line[-1])) and entry.broader not in ("", *line):
            line.append(entry.broader)
        return line[1:]

    def lineage(self, name: str) -> list[str]:
        return [name, *self.broader(name)]

    def narrower(self, name: str) -> list[str]:
        return [other for other in self.entries if name in self.broader(other)]

    def is_liquid(self, name: str) -> bool:
        line = self.lineage(name)
        return any(self.entries[each].liquid for each in line if each in self.entries)

    def is_umbrella(self, name: str) -> bool:
        return name in self.entries and self.entries[name].umbrella

    def standardise(self, typed: str) -> str | None:
        """The standard name of a cancer as someone typed it, if it names just one."""
        found = self.narrowest(self.find(typed) or self.find(typed.upper()) or self.sites(typed))
        return found[0] if len(found) == 1 else None

    def find(self, text: str) -> list[str]:
        """The standard name for each mention of a cancer."""
        said = words(text)
        hits = self._lexicon.scan(said)
        found = [name for hit in hits if (name := hit.meaning.removeprefix(_FORM)) in self.entries]
        for first, second in pairwise(hits):
            between = said[first.end : second.start]
            if first.meaning.startswith(_SITE) and second.meaning == _NOUN:
                if len(between) <= _MOST_WORDS_BETWEEN and not _BREAKS & {*between}:
                    found.append(first.meaning.removeprefix(_SITE))
            elif first.meaning == _NOUN and between in (("of",), ("of", "the")):
                found += self.sites(" ".join(said[second.start : second.end]))
        shorts = (
            () if self._short_words.isdisjoint(_UPPER.findall(text)) else _CAPITALS.findall(text)
        )
        found += [self._abbreviations[s] for s in shorts if s in self._abbreviations]
        # Beside another form of glioma, such as oligodendroglioma, glioblastoma is only one of two.
        for wider in (h.meaning.removeprefix(_FORM) for h in hits if h.meaning.startswith(_FORM)):
            found = [wider if wider in self.broader(name) else name for name in found]
        return found

    def sites(self, text: str) -> list[str]:
        """The usual cancers of the organs that `text` names."""
        meanings = self._lexicon.meanings(text)
        return [meaning.removeprefix(_SITE) for meaning in meanings if meaning.startswith(_SITE)]

    def narrowest(self, names: Iterable[str]) -> list[str]:
        """`names` without those that only restate another more broadly."""
        distinct = list(dict.fromkeys(names))
        implied = {broad for name in distinct for broad in self.broader(name)}
        return [name for name in distinct if name not in implied]

    def common(self, names: Iterable[str]) -> str | None:
        """The one cancer that all of `names` are forms of."""
        first, *others = dict.fromkeys(names)
        for name in self.lineage(first):
            if all(name in self.lineage(other) for other in others):
                return None if others and self.is_umbrella(name) else name
        return None
