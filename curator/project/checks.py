"""Checks before export: overlaps between studies, and the audit of each."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from curator.model.curation.decision import Decision, Mark, Target, in_force
from curator.model.errors import NotFoundError
from curator.model.overlap import Finding, Overlap
from curator.model.report import Progress
from curator.model.text import digest
from curator.project.deciding.decision_log import Ruling, Seen, decide, review_of
from curator.project.storage import reading, writing
from curator.qualify.audit.statistics import people
from curator.qualify.overlap.people import People
from curator.qualify.overlap.relations import as_judged
from curator.store import settings, studies
from curator.store.curation import decisions
from curator.store.derived import overlaps, pending

if TYPE_CHECKING:
    import pandas as pd

    from curator.project import Project


def compare_expression(project: Project, accession: str, progress: Progress | None) -> None:
    from curator.qualify.overlap.expression import by_expression

    def tables_of(study: str) -> list[pd.DataFrame]:
        platforms = sorted(set(project.study(study).cells("platform")))
        return [t for p in platforms if (t := project.expression(study, p)) is not None]

    compared = {accession}
    while others := _still_to_compare(project, accession, compared):
        own = tables_of(accession)
        for done, other in enumerate(others):
            if progress:
                progress("Comparing arrays", done, len(others))
            if found := by_expression({accession: own, other: tables_of(other)}):
                with writing(project):
                    overlaps.put_by_expression(project.db, found)
                    pending.mark(project.db, [accession, other], pending.RELATIVE)
        compared.update(others)
    project.refresh(progress)


def _still_to_compare(project: Project, accession: str, compared: set[str]) -> list[str]:
    """The fetched studies not yet compared with this one. If none is left, it counts as fetched."""
    with writing(project):
        fetched = set(settings.get(project.db, "fetched").split())
        if fetched <= compared:
            settings.put(project.db, "fetched", " ".join(sorted({*fetched, accession})))
    return sorted(fetched - compared)


def fetched_elsewhere(project: Project) -> set[str]:
    """The studies whose values are in the cache, but were never compared in this project."""
    from curator.sources import cache

    return cache.accessions() - set(settings.get(project.db, "fetched").split())


def list_overlaps(project: Project) -> list[Overlap]:
    """Every pair of studies that share samples or patients, dismissed ones included."""
    project.refresh()
    with reading(project):
        rulings = in_force(decisions.on_overlaps(project.db))
        # Where curators disagree, the safer ruling shows: that the patients are shared.
        ruled = {
            t: max(d, key=lambda one: getattr(one.action, "same", False))
            for t, d in rulings.items()
        }
        held = {
            t: d for t, d in ruled.items() if all(studies.find(project.db, s) for s in t.studies)
        }
        found = as_judged(overlaps.load(project.db), held)
        if pending.are_hidden(project.db):
            waiting = pending.depths(project.db, [name for o in found for name in (o.a, o.b)])
            return [
                overlap for overlap in found if waiting.keys().isdisjoint((overlap.a, overlap.b))
            ]
        return found


def audit(project: Project, study: Seen) -> list[Finding]:
    """What looks wrong in a study's values, confirmed or suggested."""
    from curator.qualify.audit.findings import audit

    return audit(review_of(project, study))


def dismiss(project: Project, study: Seen, finding: str, reason: str = "") -> list[Decision]:
    """Record that a finding was looked into. It returns if the facts change."""
    review = review_of(project, study)
    if finding not in [found.id for found in project.audit(review)]:
        raise NotFoundError(f"{review.accession} has no finding {finding}")
    return decide(project, [Ruling(Target(review.accession, "finding", finding), Mark(), reason)])


def person_keys(project: Project, accessions: Iterable[str]) -> dict[tuple[str, str], str]:
    """A key for each (accession, sample), equal for one person in any study of the project."""
    known = People()
    waiting = sorted(set(accessions))
    met = set(waiting)
    for review in project.reviews(waiting):
        own, samples = review.accession, review.study.samples
        grouped = "patient" in review.columns and review.columns["patient"].confirmed
        for rows in people(review).values():
            for i in rows:
                known.join((own, samples[rows[0] if grouped else i]), (own, samples[i]))
        for overlap in review.overlaps:
            if overlap.is_firm:
                other = overlap.other(own)
                for ours, theirs in overlap.pairs_from(own):
                    known.join((own, ours), (other, theirs))
                waiting += {other} - met
                met.add(other)
    return {node: "p" + digest(known.person(node))[:15] for node in list(known.parents)}
