"""A patient's identifier inside the samples' names: `P12_pre`, `patient 12 rep 2`, `12T`.

Each pattern proposes groups of samples. A grouping needs a sign that its groups are people,
because tumours 1 to 40 and normals 1 to 10 may as well have been numbered apart.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations, pairwise
from math import log
from statistics import median
from typing import TypeVar

from curator.model.mapping import FromField, Joined, Mapping, compiled
from curator.suggest.columns.patient.people import People, groups_of
from curator.suggest.view.facts import Fact
from curator.vocabulary.lexicon import words
from curator.vocabulary.negation import NOT

BARCODE = r"(?:TCGA|TARGET)-\w\w-[a-z\d]{4,6}"  # up to the patient
_NAMED = (
    r"(?<![a-z])(?:patient|pat|pt|subject|case|individual|ind|participant|donor|dnr)"
    r"[ _#.:-]*(?:(?:no|nr|id|number)[ _#.:]*)?"
    r"([a-z]{0,6}[-_]?\d+(?:-\d\d+)*|(?-i:(?<=[ _a-z])[A-Z])(?![a-z\d]))"
)
_STATED = (rf"\b({BARCODE})", _NAMED)
_PATTERNS = (
    *_STATED,
    r"^(\D*\d+)",  # K12_LN
    r"^(\D*\d+\D+\d+)",  # K05-12_LN
    r"^(.*?\d+)(?:[-_. ]?[a-z]{1,4}\d?|[-_.]\d)?$",  # K05-1-12b
    r"^(.*)[-_ ][^-_ ]+$",  # all but the last word
    r"(?<![a-z])(?!rep)([a-z]+[-_]?\d+)",  # RNA of K12
    r"(\d+)",  # BM12 beside PB12
    r"(\d{3,})",  # 5hmC 0012
    r"(\d+)\D*$",  # CD4 cells 12
)
# Each sign that a grouping is one of people, by the id of its rule.
SIGNS = {
    "named": "The names say whose each sample is.",
    "marked": "Its samples differ only in material, time point or replicate.",
    "ages": "The samples that share it have the same age.",
    "counted": "It gives as many patients as the text has.",
    "scattered": "The numbers are too scattered to recur by chance.",
    "occasions": "The samples that share it differ in material or time point.",
    "prefix": "It begins the names, and no other field parts its samples.",
}
_NUMBER = re.compile(r"\d+")
_CHIP_NUMBER = re.compile(r"\d{9}")
_POSITIVE = re.compile(r"[a-zA-Z]\+(?!\d)")
MOST_SAMPLES = 16  # of a patient; plates, batches and years have more
FEWEST_PATIENTS = 8  # for a pattern among numbers to mean anything
_FEWEST_PAIRS, _MOST_MARKS, _LONGEST_NAME, _LONGEST_NUMBER = 3, 12, 150, 8
_FEW_SUFFIXES, _FEW_CODES, _LONGEST_CODE = 6, 3, 3
_WITH_FAILURES = 1.2  # how far a run of numbers may exceed its count, as some arrays fail
_TRIED = 40  # the groups whose names are compared word by word
_NEARLY_ALL, _MOST = 0.9, 0.7
_BEYOND_CHANCE = 2.5  # how many times more pairs than numbering apart would give
_T = TypeVar("_T")


class Grouping:
    """The groups of samples whose names have the same identifier."""

    def __init__(self, people: People, fact: Fact, pattern: str, apart: Fact | None = None) -> None:
        """`apart` is a field, such as the diagnosis, within which the numbers start again."""
        self.people, self.fact, self.pattern, self.apart = people, fact, pattern, apart
        search = compiled(pattern).search
        self._found = [
            search(name) if is_person else None
            for name, is_person in zip(fact.cells, people.are_people, strict=True)
        ]
        self.ids = [found[1] if found else "" for found in self._found]
        if apart:
            self.ids = [a and b and f"{a}/{b}" for a, b in zip(apart.cells, self.ids, strict=True)]
        self.groups = groups_of(self.ids)
        self.count = len({*self.ids} - {""})

    @property
    def mapping(self) -> Mapping:
        own = FromField(self.fact.field.key, self.pattern)
        return Joined([self.apart.mapping(), own]) if self.apart else own

    @property
    def shared(self) -> set[str]:
        """The identifiers that several samples have."""
        return {self.ids[rows[0]] for rows in self.groups}

    @cached_property
    def sign(self) -> str:
        """The first of `SIGNS` that shows the groups to be people, if any."""
        people, groups = self.people, self.groups
        if not self.is_plausible:
            return ""
        if self.pattern in _STATED and self._differ_in_known(0):
            return "named"
        is_constant = self.count == 1 and len(groups[0]) > 2  # as the name of a gene may be
        if people.are_cells or is_constant or (len(groups) == 1 and not people.view.is_clinical):
            return ""
        is_coeval = people.agree(groups, years=1)
        # The replicates of an experiment are no new people.
        is_clinical = people.view.is_clinical or (people.view.is_of_people and self._is_many)
        if is_clinical and (is_coeval or "timepoint" in self._kinds) and self._is_marked:
            return "marked"
        if people.has_twins or not is_coeval:
            return ""
        if people.ages_bear_out(groups):
            return "ages"
        if people.is_stated(people.view.study.samples):
            return ""
        is_apart = self._is_run or people.are_counted_twice
        if people.is_stated(self.ids) and (self._comes_first or not is_apart):
            return "counted"
        if self._is_beyond_chance:
            return "scattered"
        is_tied = self._comes_first or people.are_paired or self.pattern in _STATED
        if is_clinical and people.differ_in_occasion(groups, only_time=not is_tied):
            return "occasions"
        return "prefix" if self._is_prefix else ""

    @property
    def _is_many(self) -> bool:
        return self.count >= FEWEST_PATIENTS

    @property
    def _is_marked(self) -> bool:
        """Whether the names differ only in known marks, and cannot have been numbered apart."""
        if not self._differ_in_known(0, 1):
            return False
        is_by_material = not self._kinds & {"repeat", "timepoint"}
        is_apart = is_by_material and self._is_run and not self.people.are_paired
        return self._comes_first or (len(self.groups) > 1 and not is_apart)

    @cached_property
    def is_plausible(self) -> bool:
        if not self.groups:
            return False
        is_large = max(map(len, self.groups)) > MOST_SAMPLES and self.pattern not in _STATED
        is_chip = _CHIP_NUMBER.search(self.ids[self.groups[0][0]])
        # A response may change between one patient's samples.
        is_named = self.pattern in _STATED and self._comes_first
        agree = self.people.agree_in_body if is_named else self.people.agree
        if is_large or is_chip or not agree(self.groups):
            return False
        return not any(map(self._names_other_people, self.groups[:_TRIED]))

    @property
    def is_open(self) -> bool:
        """Whether the numbers pair off too neatly to be passed over in silence."""
        if not (self._is_many and self.is_plausible and self.people.agree(self.groups, years=1)):
            return False
        is_complete = len(self.groups) == self.count and len(self._marks) <= _MOST_MARKS
        is_within = len(self.groups) >= self._marks.total() - max(self._marks.values())
        return is_complete or (is_within and self.may_be_people and not self._is_run)

    @property
    def may_be_people(self) -> bool:
        """Whether a few letters tell the names apart, and not words that may name a group."""
        if not (self._is_many and self.is_plausible and len(self._marks) <= _FEW_CODES):
            return False
        differing = _differing(words(" ".join(mark)) for mark in self._marks)
        return all(len(word) <= _LONGEST_CODE for word in differing)

    def joins(self, other: "Grouping") -> bool:
        """Whether it merges the other's groups into a few even ones, as S1 does S1A and S1B."""
        is_even = self.count == len(self.groups) and len({*map(len, self.groups)}) == 1
        is_fewer = _FEWEST_PAIRS <= self.count < other.count
        return is_fewer and is_even and self.is_plausible and self._comes_first

    def _mark(self, row: int) -> tuple[str, str]:
        """The text before the identifier, and the text after it."""
        found = self._found[row]
        return (found.string[: found.start(1)], found.string[found.end(1) :]) if found else ("", "")

    @cached_property
    def _marks(self) -> Counter[tuple[str, str]]:
        return Counter(self._mark(row) for row, each in enumerate(self.ids) if each)

    @cached_property
    def _tried(self) -> list[list[tuple[str, str]]]:
        return [[self._mark(row) for row in rows] for rows in self.groups[:_TRIED]]

    @cached_property
    def _comes_first(self) -> bool:
        """Groups that are numbered apart are named before the number, as in "tumour 1"."""
        return all(len({head for head, _ in marks}) == 1 for marks in self._tried)

    @cached_property
    def _numbers(self) -> list[int]:
        numbers = {"".join(_NUMBER.findall(found[1])) for found in self._found if found}
        return sorted({int(number[-_LONGEST_NUMBER:]) for number in numbers if number})

    @property
    def _is_run(self) -> bool:
        """Whether the shared numbers count up from 1, and some samples go on beyond them."""
        shared = [_NUMBER.findall(self.ids[rows[0]]) or ["0"] for rows in self.groups]
        largest = max(int(numbers[-1][-_LONGEST_NUMBER:]) for numbers in shared)
        return largest <= _WITH_FAILURES * len(shared) and max(largest, len(shared)) < self.count

    @property
    def _is_beyond_chance(self) -> bool:
        numbers, marks = self._numbers, self._marks
        has_bare = self._comes_first and all(("", "") in marks for marks in self._tried)
        if len(numbers) < FEWEST_PATIENTS or len(marks) > min(_MOST_MARKS, len(self.groups) + 1):
            return False
        gap = median(b - a for a, b in pairwise(numbers))
        spacing = gap / log(2) if gap > 1 else 1  # the mean gap of random numbers, without outliers
        if len(self.groups) >= _NEARLY_ALL * self.count and not self._differ_only_in_numbers:
            spacing = max(spacing, numbers[-1] / len(numbers))
        expected = sum(a * b for a, b in combinations(marks.values(), 2)) / (spacing * len(numbers))
        # Repeats such as K7a and K7b say nothing about whether K7 and L7 are one person.
        end = 2 if self._comes_first else 1
        pairs = (pair for rows in self.groups for pair in combinations(map(self._mark, rows), 2))
        unlike = sum(a[:end] != b[:end] for a, b in pairs)
        return has_bare or unlike >= max(_BEYOND_CHANCE * expected, _FEWEST_PAIRS)

    @property
    def _differ_only_in_numbers(self) -> bool:
        return len({_NUMBER.sub("", "".join(mark)) for mark in self._marks}) == 1

    @property
    def _is_prefix(self) -> bool:
        """Whether a few suffixes follow the identifier, or it is a code that few samples share."""
        if not (self._comes_first and self._is_many) or self.apart:
            return False
        tails = {tail for _, tail in self._marks}
        is_few = len(tails) <= min(_MOST_MARKS, len(self.groups))
        if is_few and not self._differ_only_in_numbers and len(self.groups) >= _MOST * self.count:
            return True
        shapes = {_NUMBER.sub("", each) for each in self.ids if each}
        is_lettered = len(tails) <= _FEW_SUFFIXES or all(len(tail) < 2 for tail in tails)
        is_code = is_lettered or (len(shapes) <= _FEWEST_PAIRS and shapes != {""})
        is_whole = not any(tail[:1].isalnum() and len(tail) > 2 for tail in tails)
        is_sparse = median(map(len, self.groups)) <= _FEWEST_PAIRS
        is_likely = is_code and is_whole and is_sparse and 2 * self.count >= self._marks.total()
        return is_likely and not self.people.is_experiment

    @property
    def strength(self) -> tuple[bool, int]:
        """A key to rank groupings: by samples joined, but last if only occasions tie them."""
        is_loose = self.sign == "occasions" and not self._comes_first
        return not is_loose, sum(len(rows) - 1 for rows in self.groups)

    @cached_property
    def _kinds(self) -> set[str]:
        """The kinds of the words in which the names differ, and of those that count samples."""
        said = [_differing(words(" ".join(mark)) for mark in marks) for marks in self._tried]
        first = words(" ".join(self._tried[0][0]))
        counting = [word for word, after in pairwise(first) if after.isdigit()]
        return {*map(self.people.kind_of, chain(*said, counting))}

    def _differ_in_known(self, *sides: int) -> bool:
        """Whether the texts before (0) or after (1) the identifier differ only in known marks."""
        known = 0
        for marks in self._tried:
            owned = [self._owned(" ".join(mark[side] for side in sides)) for mark in marks]
            kinds = {kind for kind, _ in _differing(owned)}
            # After "P1_pre" may come anything, such as the number of a library.
            is_marked = bool(kinds - {"", "filler"})
            is_led = "" not in {kind for kind, _ in _differing(each[:1] for each in owned)}
            is_free = self._comes_first and is_marked and is_led
            known += len(marks) * (is_free or ("" not in kinds and (is_marked or len(sides) == 1)))
        return known >= _NEARLY_ALL * sum(map(len, self._tried))

    def _owned(self, text: str) -> list[tuple[str, str]]:
        """Each word with its kind. A number or letter after "rep" or "day" has that word's kind."""
        owned, kind = [], ""
        for word in words(text):
            own = self.people.kind_of(word)
            is_count = word.isdigit() or (len(word) == 1 and not own)
            kind = kind if is_count and kind in ("repeat", "timepoint") else own
            owned.append((kind, word))
        return owned

    def _names_other_people(self, rows: list[int]) -> bool:
        """Whether the marks name different people, as ER+ and ER-, or AML and CLL, do."""
        vocabulary = self.people.view.vocabulary
        marks = [self._mark(row) for row in rows]
        heads, wholes = [words(head) for head, _ in marks], [words(" ".join(m)) for m in marks]
        own = words(self.ids[rows[0]])[:1]  # which "non" denies in "non-MPR 1"
        responses = {tuple(vocabulary["response"].meanings(" ".join((*h, *own)))) for h in heads}
        if len(responses) > 1 and all(responses):
            return True
        meanings = {vocabulary["repeat"].exact((word,)) for word in _differing(heads)}
        everywhere = {vocabulary["repeat"].exact((word,)) for word in _differing(wholes)}
        if "group" in meanings or "person" in everywhere or "biological" in wholes[0]:
            return True
        for first, second in _differing(pairwise((*head, *own)) for head in heads):
            if (
                first in NOT and second.isalpha() and self.people.kind_of(second) != "material"
            ) or second == "menopausal":
                return True
        if any(first in ("study", "cohort") for first, _ in _differing(map(pairwise, wholes))):
            return True
        if len({bool(_POSITIVE.search(head)) for head, _ in marks}) > 1:
            return True
        primaries = {head for head, _ in marks if "metasta" not in head.lower()}
        cancers = [*chain(*map(vocabulary.cancers.find, primaries))] if len(primaries) > 1 else []
        return bool(cancers) and not vocabulary.cancers.common(cancers)


def groupings(people: People, fact: Fact) -> Iterator[Grouping]:
    """Each distinct way to group the samples by a part of their names."""
    if max(map(len, fact.counts)) > _LONGEST_NAME:
        return
    seen = {(False, *map(tuple, groups_of(fact.cells)))}  # whole names are read elsewhere
    is_grown = not (people.view.is_of_people or people.view.stated_counts)
    # Names such as "sample 1" to "sample 40" have no part that recurs.
    is_numbered = len(fact.shapes) == 1 and len(_NUMBER.findall(fact.glimpse[0])) < 2
    for pattern in _STATED if is_grown or is_numbered else _PATTERNS:
        if not any(map(compiled(pattern).search, fact.glimpse)):
            continue
        plain = Grouping(people, fact, pattern)
        shape = (pattern in _STATED, *map(tuple, plain.groups))
        if shape in seen or not plain.groups:
            continue
        numbered = sum(
            map(bool, plain.ids if pattern in _STATED else map(_NUMBER.search, plain.ids))
        )
        if 2 * numbered <= sum(people.are_people):
            continue
        seen.add(shape)
        yield plain
        if apart := people.numbered_within(plain.groups):
            yield Grouping(people, fact, pattern, apart)


def _differing(said: Iterable[Iterable[_T]]) -> set[_T]:
    """What some of them have, and not all."""
    sets = [{*each} for each in said]
    return set.union(*sets) - set.intersection(*sets)
