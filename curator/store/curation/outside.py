"""Suggestions that came from outside, as they were checked when they were added."""

from sqlite3 import Connection

from msgspec.json import decode

from curator.model.curation.suggestion import Offer
from curator.store.derived import pending
from curator.store.records import to_json


def put(db: Connection, accession: str, offer: Offer) -> None:
    """Store a suggestion in place of its author's earlier one for that column."""
    row = [accession, offer.column, offer.origin, to_json(offer)]
    db.execute("REPLACE INTO outside_suggestions VALUES (?, ?, ?, ?)", row)
    pending.mark(db, [accession])


def drop(db: Connection, accession: str, column: str, author: str) -> bool:
    dropped = db.execute(
        "DELETE FROM outside_suggestions WHERE (accession, column_name, author) = (?, ?, ?)",
        [accession, column, author],
    )
    pending.mark(db, [accession])
    return bool(dropped.rowcount)


def of_study(db: Connection, accession: str) -> list[Offer]:
    rows = db.execute(
        "SELECT offer FROM outside_suggestions WHERE accession = ? ORDER BY column_name, author",
        [accession],
    )
    return [decode(offer, type=Offer) for (offer,) in rows]
