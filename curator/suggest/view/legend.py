"""Codes explained beside a field: `status (0=alive, 1=dead)`, `drfs_1_event_0_censored`."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import repeat

from curator.vocabulary.negation import NOT

_MOST_CODES = 9
_SIGN = r"[\s_]*[=:]"
_GLOSS_END = re.compile(r"\.\s|\n(?!\s*\w{1,2} ?=)|\s[A-Z][A-Z_ ]+:|[;,]\s*[^\W\d]\w\w[\w .]*:")
_UNIT_FIRST = re.compile(r"[^\d]{0,40}\b(?:days|weeks|months|years)\b[^\d]*$", re.IGNORECASE)
_IS_CODED = r" (?:is|was|are|were)(?: (?:\w*coded|given|scored|recorded)(?: as)?:?)? (?=\d\b)"
_GLOSS_START = re.compile(rf"[:=(]|{_IS_CODED}")
_RANGE = re.compile(r"\(\d(?:-| to )\d\)")  # "grade (1-3)" explains no code
_DOT_FOR_SPACE = re.compile(r"(?<!\d)\.(?! )|\.(?![\d ])")  # as R writes names
_IN_PARALLEL = re.compile(r"\b(\d)/(\d) ?[=:] ?([^/()]+)/([^/()]+)")  # "1/0 = alive/dead"
_ENTRY = re.compile(r"(?i)[(\[,;] ?([a-z]{1,4}\d?)(?: - | ?[=:] ?)([a-z]{3}[^,;=()\[\]]*)")
_EDGE = " _,;:=/|.()[]\"'\n"


def split_legend(text: str, values: Collection[str]) -> tuple[str, dict[str, str]]:
    """`text` up to its legend, and what the legend says of each of `values` that it explains."""
    if not 0 < len(values) <= _MOST_CODES:
        return text, {}
    text = _IN_PARALLEL.sub(r"\1=\3, \2=\4", text)
    known = {value.lower().removesuffix(".0"): value for value in values}
    entries = [*_ENTRY.finditer(text)]
    glossary = {known[code]: e[2].strip() for e in entries if (code := e[1].lower()) in known}
    if len(glossary) > 1:
        return text[: entries[0].start()], glossary
    return _short_codes(text, known) if any(len(code) <= 2 for code in known) else (text, {})


def _short_codes(text: str, known: dict[str, str]) -> tuple[str, dict[str, str]]:
    """Digits and letters, before or after their meanings, with or without signs."""
    text = _DOT_FOR_SPACE.sub(" ", _RANGE.sub("", text))
    signed = "=" in text
    letters = "|[a-z]{1,2}" if signed else ""
    codes = (
        rf"(?<![a-z\d.])(?:\d|na{letters})(?![a-z\d]|\.\d)"
        r"|(?<=[a-z]{4})[01](?==)|(?<==)[01](?=[a-z]{3})"
    )
    marks = [
        mark
        for mark in re.finditer(codes, text, re.IGNORECASE)
        if mark[0].isdigit() or mark[0].lower() in ("na", *known)
    ]
    leading = [mark for mark in marks if re.match(_SIGN, text[mark.end() :])]
    trailing = [mark for mark in marks if text[: mark.start()].rstrip(" _").endswith("=")]
    if trailing and len(trailing) >= len(leading):
        head, labels = _labels_first(text, trailing)
    elif leading:
        head, labels = _codes_first(text, leading)
    elif sum(mark[0] in known for mark in marks) < 2:
        return text, {}
    elif text[marks[-1].end() :].strip(_EDGE):
        head, labels = _codes_first(text, marks)
    else:
        head, labels = _labels_first(text, marks)
    legend = {known[code]: label for code, label in labels.items() if code in known and label}
    is_whole = bool(leading or trailing) or len(legend) > 1
    return (head, legend) if legend and is_whole else (text, {})


def find_gloss(name: str, prose: str, values: Collection[str]) -> str:
    """What the prose says after `NAME:` or "NAME is coded", if that explains codes or a unit."""
    parts = re.split(r"[\s_]+", name.lower())
    ending = _GLOSS_START.split(parts[-1])[-1]
    if len(name) < 2 or not any(map(str.endswith, _glossed(prose), repeat(ending))):
        return ""
    written = r"[\s_]+".join(map(re.escape, parts))
    for found in re.finditer(rf"(?<!\w){written}(?:\s*[:=(]|({_IS_CODED}))", prose, re.I):
        gloss = _GLOSS_END.split(prose[found.end() : found.end() + 400], maxsplit=1)[0].strip()
        is_legend = ("=" in gloss or found[1]) and len(split_legend(gloss, values)[1]) > 1
        if is_legend or (_UNIT_FIRST.match(gloss) and not found[1]):
            return gloss
    return ""


@lru_cache(maxsize=1)
def _glossed(prose: str) -> list[str]:
    """The pieces of the prose after which a gloss may begin."""
    return [piece.rstrip() for piece in _GLOSS_START.split(prose.lower())[:-1]]


def _codes_first(text: str, marks: list[re.Match[str]]) -> tuple[str, dict[str, str]]:
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    labels = {
        mark[0].lower(): text[mark.end() : end].lstrip(_EDGE + "-").rstrip(_EDGE)
        for mark, end in zip(marks, ends, strict=True)
    }
    return text[: marks[0].start()], labels


def _labels_first(text: str, marks: list[re.Match[str]]) -> tuple[str, dict[str, str]]:
    starts = [0, *(mark.end() for mark in marks[:-1])]
    first, *others = [
        text[start : mark.start()].strip(_EDGE) for start, mark in zip(starts, marks, strict=True)
    ]
    # The first label runs on from the name: cut it at a bracket, or to the length of the others.
    breaks = [gap.end() for gap in re.finditer(r"[(\[:;,]", first)]
    if not breaks:
        size = max((len(re.split(r"[\s_]+", other)) for other in others), default=1)
        breaks = [0, *(gap.end() for gap in re.finditer(r"[\s_]+", first))][-size:][:1]
        last = re.search(r"([a-z]+)[\s_]+$", first[: breaks[0]], re.IGNORECASE)
        breaks = [last.start()] if last and last[1].lower() in NOT else breaks
    labels = [first[breaks[-1] :].strip(), *others]
    codes = [mark[0].lower() for mark in marks]
    return first[: breaks[-1]] or first, dict(zip(codes, labels, strict=True))
