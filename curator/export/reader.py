"""A manifest as typed DataFrames. Nothing here needs the store."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curator.export.genes import RULE, Expression, gene_rows, symbols_among
from curator.export.manifest import package
from curator.export.manifest.expression import as_anndata, require_anndata, write_header, write_rows
from curator.files import replacing
from curator.model.collected.expression import Measure
from curator.model.errors import CuratorError, NotFoundError
from curator.model.manifest import Descriptor, Kind, Provenance, Resource
from curator.model.text import listed

if TYPE_CHECKING:
    from anndata import AnnData

_DTYPES = {"string": "string", "integer": "Int64", "number": "Float64", "boolean": "boolean"}
_DEFUSED = r"^'(?=[-=+@])"  # the apostrophe that keeps a spreadsheet from running a cell
_BYTES_SAMPLED, _BUFFER = 2**18, 2**17


@dataclass(frozen=True)
class Manifest:
    """Each table is read, and its checksum checked, when it is first asked for."""

    folder: Path
    descriptor: Descriptor = field(repr=False)
    check: bool = field(default=True, repr=False)
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False, compare=False)

    @property
    def id(self) -> str:
        """A SHA-256 that changes with any byte of any file."""
        return self.descriptor.id

    @property
    def provenance(self) -> Provenance:
        """The protocol, searches, GI50 release and version of curator that made the manifest."""
        return self.descriptor.curator

    @property
    def kind(self) -> Kind:
        """Whether this is a whole manifest, a blind package or its sealed part."""
        return self.provenance.kind

    @property
    def patients(self) -> pd.DataFrame:
        """One row for each patient of each cohort."""
        return self.table("patients")

    @property
    def cohorts(self) -> pd.DataFrame:
        """One row for each cohort, with its size, drugs and endpoint."""
        return self.table("cohorts")

    @property
    def samples(self) -> pd.DataFrame:
        """One row for each sample of those patients."""
        return self.table("samples")

    @property
    def drugs(self) -> pd.DataFrame:
        """Each cohort's drugs, with their GI50 figures."""
        return self.table("drugs")

    @property
    def overlaps(self) -> pd.DataFrame:
        """The pairs of studies that share samples or patients."""
        return self.table("overlaps")

    def table(self, name: str) -> pd.DataFrame:
        """Any table, by its file's name without `.csv`."""
        if name not in self._tables:
            resource = self._resource(f"{name}.csv")
            if resource is None:
                raise NotFoundError(f"This {self.kind} manifest has no table {name}")
            self._tables[name] = self._read(resource)
        return self._tables[name]

    def cohorts_named(self, names: Iterable[str]) -> list[str]:
        """The cohorts that have one of these ids or accessions, in any letter case."""
        table, wanted = self.cohorts, {name.upper() for name in names}
        labels = table[["cohort", "accession"]].map(str.upper)
        if unknown := wanted - set(labels.to_numpy().ravel()):
            known = listed(table["cohort"], 20)
            raise NotFoundError(
                f"{self.folder} has no cohort {listed(sorted(unknown))}, only {known}"
            )
        return list(table["cohort"][labels.isin(wanted).any(axis=1)])

    def expression(self, cohort: str) -> pd.DataFrame | None:
        """Features by samples as fetched, in the order of the patients. None if not exported."""
        resource = self._matrix_file(cohort, "tsv")
        return None if resource is None else _values(self._checked(resource))

    def measures(self, cohort: str) -> dict[str, Measure]:
        """The unit, scale and origin of a cohort's values, by platform, where they are recorded."""
        resource = self._matrix_file(cohort, "tsv")
        return resource.measures if resource else {}

    def symbols(self, cohort: str) -> pd.Series[str] | None:
        """Gene symbols by feature, for the features that have one. None if not exported."""
        resource = self._matrix_file(cohort, "symbols.tsv")
        return None if resource is None else self._read(resource).set_index("feature")["symbol"]

    def matrix(self, cohort: str, only: Collection[str] | None = None) -> Expression | None:
        """A cohort's values with their symbols and measures. None if they were not exported.

        With `only`, little more than the rows of those genes is parsed.
        """
        if (resource := self._matrix_file(cohort, "tsv")) is None:
            return None
        symbols = self.symbols(cohort)
        own = self.samples[self.samples["cohort"] == cohort]
        platforms = dict(zip(own["sample"], own["platform"].fillna(""), strict=True))

        def read(source: Path | BytesIO, rows: int = 0) -> Expression:
            values = _values(source).dropna(axis="columns", how="all")
            measures, depths = resource.measures, resource.depths
            return Expression(values, symbols, platforms, measures, depths, rows=rows)

        if only is None:
            return read(self._checked(resource))
        path, names = self.folder / resource.path, list(only)
        if symbols is not None:
            symbols = symbols_among(symbols, only)
            names += symbols.index.tolist()
        # Rows from all over the file show who has values, and a scale that was not recorded.
        is_recorded = {m.scale for m in resource.measures.values()} in ({"log"}, {"linear"})
        step = max(1, resource.bytes // (_BYTES_SAMPLED // 16 if is_recorded else _BYTES_SAMPLED))
        with ThreadPoolExecutor(1) as beside:
            checked = beside.submit(self._checked, resource)
            try:
                lines, rows = _lines_of(path, names, step)
            finally:
                checked.result()
        some = read(BytesIO(lines), rows)
        has_counts = any(part.measure.unit == "counts" for part in some.by_platform())
        return read(path) if has_counts and not resource.depths else some

    def genes(self, cohort: str | None = None) -> pd.DataFrame:
        """Genes by patients in log2, for a cohort or for all on their shared genes.

        `attrs["rule"]` says how it was made. Columns are named by `sample` for one cohort and by
        `sample_name` for all. Cohorts are read one at a time, and not adjusted to each other.
        """
        if cohort is not None:
            table = self._genes_of(cohort)
        else:
            values, genes, patients = self._all_genes(None)
            table = pd.DataFrame(values.T, genes, patients.index, copy=False)
        table.attrs["rule"] = RULE
        return table

    def anndata(self, cohorts: Iterable[str] | None = None) -> AnnData:
        """The patients of these cohorts, or of all, by their shared genes, as one AnnData."""
        require_anndata()
        values, genes, patients = self._all_genes(cohorts)
        return as_anndata(values, patients, pd.DataFrame(index=genes), rule=RULE)

    def write_genes(
        self, file: str | os.PathLike[str], cohorts: Iterable[str] | None = None
    ) -> tuple[int, int]:
        """Write patients by shared genes as `.h5ad` or `.tsv`, holding one cohort at a time.

        Gives the numbers of patients and of genes.
        """
        if (path := Path(file)).suffix not in (".h5ad", ".tsv"):
            raise CuratorError(f"{path.name}: the file's name must end in .h5ad or .tsv")
        genes, patients, parts = self._shared_genes(cohorts)
        with replacing(path) as scratch:
            if path.suffix == ".h5ad":
                require_anndata()
                import h5py  # type: ignore[import-untyped]  # comes with anndata

                as_anndata(None, patients, pd.DataFrame(index=genes), rule=RULE).write_h5ad(scratch)
                with h5py.File(scratch, "a") as h5ad:
                    values = h5ad.create_dataset("X", (len(patients), len(genes)), np.float32)
                    values.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
                    for rows, part in parts:
                        values[rows] = part
            else:
                with scratch.open("wb") as tsv:
                    write_header(tsv, "sample_name", genes)
                    for rows, part in parts:
                        write_rows(tsv, patients.index[rows], part.round(5))
        return len(patients), len(genes)

    def _genes_of(self, cohort: str) -> pd.DataFrame:
        if (matrix := self.matrix(cohort)) is None:
            raise NotFoundError(f"{cohort} has no expression values: fetch them and export again")
        return matrix.logged().by_gene()

    def _all_genes(
        self, cohorts: Iterable[str] | None
    ) -> tuple[NDArray[np.float32], pd.Index[str], pd.DataFrame]:
        genes, patients, parts = self._shared_genes(cohorts)
        values = np.empty((len(patients), len(genes)), np.float32)
        for rows, part in parts:
            values[rows] = part
        return values, genes, patients

    def _shared_genes(
        self, cohorts: Iterable[str] | None = None
    ) -> tuple[pd.Index[str], pd.DataFrame, Iterator[tuple[slice, NDArray[np.float64]]]]:
        """The genes, the patients by `sample_name`, and each cohort's rows of patients by genes."""
        files = {name: self._matrix_file(name, "tsv") for name in self.cohorts["cohort"]}
        measured = {name: resource for name, resource in files.items() if resource}
        names, shared = self.cohorts_named(cohorts) if cohorts else list(measured), None
        if lacking := [name for name in names or self.cohorts["cohort"] if name not in measured]:
            raise NotFoundError(
                f"there are no expression values for {listed(lacking)}: fetch them and export again"
            )
        for name in names:
            features = _features(self._checked(measured[name]))
            own = {gene for _, gene, _ in gene_rows(features, self.symbols(name))}
            if not (shared := own if shared is None else shared & own):
                raise CuratorError(
                    f"{name}, whose rows are {listed(features, 2)}, shares no gene with the "
                    "cohorts before it: name the cohorts that have gene symbols"
                )
        genes = pd.Index(sorted(shared or ()), dtype=object, name="gene")
        keyed = self.patients.merge(self.samples[["cohort", "sample", "sample_name"]])
        groups = [keyed[keyed["cohort"] == name].set_index("sample_name") for name in names]

        def parts() -> Iterator[tuple[slice, NDArray[np.float64]]]:
            end = 0
            for name, group in zip(names, groups, strict=True):
                rows = slice(end, end := end + len(group))
                yield (
                    rows,
                    self._genes_of(name).reindex(genes, columns=group["sample"]).to_numpy().T,
                )

        return genes, pd.concat(groups), parts()

    def unsealed(self, sealed: str | os.PathLike[str] | None = None) -> Manifest:
        """The manifest with outcomes: itself or, for a blind one, the package sealed with it."""
        if self.kind != "blind":
            return self
        folder = package.folder_of(sealed) if sealed else package.sealed_folder_of(self.folder)
        if not folder.is_dir():
            raise CuratorError(f"{self.folder} is blind, and its outcomes, {folder}, are not here")
        opened = load_manifest(folder, check=self.check)
        package.check_tie(self.descriptor, opened.descriptor, folder)
        return opened

    def _matrix_file(self, cohort: str, suffix: str) -> Resource | None:
        if cohort not in set(self.cohorts["cohort"]):
            raise NotFoundError(f"{self.folder} has no cohort {cohort}")
        return self._resource(f"expression/{package.file_stem(cohort)}.{suffix}")

    def _resource(self, path: str) -> Resource | None:
        return next((r for r in self.descriptor.resources if r.path == path), None)

    def _checked(self, resource: Resource) -> Path:
        if self.check:
            package.check_file(self.folder, resource)
        return self.folder / resource.path

    def _read(self, resource: Resource) -> pd.DataFrame:
        fields = resource.schema.fields if resource.schema else []
        table = pd.read_csv(
            self._checked(resource),
            sep=resource.dialect["delimiter"],
            dtype={column.name: _DTYPES[column.type] for column in fields},
            keep_default_na=False,
            na_values=[""],
        )
        for name in [column.name for column in fields if column.type == "string"]:
            if table[name].dropna().str.startswith("'").any():
                table[name] = table[name].str.replace(_DEFUSED, "", regex=True)
        return table


def _values(source: Path | BytesIO) -> pd.DataFrame:
    table = pd.read_csv(
        source, sep="\t", converters={0: str}, keep_default_na=False, na_values=[""]
    )
    features = table.pop("feature").astype("string").str.replace(_DEFUSED, "", regex=True)
    samples = [re.sub(_DEFUSED, "", name) for name in table.columns]
    return pd.DataFrame(table.to_numpy(float), pd.Index(features), samples, copy=False)


def _features(path: Path) -> list[str]:
    """The name of each row of a matrix. No number is parsed."""
    with path.open("rb", buffering=_BUFFER) as file:
        cells = (line[: line.find(b"\t")].decode() for line in islice(file, 1, None))
        return [re.sub(_DEFUSED, "", "".join(row)) for row in csv.reader(cells, delimiter="\t")]


def _lines_of(path: Path, features: Iterable[str], step: int) -> tuple[bytes, int]:
    """The header, every `step`th row and any that may be one of `features`; and the row count."""
    wanted = {name.encode().upper().partition(b".")[0] for name in features}
    with path.open("rb", buffering=_BUFFER) as file:
        lines, row = [file.readline()], -1
        for row, line in enumerate(file):
            name = line[: line.find(b"\t")].upper().partition(b".")[0]
            if name in wanted or not row % step or line[0] in b"\"'":  # a name that is escaped
                lines.append(line)
    return b"".join(lines), row + 1


def load_manifest(folder: str | os.PathLike[str], *, check: bool = True) -> Manifest:
    """Open a manifest. With `check`, a file that was changed after the export is refused."""
    path = package.folder_of(folder)
    return Manifest(path, package.read_descriptor(path, check=check), check)
