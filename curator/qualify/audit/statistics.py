"""What the audit's checks share: the form of a problem, and a little statistics."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from curator.model.review import Review
from curator.model.text import is_number


class Problem(NamedTuple):
    """What a check reports. The audit gives it an id, which makes it a `Finding`."""

    message: str
    columns: list[str]
    samples: list[str]


Series = Mapping[int, float]  # by the sample's position; those without a value are absent


def people(review: Review) -> dict[str, list[int]]:
    """The positions of each patient's samples. A sample with no patient is one of its own."""
    groups: dict[str, list[int]] = {}
    for i, (patient, sample) in enumerate(
        zip(review.cells("patient"), review.study.samples, strict=True)
    ):
        groups.setdefault(patient or sample, []).append(i)
    return groups


def numbers(review: Review, column: str) -> dict[int, float]:
    cells = review.cells(column)
    parsed = {cell: float(cell) for cell in set(cells) if is_number(cell)}
    return {i: parsed[cell] for i, cell in enumerate(cells) if cell in parsed}


def per_patient(review: Review, column: str) -> dict[int, float]:
    """A column's numbers for each patient's first sample alone, so that repeats add no weight."""
    values = numbers(review, column)
    labels = review.cells("patient")
    first = {labels[i] or i: i for i in reversed(values)}
    return {i: values[i] for i in sorted(first.values())}


def ranks(values: Series) -> dict[int, float]:
    rank, below = {}, 0
    for value, count in sorted(Counter(values.values()).items()):
        rank[value] = below + count / 2
        below += count
    return {i: rank[value] for i, value in values.items()}


def association(xs: Series, ys: Series, shift: int = 0) -> float:
    """The correlation of xs[i] with ys[i + shift], in standard errors from none."""
    n = sum_x = sum_y = sum_xx = sum_yy = sum_xy = 0.0
    for i, x in xs.items():
        if (y := ys.get(i + shift)) is not None:
            n += 1.0
            sum_x += x
            sum_y += y
            sum_xx += x * x
            sum_yy += y * y
            sum_xy += x * y
    spreads = (n * sum_xx - sum_x * sum_x) * (n * sum_yy - sum_y * sum_y)
    return (n * sum_xy - sum_x * sum_y) * math.sqrt((n - 1) / spreads) if spreads > 0 else 0.0
