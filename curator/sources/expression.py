"""Fetching a study's expression values, and the symbols of their genes, into the cache."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from curator.files import user_path
from curator.formats.expression.geo import ENSEMBL_GENE, read_gene_table, read_symbols
from curator.formats.expression.matching import Matcher
from curator.formats.expression.measure import logged_among_linear, measure_of, scale_of
from curator.formats.expression.tables import UnmatchedError, read_values
from curator.formats.expression.values import Values, joined, load, save
from curator.model.collected.expression import Matrix
from curator.model.collected.harvest import ListedFile
from curator.model.errors import CuratorError, InputError, NotFoundError
from curator.model.platforms import equivalents
from curator.model.report import Progress
from curator.model.study import Study
from curator.model.text import listed
from curator.sources import cache
from curator.sources.supplements import ARCHIVES_OWN, kind_of, raw_addresses

if TYPE_CHECKING:
    from curator.sources.http.client import Reply
    from curator.sources.source import Source

T = TypeVar("T")
TABLE_FILE = re.compile(r"\.(txt|tsv|tab|csv|xlsx?|counts?|proc|sf|results)(\.gz)?$", re.I)


def cached_matrix(study: Study, platform: str, choice: str = "") -> Matrix | None:
    """What has been fetched for a platform, with its genes' symbols. Makes no request."""
    if not (path := cache.table_path(study, platform, choice)).exists():
        return None
    table, measure, symbols = load(path)
    measure = measure or measure_of(Values(table, ""), study)
    own = table.columns.isin(study.samples)
    table, features = table if own.all() else table.loc[:, own], table.index.tolist()
    if measure.ids == "symbol":
        symbols = {name: name for name in features if not name[:1].isdigit()} | symbols
    known = cache.symbols(_annotation_name(study, platform, measure.ids))
    for name in features if known else ():
        gene = ENSEMBL_GENE.search(name) if measure.ids == "ensembl" else None
        if symbol := known.get(gene[0] if gene else name):
            symbols[name] = symbol
    return Matrix(platform, table, measure, symbols)


def _annotation_name(study: Study, platform: str, ids: str) -> str:
    """Probes are annotated by platform, and genes by organism."""
    organism = next(iter(study.about.organisms), "Homo sapiens")
    return organism if ids in ("entrez", "ensembl") else platform


@dataclass
class Downloads:
    """One study's files, as its source finds them and the cache keeps them."""

    source: Source
    study: Study
    progress: Progress

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.study)

    @cached_property
    def files(self) -> list[ListedFile]:
        return self.source.files(self.study.accession)

    @cached_property
    def tables(self) -> list[ListedFile]:
        """The study's files that may hold values, to judge by their names."""
        tables = (f for f in self.files if TABLE_FILE.search(f.name) and kind_of(f) != "clinical")
        return [file for file in tables if not ARCHIVES_OWN.search(file.name)]

    @cached_property
    def own_files(self) -> list[tuple[str, str]]:
        """The tables that single samples name as their own, as (sample, address)."""
        return [pair for pair in raw_addresses(self.study) if TABLE_FILE.search(pair[1])]

    def save(self, url: str) -> Path:
        return cache.download(self.source.client, self.study, url, self.progress)

    def read(self, file: ListedFile, reader: Callable[[Path], T]) -> T:
        """A download that cannot be read is dropped, so that the next fetch gets it afresh."""
        path = self.source.download(self.study.accession, file, self.save)
        try:
            return reader(path)
        except InputError as fault:
            if not isinstance(fault, UnmatchedError):
                path.unlink()
            raise

    def read_table(self, path: Path, of_sample: str = "") -> Values:
        """Headings that match nothing stored may be names that only the archive keeps."""
        try:
            return read_values(path, self.matcher, of_sample=of_sample)
        except UnmatchedError as unmatched:
            try:
                names = self.source.other_names(self.study)
            except CuratorError:
                raise unmatched from None
            if not names:
                raise
            self.matcher = Matcher(self.study, names)
            return read_values(path, self.matcher, of_sample=of_sample)

    def named(self, name: str) -> Values:
        """The table that the user names: a file on disk, or else one of the study's."""
        if (path := user_path(name)).is_file():
            values = self.read_table(path)
            values.origin = "local"
            return values
        if path.is_absolute() or name.startswith("."):
            raise NotFoundError(f"there is no file {name}")
        if unlisted := self.source.unlisted_table(self, name):
            return unlisted
        for file in self.files:
            own = file.name.lower()
            if name.lower() in (own, own.removesuffix(".gz"), cache.safe(own)):
                return self.read(file, self.read_table)
        names = listed((file.name for file in self.tables), 10) or "no table"
        raise NotFoundError(f"{name} is neither a file here nor one of the study's; it has {names}")

    def store(self, parts: Sequence[Values], samples: Collection[str], path: Path) -> Values:
        """Cache the values that these tables hold for the samples of one platform."""
        held = [replace(p, table=p.table.loc[:, p.table.columns.isin(samples)]) for p in parts]
        if not (held := [part for part in held if not part.table.empty]):
            reason = f"{parts[0].file} holds none of its samples" if parts else self._why_none()
            raise CuratorError(reason)
        values = joined(held)
        choose = f"choose with `curator fetch {self.study.accession} --file NAME`"
        names = listed(part.file for part in held)
        if not values.table.columns.is_unique:
            raise CuratorError(f"several tables hold the same samples ({names}); {choose}")
        if held[1:] and {"log", "linear"} <= set(map(scale_of, held)):
            raise CuratorError(f"some of its tables are logged and others not ({names}); {choose}")
        units = {measure_of(part, self.study).unit for part in held if held[1:]}
        if len(units := units & {"counts", "tpm", "fpkm", "cpm"}) > 1:
            kinds = " and ".join(sorted(units))
            raise CuratorError(f"its tables have different units, {kinds} ({names}); {choose}")
        if logged := logged_among_linear(values.table):
            values.notes.append(f"{listed(logged)} are logged and the other samples are not")
        is_blank = (values.table == 0).all()  # a library that failed has no values
        if is_blank.any() and not is_blank.all():
            values.table = values.table.loc[:, ~is_blank]
        with cache.written(path) as file:
            save(file, values.table, measure_of(values, self.study), values.symbols)
        return values

    def _why_none(self) -> str:
        """Say that the archive has no values only once its files are seen to hold no table."""
        accession = self.study.accession
        lacks = "the archive has no standard table of its values"
        try:
            tables, others = self.tables, [f.name for f in self.files if f not in self.tables]
        except CuratorError as fault:
            return f"{lacks}, and its other files could not be listed: {fault}"
        tables = tables or [f for f in self.files if f.name.endswith("_RAW.tar") and self.own_files]
        if tables:
            names = listed((file.name for file in tables), 10)
            return f"{lacks}. Name one of these with `curator fetch {accession} --file`: {names}"
        mirrors = [r.accession for r in self.study.about.relations if r.kind == "mirror_of"]
        advice = f"add and fetch {mirrors[0]}, its record in GEO, or " if mirrors else ""
        found = f"only files that are no tables ({listed(others, 3)})" if others else "no files"
        return (
            f"{lacks}, and lists {found}; {advice}see `curator files {accession}`,"
            " or give a table of your own with --file"
        )

    def annotate(self, matrix: Matrix) -> bool:
        """Cache the symbols of a matrix's rows. Gives False if there was nothing to fetch."""
        from curator.sources.geo import addresses
        from curator.sources.http.replies import unpacked

        def read(url: str, chip: str, reply: Reply) -> dict[str, str]:
            with unpacked(reply) as stream:
                return read_symbols(stream, chip) if chip else read_gene_table(stream, url)

        name, chip = _annotation_name(self.study, matrix.platform, matrix.measure.ids), ""
        if matrix.measure.ids in ("symbol", "other") or cache.symbols(name):
            return False
        if matrix.measure.ids == "probe":
            chips = sorted(each for each in equivalents([name]) if each.startswith("GPL"))
            chip = name if name in chips else next(iter(chips), "")
            urls = [addresses.annotation_url(chip), *self.source.annotation_urls(self.study)]
            urls = urls if chip else []
        else:
            urls = addresses.gene_table_urls(name)
        causes = []
        for url in urls:
            try:
                symbols = self.source.client.ask(url, partial(read, url, chip))
            except CuratorError as fault:
                causes.append(str(fault))
                continue
            if symbols:
                with cache.written(cache.symbols_path(name)) as file:
                    file.write(msgspec.json.encode(symbols))
                return True
        raise CuratorError("; ".join(causes) or f"NCBI lists none for {name}")
