"""The whole selection, as a manifest and a report list it."""

from __future__ import annotations

from sqlite3 import Connection
from typing import TYPE_CHECKING

from msgspec import structs

from curator.model.curation.decision import Decision, Target, in_force
from curator.store.curation import decisions

if TYPE_CHECKING:
    from curator.model.manifest import StudyRow


def study_rows(db: Connection) -> list[StudyRow]:
    """A study that waits at one step and fails a later one has the failure as its reason."""
    from curator.model.manifest import StudyRow

    rows = db.execute(
        "SELECT accession, title, samples, state, step, result,"
        " iif(later, 'fails a later step: ', '') || reason, later FROM ("
        "  SELECT *, result = 'unknown' AND instr(verdicts, ':\"fail\"') AS later FROM standings"
        ") ORDER BY length(accession), accession"
    )
    return [structs.replace(StudyRow(*row), fails_later=bool(later)) for *row, later in rows]


def screened_out(db: Connection) -> dict[str, Decision]:
    """The exclusion of each study that leaves the funnel at the step `screening`."""
    rows = db.execute(
        "SELECT accession FROM standings WHERE state = 'excluded' AND step = 'screening'"
    )
    return {
        accession: in_force(decisions.of_study(db, accession))[Target(accession, "study")][0]
        for (accession,) in rows.fetchall()
    }


def waivers(db: Connection) -> dict[str, int]:
    """For each criterion, the studies whose best cohort passes it only by a waiver."""
    return dict(
        db.execute("SELECT value, studies FROM search_labels WHERE kind = 'waived' AND studies")
    )
