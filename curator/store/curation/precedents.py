"""The index of curators' own mappings by field, from which other studies are offered them.

Whenever it changes, the studies whose offers may change are marked, so that their rows follow.
"""

import re
from collections.abc import Iterable
from sqlite3 import Connection

from msgspec.json import decode

from curator.model.curation.decision import Decision, Map, in_force
from curator.model.curation.edits import may_travel
from curator.model.mapping import FromField, Mapping, keys_read, walk
from curator.store.derived import pending
from curator.store.records import to_json

# A field that more studies have, such as "tissue" in all of GEO, is no sign that two studies are
# alike. It is not listed, so that no decision changes the suggestions of more than these.
MOST_HOLDERS = 250
_HOLDERS = "FROM fields JOIN parts ON parts.id = part JOIN studies ON studies.id = study"
_TABLE_SUFFIX = re.compile(r":table(#\d+)?$")  # a study adds it to a table's key that is taken


def put(db: Connection, accession: str, log: list[Decision]) -> None:
    """List those mappings of a study's log that a curator set, and that still stand."""
    listed = (
        "SELECT key, id FROM decisions JOIN precedents ON decision = position WHERE accession = ?"
    )
    before = set(db.execute(listed, [accession]))
    mappings = {d.id: d.action.mapping for d in log if isinstance(d.action, Map)}
    standing = (d for sides in in_force(log).values() for d in sides if d.id in mappings)
    read = {(key, d.id) for d in standing if d.manner == "set" for key in keys_read(mappings[d.id])}
    gone, new = before - read, {row for row in read - before if not _is_common(db, row[0])}
    position = "(SELECT position FROM decisions WHERE id = ?)"
    db.executemany(f"DELETE FROM precedents WHERE key = ? AND decision = {position}", gone)
    db.executemany(f"INSERT INTO precedents VALUES (?, {position})", new)
    for key, decision in gone | new:
        if twin := _earlier_twin(db, key, decision):
            pending.mark(db, [twin])  # all other studies are offered that one's mapping anyway
        else:
            _mark_holders(db, key, mappings.get(decision))


def drop_common(db: Connection, keys: Iterable[str]) -> None:
    """Unlist those of a new part's fields that have become too common."""
    listed = "SELECT value FROM json_each(?) WHERE value IN (SELECT key FROM precedents)"
    for (key,) in db.execute(listed, [to_json([*keys])]).fetchall():
        if _is_common(db, key):
            db.execute("DELETE FROM precedents WHERE key = ?", [key])
            _mark_holders(db, key, None)


def _earlier_twin(db: Connection, key: str, decision: str) -> str:
    """The first study, in the order of accessions, that offers the same mapping before this one."""
    (twin,) = db.execute(
        "SELECT min(other.accession) FROM decisions AS own,"
        " precedents JOIN decisions AS other ON other.position = decision"
        " WHERE own.id = :id AND key = :key"
        " AND other.accession < own.accession AND other.subject = own.subject"
        " AND json_extract(other.record, :path) = json_extract(own.record, :path)"
        " AND json_extract(other.record, '$.restricted') ISNULL",
        {"id": decision, "key": key, "path": "$.action.mapping"},
    ).fetchone()
    return str(twin or "")


def _is_common(db: Connection, key: str) -> bool:
    beyond = f"SELECT DISTINCT study {_HOLDERS} WHERE key = ? LIMIT 1 OFFSET ?"
    return db.execute(beyond, [key, MOST_HOLDERS]).fetchone() is not None


def _mark_holders(db: Connection, key: str, mapping: Mapping | None) -> None:
    """Mark the studies that have a field, unless the mapping surely does not fit its values."""
    parts = walk(mapping) if mapping else ()
    reading = [part for part in parts if isinstance(part, FromField) and part.key == key]
    rows = db.execute(
        f"SELECT accession, role, distinct_values {_HOLDERS}"
        " WHERE key = ? OR (key = ? AND role = 'table')",
        [key, _TABLE_SUFFIX.sub("", key)],
    )
    fitting = {
        accession
        for accession, role, values in rows
        if role == "table" or all(may_travel(part, role, decode(values)) for part in reading)
    }
    pending.mark(db, fitting)
