"""A manifest's cohorts, each with its patients and their expression."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from curator.cores import CORES, processes
from curator.evaluate.inputs import read_matrix, sample_key
from curator.evaluate.stats.estimates import NotApplicable, NotComputable, left_out
from curator.export.genes import Expression
from curator.export.reader import Manifest
from curator.model.text import listed

_COHORTS_PER_PROCESS = 3  # fewer are read before another process would help
# Forked processes find their manifest here, which is far quicker than to send it to them.
_INHERITED: WeakValueDictionary[int, Manifest] = WeakValueDictionary()
_RESPONSE_KINDS = {
    "pathological": r"(?<![a-z])(pcr|rcb|trg)(?![a-z])|patholog|regression.grade|mandard|payne",
    "clinical": r"recist|(?<![a-z])(sd|pd)(?![a-z\d]|-l?1)|stable|progressive",
}


@dataclass(frozen=True)
class Cohort:
    manifest: Manifest
    name: str
    accession: str
    endpoint: str  # empty while the outcomes are sealed
    patients: pd.DataFrame  # by sample
    aliases: dict[str, str]  # samples, by the key of each name that the manifest has for them
    supplied: Expression | None  # in place of the manifest's expression
    left_out: dict[str, list[str]] = field(default_factory=dict)

    def without(self, samples: "pd.Index[Any]", reason: str) -> "Cohort":
        if samples.empty:
            return self
        gone = self.left_out | left_out(reason, samples)
        return replace(self, patients=self.patients.drop(samples), left_out=gone)

    def own_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of `table` that name one of the patients, in their order and by their sample."""
        table = table.set_axis([self.aliases.get(sample_key(name)) for name in table.index])
        table = table[table.index.isin(self.patients.index)]
        if len(twice := table.index[table.index.duplicated()]):
            raise NotComputable(f"the file has {listed(twice)} under two names")
        return table.loc[self.patients.index.intersection(table.index, sort=False)]

    def measured(
        self, notes: list[str], genes: Collection[str] | None = None
    ) -> tuple["Cohort", Expression]:
        """The patients who have expression values, and those values: all, or at least `genes`."""
        matrix = self.supplied or self.manifest.matrix(self.name, genes)
        if matrix is None:
            raise NotApplicable(
                "the manifest has no expression values: fetch them and export again, "
                "or give a matrix with --expression"
            )
        by_row = any(sample_key(name) in self.aliases for name in matrix.values.index[:5000])
        by_column = any(sample_key(name) in self.aliases for name in matrix.values.columns)
        rows = matrix.values if by_row and not by_column else matrix.values.T
        values = self.own_rows(rows).dropna(how="all").T
        if values.empty:
            raise NotApplicable(
                f"the matrix has none of its samples ({listed(self.patients.index, 2)})"
            )
        lacking = self.patients.index.difference(values.columns)
        cohort = self.without(lacking, "with no expression values")
        platforms = dict(
            zip(self.patients.index, self.patients["platform"].fillna(""), strict=True)
        )
        matrix = replace(matrix, values=values, platforms=platforms)
        return cohort, matrix.settled(self.name, notes)

    def comparable(self, notes: list[str]) -> tuple["Cohort", Expression]:
        """As `measured` but in log2, for methods that would learn a chip or a depth as biology."""
        cohort, matrix = self.measured(notes)
        if self.supplied is None and len(chips := set(cohort.patients["platform"].dropna())) > 1:
            raise NotComputable(
                f"its samples are on {listed(sorted(chips))}: make a cohort of each, or adjust "
                "them with `evaluate combat --centre platform` and give that as --expression"
            )
        return cohort, matrix.at_even_depth().logged()

    def response_kind(self) -> str | None:
        """Whether response was judged in the resected tumour or by its size, if its field says."""
        rows = self.manifest.table("mappings")
        rows = rows[(rows["accession"] == self.accession) & (rows["column"] == "response")]
        said = " ".join(rows["description"].dropna()).lower()
        kinds = [kind for kind, words in _RESPONSE_KINDS.items() if re.search(words, said)]
        return kinds[0] if len(kinds) == 1 else None

    def lacking_endpoint(self) -> list[str]:
        """The study's patients whom the export left out only for lacking the primary endpoint."""
        rows = self.manifest.table("left_out")
        # Earlier manifests have no codes, and their wording can no longer change.
        column, value = (
            ("code", "no_outcome")
            if "code" in rows
            else ("reason", f"no outcome: {self.endpoint} is not stated")
        )
        rows = rows[(rows["cohort"] == self.name) & rows[column].isin([value])]
        return list(rows["samples"].fillna(rows["patient"]))


def cohorts_of(
    manifest: Manifest, names: Iterable[str] | None = None, expression: str | Path | None = None
) -> list[Cohort]:
    """All of the manifest's cohorts, or those that are named by id or by accession."""
    table = manifest.cohorts
    if names:
        table = table[table["cohort"].isin(manifest.cohorts_named(names))]
    supplied = read_matrix(Path(expression)) if expression else None
    patients, samples = _by_cohort(manifest.patients), _by_cohort(manifest.samples)
    return [
        Cohort(
            manifest,
            row["cohort"],
            row["accession"],
            row.get("endpoint", ""),
            _by_sample(patients[row["cohort"]]),
            _aliases(samples[row["cohort"]]),
            supplied,
        )
        for row in table.to_dict("records")
    ]


@contextmanager
def reading_ahead(
    cohorts: list[Cohort], genes: Collection[str]
) -> Iterator[Callable[[Cohort], Cohort]]:
    """A call that supplies a cohort with these genes, while other cores read those of the next."""
    names = [cohort.name for cohort in cohorts if cohort.supplied is None]
    _INHERITED[key := id(cohorts[0].manifest)] = cohorts[0].manifest
    with processes(min(CORES, len(names) // _COHORTS_PER_PROCESS)) as pool:
        started: dict[str, Future[Expression | None]] = {}

        def supplied(cohort: Cohort) -> Cohort:
            if pool is None:
                return cohort
            for name in names[names.index(cohort.name) :][: CORES + 1]:
                if name not in started:
                    started[name] = pool.submit(_matrix, key, name, genes)
            return replace(cohort, supplied=started.pop(cohort.name).result())

        yield supplied


def _matrix(key: int, cohort: str, genes: Collection[str]) -> Expression | None:
    return _INHERITED[key].matrix(cohort, genes)


def _by_cohort(table: pd.DataFrame) -> dict[Hashable, pd.DataFrame]:
    """Each cohort's rows. They stand together in a manifest, so a slice spares a copy."""
    return {
        name: table.iloc[slice(rows[0], rows[-1] + 1) if np.ptp(rows) < len(rows) else rows]
        for name, rows in table.groupby("cohort").indices.items()
    }


def _by_sample(patients: pd.DataFrame) -> pd.DataFrame:
    patients.index = pd.Index(patients.pop("sample").astype(object))
    return patients


def _aliases(samples: pd.DataFrame) -> dict[str, str]:
    return {
        sample_key(name): sample
        for column in samples.filter(["archive_name", "sample_name", "sample"])
        for name, sample in zip(samples[column].tolist(), samples["sample"].tolist(), strict=True)
    }
