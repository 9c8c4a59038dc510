"""From a matrix as it was fetched to genes by patients, on a log2 scale."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from msgspec import structs

from curator.formats.expression.measure import (
    FEWEST_ROWS,
    is_plainly_logged,
    logged_among_linear,
    measure_of,
)
from curator.formats.expression.values import Values
from curator.model.collected.expression import Measure
from curator.model.errors import CuratorError
from curator.model.text import listed

RULE = (
    "Values are log2: counts as log2(counts per million + 1), other sequencing units as "
    "log2(x + 1), and intensities with a floor of 1. A gene is its row of highest mean among those "
    "with the fewest gaps. A row that names several genes counts only for those with no other."
)
_BETWEEN_GENES = re.compile(" ?/// ?")  # GEO's annotation files have no spaces
_MOST_GENES = 5_000  # the total of so many follows the depth, however they were chosen
_ENSEMBL_VERSION = re.compile(r"(ENS[A-Z]*G\d+)\.\d+")


class UnknownMeasureError(CuratorError):
    """One platform's samples cannot be compared, since their scale or unit is mixed or unknown."""


@dataclass(frozen=True)
class Expression:
    """Features by samples, in the file's row order, with what is known of them."""

    values: pd.DataFrame
    symbols: "pd.Series[str] | None" = None  # by feature; several genes are joined by " /// "
    platforms: Mapping[str, str] = field(default_factory=dict)  # by sample
    measures: Mapping[str, Measure] = field(default_factory=dict)  # by platform
    depths: Mapping[str, float] = field(default_factory=dict)  # of counts, by sample
    file: str = ""  # the name of a user's own file, which may tell the unit or the scale
    rows: int = 0  # in the whole file, if `values` has only some of them

    def by_platform(self) -> list["Expression"]:
        """The samples of each platform, which share one measure."""
        names = np.array([self.platforms.get(sample, "") for sample in self.values.columns])
        if len(distinct := dict.fromkeys(names)) == 1:
            return [self]
        return [replace(self, values=self.values.loc[:, names == name]) for name in distinct]

    @property
    def platform(self) -> str:
        return self.platforms.get(self.values.columns[0], "")

    @property
    def is_recorded(self) -> bool:
        """Whether the scale of one platform's values is known, and need not be judged."""
        return self.measures.get(self.platform, Measure()).scale != "unknown"

    @property
    def measure(self) -> Measure:
        """The measure of one platform's values: as recorded, or else judged from them."""
        recorded = self.measures.get(self.platform, Measure())
        if self.is_recorded and not recorded.question:
            return recorded
        if not recorded.question:
            return judged(self.values, self.file)
        # A cohort's own samples may settle the scale of a table that has both kinds.
        if not self.is_recorded:
            found = _of_one_scale(self.values, "")
            is_sure = recorded.ids == "probe" or is_plainly_logged(self.values)
            if found.scale == "linear" or (found.scale == "log" and is_sure):
                return found
        raise UnknownMeasureError(f"{recorded.question}, and export again")

    def settled(self, name: str, notes: list[str]) -> "Expression":
        """A copy with every platform's measure. `notes` gets a line for what is assumed."""
        measures = {}
        for part in self.by_platform():
            measures[part.platform] = measure = part.measure
            if not part.is_recorded:
                kind = "counts" if measure.unit == "counts" else f"on a {measure.scale} scale"
                notes.append(f"{name}: no scale is recorded, and the values look to be {kind}.")
            if measure.unit == "counts" and FEWEST_ROWS <= part._own_genes() < _MOST_GENES:
                notes.append(
                    f"{name}: depth is the total of only {part._own_genes():,} genes. If more "
                    "were sequenced, give them all, or the results will be distorted."
                )
        return replace(self, measures=measures)

    def logged(self) -> "Expression":
        parts = self.by_platform()
        logs = {part.platform: Measure(scale="log", ids=part.measure.ids) for part in parts}
        return replace(self, values=self._joined(part._log2() for part in parts), measures=logs)

    def per_million(self) -> "Expression":
        """One platform's counts, corrected for sequencing depth."""
        cpm = Measure("cpm", "linear", self.measure.ids)
        return replace(self, values=self.values / self.millions(), measures={self.platform: cpm})

    def at_even_depth(self) -> "Expression":
        """With counts thinned at random to the depth of the shallowest twentieth of samples.

        Counts per million are noisier in a shallow sample, and a classifier can learn that.
        """
        rng, parts = np.random.default_rng(0), []
        for part in self.by_platform():
            values = part.values
            if part.measure.unit == "counts":
                millions = part.millions().fillna(0)
                kept = (millions[millions > 0].quantile(0.05) / millions).clip(upper=1)
                counts = values.fillna(0).round().clip(lower=0).to_numpy(int)
                values = values * 0 + rng.binomial(counts, kept.to_numpy())  # gaps stay gaps
            parts.append(values)
        return replace(self, values=self._joined(parts), depths={})

    def by_gene(self) -> pd.DataFrame:
        """Genes by samples, after `RULE`. A gene that a platform lacks is empty for its samples."""
        parts = [(part.values, part.best_rows()) for part in self.by_platform()]
        return self._joined(v.iloc[rows.to_numpy()].set_axis(rows.index) for v, rows in parts)

    def best_rows(self, only: Iterable[str] | None = None) -> "pd.Series[int]":
        """The position of the row that stands for each gene on one platform, in file order."""
        values = self.values.to_numpy(float)
        known, total = (~np.isnan(values)).sum(axis=1), np.nansum(values, axis=1)
        rows = gene_rows(
            self.values.index.tolist(), self.symbols, only, self.measure.ids == "entrez"
        )
        best: dict[str, tuple[bool, int, float, int]] = {}
        for row, gene, is_shared in rows:
            if known[row]:
                merit = (not is_shared, known[row], total[row], -row)
                best[gene] = max(best.get(gene, merit), merit)
        positions = {gene: -merit[-1] for gene, merit in best.items()}
        return pd.Series(positions).astype(int).sort_values(kind="stable")

    def millions(self) -> "pd.Series[float]":
        """Each sample's total of counts, in millions."""
        if (genes := self._own_genes()) < FEWEST_ROWS:
            raise UnknownMeasureError(
                f"the values of {self.file or self.measure.file} seem to be counts of only {genes} "
                "genes, which do not show each sample's depth: give all genes, or corrected "
                "values in a file with “normalised” in its name"
            )
        samples = self.values.columns
        depths = pd.Series(self.depths).reindex(samples) if self.depths else self.values.sum()
        return depths.where(depths > 0) / 1e6

    def _own_genes(self) -> float:
        """The rows of a user's own table, which may be an excerpt. An archive's lacks none."""
        is_own = self.file or self.measure.origin == "local"
        return (self.rows or len(self.values)) if is_own else np.inf

    def _log2(self) -> pd.DataFrame:
        values, measure = self.values, self.measure
        if measure.scale == "log":
            return values
        if measure.unit == "counts":
            values = self.per_million().values
        if measure.unit == "ratio":
            return pd.DataFrame(np.log2(values.where(values > 0)))
        is_array = measure.unit == "intensity"
        return pd.DataFrame(np.log2(values.clip(lower=1) if is_array else values.clip(lower=0) + 1))

    def _joined(self, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
        first, *others = parts
        return pd.concat([first, *others], axis=1)[self.values.columns] if others else first


def judged(values: pd.DataFrame, file: str = "") -> Measure:
    """What values of no recorded measure are, by their numbers and the name of a user's file."""
    measure = _of_one_scale(values, file)
    if measure.scale == "unknown":
        doubt = "whether they are logged"
        way_out = "if they are, or are to be used as they stand, put “log2” in the file's name"
    elif (measure.scale, measure.unit) == ("linear", "unknown"):
        doubt = "whether they are counts or corrected for depth"
        way_out = "put “counts” or “normalised” in the file's name"
    else:
        return measure
    way_out = way_out if file else "fetch them and export again"
    raise UnknownMeasureError(
        f"the values of {file or 'the matrix'} do not show {doubt}: {way_out}"
    )


def _of_one_scale(values: pd.DataFrame, file: str) -> Measure:
    if logged := logged_among_linear(values):
        raise UnknownMeasureError(
            f"the values of {listed(logged, 3)} are logged and those of other samples are not: "
            "make a cohort of each kind, or give values on one scale to `curator fetch --file`"
        )
    return structs.replace(measure_of(Values(values, file)), file="")


def gene_rows(
    features: Iterable[str],
    symbols: "pd.Series[str] | None",
    only: Iterable[str] | None = None,
    is_entrez: bool = False,
) -> Iterator[tuple[int, str, bool]]:
    """Each feature's position with each gene that it measures, and whether it measures several.

    Without symbols, a feature is its own gene. `only` may name genes or features, in any case.
    A bare number names a feature only if those are Entrez ids, as arrays number their probes too.
    """
    named = {} if symbols is None else symbols.dropna().astype(object).to_dict()
    wanted = {_key(name): name for name in only or ()}
    for row, feature in enumerate(features):
        cell = _unversioned(feature) if symbols is None and only is None else named.get(feature)
        genes = _BETWEEN_GENES.split(cell) if cell else []
        is_shared = len(genes) > 1
        if only is None:
            yield from ((row, gene, is_shared) for gene in genes)
            continue
        for gene in genes:
            if (key := gene.upper()) in wanted:
                yield row, wanted[key], is_shared
        if (key := _key(feature)) in wanted and (is_entrez or not key.isdigit()):
            yield row, wanted[key], False


def symbols_among(symbols: "pd.Series[str]", genes: Iterable[str]) -> "pd.Series[str]":
    """The symbols of only those features that measure one of these genes."""
    wanted = {_key(gene) for gene in genes}
    named = (_BETWEEN_GENES.split(str(cell).upper()) for cell in symbols.tolist())
    return symbols[[not wanted.isdisjoint(each) for each in named]]


def _unversioned(name: str) -> str:
    found = name.startswith("ENS") and _ENSEMBL_VERSION.fullmatch(name)
    return found[1] if found else name


def _key(name: str) -> str:
    return _unversioned(name.upper())
