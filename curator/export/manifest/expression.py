"""Each cohort's fetched expression values, with one column for each patient, in their order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from msgspec import json, structs, to_builtins

from curator.export.manifest.package import file_stem
from curator.export.manifest.tables import Table, delimited, tabular
from curator.model.collected import expression
from curator.model.collected.expression import Measure
from curator.model.errors import CuratorError
from curator.model.manifest import Resource, SampleRow, TableField, TableSchema
from curator.model.text import listed, spreadsheet_safe

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData
    from numpy.typing import NDArray

File = tuple[Resource, Callable[[Path], object]]  # and how to write it
_FEATURE = TableField("feature", "string")
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class CohortMatrix:
    """One cohort's values as they go into a manifest."""

    cohort: str
    values: pd.DataFrame
    symbols: dict[str, str]
    measures: dict[str, Measure]  # by platform
    depths: dict[str, float]  # by sample, for counts

    def files(self, patients: Table, *, anndata: bool) -> Iterator[File]:
        stem = file_stem(self.cohort)
        name, path = f"expression-{stem.lower()}", f"expression/{stem}"
        columns = [TableField(spreadsheet_safe(sample), "number") for sample in self.values.columns]
        about = "Values as they were fetched, in the order of the cohort's patients."
        values = tabular(name, f"{path}.tsv", about, TableSchema([_FEATURE, *columns], [""]))
        yield (
            structs.replace(values, measures=self.measures, depths=self.depths),
            self._write_values,
        )
        if self.symbols:
            schema = TableSchema([_FEATURE, TableField("symbol", "string")], [""])
            symbols = tabular(f"{name}-symbols", f"{path}.symbols.tsv", "Gene symbols.", schema)
            yield symbols, self._write_symbols
        if anndata:
            about = "The same values as AnnData, with the patients as observations."
            h5ad = Resource(
                name=f"{name}-anndata", path=f"{path}.h5ad", description=about, format="h5ad"
            )
            yield h5ad, partial(self._write_anndata, patients)

    def _write_values(self, path: Path) -> None:
        with path.open("wb") as file:
            write_header(file, "feature", self.values.columns)
            write_rows(file, self.values.index, self.values.to_numpy(float))

    def _write_symbols(self, path: Path) -> None:
        rows = ([*map(spreadsheet_safe, pair)] for pair in self.symbols.items())
        path.write_bytes(delimited(["feature", "symbol"], rows, "\t"))

    def _write_anndata(self, patients: Table, path: Path) -> None:
        import pandas as pd

        rows = [i for i, cohort in enumerate(patients.columns["cohort"]) if cohort == self.cohort]
        columns = {
            field.name: pd.Series(
                [patients.columns[field.name][i] or None for i in rows],
                self.values.columns,
                object if field.type == "string" else float,
            )
            for field in patients.fields
        }
        var = pd.DataFrame(index=self.values.index.rename("feature"))
        if self.symbols:
            var["symbol"] = [self.symbols.get(feature) for feature in var.index]
        measures = {name or "unknown": to_builtins(m) for name, m in self.measures.items()}
        values = self.values.to_numpy().T.copy()
        as_anndata(values, pd.DataFrame(columns), var, measures=measures).write_h5ad(path)


def write_header(file: BinaryIO, first: str, names: Iterable[str]) -> None:
    file.write(delimited([first, *map(spreadsheet_safe, names)], [], "\t"))


def write_rows(file: BinaryIO, names: Iterable[str], numbers: NDArray[Any]) -> None:
    """Write a line of tab-separated numbers after each name. A gap is an empty cell."""
    lines = ([spreadsheet_safe(" ".join(name.splitlines()))] for name in names)
    cells = iter(delimited(["name"], lines, "\t").split(b"\n")[1:])
    step = max(1, _CELLS_AT_ONCE // numbers.shape[1])
    for start in range(0, len(numbers), step):
        # JSON's encoder prints numbers about ten times as fast as pandas' writer does.
        text = json.encode(numbers[start : start + step].tolist())[2:-2]
        rows = text.replace(b"null", b"").replace(b",", b"\t").split(b"]\t[")
        file.writelines(b"%s\t%s\n" % (next(cells), row) for row in rows)


def as_anndata(
    values: NDArray[Any] | None, patients: pd.DataFrame, features: pd.DataFrame, **about: object
) -> AnnData:
    """An AnnData of patients by features, with only the types that every reader of h5ad knows."""
    import anndata
    import pandas as pd

    def plain(table: pd.DataFrame) -> pd.DataFrame:
        columns: dict[object, Any] = {}
        for name, column in table.items():
            if pd.api.types.is_numeric_dtype(column):
                columns[name] = column.astype(float).to_numpy()
            elif levels := sorted(set(column.dropna())):
                columns[name] = pd.Categorical(
                    column.astype(object), pd.Index(levels, dtype=object)
                )
        return pd.DataFrame(columns, table.index.astype(object))

    return anndata.AnnData(values, plain(patients), plain(features), about)


def require_anndata() -> None:
    if not find_spec("anndata"):
        raise CuratorError(
            "AnnData needs an extra: run pip install '.[anndata]' in curator's folder"
        )


def matrices(
    samples: list[SampleRow], fetched: Callable[[str], list[expression.Matrix]], notes: list[str]
) -> Iterator[CohortMatrix]:
    """One at a time, since each may be large. A patient without values has an empty column."""
    for (cohort, accession), group in groupby(samples, lambda s: (s.cohort, s.accession)):
        if not (parts := fetched(accession)):
            continue
        from curator.formats.expression.values import side_by_side

        own = list(group)
        names = [sample.archive_name for sample in own]
        used = [part for part in parts if part.values.columns.isin(names).any()] or parts[:1]
        table = side_by_side([part.values for part in used])
        values = table.reindex(columns=names).dropna(how="all")
        values.columns = [sample.sample for sample in own]
        if lacking := list(values.columns[values.isna().all()]):
            notes.append(f"{cohort}: no expression values were fetched for {listed(lacking)}.")
        if len(values):
            known = [part.symbols for part in used]
            symbols = {f: of[f] for of in known for f in values.index.tolist() if f in of}
            measures = {part.platform: part.measure for part in used}
            counted = {platform for platform, of in measures.items() if of.unit == "counts"}
            depths = {s.sample: float(values[s.sample].sum()) for s in own if s.platform in counted}
            yield CohortMatrix(cohort, values, symbols, measures, depths)
