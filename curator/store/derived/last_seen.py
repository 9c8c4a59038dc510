"""Confirmed values and qualified cohorts as they were last seen, for telling what has changed."""

from sqlite3 import Connection

from msgspec.json import decode

from curator.model.review import Review, StudyColumn
from curator.model.text import digest
from curator.store.records import to_json


def values(db: Connection, study: int, column: StudyColumn) -> dict[str, str] | None:
    """By sample, what the column's decision gave while it was confirmed, if that was seen here."""
    row = db.execute(
        "SELECT cells FROM confirmed_values WHERE study = ? AND name = ? AND action = ?",
        [study, column.name, _action(column)],
    ).fetchone()
    return decode(row[0], type=dict[str, str]) if row else None


def keep_values(db: Connection, study: int, review: Review) -> None:
    kept = dict(db.execute("SELECT name, action FROM confirmed_values WHERE study = ?", [study]))
    for column in review.columns.values():
        if column.confirmed and column.decision and kept.get(column.name) != _action(column):
            cells = to_json(dict(zip(review.study.samples, column.cells, strict=True)))
            row = [study, column.name, _action(column), column.restricted, cells]
            db.execute("REPLACE INTO confirmed_values VALUES (?, ?, ?, ?, ?)", row)
    # Values from a restricted table leave the store with it.
    if kept and not any(field.restricted for field in review.study.fields.values()):
        db.execute("DELETE FROM confirmed_values WHERE study = ? AND restricted", [study])


def _action(column: StudyColumn) -> str:
    return digest(column.decision and column.decision.action)[:24]


def swap_cohorts(db: Connection, study: int, sizes: dict[str, int]) -> dict[str, int]:
    """Record the sizes of a study's qualified cohorts, by id. Gives those recorded before."""
    gone = "DELETE FROM qualified_cohorts WHERE study = ? RETURNING cohort, patients"
    before = dict(db.execute(gone, [study]).fetchall())
    rows = [(study, *size) for size in sizes.items()]
    db.executemany("INSERT INTO qualified_cohorts VALUES (?, ?, ?)", rows)
    return before


def totals(db: Connection) -> tuple[int, int]:
    """The number of qualified cohorts, and of their patients."""
    row = db.execute("SELECT count(*), total(patients) FROM qualified_cohorts").fetchone()
    return row[0], int(row[1])
