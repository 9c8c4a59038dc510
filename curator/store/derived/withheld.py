"""The gate's rulings as stored rows, which the SQL views and the list of all studies obey."""

from sqlite3 import Connection

from curator.model.restricted.gate import Gate

_RESTRICTED_PARTS = (
    "SELECT part FROM fields WHERE restricted UNION ALL SELECT part FROM passages WHERE restricted"
)


def rows_of(gate: Gate) -> list[tuple[str, str]]:
    """The kind and name of each thing in a study that is withheld."""
    if gate.is_open:
        return []
    closed = [("decision", d.id) for d in gate.review.log if gate.behind(d)]
    return [("prose", ""), *(("column", name) for name in gate.columns), *closed]


def put(db: Connection, accession: str, rows: list[tuple[str, str]]) -> None:
    """Replace a study's rows."""
    db.execute("DELETE FROM withheld WHERE accession = ?", [accession])
    db.executemany("INSERT INTO withheld VALUES (?, ?, ?)", [(accession, *row) for row in rows])


def may_have_any(db: Connection, accession: str) -> bool:
    """Whether a stored study has a restricted table, or a decision that rested on one."""
    found = db.execute(
        "SELECT 1 FROM studies WHERE accession = :study AND (EXISTS ("
        "  SELECT 1 FROM parts JOIN fields ON part = parts.id"
        "  WHERE study = studies.id AND kind = 'table' AND restricted"
        ") OR EXISTS ("
        "  SELECT 1 FROM decisions WHERE decisions.accession = :study"
        "  AND coalesce(json_extract(record, '$.restricted'), json_extract(record, '$.quoting'))"
        "  NOTNULL))",
        {"study": accession},
    )
    return found.fetchone() is not None


def holds_any(db: Connection) -> bool:
    """Whether any table or text is restricted."""
    return db.execute(f"{_RESTRICTED_PARTS} LIMIT 1").fetchone() is not None


def drop_parts(db: Connection) -> None:
    """Remove every restricted table and text. Only for a copy of a store."""
    db.execute("PRAGMA foreign_keys = ON")
    db.execute(f"DELETE FROM parts WHERE id IN ({_RESTRICTED_PARTS})")


def erase_traces(db: Connection) -> None:
    """Remove the words and labels that the search index keeps of text that has gone."""
    db.execute("DELETE FROM search_labels WHERE NOT studies")
    db.execute("INSERT INTO search_text (search_text) VALUES ('optimize')")


def studies(db: Connection) -> set[str]:
    """The studies whose reasons could quote something restricted."""
    return {row[0] for row in db.execute("SELECT DISTINCT accession FROM withheld")}
