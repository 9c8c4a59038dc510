"""Deciding on columns: accepting suggestions, and correcting them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import structs

from curator.model.columns import (
    Unit,
    is_named_drug,
    join_drugs,
    standard_value,
    status_of,
    unit_of,
    variable,
)
from curator.model.curation.decision import Decision, Manner, Map, Override, Target
from curator.model.curation.edits import each_part, flipped, in_unit, value_table, with_reading
from curator.model.curation.suggestion import RECORD, Considered, Option, Suggestion
from curator.model.errors import CuratorError, NotFoundError
from curator.model.mapping import (
    Between,
    Constant,
    FirstFilled,
    FromField,
    Listed,
    Mapping,
    evidence_digest,
    keys_read,
    pattern_fault,
)
from curator.model.near_names import near_miss
from curator.model.restricted.gate import Gate
from curator.model.review import Review
from curator.model.study import Study
from curator.model.text import listed
from curator.project.deciding.decision_log import Ruling, Seen, decide, review_of
from curator.project.reviewing import vocabulary_of
from curator.project.storage import own_vocabulary
from curator.qualify.protocols import RESERVED_COLUMNS
from curator.qualify.timing import with_events_marked
from curator.store.derived import coverage

if TYPE_CHECKING:
    from curator.project import Project

_COLUMN_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_SAMPLED = 20  # of a field's values, to tell whether it has dates
_SEVERAL = re.compile(r" (?:and|or|&) ", re.IGNORECASE)


def set_column(
    project: Project, study: Seen, column: str, mapping: Mapping | str, reason: str = ""
) -> list[Decision]:
    """Confirm a mapping of your own for a standard or a new column.

    Text is one value for every sample, such as a treatment known from the paper; cite the
    paper in `reason`. Empty text says that the study does not state the column.
    """
    review = review_of(project, study)
    if isinstance(mapping, str):
        mapping = Constant(mapping)
    mapping = checked_mapping(project, review.study, column, mapping)
    if status := review.columns.get(status_of(column)):
        mapping = with_events_marked(mapping, status.mapping, review.study)
    return decide(project, [map_ruling(review, column, mapping, reason)], review)


def choose(
    project: Project, study: Seen, column: str, option: int, reason: str = ""
) -> list[Decision]:
    """Answer a column's open question, or take a runner-up. Options count from 1."""
    review = review_of(project, study)
    found = review.columns.get(column)
    options = found.suggestion.options if found and found.suggestion else []
    if not 1 <= option <= len(options):
        raise NotFoundError(f"{column} of {review.accession} has {len(options)} options")
    chosen = options[option - 1]
    return decide(
        project, [map_ruling(review, column, chosen.mapping, reason or chosen.label)], review
    )


def override(
    project: Project, study: Seen, column: str, values: dict[str, str], reason: str = ""
) -> list[Decision]:
    """Set single cells, by sample. Giving samples one `patient` value groups them."""
    review = review_of(project, study)
    _check_name(project, column)
    _check_samples(review.study, values)
    # Without the table there is no key, and the colleague would get an empty cell.
    if (found := review.columns.get(column)) and found.decision and found.decision.is_stand_in:
        raise CuratorError(f"{column} cannot be corrected: {found.broken}. Attach that table.")
    rulings = [
        Ruling(
            Target(review.accession, "cell", f"{column}:{sample}"),
            Override(typed_value(project, column, value, review.study)),
            reason,
        )
        for sample, value in values.items()
    ]
    return decide(project, rulings, review)


def propose(project: Project, study: Seen, column: str, key: str) -> Suggestion:
    """The best reading of a field for a column, or the question that it raises."""
    from curator.suggest.engine import propose

    raw = review_of(project, study).study
    return propose(
        raw, column, field_key(raw, key), vocabulary_of(project), project.protocol.columns
    )


def why(project: Project, study: Seen, column: str) -> list[Considered]:
    """Each field and reading that was considered for a column, and what became of it."""
    from curator.project.origins import offers_for
    from curator.suggest.engine import explain

    review, columns = review_of(project, study), project.protocol.columns
    if column not in columns and column not in review.columns:
        raise NotFoundError(f"There is no column “{column}”. Choose from {listed(columns, 60)}.")
    offers = offers_for(project.db, review.study)
    return explain(review.study, column, vocabulary_of(project), offers, columns)


def edited(
    project: Project,
    study: Seen,
    column: str,
    mapping: Mapping | None = None,
    *,
    field: str | None = None,
    pattern: str | None = None,
    values: dict[str, str] | None = None,
    unit: Unit | None = None,
    flip: bool = False,
) -> Mapping:
    """A changed mapping to pass to `set`: from `field`, `mapping` or the present one."""
    review = review_of(project, study)
    raw, present = review.study, review.columns.get(column)
    allowed = variable(column, project.protocol.columns).choices
    if field:
        proposal = project.propose(review, column, field)
        if not (proposal.mapping or pattern or values or (unit and unit_of(column))):
            raise CuratorError(f"{proposal.reason} Give a value table or a unit with the field.")
        # While it is open what the codes mean, one that is not named gives no value.
        is_open = values and allowed and not pattern
        mapping = proposal.mapping or FromField(
            field_key(raw, field), values={} if is_open else None
        )
    if (mapping := mapping or (present.mapping if present else None)) is None:
        raise CuratorError(f"{column} of {raw.accession} has no mapping to change; name a field")
    if pattern or values:
        mapping = with_reading(mapping, raw, column, pattern, values or {})
    if unit and not unit_of(column):
        raise CuratorError(f"{column} is not a time or an age, so it has no unit")
    if unit:
        mapping = in_unit(mapping, unit)
    return flipped(mapping, raw, column, allowed) if flip else mapping


def date_fields(project: Project, study: Seen) -> list[str]:
    """The keys of the fields that have dates."""
    from curator.suggest.columns.survival.dates import best_formats

    fields = review_of(project, study).study.fields
    return [key for key, field in fields.items() if best_formats(field.values[:_SAMPLED])]


def times_between(
    project: Project, study: Seen, column: str, start: str, end: str, censored: str = ""
) -> dict[str, Mapping]:
    """Mappings to pass to `set`, by date format; several if the dates leave that open.

    The time runs from the field `start` to `end` or, with no event, to `censored`.
    """
    from curator.suggest.columns.survival.dates import best_formats

    review = review_of(project, study)
    keys = [field_key(review.study, key) for key in (start, end, censored or end)]
    texts = [text for key in keys for text in review.study.fields[key].values]
    return {
        written: _by_event(review, column, *(Between(keys[0], k, written) for k in keys[1:]))
        for written in best_formats(texts)
    }


def _by_event(review: Review, column: str, happened: Between, censored: Between) -> Mapping:
    """The status says who had the event. With none to read, having its date does."""
    from curator.suggest.columns.survival.statuses import by_status

    if happened == censored:
        return happened
    status = _status(review, status_of(column))
    return by_status(status, happened, censored) or FirstFilled([happened, censored])


def _status(review: Review, name: str) -> FromField | None:
    found = review.columns.get(name)
    if not (found and isinstance(found.mapping, FromField)):
        return None
    table = value_table(found.mapping, review.study, name)
    known = {text: value for text, value in table.items() if value}
    return structs.replace(found.mapping, values=known)


def typed_value(project: Project, column: str, text: str, study: Study | None = None) -> str:
    """What a person typed, as a standard value: `FEC` gives its drugs. Never a near match.

    A code that the text of `study` defines has the meaning that it has there.
    """
    if not (text := text.strip()):
        return ""
    if column == "drugs":
        return join_drugs(
            drug for name in re.split(r"[+,;]", text) for drug in _drugs(project, name, study)
        )
    if column == "platform":
        return text.upper()
    if column == "cancer":
        return _cancer(project, text)
    if column == "disease":
        return _disease(project, text)
    if column == "disease_id":
        return vocabulary_of(project).diseases.id_of(_disease(project, text)) or text
    if column == "tissue":
        return _tissue(project, text)
    definition = variable(column, project.protocol.columns)
    if value := definition.value_of(text):
        return standard_value(column, value)
    allowed = ", ".join(definition.choices)
    expected = (
        f"one of {allowed}" if allowed else "a number" if definition.is_numeric else "a value"
    )
    raise CuratorError(f"“{text}” is not {expected} for {column}; empty text means not stated")


def class_members(project: Project, drug_class: str) -> tuple[str, ...]:
    """The drugs of a class such as `class:taxane`."""
    from curator.vocabulary.drugs.names import load_names

    return load_names(own_vocabulary(project)).members(drug_class)


def _cancer(project: Project, text: str) -> str:
    cancers = vocabulary_of(project).cancers
    named = [*cancers.find(text), *cancers.sites(text)]
    if named and _SEVERAL.search(text) and not cancers.common(named):
        raise CuratorError(f"“{text}” names several cancers; give each sample its own")
    return cancers.standardise(text) or text.lower()


def _disease(project: Project, text: str) -> str:
    vocabulary = vocabulary_of(project)
    diseases = vocabulary.diseases
    name = diseases.standardise(_cancer(project, text) if vocabulary.cancers.find(text) else text)
    if _SEVERAL.search(text) and not name and len(diseases.narrowest(diseases.find(text))) > 1:
        raise CuratorError(f"“{text}” names several diseases; give each sample its own")
    if not name and text.upper().startswith("MONDO:"):
        raise CuratorError(f"No known disease has the id “{text}”. Give the disease's name.")
    return name or text.lower()


def _tissue(project: Project, text: str) -> str:
    from curator.vocabulary.lexicon import words

    name = vocabulary_of(project)["tissue"].exact(words(text))
    return text.lower() if name in ("", "nothing") else name


def _drugs(project: Project, name: str, study: Study | None) -> tuple[str, ...]:
    from curator.vocabulary.drugs.names import load_names

    name = name.strip()
    if name.lower() in ("yes", "no"):
        raise CuratorError(f"“{name}” is no drug; give its name, unspecified or none")
    if not is_named_drug(name.lower()):
        return (name,)
    names = load_names(own_vocabulary(project))
    if (either := re.split(" or ", name, flags=re.IGNORECASE))[1:]:
        from curator.suggest.columns.treatment.prose import shared_class

        kind = shared_class(names, {drug for one in either for drug in _drugs(project, one, study)})
        raise CuratorError(
            f"“{name}” does not say who had which. Give each sample its own drugs, or give what "
            f"is true of all: {kind}"
        )
    found = names.resolve(name)
    if study and not found.drugs:
        from curator.suggest.columns.treatment.codes import own_drugs

        if own := own_drugs(study, name, vocabulary_of(project)):
            return own
    if found.outcome in ("ambiguous", "misspelt"):
        raise CuratorError(found.problem)
    return found.drugs or (name,)


def checked_mapping(project: Project, study: Study, column: str, mapping: Mapping) -> Mapping:
    """The mapping with typed values made standard, or an error that says what is wrong."""
    _check_name(project, column)
    definition = variable(column, project.protocol.columns)
    is_checked = not definition.converted and (definition.choices or definition.is_numeric)

    def check(leaf: Mapping) -> Mapping:
        if isinstance(leaf, Constant):
            return structs.replace(leaf, value=typed_value(project, column, leaf.value, study))
        if isinstance(leaf, Listed):
            _check_samples(study, leaf.values)
            typed = {
                value: typed_value(project, column, value, study)
                for value in {*leaf.values.values()}
            }
            return structs.replace(leaf, values={s: typed[v] for s, v in leaf.values.items()})
        if not isinstance(leaf, FromField):
            return leaf
        _check_unit(leaf, column)
        leaf = structs.replace(leaf, key=field_key(study, leaf.key))
        # Names that are read as they stand need looking up too: Taxol is paclitaxel.
        as_written = leaf.values is None and (column in ("drugs", "cancer") or is_checked)
        read = value_table(leaf, study, column) if as_written else leaf.values or {}
        table = {text: typed_value(project, column, value, study) for text, value in read.items()}
        return leaf if table == read else structs.replace(leaf, values=table)

    if fault := pattern_fault(mapping):
        raise CuratorError(fault)
    mapping = each_part(mapping, check)
    if unknown := [key for key in keys_read(mapping) if key not in study.fields]:
        raise NotFoundError(f"{study.accession} has no field {listed(unknown)}")
    return mapping


def map_ruling(
    review: Review, column: str, mapping: Mapping, reason: str = "", manner: Manner = "set"
) -> Ruling:
    found = review.columns.get(column)
    suggestion = found.suggestion if found else None
    offered: list[Suggestion | Option] = [suggestion, *suggestion.options] if suggestion else []
    origin = next((each.origin for each in offered if each.mapping == mapping), "")
    cited = suggestion.evidence if suggestion and origin else []
    # The log is shared, and outlives a restricted table.
    evidence = [each for each in cited if Gate(review).may_quote(each)]
    action = Map(
        mapping, evidence_digest(mapping, review.study), "" if origin == RECORD else origin
    )
    return Ruling(Target(review.accession, "column", column), action, reason, manner, evidence)


def field_key(study: Study, typed: str) -> str:
    """The key of the field that a person named, in any letter case."""
    if typed in study.fields:
        return typed
    wanted = typed.strip().casefold()
    keys = [k for k, f in study.fields.items() if wanted in (k.casefold(), f.name.casefold())]
    if len(keys) != 1:
        choice = listed(keys or study.fields, 40)
        raise NotFoundError(
            f"“{typed}” names no one field of {study.accession}; choose from {choice}"
        )
    return keys[0]


def _check_name(project: Project, column: str) -> None:
    if column in RESERVED_COLUMNS:
        raise CuratorError(f"“{column}” is not a column that can be set")
    if column == "disease_id":
        raise CuratorError(
            "disease_id follows disease. Set disease, to a name or to an id such as MONDO:0005011."
        )
    if not _COLUMN_NAME.fullmatch(column):
        raise CuratorError(f"“{column}” cannot name a column: use a-z, 0-9 and _, from a letter")
    if column in (declared := project.protocol.columns):
        return
    held = coverage.names(project.db)  # a column that is in use stays open to every study
    if column not in held and (meant := near_miss(column, [*declared, *held])):
        raise CuratorError(
            f"There is no column “{column}”. Did you mean {meant}? If it is another variable, "
            "give it a name that is less alike, or declare it in the protocol's [variables]."
        )


def _check_samples(study: Study, values: dict[str, str]) -> None:
    if unknown := values.keys() - set(study.samples):
        raise NotFoundError(f"{study.accession} has no sample {listed(sorted(unknown))}")


def _check_unit(mapping: FromField, column: str) -> None:
    if unit_of(column) == "days" and mapping.unit is None:
        raise CuratorError(f"Say whether “{mapping.key}” is in days, weeks, months or years")
