"""Each study's cached row for each variable. `among` limits a call to some studies, by id."""

from collections.abc import Iterable
from sqlite3 import Connection

from msgspec.json import Decoder

from curator.model.coverage import COHORT, Coverage
from curator.store.records import to_json

Among = list[int] | None
_ROW = Decoder(Coverage)


def put(
    db: Connection, study: int, rows: Iterable[Coverage], open_texts: dict[str, list[str]]
) -> None:
    db.execute("DELETE FROM coverage WHERE study = ?", [study])
    _insert(db, study, rows, open_texts)


def put_judged(db: Connection, study: int, is_candidate: bool, cohorts: Coverage | None) -> None:
    """Change only what a study's rows owe to its verdicts."""
    db.execute("DELETE FROM coverage WHERE study = ? AND name = ?", [study, COHORT])
    db.execute(
        "UPDATE coverage SET is_candidate = :now,"
        " record = json_set(record, '$.is_candidate', json(iif(:now, 'true', 'false')))"
        " WHERE study = :study AND is_candidate != :now",
        {"study": study, "now": is_candidate},
    )
    if cohorts:
        _insert(db, study, [cohorts], {})


def _insert(
    db: Connection, study: int, rows: Iterable[Coverage], open_texts: dict[str, list[str]]
) -> None:
    db.executemany(
        "INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(study, row.column, row.is_candidate, row.state, row.confidence == "high"),
                to_json(texts) if (texts := open_texts.get(row.column)) else None,
                to_json(row),
            )
            for row in rows
        ],
    )


def names(db: Connection) -> list[str]:
    """The variables that any study has. It seeks from name to name, and reads no other row."""
    rows = db.execute(
        "WITH RECURSIVE found (name) AS (SELECT min(name) FROM coverage UNION ALL"
        " SELECT (SELECT min(name) FROM coverage WHERE name > found.name)"
        " FROM found WHERE name NOTNULL) SELECT name FROM found WHERE name NOTNULL"
    )
    return [row[0] for row in rows]


def counts(db: Connection, name: str, among: Among) -> dict[str, int]:
    """How many studies have the variable in each state."""
    sql = f"SELECT state, count(*) FROM coverage WHERE name = :name {_only(among)} GROUP BY state"
    return dict(db.execute(sql, {"name": name, "among": to_json(among)}))


def page(db: Connection, name: str, among: Among, offset: int, limit: int) -> list[Coverage]:
    """The studies that have the variable, candidates first, and then those that lack it."""
    given = {"name": name, "among": to_json(among), "offset": offset, "limit": limit}
    rows = db.execute(
        f"SELECT record FROM coverage WHERE name = :name {_only(among)}"
        " ORDER BY is_candidate DESC, study LIMIT :limit OFFSET :offset",
        given,
    )
    found = [_ROW.decode(row[0]) for row in rows]
    if len(found) == limit:
        return found
    given["offset"] = max(offset - sum(counts(db, name, among).values()), 0)
    given["limit"] = limit - len(found)  # SQLite takes any negative limit for none
    rows = db.execute(
        "SELECT accession, samples, step FROM standings WHERE NOT EXISTS"
        f" (SELECT 1 FROM coverage WHERE study = standings.study AND name = :name) {_only(among)}"
        " ORDER BY study LIMIT :limit OFFSET :offset",
        given,
    )
    return found + [
        Coverage(
            accession, name, "absent", 0, samples, reading=f"stops at {step}" * (name == COHORT)
        )
        for accession, samples, step in rows
    ]


def first_waiting(db: Connection, name: str, among: Among, start: int) -> int | None:
    """The first place in the list, from `start` on, of a study that waits for a curator."""
    rows = db.execute(
        f"SELECT state FROM coverage WHERE name = :name {_only(among)}"
        " ORDER BY is_candidate DESC, study LIMIT -1 OFFSET :start",
        {"name": name, "among": to_json(among), "start": start},
    )
    return next((at for at, (state,) in enumerate(rows, start) if state != "confirmed"), None)


def sure(db: Connection, name: str, among: Among) -> list[Coverage]:
    """The suggestions of high confidence."""
    sql = f"SELECT record FROM coverage WHERE name = :name AND is_sure {_only(among)}"
    return [_ROW.decode(row[0]) for row in db.execute(sql, {"name": name, "among": to_json(among)})]


def _only(among: Among) -> str:
    return "" if among is None else "AND +study IN (SELECT value FROM json_each(:among))"
