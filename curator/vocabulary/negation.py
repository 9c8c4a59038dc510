"""The one reading of negation: whether words before or after a phrase deny it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from curator.vocabulary.lexicon import Lexicon, Words, words

NOT = frozenset(
    "no not non none without minus never nor neither absence failed lack "  # noqa: SIM905
    "ohne keine sans geen senza".split()
)
_NOT_AFTER = frozenset(("free", "no", "not", "negative", "neg", "absent", "none", "false"))
_SEEN = ("observed", "detected", "achieved")
_BETWEEN = frozenset(
    "a any of in evidence sign signs known yet have had achieve achieved achieving to distant "  # noqa: SIM905
    "local tumor disease biochemical clinical pathologic pathological durable objective "
    "documented detected confirmed observed develop developed experience show major psa "
    "longer os dss rfs dfs pfs efs dmfs".split()
)
_ADJECTIVE = re.compile(r"\w{3,}(?:al|ic|lar|ary|ive|(?<!m)ent)")
_SIGNS = re.compile(
    r"(?=[-(<+±%lnw]| [ (-])(?:"  # a quick look at the first character, before the alternatives
    r"(?P<no>(?<=[a-z]) {0,2}(?:\(-\)|-)$)|(?P<not><(?= ?[a-z])|\b(?:less|worse) than\b(?! \d))"
    r"|(?P<non>(?<![a-z])non?(?-i:(?<=[a-z])(?=[a-z]?[A-Z]{2})))"  # "nonpCR"
    r"|(?P<without>\bw/o\b)|(?P<with_or_without>\+/-|±)|(?P<percent>%)|(?P<plus>(?<!\w)\+|\+(?=\w))"
    r")",
    re.IGNORECASE,
)


@lru_cache(maxsize=1 << 12)
def spelt_out(text: str) -> Words:
    """The words of `text`, with words for its signs: `pCR-` gives pcr, no."""
    return words(_SIGNS.sub(lambda sign: f" {sign.lastgroup} ", text))


def stated(text: str, lexicon: Lexicon) -> Iterator[tuple[str, bool]]:
    """Each meaning in `text`, and whether it is negated: "no distant relapse", "relapse-free"."""
    said = spelt_out(text)
    done = 0
    for meaning, start, end in lexicon.scan(said):
        if start >= done:
            follows = denies_what_precedes(said[end:])
            done = end + follows
            yield meaning, follows or denies_what_follows(said[:start])


def may_deny(text: str) -> bool:
    """Whether `text` has any word of denial, whatever that word belongs to."""
    return any(word in NOT or word in ("free", "0") for word in words(text))


def denies_what_follows(before: Words, over: frozenset[str] = frozenset()) -> bool:
    """A "no" reaches over adjectives, but a "non-hepatic recurrence" is still a recurrence."""
    rest = [word for word in before if word not in _BETWEEN and word not in over]
    last = next((word for word in reversed(rest) if not _ADJECTIVE.fullmatch(word)), "")
    return last in NOT and (last != "non" or rest[-1] == last)


def denies_what_precedes(after: Words) -> bool:
    """Whether these words deny the phrase before them: "relapse-free", but not "free of"."""
    rest = tuple(word for word in after if word not in _SEEN)
    if rest[:1] == ("free",):
        return rest[1:2] not in (("of",), ("from",))
    return len(rest) == 1 and rest[0] in _NOT_AFTER
