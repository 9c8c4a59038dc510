"""The append-only log."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from msgspec.json import Decoder

from curator.model.decision import Decision, Map
from curator.model.errors import CuratorError
from curator.model.mapping import keys_read
from curator.store import pending
from curator.store.records import to_json

_DECISION = Decoder(Decision)


def append(
    db: Connection, decisions: Iterable[Decision], *, merged: bool = False
) -> list[Decision]:
    """Add those that the log lacks, and return them."""
    added = []
    for decision in decisions:
        if known := by_id(db, decision.id):
            if known != decision:
                raise CuratorError(f"decision {decision.id} differs from the stored one of that id")
            continue
        target = decision.target
        row = [decision.id, target.accession, target.topic, target.subject, decision.author]
        position = db.execute(
            "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [*row, merged, to_json(decision)],
        ).lastrowid
        for old in decision.supersedes if target.topic == "column" else ():
            stored = "SELECT position FROM decisions WHERE id = ?"
            db.execute(f"DELETE FROM precedents WHERE decision = ({stored})", [old])
        if isinstance(decision.action, Map) and decision.manner == "set":
            keys = keys_read(decision.action.mapping)
            db.executemany("INSERT INTO precedents VALUES (?, ?)", [(k, position) for k in keys])
        added.append(decision)
    pending.mark(db, {accession for decision in added for accession in decision.target.studies})
    return added


def _select(db: Connection, clause: str, *values: object) -> Iterator[Decision]:
    rows = db.execute(f"SELECT record FROM decisions {clause}", values)
    return (_DECISION.decode(row[0]) for row in rows)


def by_id(db: Connection, decision: str) -> Decision | None:
    found = list(_select(db, "WHERE id = ?", decision))
    return found[0] if found else None


def everything(db: Connection) -> list[Decision]:
    return list(_select(db, "ORDER BY position"))


def of_study(db: Connection, accession: str) -> list[Decision]:
    either_side = "accession = ? OR (topic = 'overlap' AND subject = ?)"
    return list(_select(db, f"WHERE {either_side} ORDER BY position", accession, accession))


def on_overlaps(db: Connection) -> list[Decision]:
    return list(_select(db, "WHERE topic = 'overlap'"))


def latest_by(db: Connection, author: str) -> Iterator[Decision]:
    """The decisions that an author made in this store, newest first."""
    return _select(db, "WHERE author = ? AND NOT merged ORDER BY position DESC", author)


def reading_fields(db: Connection, keys: Iterable[str]) -> list[Decision]:
    """Curators' own mappings that read any of these fields, and that still stand."""
    chosen = "SELECT decision FROM precedents WHERE key IN (SELECT value FROM json_each(?))"
    return list(_select(db, f"WHERE position IN ({chosen}) ORDER BY id", to_json(list(keys))))


def erase_all(db: Connection) -> None:
    """Only for a fresh copy of a store, which a second curator is to see without the answers."""
    (guard,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'decisions_stay'").fetchone()
    db.execute("DROP TRIGGER decisions_stay")
    db.execute("DELETE FROM precedents")
    db.execute("DELETE FROM decisions")
    db.execute(guard)
    pending.mark_all(db)


def starting(db: Connection, prefix: str) -> list[Decision]:
    return list(_select(db, "WHERE id BETWEEN ? AND ?", prefix, prefix + "~"))
