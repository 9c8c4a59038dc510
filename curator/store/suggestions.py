"""Cached suggestions, keyed by what they were computed from."""

from sqlite3 import Connection

from msgspec.json import decode

from curator.model.suggestion import Suggestion
from curator.store.records import to_json


def get(db: Connection, study: int, computed_from: str) -> list[Suggestion] | None:
    row = db.execute(
        "SELECT records FROM suggestions WHERE study = ? AND computed_from = ?",
        [study, computed_from],
    ).fetchone()
    return decode(row[0], type=list[Suggestion]) if row else None


def put(db: Connection, study: int, computed_from: str, suggestions: list[Suggestion]) -> None:
    row = [study, computed_from, to_json(suggestions)]
    db.execute("REPLACE INTO suggestions VALUES (?, ?, ?)", row)
