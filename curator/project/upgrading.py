"""Working out what a store of format 1 had finished, as that format did not record it.

Its studies are judged once more on the suggestions and overlaps that it holds, before any of those
is computed again, and by the rules of that release that have since changed.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import json, structs

from curator.model.review import Review
from curator.project.reviewing import Reviewer
from curator.project.storage import writing
from curator.qualify import judging
from curator.qualify.cohorts import Claim, cohorts_of
from curator.qualify.columns import columns_of, resolve
from curator.qualify.overlap.borrowed_values import Relative, recalled_loans, with_loans
from curator.qualify.overlap.duplicates import duplicate_among, outranks
from curator.qualify.overlap.shared_patients import holding
from curator.qualify.upgrades import finished_of
from curator.store import settings, studies
from curator.store.curation import decisions, finished
from curator.store.derived import last_seen, suggestions
from curator.vocabulary.drugs.names import DrugNames

if TYPE_CHECKING:
    from curator.project import Project

_RULES_OF_FORMAT_1 = 1


def record_finished(project: Project) -> None:
    """Record the cohorts of the studies that the migration listed, in one transaction."""
    with writing(project):
        reviewer = _FormerReviewer(project)
        for accession in json.decode(settings.get(project.db, "format_1_studies") or "[]"):
            review = reviewer.review(accession)
            _, state = finished.last_judged(project.db, accession)
            cohorts = review.qualified_cohorts if state in ("qualified", None) else []
            if state == "qualified" and not cohorts:  # a drug's verdict, say, has changed since
                cohorts = [review.best] if review.best.confirmed else []
            finished.put(project.db, accession, _RULES_OF_FORMAT_1, finished_of(review, cohorts))
            sizes = {cohort.id: len(cohort.members) for cohort in cohorts}
            last_seen.swap_cohorts(project.db, studies.id_of(project.db, accession), sizes)
        settings.put(project.db, "format_1_studies", "")


def _has_given_way(review: Review) -> bool:
    """In format 1, a study that gave any patients to another no longer stood for its parts."""
    kept = (getattr(decision.action, "keep", "") for decision in review.decisions.values())
    return any(accession not in ("", review.accession) for accession in kept)


class _FormerReviewer(Reviewer):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        # That release looked for no drugs in `other_therapy`.
        self.rules = replace(self.rules, drug_names=lambda: DrugNames({}))
        self._alone = lru_cache(64)(self._judge)

    def alone(self, accession: str) -> Review:
        return self._alone(accession)

    def _judge(self, accession: str) -> Review:
        study, log = studies.load(self.db, accession), decisions.of_study(self.db, accession)
        stored, _ = finished.last_judged(self.db, accession)
        return judging.alone(resolve(study, suggestions.parsed(stored), log), self.rules)

    def review(self, accession: str) -> Review:
        own, relatives = self.alone(accession), self._relatives(accession)
        if not relatives:
            return own
        columns = columns_of(own, with_loans(own, relatives), recalled_loans(own, relatives))
        duplicate = duplicate_among(own, relatives, _has_given_way)
        review = structs.replace(own, columns=columns, duplicate_of=duplicate)
        cohorts = cohorts_of(review, self.rules, self._claims(own, relatives))
        return structs.replace(review, cohorts=cohorts)

    def _relatives(self, accession: str) -> list[Relative]:
        found = self._overlaps(self.alone(accession))
        return [(o, self.alone(o.other(accession))) for o in found if o.status != "dismissed"]

    def _claims(self, own: Review, relatives: list[Relative]) -> dict[str, Claim]:
        """Format 1's claims: all shared patients went to the study of higher precedence."""
        claims: dict[str, Claim] = {}
        for overlap, other in relatives:
            chosen = [r for r in self._relatives(other.accession) if r[0].keep and r[0].is_firm]
            if outranks(other, own, overlap) and not duplicate_among(other, chosen, _has_given_way):
                awaited = "an overlap" if overlap.status == "suggested" else ""
                held = {s: c.id for c in holding(other) for m in c.members for s in m.samples}
                for ours, theirs in overlap.pairs_from(own.accession):
                    if theirs in held and (ours not in claims or claims[ours].awaiting):
                        claims[ours] = Claim(held[theirs], awaited)
        return claims
