"""The steps that go through a study's columns. A column's role gives its step."""

from collections import Counter
from functools import partial

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from curator.model.cohort import Judged
from curator.model.columns import (
    ENDPOINT_GROUPS,
    Role,
    Variable,
    columns_in,
    endpoint_columns,
    endpoint_name,
    variable,
)
from curator.model.coverage import unread_texts
from curator.model.curation.decision import Map
from curator.model.curation.suggestion import RECORD, Evidence, Suggestion
from curator.model.mapping import Constant, FromField, Mapping, apply, describe, keys_read, walk
from curator.model.review import Review, StudyColumn
from curator.model.text import counted, listed
from curator.project import Project
from curator.project.highlights import telling_spans
from curator.tui.dialogs.basic import Reader
from curator.tui.study.evidence import cited_fields, clipped, marked, quotations, side_by_side
from curator.tui.study.steps.checks import sides
from curator.tui.study.steps.item import AS_NOW, Item, Option
from curator.tui.study.values import Values, meaning, reads_text, timed_pair
from curator.tui.widgets.style import (
    GOOD,
    HEADING,
    OPEN,
    QUIET,
    beside,
    grid,
    nothing,
    one_line,
    sentence,
    spaced,
    table,
    words,
)

STEP_OF_ROLE: dict[Role, str] = {
    "identity": "Patients",
    "diagnosis": "Disease",
    "treatment": "Treatment",
    "outcome": "Outcome",
    "covariate": "Covariates",
}
_MOST_READINGS = 30
_MOST_READ = 3  # fields whose readings still fit in a table
_LONG_TEXT = 60  # regimens that are written out at this length are wrapped, not cut
_EXAMPLES = 4  # of a time or an identifier


def step_of(project: Project, column: str) -> str:
    return STEP_OF_ROLE[variable(column, project.protocol.columns).role]


def column_items(project: Project, review: Review, step: str) -> list[Item]:
    """The step's columns that the study has, and those whose absence is worth seeing."""
    protocol = project.protocol
    declared = protocol.columns
    shown = {
        *review.columns,
        *(name for column in review.columns for name in timed_pair(column) or ()),
        *columns_in("identity"),
        *protocol.variables,
        *(criterion.column for criterion in protocol.criteria if criterion.column in declared),
        *(
            name
            for group in ENDPOINT_GROUPS.values()
            for name in group[:2]
            if first_of_endpoint(review, review.best) not in review.columns
        ),
    }
    ordered = [name for name in dict.fromkeys([*declared, *sorted(shown)]) if name in shown]
    here = [name for name in ordered if STEP_OF_ROLE[variable(name, declared).role] == step]
    first = columns_in(next(role for role in STEP_OF_ROLE if STEP_OF_ROLE[role] == step))[0]
    if first not in here and (not here or step in ("Treatment", "Outcome")):
        here.insert(0, first)
    riding = {rider.name for name in here for rider in _riders(review, name)}
    return [_item(project, Values(project, review, name)) for name in here if name not in riding]


def _riders(review: Review, time: str) -> list[StudyColumn]:
    """An endpoint's kind and start, which are shown and confirmed with its time.

    One that needs attention has a line of its own.
    """
    names = next((group[2:] for group in ENDPOINT_GROUPS.values() if group[0] == time), ())
    host, found = review.columns.get(time), filter(None, map(review.columns.get, names))
    if not (host and host.mapping):
        return []
    return [
        c
        for c in found
        if c.state in (host.state, "confirmed") and c.mapping and not _is_outside(c)
    ]


def _is_outside(column: StudyColumn) -> bool:
    origin = column.suggestion.origin if column.suggestion else RECORD
    return column.state == "suggested" and origin != RECORD


def is_spare(review: Review, column: StudyColumn) -> bool:
    """Whether a related study lends the column, and no cohort that may qualify rests on it."""
    origins = column.suggestion.origin.split(", ") if column.suggestion else []
    is_lent = not {o.other(review.accession) for o in review.overlaps}.isdisjoint(origins)
    needed = (name for c in (review.best, *review.passing_cohorts) for name in c.awaiting)
    return _is_outside(column) and is_lent and column.name not in needed


def first_of_endpoint(review: Review, judged: Judged) -> str:
    """The first column of the cohort's endpoint or, if it has none, of one that the study has."""
    endpoints = [judged.endpoint] if judged.endpoint else review.endpoints
    firsts = [endpoint_columns(endpoint, review.columns)[0] for endpoint in endpoints]
    return next((name for name in firsts if name in review.columns), firsts[0])


def _item(project: Project, values: Values) -> Item:
    review, name, defined = values.review, values.column, values.variable
    column = review.columns.get(name)
    if column is None:
        advice = nothing(
            f"Nothing in the record seems to give {defined.label}. P fetches the paper, t takes "
            "a value from it, A attaches a table, and f reads one of the study's fields."
        )
        keys = _keys(defined)
        return Item("absent", defined.label, "not stated", lambda: advice, keys=keys, column=name)
    suggestion = column.suggestion or Suggestion(name, None, "low", "")
    options = [
        Option(
            option.label + _from(option.origin, option.label),
            AS_NOW
            if option.mapping == column.mapping
            else values.gist(values.under(option.mapping)),
            partial(project.choose, review, name, number),
        )
        for number, option in enumerate(suggestion.options, 1)
    ]
    summary, remark, question = values.gist(column.cells), str(column.state), ""
    state, riders = column.state, _riders(review, name)
    if told := [
        value
        for rider in riders
        for value in sorted({*rider.cells} - {"", endpoint_name(name)})[:2]
    ]:
        summary = f"{', '.join(told)}: {summary}"
    if state == "conflict":
        target = next(t for t in review.conflicts if t.subject.partition(":")[0] == name)
        summary, question = "curators disagree", "Whose decision should stand?"
        options = sides(project, review, target)
    elif column.broken:
        state, summary = "question", "needs correcting"
        question = f"This was confirmed, but now {column.broken}. Correct it."
    elif state == "question":
        summary, question, remark = "needs an answer", suggestion.reason, ""
    elif state == "suggested":
        remark = suggestion.confidence
    elif state == "stale" and column.changes:
        summary = f"{counted(len(column.changes), 'sample')} changed; {summary}"
    cited = [e.field for e in suggestion.evidence if e.field and not e.accession]
    return Item(
        state,
        defined.label,
        summary,
        partial(_detail, project, values, column),
        remark,
        keys_read(column.mapping) if column.mapping else list(dict.fromkeys(cited)),
        question,
        options,
        _keys(defined, column),
        groups=_in_doubt(column),
        column=name,
        awaiting=[c.name for c in (column, *riders) if c.state in ("suggested", "stale")],
        is_outside=_is_outside(column),
        is_spare=is_spare(review, column),
    )


def _in_doubt(column: StudyColumn) -> list[list[str]]:
    """The samples that have changed since a column was confirmed, or that its suggestion doubts."""
    if column.changes:
        return [[change.sample for change in column.changes]]
    return column.suggestion.groups if column.suggestion and not column.decision else []


def _from(origin: str, label: str) -> str:
    return "" if origin == RECORD or origin in label else f" (from {origin})"


def _keys(defined: Variable, column: StudyColumn | None = None) -> list[tuple[str, str]]:
    """The corrections that are worth a hint. All of them are listed by `e`."""
    mapping = column.mapping if column else None
    read = mapping is not None and reads_text(mapping)
    has_gaps = bool(column and mapping and 4 * column.cells.count("") > len(column.cells))
    is_patient = defined == variable("patient")
    offered = [
        ("f", "field", True),
        ("F", "fill gaps", has_gaps and defined.role in ("treatment", "outcome")),
        ("d", "flip", mapping is not None and len(defined.choices) == 2),
        ("u", "unit", read and defined.unit is not None),
        ("D", "dates", defined.unit == "days"),
        ("K", "kind", any(defined == variable(group[0]) for group in ENDPOINT_GROUPS.values())),
        ("v", "values", read and not defined.unit),
        ("p", "part", is_patient and isinstance(mapping, FromField)),
        ("t", "type", not is_patient),
        ("=", "one per sample", is_patient),
        ("0", "not stated", True),
        ("A", "attach", mapping is None and not is_patient),
        ("y", "why", True),
        ("e", "more", True),
    ]
    return [(key, label) for key, label, applies in offered if applies]


def _evidence(column: StudyColumn) -> list[Evidence]:
    """The evidence that came with the mapping or, if none did, the words that it quotes."""
    source = column.decision or column.suggestion
    if source and source.evidence:
        return source.evidence
    parts = walk(column.mapping) if column.mapping else ()
    return [Evidence(m.quote, passage="text") for m in parts if isinstance(m, Constant) and m.quote]


def _detail(project: Project, values: Values, column: StudyColumn) -> RenderableType:
    study, evidence, mapping = values.review.study, _evidence(column), column.mapping
    telling = partial(telling_spans, project, values.review, column.name)
    quoted = list(quotations(study, evidence, telling))
    groups = _in_doubt(column)
    cited = list(dict.fromkeys(e.field for e in evidence if e.field and not e.accession))
    doubted = side_by_side(study, groups, cited) if groups else None
    if mapping is None or column.state == "conflict":
        return spaced(doubted or (cited_fields(study, evidence) if cited else None), *quoted)
    grounds = Group(*_grounds(values, column))
    if column.changes:
        return spaced(grounds, _changes(values.review, column))
    read = keys_read(mapping)
    others = [e for e in evidence if e.field and (e.accession or e.field not in read)]
    riders = [
        words(f"{variable(rider.name).label}: {rider.suggestion.reason}", QUIET)
        for rider in _riders(values.review, column.name)
        if rider.suggestion and not rider.decision
    ]
    if column.suggestion and column.suggestion.groups:  # these fields make sense only side by side
        others = []
    rest = [doubted or (cited_fields(study, others) if others else None), *riders, *quoted]
    if isinstance(mapping, Constant) and not column.overrides:
        return spaced(grounds, cited_fields(study, evidence) if read else None, *rest)
    chart = values.chart(column.cells)
    if not read or len(read) > _MOST_READ:
        return spaced(grounds, chart, *rest)
    readings = _readings(values, mapping)
    if values.variable.role == "treatment":  # regimens need the whole width
        return spaced(grounds, readings, *rest)
    if read[1:] and values.variable.unit:  # so do the fields of a time that is read from several
        return spaced(beside(grounds, chart), readings, *rest)
    return spaced(beside(spaced(grounds, readings), chart), *rest)


def _changes(review: Review, column: StudyColumn) -> RenderableType:
    """The samples of a stale column that have changed, with those that changed alike in one row."""
    rows: list[list[str | Text]] = [
        [
            f"{len(samples):,}",
            meaning(column.name, move[0]) if move else "",
            one_line(f"→ {meaning(column.name, move[1]) if move else 'removed'}", OPEN),
            listed(samples, 3),
        ]
        for move, samples in review.changes_in(column)[:_MOST_READINGS]
    ]
    return table(["", "as confirmed", "→ now", "samples"], rows)


def _readings(values: Values, mapping: Mapping) -> RenderableType:
    """The commonest texts of the fields that are read, each with the value that it gives."""
    study, defined = values.review.study, values.variable
    keys = [key for key in keys_read(mapping) if key in study.fields]
    given = apply(mapping, study, values.column)
    tally = Counter(zip(*(study.fields[key].cells() for key in keys), given, strict=True))
    is_measure = defined.unit or defined.kind == "identifier"
    common = [pair for pair in tally.most_common(_MOST_READINGS) if pair[0][-1] or not is_measure]
    digits = len(f"{max(tally.values(), default=0):,}")
    unit = Text(
        f" {mapping.unit}" if isinstance(mapping, FromField) and mapping.unit else "", QUIET
    )
    pattern = mapping.pattern if isinstance(mapping, FromField) else ""
    rows = [
        [
            *([] if is_measure else [Text(f"{count:>{digits},}", QUIET)]),
            *(
                marked(text or "·", pattern) + (unit if text[-1:].isdigit() else "")
                for text in texts
            ),
            one_line(f"→ {meaning(values.column, value)}", "" if value else QUIET),
        ]
        for (*texts, value), count in common[: _EXAMPLES if is_measure else None]
    ]
    header = [*([] if is_measure else [""]), *keys, f"→ {values.column}"]
    left = 0 if is_measure else len(tally) - len(rows)
    more = [nothing(f"{left:,} more are listed by v.")] if left else []
    if defined.role == "treatment" and any(len(row[1]) > _LONG_TEXT for row in rows):
        return Group(
            grid([count, Text(" ", no_wrap=False).join(rest)] for count, *rest in rows), *more
        )
    return Group(table(header, rows), *more)


def _grounds(values: Values, column: StudyColumn) -> list[Text]:
    """Who confirmed the column or why it is suggested, and what a curator should know of it."""
    said = []
    if column.state == "stale" and not column.broken:
        said.append(
            words(f"{sentence(column.stale_because)} Enter confirms it again.", f"bold {OPEN}")
        )
    if made := column.decision:
        origin = (
            f", from {made.action.origin}"
            if isinstance(made.action, Map) and made.action.origin
            else ""
        )
        because = f": {made.reason}" if made.reason else "."
        text = f"Confirmed by {made.decider} on {made.time[:10]}{origin}{because}"
        said.append(words(text, GOOD if column.confirmed else QUIET))
    elif suggestion := column.suggestion:
        if suggestion.origin != RECORD:
            said.append(words(f"This suggestion is from {suggestion.origin}.", f"bold {OPEN}"))
        said.append(words(clipped(suggestion.reason, 600)))
    unread = Counter(unread_texts(values.review, column, values.variable).values())
    unread.update(column.suggestion.unread if column.suggestion and not column.decision else ())
    if texts := listed((f"“{clipped(text, 30)}”" for text, _ in unread.most_common()), 4):
        said.append(words(f"Left empty: {texts}. Press v to say what they mean.", OPEN))
    if column.overrides:
        said.append(words(f"{counted(len(column.overrides), 'cell')} set by hand.", QUIET))
    if column.restricted:
        said.append(words("The values are from a restricted table.", QUIET))
    return said


def why(project: Project, review: Review, column: str) -> Reader:
    """How a column is read, exactly, and what became of each field that was considered."""
    found = review.columns.get(column)
    parts: list[RenderableType] = []
    if found and found.mapping:
        parts += [Text("It is read as", HEADING), words(describe(found.mapping)), ""]
    considered = project.why(review, column)
    for each in considered:
        source = ", ".join(each.fields) or "the study's text"
        parts.append(words(source, "bold") + words(f"  rule {each.rule}" * bool(each.rule), QUIET))
        said = [
            words(clipped(text, 400), tone)
            for text, tone in ((each.why, ""), (each.reading, QUIET))
            if text
        ]
        parts.append(Padding(Group(*said), (0, 0, 0, 2)))
    if not considered:
        parts.append(nothing("No field or sentence looked like it."))
    return Reader(f"What was considered for {column}", *parts)
