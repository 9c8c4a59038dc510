"""A manifest's tables as one SQLite file, with keys and full-text search, for Datasette."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from curator.export.manifest.tables import Table
from curator.model.manifest import FieldType, Resource

RESOURCE = Resource(
    name="sqlite",
    path="manifest.sqlite",
    description="The same tables as one SQLite database.",
    format="sqlite",
)
_TYPES: dict[FieldType, Callable[[Any], object]] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": int,
}
_REFERENCES = {"cohort": "cohorts", "accession": "studies"}
_SEARCHED = {
    "studies": ["accession", "title", "reason"],
    "cohorts": ["accession", "name", "title", "cancer", "disease", "regimens"],
    "mappings": ["column", "description", "evidence", "reason"],
}


def write(tables: dict[str, Table], path: Path) -> None:
    """Write the file. What is not stated is NULL, and truth values are 1 and 0."""
    from sqlite_utils import Database

    with closing(Database(path)) as db:
        db.execute("PRAGMA synchronous = OFF")  # the file is in a work folder until it is whole
        for table in sorted(tables.values(), key=_creation_order):
            types = {field.name: _TYPES[field.type] for field in table.fields}
            links = [
                (column, other, column)
                for column, other in _REFERENCES.items()
                if column in types and other in tables and other != table.name
            ]
            created = db.create_table(table.name, types, table.primary_key or None, links)
            with db.conn:
                _insert(db.conn, table)
            if searched := [name for name in _SEARCHED.get(table.name, ()) if name in types]:
                created.enable_fts(searched, tokenize="porter")
        db.index_foreign_keys()


def _insert(db: Connection, table: Table) -> None:
    """Most of the patients' columns are empty. They are left out, since NULL is slow to pass."""
    filled = [
        field for field in table.fields if not {"", None}.issuperset(table.columns[field.name])
    ]
    if filled:
        names = ", ".join('"' + field.name.replace('"', '""') + '"' for field in filled)
        columns = (_typed(table.columns[field.name], _TYPES[field.type]) for field in filled)
        insert = f"INSERT INTO {table.name} ({names}) VALUES ({', '.join('?' * len(filled))})"
        db.executemany(insert, zip(*columns, strict=True))


def _creation_order(table: Table) -> tuple[bool, bool]:
    """A table comes before those that refer to it."""
    return table.name != "studies", table.name != "cohorts"


def _typed(cells: list[Any], kind: Callable[[Any], object]) -> list[object]:
    values = {cell: None if cell in ("", None) else kind(cell) for cell in set(cells)}
    return [values[cell] for cell in cells]
