"""Telling which gene each row of a table of values measures."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from curator.formats.expression.geo import NOT_MEASURED, SYMBOL_COLUMNS
from curator.formats.expression.measure import ids_of
from curator.formats.tables.read import plain

_SYMBOL_HEADINGS = {*SYMBOL_COLUMNS, "genename", "hgncsymbol", "externalgenename", "hugosymbol"}
# These headings may be over symbols too.
_VAGUE_HEADINGS = {"gene", "genes", "geneid", "identifier", "name", "description"}
# A symbol joined to an id, as in TP53|7157, TP53 (7157) and ENSG00000141510.18_TP53.
_ENSEMBL, _SYMBOL = r"ENS[A-Z]*G\d{11}(?:\.\d+)?", r"(?!ENS[A-Z]*G\d)([A-Za-z][\w.@-]*)"
_JOINED = re.compile(
    rf"{_SYMBOL}(?:\|\d+| \(\d+\)|[|_:]{_ENSEMBL})|(?:\d+\||{_ENSEMBL}[|_:]){_SYMBOL}"
)


def are_symbols(cells: Sequence[str]) -> bool:
    return ids_of([c for c in cells if c not in NOT_MEASURED], sequenced=True) == "symbol"


def symbol_place(header: Sequence[str], labels: Mapping[int, list[str]], key: int) -> int | None:
    """The column of symbols, among these columns of text. The column `key` names the rows."""
    named = [at for at in labels if plain(header[at]) in _SYMBOL_HEADINGS]
    vague = [at for at in labels if plain(header[at]) in _VAGUE_HEADINGS and at != key]
    # A column such as gene_name may hold symbols, ids or descriptions.
    return next(iter([at for at in named + vague if are_symbols(labels[at])] + named), None)


def named_rows(names: list[str], genes: list[str] | None) -> tuple[list[str], dict[str, str]]:
    """Each row's name, and the symbols by name: those of `genes`, or those inside the names.

    A row goes by its symbol if its name is empty or also another gene's, as "NA" may be.
    """
    if genes is None or genes == names:
        inside = [(found[1] or found[2]) if (found := _JOINED.fullmatch(n)) else "" for n in names]
        genes = inside if 2 * sum(map(bool, inside)) > len(names) else genes
    if genes is None:
        return names, {}
    genes = ["" if gene in NOT_MEASURED else gene for gene in genes]
    distinct = pd.DataFrame({"name": names, "gene": genes}).drop_duplicates()["name"]
    vague = {"", *distinct[distinct.duplicated()]}
    names = [gene if gene and n in vague else n for n, gene in zip(names, genes, strict=True)]
    return names, {name: gene for name, gene in zip(names, genes, strict=True) if gene}
