"""Deciding on studies and cohorts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from curator.model.cohort import RAW, Cohort, Judged
from curator.model.columns import ENDPOINT_GROUPS, STANDARD_COLUMNS
from curator.model.curation.decision import (
    MOST_PATIENTS,
    Answer,
    Count,
    Decision,
    Define,
    JudgeOverlap,
    Manner,
    Map,
    Mark,
    Screen,
    Target,
    Topic,
)
from curator.model.errors import CuratorError, NotFoundError
from curator.model.mapping import FromField, apply, evidence_digest, keys_read
from curator.model.restricted.gate import Gate
from curator.model.review import Review
from curator.model.text import digest, listed
from curator.project.deciding.columns import field_key, map_ruling
from curator.project.deciding.decision_log import Ruling, Seen, decide, new_id, review_of
from curator.project.reviewing import Reviewer, rules_of
from curator.project.storage import as_accessions, reading
from curator.qualify.cohorts import selecting
from curator.qualify.funnel import exclusion_grounds
from curator.qualify.waivers import shortfall
from curator.store import studies

if TYPE_CHECKING:
    from curator.project import Project


class Accepted(Struct, frozen=True):
    accession: str
    confirmed: list[str]
    skipped: dict[str, str]  # what was named and could not be confirmed, with the reason


def accept(project: Project, study: Seen, *names: str) -> Accepted:
    """Confirm suggestions as one step: columns, `os`, `rfs`, `cohort` or a cohort's id.

    `cohorts` stands for every suggested cohort that passes, each as a cohort of its own.

    With no name, confirm those of high confidence, marked as accepted in bulk, and the
    cohorts that then pass with nothing else to confirm.
    """
    review = review_of(project, study)
    accepted, rulings = acceptance(review, names, "accepted" if names else "bulk")
    if not review.exclusion:
        decide(project, rulings, review)
    return accepted


def acceptance(
    review: Review, names: Sequence[str], manner: Manner
) -> tuple[Accepted, list[Ruling]]:
    """What `accept` would confirm, and the rulings that do it."""
    if review.exclusion:
        return Accepted(review.accession, [], dict.fromkeys(names, _excluded(review.exclusion))), []
    wanted = [column for name in names for column in _named(review, name)] or _sure_of(review)
    cohorts = {cohort.id: cohort for cohort in review.cohorts} | {"cohort": review.best}
    rulings, confirmed, skipped = [], [], {}
    for name in dict.fromkeys(wanted):
        column = review.columns.get(name)
        if name in cohorts and not review.is_locked(cohorts[name]):
            rulings += _cohort_rulings(review, cohorts[name].cohort, manner)
        elif column and column.mapping and not column.broken:
            own = column.decision if column.decision and column.decision.manner == "set" else None
            reason = own.reason if own else ""
            rulings.append(
                map_ruling(review, name, column.mapping, reason, "set" if own else manner)
            )
        elif not (column and column.confirmed):
            skipped[name] = _why_not(review, name)
            continue
        confirmed.append(name)
    return Accepted(review.accession, confirmed, skipped), _last_on_each(rulings)


def define_cohort(
    project: Project,
    study: Seen,
    where: dict[str, list[str]] | None = None,
    endpoint: str = "",
    *,
    keep_missing: bool = False,
    replaces: str = "",
) -> Judged:
    """Confirm a cohort: the patients with one of the given values in each column.

    A raw field may stand for a column, as `field:NAME` if a column has its name. It is then added
    as a column, in the same step.
    """
    review = review_of(project, study)
    if review.exclusion:
        raise CuratorError(f"{review.accession} is {_excluded(review.exclusion)}")
    selection, added = _selection(review, where or {})
    for column, values in selection.items():
        cells = apply(added[column].mapping, review.study, column) if column in added else None
        if absent := set(values) - (held := set(cells or review.cells(column))):
            raise NotFoundError(
                f"No sample has {column} {listed(sorted(absent))}; there is "
                f"{listed(sorted(held - {''}), 8) or 'no value'}"
            )
    cohort = project.preview_cohort(review, where, endpoint, keep_missing=keep_missing).cohort
    rulings = [map_ruling(review, name, action.mapping) for name, action in added.items()]
    rulings += _cohort_rulings(review, cohort, "set")
    if replaces and replaces != cohort.id:
        rulings.append(Ruling(Target(review.accession, "cohort", replaces), None))
    if any(review.study.is_restricted(k) for a in added.values() for k in keys_read(a.mapping)):
        # The gate knows a cohort for restricted by its columns, so they must be there first.
        decide(project, rulings[: len(added)], review)
        review, rulings = project.review(review.accession), rulings[len(added) :]
    decide(project, _last_on_each(rulings), review)
    return cohort_named(project.review(review.accession), cohort.id)


def preview_cohort(
    project: Project,
    study: Seen,
    where: dict[str, list[str]] | None = None,
    endpoint: str = "",
    *,
    keep_missing: bool = False,
) -> Judged:
    """What `define_cohort` would give. Nothing is saved."""
    review = review_of(project, study)
    where, added = _selection(review, where or {})
    if endpoint and endpoint not in review.endpoints:
        raise NotFoundError(f"The endpoint must be one of {', '.join(review.endpoints)}")
    cohort = selecting(review, where, (k for a in added.values() for k in keys_read(a.mapping)))
    cohort = structs.replace(cohort, endpoint=endpoint, keep_missing=keep_missing)
    with reading(project):
        return Reviewer(project).trial(review.accession, cohort, added)


def _selection(
    review: Review, where: dict[str, list[str]]
) -> tuple[dict[str, list[str]], dict[str, Map]]:
    """`where` by columns alone, and the columns to add for the raw fields that it names."""
    selection, added = {}, dict[str, Map]()
    for name, values in where.items():
        if isinstance(values, str):
            raise CuratorError(f"Give the values of {name} as a list: [{values!r}]")
        if name not in (*STANDARD_COLUMNS, *review.columns):
            mapping = FromField(field_key(review.study, name.removeprefix("field:")))
            stem = "_".join(re.findall("[a-z0-9]+", mapping.key.lower()))[:40]
            taken = review.columns.get(stem + RAW) or added.get(stem + RAW)
            if not stem[:1].isalpha() or (taken and taken.mapping != mapping):
                stem = f"f{digest(mapping.key)[:6]}_{stem}"
            name = stem + RAW
            if not (name in review.columns and review.columns[name].confirmed):
                added[name] = Map(mapping, evidence_digest(mapping, review.study))
        selection[name] = values
    return selection, added


def exclusion_reasons(project: Project) -> dict[str, str]:
    """What a study can be excluded for, by code, in words: each criterion, then a short list."""
    return exclusion_grounds(project.protocol)


def exclude(project: Project, accessions: str | Iterable[str], reason: str = "") -> list[Decision]:
    """Exclude studies, as one step.

    `reason` is one of `exclusion_reasons`, which may be followed by a colon and your own words, or
    else free text. With none, a study must fail a criterion, and that is the reason.
    """
    grounds, rulings = exclusion_reasons(project), []
    code, _, remark = reason.partition(":")
    code = re.sub(r"[ -]", "_", code.strip().lower())
    for accession in held_accessions(project, accessions):
        if code in grounds:
            ground, why = code, remark.strip() or grounds[code]
        elif reason.strip():
            ground, why = "", reason.strip()
        else:
            ground, why = _failure(project.review(accession))
        screen = Screen(include=False, ground=ground)
        rulings.append(Ruling(Target(accession, "study"), screen, why))
    return decide(project, rulings)


def include(project: Project, accessions: str | Iterable[str], reason: str = "") -> list[Decision]:
    """Mark studies as wanted. This ends an exclusion, and the queue learns from it."""
    targets = [Target(accession, "study") for accession in held_accessions(project, accessions)]
    return decide(project, (Ruling(target, Screen(include=True), reason) for target in targets))


def waive(
    project: Project, study: Seen, criterion: str, reason: str, cohort: str = ""
) -> list[Decision]:
    """Let a cohort, by default the best, qualify despite one criterion."""
    review = review_of(project, study)
    judged = cohort_named(review, cohort) if cohort else review.best
    results = {verdict.criterion: verdict.result for verdict in judged.verdicts}
    if criterion not in results:
        raise NotFoundError(f"The criteria are {', '.join(results)}; not “{criterion}”")
    if results[criterion] == "pass":
        raise CuratorError(f"{judged.id} passes on {criterion}; there is nothing to waive")
    target = Target.of_waiver(review.accession, criterion, judged.id)
    waived = shortfall(
        review, rules_of(project), criterion, results[criterion], judged.members, judged.endpoint
    )
    reason = _required(reason, "A waiver needs a reason")
    return decide(project, [Ruling(target, waived, reason)], review)


def state_patients(
    project: Project, accession: str, patients: int, citation: str
) -> list[Decision]:
    """Record how many patients the paper has."""
    if not 1 <= patients <= MOST_PATIENTS:
        raise CuratorError(f"A count of patients must be from 1 to {MOST_PATIENTS:,}")
    citation = _required(citation, "A count from a paper needs its citation")
    target = _target(project, accession, "count")
    return decide(project, [Ruling(target, Count(patients), citation)])


def answer(
    project: Project, accession: str, question: str, yes: bool, reason: str = ""
) -> list[Decision]:
    """Answer one of the protocol's questions."""
    if question not in (names := [asked.name for asked in project.protocol.questions]):
        raise NotFoundError(f"The protocol asks {listed(names) or 'nothing'}; not “{question}”")
    target = _target(project, accession, "answer", question)
    return decide(project, [Ruling(target, Answer(yes), reason)])


def judge_overlap(
    project: Project, one: str, another: str, *, same: bool, keep: str = "", reason: str = ""
) -> list[Decision]:
    """Confirm or dismiss an overlap. `keep` names the study that gets the patients.

    Confirming one that was not found, as a paper may tell, makes one study stand for both.
    """
    if len(both := sorted(held_accessions(project, [one, another]))) < 2:
        raise CuratorError("Name two different studies")
    a, b = both
    found = [overlap for overlap in project.review(a).overlaps if overlap.b == b]
    if not found and not (same and reason.strip()):
        raise NotFoundError(f"No overlap of {a} and {b} was found; to state one, give a reason")
    if not same and found[0].status == "certain":
        raise CuratorError(f"The archives themselves state this overlap: {found[0].evidence}")
    if (keep := keep.upper()) not in ("", a, b):
        raise CuratorError(f"The study to keep must be {a} or {b}")
    ruling = JudgeOverlap(same, keep, found[0].pairs if found else [])
    return decide(project, [Ruling(Target(a, "overlap", b), ruling, reason)])


def note(project: Project, accession: str, text: str) -> list[Decision]:
    """Add a note to a study. It travels with the other decisions."""
    target = _target(project, accession, "note", new_id()[:8])
    return decide(project, [Ruling(target, Mark(), _required(text, "The note is empty"))])


def flag(project: Project, accession: str, flagged: bool = True) -> list[Decision]:
    """Flag a study for later, or clear its flag."""
    target = _target(project, accession, "flag")
    return decide(project, [Ruling(target, Mark() if flagged else None)])


def held_accessions(project: Project, accessions: str | Iterable[str]) -> list[str]:
    """The accessions as the store spells them. One that the project lacks is an error."""
    held = as_accessions(accessions)
    for accession in held:
        studies.id_of(project.db, accession)
    return held


def _target(project: Project, accession: str, topic: Topic, subject: str = "") -> Target:
    return Target(held_accessions(project, accession)[0], topic, subject)


def cohort_named(review: Review, name: str) -> Judged:
    cohorts = {cohort.id.upper(): cohort for cohort in review.cohorts}
    if name.upper() not in cohorts:
        raise NotFoundError(
            f"{review.accession} has no cohort {name}, only {listed(c.id for c in review.cohorts)}"
        )
    return cohorts[name.upper()]


def _named(review: Review, name: str) -> list[str]:
    """The columns or cohorts that a name given to `accept` stands for."""
    if name == "cohorts":
        return [cohort.id for cohort in review.passing_cohorts] or [name]
    if name == "disease_id":
        return ["disease"]
    columns = ENDPOINT_GROUPS.get(name, (name,))
    return [*columns[:2], *(kind for kind in columns[2:] if kind in review.columns)]


def _sure_of(review: Review) -> list[str]:
    sure = [
        column.name
        for column in review.columns.values()
        if column.state == "suggested"
        and column.name != "disease_id"  # it is confirmed with the disease
        and column.suggestion
        and column.suggestion.confidence == "high"
    ]
    ready = [c for c in review.passing_cohorts if set(c.awaiting) <= {*sure, "cohort"}]
    names = ["cohort" if cohort is review.best else cohort.id for cohort in ready]
    return sure if review.duplicate_of else sure + names


def _cohort_rulings(review: Review, cohort: Cohort, manner: Manner) -> list[Ruling]:
    outdated = [old.id for old in review.outdated_cohorts if old.id != cohort.id]
    # Saying "included" too makes a colleague's exclusion a conflict.
    return [
        *(Ruling(Target(review.accession, "cohort", old), None) for old in outdated),
        Ruling(Target(review.accession, "cohort", cohort.id), Define(cohort), manner=manner),
        Ruling(Target(review.accession, "study"), Screen(include=True), manner=manner),
    ]


def _last_on_each(rulings: list[Ruling]) -> list[Ruling]:
    """The last ruling on each target."""
    return list({ruling.target: ruling for ruling in rulings}.values())


def _why_not(review: Review, name: str) -> str:
    if name == "cohorts":
        return "no suggested cohort passes; name one by its id"
    if name in ("cohort", *(cohort.id for cohort in review.cohorts)):
        return "a colleague selected it by a restricted table; attach that table"
    column = review.columns.get(name)
    if column and column.decision and column.decision.is_stand_in:
        return f"{column.broken}; attach that table"
    if column and column.state == "conflict":
        return "curators disagree; settle that first"
    if column and column.broken:
        return f"{column.broken}; set it anew, or clear it"
    if column and column.suggestion:
        return f"an open question: {column.suggestion.reason}"
    return "nothing is suggested" if name in STANDARD_COLUMNS else "no such column or cohort"


def _excluded(exclusion: Decision) -> str:
    return f"excluded by {exclusion.decider}; include it first"


def _failure(review: Review) -> tuple[str, str]:
    """The code and the words of the first thing that a study fails."""
    if exclusion := review.exclusion:
        return getattr(exclusion.action, "ground", ""), exclusion.reason
    step = review.obstacle
    if step.result != "fail":
        raise CuratorError(f"{review.accession} fails no criterion, so give a reason")
    # The log outlives a restricted table and is shared, so it quotes none of its values.
    said = f"{step.name}: {step.reason}" if Gate(review).is_open else f"fails on {step.name}"
    return "duplicate" if step.name == "duplicates" else step.name, said


def _required(text: str, complaint: str) -> str:
    if not text.strip():
        raise CuratorError(complaint)
    return text.strip()
