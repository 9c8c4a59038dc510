"""What `curator show` prints."""

import shutil
import textwrap
from collections import Counter

from curator.cli.common import echo, echo_status, echo_table
from curator.model.cohort import Judged
from curator.model.curation.suggestion import RECORD, Suggestion
from curator.model.mapping import describe
from curator.model.review import Review, StudyColumn
from curator.model.study import page_of
from curator.model.text import counted, listed

_MOST_CHANGES = 10


def as_record(review: Review) -> dict[str, object]:
    study = review.study
    return {
        "accession": review.accession,
        "title": study.about.title,
        "platforms": study.platforms,
        "samples": study.sample_count,
        "patients": review.patients,
        "patients_basis": review.patients_basis,
        "verdicts": review.best.verdicts,
        "state": review.state,
        "assigned_to": review.assignees,
        "duplicate_of": review.duplicate_of or None,
        "summary": study.about.summary,
        "design": study.about.design,
        "files": study.about.files,
        "columns": [
            {"column": c.name, "state": c.state, "mapping": c.mapping, "suggestion": c.suggestion}
            | ({"stale_because": c.stale_because, "changes": c.changes} if c.stale_because else {})
            for c in review.columns.values()
        ],
        "cohorts": [_cohort_record(cohort) for cohort in review.cohorts],
        "notes": [{"author": n.author, "time": n.time, "text": n.reason} for n in review.notes],
    }


def _cohort_record(judged: Judged) -> dict[str, object]:
    return {
        "cohort": judged.id,
        "name": judged.name,
        "where": judged.cohort.where,
        "endpoint": judged.endpoint or None,
        "patients": len(judged.members),
        "events": judged.events,
        "left_out": Counter(left.reason for left in judged.left_out),
        "qualified": judged.qualified,
        "awaiting": judged.awaiting,
        "verdicts": judged.verdicts,
    }


def echo_study(review: Review) -> None:
    study, width = review.study, min(shutil.get_terminal_size().columns, 100)
    patients = counted(review.patients, "patient") if review.patients else "patients unknown"
    echo(textwrap.fill(f"{review.accession}  {study.about.title}", width))
    echo(
        f"{listed(study.platforms) or 'No platform'}; {counted(study.sample_count, 'sample')}; "
        f"{patients} ({review.patients_basis})"
    )
    echo(page_of(review.accession))
    if review.assignees:
        echo(f"Assigned to {listed(review.assignees)}")
    if summary := textwrap.fill(study.about.summary[:2000], width, max_lines=6, placeholder=" …"):
        echo(f"\n{summary}")
    if review.columns:
        echo()
        echo_table(("Column", "State", "Values"), map(_column_row, review.columns.values()))
    for column in review.columns.values():
        if column.state == "stale":
            _echo_stale(review, column)
        if column.suggestion and _needs_a_look(column, column.suggestion):
            echo(f"\n{column.name}: {column.suggestion.reason}")
            for number, option in enumerate(column.suggestion.options, 1):
                command = f"curator set {review.accession} {column.name} --option {number}"
                echo(f"  {command}  # {option.label}")
    _echo_cohorts(review.cohorts)
    for note in review.notes:
        echo(f"\nNote by {note.author}, {note.time[:10]}: {note.reason}")
    echo()
    echo_status(review)


def _needs_a_look(column: StudyColumn, found: Suggestion) -> bool:
    """Whether it asks something, or has a reading from outside the study's record."""
    origins = {found.origin, *(option.origin for option in found.options)}
    is_open = found.unread or origins != {RECORD}
    return column.state == "question" or (column.state == "suggested" and bool(is_open))


def _echo_stale(review: Review, column: StudyColumn) -> None:
    echo(f"\n{column.name} is stale: {column.stale_because}.")
    moves = review.changes_in(column)
    for move, samples in moves[:_MOST_CHANGES]:
        said = " → ".join(value or "empty" for value in move) if move else "no longer in the study"
        echo(f"  {said}: {listed(samples)}")
    if len(moves) > _MOST_CHANGES:
        echo(f"  {len(column.changes or ()):,} samples changed in all; --json lists them.")
    if column.changes == []:
        echo("  No sample's value has changed.")
    if column.broken:
        echo(f"  It cannot be confirmed as it is: {column.broken}. See `curator set --help`.")
    else:
        echo(f"  To confirm it again: curator accept {review.accession} {column.name}")


def _column_row(column: StudyColumn) -> tuple[str, str, str]:
    state: str = column.state
    if column.suggestion and state == "suggested":
        state += f", {column.suggestion.confidence}"
    tally = Counter(column.cells)
    empty = tally.pop("", 0)
    counts = [f"{value} ({n})" for value, n in tally.most_common()]
    counts = counts if len(counts) <= 5 else [f"{len(counts)} different"]
    values = ", ".join(counts + ([f"empty ({empty})"] if empty else []))
    rule = describe(column.mapping) if column.mapping else ""
    return column.name, state, values + (f"  ← {rule}" if rule else "")


def _echo_cohorts(cohorts: list[Judged]) -> None:
    best, *others = cohorts
    state = "confirmed" if best.confirmed else "suggested"
    echo(
        f"\nCohort {best.name}: {state}" + (f", with the id {best.id}" if best.cohort.where else "")
    )
    rows = [
        (
            v.criterion,
            "waived" if v.waiver else v.result,
            v.basis,
            f"{v.evidence.removesuffix('.')}; waived by {v.waiver.author}: {v.waiver.reason}"
            if v.waiver
            else v.evidence,
        )
        for v in best.verdicts
    ]
    echo_table(("Criterion", "Result", "Basis", "Evidence"), rows)
    if others:
        echo()
        echo_table(
            ("Other cohorts", "Patients", "Passes", "Name"),
            [
                (
                    c.id,
                    len(c.members),
                    f"{c.count('pass')} of {len(c.verdicts)}",
                    c.name + " (confirmed)" * c.confirmed,
                )
                for c in others
            ],
        )
