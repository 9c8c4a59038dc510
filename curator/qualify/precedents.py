"""Which of the mappings that curators made for other studies would fit this one."""

from collections.abc import Iterable

from curator.model.decision import Decision, Map
from curator.model.edits import misfit
from curator.model.mapping import FromField, Listed, Mapping, walk
from curator.model.study import Study
from curator.model.suggestion import Precedent
from curator.model.text import digest


def precedents_for(study: Study, decisions: Iterable[Decision]) -> list[Precedent]:
    distinct: dict[str, Precedent] = {}
    for decision in decisions:
        target, action = decision.target, decision.action
        if isinstance(action, Map) and target.accession != study.accession:
            precedent = Precedent(target.accession, target.subject, action.mapping)
            if not misfit(action.mapping, study) and all(
                _travels(m, study) for m in walk(action.mapping)
            ):
                distinct.setdefault(digest([target.subject, action.mapping]), precedent)
    return list(distinct.values())


def _travels(mapping: Mapping, study: Study) -> bool:
    """Every study has titles and descriptions, so those are alike only if their values are."""
    if isinstance(mapping, FromField) and mapping.values is None:
        return study.fields[mapping.key].role in ("characteristic", "table")
    return not isinstance(mapping, Listed)
