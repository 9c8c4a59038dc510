"""Recorded searches, and what is needed to resume or repeat one."""

import re
from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal

from msgspec import Struct
from msgspec.json import decode
from msgspec.structs import replace

from curator.model.collected.harvest import Fetched, Hits, Stamp
from curator.model.protocol import Filters
from curator.model.report import Change, Failure
from curator.store import studies
from curator.store.records import now, to_checked_json, to_json

Outcome = Change | Literal["waiting", "left out", "failed"]
RESUME_WITHIN_DAYS = 7  # a study that was settled longer ago may have changed since


class Hit(Struct, frozen=True):
    accession: str
    outcome: Outcome  # "left out": its own files contradict the filters, so it was not stored
    reason: str = ""


class Search(Struct, frozen=True):
    """One search of one archive. If `error` is set, it failed, and its hits are unknown."""

    archive: str
    query: str
    filters: Filters
    date: str  # UTC, in ISO 8601
    finished: bool
    error: str
    warnings: list[str]
    hits: list[Hit]

    @property
    def accessions(self) -> list[str]:
        return [hit.accession for hit in self.hits]

    @property
    def failures(self) -> list[Failure]:
        return [Failure(hit.accession, hit.reason) for hit in self.hits if hit.outcome == "failed"]


def begin(
    db: Connection, archive: str, query: str, filters: Filters, hits: Hits, error: str = ""
) -> int:
    """Record a search. It takes the place of an interrupted one like it, and keeps its work."""
    asked = [archive, query, to_checked_json(filters)]
    search = db.execute(
        "INSERT INTO searches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        [*asked, now(), now() if error else None, error, to_json(hits.warnings)],
    ).fetchall()[0][0]
    db.executemany(
        "INSERT INTO search_hits (search, accession) VALUES (?, ?)",
        [(search, accession) for accession in hits.accessions],
    )
    if not error:
        interrupted = (
            "SELECT id FROM searches"
            " WHERE (archive, query, filters) = (?, ?, ?) AND finished IS NULL AND id < ?"
        )
        db.execute(
            "REPLACE INTO search_hits SELECT new.search, accession, old.outcome, old.reason,"
            " old.settled FROM search_hits old JOIN search_hits new USING (accession)"
            f" WHERE old.search IN ({interrupted}) AND new.search = ? AND old.outcome != 'failed'"
            " AND julianday('now') - julianday(old.settled) < ?",
            [*asked, search, search, RESUME_WITHIN_DAYS],
        )
        db.execute(f"DELETE FROM searches WHERE id IN ({interrupted})", [*asked, search])
    return int(search)


def settle(db: Connection, search: int, hit: Hit) -> None:
    db.execute(
        "UPDATE search_hits SET outcome = ?, reason = ?, settled = ?"
        " WHERE search = ? AND accession = ?",
        [hit.outcome, hit.reason, now(), search, hit.accession],
    )


def finish(db: Connection, searches: Iterable[int]) -> None:
    db.executemany("UPDATE searches SET finished = ? WHERE id = ?", [(now(), s) for s in searches])


def hits_of(db: Connection, search: int) -> list[Hit]:
    rows = db.execute(
        "SELECT accession, outcome, reason FROM search_hits WHERE search = ?"
        " ORDER BY length(accession), accession",
        [search],
    )
    return [Hit(*row) for row in rows]


def searches(db: Connection) -> list[Search]:
    """Oldest first."""
    rows = db.execute(
        "SELECT id, archive, query, filters, date, finished, error, warnings"
        " FROM searches ORDER BY id"
    ).fetchall()
    return [
        Search(
            archive,
            query,
            decode(filters, type=Filters),
            date,
            finished is not None,
            error,
            decode(warnings),
            hits_of(db, search),
        )
        for search, archive, query, filters, date, finished, error, warnings in rows
    ]


def no_longer_found(db: Connection, search: int) -> list[str]:
    """The stored studies that an earlier run of this search found, and this run did not."""
    rows = db.execute(
        "SELECT accession FROM searches new JOIN searches old USING (archive, query, filters)"
        " JOIN search_hits ON search = old.id JOIN studies USING (accession)"
        " WHERE new.id = :search AND new.error = ''"
        " EXCEPT SELECT accession FROM search_hits WHERE search = :search",
        {"search": search},
    )
    return [row[0] for row in rows]


def stamps(db: Connection, accessions: Iterable[str]) -> dict[str, Stamp]:
    """The stamps of the studies that were fetched before.

    If a study is no longer stored as it was fetched, its stamp matches nothing in the archive.
    """
    fetched = "json_each(checksums) LEFT JOIN parts ON parts.study = harvested.study AND name = key"
    rows = db.execute(
        "SELECT accession, stamp,"
        f" EXISTS (SELECT 1 FROM {fetched} WHERE value IS NOT checksum),"
        f" EXISTS (SELECT 1 FROM {fetched} WHERE kind = 'table')"
        " FROM harvested JOIN studies ON studies.id = harvested.study"
        " WHERE accession IN (SELECT value FROM json_each(?))",
        [to_json(list(accessions))],
    )
    return {
        accession: replace(
            Stamp() if is_altered else decode(stamp, type=Stamp), has_tables=bool(has_tables)
        )
        for accession, stamp, is_altered, has_tables in rows
    }


def put_stamp(db: Connection, fetched: Fetched) -> bool:
    """Note a study whose parts were just stored, and drop those that the archive no longer has.

    These are the samples and tables that an earlier fetch brought, and any whole platform of a
    series that came from an older file. Gives whether there were any.
    """
    study = studies.id_of(db, fetched.accession)
    row = db.execute("SELECT checksums FROM harvested WHERE study = ?", [study]).fetchone()
    earlier, names = decode(row[0]) if row else {}, {part.name for part in fetched.parts}
    stored = studies.sources(db, fetched.accession)
    gone = [
        part.name
        for part in stored
        if part.kind in ("samples", "table")
        and part.name not in names
        and (part.name in earlier or re.fullmatch(r"GPL\d+", part.name))
    ]
    for name in gone:
        studies.drop_part(db, fetched.accession, name)
    checksums = {part.name: part.checksum for part in stored if part.name in names}
    db.execute(
        "REPLACE INTO harvested VALUES (?, ?, ?)",
        [study, to_json(fetched.stamp), to_json(checksums)],
    )
    return bool(gone)
