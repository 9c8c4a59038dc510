"""Labels: the values by which a study is filtered and counted, such as a drug or a platform."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from curator.model.columns import (
    BUILT_IN,
    ENDPOINT_GROUPS,
    Variable,
    columns_in,
    endpoint_columns,
    time_and_status,
)
from curator.model.mapping import apply
from curator.model.review import Review
from curator.model.search import ANY, POSSIBLE_PATIENTS, Labels
from curator.search.syntax import FILTERS
from curator.vocabulary.loading import Vocabulary

_Label = tuple[str, str, bool]  # kind, value, and whether it is confirmed
_Finding = tuple[str, str]  # a column and its value, or "outcome" and an endpoint
# Samples of one person agree on these, so they bound the number of people from below.
_PERSONAL = [
    name
    for name in columns_in("outcome", "covariate")
    if BUILT_IN[name].converted and BUILT_IN[name].level != "sample"
]


def filterable(declared: dict[str, Variable]) -> dict[str, Variable]:
    """The columns that are filters by their own names, such as `her2_status:positive`."""
    return {
        name: column
        for name, column in declared.items()
        if name not in FILTERS and column.kind != "identifier"
        if column.values or column.role in ("diagnosis", "covariate") or name not in BUILT_IN
    }


def judged_labels(review: Review) -> Labels:
    """The study's labels of the `JUDGED_KINDS`."""
    found = {("state", str(review.state), False)}
    for verdict in review.best.verdicts:
        said = f"{verdict.criterion}={verdict.counts_as}"
        found.add(("verdict", said, verdict.basis == "confirmed"))
        if verdict.waiver:
            found.add(("waived", verdict.criterion, False))
    return _with_confirmed(found)


def labels_of(
    review: Review, vocabulary: Vocabulary, declared: dict[str, Variable] = BUILT_IN
) -> tuple[Labels, Counter[Labels]]:
    """The study's labels, and how many of its patients have each set of clinical ones."""
    of_study = set(_of_study(review))
    patients = review.cells("patient")
    if not review.patients and (groupings := _groupings(review)):
        patients = groupings[0]
        counts = f"{_distinct(patients)}..{_distinct(groupings[-1])}"
        of_study.add((POSSIBLE_PATIENTS, counts, False))
    by_patient: dict[str, frozenset[_Finding]] = {}
    held = review.columns.keys() & declared
    found = list(_findings(review, filterable({n: declared[n] for n in held})))
    names, rows = [name for name, _ in found], [*zip(*(cells for _, cells in found), strict=True)]
    said = {row: frozenset(compress(zip(names, row, strict=True), row)) for row in set(rows)}
    for patient, row in zip(patients, rows, strict=False):  # no findings give no rows
        if own := said[row]:
            by_patient[patient] = by_patient[patient] | own if patient in by_patient else own
    if not review.study.samples:  # a study known only by its record has no columns to go by
        title = review.study.about.title
        cancers, diseases = vocabulary.cancers.find(title), vocabulary.diseases
        others = [name for name in diseases.find(title) if not diseases.is_neoplasm(name)]
        by_patient[""] = frozenset(
            [("cancer", n) for n in cancers] + [("disease", n) for n in cancers + others]
        )

    labels = {
        finding: _with_confirmed(set(_of_finding(*finding, review, vocabulary)))
        for finding in set().union(*by_patient.values())
    }
    every = judged_labels(review).union(_with_confirmed(of_study), *labels.values())
    groups: Counter[Labels] = Counter()
    for findings, size in Counter(f for p, f in by_patient.items() if p).items():
        groups[frozenset().union(*map(labels.__getitem__, findings))] += size
    if without := len({*patients} - {"", *by_patient}):
        groups[frozenset()] += without
    return every, groups


def _groupings(review: Review) -> list[list[str]]:
    """Each sample's patient by each answer to an open question, with the fewest patients first."""
    if len(groupings := _answers(review, "patient")) == 1:
        # As if all samples with the same personal data were of one person.
        groupings.append(["/".join(row) for row in zip(*map(review.cells, _PERSONAL), strict=True)])
    return sorted(groupings, key=_distinct)


def _distinct(cells: list[str]) -> int:
    return len(set(cells) - {""})


def _findings(review: Review, columns: dict[str, Variable]) -> Iterator[tuple[str, list[str]]]:
    """Each column that filters read, with its value for each sample."""
    for name in review.columns.keys() & {"cancer", "drugs", *columns}:
        cells, column = _agreed(review, name), columns.get(name)
        # A measure or free text has too many values to list.
        is_listed = not column or column.values or column.role == "diagnosis"
        is_listed = is_listed or max(map(len, cells), default=0) < 2
        yield name, cells if is_listed else [cell and ANY for cell in cells]
    if "response" in review.columns:
        yield "outcome", ["response" * known for known in _known(review, "response")]
    for endpoint in ENDPOINT_GROUPS:
        time, status = time_and_status(endpoint)
        if time in review.columns and status in review.columns:
            kinds = _agreed(review, f"{endpoint}_kind")
            said = {kind: f"{endpoint} {kind}" for kind in set(kinds)}
            rows = zip(_known(review, time), _known(review, status), kinds, strict=True)
            yield "outcome", [said[kind] if t and s else "" for t, s, kind in rows]


def _answers(review: Review, name: str) -> list[list[str]]:
    """If a column is an open question, the cells that each answer would give."""
    column = review.columns.get(name)
    if not (column and column.state == "question" and column.suggestion):
        return []
    return [apply(option.mapping, review.study, name) for option in column.suggestion.options]


def _known(review: Review, name: str) -> list[bool]:
    """Whether each sample has a value, even if its unit or direction is an open question."""
    if answers := _answers(review, name):
        return list(map(any, zip(review.cells(name), *answers, strict=True)))
    return list(map(bool, review.cells(name)))


def _agreed(review: Review, name: str) -> list[str]:
    """A column's cells or, while it is an open question, what its answers agree on."""
    if not (answers := _answers(review, name)):
        return review.cells(name)
    rows = list(zip(review.cells(name), *answers, strict=True))
    agreed = {row: row[0] or _shared(row) for row in set(rows)}
    return [agreed[row] for row in rows]


def _shared(cells: tuple[str, ...]) -> str:
    stated = [set(cell.split("+")) for cell in cells if cell]
    return "+".join(sorted(set.intersection(*stated))) if stated else ""


def _with_confirmed(found: set[_Label]) -> Labels:
    """A confirmed label is held twice, the second time under the kind "confirmed KIND"."""
    confirmed = {(f"confirmed {kind}", value) for kind, value, sure in found if sure}
    return frozenset({(kind, value) for kind, value, _ in found} | confirmed)


def _of_finding(name: str, cell: str, review: Review, vocabulary: Vocabulary) -> Iterator[_Label]:
    read = endpoint_columns(cell.split()[0], ()) if name == "outcome" else (name,)
    sure = all(each in review.columns and review.columns[each].confirmed for each in read)
    match name:
        case "cancer":
            yield from ((name, each, sure) for each in vocabulary.cancers.lineage(cell.lower()))
        case "drugs":
            for drug in cell.split("+"):
                classes = vocabulary.drugs.classes_of(drug)
                yield from (("drug", each, sure) for each in (drug, *classes))
            if "+" in cell:
                yield "regimen", cell, sure
        case "outcome":
            kinds = cell.split() + ["survival"] * (cell != "response")
            yield from ((name, kind, sure) for kind in kinds)
        case _:
            yield name, cell.lower(), sure


def _of_study(review: Review) -> Iterator[_Label]:
    study, about = review.study, review.study.about
    screened = any(target.topic == "study" for target in review.decisions)
    facts: dict[str, list[str]] = {
        "archive": [study.archive],
        "platform": study.platforms,
        "organism": [organism.lower() for organism in about.organisms],
        "type": [kind.lower() for kind in about.types],
        "date": [about.released[:10]],
        "year": [about.released[:4]],
        "flagged": ["yes" * review.flagged],
        "included": ["yes" * (screened and not review.exclusion)],
        "assigned": [curator.lower() for curator in review.assignees],
    }
    yield from ((kind, value, False) for kind, values in facts.items() for value in values if value)
    patient = review.columns.get("patient")
    if review.stated_patients or (patient and patient.confirmed):
        yield "confirmed patients", "yes", False
