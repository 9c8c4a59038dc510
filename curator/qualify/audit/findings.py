"""Checks for the ways in which cohorts go wrong. A finding informs; it changes no value."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from curator.model.collected.paper import NoticeKind
from curator.model.columns import unit_of
from curator.model.curation.decision import Target
from curator.model.overlap import Finding
from curator.model.review import Review
from curator.model.text import counted, digest, listed
from curator.qualify.audit.outcomes import confounding, inversions
from curator.qualify.audit.records import contradictions
from curator.qualify.audit.rows import repeated_patients, shifts, swaps
from curator.qualify.audit.statistics import Problem, numbers, people
from curator.qualify.endpoints import holds_endpoint
from curator.suggest.view.prose import stated_counts

_LONGEST_DAYS = 70 * 365
_OLDEST_YEARS = 120
_ROUNDING_DAYS = 31  # two times may have been rounded to months
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_AS_A_DATE = re.compile(
    rf"\d\d?-{_MONTH}(?:-\d+)?|{_MONTH}-\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T]00:00:00)?|\d\d?/\d\d?/\d{4}",
    re.IGNORECASE,
)
_DEATH = re.compile(r"death|died|deceased|(?<![a-z])dod(?![a-z])", re.IGNORECASE)
_WHEN = re.compile(r"time|date|day|week|month|year|(?<![a-z])(?:age|dod)(?![a-z])", re.IGNORECASE)
_IDENTIFYING = re.compile(r"(?<![a-z])(?:id|identifier|patient|subject|individual)$", re.IGNORECASE)


def audit(review: Review) -> list[Finding]:
    checks: dict[str, Callable[[Review], Iterator[Problem]]] = {
        **{kind: partial(_notices, kind) for kind in get_args(NoticeKind)},
        "stale": _stale,
        "upgrade": _kept_since_upgrade,
        "two_values": _two_values,
        "contradicted": contradictions,
        "impossible": _impossible,
        "relapse_after_death": _relapse_after_death,
        "relapse_after_last_contact": _relapse_after_last_contact,
        "alive_with_death_time": _alive_with_death_time,
        "inverted": inversions,
        "swapped": swaps,
        "shifted": shifts,
        "repeated": repeated_patients,
        "date_as_identifier": _dates_as_identifiers,
        "count": _count,
        "confounded": confounding,
    }
    findings = []
    for check, find in checks.items():
        for problem in find(review):
            key = digest([check, problem])[:8]
            dismissed = Target(review.accession, "finding", key) in review.decisions
            findings.append(Finding(key, review.accession, check, *problem, dismissed))
    return findings


def _notices(kind: NoticeKind, review: Review) -> Iterator[Problem]:
    for paper in review.study.papers:
        for notice in paper.notices:
            if notice.kind == kind:
                yield Problem(f"PubMed {paper.pmid}: {notice.wording}", [], [])


def _stale(review: Review) -> Iterator[Problem]:
    for column in review.columns.values():
        if column.state == "stale":
            message = f"{column.name} is stale: {column.stale_because}"
            yield Problem(message, [column.name], [c.sample for c in column.changes or ()])


def _kept_since_upgrade(review: Review) -> Iterator[Problem]:
    for change in review.since_upgrade:
        message = (
            f"kept as it was before an upgrade, but by today's rules {change}. "
            f"`curator accept {review.accession} cohort`, like any new decision, applies them"
        )
        yield Problem(message, [], [])


def _two_values(review: Review) -> Iterator[Problem]:
    samples = review.study.samples
    groups = [rows for rows in people(review).values() if len(rows) > 1]
    for name, column in review.columns.items():
        if name == "sex" or holds_endpoint(name):
            split = [rows for rows in groups if len({column.cells[i] for i in rows} - {""}) > 1]
            if split:
                message = (
                    f"{counted(len(split), 'patient has', 'patients have')} two values of {name}"
                )
                yield Problem(
                    message, ["patient", name], [samples[i] for rows in split for i in rows]
                )


def _impossible(review: Review) -> Iterator[Problem]:
    samples = review.study.samples
    for name in review.columns:
        if name == "age_years" or unit_of(name) == "days":
            values = numbers(review, name)
            most = _OLDEST_YEARS if name == "age_years" else _LONGEST_DAYS
            if wrong := [samples[i] for i, value in values.items() if not 0 <= value <= most]:
                message = f"{name} is negative or above {most:,} in {counted(len(wrong), 'sample')}"
                yield Problem(message, [name], wrong)
            if name in ("os_days", "rfs_days") and len(values) >= 20 and max(values.values()) < 150:
                yield Problem(f"No {name} reaches 150: are these months or years?", [name], [])


def _relapse_after_death(review: Review) -> Iterator[Problem]:
    if late := _relapse_later(review, {"os_event": "1"}):
        message = f"The relapse time is after death in {counted(len(late), 'sample')}"
        yield Problem(message, ["rfs_days", "os_days"], late)


def _relapse_after_last_contact(review: Review) -> Iterator[Problem]:
    if late := _relapse_later(review, {"os_event": "0", "rfs_event": "1"}):
        message = f"The relapse is after the last contact in {counted(len(late), 'sample')}"
        yield Problem(message, ["rfs_days", "os_days"], late)


def _relapse_later(review: Review, statuses: dict[str, str]) -> list[str]:
    """The samples with these statuses whose relapse time is later than their survival time."""
    relapse = numbers(review, "rfs_days")
    survival = numbers(review, "os_days") if relapse else {}
    wanted = [(review.cells(column), status) for column, status in statuses.items()]
    return [
        review.study.samples[i]
        for i, days in relapse.items()
        if days > survival.get(i, days) + _ROUNDING_DAYS
        and all(cells[i] == status for cells, status in wanted)
    ]


def _alive_with_death_time(review: Review) -> Iterator[Problem]:
    """Find living patients in a field that otherwise gives a time for the dead alone."""
    died = review.cells("os_event")
    for field in review.study.with_role("characteristic", "table"):
        if not (_DEATH.search(field.name) and _WHEN.search(field.name)):
            continue
        is_time = [bool(re.search("[1-9]", v)) and not v.startswith("-") for v in field.values]
        timed = [i for i, code in enumerate(field.codes) if is_time[code]]
        alive = [review.study.samples[i] for i in timed if died[i] == "0"]
        of_the_dead = sum(died[i] == "1" for i in timed)
        is_for_deaths = len(alive) < died.count("0") / 2 and of_the_dead > died.count("1") / 2
        if alive and is_for_deaths and sum(is_time) > 2:
            message = (
                f"“{field.key}” has a time of death for {counted(len(alive), 'living patient')}"
            )
            yield Problem(message, ["os_event", "os_days"], alive)


def _dates_as_identifiers(review: Review) -> Iterator[Problem]:
    study = review.study
    fields = [
        field
        for field in study.fields.values()
        if field.role in ("title", "source") or _IDENTIFYING.search(field.name)
    ]
    labels = {f"“{field.key}”": field.cells() for field in fields} | {
        "patient": review.cells("patient")
    }
    reported: set[int] = set()
    for name, cells in labels.items():
        rows = {i for i, cell in enumerate(cells) if _AS_A_DATE.fullmatch(cell)}
        if rows - reported:
            reported |= rows
            message = (
                f"{name} has {cells[min(rows)]}, which a spreadsheet may have made of an identifier"
            )
            yield Problem(message, ["patient"], [study.samples[i] for i in sorted(rows)])


def _count(review: Review) -> Iterator[Problem]:
    """Find more patients than the text states. Fewer is usual, as not all were profiled."""
    stated = sorted({count for count, _ in stated_counts(review.study)})
    patients = review.mapped_patients
    if not patients or patients == (review.stated_patients or -1) or patients in stated:
        return
    if review.stated_patients:
        yield Problem(
            f"{patients} patients here, but {review.stated_patients} in the paper", ["patient"], []
        )
    elif stated and patients > sum(stated):
        message = (
            f"{patients} patients here, but the study's text speaks of {listed(map(str, stated))}"
        )
        yield Problem(message, ["patient"], [])
