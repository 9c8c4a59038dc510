"""Finding, counting and ordering the studies that meet a condition. Studies are given by id."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from curator.model.review import QueueEntry
from curator.model.search import EVERYTHING, All, Condition, Label, Not, Text, conjuncts
from curator.store.derived import queue
from curator.store.records import to_json
from curator.store.search.conditions import Statement

NO_LIMIT = -1
_FEW = 3000  # so many studies are quicker to sort than to look for along the queue
_MANY = 100_000


def by_promise(
    db: Connection, condition: Condition, offset: int = 0, limit: int = NO_LIMIT
) -> list[int]:
    sql = Statement(db)
    chosen = _chosen(sql, condition, _MANY if limit == NO_LIMIT else _FEW)
    order = f"ORDER BY promise DESC, study LIMIT {limit:d} OFFSET {offset:d}"
    return [row[0] for row in sql.rows(f"SELECT study FROM {chosen} {order}")]


def by_rank(
    db: Connection, expression: str, condition: Condition, limit: int, most: int = NO_LIMIT
) -> list[int]:
    """Rank the first `most` studies that match an FTS5 expression and meet a condition."""
    sql, matches = _matches(db, expression, condition)
    # With a bare `rank`, FTS5 would itself score and sort every match, wanted or not.
    scored = f"SELECT rowid AS study, +rank AS score {matches} LIMIT {most:d}"
    rows = sql.rows(f"SELECT study FROM ({scored}) ORDER BY score, study LIMIT {limit:d}")
    return [row[0] for row in rows]


def count_matches(
    db: Connection, expression: str, condition: Condition, most: int = NO_LIMIT
) -> int:
    """How many studies match an expression and meet a condition, counted up to `most`."""
    sql, matches = _matches(db, expression, condition)
    return int(sql.rows(f"SELECT count(*) FROM (SELECT 1 {matches} LIMIT {most:d})")[0][0])


def count(db: Connection, condition: Condition) -> int:
    sql = Statement(db)
    match condition:
        case All(()):
            return sum(queue.state_counts(db).values())
        case Text(expression):
            return count_matches(db, expression, EVERYTHING)
        case Not(part):
            return count(db, EVERYTHING) - count(db, part)
        case Label(kind, values) if len(values) == 1 or kind in ("state", "date"):
            counts = f"SELECT studies FROM search_labels WHERE id IN {sql.labels(condition)}"
            return sum(studies for (studies,) in sql.rows(counts))
    return int(sql.rows(f"SELECT count(*) FROM {_chosen(sql, condition, _MANY)}")[0][0])


def among(db: Connection, studies: Iterable[int], condition: Condition) -> set[int]:
    sql = Statement(db)
    given = f"json_each({sql.bind(to_json(list(studies)))}) AS given"
    chosen = f"{given} CROSS JOIN standings ON study = given.value WHERE {sql.test(condition)}"
    return {row[0] for row in sql.rows(f"SELECT study FROM {chosen}")}


def facets(db: Connection, condition: Condition, kinds: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each kind of label, how many of the studies have each value; the commonest first."""
    sql = Statement(db)
    counts = "SELECT id AS label, studies AS n FROM search_labels WHERE studies"
    if condition != EVERYTHING:
        found = sql.each(by_promise(db, condition))
        counts = (
            f"SELECT label, count(*) AS n FROM search_labelled WHERE study IN {found} GROUP BY 1"
        )
    rows = sql.rows(
        f"SELECT kind, value, n FROM ({counts}) JOIN search_labels ON id = label"
        f" WHERE kind IN {sql.each(kinds)} ORDER BY n DESC, value"
    )
    return {facet: {value: n for kind, value, n in rows if kind == facet} for facet in kinds}


def lines(db: Connection, studies: Iterable[int]) -> list[QueueEntry]:
    rows = db.execute(
        f"SELECT {queue.COLUMNS} FROM json_each(?) CROSS JOIN standings ON study = value",
        [to_json(list(studies))],
    )
    return [queue.from_row(row) for row in rows]


def _matches(db: Connection, expression: str, condition: Condition) -> tuple[Statement, str]:
    sql = Statement(db, study="search_text.rowid")
    return sql, f"FROM search_text({sql.bind(expression)}) WHERE {sql.test(condition)}"


def _chosen(sql: Statement, condition: Condition, few: int) -> str:
    """A FROM and WHERE clause that starts from the rarest part, if under `few` studies meet it."""
    parts = conjuncts(condition)
    rarest = None
    for part in parts:
        in_order = isinstance(part, Label) and part.kind == "state"  # it has the queue's own index
        if not in_order and (listing := sql.listing(part)):
            ((found,),) = sql.rows(f"SELECT count(*) FROM ({listing} LIMIT {few:d})")
            if found < few:
                rarest, few = part, found
    rarest = rarest or next((part for part in parts if isinstance(part, Text)), None)
    rest = sql.test(All(tuple(part for part in parts if part is not rarest)))
    if rarest is None:
        return f"standings WHERE {rest}"
    return f"standings NOT INDEXED WHERE study IN ({sql.listing(rarest)}) AND {rest}"
