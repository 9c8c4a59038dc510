"""A clinical table, joined to a study's samples, as a part of that study."""

import re
from collections.abc import Container, Iterable
from typing import Literal

from msgspec import structs

from curator.formats.fields import characteristic_fields
from curator.formats.geo.records import SAMPLE
from curator.formats.tables.dates import iso_dates
from curator.formats.tables.headings import as_note, stated_legends, stated_units
from curator.formats.tables.identifiers import identifier, names_things
from curator.formats.tables.join import SAMPLE_KEY, Join
from curator.formats.tables.read import Table, plain
from curator.model.collected.attachment import Attachment, Unmatched
from curator.model.columns import is_missing
from curator.model.errors import InputError
from curator.model.numbers import decimal_marks, in_doubt, plain_numbers
from curator.model.study import About, Field, Part, Study, table_key
from curator.model.text import counted, fold, listed

# What to do with rows that are about one sample but contradict each other.
Duplicates = Literal["refuse", "skip", "keep what agrees"]
# Columns in which the rows for a patient's several biopsies may differ without contradiction.
_OF_A_SAMPLE = re.compile(
    r"sample|biops|tissue|specimen|time.?point|visit|lesion|(?<!study )site|locat|librar|replicate"
    r"|batch|(?<![a-z])(run|rin|sra|wes|rna.?seq)(?![a-z])|accession|purity|redcap",
    re.I,
)
_ASIDE = re.compile(r"(legend|key|cod(es|ing))?:?", re.I)  # also a column with no heading
_FOREIGN = re.compile(r"[^\0-\x7f\u2013\u2014]")  # dashes only separate an identifier's parts
_SAVE_AGAIN = "save it as “CSV UTF-8” or as a workbook, and attach that"
_LONGEST_NOTES = 50_000  # characters


def joined(
    table: Table,
    join: Join,
    study: Study,
    name: str,
    duplicates: Duplicates = "refuse",
) -> tuple[Part, Attachment]:
    """The table's columns as fields of the samples that it matches."""
    if _is_value(table, join, study):
        raise InputError(table.source, "the table has no header row: it starts with an identifier")
    last = max(join.samples)
    table.check_one_header(join.column, end=last)  # a legend may follow the last row
    _check_identifiers_legible(table, join, study)
    columns = _block(table, join.column)
    rows_of = _told_apart(table, join, study, columns)
    repeated = _contradictory_rows(table, rows_of, columns, join.column)
    if repeated and duplicates == "refuse":
        examples = (f"{table.rows[row][join.column]} (line {table.lines[row]})" for row in repeated)
        cause = f"different rows are about the same sample or patient: {listed(examples, 6)}"
        raise InputError(table.source, f"{cause}; mend them, or use --skip-duplicates")
    if duplicates == "skip":
        rows_of = {at: rows for at, rows in rows_of.items() if repeated.keys().isdisjoint(rows)}
    if not rows_of:
        raise InputError(table.source, "every row that matches is contradicted by another")

    used = {row for rows in rows_of.values() for row in rows}
    below = [r for r in range(last + 1, len(table.rows)) if _is_prose(table.rows[r], join.column)]
    sections = _sections(table, join, columns)
    read = {*used, *below, *sections}
    unmatched = [
        Unmatched(table.lines[row], cells[join.column], _why_unmatched(row, join, repeated))
        for row, cells in enumerate(table.rows)
        if row not in read and any(cells[column] for column in columns)
    ]
    if join.field == SAMPLE_KEY:
        columns.remove(join.column)
    cells, notes = _cells(table, join, rows_of, columns)
    notes += _on_encoding(table, cells)
    prose = "\n".join([*table.notes, *(as_note(table.rows[r]) for r in below), *_beside(table)])
    found, ambiguous = _fields(table, cells, prose[:_LONGEST_NOTES], notes)
    if sections:
        found.append(Field.of("section", _section_cells(sections, rows_of)))
    fields: dict[str, Field] = {}
    for field in found:
        if any(field.values):
            key = table_key(field.key, fields, ())
            fields[key] = structs.replace(field, key=key, role="table")
    samples = [study.samples[sample] for sample in rows_of]
    part = Part(study.accession, name, "table", table.source, About(), samples, [*fields.values()])
    return part, Attachment(
        name=name,
        column=table.heading(join.column),
        field=join.field,
        rows=len(used),
        samples=len(samples),
        fields=list(fields),
        unmatched_rows=unmatched,
        unmatched_samples=[sample for at, sample in enumerate(study.samples) if at not in rows_of],
        ambiguous=ambiguous,
        file=table.source,
        method=join.method,
        agreement=[check.agreement for check in join.checks],
        notes=notes,
    )


def _is_value(table: Table, join: Join, study: Study) -> bool:
    """Whether the joined column's heading is itself one of the study's identifiers."""
    values = study.samples if join.field == SAMPLE_KEY else study.fields[join.field].values
    heading = table.header[join.column]
    name = identifier(heading)
    return bool(name and (name in map(identifier, values) or SAMPLE.match(heading.upper())))


def _check_identifiers_legible(table: Table, join: Join, study: Study) -> None:
    """Refuse identifiers with letters that the study's lack, if the encoding may be to blame."""
    if not table.is_legacy:
        return
    values = study.samples if join.field == SAMPLE_KEY else study.fields[join.field].values
    known = set("".join(values).casefold())
    lacks_rows = len({at for own in join.samples.values() for at in own}) < len(study.samples)
    for row, (cells, line) in enumerate(zip(table.rows, table.lines, strict=True)):
        name = cells[join.column]
        may_join = row in join.samples or (lacks_rows and sum(map(bool, cells)) > 1)
        is_identifier = may_join and any(map(str.isdigit, name)) and len(name.split()) < 4
        if is_identifier and not known.issuperset(_FOREIGN.findall(name.casefold())):
            cause = f"the file is not in UTF-8, so “{name}” may be misread; {_SAVE_AGAIN}"
            raise InputError(table.source, cause, line)


def _on_encoding(table: Table, cells: dict[int, list[str]]) -> list[str]:
    """A note with the texts that another code page would give otherwise. No byte tells which."""
    texts = (text for at in cells if table.is_legacy for text in [table.header[at], *cells[at]])
    unsure = dict.fromkeys(f"“{text[:40]}”" for text in texts if not text.isascii())
    note = f"The file is not in UTF-8, and was read as Windows-1252. If {listed(unsure)} is wrong,"
    return [f"{note} {_SAVE_AGAIN}."] * bool(unsure)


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


def _is_prose(cells: list[str], key: int) -> bool:
    """Whether a row under the table is a note, rather than a patient of another study."""
    filled = [cell for cell in cells if cell]
    is_sparse = len(filled) == 1 or 2 * len(filled) <= len(cells)
    if is_sparse and len(filled) == 2 and re.fullmatch(r"\d \D+", " ".join(filled)):
        return True  # a code and its label
    is_named = re.search(r"\d\d|[^\W\d]\d", cells[key]) and len(cells[key].split()) < 4
    return not is_named and ("=" in "".join(cells) or (is_sparse and not cells[key].isdecimal()))


def _beside(table: Table) -> list[str]:
    """The lines of a legend that stands to the right of the table, past its last full column."""
    filled = [sum(map(bool, table.column(at))) for at in range(len(table.header))]
    end = max(at for at, count in enumerate(filled) if 2 * count >= max(filled))
    apart = (at for at in range(end + 1, len(filled)) if _ASIDE.fullmatch(table.header[at]))
    start = next(apart, len(filled))
    return [*filter(None, (as_note(row[start:]) for row in [table.header, *table.rows]))]


def _why_unmatched(row: int, join: Join, repeated: Container[int]) -> str:
    if row not in join.samples:
        return "no such sample or patient"
    return "contradicted" if row in repeated else "about another sample of the patient"


def _sections(table: Table, join: Join, columns: list[int]) -> dict[int, str]:
    """The rows that only head the rows below them, such as "Responders", if the first is one."""
    sections = {
        row: cells[columns[0]]
        for row, cells in enumerate(table.rows[: max(join.samples)])
        if row not in join.samples and re.search(r"[^\W\d]{4}", cells[columns[0]])
        if len(columns) > 2 and not any(cells[column] for column in columns[1:])
    }
    return sections if 0 in sections else {}


def _section_cells(sections: dict[int, str], rows_of: dict[int, list[int]]) -> list[str]:
    titles: list[str] = []  # of each row's section
    for row in range(max(rows[-1] for rows in rows_of.values()) + 1):
        titles.append(sections.get(row) or titles[-1])
    return [_agreed([titles[row] for row in rows]) for rows in rows_of.values()]


def _told_apart(table: Table, join: Join, study: Study, columns: list[int]) -> dict[int, list[int]]:
    """The rows of each sample, in the study's order.

    A patient's rows for several biopsies go to their own samples where a column, such as the time
    point, has a word that is also in the sample's title or fields.
    """
    rows_of = dict(sorted(join.rows.items()))
    if not (several := [sample for sample, rows in rows_of.items() if len(rows) > 1]):
        return rows_of
    fields = study.with_role("title", "material", "source", "characteristic")
    said = {
        sample: {
            plain(word)
            for field in fields
            for text in [field.values[field.codes[sample]]]
            for word in [text, *re.findall(r"[^\W_]+", text)]
            if re.search(r"[^\W\d]", word) and not is_missing(word)
        }
        for sample in several
    }
    options = []
    for column in columns:
        fitting = {
            s: [r for r in rows_of[s] if plain(table.rows[r][column]) in said[s]] for s in said
        }
        own = {sample: rows for sample, rows in fitting.items() if len(rows) == 1}
        # Rows that disagree on an outcome are not settled by the study's own word for it.
        is_of_sample = _OF_A_SAMPLE.search(table.header[column])
        if len(own) >= 0.8 * len(several) and (is_of_sample or len({*map(min, own.values())}) > 5):
            options.append(own)
    return rows_of | max(options, key=len, default={})


def _contradictory_rows(
    table: Table, rows_of: dict[int, list[int]], columns: list[int], key: int
) -> dict[int, None]:
    """The rows that share a sample with a row that says something else about the patient."""
    checked = [c for c in columns if c != key and not _OF_A_SAMPLE.search(table.header[c])]
    return dict.fromkeys(
        row
        for rows in dict.fromkeys(map(tuple, rows_of.values()))
        if len(rows) > 1 and any(len(_stated(table.rows[r][c] for r in rows)) > 1 for c in checked)
        for row in rows
    )


def _stated(cells: Iterable[str]) -> set[str]:
    return {cell for cell in set(cells) if not is_missing(cell)}


def _agreed(cells: list[str]) -> str:
    """The value that several rows give, or nothing if they disagree."""
    stated = _stated(cells)
    return "" if len(stated) > 1 else min(stated, default=cells[0])


def _cells(
    table: Table, join: Join, rows_of: dict[int, list[int]], columns: list[int]
) -> tuple[dict[int, list[str]], list[str]]:
    """Each column's cell for each sample, and notes on the cells that are left empty."""
    cells, differing = {}, []
    groups = [tuple(rows) for rows in rows_of.values()]
    several = {rows for rows in groups if len(rows) > 1}
    for column in columns:
        texts = table.column(column)
        agreed = {rows: _agreed([texts[row] for row in rows]) for rows in several}
        cells[column] = [agreed.get(rows, texts[rows[0]]) for rows in groups]
        if any(not text and _stated(texts[row] for row in rows) for rows, text in agreed.items()):
            differing.append(table.heading(column))
        named = join.named_samples
        if named and (column == named.column or _OF_A_SAMPLE.search(table.header[column])):
            # The row names one of the patient's samples, so this is not true of the others.
            pairs = zip(rows_of, cells[column], strict=True)
            cells[column] = [cell if sample in named.rows else "" for sample, cell in pairs]
    note = f"Left empty where the rows of one sample or patient differ: {listed(differing, 8)}."
    return cells, [note] * bool(differing)


def _fields(
    table: Table, cells: dict[int, list[str]], prose: str, notes: list[str]
) -> tuple[list[Field], list[str]]:
    """The fields, and the headings of those whose numbers could be read in two ways.

    `prose` is the text around the table. What is read from it, or cannot be, is added to `notes`.
    """
    copied = [
        cells.pop(at) for at in [*cells] if table.header[at].startswith("characteristics_ch1")
    ]
    fields = characteristic_fields(
        [[*filter(None, row)] for row in zip(*copied, strict=True)], 1, table.source
    )
    headings = {place: table.header[place] or table.heading(place) for place in cells}
    data = {place: cells[place] for place in cells if not names_things(table.header[place])}
    for place, dates in iso_dates(headings, data, table.source).items():
        cells[place] = [dates.get(cell) or cell for cell in data.pop(place)]
        if odd := sorted(f"“{text}”" for text, iso in dates.items() if not iso):
            wrong = counted(
                len(odd), "value that is no whole date", "values that are no whole dates"
            )
            notes.append(f"{headings[place]} has {wrong}, giving no time: {listed(odd)}.")
    marks = {place: decimal_marks(column) for place, column in data.items()}
    usual = {mark for found in marks.values() if len(found) == 1 for mark in found}
    values = {headings[place]: _stated(column) for place, column in data.items()} if prose else {}
    units, (legends, unplaced) = stated_units(prose, values), stated_legends(prose, values)
    notes += [f"The table's notes say that {name} is in {unit}." for name, unit in units.items()]
    notes += [f"The table's notes give the codes of {name}: {c}." for name, c in legends.items()]
    notes += [f"It is not clear which column this note is about: {codes}." for codes in unplaced]
    ambiguous = []
    for place, written in cells.items():
        heading = headings[place]
        meaning = table.meanings.get(heading) or legends.get(heading, "")
        name = heading if plain(meaning) in plain(heading) else f"{heading} ({meaning})"
        numbers = plain_numbers(written, marks.get(place, set()), usual, table.separator)
        if numbers is None:
            ambiguous.append(heading)
        unit = units.get(heading, "")
        fields.append(Field.of(fold(heading), numbers or in_doubt(written), name=name, unit=unit))
    return fields, ambiguous
