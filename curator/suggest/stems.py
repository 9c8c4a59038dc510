"""A patient's identifier inside a sample's name: `P12_pre`, `patient 12 rep 2`, `12T`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from curator.model.mapping import FromField
from curator.model.suggestion import Confidence
from curator.suggest.dossier import Dossier
from curator.suggest.facts import Fact
from curator.suggest.lexicon import words

_NAMED = (
    r"(?<![a-z])(?:patient|pat|pt|subject|case|individual|participant)"
    r"[ _#.:-]*(?:(?:no|nr|id|number)[ _#.:]*)?([a-z]{0,6}[-_]?\d+(?:-\d\d+)*)"
)
# Tried in turn, the longest first.
_UNNAMED = (
    r"^(.*?\d\w*?)[-_ ,.(\[]+(?:pre|post|on|before|after|baseline|rep|tech|dye|day|week|cycle|hg)",
    r"^(.*\d)[-_. ]?(?:n?t|n|pre|post)\d?$",
    r"([a-z]*\d+(?:[-.]\d+)+)",
    r"(?<![a-z])([a-z]+-?\d+)",
    r"(\d+)",
    r"(\d+)\D*$",
)
_MOST_SAMPLES, _TRIAL = 16, 200


class Stem(NamedTuple):
    mapping: FromField
    confidence: Confidence


def groups_of(cells: Sequence[str]) -> list[list[int]]:
    """The rows of each value that several have."""
    rows = defaultdict(list)
    for row, cell in enumerate(cells):
        if cell:
            rows[cell].append(row)
    return [group for group in rows.values() if len(group) > 1]


def find_stem(dossier: Dossier, fact: Fact) -> Stem | None:
    """Names that share a stem are one patient's only if they differ as such samples do."""
    names = list(fact.counts)
    if fact.pattern or max(map(len, names), default=0) > 150:
        return None
    ids = _parts(names, _NAMED)
    if sum(map(bool, ids)) * 2 > len(names):
        groups = [[names[row] for row in rows] for rows in groups_of(ids)]
        # "Responder patient 1" and "resistant patient 1" are numbered separately.
        heads = [[re.split(_NAMED, name, flags=re.I)[0] for name in group] for group in groups]
        if all(_differences(dossier, group) is not None for group in heads[:_TRIAL]):
            is_plain = all(_differences(dossier, group) for group in groups[:_TRIAL])
            return Stem(FromField(fact.field.key, _NAMED), "high" if is_plain else "medium")
    if not _has_markers(dossier, names):
        return None
    for pattern in _UNNAMED:
        ids = _parts(names, pattern)
        groups = [[names[row] for row in rows] for rows in groups_of(ids)]
        if len(groups) < 2 or max(map(len, groups)) > _MOST_SAMPLES or len({*ids}) * 8 < len(ids):
            continue
        kinds = [_differences(dossier, group) for group in groups[:_TRIAL]]
        if sum(map(bool, kinds)) >= 0.9 * len(kinds):
            is_numbering = all(kind == {"material"} for kind in kinds if kind) and _is_numbering(
                ids
            )
            is_sure = not is_numbering or any(dossier.about("paired"))
            return Stem(FromField(fact.field.key, pattern), "medium" if is_sure else "low")
    return None


def _parts(names: list[str], pattern: str) -> list[str]:
    search = re.compile(pattern, re.IGNORECASE).search
    return [found[1] if (found := search(name)) else "" for name in names]


def _has_markers(dossier: Dossier, names: list[str]) -> bool:
    """Whether any word that some names lack could tell a patient's samples apart."""
    said = [{*words(name)} for name in names]
    return any(
        _kind(dossier, word)
        for word in set.union(*said) - set.intersection(*said)
        if word.isalpha()
    ) or (any(_kind(dossier, word) == "repeat" for word in said[0]))


def _kind(dossier: Dossier, word: str) -> str:
    sections = ("material", "timepoint", "repeat")
    if word in ("t", "n", "nt", "non"):
        return "material"
    return next((section for section in sections if dossier.vocabulary[section].exact((word,))), "")


def _differences(dossier: Dossier, names: list[str]) -> set[str] | None:
    """The kinds of marker in which the names differ, or None if they differ in anything else."""
    marked = []
    for name in names:
        said = words(name)
        if {"healthy", "biological", "biol", "control"} & {*said}:
            return None
        # A number or a letter belongs to the word before it: "rep 2", "day 14", "U133 B".
        owned, owner = set(), ""
        for word in said:
            owner = (
                owner
                if word.isdigit() or (len(word) == 1 and not _kind(dossier, word) and owner)
                else word
            )
            owned.add((owner, word))
        marked.append(owned)
    kinds = set()
    for owner, word in set.union(*marked) - set.intersection(*marked):
        kind = _kind(dossier, owner)
        if word.isdigit() and kind != "repeat":
            if all(any(word == other for _, other in owned) for owned in marked):
                continue  # the identifier itself
            return None
        if dossier.vocabulary["repeat"].exact((owner,)) == "filler":
            if word != owner:
                return None
        elif kind:
            kinds.add(kind)
        elif not dossier.vocabulary.cancers.sites(owner) and not dossier.vocabulary.cancers.find(
            owner.upper()
        ):
            return None
    return kinds


def _is_numbering(ids: list[str]) -> bool:
    """Tumours 1 to 40 and normals 1 to 10 may be numbered apart; equal runs are pairs."""
    repeated = {ids[rows[0]] for rows in groups_of(ids)}
    numbers = sorted(int(found[0]) for each in repeated if (found := re.search(r"\d{1,9}$", each)))
    return numbers == list(range(1, len(repeated) + 1)) and len(repeated) < len({*ids} - {""})
