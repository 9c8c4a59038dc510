"""The files that users bring: scores, gene lists, matrices, cell lines and GI50 values."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from curator.evaluate.stats.estimates import Array
from curator.export.genes import Expression
from curator.formats.expression.measure import is_counter
from curator.formats.expression.rows import are_symbols, named_rows, symbol_place
from curator.formats.expression.tables import PLACE, UNASSIGNED
from curator.formats.gi50.cells import NINES
from curator.formats.tables.read import SUMMARY_ROW, Table, plain, read_table
from curator.model.columns import is_missing
from curator.model.errors import InputError
from curator.model.numbers import with_points
from curator.model.text import listed

SCORE_COLUMNS = ("score", "combined", "score_combat", "combined_combat")
_WEIGHT = ("weight", "weights", "coefficient", "coef", "beta")
_GENE = ("gene", "symbol", "gene_symbol", "genes", "gene_name", "gene_id")
_SAMPLE = ("sample", "sample_name", "sample_id", "gsm", "geo_accession")
_FEATURE = ("probe", "id_ref", "feature", "probe_id", "probe_set", "id")
_SYMBOL = ("symbol", "gene_symbol", "hgnc_symbol", "hugo_symbol", "identifier", "gene", "gene_name")
_LINE = ("cell_line", "cell", "line", "cell_name")
_DIGITS = re.compile(r"[-−+]?[.,]?\d[-+\d.,eE]*")
_NAMES_IDS = re.compile(r"^$|id$|entrez|probe|cluster", re.I)
_GENE_NUMBERS = re.compile(r".*entrez.*|(ncbi)?geneid|hgncid")
_ARRAY_FILE = re.compile(r"(?:.*[/\\])?(GSM\d+)[-._].*")


def sample_key(name: object) -> str:
    """A key that a sample's names share, such as `GSM1`, `gsm1` and `raw/GSM1_a.CEL.gz`."""
    key = str(name).strip().upper()
    return found[1] if (found := _ARRAY_FILE.match(key)) else key


def read_scores(path: Path, extra: Iterable[str] = ()) -> pd.DataFrame:
    """The file's columns among `SCORE_COLUMNS` and `extra`, by cohort (if stated) and sample."""
    table = read_table(path, expected=("score", *_SAMPLE))
    _place(table, "score")
    places = {name: table.find(name) for name in (*SCORE_COLUMNS, *extra)}
    columns = {name: _numbers(table, place) for name, place in places.items() if place is not None}
    samples = list(map(sample_key, _names(table, _key_place(table, *_SAMPLE))))
    place = table.find("cohort", "accession")
    cohorts = [""] * len(samples) if place is None else [c.upper() for c in table.column(place)]
    index = pd.MultiIndex.from_arrays([cohorts, samples], names=["cohort", "sample"])
    return _once(table, pd.DataFrame(columns, index), samples)


def read_gene_list(path: Path) -> dict[str, float]:
    """Each gene's weight. In a file of one column, which needs no heading, every weight is 1."""
    whole = read_table(path)
    beside = _list_place(whole) + 1
    if not any(any(row[beside:]) for row in (whole.header, *whole.rows)):
        weights = dict.fromkeys(read_list(path), 1.0)
    else:
        table = read_table(path, expected=(*_GENE, *_WEIGHT))
        genes = _names(table, _key_place(table, *_GENE, *_SYMBOL, *_FEATURE))
        values = _numbers(table, place := _place(table, *_WEIGHT))
        if (empty := np.isnan(values)).any():
            raise _no_number(table, place, int(empty.argmax()))
        _refuse_totals(table, genes, "gene")
        weights = dict(zip(genes, values.tolist(), strict=True))
        _once(table, pd.DataFrame({"weight": values}, [gene.upper() for gene in genes]), genes)
    distinct = {gene.upper(): gene for gene, weight in weights.items() if weight}
    if not distinct:
        raise InputError(path.name, "it has no gene with a weight other than 0")
    return {gene: weights[gene] for gene in distinct.values()}


def read_lines(path: Path) -> dict[str, str]:
    """A panel's cell lines, each with its group: sensitive, resistant, or "" for the others."""
    table = read_table(path, expected=(*_LINE, "group"))
    lines = _names(table, _place(table, *_LINE))
    groups = ["" if is_missing(c) else c.lower() for c in table.column(_place(table, "group"))]
    for group, line in zip(groups, table.lines, strict=True):
        if group not in ("sensitive", "resistant", ""):
            cause = f"group is “{group}”: write sensitive or resistant, or leave it empty"
            raise InputError(table.source, cause, line)
    if not {"sensitive", "resistant"} <= set(groups):
        raise InputError(table.source, "it needs both sensitive and resistant lines")
    _once(table, pd.DataFrame({"group": groups}, lines), lines)
    return dict(zip(lines, groups, strict=True))


def read_matrix(path: Path) -> Expression:
    """Read features by samples, and any column of symbols. Other annotation is passed over."""
    table = read_table(path)
    feature = _feature_place(table)
    places = [at for at in range(len(table.header)) if at != feature and _is_sample(table, at)]
    if not places:
        raise InputError(table.source, "it needs features in rows and samples in columns")
    labels = {at: table.column(at) for at in range(len(table.header)) if at not in places}
    if (symbol := symbol_place(table.header, labels, feature)) is None:
        symbol = table.find(*_SYMBOL)
    features, symbols = named_rows(labels[feature], None if symbol is None else labels.get(symbol))
    _refuse_totals(table, features, "feature")
    is_kept = [bool(name) and not UNASSIGNED.fullmatch(name) for name in features]
    if are_symbols(features) and table.find(*_SAMPLE) != feature:
        # Rows that share a symbol are told apart by a number. Those with none are passed over.
        genes = [symbols.get(name, name) for name in features]
        repeats = pd.Series(features).groupby(features).cumcount()
        features = [f"{n} #{k + 1}" if k else n for n, k in zip(features, repeats, strict=True)]
        symbols = dict(zip(features, genes, strict=True))
    elif "" in features:
        raise _no_name(table, feature, features.index(""))
    for kind, names in (("feature", features), ("column", [table.header[i] for i in places])):
        if (twice := pd.Index(names).duplicated()).any():
            at = int(twice.argmax())
            line = table.lines[at] if kind == "feature" else None
            raise InputError(table.source, f"the {kind} {names[at]} is there twice", line)
    values = pd.DataFrame({table.header[i]: _numbers(table, i) for i in places}, features)
    return Expression(
        values[is_kept], _symbols(symbols.items()) if symbols else None, file=table.source
    )


def read_symbols(path: Path) -> "pd.Series[str]":
    table = read_table(path, expected=(*_FEATURE, *_SYMBOL))
    features, genes = (table.column(_place(table, *names)) for names in (_FEATURE, _SYMBOL))
    return _symbols(zip(features, genes, strict=True))


def read_potency(path: Path) -> pd.DataFrame:
    """One drug's `gi50`, and `tgi` if the file has it, as -log10 M by cell line."""
    table = read_table(path, expected=_LINE)
    if (drug := table.find("nsc", "drug")) is not None and len(set(table.column(drug))) > 1:
        raise InputError(table.source, f"it has several values of {table.header[drug]}: keep one")
    columns = {}
    for measure in ("gi50", "tgi"):
        names = [f"{prefix}{measure}" for prefix in ("log10_", "log_", "nlog_", "neg_log10_", "")]
        if measure == "gi50" or table.find(*names) is not None:
            columns[measure] = _potency(table, _place(table, *names))
    lines = _names(table, _place(table, *_LINE))
    return _once(table, pd.DataFrame(columns, lines), lines)


def read_list(path: Path) -> list[str]:
    """The first cell of each row, below a heading such as `probe` if there is one."""
    table = read_table(path)
    place = _list_place(table)
    cells = [table.header[place], *table.column(place)]
    headings = set(map(plain, (*_FEATURE, *_SYMBOL, *_GENE, "x")))  # R calls a vector x
    start = next((i + 1 for i, cell in enumerate(cells) if plain(cell) in headings), 0)
    return list(dict.fromkeys(filter(None, cells[start:])))


def _list_place(table: Table) -> int:
    """The first column, but for the numbers that R and pandas give the rows."""
    return int(not table.header[0] and len(table.header) > 1 and is_counter(table.column(0)))


def _place(table: Table, *names: str) -> int:
    if (place := table.find(*names)) is None:
        others = listed(filter(None, table.header))
        raise InputError(table.source, f"it has no column {names[0]}, only {others}")
    return place


def _key_place(table: Table, *names: str) -> int:
    """The column that names the rows. R and pandas save row names under no heading."""
    in_row_names = not table.header[0] and table.find(*names) is None
    return 0 if in_row_names else _place(table, *names)


def _feature_place(table: Table) -> int:
    """The column that names the features: one with a usual heading, else the first of names."""
    if (place := table.find(*_FEATURE)) is not None:
        return place
    for place in range(len(table.header)):
        cells = [cell for cell in table.column(place) if not is_missing(cell)]
        # Whole numbers may be probes or Entrez ids, but beside a column of genes may be counts.
        may_be_ids = table.find(*_SYMBOL) is None or _NAMES_IDS.search(table.header[place])
        is_whole = not place and may_be_ids and all(map(str.isdigit, cells))
        if is_whole or not all(map(_DIGITS.fullmatch, cells)):
            return place
    raise InputError(table.source, "no column names the features: put their names first")


def _is_sample(table: Table, place: int) -> bool:
    """Whether a column holds mostly numbers, and not the genes' ids or places."""
    heading = plain(re.sub(" [a-z]$", "", table.header[place]))  # CellMiner marks its footnotes so
    if not table.header[place] or PLACE.fullmatch(heading) or _GENE_NUMBERS.fullmatch(heading):
        return False
    cells = list(islice((row[place] for row in table.rows if not is_missing(row[place])), 100))
    return 2 * sum(bool(_DIGITS.fullmatch(cell)) for cell in cells) >= max(1, len(cells))


def _names(table: Table, place: int) -> list[str]:
    names = table.column(place)
    if "" in names:
        raise _no_name(table, place, names.index(""))
    return names


def _no_name(table: Table, place: int, row: int) -> InputError:
    cause = f"this row has nothing under {table.header[place] or 'the first column'}"
    return InputError(table.source, cause, table.lines[row])


def _refuse_totals(table: Table, names: list[str], noun: str) -> None:
    for name, line in zip(names, table.lines, strict=True):
        if SUMMARY_ROW.fullmatch(name):
            cause = f"a row of totals or means, such as “{name}”, is no {noun}: delete it"
            raise InputError(table.source, cause, line)


def _numbers(table: Table, place: int) -> Array:
    cells = table.column(place)
    try:
        values = np.array(cells, float)
    except ValueError:
        values = _as_people_write(table, place, cells)
    if (infinite := np.isinf(values)).any():
        raise _no_number(table, place, int(infinite.argmax()))
    return values


def _as_people_write(table: Table, place: int, cells: Sequence[str]) -> Array:
    """Numbers with either decimal mark, among words for a missing value."""
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(with_points(cells)):
        try:
            values[row] = cell
        except ValueError:
            if not is_missing(cells[row]):
                raise _no_number(table, place, row) from None
    return values


def _no_number(table: Table, place: int, row: int) -> InputError:
    cause = f"{table.header[place]} is “{table.rows[row][place]}”: write a number, such as 1234.5"
    return InputError(table.source, cause, table.lines[row])


def _once(table: Table, frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Drop repeated rows, and refuse two different rows that have one name."""
    repeated = frame.index.duplicated()
    if (differing := repeated & ~frame.reset_index().duplicated().to_numpy()).any():
        row = int(differing.argmax())
        cause = f"{names[row]} is there twice, with different values"
        raise InputError(table.source, cause, table.lines[row])
    return frame[~repeated]


def _symbols(pairs: Iterable[tuple[str, str]]) -> "pd.Series[str]":
    # UNK is a gene, and no word for "unknown".
    known = {name: gene for name, gene in pairs if gene == "UNK" or not is_missing(gene)}
    return pd.Series(known, dtype=str)


def _potency(table: Table, place: int) -> Array:
    """A column as -log10 M. The log of a molar concentration is negative, which tells its form."""
    values, name = _numbers(table, place), table.header[place]
    values = np.where(np.isin(np.abs(values), NINES), np.nan, values)
    known = values[~np.isnan(values)]
    if (known < 0).all():
        return -values
    negated = name.lower().startswith(("n", "-"))
    if not (negated and (known > 0).all()):
        cause = f"{name} must be log10 of a molar concentration, such as -6.5; name its negative "
        raise InputError(table.source, cause + "nlog_gi50 or nlog_tgi")
    return values
