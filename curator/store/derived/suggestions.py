"""Cached suggestions, keyed by what they were computed from. They are kept and given as JSON."""

from sqlite3 import Connection

from msgspec.json import Decoder

from curator.model.curation.suggestion import Suggestion

parsed = Decoder(list[Suggestion]).decode


def get(db: Connection, accession: str, computed_from: str) -> str | None:
    row = db.execute(
        "SELECT records FROM suggestions JOIN studies ON id = study"
        " WHERE accession = ? AND computed_from = ?",
        [accession, computed_from],
    ).fetchone()
    return row[0] if row else None


def put(db: Connection, study: int, computed_from: str, records: str) -> None:
    db.execute("REPLACE INTO suggestions VALUES (?, ?, ?)", [study, computed_from, records])
