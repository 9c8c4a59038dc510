"""Bringing cell lines and patients onto the same genes and the same scale."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from curator.evaluate.stats.estimates import NotComputable
from curator.export.genes import Expression


def shared_genes(
    panel: Expression, patients: Expression, least: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that both have: the same features on one platform, or the same genes on two."""
    ours, theirs = panel.values.dropna(), patients.values.dropna()
    shared, least_share = ours.index.intersection(theirs.index), 0.5
    # A bare number may be an Entrez id, a probe of any chip, or the number of a row.
    if all(str(name).isdecimal() for name in shared):
        if panel.symbols is not None and patients.symbols is not None:
            least_share = 1
        elif patients.measure.ids != "entrez":
            least_share = 0.9
    has_repeats = not (ours.index.is_unique and theirs.index.is_unique)
    if has_repeats or len(shared) <= least_share * min(len(ours), len(theirs)):
        ours, theirs = (_by_symbol(each) for each in (panel, patients))
    shared = ours.index.intersection(theirs.index)
    if len(shared) < least:
        raise NotComputable(
            f"the cell lines and the patients share {len(shared)} genes, and {least} are needed: "
            "across platforms, both need gene symbols"
        )
    return ours.loc[shared], theirs.loc[shared]


def _by_symbol(expression: Expression) -> pd.DataFrame:
    genes = replace(expression, values=expression.values.dropna()).by_gene()
    return genes.loc[[not name.isdecimal() for name in genes.index]]


def quantile_normalised(test: pd.DataFrame, panel: pd.DataFrame) -> pd.DataFrame:
    """Give each test array the panel's mean distribution, with no regard to the others."""
    target = np.sort(panel.to_numpy(), axis=0).mean(axis=1)
    ranks = stats.rankdata(test.to_numpy(), axis=0)
    return pd.DataFrame(
        np.interp(ranks, np.arange(len(target)) + 1, target), test.index, test.columns
    )
