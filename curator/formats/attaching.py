"""A user's file of clinical data, as parts of a study."""

import re
from pathlib import Path

from msgspec import structs

from curator.formats.clinical import Attachment, joined
from curator.formats.joining import NoMatchError, find_join
from curator.formats.soft import series_tables
from curator.formats.source import MOST_FIELDS, check_cells, name_of, opened, read_whole
from curator.formats.tables import Table, plain, tables_in
from curator.model.errors import InputError
from curator.model.study import Part, Study

ATTACHED = "attached "


def is_from(part: str, file: Path, sheet: str = "") -> bool:
    """Whether a part was attached from a file of this name, in any format, or from its sheet."""
    name, _, held_sheet = part.partition("/")
    return name == _part_name(name_of(file)) and (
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
    for table in _tables(file, sheet):
        check_cells(len(table.rows), len(table.header), table.source, most_columns=MOST_FIELDS)
        try:
            if not table.rows:
                raise NoMatchError(table.source, "the table has a header but no rows")
            join = find_join(table, study, on, to)
        except NoMatchError as miss:
            misses.append((table.sheet, miss))
            continue
        name = _part_name(table.source) + (f"/{table.sheet}" if table.sheet else "")
        part, how = joined(table, join, study, name, taken, skip_duplicates=skip_duplicates)
        fields = [structs.replace(field, restricted=restricted) for field in part.fields]
        attached.append(
            (structs.replace(part, fields=fields), structs.replace(how, restricted=restricted))
        )
        taken.update(how.fields)
    if not attached:
        raise next((miss for _, miss in misses if "--on" in miss.cause), misses[0][1])
    part, how = attached[-1]
    left_out = [f"{name}: {miss.cause}" for name, miss in misses]
    attached[-1] = part, structs.replace(how, sheets_left_out=left_out)
    return attached


def _tables(file: Path, sheet: str) -> list[Table]:
    with opened(file) as stream:
        if not stream.head.startswith(b"^"):
            return tables_in(read_whole(stream, name_of(file)), name_of(file), sheet=sheet)
        tables = series_tables(stream, name_of(file))
    if chosen := [table for table in tables if plain(sheet) in ("", plain(table.sheet))]:
        return chosen
    raise InputError(name_of(file), f"its series has no {sheet or 'table'}")
