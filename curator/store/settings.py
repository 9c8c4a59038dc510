"""Named values that belong to the project as a whole."""

from sqlite3 import Connection


def get(db: Connection, name: str) -> str:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row[0] if row else ""


def put(db: Connection, name: str, value: str) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])
