"""Tables as people save them: text, a workbook or a document, with titles and notes around them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest
from pathlib import Path

from curator.formats.tables.identifiers import names_things
from curator.formats.text import check_cells, delimited, document, name_of, opened, read_whole, tidy
from curator.model.errors import InputError
from curator.model.study import unused
from curator.model.text import is_number, listed

Line = tuple[int, list[str]]
WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = "\t;,|"
_PAPER = re.compile(rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(!DOCTYPE )?(pmc-)?article")
TABLE_LABEL = re.compile(r"(?:\w+\.? ){0,2}e?table\.? ?[A-Z]?\d+[A-Z]?\b", re.I)
# MAX and MIN are not here, as the first is a gene.
SUMMARY_ROW = re.compile(
    r"(?:(?:grand|sub|overall|column)\W?)?(?:totals?|sum|mean|average|avg|median|st(?:d\.? ?)?dev)"
    r"(?: [a-z]+| ?\(.*\))?[:.]?",
    re.I,
)
_FENCE = re.compile(r"(?<![^\r\n])```\w*")  # around a table that was copied from Markdown
_QUOTED = re.compile(r'(?<![^\s;,|])"(?:[^"]|"")*+"')  # a cell, which may hold line breaks
_MOST_STACKED = 100  # tables on one sheet
_DIGIT = re.compile(r"\d")
_HEADER_WITHIN = 50  # rows that hold anything


@dataclass(frozen=True)
class Table:
    """A table of trimmed text. Rows are as long as the header; `lines` are their line numbers."""

    source: str
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    sheet: str = ""  # only where a workbook has several
    separator: str = ""  # empty for a workbook
    meanings: Mapping[str, str] = field(default_factory=dict)  # by heading, as GEO gives them
    hidden: Sequence[str] = ()  # the workbook's sheets that were passed over
    above: Sequence[list[str]] = ()  # the rows over the header
    notes: Sequence[str] = ()  # the text under the last row
    is_legacy: bool = False  # whether its bytes were not Unicode, and were taken for Windows-1252

    @classmethod
    def of(cls, source: str, rows: list[list[str]], meanings: Mapping[str, str]) -> "Table":
        """An archive's table, whose first row is known to be its header."""
        header, *body = ([cell.strip() for cell in row] for row in rows)
        fitted = _fitted(body, len(header), source)
        return cls(source, header, fitted, list(range(2, len(rows) + 1)), meanings=meanings)

    def find(self, *names: str) -> int | None:
        """The place of the first of these columns, whatever its case, spaces or punctuation."""
        headings = [plain(heading) for heading in self.header]
        for name in names:
            if headings.count(plain(name)) > 1:
                raise InputError(self.source, f"two columns are named {name}")
            if plain(name) in headings:
                return headings.index(plain(name))
        return None

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows]

    def turned(self) -> "Table":
        """The table with its columns as rows. Their numbers stand in for lines."""
        header, *rows = map(list, zip(self.header, *self.rows, strict=True))
        notes = [*(", ".join(filter(None, cells)) for cells in self.above), *self.notes]
        lines = list(range(2, len(rows) + 2))
        return replace(self, header=header, rows=rows, lines=lines, above=(), notes=notes)

    def heading(self, place: int) -> str:
        """A name that tells this column from all others."""
        name = self.header[place]
        return name if name and self.header.count(name) == 1 else f"column {place + 1}"

    def check_one_header(self, key: int = 0, end: int | None = None) -> None:
        """Refuse other headings among the rows before `end`. The column `key` names the rows."""
        names = Counter(self.column(key))
        own, headings = plain(self.header[key]), set(map(plain, self.header)) - {""}
        are_codes = 2 * sum(n for name, n in names.items() if _DIGIT.search(name)) > names.total()
        for line, row in zip(self.lines[:end], self.rows, strict=False):
            name = row[key]
            if own and plain(name) == own:
                is_header = len(names) > names[name] + 1  # else a category, as "relapse" or "no"
            else:
                is_odd = are_codes and not _DIGIT.search(name) and bool(name or not own)
                # One cell that reads like a heading, such as "relapse", may be a value.
                fewest = 1 if not name or names_things(name) else 2
                is_alike = is_odd and len(headings.intersection(map(plain, row))) >= fewest
                is_header = is_alike and not any(map(is_number, row))
            if is_header:
                where = f" of the sheet {self.sheet}" * bool(self.sheet)
                cause = f"this row{where} is a second header ({listed(filter(None, row))})"
                raise InputError(self.source, f"{cause}; put all rows under one header", line)


@dataclass(frozen=True)
class Sheets:
    """A file's rows that hold anything. A text file is one sheet without a name."""

    lines: dict[str, list[Line]]
    separator: str = ""
    hidden: Sequence[str] = ()  # passed over, since they are often old copies
    are_several: bool = False
    is_legacy: bool = False


def plain(heading: str) -> str:
    """A heading as it is compared: without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def read_table(path: Path, *, expected: Collection[str] = ()) -> Table:
    """The table in a file or, in a workbook, the first with most of `expected`.

    The header is the first row with most of the `expected` names, of which it needs one. With
    none given, it is the first row about as wide as the table.
    """
    with opened(path) as stream:
        tables = tables_in(read_whole(stream, name_of(path)), name_of(path), expected=expected)
    return best_of(tables, lambda table: _found(table.header, expected))


def best_of(tables: list[Table], merit: Callable[[Table], int]) -> Table:
    """The best of a file's tables. A second with the same columns is refused, not overlooked."""
    best = max(tables, key=merit)
    for other in tables:
        if {*map(plain, other.header)} == {*map(plain, best.header)} and (
            other.rows and other.rows != best.rows
        ):
            cause = f"the sheets {best.sheet} and {other.sheet} have the same columns"
            raise InputError(best.source, f"{cause}; keep one, or put their rows on one sheet")
    best.check_one_header()
    return best


def hidden_note(sheets: Sequence[str]) -> str:
    return f"hidden sheets were not read: {listed(sheets)}"


def tables_in(
    data: bytes, source: str, *, expected: Collection[str] = (), sheet: str = ""
) -> list[Table]:
    """A table for each visible sheet that has one, or only for the one named."""
    if TABLE_LABEL.search(sheet):  # it may be one of several on a sheet
        with suppress(InputError):  # which may be about another sheet
            if named := [t for t in tables_in(data, source) if plain(t.sheet) == plain(sheet)]:
                return named
    sheets = sheets_in(data, source, sheet)
    tables = [
        _table(lines, top, source, f"{name * sheets.are_several} {label}".strip(), sheets)
        for name, whole in sheets.lines.items()
        for label, lines in _stacked(whole).items()
        if (top := _header_place(lines, expected)) is not None
    ]
    if not tables:
        wanted = f"no row names any of the columns {listed(expected, 8)}"
        hidden = f"; {hidden_note(sheets.hidden)}" * bool(sheets.hidden)
        raise InputError(source, (wanted if expected else "it holds no table") + hidden)
    return tables


def sheets_in(data: bytes, source: str, sheet: str = "") -> Sheets:
    """The visible sheets, or only the one named."""
    if data.startswith(WORKBOOK):
        from curator.formats.tables.workbooks import read_sheets

        rows, hidden = read_sheets(data, source)
    elif _PAPER.match(data[:2000]):
        from curator.formats.tables.documents import jats_tables

        rows, hidden = jats_tables(data, source), []
    else:
        text = document(data, source)
        is_legacy = len(text) == len(data) and not data.isascii()
        text = tidy(_FENCE.sub("", text) if "```" in text else text)
        separator = _separator(text)
        return Sheets(
            {"": list(delimited(text, source, separator))}, separator, is_legacy=is_legacy
        )
    lines = {
        name: [(number, cells) for number, cells in enumerate(rows[name], 1) if any(cells)]
        for name in rows
        if (plain(name) == plain(sheet) if sheet else name not in hidden)
    }
    if sheet and not lines:
        raise InputError(source, f"no sheet is named {sheet}: {listed(rows, 20)}")
    return Sheets(lines, hidden=() if sheet else hidden, are_several=len(rows) > 1)


def _stacked(lines: list[Line]) -> dict[str, list[Line]]:
    """A sheet's tables by their labels, if it has several under titles such as "Table S1B"."""
    starts = [0]
    for place, (_, cells) in enumerate(lines[:-2]):
        is_title = TABLE_LABEL.match(cells[0]) and not any(cells[2:])
        if is_title and place > starts[-1] + 2 and sum(map(bool, lines[place + 1][1])) > 1:
            starts.append(place)
    if len(starts) == 1:
        return {"": lines}
    tables: dict[str, list[Line]] = {}
    for start, end in pairwise([*starts[:_MOST_STACKED], len(lines)]):
        label = TABLE_LABEL.match(lines[start][1][0])
        tables[unused(label[0] if label else "first table", tables)] = lines[start:end]
    return tables


def _found(cells: list[str], expected: Collection[str]) -> int:
    return len({plain(cell) for cell in cells} & {plain(name) for name in expected})


def _separator(text: str) -> str:
    """The separator that cuts most rows to one width; of equals, the least likely inside a cell."""
    if re.match(r'"[^"\r\n]*"(?: "[^"\r\n]*")+(?![^\r\n])', text.lstrip()):
        return " "  # as R's write.table saves
    lines = re.split(r"[\r\n]+", _QUOTED.sub("cell", text[: 2**17]))
    unquoted = [line for line in lines if line.strip()][:200]

    def regularity(separator: str) -> tuple[int, bool]:
        widths = Counter(filter(None, (line.count(separator) for line in unquoted)))
        return max(widths.values(), default=0), separator in "\t;" and bool(widths)

    best, rows = max(_SEPARATORS, key=regularity), [line.split(" ") for line in unquoted[1:-1]]
    is_spaced = not regularity(best)[0] and len(rows) > 1 and len(set(map(len, rows))) == 1
    # One number among words may be part of a name, as in "Patient 12".
    return " " if is_spaced and sum(map(is_number, rows[0])) > 1 else best


def _header_place(lines: list[Line], expected: Collection[str]) -> int | None:
    top = [cells for _, cells in lines[:_HEADER_WITHIN]]
    if expected:
        scores = [_found(cells, expected) for cells in top]
        return scores.index(max(scores)) if any(scores) else None
    filled = [sum(map(bool, cells)) for cells in top]
    for place, cells in enumerate(top):
        # R leaves the heading of its row names out or empty.
        if 2 * (filled[place] + (not cells[0])) <= max(filled):
            continue
        after = next((row for row in top[place:] if not row[0].startswith("#")), cells)
        if after is not cells and names_things(after[0]) and _reads_as_names(after):
            continue  # comments on each column, as cBioPortal has them
        below = top[place + 1 : place + 3]
        if len(below) < 2 or not _reads_as_names(below[0]):
            return place
        numbers = [number for number, _ in lines[place : place + 3]]
        stands_apart = numbers[1] - numbers[0] > numbers[2] - numbers[1] or cells[0][:2] == "# "
        if filled[place + 1] + stands_apart <= filled[place]:
            return place
    return None


def _reads_as_names(cells: list[str]) -> bool:
    return not _DIGIT.search(next(filter(None, cells))) and not any(map(is_number, cells))


def _table(lines: list[Line], top: int, source: str, sheet: str, sheets: Sheets) -> Table:
    (_, header), *body = lines[top:]
    body = [(number, cells) for number, cells in body if not _repeats(cells, header)]
    notes = []
    while len(body) > 1 and _is_note(body[-1], body[-2], header):
        notes.append(f"{sheets.separator} ".join(filter(None, body.pop()[1])))
    width = len(header)
    if len(body) > 1 and all(len(cells) == width + 1 and cells[-1] for _, cells in body):
        if sheets.separator == "," and all(cells[-1].isdigit() for _, cells in body):
            cause = "every row has a cell more than the header; are there unquoted decimal commas?"
            raise InputError(source, cause, body[0][0])
        header, width = ["", *header], width + 1  # R's row names
    for number, cells in body:
        if any(cells[width:]):
            raise InputError(source, f"{len(cells)} cells under {width} headings", number)
    rows = _fitted([cells for _, cells in body], width, source)
    numbers = [number for number, _ in body]
    table = Table(source, header, rows, numbers, sheet, sheets.separator, hidden=sheets.hidden)
    above = [cells for _, cells in lines[:top]]
    return replace(table, above=above, notes=notes[::-1], is_legacy=sheets.is_legacy)


def _repeats(cells: list[str], header: list[str]) -> bool:
    return cells[0].lower() == header[0].lower() and all(
        cell.lower() == name.lower() for cell, name in zip_longest(cells, header, fillvalue="")
    )


def _is_note(line: Line, before: Line, header: list[str]) -> bool:
    """Whether a last line is prose: in the first cell alone, or cut into cells by its commas."""
    (number, cells), is_wide = line, sum(map(bool, header)) > 1
    is_long = any(cells[len(header) :]) and not any(map(is_number, cells))
    if is_long and (len(cells[0].split()) > 2 or "=" in cells[0]):
        return True
    is_apart = number > before[0] + 1 or not any(before[1][1:]) or cells[0].startswith(("#", "*"))
    return is_wide and is_apart and " " in cells[0] and not any(cells[1:])


def _fitted(rows: list[list[str]], width: int, source: str) -> list[list[str]]:
    check_cells(len(rows), width, source)
    return [row if len(row) == width else row[:width] + [""] * (width - len(row)) for row in rows]
