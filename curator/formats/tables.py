"""Tables as people save them: CSV, TSV or a workbook, with titles, notes and empty rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from pathlib import Path

from curator.formats.source import delimited, document, opened, read_whole
from curator.model.errors import InputError
from curator.model.text import listed

Line = tuple[int, list[str]]
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 50  # rows that hold anything


@dataclass(frozen=True)
class Table:
    """Trimmed text. Every row is as long as the header; `lines` are their numbers in the file."""

    source: str
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    sheet: str = ""
    separator: str = ""  # empty for a workbook

    def find(self, *names: str) -> int | None:
        """The place of the first of these columns, whatever its case, spaces or punctuation."""
        headings = [plain(heading) for heading in self.header]
        for name in map(plain, names):
            if headings.count(name) > 1:
                raise InputError(self.source, f"two columns are named {name}")
            if name in headings:
                return headings.index(name)
        return None

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows]


def plain(heading: str) -> str:
    """A heading as it is compared."""
    return re.sub(r"[\W_]", "", heading.casefold())


def read_table(path: Path, *, expected: Collection[str] = (), sheet: str = "") -> Table:
    """The table in a file, or in a workbook's named sheet, else the first with `expected`.

    The header is the first row with most of the `expected` names, of which it needs one. With
    none given, it is the first row as wide as the table.
    """
    tables = read_tables(path, expected=expected, sheet=sheet)
    return max(tables, key=lambda table: _found(table.header, expected))


def read_tables(path: Path, *, expected: Collection[str] = (), sheet: str = "") -> list[Table]:
    """As `read_table`, with a table for each sheet that has one."""
    source = path.name
    with opened(path) as stream:
        data = read_whole(stream, source)
    if data.startswith(_WORKBOOK):
        sheets = _sheets(data, source, sheet)
        tables = [_table(lines, source, expected, name, "") for name, lines in sheets]
    else:
        text = document(data, source)
        separator = _separator(text, source)
        tables = [_table(list(delimited(text, source, separator)), source, expected, "", separator)]
    if found := [table for table in tables if table]:
        return found
    wanted = f"no row names any of the columns {listed(expected, 8)}"
    raise InputError(source, wanted if expected else "it holds no table")


def _found(cells: list[str], expected: Collection[str]) -> int:
    return len({plain(cell) for cell in cells} & {plain(name) for name in expected})


def _separator(text: str, source: str) -> str:
    """The one that cuts the most rows into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        lines = islice(delimited(text[: 2**20], source, separator), 2 * _HEADER_WITHIN)
        widths = Counter(len(cells) for _, cells in lines if len(cells) > 1)
        return max(((rows, separator != ",") for rows in widths.values()), default=(0, 0))

    return max(_SEPARATORS, key=regularity)


def _sheets(data: bytes, source: str, wanted: str) -> Iterator[tuple[str, list[Line]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        names = [name for name in book.sheet_names if not wanted or plain(name) == plain(wanted)]
        if not names:
            raise InputError(source, f"no sheet is named {wanted}: {listed(book.sheet_names, 20)}")
        for name in names:
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            lines = enumerate(([_text(cell) for cell in row] for row in rows), 1)
            yield name, [(number, cells) for number, cells in lines if any(cells)]
    except CalamineError as error:
        raise InputError(source, f"this workbook cannot be read: {error}") from None


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell).strip()


def _table(
    lines: list[Line], source: str, expected: Collection[str], sheet: str, separator: str
) -> Table | None:
    top = [cells for _, cells in lines[:_HEADER_WITHIN]]
    if expected:
        scores = [_found(cells, expected) for cells in top]
    else:
        filled = [sum(map(bool, cells)) for cells in top]
        scores = [count > 0.6 * max(filled) for count in filled]
    if not any(scores):
        return None
    (_, header), *body = lines[scores.index(max(scores)) :]
    width = len(header)
    for number, cells in body:
        if any(cells[width:]):
            raise InputError(source, f"{len(cells)} cells under {width} headings", number)
    rows = [cells[:width] + [""] * (width - len(cells)) for _, cells in body]
    return Table(source, header, rows, [number for number, _ in body], sheet, separator)
