"""GEO's series matrix: a header with a column for each sample, then the expression table."""

import re
from collections.abc import Iterator

from curator.formats.fields import Columns, Record, kept_attribute
from curator.formats.geo.lines import Lines
from curator.formats.geo.records import about_of, accession_of, samples_part
from curator.formats.text import MOST_RECORDS, Readable, check_cells, cut_off
from curator.model.errors import InputError
from curator.model.study import Part

_TABLE_BEGIN = re.compile('"?!series_matrix_table_begin', re.I)
_SPLIT_NAME = re.compile(r"series_matrix-\d+\.txt")


def read_matrix(stream: Readable, source: str, *, header_only: bool = False) -> Part:
    """One platform's samples. With `header_only`, reading stops where the table starts."""
    lines = Lines(stream, source)
    series: Record = {}
    rows: list[tuple[int, str, str]] = []
    for number, label, text in _header(lines, source):
        if label.startswith("!series_"):
            if value := _unquoted(text):
                series.setdefault(label.removeprefix("!series_"), []).append(value)
        elif attribute := kept_attribute(label.removeprefix("!sample_")):
            check_cells(len(rows), text.count("\t"), source, most_columns=MOST_RECORDS)
            rows.append((number, attribute, text))
    if not header_only:
        _check_table(lines, source)

    accession, about = accession_of(series, source), about_of(series)
    columns = _columns(rows, source)
    is_short = len(about.platforms) == 1 and len(columns["geo_accession"]) < about.sample_count
    is_split = is_short or _SPLIT_NAME.search(source) is not None
    return samples_part(accession, about, columns, source, whole=not is_split)


def _header(lines: Lines, source: str) -> Iterator[tuple[int, str, str]]:
    """Each header line's number, label and text. A line without `!` continues the last."""
    start, pieces = 0, list[str]()
    for number, line in enumerate(lines, 1):
        if line.startswith(("!", '"!')):
            if pieces:
                label, _, text = "\n".join(pieces).partition("\t")
                yield start, label.strip('"').lower(), text
            if _TABLE_BEGIN.match(line):
                return
            start, pieces = number, [line.removesuffix("\r")]
        elif line.strip():
            if not pieces:
                raise InputError(source, "this is not a series matrix", number)
            pieces.append(line.removesuffix("\r"))
    raise cut_off(source, "it ends before !series_matrix_table_begin")


def _cells(text: str, count: int) -> list[str]:
    """A line's `count` cells. GEO escapes nothing, so a cell ends only at quote, tab, quote."""
    if text[:1] == text[-1:] == '"' and len(cells := text[1:-1].split('"\t"')) == count:
        return list(map(str.strip, cells))
    return [_unquoted(cell) for cell in text.split("\t")]  # saved again by a spreadsheet


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].strip() if cell[:1] == cell[-1:] == '"' else cell


def _columns(rows: list[tuple[int, str, str]], source: str) -> Columns:
    names = next((text for _, attribute, text in rows if attribute == "geo_accession"), "")
    if not (count := sum(map(bool, _cells(names, names.count("\t") + 1)))):
        raise InputError(source, "it lists no samples under !Sample_geo_accession")
    lines: dict[str, list[list[str]]] = {}
    for number, attribute, text in rows:
        cells = _cells(text, count)
        if len(cells) < count or any(cells[count:]):
            cause = f"!Sample_{attribute} has {len(cells)} cells for {count} samples"
            raise InputError(source, cause, number)
        lines.setdefault(attribute, []).append(cells[:count])
    return {attribute: list(zip(*cells, strict=True)) for attribute, cells in lines.items()}


def _check_table(lines: Lines, source: str) -> None:
    lines.skip_rows()
    if not next(iter(lines), "").lower().startswith("!series_matrix_table_end"):
        raise cut_off(source, "it ends before !series_matrix_table_end")
    if any(line.strip() for line in lines):
        raise InputError(source, "text follows !series_matrix_table_end; add each matrix by itself")
