"""The wordings that curators have taught, and the studies that they change."""

from sqlite3 import Connection

from curator.model.curation.wordings import ANY
from curator.model.text import fold
from curator.store.records import to_json


def swap(db: Connection, study: int, taught: set[tuple[str, str, str]]) -> set[str]:
    """Keep a study's lessons. Gives the studies whose suggestions may change with them."""
    own = "FROM taught_wordings WHERE study = ?"
    changed = taught ^ set(db.execute(f"SELECT name, wording, value {own}", [study]))
    if not changed:
        return set()
    db.execute(f"DELETE {own}", [study])
    db.executemany(
        "INSERT INTO taught_wordings VALUES (NULL, ?, ?, ?, ?)",
        [(study, *row) for row in sorted(taught)],
    )
    return _pupils(db, {(name, text) for name, text, _ in changed})


def _pupils(db: Connection, lessons: set[tuple[str, str]]) -> set[str]:
    """The studies in which a column is open to a lesson on a text."""
    found = set()
    for name in {name for name, _ in lessons}:
        rows = db.execute(
            "SELECT accession FROM coverage, json_each(open_texts) AS text"
            " JOIN studies ON studies.id = study"
            " WHERE name = ? AND text.value IN (SELECT value FROM json_each(?))",
            [name, to_json([ANY, *(fold(text) for of, text in lessons if of == name)])],
        )
        found |= {row[0] for row in rows}
    return found


def taught_elsewhere(db: Connection, accession: str) -> list[tuple[str, str, str, str]]:
    """The column, wording, value and teaching study of each wording on which curators agree."""
    return db.execute(
        "SELECT name, wording, min(value), min(accession)"
        " FROM taught_wordings JOIN studies ON studies.id = study"
        " WHERE accession != ? GROUP BY name, wording"
        " HAVING min(value) = max(value) ORDER BY name, wording",
        [accession],
    ).fetchall()


def version(db: Connection) -> tuple[object, ...]:
    """Changes whenever a wording is taught or withdrawn."""
    return tuple(db.execute("SELECT max(id), count(*) FROM taught_wordings").fetchone())
