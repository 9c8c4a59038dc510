"""A clinical table, joined to a study's samples, as a part of that study."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

from msgspec import Struct, structs

from curator.formats.characteristics import fold
from curator.formats.fields import characteristic_fields
from curator.formats.joining import SAMPLE_KEY, Join, NoMatchError, find_join, identifier
from curator.formats.tables import Table, plain, read_tables
from curator.model.errors import InputError
from curator.model.study import Field, Part, Study, table_key
from curator.model.text import listed

ATTACHED = "attached "
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Unmatched(Struct, frozen=True):
    line: int
    identifier: str
    reason: str


class Attachment(Struct, frozen=True):
    """How one table, or one sheet of a workbook, was joined."""

    name: str
    column: str
    field: str
    rows: int  # that matched
    samples: int  # that they annotate
    fields: list[str]
    unmatched_rows: list[Unmatched]
    unmatched_samples: list[str]
    restricted: bool = False


def is_from(part: str, file: str, sheet: str = "") -> bool:
    """Whether a part was attached from a file of this name, in any format, or from its sheet."""
    name, _, held_sheet = part.partition("/")
    return name == _part_name(file) and (
        not (sheet and held_sheet) or plain(sheet) == plain(held_sheet)
    )


def _part_name(file: str) -> str:
    return ATTACHED + re.sub(r"(\.(csv|tsv|txt|xls[xmb]?|ods))?(\.gz)?$", "", file, flags=re.I)


def attach_file(
    file: Path,
    study: Study,
    *,
    on: str = "",
    to: str = "",
    sheet: str = "",
    restricted: bool = True,
    skip_duplicates: bool = False,
) -> list[tuple[Part, Attachment]]:
    """A part for the table in `file`, or for each sheet that is about the study's samples."""
    attached, misses = [], []
    taken = set(study.fields)
    for table in read_tables(file, sheet=sheet):
        try:
            join = find_join(table, study, on, to)
        except NoMatchError as miss:
            misses.append(miss)
            continue
        name = _part_name(file.name) + (f"/{table.sheet}" if table.sheet else "")
        part, how = joined(table, join, study, name, taken, skip_duplicates=skip_duplicates)
        fields = [structs.replace(field, restricted=restricted) for field in part.fields]
        attached.append(
            (structs.replace(part, fields=fields), structs.replace(how, restricted=restricted))
        )
        taken.update(how.fields)
    if not attached:
        raise misses[0]
    return attached


def joined(
    table: Table,
    join: Join,
    study: Study,
    name: str,
    taken: Container[str] = (),
    *,
    skip_duplicates: bool = False,
) -> tuple[Part, Attachment]:
    """The table's columns as fields of the samples that it matches, under keys not `taken`."""
    if re.fullmatch(r"gsm\d+", identifier(table.header[join.column])) or _is_value(
        table, join, study
    ):
        raise InputError(table.source, "the table has no header row: it starts with an identifier")
    columns = _block(table, join.column)
    repeated = _contradictory_rows(table, join, columns)
    if repeated and not skip_duplicates:
        examples = (f"{table.rows[row][join.column]} (line {table.lines[row]})" for row in repeated)
        cause = f"different rows are about the same sample or patient: {listed(examples, 6)}"
        raise InputError(table.source, f"{cause}; mend them, or use --skip-duplicates")
    matched = {row: samples for row, samples in join.samples.items() if row not in repeated}
    row_of = dict(sorted((sample, row) for row, samples in matched.items() for sample in samples))
    if not row_of:
        raise InputError(table.source, "every row that matches is contradicted by another")

    fields: dict[str, Field] = {}
    if join.field == SAMPLE_KEY:
        columns.remove(join.column)
    for field in _fields(table, columns, [table.rows[row] for row in row_of.values()]):
        if any(field.values):
            key = table_key(field.key, fields, taken)
            fields[key] = structs.replace(field, key=key, role="table")
    samples = [study.samples[sample] for sample in row_of]
    unmatched = [
        Unmatched(table.lines[row], cells[join.column], reason)
        for row, cells in enumerate(table.rows)
        if row not in matched and any(cells[column] for column in (join.column, *columns))
        for reason in ["repeated" if row in repeated else "no such sample or patient"]
    ]
    left = [sample for place, sample in enumerate(study.samples) if place not in row_of]
    counts = len(matched), len(samples)
    return (
        Part(
            study.accession, name, "table", table.source, samples=samples, fields=[*fields.values()]
        ),
        Attachment(
            name, table.heading(join.column), join.field, *counts, [*fields], unmatched, left
        ),
    )


def _is_value(table: Table, join: Join, study: Study) -> bool:
    """Whether the joined column's heading is itself one of the study's identifiers."""
    values = study.samples if join.field == SAMPLE_KEY else study.fields[join.field].values
    heading = identifier(table.header[join.column])
    return bool(heading) and heading in map(identifier, values)


def _block(table: Table, key: int) -> list[int]:
    """All columns; but of tables laid side by side, each under the same key, only this one's."""
    heading = plain(table.header[key])
    starts = [
        place
        for place, name in enumerate(table.header)
        if heading and plain(name) == heading
        if place == key or table.column(place) != table.column(key)
    ]
    if len(starts) < 2:
        return list(range(len(table.header)))
    offset = starts[0]  # of the key within each table
    end = next((place - offset for place in starts if place > key), len(table.header))
    return list(range(key - offset, end))


def _contradictory_rows(table: Table, join: Join, columns: list[int]) -> dict[int, None]:
    """Rows that share a sample with a row that says something else."""
    rows_of: dict[int, list[int]] = {}
    for row, samples in join.samples.items():
        for sample in samples:
            rows_of.setdefault(sample, []).append(row)
    return dict.fromkeys(
        row
        for rows in rows_of.values()
        if len(rows) > 1 and len({tuple(table.rows[r][c] for c in columns) for r in rows}) > 1
        for row in rows
    )


def _fields(table: Table, columns: list[int], rows: list[list[str]]) -> Iterator[Field]:
    copied = [place for place in columns if table.header[place].startswith("characteristics_ch1")]
    yield from characteristic_fields([[r[c] for c in copied if r[c]] for r in rows], channel=1)
    for place in columns:
        if place not in copied:
            heading = table.header[place] or table.heading(place)
            meaning = table.meanings.get(heading, "")
            name = f"{heading} ({meaning})" if plain(meaning) not in plain(heading) else heading
            yield Field.of(fold(heading), _with_points([row[place] for row in rows]), name=name)


def _with_points(cells: list[str]) -> list[str]:
    """Decimal commas as points, in a column of numbers where they can mean nothing else."""
    numbers = {cell for cell in cells if any(map(str.isdigit, cell))}
    commas = set(filter(_DECIMAL_COMMA.fullmatch, numbers))
    are_numbers = all(cell.lstrip("+-").isdigit() for cell in numbers - commas)
    if not are_numbers or all(map(_GROUPED_THOUSANDS.fullmatch, commas)):
        return cells
    return [cell.replace(",", ".") if cell in commas else cell for cell in cells]
