"""Which of the mappings that curators made for other studies would fit this one."""

from collections.abc import Iterable

from msgspec import structs

from curator.model.decision import Decision, Map
from curator.model.edits import each_part, misfit
from curator.model.mapping import Constant, FromField, Listed, Mapping, Switch, part_of, walk
from curator.model.study import Study
from curator.model.suggestion import Precedent
from curator.model.text import digest


def precedents_for(study: Study, decisions: Iterable[Decision]) -> list[Precedent]:
    distinct: dict[str, Precedent] = {}
    for decision in decisions:
        target, action = decision.target, decision.action
        if not isinstance(action, Map) or target.accession == study.accession:
            continue
        if not misfit(action.mapping, study) and all(
            _travels(m, study) for m in walk(action.mapping)
        ):
            mapping = each_part(action.mapping, lambda part: _trimmed(part, study))
            precedent = Precedent(target.accession, target.subject, mapping)
            distinct.setdefault(digest([target.subject, mapping]), precedent)
    return list(distinct.values())


def _travels(mapping: Mapping, study: Study) -> bool:
    """Every study has titles and descriptions, so those are alike only if their values are."""
    if isinstance(mapping, FromField) and mapping.values is None:
        return study.fields[mapping.key].role in ("characteristic", "table")
    return not (mapping.key if isinstance(mapping, Constant) else isinstance(mapping, Listed))


def _trimmed(mapping: Mapping, study: Study) -> Mapping:
    """Without the texts that only the other study has, perhaps in a restricted table."""
    match mapping:
        case FromField(key, pattern, values, missing=missing):
            own = {part_of(text, pattern) for text in study.fields[key].values}
            table = values and {text: value for text, value in values.items() if text in own}
            return structs.replace(mapping, values=table, missing=[t for t in missing if t in own])
        case Switch(key, cases):
            held = study.fields[key].values
            return Switch(key, {text: case for text, case in cases.items() if text in held})
    return mapping
