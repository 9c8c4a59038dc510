"""One sitting over the store, in which a study is read and judged once however often it is met."""

from functools import lru_cache
from sqlite3 import Connection

from msgspec import structs

from curator.model.cohort import Cohort, Judged
from curator.model.review import Review
from curator.project.suggesting import Suggesting
from curator.qualify import overlap, reviews
from curator.qualify.funnel import standing_of
from curator.qualify.likeness import FEWEST_PAIRS
from curator.qualify.rules import Rules
from curator.store import decisions, overlaps, pending, standings, studies

_COMMON_CLUE = 8  # a weak clue that more studies than this have says nothing


class Reviewer:
    def __init__(self, db: Connection, rules: Rules, suggesting: Suggesting) -> None:
        self.db, self.rules, self.suggesting = db, rules, suggesting
        self.alone = lru_cache(maxsize=256)(self._alone)

    def review(self, accession: str) -> Review:
        return self._among_relatives(self.alone(accession))

    def trial(self, accession: str, cohort: Cohort) -> Judged:
        """How a cohort would be judged if it were the study's only one."""
        own = reviews.with_only(self.alone(accession), cohort, self.rules)
        judged = next(c for c in self._among_relatives(own).cohorts if c.confirmed)
        return structs.replace(judged, cohort=structs.replace(cohort, endpoint=judged.endpoint))

    def _among_relatives(self, own: Review) -> Review:
        found = overlap.as_judged(overlaps.load(self.db, own.accession), own.decisions)
        relatives = [(pair, self.alone(pair.other(own.accession))) for pair in found]
        return reviews.among(own, relatives, self.rules)

    def _alone(self, accession: str) -> Review:
        study = studies.load(self.db, accession)
        log = decisions.of_study(self.db, accession)
        return reviews.alone(study, self.suggesting.of(study), log, self.rules)

    def update(self, accession: str) -> None:
        """Rewrite a pending study's derived rows. Call it inside a write transaction."""
        from curator.search.index import index

        study = studies.id_of(self.db, accession)
        deep = pending.take(self.db, study)
        if deep is None:
            return
        if deep:
            self._find_overlaps(study, self.alone(accession))
        review = self.review(accession)
        self.suggesting.save(accession)
        standings.put(self.db, study, standing_of(review), review.stop)
        index(self.db, study, review, self.suggesting.vocabulary)

    def _find_overlaps(self, study: int, own: Review) -> None:
        db, accession = self.db, own.accession
        sure = overlap.sure_clues(own.study)
        weak = overlaps.rare(db, overlap.weak_clues(own), _COMMON_CLUE)
        before = overlaps.relatives(db, accession)
        candidates = before | overlaps.sharing(db, study, sure)
        candidates |= overlaps.sharing(db, study, weak, FEWEST_PAIRS)
        overlaps.add_clues(db, study, [*sure, *weak])
        compared = (overlap.compare(own, self.alone(other)) for other in sorted(candidates))
        overlaps.replace(db, accession, [found for found in compared if found])
        pending.mark(db, before | overlaps.relatives(db, accession), deep=False)
