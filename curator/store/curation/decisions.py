"""The append-only log."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from msgspec.json import Decoder

from curator.model.curation.decision import Decision, changes_values
from curator.model.errors import CuratorError
from curator.model.restricted.locking import are_one
from curator.store.curation import precedents
from curator.store.derived import pending
from curator.store.records import to_checked_json, to_json

_DECISION = Decoder(Decision)
_EITHER_SIDE = "accession = ? OR (topic = 'overlap' AND subject = ?)"


def append(
    db: Connection, decisions: Iterable[Decision], *, merged: bool = False
) -> list[Decision]:
    """Add the decisions that the log lacks, and return them."""
    added = []
    for decision in decisions:
        if known := by_id(db, decision.id):
            if not are_one(known, decision):
                raise CuratorError(f"decision {decision.id} differs from the stored one of that id")
            if known.lock and known != decision and (not decision.lock or decision.lock.text):
                replace_locked(db, decision)
            continue
        target = decision.target
        row = [decision.id, target.accession, target.topic, target.subject, decision.author]
        db.execute(
            "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [*row, merged, to_checked_json(decision)],
        )
        depth = pending.VALUES if merged or changes_values(decision) else pending.DECISIONS
        pending.mark(db, target.studies, depth)
        added.append(decision)
    for accession in {d.target.accession for d in added if d.target.topic == "column"}:
        precedents.put(db, accession, of_study(db, accession))
    return added


def locked(db: Connection, accession: str) -> list[Decision]:
    """Colleagues' decisions on a study that wait for a restricted table."""
    clause = f"WHERE ({_EITHER_SIDE}) AND json_extract(record, '$.lock') NOTNULL"
    return list(_select(db, clause, accession, accession))


def replace_locked(db: Connection, decision: Decision) -> None:
    """Put a decision in the place of its locked stand-in."""
    record = to_checked_json(decision)
    db.execute("UPDATE decisions SET record = ? WHERE id = ?", [record, decision.id])
    pending.mark(db, decision.target.studies)
    precedents.put(db, decision.target.accession, of_study(db, decision.target.accession))


def _select(db: Connection, clause: str, *values: object) -> Iterator[Decision]:
    rows = db.execute(f"SELECT record FROM decisions {clause}", values)
    return (_DECISION.decode(row[0]) for row in rows)


def by_id(db: Connection, decision: str) -> Decision | None:
    found = list(_select(db, "WHERE id = ?", decision))
    return found[0] if found else None


def version(db: Connection, accession: str) -> tuple[object, ...]:
    """A value that changes with the study's decisions, and with any study's precedents."""
    latest = f"SELECT id FROM decisions WHERE {_EITHER_SIDE} ORDER BY position DESC LIMIT 1"
    # A locked decision is opened in its place, so that adds nothing to the log.
    locks = """SELECT count(*) FROM decisions WHERE accession = ? AND instr(record, '"lock":')"""
    found = db.execute(
        f"SELECT ({latest}), ({locks}), max(decision), count(*) FROM precedents", [accession] * 3
    )
    return tuple(found.fetchone())


def everything(db: Connection) -> list[Decision]:
    return list(_select(db, "ORDER BY position"))


def of_study(db: Connection, accession: str) -> list[Decision]:
    return list(_select(db, f"WHERE {_EITHER_SIDE} ORDER BY position", accession, accession))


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
    """Remove every decision. This is only for the fresh copy that a second curator gets."""
    (guard,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'decisions_stay'").fetchone()
    db.execute("DROP TRIGGER decisions_stay")
    db.execute("DELETE FROM precedents")
    db.execute("DELETE FROM taught_wordings")
    db.execute("DELETE FROM coverage")
    db.execute("DELETE FROM outside_suggestions")
    db.execute("DELETE FROM decisions")
    db.execute("DELETE FROM confirmed_values")
    db.execute("DELETE FROM qualified_cohorts")
    db.execute(guard)
    pending.mark_all(db)


def starting(db: Connection, prefix: str) -> list[Decision]:
    return list(_select(db, "WHERE id BETWEEN ? AND ?", prefix, prefix + "~"))
