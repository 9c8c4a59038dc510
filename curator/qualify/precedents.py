"""Which of the mappings that curators made for other studies would fit this one."""

from collections.abc import Iterable

from curator.model.columns import is_missing
from curator.model.decision import Decision, Map
from curator.model.mapping import FromField, Listed, Mapping, part_of, walk
from curator.model.study import Study
from curator.model.suggestion import Precedent
from curator.model.text import digest


def precedents_for(study: Study, decisions: Iterable[Decision]) -> list[Precedent]:
    distinct: dict[str, Precedent] = {}
    for decision in decisions:
        target, action = decision.target, decision.action
        if isinstance(action, Map) and target.accession != study.accession:
            precedent = Precedent(target.accession, target.subject, action.mapping)
            if all(_fits(mapping, study) for mapping in walk(action.mapping)):
                distinct.setdefault(digest([target.subject, action.mapping]), precedent)
    return list(distinct.values())


def _fits(mapping: Mapping, study: Study) -> bool:
    """Whether the study has the field that the mapping reads, and no value that it never met."""
    if isinstance(mapping, Listed):
        return False
    if (key := getattr(mapping, "key", None)) is None:
        return True
    if key not in study.fields:
        return False
    if not isinstance(mapping, FromField) or mapping.values is None:
        return True
    texts = (part_of(value, mapping.pattern) for value in study.fields[key].values)
    return all(text in mapping.values or is_missing(text) for text in texts)
