"""Overlaps between studies, and the index that finds pairs worth comparing."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection

from msgspec.json import Decoder

from curator.model.overlap import Overlap
from curator.store.records import to_json

_OVERLAP = Decoder(Overlap)


def add_clues(db: Connection, study: int, clues: Collection[int]) -> None:
    """Index a study's clues. Outdated ones stay: they cost a comparison, and make no overlap."""
    db.execute(
        "INSERT OR IGNORE INTO clues SELECT value, ? FROM json_each(?)",
        [study, to_json(list(clues))],
    )


def holders(db: Connection, clues: Collection[int]) -> list[tuple[int, int]]:
    """Each of these clues with the id of each study that has it."""
    found = "SELECT clue, study FROM json_each(?) CROSS JOIN clues ON clue = value"
    return db.execute(found, [to_json(list(clues))]).fetchall()


def replace(db: Connection, accession: str, overlaps: Iterable[Overlap]) -> None:
    """Replace the overlaps that a study's annotations show. Those found by expression stay."""
    db.execute(
        "DELETE FROM overlaps WHERE (a = ? OR b = ?) AND kind != 'expression'", [accession] * 2
    )
    rows = [(overlap.a, overlap.b, overlap.kind, to_json(overlap)) for overlap in overlaps]
    db.executemany("INSERT INTO overlaps VALUES (?, ?, ?, ?)", rows)


def put_by_expression(db: Connection, overlap: Overlap) -> None:
    row = [overlap.a, overlap.b, to_json(overlap)]
    db.execute("REPLACE INTO overlaps VALUES (?, ?, 'expression', ?)", row)


def relatives(db: Connection, accession: str) -> set[str]:
    """The studies with which an overlap was found or judged."""
    rows = db.execute(
        "SELECT accession FROM studies WHERE accession IN ("
        "  SELECT b FROM overlaps WHERE a = :study UNION SELECT a FROM overlaps WHERE b = :study"
        "  UNION SELECT subject FROM decisions WHERE accession = :study AND topic = 'overlap'"
        "  UNION SELECT accession FROM decisions WHERE subject = :study AND topic = 'overlap')",
        {"study": accession},
    )
    return {row[0] for row in rows}


def cohorts_near(db: Connection, accessions: Iterable[str]) -> set[str]:
    """The relatives of these studies in which a curator has ever defined a cohort."""
    near = {other for accession in accessions for other in relatives(db, accession)}
    rows = db.execute(
        "SELECT accession FROM decisions"
        " WHERE topic = 'cohort' AND accession IN (SELECT value FROM json_each(?))",
        [to_json(list(near))],
    )
    return {row[0] for row in rows}


def load(db: Connection, accession: str | None = None) -> list[Overlap]:
    """One study's overlaps, or all."""
    chosen = "WHERE a = :study OR b = :study" if accession else ""
    rows = db.execute(
        f"SELECT record FROM overlaps {chosen} ORDER BY a, b, kind DESC", {"study": accession}
    )
    return [_OVERLAP.decode(row[0]) for row in rows]
