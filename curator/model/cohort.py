"""Cohorts, and the verdicts on them."""

from typing import Literal

from msgspec import Struct

Result = Literal["pass", "fail", "unknown"]
Basis = Literal["confirmed", "suggested"]


class Cohort(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Which of a study's patients belong together."""

    id: str
    where: dict[str, list[str]] = {}  # a patient must have one of the values in each column
    endpoint: str = ""  # response, rfs, os or an added column; by the protocol's order if empty
    keep_missing: bool = False  # keep the patients who have no outcome

    @property
    def selection(self) -> str:
        conditions = (
            f"{column} is {' or '.join(value or 'not stated' for value in values)}"
            for column, values in self.where.items()
        )
        return "; ".join(conditions) or "all patients"


class Member(Struct, frozen=True):
    """One patient, with the one sample that stands for them."""

    patient: str
    sample: str
    samples: list[str]  # all the patient's samples in this study
    values: dict[str, str]  # by column, filled ones only, whether confirmed or not
    lent: dict[str, str] = {}  # column -> the patient's other sample that gave the value


class LeftOut(Struct, frozen=True):
    patient: str
    samples: list[str]
    reason: str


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

    @property
    def counts_as(self) -> Result:
        return "pass" if self.waiver else self.result


class Judged(Struct, frozen=True):
    """A cohort with its patients and verdicts. Each patient of the study is in it or left out."""

    cohort: Cohort
    confirmed: bool  # whether a curator confirmed the cohort itself
    endpoint: str  # empty if there is none
    members: list[Member]
    left_out: list[LeftOut]
    verdicts: list[Verdict]
    events: int | None  # responders, relapses or deaths
    awaiting: list[str]  # all that must still be confirmed: columns, "cohort", overlaps, conflicts

    @property
    def id(self) -> str:
        return self.cohort.id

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
        return [member.values.get(column, "") for member in self.members]

    def shared_value(self, column: str) -> str:
        """The value that all the patients have, or ""."""
        values = set(self.values(column))
        return values.pop() if len(values) == 1 else ""
