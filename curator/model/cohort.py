"""Cohorts, and the verdicts on them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Literal

from msgspec import Struct

from curator.model.columns import CLASS_PREFIX, NO_DRUG, UNSPECIFIED, variable
from curator.model.reasons import Reason

Result = Literal["pass", "fail", "unknown"]
Basis = Literal["confirmed", "suggested"]
RAW = "_field"  # ends the name of a column that holds a raw field, for a cohort to select by
_TARGET = re.compile(r"(?<=^anti-)(?:[\w-]*\d|\w{3,4})$")  # as in anti-PD-1, which has capitals


class Cohort(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Which of a study's patients belong together."""

    id: str
    where: dict[str, list[str]] = {}  # a patient must have one of the values in each column
    endpoint: str = ""  # response, rfs, os or an added column; by the protocol's order if empty
    keep_missing: bool = False  # keep the patients who have no outcome
    by_sample: list[str] = []  # columns of `where` that also choose among a patient's samples

    def selects(self, where: dict[str, list[str]]) -> bool:
        """Whether this is its selection, in whatever order."""
        return self.where.keys() == where.keys() and all(
            set(values) == set(where[column]) for column, values in self.where.items()
        )

    @property
    def selection(self) -> str:
        conditions = (
            f"{column} is {' or '.join(value or 'not stated' for value in values)}"
            for column, values in self.where.items()
        )
        return "; ".join(conditions) or "all patients"

    @property
    def name(self) -> str:
        """The cohort's name in prose, such as "GSE1 (cisplatin + etoposide, sex female)"."""
        parts = [
            " or ".join(_in_words(column, value) for value in values)
            for column, values in self.where.items()
        ]
        return f"{self.id.rpartition('-')[0]} ({', '.join(parts)})" if parts else self.id


def _in_words(column: str, value: str) -> str:
    label = "treatment" if column == "drugs" else variable(column.removesuffix(RAW)).label
    if not value:
        return f"{label} not stated"
    if column == "drugs":
        return drugs_in_words(value)
    return value if variable(column).role == "diagnosis" else f"{label} {value}"


def drugs_in_words(cell: str) -> str:
    """A `drugs` value as prose: `class:taxane+epirubicin` is "a taxane + epirubicin"."""
    words = {NO_DRUG: "untreated", UNSPECIFIED: "an unnamed drug"}
    for drug in cell.split("+"):
        if (kind := drug.removeprefix(CLASS_PREFIX)) != drug:
            said = _TARGET.sub(lambda target: target[0].upper(), kind)
            words[drug] = f"{'an' if kind.startswith(tuple('aeiou')) else 'a'} {said}"
    return " + ".join(words.get(drug, drug) for drug in cell.split("+"))


class Member(Struct, frozen=True):
    """One patient, with the one sample that stands for them."""

    patient: str
    sample: str
    samples: list[str]  # all the patient's samples in this study
    values: dict[str, str]  # by column, filled ones only, whether confirmed or not
    lent: dict[str, str] = {}  # column -> the patient's other sample that gave the value


class Members(Struct, frozen=True):
    """A cohort's patients. Judging reads whole columns, so a `Member` is made only on request."""

    patients: list[str]
    samples: list[list[str]]  # all of each patient's
    columns: dict[str, list[str]]  # `sample` has the one that stands for each patient
    lent: dict[str, dict[str, str]] = {}  # by patient, as in `Member`

    def __len__(self) -> int:
        return len(self.patients)

    def __getitem__(self, place: int) -> Member:
        values = {name: cells[place] for name, cells in self.columns.items() if cells[place]}
        patient = self.patients[place]
        lent = self.lent.get(patient, {})
        return Member(patient, values["sample"], self.samples[place], values, lent)

    def __iter__(self) -> Iterator[Member]:
        return map(self.__getitem__, range(len(self)))

    def cells(self, column: str) -> list[str]:
        """Each patient's value in a column; "" where there is none."""
        return self.columns.get(column) or [""] * len(self)

    def only(self, kept: Sequence[bool]) -> "Members":
        columns = {name: [*compress(cells, kept)] for name, cells in self.columns.items()}
        patients, samples = compress(self.patients, kept), compress(self.samples, kept)
        return Members([*patients], [*samples], columns, self.lent)


class LeftOut(Struct, frozen=True):
    patient: str
    samples: list[str]
    why: Reason

    @property
    def reason(self) -> str:
        return str(self.why)


class Waiver(Struct, frozen=True):
    reason: str
    author: str


class Verdict(Struct, frozen=True):
    cohort: str
    criterion: str
    result: Result
    basis: Basis
    evidence: str
    waiver: Waiver | None = None
    advice: str = ""  # what a curator can do about a verdict that is no pass, in whole sentences

    @property
    def counts_as(self) -> Result:
        return "pass" if self.waiver else self.result


class Judged(Struct, frozen=True):
    """A cohort with its patients and verdicts. Each patient of the study is in it or left out."""

    cohort: Cohort
    confirmed: bool  # whether a curator confirmed the cohort itself
    endpoint: str  # empty if there is none
    members: Members
    left_out: list[LeftOut]
    verdicts: list[Verdict]
    events: int | None  # responders, relapses or deaths
    awaiting: list[str]  # all that must still be confirmed: columns, "cohort", overlaps, conflicts
    spare: int = 0  # the patients that finished cohorts will give up to it once it is confirmed

    @property
    def id(self) -> str:
        return self.cohort.id

    @property
    def name(self) -> str:
        return self.cohort.name

    @property
    def is_outdated(self) -> bool:
        """Whether it was confirmed, and a correction has since left nobody who fits it."""
        is_taken = any(left.why.code == "counted_elsewhere" for left in self.left_out)
        return self.confirmed and not self.members and not is_taken

    @property
    def passes(self) -> bool:
        """Whether every criterion is met or waived, on confirmed values or not."""
        return bool(self.members) and all(v.counts_as == "pass" for v in self.verdicts)

    @property
    def qualified(self) -> bool:
        return self.passes and not self.awaiting

    def count(self, result: Result) -> int:
        return sum(verdict.counts_as == result for verdict in self.verdicts)

    def values(self, column: str) -> list[str]:
        return list(self.members.cells(column))

    def shared_value(self, column: str) -> str:
        """The value that all the patients have, or ""."""
        values = set(self.members.cells(column))
        return values.pop() if len(values) == 1 else ""


class FinishedCohort(Struct, frozen=True):
    endpoint: str
    samples: list[str]  # those that stand for its patients


class Finished(Struct, frozen=True):
    """What a study's decisions came to. Stores hold these, so fields may only be added."""

    cohorts: dict[str, FinishedCohort] = {}  # the qualified ones, by id
    borrowed: list[str] = []  # the confirmed columns with values that another study lent


def disjoint(cohorts: Iterable[Judged]) -> list[Judged]:
    """One study's cohorts, without any that shares a patient with an earlier one."""
    kept, counted = [], set[str]()
    for cohort in cohorts:
        if counted.isdisjoint(cohort.members.patients):
            kept.append(cohort)
            counted.update(cohort.members.patients)
    return kept
