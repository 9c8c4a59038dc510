"""What an export or a report shows of one study: which cohorts, columns and cells.

Unconfirmed values stay in unless they are asked for, and so does what the gate calls restricted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from curator.model.cohort import Judged, Member
from curator.model.columns import ARCHIVE_COLUMNS, endpoint_columns
from curator.model.curation.decision import Decision
from curator.model.curation.suggestion import Evidence
from curator.model.mapping import Mapping
from curator.model.restricted.gate import WITHHELD, Gate
from curator.model.review import Review, StudyColumn


@dataclass(frozen=True)
class Disclosure:
    """One study's review, with the options of the export."""

    review: Review
    suggested: bool  # whether unconfirmed values were asked for
    restricted: bool  # and those of restricted tables

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self.review)

    @property
    def is_open(self) -> bool:
        """Whether nothing of the study is held back for being restricted."""
        return self.restricted or self._gate.is_open

    @cached_property
    def withheld(self) -> list[str]:
        """The columns that stay in because they are restricted."""
        columns = () if self.restricted else self.review.columns.values()
        return [column.name for column in columns if column.restricted]

    @property
    def missed(self) -> list[str]:
        """The withheld columns that would otherwise have been exported."""
        return [n for n in self.withheld if self.suggested or self.review.columns[n].confirmed]

    @cached_property
    def columns(self) -> list[StudyColumn]:
        """The columns that are not withheld, whether confirmed or not."""
        return [c for c in self.review.columns.values() if c.name not in self.withheld]

    def cohorts(self) -> tuple[list[Judged], list[str]]:
        """The cohorts to export, and a note on each one that passes but cannot be exported."""
        review, candidates = self.review, self.review.qualified_cohorts
        if self.suggested and review.state not in ("excluded", "duplicate", "conflict"):
            candidates = [cohort for cohort in review.cohorts if cohort.passes]
        taken: list[Judged] = []
        notes, seen = [], set[str]()
        for judged in candidates:
            patients = set(judged.members.patients)
            if closed := [name for name in judged.cohort.where if name in self.withheld]:
                notes.append(
                    f"{judged.id} is left out: who is in it gives away {', '.join(closed)}, "
                    "from a restricted table. --include-restricted takes it."
                )
            elif not seen.isdisjoint(patients):
                notes.append(f"{judged.id} is left out: it shares patients with a better cohort.")
            else:
                taken.append(judged)
                seen |= patients
        return sorted(taken, key=lambda judged: judged.id), notes

    def members(self, judged: Judged) -> Iterator[tuple[Member, list[str]]]:
        """Each patient with the values that may leave, and which of those are not confirmed."""
        confirmed = {
            *ARCHIVE_COLUMNS,
            *(column.name for column in self.columns if column.confirmed),
        }
        partly = {c.name: c.overrides for c in self.columns if self.suggested or c.overrides}
        shown = {n: c for n, c in judged.members.columns.items() if n in confirmed or n in partly}
        in_doubt = [name for name in shown if name not in confirmed]
        for member in structs.replace(judged.members, columns=shown):
            unconfirmed = [
                name
                for name in in_doubt
                if name in member.values
                and member.lent.get(name, member.sample) not in partly[name]
            ]
            while unconfirmed and not self.suggested:
                del member.values[unconfirmed.pop()]
            yield member, unconfirmed

    def not_confirmed(self, judged: Judged) -> list[str]:
        """The columns in which the cohort has values, or an open question, that await a curator."""
        return [
            column.name
            for column in self.columns
            if not column.confirmed and (not column.mapping or any(judged.values(column.name)))
        ]

    def outcome_columns(self, judged: Judged) -> tuple[str, ...]:
        """The columns that hold the cohort's primary endpoint."""
        return endpoint_columns(judged.endpoint, self.review.columns) if judged.endpoint else ()

    def shows(self, *names: str) -> bool:
        """Whether text that is computed from these columns may leave."""
        columns = (self.review.columns.get(name) for name in names)
        return all(
            c.name not in self.withheld and (c.confirmed or self.suggested) for c in columns if c
        )

    def unless_restricted(self, text: str) -> str:
        """The text, or a placeholder if the study has anything restricted that it could quote."""
        return text if self.is_open or not text else WITHHELD

    def reason(self, decision: Decision) -> str:
        """A curator's reason, unless it quotes a restricted table or explains a value from one."""
        return decision.reason if self.restricted else self._gate.reason(decision)

    def mapping(self, mapping: Mapping) -> Mapping:
        """A mapping without what it quotes from a restricted text."""
        return mapping if self.restricted else self._gate.unquoted(mapping)

    def quotes(self, column: StudyColumn) -> list[str]:
        """The evidence for a column's mapping, without what comes from a restricted source."""
        evidence = _evidence(column)
        return [each.quote for each in evidence if self.restricted or self._gate.may_quote(each)]


def _evidence(column: StudyColumn) -> list[Evidence]:
    is_suggested = column.suggestion and column.mapping is column.suggestion.mapping
    source = column.suggestion if is_suggested else column.decision
    return source.evidence if source else []
