"""Outcomes that point the wrong way, or that follow the centre rather than the patient."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from curator.model.columns import endpoint_name, is_missing, time_and_status, variable
from curator.model.mapping import apply
from curator.model.review import Review, StudyColumn
from curator.qualify.audit.statistics import Problem, Series, association, per_patient, ranks

_SURE = 2.5  # standard errors
_BATCH = re.compile(
    r"cent(?:re|er)|hospital|institut|clinic\b|batch|cohort|series|country|(?:^|\b(?:study|trial).)site$"
    r"|^source$|^study$|^lab(?:oratory)?$|scan.?date",
    re.IGNORECASE,
)


def inversions(review: Review) -> Iterator[Problem]:
    for name, column in review.columns.items():
        if name != "response" and variable(name).kind != "event":
            continue
        own = per_patient(review, name)
        weight, reason = _against_the_data(review, name, own)
        if len(own) >= 20 and len(set(own.values())) == 1:
            yield Problem(f"{name} is the same for every patient", [name], [])
        elif weight > _SURE:
            yield Problem(f"{name} looks inverted: {reason}", [name], [])
        elif weight > -_SURE and _against_the_suggestion(review, column):
            yield Problem(
                f"{name} looks inverted: it is the opposite of what the study says", [name], []
            )


def _against_the_suggestion(review: Review, column: StudyColumn) -> bool:
    suggestion = column.suggestion
    if not (suggestion and suggestion.mapping and suggestion.confidence == "high"):
        return False
    suggested = apply(suggestion.mapping, review.study, column.name)
    same = [a == b for a, b in zip(column.cells, suggested, strict=True) if a and b]
    return sum(same) < len(same) / 10


def _against_the_data(review: Review, name: str, own: Series) -> tuple[float, str]:
    """How far the data speak against a column, in standard errors, and what says most."""
    # Each witness is a column that normally rises (1) or falls (-1) with this one.
    witnesses = {
        "response": {
            "rfs_event": (-1, "responders relapse more often than the others"),
            "os_event": (-1, "responders die more often than the others"),
        },
        "os_event": {"rfs_event": (1, "those who relapsed die less often than the others")},
        "rfs_event": {"os_event": (1, "those who died had relapsed less often than the others")},
    }.get(name, {})
    if name != "response":
        days, _ = time_and_status(endpoint_name(name))
        witnesses[days] = (-1, "events come later than the end of the others' follow-up")
        witnesses["stage"] = (1, "events are rarer at higher stages")
    against = {
        reason: -direction * association(own, ranks(per_patient(review, witness)))
        for witness, (direction, reason) in witnesses.items()
    }
    weights = [weight for weight in against.values() if weight]
    return sum(weights) / math.sqrt(len(weights) or 1), max(against, key=against.__getitem__)


def confounding(review: Review) -> Iterator[Problem]:
    fields = [
        field
        for field in review.study.with_role("platform", "characteristic", "table", "other")
        if len(field.values) > 1
        and (field.role == "platform" or _BATCH.search(field.name.replace("_", " ")))
    ]
    for name in ("response", "rfs_event", "os_event") if fields else ():
        outcomes = per_patient(review, name)
        for field in fields:
            cells = field.cells()
            placed = [
                (cells[i], value) for i, value in outcomes.items() if not is_missing(cells[i])
            ]
            if contrast := _contrast(placed):
                yield Problem(f"{name} is confounded with “{field.key}”: {contrast}", [name], [])


def _contrast(placed: list[tuple[str, float]]) -> str:
    """The two groups furthest apart, if the groups differ at P < 0.001 and by 20 points."""
    sizes = {group: n for group, n in Counter(group for group, _ in placed).items() if n >= 10}
    ones = Counter(group for group, value in placed if value and group in sizes)
    if len(sizes) < 2 or not 0 < (overall := ones.total() / sum(sizes.values())) < 1:
        return ""
    rates = {group: ones[group] / n for group, n in sizes.items()}
    chi_square = sum(n * (rates[g] - overall) ** 2 for g, n in sizes.items()) / (
        overall * (1 - overall)
    )
    spread = 2 / (9 * (len(sizes) - 1))  # Wilson and Hilferty's normal approximation
    z = ((chi_square / (len(sizes) - 1)) ** (1 / 3) - 1 + spread) / math.sqrt(spread)
    low, *_, high = sorted(rates, key=rates.__getitem__)
    if z < 3.09 or rates[high] - rates[low] < 0.2:
        return ""
    return " and ".join(f"{ones[group]} of {sizes[group]} in {group}" for group in (high, low))
