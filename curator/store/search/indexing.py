"""Writing the search index, and looking things up in it."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection

from msgspec import structs
from msgspec.json import Decoder, encode

from curator.model.search import JUDGED_KINDS, Document, Entry, Labels
from curator.store.records import to_json

_Ids = dict[tuple[str, str], int]  # by a label's kind and value
_DOCUMENT = Decoder(Document)
_ADD_POINTS = """
UPDATE standings
SET promise = promise + :sign * (SELECT points FROM search_leanings WHERE study = standings.study)
WHERE +state IN ('new', 'started') AND study IN (SELECT study FROM search_leanings {only})
"""
_ENOUGH_STUDIES = 300  # to say how common a word is, to about 6%
_ENOUGH_DEFINITIONS = 100  # to say what an abbreviation means


def computed_from(db: Connection, study: int) -> str:
    rows = db.execute("SELECT computed_from FROM search_documents WHERE study = ?", [study])
    return str(next(rows, [""])[0])


def documents(db: Connection, studies: Iterable[int]) -> Iterator[tuple[int, Document]]:
    rows = db.execute(
        "SELECT study, document FROM json_each(?) CROSS JOIN search_documents ON study = value",
        [to_json(list(studies))],
    )
    return ((study, _DOCUMENT.decode(zlib.decompress(packed))) for study, packed in rows)


def put_document(db: Connection, study: int, basis: str, document: Document) -> None:
    old = dict(documents(db, [study])).get(study)
    if old != document:
        write = "INSERT INTO search_text (search_text, rowid, title, prose, fields) VALUES"
        if old:
            db.execute(f"{write} ('delete', ?, ?, ?, ?)", [study, *structs.astuple(old)])
        db.execute(f"{write} (NULL, ?, ?, ?, ?)", [study, *structs.astuple(document)])
    packed = zlib.compress(encode(document))
    db.execute("REPLACE INTO search_documents VALUES (?, ?, ?)", [study, basis, packed])


def size(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(study), 0) FROM search_documents").fetchone()[0])


def holds(db: Connection, expression: str) -> bool:
    return bool(db.execute("SELECT 1 FROM search_text(?) LIMIT 1", [expression]).fetchone())


def share_with(db: Connection, expression: str, studies: int) -> float:
    """The share of all `studies` that match; for a common word, estimated from the first ones."""
    found, last = db.execute(
        "SELECT count(*), max(rowid) FROM (SELECT rowid FROM search_text(?) LIMIT ?)",
        [expression, _ENOUGH_STUDIES],
    ).fetchone()
    return float(found / (last if found == _ENOUGH_STUDIES else max(studies, 1)))


def put_entry(db: Connection, study: int, basis: str, entry: Entry) -> None:
    """Store a study's text and abbreviations. `basis` is a digest of what they rest on."""
    put_document(db, study, basis, entry.document)
    db.execute("DELETE FROM search_abbreviations WHERE study = ?", [study])
    rows = [(study, *row) for row in entry.abbreviations]
    db.executemany("REPLACE INTO search_abbreviations VALUES (?, ?, ?, ?)", rows)


def meanings_of(db: Connection, short: str) -> list[tuple[str, str]]:
    """The gist and phrase that each of the first studies to define it gives an abbreviation."""
    return db.execute(
        "SELECT gist, phrase FROM search_abbreviations WHERE short = ? LIMIT ?",
        [short, _ENOUGH_DEFINITIONS],
    ).fetchall()


def abbreviations_of(db: Connection, gist: str) -> list[str]:
    rows = db.execute(
        "SELECT short FROM search_abbreviations WHERE gist = ? LIMIT ?", [gist, _ENOUGH_DEFINITIONS]
    )
    return sorted({row[0] for row in rows})


def label_values(db: Connection, kind: str) -> list[str]:
    rows = db.execute("SELECT value FROM search_labels WHERE kind = ? AND studies", [kind])
    return [row[0] for row in rows]


def put_labels(db: Connection, study: int, labels: Labels, groups: Mapping[Labels, int]) -> None:
    """Replace a study's labels. `groups` counts its patients who have each set of them."""
    ids = _replace_labels(db, study, _held_labels(db, study), labels)
    db.execute("DELETE FROM search_groups WHERE study = ?", [study])
    rows = [(study, str(sorted(map(ids.__getitem__, group))), n) for group, n in groups.items()]
    db.executemany("INSERT INTO search_groups VALUES (?, ?, ?)", rows)


def put_judged_labels(db: Connection, study: int, labels: Labels) -> None:
    """Replace those of a study's labels that are of the `JUDGED_KINDS`."""
    only = f"AND +kind IN {JUDGED_KINDS}"
    _replace_labels(db, study, _held_labels(db, study, only), labels)


def _held_labels(db: Connection, study: int, only: str = "") -> _Ids:
    rows = db.execute(
        "SELECT kind, value, id FROM search_labelled JOIN search_labels ON id = label"
        f" WHERE study = ? {only}",
        [study],
    )
    return {(kind, value): id_ for kind, value, id_ in rows}


def _replace_labels(db: Connection, study: int, held: _Ids, labels: Labels) -> _Ids:
    """Write only the difference, and give the id of every label."""
    gone = [(study, held[label]) for label in held.keys() - labels]
    db.executemany("DELETE FROM search_labelled WHERE study = ? AND label = ?", gone)
    new = {label: _label_id(db, label) for label in sorted(labels - held.keys())}
    db.executemany("INSERT INTO search_labelled VALUES (?, ?)", [(study, n) for n in new.values()])
    return held | new


def _label_id(db: Connection, label: tuple[str, str]) -> int:
    known = db.execute("SELECT id FROM search_labels WHERE kind = ? AND value = ?", label)
    if row := known.fetchone():
        return int(row[0])
    return db.execute("INSERT INTO search_labels (kind, value) VALUES (?, ?)", label).lastrowid or 0


def add_points(db: Connection, study: int) -> None:
    """Add a study's learnt points to its entry in the queue, which has just been rewritten."""
    db.execute(_ADD_POINTS.format(only="WHERE study = :study"), {"sign": 1, "study": study})


def put_points(db: Connection, points: Mapping[int, int]) -> None:
    """Replace the learnt points by which studies move in the queue."""
    db.execute(_ADD_POINTS.format(only=""), {"sign": -1})
    db.execute("DELETE FROM search_leanings")
    db.executemany("INSERT INTO search_leanings VALUES (?, ?)", points.items())
    db.execute(_ADD_POINTS.format(only=""), {"sign": 1})
