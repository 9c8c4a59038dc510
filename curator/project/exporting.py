"""Manifests and reports."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from curator import __version__
from curator.files import user_path
from curator.garbage import collected_rarely
from curator.model.errors import CuratorError
from curator.model.report import Progress, silent
from curator.model.review import Review
from curator.model.text import counted, listed
from curator.project.checks import compare_expression, fetched_elsewhere, person_keys
from curator.project.deciding.curating import held_accessions
from curator.project.drugs import drug_check
from curator.project.reviewing import vocabulary_of
from curator.project.storage import reading
from curator.project.viewing import funnel_counts
from curator.qualify.funnel import screening_ground
from curator.store import studies
from curator.store.derived import withheld

if TYPE_CHECKING:
    from curator.export.manifest.contents import Contents
    from curator.model.manifest import Exported, Provenance, StudyRow
    from curator.project import Project

_BATCH = 20


@collected_rarely()
def export(
    project: Project,
    folder: str | os.PathLike[str],
    accessions: Iterable[str] | None = None,
    *,
    include_suggested: bool = False,
    include_restricted: bool = False,
    blind: bool = False,
    covariates: Iterable[str] = (),
    expression: bool = True,
    anndata: bool = False,
    sqlite: bool = False,
    progress: Progress | None = None,
) -> Exported:
    """Write the qualified cohorts, of all studies or of `accessions`, as a manifest.

    With `blind`, `folder` is the model owner's and `folder-sealed` the evaluator's; the owner
    sees no added column but `covariates`. If there is nothing to export, the error says why.
    """
    from curator.export import selection
    from curator.export.manifest import blinding, cautions, writer
    from curator.export.manifest.expression import matrices, require_anndata

    if anndata:
        require_anndata()
    named = _named(project, accessions)
    contents, provenance = _gather(project, named, include_suggested, include_restricted, progress)
    asked = [study for study in contents.studies if not named or study.accession in named]
    if not contents.cohorts:
        raise CuratorError(selection.why_empty(asked, contents.notes))
    contents.notes += selection.notes_on_omitted(asked, named=bool(named))
    contents.notes += cautions.check_values(contents)
    contents.notes[:0] = cautions.on_shared_patients(contents)
    contents.notes += cautions.on_stray_columns(contents)
    contents.notes += cautions.on_cohorts(contents, suggested=include_suggested)
    if blind:
        contents = blinding.with_codes(contents)
    samples = contents.samples if expression else []
    values = matrices(samples, project.matrices, contents.notes)
    path, extras = user_path(folder), writer.Extras(values, anndata, sqlite)
    if blind:
        return writer.write_blind(path, contents, provenance, extras, set(covariates))
    return writer.write_open(path, contents, provenance, extras)


@collected_rarely()
def report(
    project: Project,
    file: str | os.PathLike[str] = "report.html",
    accessions: Iterable[str] | None = None,
    *,
    include_suggested: bool = False,
    include_restricted: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Describe the selection, and the cohorts that `export` would take, in HTML or Markdown."""
    from curator.export.report.writer import check_name, write_report

    check_name(path := user_path(file))
    named = _named(project, accessions)
    write_report(path, *_gather(project, named, include_suggested, include_restricted, progress))
    return path


def _named(project: Project, accessions: Iterable[str] | None) -> AbstractSet[str] | None:
    named = None if accessions is None else set(held_accessions(project, accessions))
    if named == set():
        raise CuratorError("Nothing to write: the list of accessions is empty.")
    return named


def _gather(
    project: Project,
    named: AbstractSet[str] | None,
    suggested: bool,
    restricted: bool,
    progress: Progress | None,
) -> tuple[Contents, Provenance]:
    from curator.export.selection import as_listed, may_be_exported
    from curator.store import selection

    def wanted(rows: list[StudyRow]) -> list[str]:
        asked = (study for study in rows if not named or study.accession in named)
        return [study.accession for study in asked if may_be_exported(study, suggested)]

    project.refresh(progress)
    # Values that another project fetched are used here too, so they are checked here too.
    if unchecked := fetched_elsewhere(project):
        for accession in sorted(unchecked.intersection(wanted(selection.study_rows(project.db)))):
            compare_expression(project, accession, progress)
    with reading(project):
        everything = selection.study_rows(project.db)
        contents = _contents(project, wanted(everything), suggested, restricted, progress or silent)
        exported = {cohort.accession for cohort in contents.cohorts}
        closed = set() if restricted else withheld.studies(project.db)
        grounds = {a: screening_ground(d) for a, d in selection.screened_out(project.db).items()}
        contents.studies = [
            as_listed(
                study,
                study.accession in exported,
                study.accession in closed,
                grounds.get(study.accession, ""),
            )
            for study in everything
        ]
        return contents, _provenance(project, contents, suggested, restricted)


def _contents(
    project: Project,
    accessions: list[str],
    suggested: bool,
    restricted: bool,
    progress: Progress,
    without: AbstractSet[str] = frozenset(),
) -> Contents:
    """The rows of these studies' cohorts, apart from the cohorts in `without`."""
    from curator.export.disclosure import Disclosure
    from curator.export.manifest.cautions import on_unread
    from curator.export.manifest.contents import Contents, Lookups
    from curator.model.manifest import SourceRow
    from curator.sources.supplements import raw_addresses

    contents, vocabulary = Contents(protocol=project.protocol), vocabulary_of(project)
    lookups = Lookups(
        cache(drug_check(project).check), vocabulary.drugs.ids, cache(vocabulary.diseases.id_of)
    )
    for done, (review, keys) in enumerate(_with_person_keys(project, accessions)):
        progress("Exporting studies", done, len(accessions))
        shown, accession = Disclosure(review, suggested, restricted), review.accession
        cohorts, notes = shown.cohorts()
        contents.notes += notes
        if not (cohorts := [cohort for cohort in cohorts if cohort.id not in without]):
            continue
        files: dict[str, list[str]] = {}
        for sample, address in raw_addresses(review.study):
            files.setdefault(sample, []).append(address)
        for judged in cohorts:
            persons = {sample: keys[accession, sample] for sample in judged.values("sample")}
            contents.add_cohort(shown, judged, persons, files, lookups)
        contents.notes += on_unread(shown, cohorts, contents)
        contents.add_study(shown, cohorts, project.audit(review))
        contents.sources += [
            SourceRow(accession, part.name, part.source, part.checksum, part.stored)
            for part in studies.sources(project.db, accession)
        ]
    rows = Counter(patient["person"] for patient in contents.patients)
    if repeated := sum(count > 1 for count in rows.values()):
        twice = {str(row["cohort"]) for row in contents.patients if rows[row["person"]] > 1}
        # Shared patients are divided only among a qualified study's confirmed arms.
        qualified = {c.accession for c in contents.cohorts if c.basis == "confirmed"}
        extra = [c for c in contents.cohorts if c.basis == "suggested" and c.accession in qualified]
        if arm := next((c for c in reversed(extra) if c.cohort in twice), None):
            without = {*without, arm.cohort}
            contents = _contents(project, accessions, suggested, restricted, progress, without)
            contents.notes.append(
                f"{arm.name} is left out: it is not confirmed, and shares patients with another "
                f"cohort. After `curator accept {arm.accession} cohorts`, each is counted once."
            )
            return contents
        raise CuratorError(
            f"{counted(repeated, 'person is', 'people are')} in {listed(sorted(twice))} "
            "more than once, as other studies' records show. Group their samples by patient, "
            "or exclude a study or leave it out."
        )
    return contents


def _with_person_keys(
    project: Project, accessions: list[str]
) -> Iterator[tuple[Review, dict[tuple[str, str], str]]]:
    """A few studies at a time, so that the reviews made for the keys are still at hand."""
    for start in range(0, len(accessions), _BATCH):
        keys = person_keys(project, batch := accessions[start : start + _BATCH])
        yield from ((review, keys) for review in project.reviews(batch))


def _provenance(
    project: Project, contents: Contents, suggested: bool, restricted: bool
) -> Provenance:
    from curator.export.selection import prisma
    from curator.model.manifest import VERSION, Provenance, Search

    searches = project.searches()
    return Provenance(
        version=VERSION,
        tool=f"cohort-curator {__version__}",
        kind="open",
        include_suggested=suggested,
        include_restricted=restricted,
        protocol=project.protocol,
        searches=[
            Search(s.archive, s.query, s.filters, s.date, len(s.hits), s.finished and not s.error)
            for s in searches
        ],
        releases=sorted({drug.release for drug in contents.drugs} - {""}),
        curators=sorted({decision.decider for decision in contents.decisions}),
        funnel=funnel_counts(project),
        prisma=prisma(contents.studies, searches, len(contents.cohorts)),
    )
