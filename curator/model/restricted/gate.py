"""The one gate for restricted tables: what in a study rests on one, and so may not leave.

Manifests, reports, decisions files, the SQL views and `public_review` all ask here. Each decision
also records the restricted fields that it rested on, so that it stays restricted after its table
is detached or replaced.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from curator.model.curation.decision import Action, Decision, Define, Map, Override, Waive
from curator.model.curation.edits import each_part
from curator.model.curation.suggestion import Evidence
from curator.model.mapping import (
    Constant,
    FromField,
    Mapping,
    evidence_digest,
    keys_read,
    quotation,
    walk,
)
from curator.model.review import Review, StudyColumn
from curator.model.study import Study

WITHHELD = "withheld: may quote a restricted table"
_WORD = re.compile(r"\w+")
_SHORTEST_QUOTE = 4  # characters; shorter cells, such as 1 or yes, are in any text


@dataclass(frozen=True)
class Gate:
    """Tells which restricted fields a decision or column rests on. With none, it may leave."""

    review: Review

    @cached_property
    def fields(self) -> list[str]:
        """The study's restricted fields."""
        return [field.key for field in self.review.study.fields.values() if field.restricted]

    @cached_property
    def is_open(self) -> bool:
        """Whether nothing is restricted. Otherwise computed prose could quote any cell."""
        marked = (d for d in self.review.log if d.restricted or d.quoting)
        return not self.fields and not any(map(self.behind, marked))

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The restricted columns, each with the fields behind it."""
        if not (self.fields or any(decision.restricted for decision in self.review.log)):
            return {}
        behind = {name: self._behind_values(column) for name, column in self.review.columns.items()}
        for target, decision in self.review.decisions.items():
            if target.topic == "cell":
                behind.get(target.subject.partition(":")[0], []).extend(self._recorded(decision))
        behind.get("disease_id", []).extend(behind.get("disease", []))  # an id gives the name away
        return {name: sorted(set(keys)) for name, keys in behind.items() if keys}

    def behind(self, decision: Decision) -> list[str]:
        """The restricted fields behind what was decided, and behind the reason given."""
        return sorted({*self._behind_action(decision), *self._behind_reason(decision)})

    def marked(self, decision: Decision) -> Decision:
        """The decision as it is logged, with a record of the restricted fields behind it."""
        action = decision.action
        if isinstance(action, Map) and (bare := self.unquoted(action.mapping)) != action.mapping:
            digest = evidence_digest(bare, self.review.study)
            action = structs.replace(action, mapping=bare, digest=digest)
        restricted, quoting = self._behind_action(decision), self._behind_reason(decision)
        if decision.target.accession != self.review.accession:
            quoting = [k if k in decision.quoting else self._prefix + k for k in quoting]
        # The log is shared, so it keeps no words of a restricted text.
        evidence = [each for each in decision.evidence if each.field or self.may_quote(each)]
        return structs.replace(
            decision, action=action, evidence=evidence, restricted=restricted, quoting=quoting
        )

    def reason(self, decision: Decision) -> str:
        """The decision's reason as it may leave."""
        return WITHHELD if decision.reason and self.behind(decision) else decision.reason

    def may_quote(self, evidence: Evidence) -> bool:
        """Whether a quotation is from neither a restricted table nor a restricted text."""
        passage = self.review.study.passages.get(evidence.passage)
        return evidence.field not in self.fields and not (passage and passage.restricted)

    def unquoted(self, mapping: Mapping) -> Mapping:
        """The mapping without its quotations from a restricted text, such as a closed paper."""
        study = self.review.study

        def change(part: Mapping) -> Mapping:
            if isinstance(part, Constant) and (place := quotation(part.quote, study)):
                return (
                    part
                    if self.may_quote(Evidence("", passage=place[1]))
                    else structs.replace(part, quote="")
                )
            return part

        return (
            each_part(mapping, change)
            if any(p.restricted for p in study.added_passages)
            else mapping
        )

    def covered(self, decision: Decision) -> Decision:
        """The decision with a harmless stand-in for all that is restricted in it."""
        if decision.lock or not self.behind(decision):
            return decision
        cover = self.marked(decision)
        action = _stand_in(cover.action, cover.restricted[0]) if cover.restricted else cover.action
        return structs.replace(cover, action=action, reason=self.reason(decision), evidence=[])

    def _behind_values(self, column: StudyColumn) -> list[str]:
        decision, suggestion = column.decision, column.suggestion
        if column.mapping is None:  # a curator who sets its cells has read the question's fields
            options = suggestion.options if suggestion else []
            cited = [each.field for each in suggestion.evidence] if suggestion else []
            return self._restricted([*cited, *(k for o in options for k in keys_read(o.mapping))])
        is_decided = decision and getattr(decision.action, "mapping", None) is column.mapping
        recorded = self._recorded(decision) if decision and is_decided else []
        return self._restricted(self._keys(column.mapping)) + recorded

    def _behind_action(self, decision: Decision) -> list[str]:
        keys, names = [each.field for each in decision.evidence], []
        match decision.action:
            case Map(mapping):
                keys += self._keys(mapping)
            case Override():
                names = [decision.target.subject.partition(":")[0]]
            case Define(cohort):
                names = list(cohort.where)
            case Waive(_, values):
                names = [n for n in self.columns if set(values) & set(self.review.cells(n)) - {""}]
        through = (key for name in names for key in self.columns.get(name, ()))
        return sorted({*self._restricted(keys), *through, *self._recorded(decision)})

    def _behind_reason(self, decision: Decision) -> list[str]:
        words = _plain(decision.reason)
        cells = self._cells.items() if decision.reason and self.fields else ()
        recorded = [key.removeprefix(self._prefix) for key in decision.quoting]
        return sorted({*self._not_public(recorded), *(k for c, k in cells if c in words)})

    @property
    def _prefix(self) -> str:
        """What marks this study's fields in a ruling on an overlap that another study records."""
        return f"{self.review.accession}/"

    def _recorded(self, decision: Decision) -> list[str]:
        """The fields that were restricted when a decision was made, and are not yet public."""
        study, action = self.review.study, decision.action
        if not decision.restricted or decision.lock:
            return decision.restricted
        # A mapping that was made for other values may quote cells that the public table lacks.
        if isinstance(action, Map) and action.digest != evidence_digest(action.mapping, study):
            return decision.restricted
        return self._not_public(decision.restricted)

    def _keys(self, mapping: Mapping) -> list[str]:
        """The fields that a mapping reads, and those that it quotes."""
        quotes = [p.quote for p in walk(mapping) if isinstance(p, Constant)] if self.fields else []
        places = (quotation(quote, self.review.study) for quote in filter(None, quotes))
        return keys_read(mapping) + [place[0] for place in places if place]

    def _not_public(self, keys: list[str]) -> list[str]:
        return [key for key in keys if key in self.fields or key not in self.review.study.fields]

    def _restricted(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if key in self.fields]

    @cached_property
    def _cells(self) -> dict[str, str]:
        """The restricted cells that the archive's own fields do not have, each with its field."""
        fields = self.review.study.fields.values()
        cells = {_plain(cell): f.key for f in fields if f.restricted for cell in f.values}
        public = {_plain(cell) for f in fields if not f.restricted for cell in f.values}
        return {
            c: k for c, k in cells.items() if len(c.strip()) >= _SHORTEST_QUOTE and c not in public
        }


def without_restricted(study: Study) -> Study:
    """The study as someone has it who lacks its restricted tables and texts."""
    fields = {key: field for key, field in study.fields.items() if not field.restricted}
    passages = [passage for passage in study.added_passages if not passage.restricted]
    return structs.replace(study, fields=fields, added_passages=passages)


def _stand_in(action: Action | None, field: str) -> Action | None:
    """An action of the same kind that holds no value, and lets no cohort qualify."""
    match action:
        case Map():
            return Map(FromField(field, values={}), digest="")
        case Override():
            return Override("")
        case Define(cohort) if cohort.where:
            where = {column: ["withheld"] for column in cohort.where}
            return Define(structs.replace(cohort, where=where))
        case Waive():
            return structs.replace(action, values=[])
    return action


def _plain(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
