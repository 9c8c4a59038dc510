"""A study's columns: decisions where there are any, else suggestions."""

from collections.abc import Iterable
from itertools import combinations

from msgspec import structs

from curator.model.columns import MAPPED_COLUMNS, status_of
from curator.model.curation.decision import (
    Decision,
    Define,
    JudgeOverlap,
    Map,
    Override,
    Screen,
    Target,
    in_force,
)
from curator.model.curation.edits import misfit
from curator.model.curation.suggestion import Suggestion
from curator.model.mapping import apply, evidence_digest
from curator.model.restricted.gate import Gate
from curator.model.review import ColumnState, Review, StudyColumn
from curator.model.study import Study
from curator.qualify import disease_id
from curator.qualify.timing import following, with_events_marked


def resolve(study: Study, suggestions: Iterable[Suggestion], log: list[Decision]) -> Review:
    """A review that has columns and decisions, but no cohorts yet."""
    decisions, conflicts = {}, {}
    for target, sides in matters(log).items():
        if len(sides) == 1:
            decisions[target] = sides[0]
        elif _agree(sides, study):
            decisions[target] = min(sides, key=lambda d: (_is_stale(d, study), d.manner == "bulk"))
        else:
            conflicts[target] = sides
    review = Review(study, {}, [], decisions, conflicts, log)
    return structs.replace(review, columns=columns_of(review, suggestions, {}))


def matters(log: list[Decision]) -> dict[Target, list[Decision]]:
    """The decisions in force, by what they decide.

    Two copies of a restricted table can give one selection two ids. If curators made different
    cohorts of it, those are two sides of one matter.
    """
    found = in_force(log)
    defined = [
        (target, sides[0].action.cohort)
        for target, sides in found.items()
        if isinstance(sides[0].action, Define) and not sides[0].is_stand_in
    ]
    for (target, one), (twin, another) in combinations(defined, 2):
        is_alike = (one.endpoint, one.keep_missing) == (another.endpoint, another.keep_missing)
        if one.selects(another.where) and not is_alike and found.keys() >= {target, twin}:
            found[target] += found.pop(twin)
    return found


def columns_of(
    review: Review, suggestions: Iterable[Suggestion], recalled: dict[str, str]
) -> dict[str, StudyColumn]:
    """A study's columns. `recalled` names, by column, a lender that has changed its values."""
    study, decisions, conflicts = review.study, review.decisions, review.conflicts
    suggested = {suggestion.column: suggestion for suggestion in suggestions}
    for name, found in suggested.items():
        if found.mapping and (presumed := suggested.get(status_of(name))):
            marked = with_events_marked(found.mapping, presumed.mapping, study)
            suggested[name] = structs.replace(found, mapping=marked)
    decided = {t.subject: d for t, d in decisions.items() if t.topic == "column"}
    disputed = {t.subject.partition(":")[0] for t in conflicts if t.topic in ("column", "cell")}
    overrides = overrides_in(decisions.values())
    names = {*suggested, *decided, *disputed, *overrides}
    # A curator of an older store may have added a column of this name, and that one stands.
    own = decided.get(disease_id.NAME)
    is_own = (own and own.manner == "set") or disease_id.NAME in overrides
    if not is_own:
        names.discard(disease_id.NAME)
    columns = {
        name: StudyColumn(name, "conflict", [""] * len(study.samples), None, suggested.get(name))
        if name in disputed
        else _column(
            study,
            name,
            suggested.get(name),
            decided.get(name),
            overrides.get(name, {}),
            recalled.get(name, ""),
        )
        for name in sorted(names)
    }
    if not is_own and "disease" in columns and (ids := disease_id.ids_of(columns["disease"])):
        columns[ids.name] = ids
    columns = {name: columns[name] for name in MAPPED_COLUMNS if name in columns} | columns
    for name, time in columns.items():
        if status := columns.get(status_of(name)):
            columns[name] = following(time, status, study)
    closed = Gate(structs.replace(review, columns=columns)).columns
    return columns | {name: structs.replace(columns[name], restricted=True) for name in closed}


def overrides_in(decisions: Iterable[Decision]) -> dict[str, dict[str, str]]:
    """The cells that these decisions set, by column and sample."""
    overrides: dict[str, dict[str, str]] = {}
    for decision in decisions:
        if isinstance(decision.action, Override):
            column, _, sample = decision.target.subject.partition(":")
            overrides.setdefault(column, {})[sample] = decision.action.value
    return overrides


def _overridden(cells: list[str], study: Study, overrides: dict[str, str]) -> list[str]:
    return [*map(overrides.get, study.samples, cells)] if overrides else cells


def _column(
    study: Study,
    name: str,
    suggestion: Suggestion | None,
    decision: Decision | None,
    overrides: dict[str, str],
    recalled_by: str,
) -> StudyColumn:
    mapping = suggestion.mapping if suggestion else None
    state: ColumnState = "suggested" if mapping else "question" if suggestion else "confirmed"
    broken = because = ""
    if decision and isinstance(decision.action, Map) and decision.is_stand_in:
        state, mapping = "stale", decision.action.mapping
        because = broken = f"{decision.decider} read it from a restricted table that is not here"
    elif decision and isinstance(decision.action, Map):
        if recalled_by:
            because = f"{recalled_by}, which lent its values, has changed them"
        elif _is_stale(decision, study):
            because = "the fields or the text that it reads have changed"
        state = "stale" if because else "confirmed"
        # An accepted suggestion that is stale gives way to today's; a curator's own mapping never.
        if state == "confirmed" or decision.manner == "set" or mapping is None:
            mapping = decision.action.mapping
            if state == "stale":
                broken = (
                    f"{recalled_by} no longer has these values"
                    if recalled_by
                    else misfit(mapping, study)
                )
    cells = apply(mapping, study, name) if mapping else [""] * len(study.samples)
    cells = _overridden(cells, study, overrides)
    return StudyColumn(
        name, state, cells, mapping, suggestion, decision, overrides, False, broken, because
    )


def _is_stale(decision: Decision, study: Study) -> bool:
    action = decision.action
    return isinstance(action, Map) and action.digest != evidence_digest(action.mapping, study)


def _agree(decisions: list[Decision], study: Study) -> bool:
    first, *others = (meaning(decision, study) for decision in decisions)
    return all(other == first for other in others)


def meaning(decision: Decision, study: Study, overrides: dict[str, str] | None = None) -> object:
    """What a decision comes to. Two mappings that give the same values agree."""
    if isinstance(decision.action, JudgeOverlap):
        return decision.action.same, decision.action.keep
    if isinstance(decision.action, Screen):
        return decision.action.include  # whatever the reason
    if not isinstance(decision.action, Map):
        return decision.action
    cells = apply(decision.action.mapping, study, decision.target.subject)
    cells = _overridden(cells, study, overrides or {})
    if decision.target.subject != "patient":
        return cells
    # Patients' labels are arbitrary: only the grouping counts.
    first_sample: dict[str, str] = {"": ""}
    return [first_sample.setdefault(c, s) for c, s in zip(cells, study.samples, strict=True)]
