"""Expression values and supplementary files: downloaded on request, and kept in a cache."""

from __future__ import annotations

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, json, structs

from curator.model.collected.expression import Matrix, Measure, Scale, Unit
from curator.model.columns import variable
from curator.model.errors import CuratorError, NotFoundError
from curator.model.report import Progress, silent
from curator.model.study import Study
from curator.model.text import digest, listed
from curator.project.checks import compare_expression
from curator.project.deciding.curating import cohort_named
from curator.project.storage import writing
from curator.store import settings

if TYPE_CHECKING:
    import pandas as pd

    from curator.formats.expression.values import Values
    from curator.model.collected.attachment import Attachment
    from curator.project import Project
    from curator.sources.expression import Downloads
    from curator.sources.source import Source
    from curator.sources.supplements import Supplement


class CachedTable(Struct, frozen=True):
    """One platform's values, as they lie in the cache. With no `path`, `notes` say why not."""

    accession: str
    platform: str
    samples: int = 0
    probes: int = 0
    annotated: int = 0  # probes with a gene symbol
    path: str | None = None
    notes: list[str] = []
    measure: Measure | None = None
    lacking: list[str] = []  # the platform's samples that have no values
    # Where a table's headings are not accessions: what they were found in, and each one's sample.
    matched_by: str = ""
    columns: dict[str, str] = {}


class _Choice(Struct, frozen=True):
    """The tables that the user named for a study. `key` names their values in the cache."""

    files: list[str] = []
    key: str = ""
    is_local: bool = False
    unit: Unit = "unknown"  # what the user said of values that do not show it
    scale: Scale = "unknown"


def fetch(
    project: Project,
    name: str,
    progress: Progress | None = None,
    *,
    file: str | os.PathLike[str] | Sequence[str] = (),
    unit: Unit | None = None,
    scale: Scale | None = None,
) -> list[CachedTable]:
    """Download a study's or a cohort's expression tables, with their gene symbols.

    `file` names a table to use instead, or several: one of the study's files, or a path. The
    project keeps that choice until `file` is "auto". What is already in the cache is not asked for
    again. Raises if no table can be had. The arrays are compared with those fetched earlier, to
    find any that two studies share. `unit` and `scale` answer for values that do not show theirs.
    """
    from curator.sources.expression import Downloads

    study, wanted = _samples_of(project, name)
    if not study.samples:
        raise CuratorError(f"its samples are not stored; run `curator add {study.accession}`")
    files = [os.fspath(file)] if isinstance(file, str | os.PathLike) else list(file)
    with _archive_of(study) as source:
        downloads = Downloads(source, study, progress or silent)
        named = [downloads.named(each) for each in files if each != "auto"]
        choice = _choose(named) if files else _choice(project, study)
        choice = structs.replace(choice, unit=unit or choice.unit, scale=scale or choice.scale)
        tables = [
            _cache(project, downloads, platform, samples, choice, named)
            for platform, samples in _by_platform(study).items()
            if named or not wanted.isdisjoint(samples)
        ]
    if not any(table.path for table in tables):
        reasons = dict.fromkeys(note for table in tables for note in table.notes)
        raise CuratorError("; ".join(reasons) or "the cohort has no patients")
    if files or unit or scale:
        with writing(project):
            settings.put(project.db, f"tables:{study.accession}", json.encode(choice).decode())
    compare_expression(project, study.accession, progress)
    return [table for table in tables if table.path or not named]


def matrices(project: Project, accession: str, platform: str = "") -> list[Matrix]:
    """Each platform's cached values, with their unit, scale, origin and genes. Never downloads."""
    study = project.study(accession)
    choice = _choice(project, study)
    paths = _cached(study, platform, choice.key)
    return [matrix for name in paths if (matrix := _matrix(study, name, choice))]


def expression(project: Project, accession: str, platform: str = "") -> pd.DataFrame | None:
    """The values that `fetch` has cached, probes by samples, or None. Never downloads.

    Without `platform`, the tables of all fetched platforms stand side by side, and a sample
    has no value for another platform's probes.
    """
    study = project.study(accession)
    if not (paths := _cached(study, platform, _choice(project, study).key)):
        return None
    from curator.formats.expression.values import load, side_by_side

    table = side_by_side([load(path)[0] for path in paths.values()])
    own = table.columns.isin(study.samples)
    return table if own.all() else table.loc[:, own]


def gene_symbols(project: Project, platform: str) -> dict[str, str]:
    """A platform's gene symbols by probe, as `fetch` has cached them. ` /// ` joins several."""
    from curator.sources import cache

    return cache.symbols(platform.upper())


def raw_files(project: Project, accession: str) -> list[tuple[str, str]]:
    """Each sample's raw files as (sample, address), from the store."""
    from curator.sources.supplements import raw_addresses

    return raw_addresses(project.study(accession))


def supplements(project: Project, accession: str) -> list[Supplement]:
    """The study's files in the archive, the likeliest clinical tables first."""
    from curator.sources.supplements import supplements

    study = project.study(accession)
    with _archive_of(study) as source:
        return supplements(source, study.accession)


def fetch_supplement(
    project: Project, accession: str, name: str = "", progress: Progress | None = None
) -> Path:
    """Download the file of that name or, with none, the one that looks clinical."""
    from curator.sources.supplements import download

    file = _chosen(project.supplements(accession), name)
    study = project.study(accession)
    with _archive_of(study) as source:
        return download(source, study, file, progress or silent)


def attach_supplement(
    project: Project, accession: str, name: str = "", progress: Progress | None = None
) -> list[Attachment]:
    """Join the file of that name to the samples or, with none, the study's clinical tables.

    Those are found by their content. Being public, they are not restricted.
    """
    from curator.sources.supplements import download, may_be_clinical

    if name:
        path = project.fetch_supplement(accession, name, progress)
        return project.attach(accession, path, restricted=False)
    study, files = project.study(accession), project.supplements(accession)
    with _archive_of(study) as source:
        paths = [download(source, study, f, progress or silent) for f in may_be_clinical(files)]
    found = project.attach_clinical(accession, paths, restricted=False)
    if not found.attached:
        reasons = "".join(f"\n{each.file}: {each.reason}" for each in found.passed_over[:20])
        raise NotFoundError(f"no clinical table was found among the study's files{reasons}")
    return found.attached


@contextmanager
def _archive_of(study: Study) -> Iterator[Source]:
    from curator.sources.archives import source_of
    from curator.sources.http.client import Client

    with Client() as client:
        yield source_of(client, study.accession)


def _cached(study: Study, platform: str, key: str) -> dict[str, Path]:
    """The cached table of that platform, or of each if none is named."""
    from curator.sources.cache import table_path

    chosen = (name for name in _by_platform(study) if platform.upper() in ("", name))
    return {name: path for name in chosen if (path := table_path(study, name, key)).exists()}


def _matrix(study: Study, platform: str, choice: _Choice) -> Matrix | None:
    """A cached matrix, with the user's answers where its values left the scale or unit unknown."""
    from curator.formats.expression.measure import logged_among_linear
    from curator.sources.expression import cached_matrix

    if not (matrix := cached_matrix(study, platform, choice.key)):
        return None
    measure = matrix.measure
    if measure.scale == "unknown" and not logged_among_linear(matrix.values):
        measure = structs.replace(measure, scale=choice.scale)
    if measure.unit == "unknown" and measure.scale == "linear":
        # Plain signals of probes are large, so those whose scale had to be asked for are ratios.
        is_ratio = measure.ids == "probe" and choice.unit == "unknown" != choice.scale
        measure = structs.replace(measure, unit="ratio" if is_ratio else choice.unit)
    return replace(matrix, measure=measure)


def _samples_of(project: Project, name: str) -> tuple[Study, set[str]]:
    cohort = re.fullmatch(r"(GSE\d+|E-\w+-\d+)-\w+", name.strip().upper())
    if not cohort:
        study = project.study(name)
        return study, set(study.samples)
    review = project.review(cohort[1])
    members = cohort_named(review, cohort[0]).members
    return review.study, {member.sample for member in members}


def _choice(project: Project, study: Study) -> _Choice:
    return json.decode(settings.get(project.db, f"tables:{study.accession}") or "{}", type=_Choice)


def _choose(named: list[Values]) -> _Choice:
    """The key depends on the values and their samples, so a changed file is another choice."""
    content = [
        (each.file, list(each.table.columns), zlib.crc32(each.table.to_numpy().tobytes()))
        for each in named
    ]
    is_local = any(each.origin == "local" for each in named)
    return _Choice([each.file for each in named], digest(content)[:16] if named else "", is_local)


def _cache(
    project: Project,
    downloads: Downloads,
    platform: str,
    samples: list[str],
    choice: _Choice,
    named: list[Values],
) -> CachedTable:
    """Bring one platform's values and symbols into the cache, unless they are there."""
    from curator.formats.expression.measure import logged_among_linear
    from curator.formats.expression.values import load
    from curator.sources import cache

    study, values, notes = downloads.study, None, []
    path = cache.table_path(study, platform, choice.key)
    # Another project may have held fewer of the study's samples.
    held = set(load(path)[0].columns) if path.exists() else set()
    if named or not held or not (choice.files or held >= set(samples)):
        try:
            if choice.is_local and not named:
                raise CuratorError(f"give {listed(choice.files)} again with --file")
            parts = named or [downloads.named(name) for name in choice.files]
            parts = parts or downloads.source.tables(downloads, platform, samples)
            values = downloads.store(parts, {*samples, *held}, path)
        except CuratorError as fault:
            notes.append(str(fault))
    if not (matrix := _matrix(study, platform, choice)):
        return CachedTable(study.accession, platform, notes=notes)
    try:
        if downloads.annotate(matrix):
            matrix = _matrix(study, platform, choice) or matrix
    except CuratorError as fault:
        notes += [] if matrix.symbols else [f"no gene symbols: {fault}"]
    if lacking := [sample for sample in samples if sample not in matrix.values.columns]:
        notes += [f"no values for {listed(lacking)}", *_losses(project, study, lacking)]
    if matrix.measure.question and not logged_among_linear(matrix.values):
        notes.append(matrix.measure.question)
    answers = {"scale": choice.scale, "unit": choice.unit}
    notes += [
        f"--{name} {said} is not used, since the values show that their {name} is {found}"
        for name, said in answers.items()
        if said != "unknown" and (found := getattr(matrix.measure, name)) not in (said, "unknown")
    ]
    is_matched = values is not None and values.matched_by != "accession"
    return CachedTable(
        study.accession,
        platform,
        samples=matrix.values.shape[1],
        probes=len(matrix.values),
        annotated=sum(probe in matrix.symbols for probe in matrix.values.index),
        path=str(path),
        notes=(values.notes if values else []) + notes,
        measure=matrix.measure,
        lacking=lacking,
        matched_by=values.matched_by if values and is_matched else "",
        columns=values.columns if values and is_matched else {},
    )


def _losses(project: Project, study: Study, lacking: list[str]) -> list[str]:
    """How the samples without values divide by outcome, as an uneven loss biases a result."""
    review, lost, lines = project.review(study.accession), set(lacking), []
    for column in review.columns:
        if variable(column).role == "outcome" and variable(column).choices:
            cells = dict(zip(study.samples, review.cells(column), strict=True))
            every = Counter(filter(None, cells.values()))
            gone = Counter(cells[sample] for sample in lost)
            shares = [f"{gone[value]} of {every[value]} with {value}" for value in sorted(every)]
            if len(shares) > 1:
                lines.append(f"samples without values, by {column}: {', '.join(shares)}")
    for cohort in review.cohorts:
        if count := sum(member.sample in lost for member in cohort.members):
            size = len(cohort.members)
            lines.append(f"{size - count} of the {size} patients of {cohort.id} have values")
    return lines


def _by_platform(study: Study) -> dict[str, list[str]]:
    platforms: dict[str, list[str]] = {}
    for sample, platform in zip(study.samples, study.cells("platform"), strict=True):
        platforms.setdefault(platform, []).append(sample)
    return platforms


def _chosen(files: list[Supplement], name: str) -> Supplement:
    if name:
        matches = [file for file in files if file.name.lower() == name.lower()]
        problem = f"the study has no file named {name}"
    else:
        matches = [file for file in files if file.kind == "clinical"]
        problem = f"{len(matches) or 'none'} of the study's files look clinical, so name one"
    if len(matches) != 1:
        names = listed(file.name for file in files if file.kind != "raw")
        raise NotFoundError(f"{problem}; it has {names or 'none but raw data'}")
    if matches[0].kind == "raw":
        raise CuratorError(f"raw files are only listed; this one is at {matches[0].url}")
    return matches[0]
