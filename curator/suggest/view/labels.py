"""What the name of a field says, as tags from the `names` lexicon."""

import re
from functools import lru_cache
from typing import NamedTuple

from curator.vocabulary.lexicon import Lexicon, Words, words

_DEFINITION = re.compile(r"defined[\s_.]*as.*", re.IGNORECASE | re.DOTALL)
_UNITS = frozenset(("days", "weeks", "months", "years"))
_RELAPSES = frozenset(("relapse", "progression", "metastasis"))
_SHORTEST_COMPOUND, _LONGEST_COMPOUND = 5, 30


class Label(NamedTuple):
    tags: tuple[str, ...]  # in the name's order
    unknown: Words  # its words that the lexicon lacks: the more, the less sure its meaning
    start: str = ""  # the words after "from" or "since", which say where a clock starts


@lru_cache(maxsize=1 << 12)  # the names of fields recur in study after study
def read_label(name: str, lexicon: Lexicon) -> Label:
    said = words(_DEFINITION.sub("", name))
    label = _label(said, lexicon)
    if not label.unknown:
        return label
    said = tuple(lexicon.respelt(word) if word in label.unknown else word for word in said)
    glued = [word for word in label.unknown if word[:2] != "in"]  # "inefficacy" is one word
    unglued = (_unglued(word, lexicon) if word in glued else () for word in said)
    pieces = (parts or (word,) for word, parts in zip(said, unglued, strict=True))
    return _label(tuple(piece for parts in pieces for piece in parts), lexicon)


def _label(said: Words, lexicon: Lexicon) -> Label:
    tags: list[str] = []
    unknown: list[str] = []
    origin: list[str] = []
    done, in_origin = 0, False
    for meaning, start, end in lexicon.scan(said):
        (origin if in_origin else unknown).extend(said[done:start])
        done = end
        # In "months from diagnosis to death" the start of the clock is not what is measured.
        if meaning == "origin" or said[start] in ("to", "until"):
            in_origin = meaning == "origin"
        if not in_origin or meaning in _UNITS or meaning == "origin":
            tags += meaning.split()
        else:
            origin += said[start:end]
            tags += ["later"] * (meaning in _RELAPSES)
    (origin if in_origin else unknown).extend(said[done:])
    tags += ["predicted" for word in unknown if "predict" in word]
    start_of_clock = " ".join(origin).removesuffix(" in")
    return Label(tuple(tag for tag in tags if tag != "filler"), tuple(unknown), start_of_clock)


def _unglued(word: str, lexicon: Lexicon, pieces: int = 4) -> Words:
    """`survtime` as surv, time; or nothing."""
    if not _SHORTEST_COMPOUND <= len(word) <= _LONGEST_COMPOUND:
        return ()
    for cut in range(2, len(word) - 1):
        head, tail = word[:cut], word[cut:]
        if lexicon.exact((head,)):
            if lexicon.exact((tail,)) not in ("", "filler"):
                return head, tail
            if pieces > 2 and (rest := _unglued(tail, lexicon, pieces - 1)):
                return head, *rest
    return ()
