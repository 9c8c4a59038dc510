"""Which of the mappings that curators made for other studies would fit this one."""

from collections.abc import Iterable

from curator.model.decision import Decision, Map
from curator.model.edits import misfit
from curator.model.mapping import Listed, walk
from curator.model.study import Study
from curator.model.suggestion import Precedent
from curator.model.text import digest


def precedents_for(study: Study, decisions: Iterable[Decision]) -> list[Precedent]:
    distinct: dict[str, Precedent] = {}
    for decision in decisions:
        target, action = decision.target, decision.action
        if isinstance(action, Map) and target.accession != study.accession:
            precedent = Precedent(target.accession, target.subject, action.mapping)
            by_sample = any(isinstance(mapping, Listed) for mapping in walk(action.mapping))
            if not (by_sample or misfit(action.mapping, study)):
                distinct.setdefault(digest([target.subject, action.mapping]), precedent)
    return list(distinct.values())
