"""What each study's decisions came to, recorded so that an upgrade of the rules cannot change it.

The store's triggers delete a record when a decision, a harvest or the protocol outdates it.
"""

from sqlite3 import Connection

from msgspec.json import decode

from curator.model.cohort import Finished
from curator.store.records import to_json


def put(db: Connection, accession: str, rules: int, finished: Finished) -> None:
    """Record what the rules of this version gave, unless an earlier version's record stands."""
    db.execute("DELETE FROM finished WHERE accession = ? AND rules = ?", [accession, rules])
    if finished.cohorts or finished.borrowed:
        row = [accession, rules, to_json(finished)]
        db.execute("INSERT OR IGNORE INTO finished VALUES (?, ?, ?)", row)


def kept(db: Connection, accession: str, rules: int) -> Finished:
    """The study's record, if the rules of another version made it; else an empty one."""
    row = db.execute(
        "SELECT record FROM finished WHERE accession = ? AND rules != ?", [accession, rules]
    ).fetchone()
    return decode(row[0], type=Finished) if row else Finished()


def last_judged(db: Connection, accession: str) -> tuple[str, str | None]:
    """A study's stored suggestions, as JSON, and its stored state unless that is out of date."""
    records, state = db.execute(
        "SELECT coalesce(records, '[]'), iif(id IN (SELECT study FROM pending), NULL, state)"
        " FROM studies LEFT JOIN suggestions ON suggestions.study = id"
        " LEFT JOIN standings ON standings.study = id WHERE studies.accession = ?",
        [accession],
    ).fetchone()
    return records, state
