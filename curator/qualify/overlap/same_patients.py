"""The same patients under new accessions, told by their identifiers or their clinical values.

Either kind of match also happens by chance, so each is weighed against what chance would give.
"""

import math
import re
from string import ascii_lowercase

from curator.model.columns import BUILT_IN, columns_in
from curator.model.text import counted
from curator.qualify.overlap.profiles import TIMES
from curator.qualify.overlap.traits import IDENTIFIER, Traits

Pairs = set[tuple[str, str]]
Match = tuple[Pairs, str]  # with its evidence

FEWEST_PAIRS = 5
_NUMBERING = re.compile(r"[a-z]?|pt|pat|patient|case|sample|subject|donor|tumou?r|rep|id|no|nr")
# The columns of few values in which two records of one patient must agree. A column that is not
# converted may hold other wordings of one value, so a difference there says nothing.
_CATEGORIES = [
    name
    for name in columns_in("covariate", "outcome")
    if BUILT_IN[name].converted and BUILT_IN[name].kind != "duration" and name != "rfs_kind"
]


def matched(left: dict[str, list[str]], right: dict[str, list[str]]) -> Pairs:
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
    pairs = matched(a.fingerprints, b.fingerprints)
    if len(pairs) < FEWEST_PAIRS:
        return None
    for column in _CATEGORIES:
        left, right = a.by_sample(column), b.by_sample(column)
        pairs = {(x, y) for x, y in pairs if x not in left or right.get(y, left[x]) == left[x]}
    patients = a.by_sample("patient")
    if len({patients.get(x, x) for x, _ in pairs}) < FEWEST_PAIRS:
        return None
    all_pairs = len(a.study.samples) * len(b.study.samples)
    chance = all_pairs * _chance_equal(a, b, "age_years", whole=True)
    chance *= sum(_chance_equal(a, b, time, whole=True) for time in TIMES)
    for column in _CATEGORIES:
        both_stated = len(a.by_sample(column)) * len(b.by_sample(column)) / all_pairs
        chance *= 1 - both_stated + _chance_equal(a, b, column)
    if len(pairs) < 10 * chance:
        return None
    return pairs, (
        f"{counted(len(pairs), 'pair')} with the same age and survival time and no value in "
        f"conflict, where chance would give {chance:.1f}"
    )


def _chance_equal(a: Traits, b: Traits, column: str, *, whole: bool = False) -> float:
    """The chance that two samples, one drawn from each study, have the same stated value."""
    left, right = a.counts(column, whole), b.counts(column, whole)
    equal = sum(left[value] * right[value] for value in left.keys() & right.keys())
    return equal / (len(a.study.samples) * len(b.study.samples))
