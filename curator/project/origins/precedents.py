"""Mappings that curators made for other studies with the same field and values."""

from sqlite3 import Connection

from msgspec import structs

from curator.model.columns import variable
from curator.model.curation.decision import Map
from curator.model.curation.edits import each_part, may_travel, misfit
from curator.model.curation.suggestion import Evidence, Offer
from curator.model.mapping import (
    Constant,
    FromField,
    Listed,
    Mapping,
    Switch,
    apply,
    keys_read,
    part_of,
    walk,
)
from curator.model.study import Study
from curator.model.text import digest
from curator.store.curation import decisions


def offers(db: Connection, study: Study) -> list[Offer]:
    distinct: dict[str, Offer] = {}
    for decision in sorted(decisions.reading_fields(db, study.fields), key=lambda d: d.target):
        target, action = decision.target, decision.action
        if not isinstance(action, Map) or target.accession == study.accession:
            continue
        if decision.restricted:  # the offer would tell what a restricted table holds
            continue
        if misfit(action.mapping, study) or not all(
            _travels(part, study) for part in walk(action.mapping)
        ):
            continue
        mapping = each_part(action.mapping, lambda part: _trimmed(part, study))
        # A column may have been set freely before it was built in with a list of values.
        cells = {*apply(mapping, study, target.subject)} - {""}
        if not all(map(variable(target.subject).allows, cells)):
            continue
        field = study.fields[keys_read(mapping)[0]]
        reason = f"{target.accession} has the same field, “{field.key}”, with the same values."
        evidence = [Evidence(value, field.key) for value in field.values if value][:3]
        origin = f"the curation of {target.accession}"
        offer = Offer(target.subject, mapping, origin, reason, evidence)
        distinct.setdefault(digest([target.subject, mapping]), offer)
    return list(distinct.values())


def _travels(mapping: Mapping, study: Study) -> bool:
    if isinstance(mapping, FromField):
        field = study.fields[mapping.key]
        return may_travel(mapping, field.role, field.values)
    return not (mapping.key if isinstance(mapping, Constant) else isinstance(mapping, Listed))


def _trimmed(mapping: Mapping, study: Study) -> Mapping:
    """The mapping without the texts that only the other study has."""
    match mapping:
        case FromField(key, pattern, values, missing=missing):
            own = {part_of(text, pattern) for text in study.fields[key].values}
            table = values and {text: value for text, value in values.items() if text in own}
            return structs.replace(mapping, values=table, missing=[t for t in missing if t in own])
        case Switch(key, cases, events):
            held = study.fields[key].values
            cases = {text: case for text, case in cases.items() if text in held}
            return Switch(key, cases, events and [text for text in events if text in held])
    return mapping
