"""What `curator show` prints."""

import shutil
import textwrap
from collections import Counter

from curator.cli.common import echo, echo_table
from curator.cli.decided import echo_standing
from curator.model.cohort import Judged
from curator.model.mapping import describe
from curator.model.review import Column, Review
from curator.model.study import page_of
from curator.model.text import counted, listed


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
        "duplicate_of": review.duplicate_of or None,
        "summary": study.about.summary,
        "design": study.about.design,
        "files": study.about.files,
        "columns": [
            {"column": c.name, "state": c.state, "mapping": c.mapping, "suggestion": c.suggestion}
            for c in review.columns.values()
        ],
        "cohorts": [_cohort_record(cohort) for cohort in review.cohorts],
        "notes": [{"author": n.author, "time": n.time, "text": n.reason} for n in review.notes],
    }


def _cohort_record(judged: Judged) -> dict[str, object]:
    return {
        "cohort": judged.id,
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
    if summary := textwrap.fill(study.about.summary[:2000], width, max_lines=6, placeholder=" …"):
        echo(f"\n{summary}")
    if review.columns:
        echo()
        echo_table(("Column", "State", "Values"), map(_column_row, review.columns.values()))
    for column in review.columns.values():
        if column.state == "question" and column.suggestion:
            echo(f"\n{column.name}: {column.suggestion.reason}")
            for number, option in enumerate(column.suggestion.options, 1):
                command = f"curator set {review.accession} {column.name} --option {number}"
                echo(f"  {command}  # {option.label}")
    _echo_cohorts(review.cohorts)
    for note in review.notes:
        echo(f"\nNote by {note.author}, {note.time[:10]}: {note.reason}")
    echo()
    echo_standing(review)


def _column_row(column: Column) -> tuple[str, str, str]:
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
    echo(f"\nCohort {best.id} ({state}): {best.cohort.selection}")
    rows = [
        (
            v.criterion,
            v.result,
            v.basis,
            v.evidence + (f"; waived: {v.waiver.reason}" if v.waiver else ""),
        )
        for v in best.verdicts
    ]
    echo_table(("Criterion", "Result", "Basis", "Evidence"), rows)
    if others:
        echo()
        echo_table(
            ("Other cohorts", "Patients", "Passes", "Selection"),
            [
                (
                    c.id,
                    len(c.members),
                    f"{c.count('pass')} of {len(c.verdicts)}",
                    c.cohort.selection,
                )
                for c in others
            ],
        )
