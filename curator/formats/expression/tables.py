"""Tables of values as submitters and MAGE-TAB write them, with their columns matched to samples."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from curator.formats.expression.geo import NOT_MEASURED
from curator.formats.expression.matching import Match, Matcher
from curator.formats.expression.measure import ids_of, is_counter
from curator.formats.expression.rows import named_rows, symbol_place
from curator.formats.expression.values import Values
from curator.formats.tables.identifiers import identifier
from curator.formats.tables.read import SUMMARY_ROW, WORKBOOK, plain, sheets_in
from curator.formats.text import MB, document, name_of, opened, read_whole
from curator.model.errors import InputError
from curator.model.numbers import decimal_marks, plain_numbers
from curator.model.text import counted, is_number, listed

LARGEST_TABLE = 2048 * MB
_HEADER_WITHIN = 200  # lines
_OWN_FILE = "its own file"
# A sample's value, of the quantities that a file may give for it. Earlier ones are preferred.
_QUANTITIES = (
    r"(affymetrix)?value",
    r".*(chpsignal|(?<!un)(?<!non)normali[sz]ed).*|(gc|f)?rma.*|.*rma",
    r"lograt.*mean|log2?ratio",
    r"(avg|average|gprocessed)?signal|intensity|expression",
    r"tpm",
    r"(raw|read|expected|est)?counts?|numreads",
    r"[fr]pkm",
)
# Words of a quantity that is about a signal or compares two samples, and so is no sample's value.
_NO_SIGNAL = re.compile(
    r"\b([pq] ?val(ue)?s?|p ?adj|fdr|detection\w*|(abs)?calls?|flags?|std ?(err|dev)\w*|stdev|vs)\b"
)
_COLOUR = re.compile(r"[gr]processed|cy[35]|ch(?:annel)?[12]|532|635")
_NAMES_IDS = re.compile(r"id|entrez|gene|probe|ref|feature|cluster", re.I)
# The rows in which htseq-count and STAR tally the reads that belong to no gene.
UNASSIGNED = re.compile(
    r"__.*|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique"
)
_TOTALS = re.compile(rf"{UNASSIGNED.pattern}|{SUMMARY_ROW.pattern}|totals?\b.*", re.I)
_OPEN_CELL = re.compile(r'(^|[\t,;| ])"([^"]|"")*+$')  # which goes on in the next line
PLACE = re.compile(
    r"(gene|effective|tx)?(length|width|start|end|stop|chr|chrom(osome)?|strand)(position|name)?"
)
_PROBE_PREFIX = re.compile(r"^affymetrix[^:]*:CompositeSequence:[^:]+:", re.I)
_DATE = re.compile(r"\d\d?-(Mar|Sep|Dec|Oct|Nov|Apr|Feb)|20\d\d-\d\d-\d\d.*")


class UnmatchedError(InputError):
    """No column of the table could be matched to a sample of the study."""


@dataclass
class _Sheet:
    name: str
    lines: list[str]
    separator: str
    top: list[tuple[int, list[str]]]  # the first rows that hold anything, by line number


@dataclass
class _Layout:
    """Where a sheet's values are, and whose."""

    sheet: _Sheet
    start: int  # the number of lines above the values
    header: list[str]
    match: Match


def read_values(path: Path, matcher: Matcher, *, of_sample: str = "") -> Values:
    """Read the columns that match samples. A file `of_sample` holds that one sample's values."""
    source = name_of(path)
    sheets = _sheets(path, source)
    layouts = [each for s in sheets if (each := _layout(s, matcher, of_sample, source))]
    if not layouts:
        rows = [cells for sheet in sheets for _, cells in sheet.top if len(cells) > 1]
        headings = listed(cell for cells in rows[:1] for cell in cells if cell)
        raise UnmatchedError(
            source,
            f"none of its headings ({headings}) names a sample of the study. Rename them to the"
            " samples' accessions, or attach a table that gives each sample's heading",
        )
    if layouts[1:]:
        names = listed(layout.sheet.name for layout in layouts)
        raise InputError(source, f"the sheets {names} all hold samples; save one as its own file")
    return _read(layouts[0], source)


def _sheets(path: Path, source: str) -> list[_Sheet]:
    with opened(path) as stream:
        data = read_whole(stream, source, LARGEST_TABLE)
    if not data.startswith(WORKBOOK):
        lines = document(data, source).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not any(line.count('"') % 2 and _OPEN_CELL.search(line) for line in lines):
            start = sheets_in("\n".join(lines[:_HEADER_WITHIN]).encode(), source)
            return [_Sheet("", lines, start.separator, start.lines[""])]
    # Cells may hold line breaks, so each row is written again as one line.
    found, sheets = sheets_in(data, source), []
    separator = found.separator or "\t"
    for name, rows in found.lines.items():
        lines = [""] * max((number for number, _ in rows), default=0)
        for number, cells in rows:
            texts = (re.sub(r'[\t\r\n"]+', " ", cell) for cell in cells)
            lines[number - 1] = separator.join(f'"{t}"' if separator in t else t for t in texts)
        sheets.append(_Sheet(name, lines, separator, rows[:_HEADER_WITHIN]))
    return sheets


def _layout(sheet: _Sheet, matcher: Matcher, sample: str, source: str) -> _Layout | None:
    """The header is the row that names most samples, above the first row of numbers."""
    found: list[tuple[int, list[Match]]] = []
    for place, (number, cells) in enumerate(sheet.top):
        if not sample and any(2 * len(cells) < len(row) for _, row in sheet.top[place + 1 :][:1]):
            continue  # a title, or the sizes that start a GCT file
        if cells[0].startswith("!"):
            continue  # what a series matrix says above its table
        filled = [cell for cell in cells[1:] if cell]
        holds_values = 4 * sum(not _is_name(cell) for cell in filled) > len(filled)
        if sample and holds_values:
            above = sheet.top[place - 1][1] if place else []
            header = above if len(above) == len(cells) else [""] * len(cells)
            columns = {
                at: sample
                for at, cell in enumerate(cells)
                if at and not (_is_name(cell) or PLACE.fullmatch(plain(header[at])))
            }
            match = Match(_OWN_FILE, columns, dict(enumerate(header)))
            return _Layout(sheet, number - 1, header, match)
        # Samples may be named by numbers, so the first such row may yet be the header.
        if not (holds_values and found) and (matches := matcher.matches(cells))[0].samples:
            found.append((place, matches))
        if holds_values:
            break
    if not found:
        return None
    place, (match, *rivals) = max(found, key=lambda each: each[1][0].size)
    if rivals:
        cause = f"its headings fit the samples by {match.way}, but differently by {rivals[0].way}"
        raise InputError(source, f"{cause}; rename them to the samples' accessions")
    start, header = sheet.top[place]
    for number, cells in sheet.top[place + 1 : place + 2]:
        # "Reporter REF" starts the row of quantities. TCGA's tables start it with "gene_id".
        if re.search(r"\bREF$|^gene(_id)?$", cells[0], re.I):
            start, match = number, replace(match, quantities=dict(enumerate(cells)))
    return _Layout(sheet, start, header, match)


def _is_name(cell: str) -> bool:
    return re.search(r"[^\W\d_]", cell) is not None and not (
        is_number(cell) or cell in NOT_MEASURED
    )


def _read(layout: _Layout, source: str) -> Values:
    sheet, header, match = layout.sheet, layout.header, layout.match
    quantity, columns = _one_quantity(match, source)
    cells, shift = _cells(layout, source)
    header = [""] * shift + header + [""] * cells.shape[1]

    taken = {at + shift for at in match.samples}
    others = [at for at in range(cells.shape[1]) if at not in taken]
    labels = {at: cells[at].fillna("").astype(str).str.strip().tolist() for at in others}
    labels = {a: c for a, c in labels.items() if any(c) and not PLACE.fullmatch(plain(header[a]))}
    key = _naming_column(labels, header, min(taken), source)
    symbol = symbol_place(header, labels, key)
    names = [_PROBE_PREFIX.sub("", name) for name in labels[key]]
    names, symbols = named_rows(names, None if symbol is None else labels[symbol])
    features = pd.Series(names, dtype=str)
    is_header_again = cells[min(taken)].astype(str).str.strip() == header[min(taken)]
    is_kept = (features != "") & ~features.str.fullmatch(_TOTALS) & ~is_header_again

    numbers = _numbers(cells.loc[is_kept, [at + shift for at in columns]], features, sheet, source)
    table = numbers.set_axis(pd.Index(features[is_kept], name="probe")).dropna(how="all")
    table.columns = pd.Index(list(columns.values()))
    if table.empty:
        raise InputError(source, "it holds no values")
    values = Values(table, source, "submitter", quantity, symbols, matched_by=match.way)
    if match.way != _OWN_FILE:
        values.columns = {header[at + shift]: sample for at, sample in columns.items()}
    # The logarithm of 0 is the lowest of values. As a gap, it would be given the gene's mean.
    if (is_zero := table == -np.inf).any(axis=None):
        values.table = table.mask(is_zero, lowest := table.mask(is_zero).min().min())
        values.notes.append(f"-Inf in {source} was read as its lowest value, {lowest:g}")

    strangers = [
        header[at] for at in labels if at != key and header[at] and _is_numeric(labels[at])
    ]
    if strangers and values.columns:
        count = counted(len(strangers), "column")
        values.notes.append(f"{count} of {source} matched no sample: {listed(strangers)}")
    if dates := [name for name in table.index if _DATE.fullmatch(name)]:
        values.notes.append(f"a spreadsheet has turned gene names into dates: {listed(dates)}")
    return values


def _one_quantity(match: Match, source: str) -> tuple[str, dict[int, str]]:
    """The quantity that is taken, and each sample's column of it."""
    named = match.quantities
    columns = {
        at: sample
        for at, sample in match.samples.items()
        if not _NO_SIGNAL.search(identifier(named.get(at, "")))
    }
    if not columns:
        found = listed(dict.fromkeys(named[at] for at in match.samples), 3)
        raise InputError(source, f"its columns ({found}) hold no expression values")
    kinds = list(dict.fromkeys(named.get(at, "") for at in columns))
    quantity = kinds[0] if len(kinds) == 1 else ""
    if len(set(columns.values())) < len(columns) and kinds[1:]:
        # Either colour of a two-colour array may be the reference.
        colours = {kind: set(_COLOUR.findall(plain(kind))) for kind in kinds}
        has_two = len(set().union(*colours.values())) > 1
        preferred = (
            kind
            for pattern in _QUANTITIES
            for kind in kinds
            if re.fullmatch(pattern, plain(kind.rpartition(":")[2]))
            and not (has_two and len(colours[kind]) == 1)
        )
        quantity = next(preferred, "")
        columns = {at: name for at, name in columns.items() if named.get(at, "") == quantity}
    repeated = [name for name, count in Counter(columns.values()).items() if count > 1]
    if repeated or not columns:
        which = listed(repeated) if repeated else f"each sample ({listed(kinds)})"
        raise InputError(source, f"it has several columns for {which}; keep one for each sample")
    return quantity, columns


def _cells(layout: _Layout, source: str) -> tuple[pd.DataFrame, int]:
    """The rows of values, and 1 if R's row names push them one place right of the header."""
    separator, width = layout.sheet.separator, len(layout.header)
    lines = enumerate(layout.sheet.lines[layout.start :], layout.start + 1)
    # Empty rows and notes have nothing past their first cell.
    rows = {n: line for n, line in lines if line.partition(separator)[2].strip(f'{separator} "')}
    if not rows:
        raise InputError(source, "it holds no values")
    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    first = next(split(rows.values()))
    shift = int(len(first) == width + 1 and bool(first[-1]))
    places = [at + shift for at in layout.match.samples]
    for number, line in rows.items():  # pandas would pad a short row, and misplace its values
        if line.count(separator) != width + shift - 1 or line.count('"') > 2:
            row = next(split([line]))
            if len(row) <= max(places) or any(cell.strip() for cell in row[width + shift :]):
                raise InputError(source, f"{len(row)} cells under {width} headings", number)
    columns = range(min(width + shift, len(first)))
    try:
        cells = pd.read_csv(
            io.BytesIO("\n".join(rows.values()).encode()),
            sep=separator,
            header=None,
            usecols=columns,
            # Beside semicolons, a point may group thousands.
            dtype={at: str for at in columns if at not in places or separator == ";"},
            keep_default_na=False,
            na_values=cast(Any, dict.fromkeys(places, NOT_MEASURED)),  # a probe may be called NA
            skipinitialspace=True,
            low_memory=False,
        )
    except ValueError as fault:
        raise InputError(source, f"its rows cannot be read: {str(fault).strip()}") from None
    return cells, shift


def _numbers(
    cells: pd.DataFrame, rows: "pd.Series[str]", sheet: _Sheet, source: str
) -> pd.DataFrame:
    """Cells that were not read as numbers may be numbers with another decimal mark."""
    texts = cells.select_dtypes(exclude="number")
    if not texts.empty:
        written = [str(cell) for cell in pd.unique(texts.to_numpy().ravel()) if pd.notna(cell)]
        trimmed = [cell.strip() for cell in written]
        marks = decimal_marks(trimmed)
        if (read := plain_numbers(trimmed, marks, marks, sheet.separator)) is None:
            cause = "a number such as 1,234 may have a decimal or a thousands mark"
            raise InputError(source, f"{cause}; save the table without thousands marks")
        numbers = pd.to_numeric(pd.Series(read, written, dtype=object), errors="coerce")
        for cell in numbers.index[numbers.isna()]:
            if cell.strip() not in NOT_MEASURED:
                row = rows[(texts == cell).any(axis=1).idxmax()]
                raise InputError(source, f"the row of {row} has {cell!r}, which is not a number")
        cells = cells.apply(lambda column: column.map(numbers) if column.name in texts else column)
    return cells.astype(float).replace(np.inf, np.nan)


def _naming_column(
    labels: dict[int, list[str]], header: list[str], first_sample: int, source: str
) -> int:
    """The first column that names the rows. Their mere numbers serve only if no genes are named."""
    places = [at for at, cells in labels.items() if at < first_sample or not _is_numeric(cells)]
    if not places:
        raise InputError(source, "no column names the genes or probes")
    first = places[0]
    # R and pandas keep the rows' numbers through filtering and sorting. They pass for Entrez ids.
    may_count = all(cell.isdecimal() and len(cell) < 7 for cell in labels[first])
    is_count = is_counter(labels[first]) or (may_count and not _NAMES_IDS.search(header[first]))
    varied = [at for at in places if len(set(labels[at])) ** 2 >= len(labels[at])]  # unlike a class
    if first in varied and not is_count:
        return first
    genes = (at for at in varied if at != first and ids_of(labels[at], sequenced=True) != "other")
    return next(genes, first)


def _is_numeric(cells: list[str]) -> bool:
    return any(map(is_number, cells[:20])) and not any(map(_is_name, cells[:20]))
