"""Values and gene annotation in the formats of GEO and NCBI."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from curator.formats.tables.read import plain
from curator.formats.text import cut_off, decode, gunzipped
from curator.model.errors import InputError

SYMBOL_COLUMNS = ("genesymbol", "symbol", "genesymbols", "ilmngene", "geneassignment")
ENSEMBL_GENE = re.compile(r"ENS[A-Z]*G\d{11}")
_MATRIX_END = "!series_matrix_table_end"
NOT_MEASURED = ["", "NA", "N/A", "n/a", "na", "NaN", "nan", "null", "NULL", "Null", "-", "#N/A"]


def read_matrix_table(path: Path) -> pd.DataFrame:
    """The table of a series matrix. It has no rows where the values are in supplementary files."""
    with _opened(path) as stream:
        if not any(line.startswith(b"!series_matrix_table_begin") for line in stream):
            raise cut_off(path.name, "it ends before !series_matrix_table_begin")
        table = _numbers(stream, _cells(stream.readline()), path.name)
    if list(table.index[-1:]) != [_MATRIX_END]:
        raise cut_off(path.name, f"it ends before {_MATRIX_END}")
    return table.iloc[:-1]


def read_family_tables(path: Path) -> list[pd.DataFrame]:
    """The samples' VALUE columns in a family SOFT file, as a table for each platform."""
    platforms: dict[str, dict[str, pd.Series[float]]] = {}
    sample = platform = ""
    with _opened(path) as stream:
        for line in stream:
            label, _, value = decode(line).strip().partition(" = ")
            if (label := label.lower()) == "^sample":
                sample = value
            elif label == "!sample_platform_id":
                platform = value
            elif label == "!sample_table_begin":
                table, probes = _soft_table(stream)
                if "VALUE" in table and len(table):
                    values = pd.to_numeric(table["VALUE"], errors="coerce").set_axis(probes)
                    platforms.setdefault(platform, {})[sample] = values[~probes.duplicated()]
    return [pd.DataFrame(columns, dtype=float) for columns in platforms.values()]


def read_symbols(lines: Iterable[bytes], platform: str) -> dict[str, str]:
    """Gene symbols by probe, from a platform's annotation file or from a family that holds it."""
    lines = takewhile(lambda line: line[:7].upper() != b"^SAMPLE", lines)
    wanted = False
    for line in lines:
        if line.startswith(b"^"):
            wanted = line.upper().split() in (
                [b"^ANNOTATION"],
                [b"^PLATFORM", b"=", platform.encode()],
            )
        elif wanted and line.startswith(b"!platform_table_begin"):
            return _symbols(*_soft_table(lines))
    return {}


def read_gene_table(stream: BinaryIO, source: str) -> dict[str, str]:
    """Gene symbols by Entrez and by Ensembl id, from NCBI's gene_info or its table for counts."""
    header = _cells(stream.readline())
    if not {"GeneID", "Symbol"} <= set(header):
        raise InputError(source, "this is not NCBI's table of genes")
    entrez, symbol = header.index("GeneID"), header.index("Symbol")
    symbols: dict[str, dict[str, None]] = {}
    for line in stream:
        cells = line.decode(errors="replace").rstrip("\r\n").split("\t")
        if len(cells) > max(entrez, symbol):
            for gene in (cells[entrez], *ENSEMBL_GENE.findall(" ".join(cells))):
                symbols.setdefault(gene, {})[cells[symbol]] = None
    return {gene: " /// ".join(names) for gene, names in symbols.items()}


def _symbols(table: pd.DataFrame, probes: "pd.Index[str]") -> dict[str, str]:
    columns = {plain(str(column)): column for column in table.columns}
    if not (name := next((name for name in SYMBOL_COLUMNS if name in columns), "")):
        return {}
    symbols = {}
    for probe, cell in zip(probes, table[columns[name]].fillna("").astype(str), strict=True):
        genes = cell.split("///")
        if name == "geneassignment":  # transcript // symbol // description // ...
            genes = [gene.split("//")[1] for gene in genes if "//" in gene]
        if distinct := dict.fromkeys(filter(None, (gene.strip(" -") for gene in genes))):
            symbols[probe] = " /// ".join(distinct)
    return symbols


def _soft_table(lines: Iterator[bytes]) -> tuple[pd.DataFrame, "pd.Index[str]"]:
    """The rows up to the table's end, and their first cells as text: GEOparse reads 007 as 7."""
    from GEOparse.GEOparse import parse_table_data

    rows = []
    for line in lines:
        if line.startswith(b"!"):
            break
        if (row := decode(line).replace('"', "").rstrip()) and not row.startswith(("#", "^")):
            rows.append(row)
    else:
        raise cut_off("a SOFT table", "it has no end")
    try:
        table = parse_table_data(rows)
    except pd.errors.ParserError as fault:
        raise InputError("a SOFT table", str(fault).strip()) from None
    return table, pd.Index([row.partition("\t")[0] for row in rows[1:]], dtype=str)


def _opened(path: Path) -> BinaryIO:
    return gunzipped(path) if path.suffix == ".gz" else path.open("rb")


def _cells(line: bytes) -> list[str]:
    return [cell.strip().strip('"') for cell in decode(line).rstrip("\r\n").split("\t")]


def _numbers(rows: BinaryIO, header: list[str], source: str) -> pd.DataFrame:
    samples, start = header[1:], rows.tell()
    for row in rows:  # pandas would pad a short row, and give its values to the wrong samples
        if (count := row.count(b"\t")) != len(samples) and row.strip()[:1] not in b"!":
            raise InputError(
                source, f"{_cells(row)[0]} has {count} cells for {len(samples)} samples"
            )
    rows.seek(start)
    try:
        table = pd.read_csv(
            rows,
            sep="\t",
            names=["probe", *samples],
            index_col=False,
            dtype={"probe": str} | dict.fromkeys(samples, float),
            keep_default_na=False,
            na_values=dict.fromkeys(samples, NOT_MEASURED),
            encoding_errors="replace",
        )
    except ValueError as fault:
        raise InputError(source, f"its table cannot be read as numbers: {fault}") from None
    table.index = pd.Index(table.pop("probe"))  # `set_index` would copy the values
    return table
