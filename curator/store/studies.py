"""Studies, as the parts that files brought."""

from collections.abc import Collection
from sqlite3 import Connection

from msgspec import Struct, structs
from msgspec.json import Decoder, decode

from curator.model.collected.paper import Paper
from curator.model.errors import NotFoundError
from curator.model.report import Change
from curator.model.restricted.locking import unlocked
from curator.model.study import About, Field, Part, Passage, Study
from curator.store.curation import decisions, precedents
from curator.store.derived import pending
from curator.store.records import now, to_json

_ABOUT = Decoder(About)


class Source(Struct, frozen=True):
    """Where a stored part came from."""

    name: str
    kind: str
    source: str
    checksum: str
    stored: str


def find(db: Connection, accession: str) -> int | None:
    row = db.execute("SELECT id FROM studies WHERE accession = ?", [accession]).fetchone()
    return row[0] if row else None


def id_of(db: Connection, accession: str) -> int:
    if (study := find(db, accession)) is None:
        raise NotFoundError(
            f"{accession} is not in this project; `curator add {accession}` would fetch it"
        )
    return study


def accessions(db: Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT accession FROM studies ORDER BY accession")]


def named(db: Connection, ids: Collection[int]) -> set[str]:
    """The accessions of the studies with these ids."""
    chosen = "SELECT accession FROM json_each(?) CROSS JOIN studies ON studies.id = value"
    return {row[0] for row in db.execute(chosen, [to_json(list(ids))])} if ids else set()


def put_part(db: Connection, part: Part) -> Change:
    """Store a part in place of the one of the same name."""
    study, checksum = find(db, part.accession), part.checksum
    change: Change = "added" if study is None else "updated"
    if study is None:
        study = db.execute("INSERT INTO studies VALUES (NULL, ?)", [part.accession]).lastrowid
    else:
        old = db.execute(
            "SELECT checksum FROM parts WHERE study = ? AND name = ?", [study, part.name]
        ).fetchone()
        if old == (checksum,):
            return "unchanged"
        db.execute("DELETE FROM parts WHERE study = ? AND name = ?", [study, part.name])
    row = [study, part.name, part.kind, part.source, checksum, now()]
    part_id = db.execute(
        "INSERT INTO parts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        [*row, to_json(part.about), to_json(part.samples)],
    ).lastrowid
    db.executemany(
        "INSERT INTO fields VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(part_id, *_field_row(field)) for field in part.fields],
    )
    db.executemany(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
        [(part_id, *structs.astuple(passage)) for passage in part.passages],
    )
    if part.paper:
        db.execute("INSERT INTO papers VALUES (?, ?)", [part_id, to_json(part.paper)])
    pending.mark(db, [part.accession])
    precedents.drop_common(db, (field.key for field in part.fields))
    unlock_decisions(db, part.accession)
    return change


def unlock_decisions(db: Connection, accession: str) -> None:
    """Open the colleagues' locked decisions that the study's tables can open."""
    if (waiting := decisions.locked(db, accession)) and find(db, accession):
        study = load(db, accession)
        for opened in filter(None, (unlocked(decision, study) for decision in waiting)):
            decisions.replace_locked(db, opened)


def _field_row(field: Field) -> tuple[object, ...]:
    described = (field.key, field.name, field.role, field.channel, field.unit, field.restricted)
    return (*described, to_json(field.values), to_json(field.codes))


def drop_part(db: Connection, accession: str, name: str) -> None:
    """Remove a part that another has made obsolete. A study must keep at least one."""
    study = id_of(db, accession)
    if db.execute("DELETE FROM parts WHERE study = ? AND name = ?", [study, name]).rowcount:
        pending.mark(db, [accession])


def parts(db: Connection, accession: str) -> list[Part]:
    rows = db.execute(
        "SELECT id, name, kind, source, about, samples FROM parts WHERE study = ? ORDER BY name",
        [id_of(db, accession)],
    ).fetchall()
    return [
        Part(accession, name, kind, source, passages=_passages(db, id_), paper=_paper(db, id_))
        if kind == "text"
        else Part(
            accession, name, kind, source, _ABOUT.decode(about), decode(samples), _fields(db, id_)
        )
        for id_, name, kind, source, about, samples in rows
    ]


def _fields(db: Connection, part: int) -> list[Field]:
    rows = db.execute(
        "SELECT key, name, role, distinct_values, codes, channel, unit, restricted"
        " FROM fields WHERE part = ? ORDER BY rowid",
        [part],
    )
    return [
        Field(key, name, role, decode(values), decode(codes), channel, unit, bool(restricted))
        for key, name, role, values, codes, channel, unit, restricted in rows
    ]


def _paper(db: Connection, part: int) -> Paper | None:
    row = db.execute("SELECT record FROM papers WHERE part = ?", [part]).fetchone()
    return decode(row[0], type=Paper) if row else None


def _passages(db: Connection, part: int) -> list[Passage]:
    rows = db.execute(
        "SELECT name, text, scope, restricted FROM passages WHERE part = ? ORDER BY rowid", [part]
    )
    return [Passage(name, text, scope, bool(restricted)) for name, text, scope, restricted in rows]


def samples_by_part(db: Connection, accession: str) -> dict[str, list[str]]:
    """The samples that each of a study's parts brings; empty for a study that is not stored."""
    rows = db.execute(
        "SELECT name, samples FROM parts JOIN studies ON studies.id = study"
        " WHERE accession = ? AND kind = 'samples'",
        [accession],
    )
    return {name: decode(samples) for name, samples in rows}


def load(db: Connection, accession: str) -> Study:
    return Study.of(parts(db, accession))


def checksums(db: Connection, accession: str) -> list[tuple[str, str]]:
    """The name and checksum of each of a study's parts."""
    return db.execute(
        "SELECT name, checksum FROM parts JOIN studies ON studies.id = study"
        " WHERE accession = ? ORDER BY name",
        [accession],
    ).fetchall()


def sources(db: Connection, accession: str) -> list[Source]:
    rows = db.execute(
        "SELECT name, kind, source, checksum, stored FROM parts WHERE study = ? ORDER BY name",
        [id_of(db, accession)],
    )
    return [Source(*row) for row in rows]
