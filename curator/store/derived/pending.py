"""The studies whose derived rows are out of date. A write marks them in its own transaction."""

from collections.abc import Iterable
from sqlite3 import Connection

from curator.store.records import to_json

# What changed: the protocol's criteria, a relative, the decisions alone, or the study's values.
# Each calls for more work than the last.
CRITERIA, RELATIVE, DECISIONS, VALUES = range(-1, 3)
_DEEPEST = "ON CONFLICT DO UPDATE SET depth = max(depth, excluded.depth)"
# For one connection, these stand in for the derived tables of the same names.
_JUDGED = "study NOT IN (SELECT study FROM pending)"
_WITHOUT_PENDING = {
    "standings": f"SELECT * FROM main.standings WHERE {_JUDGED}",
    "coverage": f"SELECT * FROM main.coverage WHERE {_JUDGED}",
    "tallies": "SELECT step, result, state, count(*) AS studies FROM standings GROUP BY 1, 2, 3",
    "search_labels": "SELECT id, kind, value,"
    f" (SELECT count(*) FROM search_labelled WHERE label = id AND {_JUDGED}) AS studies"
    " FROM main.search_labels",
}


def mark(db: Connection, accessions: Iterable[str], depth: int = VALUES) -> None:
    db.executemany(
        f"INSERT INTO pending SELECT id, ? FROM studies WHERE accession = ? {_DEEPEST}",
        [(depth, accession) for accession in accessions],
    )


def mark_all(db: Connection, depth: int = VALUES) -> None:
    db.execute(f"INSERT INTO pending SELECT id, ? FROM studies WHERE true {_DEEPEST}", [depth])


def count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM pending").fetchone()[0])


def first(db: Connection, limit: int, among: Iterable[str] | None = None) -> list[str]:
    """The next pending studies. Changed ones come before those that only wait on a relative."""
    chosen = "" if among is None else "WHERE accession IN (SELECT value FROM json_each(:among))"
    rows = db.execute(
        f"SELECT accession FROM pending JOIN studies ON id = study {chosen}"
        " ORDER BY depth DESC, study LIMIT :limit",
        {"among": to_json(list(among or ())), "limit": limit},
    )
    return [row[0] for row in rows]


def depths(db: Connection, accessions: list[str]) -> dict[str, int]:
    """The depth of each of these studies that is still pending, in the order given."""
    rows = db.execute(
        "SELECT accession, depth FROM json_each(?) AS given CROSS JOIN studies"
        " ON accession = value JOIN pending ON study = studies.id ORDER BY given.key",
        [to_json(accessions)],
    )
    return dict(rows)


def take(db: Connection, study: int, deepest: int = VALUES) -> int | None:
    """Unmark a study, unless its mark is deeper. Gives the depth of the mark that was removed."""
    gone = "DELETE FROM pending WHERE study = ? AND depth <= ? RETURNING depth"
    rows = db.execute(gone, [study, deepest]).fetchall()
    return int(rows[0][0]) if rows else None


def hide(db: Connection) -> None:
    """From now on, this connection reads no pending study's rows, and can write no derived row."""
    for table, rows in _WITHOUT_PENDING.items():
        db.execute(f"CREATE TEMP VIEW IF NOT EXISTS {table} AS {rows}")


def are_hidden(db: Connection) -> bool:
    found = db.execute("SELECT 1 FROM sqlite_temp_master WHERE name = 'standings'")
    return found.fetchone() is not None
