"""Each study's row in the queue (the table `standings`), and the counts over them."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from msgspec import structs
from msgspec.json import decode

from curator.model.review import QueueEntry, Step
from curator.store.records import to_json

_NAMES = QueueEntry.__struct_fields__
COLUMNS = ", ".join(f"standings.{name}" for name in _NAMES)
_INSERT = (
    f"INSERT INTO standings (study, step, result, {', '.join(_NAMES)})"
    f" VALUES (?, ?, ?{', ?' * len(_NAMES)})"
)


def put(db: Connection, study: int, entry: QueueEntry, stop: Step) -> None:
    cells = structs.asdict(entry) | {"verdicts": to_json(entry.verdicts)}
    db.execute("DELETE FROM standings WHERE study = ?", [study])
    db.execute(_INSERT, [study, stop.name, stop.result, *cells.values()])


def from_row(row: Iterable[Any]) -> QueueEntry:
    """The entry in a row of `COLUMNS`."""
    cells = dict(zip(_NAMES, row, strict=True))
    cells |= {"verdicts": decode(cells["verdicts"]), "flagged": bool(cells["flagged"])}
    return QueueEntry(**cells)


def in_state(db: Connection, *states: str) -> list[str]:
    rows = db.execute(
        "SELECT accession FROM standings WHERE state IN (SELECT value FROM json_each(?))",
        [to_json(states)],
    )
    return sorted(row[0] for row in rows)


def tallies(db: Connection) -> dict[tuple[str, str], int]:
    """How many studies leave the funnel at each step, with each result."""
    rows = db.execute("SELECT step, result, sum(studies) FROM tallies GROUP BY step, result")
    return {(step, result): studies for step, result, studies in rows}


def state_counts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT state, sum(studies) FROM tallies WHERE studies GROUP BY state"))
