"""What a study's samples can be recognised by.

Each study leaves these as clues in an index. Only studies with clues in common are compared, so
the work of finding overlaps grows with the number of studies and not with its square.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property, partial
from operator import invert
from typing import NamedTuple
from zlib import crc32

from msgspec import structs

from curator.model.mapping import apply
from curator.model.review import Review
from curator.model.study import Role
from curator.qualify.overlap.fingerprints import OTHER_COUNTINGS, Fingerprints
from curator.qualify.overlap.profiles import COLUMNS, Profiles, profiles_of, unlike

Samples = dict[str, list[str]]  # by what they are recognised by
IDENTIFIER = re.compile(r"(?<![a-z\d])([a-z]*)0*(\d{1,12})([a-z\d]*)")
_GSM = re.compile(r"GSM(\d{1,15})")
_SEPARATED = re.compile(r"(?<![a-z\d])([a-z]+)[-_ .#]0*(\d{1,12})([a-z\d]*)")
_TCGA = re.compile(r"tcga[-_.]([a-z\d]{2})[-_.]([a-z\d]{4})")
_MOST_SAMPLES_PER_IDENTIFIER = 6


class Clues(NamedTuple):
    """What a study leaves in the index, and looks for there. Each list is in the index's order."""

    left: list[int]
    sought: list[int]  # any study that left one of these is worth comparing
    weak: list[int]  # both left and sought; they count only if several rare ones are shared
    recounted: list[list[int]]  # more weak ones to seek, for each other way of counting times


class Traits:
    def __init__(self, review: Review) -> None:
        review = _with_usual_response(review)
        self.review, self.study = review, review.study
        # A large study is compared with many others.
        self.by_sample = cache(partial(_by_sample, review))
        self.counts = cache(partial(_counts, review))
        # The slower comparisons are kept for the few studies that are about to be exported.
        self.has_cohort = any(target.topic == "cohort" for target in review.decisions)
        self.other_countings = OTHER_COUNTINGS if self.has_cohort else []

    def clues(self) -> Clues:
        sure, (offered, sought) = self._sure_clues(), self._profile_clues()
        weak = sorted(self._weak_clues())
        recounted = [*map(self.fingerprints.half, self.other_countings)]
        return Clues(sorted(sure | offered), sorted(sure | sought), weak, recounted)

    def _sure_clues(self) -> set[int]:
        accession, relations = self.study.accession, self.study.about.relations
        named = {accession, accession.replace("E-GEOD-", "GSE"), *(r.accession for r in relations)}
        return set(map(int, self.related_gsms)) | _hashes(named)

    def _profile_clues(self) -> tuple[set[int], set[int]]:
        """The clues to this study's profiles, and to those that they must be compared with.

        Those have the same diagnosis, and no survival time that is rounded alike in both.
        """
        diagnoses, own = {name for name, _ in self.profiles.values}, self.profiles.times
        others = list(unlike(own)) if diagnoses else []
        return (
            _hashes(f"profiles {diagnosis} {own}" for diagnosis in diagnoses),
            _hashes(f"profiles {diagnosis} {times}" for diagnosis in diagnoses for times in others),
        )

    def _weak_clues(self) -> set[int]:
        ages = dict(zip(self.study.samples, _whole(self.review, "age_years"), strict=True))
        aged = [f"{word} {ages[own[0]]}" for word, own in self.identifiers.items() if ages[own[0]]]
        # Bare numbers are believed only where ages agree, so without ages they say nothing.
        has_ages = any(ages.values())
        words = (word for word in self.identifiers if has_ages or not word[0].isdigit())
        return _hashes([*words, *aged]).union(self.fingerprints.counted())

    @cached_property
    def gsms(self) -> Samples:
        """The samples by GSM number. An ArrayExpress import has those in its source names."""
        return self._gsms_in("source")

    @cached_property
    def related_gsms(self) -> Samples:
        """The samples by their own GSM numbers, and by those that they are re-analyses of."""
        is_linked = self.study.with_role("relation")
        return self._gsms_in("source", "relation") if is_linked else self.gsms

    @cached_property
    def numbers(self) -> dict[str, set[int]]:
        """The numbers of the identifiers, by the letters before them."""
        found: dict[str, set[int]] = {}
        for letters, number, _ in IDENTIFIER.findall(" ".join(self.identifiers)):
            found.setdefault(letters, set()).add(int(number))
        return found

    def _gsms_in(self, *roles: Role) -> Samples:
        found: Samples = {}
        samples = self.study.samples
        for cells in (samples, *(field.cells() for field in self.study.with_role(*roles))):
            for sample, cell in zip(samples, cells, strict=True):
                for number in _GSM.findall(cell):
                    found.setdefault(number, []).append(sample)
        return found

    @cached_property
    def identifiers(self) -> Samples:
        """The words of titles and patient labels that could name a person."""
        if set(self.review.cells("sample_type")) == {"cell_line"}:
            return {}
        found: Samples = {}
        labels = self.study.cells("title"), self.review.cells("patient")
        for sample, title, patient in zip(self.study.samples, *labels, strict=True):
            label = title if patient in (title, sample) else f"{title} | {patient}"
            for word in _words(label.replace(sample, "").lower()):
                found.setdefault(word, []).append(sample)
        return {word: s for word, s in found.items() if len(s) <= _MOST_SAMPLES_PER_IDENTIFIER}

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.review, _whole(self.review, "age_years"))

    @cached_property
    def profiles(self) -> Profiles:
        """The samples' ages with their other clinical values, once a cohort is confirmed.

        No index can find look-alikes, so whole studies are compared.
        """
        if not self.has_cohort:
            return Profiles({})
        held = [name for name in COLUMNS if name in self.review.columns]
        rows = set(zip(*map(self.review.cells, held), strict=True))
        return profiles_of(dict(zip(held, row, strict=True)) for row in rows)


def _with_usual_response(review: Review) -> Review:
    """The review with each label, such as SD, counted as it is suggested for every study.

    A protocol or a curator may count it otherwise in one study, and that makes no other patient.
    """
    column = review.columns.get("response")
    if not (column and (column.decision or column.overrides)):
        return review
    mapping = column.suggestion and column.suggestion.mapping
    usual = apply(mapping, review.study, column.name) if mapping else [""] * len(column.cells)
    rows = zip(review.cells("response_label"), usual, column.cells, strict=True)
    column = structs.replace(column, cells=[bit if label else own for label, bit, own in rows])
    return structs.replace(review, columns=review.columns | {column.name: column})


def _by_sample(review: Review, column: str) -> dict[str, str]:
    cells = zip(review.study.samples, review.cells(column), strict=True)
    return {sample: cell for sample, cell in cells if cell}


def _counts(review: Review, column: str, whole: bool) -> Counter[str]:
    return Counter(filter(None, _whole(review, column) if whole else review.cells(column)))


def _whole(review: Review, column: str) -> list[str]:
    return [cell.partition(".")[0] for cell in review.cells(column)]


def _words(label: str) -> set[str]:
    """`MDA-0123` gives `mda123`, and `123` too, as another study may drop the letters."""
    if "tcga" in label:
        label = _TCGA.sub(lambda code: f"tcga{int(code[1] + code[2], 36)}", label)
    return set(map("".join, IDENTIFIER.findall(label) + _SEPARATED.findall(label)))


def _hashes(texts: Iterable[str]) -> set[int]:
    """Negative numbers, so that none is the number of a GSM."""
    return set(map(invert, map(crc32, map(str.encode, texts))))
