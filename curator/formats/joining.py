"""Which row of a clinical table belongs to which sample. Doubt is an error, never a guess."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from curator.formats.characteristics import fold
from curator.formats.tables import Table, plain
from curator.model.errors import InputError
from curator.model.study import Field, Study
from curator.model.text import counted, is_number, listed

SAMPLE_KEY = "sample"
_KINDS = {
    "patient": re.compile(
        r"patient|subject|individual|donor|case|participant|research|\bp(t|id)\b"
    ),
    "sample": re.compile(r"sample|specimen|title|source|array|assay|\bcel\b|file|gsm|geo"),
}
_IDENTIFIER = re.compile(r"id\b|\bid|identifier|accession|barcode|" + _KINDS["patient"].pattern)
_FILE_ENDING = re.compile(r"\.(cel|txt|idat|gpr|chp|fastq|fq|bam|csv|tsv)(\.gz)?$|\.gz$")
_MISSING = {"", "na", "n a", "nan", "none", "null", "unknown", "not available"}
_LEAST_SHARE = 0.25  # of the identifiers on the side that has fewer


class NoMatchError(InputError):
    """A table that is not about the study's samples."""


@dataclass(frozen=True)
class Join:
    """A column of the table and a field of the study that hold the same identifiers."""

    column: int
    field: str
    samples: dict[int, list[int]]  # by row
    is_plausible: bool

    def contradicts(self, other: "Join") -> bool:
        rows = {sample: row for row, samples in self.samples.items() for sample in samples}
        return any(
            (row in self.samples and set(samples).isdisjoint(self.samples[row]))
            or any(s in rows and s not in self.samples.get(row, ()) for s in samples)
            for row, samples in other.samples.items()
        )

    def describe(self, table: Table) -> str:
        rows = counted(len(self.samples), "row")
        return f"--on '{table.heading(self.column)}' --to '{self.field}' ({rows})"


def find_join(table: Table, study: Study, on: str = "", to: str = "") -> Join:
    """The one way in which `table` matches `study`, on the column and to the field given."""
    columns = [_column(table, on)] if on else range(len(table.header))
    fields = {SAMPLE_KEY: Field.of(SAMPLE_KEY, study.samples, "source")} | study.fields
    if to and fold(to) not in fields:
        raise InputError(table.source, f"{study.accession} has no field {to}: {listed(fields, 40)}")
    chosen = [fields[fold(to)]] if to else [f for f in fields.values() if _may_identify(f)]
    joins = sorted(
        _joins(table, columns, chosen),
        key=lambda join: (len(join.samples), join.field == SAMPLE_KEY),
        reverse=True,
    )
    plausible = [join for join in joins if join.is_plausible or (on and to)]
    if not plausible:
        cause = f"no column holds identifiers of the samples or patients of {study.accession}"
        if joins:
            cause += f"; if one of these is right, say so: {_options(joins, table)}"
        raise NoMatchError(table.source, cause)
    best = plausible[0]
    near = (join for join in plausible[1:] if 2 * len(join.samples) >= len(best.samples))
    if rivals := [join for join in near if best.contradicts(join)]:
        cause = (
            f"it can be joined in ways that disagree; choose: {_options([best, *rivals], table)}"
        )
        raise InputError(table.source, cause)
    return best


def identifier(text: str) -> str:
    """An identifier as it is compared: less what R, spreadsheets and typists do to it."""
    text = _FILE_ENDING.sub("", text.casefold().strip())
    text = re.sub(r"^x(?=\d)", "", text)
    if number := re.fullmatch(r"0*(\d+)(?:\.0)?", text):
        return number[1]
    text = " ".join(re.findall(r"[^\W_]+|\+", text))
    return "" if text in _MISSING else text


def _options(joins: list[Join], table: Table) -> str:
    return listed((join.describe(table) for join in joins), 4)


def _column(table: Table, name: str) -> int:
    for place in range(len(table.header)):
        if plain(name) == f"column{place + 1}":
            return place
    if (found := table.find(name)) is None:
        raise NoMatchError(table.source, f"no column is named {name}: {listed(table.header, 40)}")
    return found


def _may_identify(field: Field) -> bool:
    if field.role in ("organism", "platform", "protocol"):
        return False
    is_varied = 2 * len(field.values) > sum(map(bool, field.cells()))
    return is_varied or (len(field.values) > 2 and bool(_IDENTIFIER.search(_words(field.name))))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _spellings(field: Field, cell: str) -> Iterator[str]:
    """The texts by which a table might name the sample that has this cell."""
    for line in cell.split("\n"):
        if field.role == "file":
            name = line.rpartition("/")[2]
            yield from (name, re.sub(r"^GSM\d+[_.-]+", "", name))
        else:
            yield line
    if field.key == SAMPLE_KEY and cell.startswith("GSM"):
        yield cell.removeprefix("GSM")
    if field.role in ("title", "source", "relation"):  # such as "P17 (HG-U133A)" or "GSM5 1"
        words = re.split(r"[\s,;:()\[\]]+", cell)
        yield from (word for word in words if re.search(r"\d", word) and not is_number(word))


def _index(field: Field) -> dict[str, dict[str, list[int]]]:
    """The samples under each identifier, by its exact spelling."""
    index: dict[str, dict[str, list[int]]] = {}
    for sample, cell in enumerate(field.cells()):
        for spelling in dict.fromkeys(_spellings(field, cell)):
            if name := identifier(spelling):
                # A word of a title stands for its title: two that share it may be two people.
                exact = spelling if field.role == "file" or "\n" in cell else cell
                samples = index.setdefault(name, {}).setdefault(exact.casefold(), [])
                samples += [] if samples[-1:] == [sample] else [sample]
    return index


def _joins(table: Table, columns: Iterable[int], fields: list[Field]) -> Iterator[Join]:
    indexes = [(field, _index(field)) for field in fields]
    for column in columns:
        cells = table.column(column)
        names = {cell: identifier(cell) for cell in set(cells)}
        distinct = set(names.values()) - {""}
        for field, index in indexes:
            if shared := distinct & index.keys():
                found = {
                    row: samples
                    for row, cell in enumerate(cells)
                    if names[cell] in shared and (samples := _lookup(index[names[cell]], cell))
                }
                held = {names[cells[row]] for row in found}
                is_key = 2 * len(held) >= len(found) or _IDENTIFIER.search(_words(field.name))
                if found and (is_key or len(fields) == 1 or field.key == SAMPLE_KEY):
                    fewer = min(len(distinct), len(field.values))
                    is_plausible = _is_plausible(table.header[column], field, held, fewer)
                    yield Join(column, field.key, found, is_plausible)


def _lookup(spellings: dict[str, list[int]], cell: str) -> list[int]:
    """Where several spellings look alike, only the exact one matches."""
    if len(spellings) == 1:
        return next(iter(spellings.values()))
    return spellings.get(cell.casefold(), [])


def _is_plausible(heading: str, field: Field, shared: set[str], fewer: int) -> bool:
    """Whether these matches can be no coincidence, as those of ages or row numbers are."""
    ours, theirs = _words(heading), _words(field.name)
    if all(re.fullmatch(r"gsm\d+", name) for name in shared):
        return True
    if len(shared) < _LEAST_SHARE * fewer:
        return False
    is_labelled = field.role not in ("characteristic", "table", "other") or _names_things(theirs)
    if not all(name.replace(" ", "").isdigit() for name in shared):
        has_digits = all(re.search(r"\d", name) for name in shared)
        return is_labelled or (has_digits and len(shared) >= 10 and _names_things(ours))
    if not (is_labelled and _names_things(ours)):
        return False
    is_same_kind = any(kind.search(ours) and kind.search(theirs) for kind in _KINDS.values())
    are_long = all(len(name) > 4 for name in shared)
    return are_long or is_same_kind or ours == theirs


def _names_things(words: str) -> bool:
    """True of `patient`, `Sample ID` or `case no`; not of `patient age`."""
    kinds = "|".join(kind.pattern for kind in _KINDS.values())
    return bool(re.search(rf"({kinds})s? ?(name|number|no|nr|code)?$|id$|^id\b|ident|acces", words))
