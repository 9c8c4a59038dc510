"""The same patients under new accessions, told by their identifiers or their clinical values.

Either kind of match also happens by chance, so each is weighed against what chance would give.
"""

import math
import re
from collections.abc import Iterator
from itertools import chain, product
from string import ascii_lowercase
from typing import TypeVar

from curator.model.columns import BUILT_IN, columns_in
from curator.model.text import counted
from curator.qualify.overlap.fingerprints import SAME
from curator.qualify.overlap.profiles import TIMES, YEARS_APART, rounding_of
from curator.qualify.overlap.traits import IDENTIFIER, Samples, Traits

Key = TypeVar("Key")
Pairs = set[tuple[str, str]]
Match = tuple[Pairs, str]  # with its evidence

FEWEST_PAIRS = 5
_CALENDAR_ERROR = 0.003  # as when a month is taken for 30.4 or 30.5 days, or a year for 365
_NUMBERING = re.compile(r"[a-z]?|pt|pat|patient|case|sample|subject|donor|tumou?r|rep|id|no|nr")
# The columns of few values in which two records of one patient must agree. A column that is not
# converted may hold other wordings of one value, so a difference there says nothing.
_CATEGORIES = [
    name
    for name in columns_in("covariate", "outcome")
    if BUILT_IN[name].converted and BUILT_IN[name].kind != "duration" and name != "rfs_kind"
]


def matched(left: dict[Key, list[str]], right: dict[Key, list[str]]) -> Pairs:
    return {(a, b) for key in left.keys() & right.keys() for a in left[key] for b in right[key]}


def by_identifiers(a: Traits, b: Traits) -> Match | None:
    """Pair samples by their identifiers. Each family, such as M157 and M196, is judged alone."""
    left, right = a.identifiers, b.identifiers
    families: dict[str, list[str]] = {}
    for word in sorted(left.keys() & right.keys()):
        families.setdefault(_family(word), []).append(word)
    if max(map(len, families.values()), default=0) < FEWEST_PAIRS:
        return None
    ages = a.by_sample("age_years"), b.by_sample("age_years")
    found = {
        prefix: {(x, y) for word in words for x in left[word] for y in right[word]}
        for prefix, words in families.items()
    }
    cancers = [set(side.review.cells("cancer")) - {""} for side in (a, b)]
    comparable = not all(cancers) or not cancers[0].isdisjoint(cancers[1])
    believed = [
        prefix
        for prefix, pairs in found.items()
        if len(families[prefix]) >= FEWEST_PAIRS
        and _is_believable(
            _ages_agree(pairs, *ages),
            comparable and _beats_numbering(prefix, families[prefix], a, b),
        )
    ]
    if not believed:
        return None
    # Once the studies are known to share patients, a few of another family need only fit in age.
    pairs = {pair for prefix in believed for pair in found[prefix]}
    for prefix in found.keys() - believed:
        fits = {_same_age(pair, *ages) for pair in found[prefix]}
        if prefix and False not in fits and (fits == {True} or not _NUMBERING.fullmatch(prefix)):
            pairs |= found[prefix]
    example = families[believed[0]][0].upper()
    agreeing = " and ages" if _ages_agree(pairs, *ages) else ""
    return (
        pairs,
        f"{counted(len(pairs), 'pair')} with the same identifiers{agreeing}, such as {example}",
    )


def _is_believable(ages_agree: bool | None, beats_numbering: bool) -> bool:
    return beats_numbering if ages_agree is None else ages_agree


def _family(word: str) -> str:
    return word.removesuffix(word.lstrip(ascii_lowercase))


def _number(word: str) -> int:
    return int(IDENTIFIER.findall(word)[0][1])


def _beats_numbering(prefix: str, common: list[str], a: Traits, b: Traits) -> bool:
    """Whether more numbers coincide than if each study had numbered its own patients."""
    if not prefix:
        return False
    numbers = set(map(_number, common))
    if len(prefix) >= 3 and not _NUMBERING.fullmatch(prefix) and min(numbers) >= 1000:
        return True
    left, right = a.numbers[prefix], b.numbers[prefix]
    # By chance, a number is as likely to be in the other study as its neighbours are.
    steps = (-2, -1, 1, 2)
    by_chance = sum(n + step in right for n in left for step in steps) / len(steps)
    return len(numbers) > by_chance + 4 * math.sqrt(by_chance + 1)


def _same_age(pair: tuple[str, str], left: dict[str, str], right: dict[str, str]) -> bool | None:
    a, b = left.get(pair[0]), right.get(pair[1])
    return abs(float(a) - float(b)) <= 1 if a and b else None


def _ages_agree(pairs: Pairs, left: dict[str, str], right: dict[str, str]) -> bool | None:
    """Whether paired samples agree in age; None if the ages are too few or too alike to tell."""
    known = {pair: same for pair in pairs if (same := _same_age(pair, left, right)) is not None}
    if len({int(float(left[a])) // 3 for a, _ in known}) < FEWEST_PAIRS - 1:
        return None if all(known.values()) else False
    return sum(known.values()) >= 0.8 * len(known)


def by_values(a: Traits, b: Traits) -> Match | None:
    """Pair samples by their age and a survival time, in whichever way that was counted."""
    countings = (SAME, *(a.other_countings if b.has_cohort else ()))
    theirs = b.fingerprints.samples()
    ours = {each: a.fingerprints.samples(each) for each in countings}
    equal = {c: sum(len(own[key]) for key in own.keys() & theirs.keys()) for c, own in ours.items()}
    if equal[counting := max(equal, key=equal.__getitem__)] < FEWEST_PAIRS:
        return None
    pairs = _without_conflict(matched(ours[counting], theirs), a, b)
    patients = a.by_sample("patient")
    if len({patients.get(x, x) for x, _ in pairs}) < FEWEST_PAIRS:
        return None
    all_pairs = len(a.study.samples) * len(b.study.samples)
    chance = all_pairs * _chance_equal(a, b, "age_years", whole=True)
    chance *= sum(_chance_equal(a, b, time, whole=True) for time in TIMES)
    for column in _CATEGORIES:
        both_stated = len(a.by_sample(column)) * len(b.by_sample(column)) / all_pairs
        chance *= 1 - both_stated + _chance_equal(a, b, column)
    if len(pairs) < (10 if counting == SAME else 30) * chance:  # the best of many needs more
        return None
    exact = len(pairs)
    for time, years in product(TIMES, (0, 1, -1)):
        more, *by_chance = _nearly_equal(a, b, pairs, time, counting[0], (years, *YEARS_APART))
        expected = sum(map(len, by_chance)) / len(by_chance)
        # The studies are known to share patients, so less proof will do.
        if len(more) > expected + 3 * math.sqrt(expected + 0.4):
            pairs |= set(chain(*more))
            chance += expected
    same = "the same" if counting == SAME and len(pairs) == exact else "nearly the same"
    return pairs, (
        f"{counted(len(pairs), 'pair')} with {same} age and survival time and no value in "
        f"conflict, where chance would give {chance:.1f}"
    )


def _without_conflict(pairs: Pairs, a: Traits, b: Traits) -> Pairs:
    for column in _CATEGORIES:
        left, right = a.by_sample(column), b.by_sample(column)
        pairs = {(x, y) for x, y in pairs if x not in left or right.get(y, left[x]) == left[x]}
    return pairs


def _nearly_equal(
    a: Traits, b: Traits, paired: Pairs, time: str, factor: float, years_apart: tuple[int, ...]
) -> Iterator[list[Pairs]]:
    """For each difference in age, the other patients whose times differ by no more than rounding.

    Studies that round ages or times differently agree exactly on only some of their shared
    patients. Each patient is paired once, with the nearest in time.
    """
    left = _timed(a, time, {x for x, _ in paired})
    right = _timed(b, time, {y for _, y in paired})
    slack = 1 + max(rounding_of([*map(float, side.counts(time, False))]) for side in (a, b))
    for years in years_apart:
        near = {
            (x[0], y[0]): (gap, x, y)
            for age, own in left.items()
            for (days, x), (theirs, y) in product(own, right.get(age + years, ()))
            if (gap := abs(days * factor - theirs)) <= slack + _CALENDAR_ERROR * days
        }
        found, ours, others = list[Pairs](), set[str](), set[str]()
        for _, x, y in sorted(near[pair] for pair in _without_conflict(set(near), a, b)):
            if x[0] not in ours and y[0] not in others:
                found.append(set(product(x, y)))
                ours.add(x[0])
                others.add(y[0])
        yield found


def _timed(side: Traits, time: str, paired: set[str]) -> dict[int, list[tuple[float, list[str]]]]:
    """The patients who are not yet paired, by age, each with their time and their samples."""
    ages, days, labels = map(side.by_sample, ("age_years", time, "patient"))
    patients: Samples = {}
    for sample in filter(ages.get, days):
        patients.setdefault(labels.get(sample, sample), []).append(sample)
    found: dict[int, list[tuple[float, list[str]]]] = {}
    for own in filter(paired.isdisjoint, patients.values()):
        found.setdefault(int(float(ages[own[0]])), []).append((float(days[own[0]]), own))
    return found


def _chance_equal(a: Traits, b: Traits, column: str, *, whole: bool = False) -> float:
    """The chance that two samples, one drawn from each study, have the same stated value."""
    left, right = a.counts(column, whole), b.counts(column, whole)
    equal = sum(left[value] * right[value] for value in left.keys() & right.keys())
    return equal / (len(a.study.samples) * len(b.study.samples))
