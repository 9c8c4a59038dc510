"""Finding studies."""

from sqlite3 import Connection

from curator.model.review import Standing
from curator.store import standings

_FILTERS = {
    "state": "state = ?",
    "flagged": "flagged = (? = 'yes')",
    "verdict": "? IN (SELECT key || '=' || value FROM json_each(verdicts))",
}


def page(db: Connection, query: str, offset: int, limit: int) -> list[Standing]:
    conditions, values = ["1"], []
    for word in query.lower().split():
        name, _, value = word.partition(":")
        conditions.append(_FILTERS.get(name, "instr(lower(accession || ' ' || title), ?)"))
        values.append(value if name in _FILTERS else word)
    rows = db.execute(
        f"SELECT {standings.COLUMNS} FROM standings WHERE {' AND '.join(conditions)}"
        " ORDER BY promise DESC, study LIMIT ? OFFSET ?",
        [*values, limit, offset],
    )
    return [standings.from_row(row) for row in rows]
