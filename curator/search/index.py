"""What the search index holds of a study."""

from sqlite3 import Connection

from curator.model.review import Review


def index(db: Connection, study: int, review: Review) -> None:
    """Called inside the transaction that rewrites the standing of the study with this id."""
