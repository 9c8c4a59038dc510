"""Numbers that recur in sample names whose other parts mean nothing to the vocabulary."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from curator.model.mapping import FromField
from curator.model.suggestion import Confidence
from curator.suggest.facts import Fact
from curator.suggest.stems import OTHER_PEOPLE, Stem, groups_of, parts_of

_BARE_NUMBER = r"(\d+)"
# As in K05-12b; in K12_LN; in "RNA of K12"; and in BM12 beside PB12.
_IDENTIFIERS = (
    r"^(.*?\d+)(?:[-_. ]?[a-z]{1,2}\d?|[-_.]\d)?$",
    r"^(\D*\d+)",
    r"(?<![a-z-])(?!rep)([a-z][a-z-]*\d+)",
    _BARE_NUMBER,
)
_MOST_SAMPLES = 16  # of a patient; plates, batches and years have more
_FEWEST_PATIENTS, _FEWEST_PAIRS, _FEWEST_AGES, _MOST_MARKS = 8, 3, 8, 12


def recurring_stem(fact: Fact, ages: Sequence[str]) -> Stem | None:
    """Of low confidence unless equal ages, or numbers too scattered to coincide, bear it out."""
    if OTHER_PEOPLE & {*fact.wording.split()}:
        return None
    found = {}
    for pattern in _IDENTIFIERS:
        ids, is_bare = parts_of(fact.cells, pattern), pattern == _BARE_NUMBER
        confidence = _confidence(fact, ids, ages) if all(ids) else None
        # "LumA 1" and "Basal 1" are counted apart, but then rarely up to the same number.
        is_apart = is_bare and confidence == "low" and len(groups_of(ids)) < len({*ids})
        if confidence and not is_apart:
            stem = Stem(FromField(fact.field.key, pattern), confidence)
            found[confidence == "low", is_bare, len({*ids})] = stem
    return found[min(found)] if found else None


def _confidence(fact: Fact, ids: list[str], ages: Sequence[str]) -> Confidence | None:
    groups = [rows for rows in groups_of(ids) if len({fact.cells[row] for row in rows}) > 1]
    if not groups or len({*ids}) < _FEWEST_PATIENTS or max(map(len, groups)) > _MOST_SAMPLES:
        return None
    stated = [found for rows in groups if len(found := [ages[r] for r in rows if ages[r]]) > 1]
    if sum(len({*found}) == 1 for found in stated) < 0.9 * len(stated):
        return None
    is_borne_out = len(stated) >= _FEWEST_PAIRS and len({*ages}) > _FEWEST_AGES
    return "medium" if is_borne_out or _is_no_coincidence(fact, ids, len(groups)) else "low"


def _is_no_coincidence(fact: Fact, ids: list[str], groups: int) -> bool:
    """Most numbers recur, with a few marks beside them, though few numbers are in use."""
    marks = {name.replace(each, "", 1) for name, each in zip(fact.cells, ids, strict=True)}
    if len(marks) > min(_MOST_MARKS, groups) or 2 * groups < len({*ids}):
        return False
    numbers = sorted({int(re.sub(r"\D", "", each)[-9:]) for each in ids})
    return median([b - a for a, b in pairwise(numbers)] or [0]) >= 3
