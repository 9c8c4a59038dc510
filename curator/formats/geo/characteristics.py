"""GEO's free-text characteristics, as facts: a name and a value each."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain

from curator.model.text import fold

Fact = tuple[str, str]  # the name is empty for text that has none

_LONGEST_NAME = 300
_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]"
_LEGEND = r"(?: ?\d ?=[^:=]{1,80}?){2,9}: ?\w{0,3}$"  # as in "relapse: 0=no, 1=yes: 1"
# A name ends at the first colon that is not in brackets, an address, a ratio or a time of day,
# nor before a legend.
_BEFORE_COLON = re.compile(
    rf"(?:{_BRACKETS}|\b\d+:(?=\d)|:(?=//|{_LEGEND})|[^:]){{1,{_LONGEST_NAME}}}+(?=:)", re.DOTALL
)
_BEFORE_EQUALS = re.compile(rf"[^\W\d](?:{_BRACKETS}|[\w ./-]){{0,59}}+(?==)")
_FURTHER_NAME = {
    sign: re.compile(rf"[;,] *([^\W\d](?:{_BRACKETS}|[^;,:=]){{0,59}}+){sign}(?!//)")
    for sign in (":", "=")
}
# As "Age: 61 Sex: F Stage: II", which is plain only if each name and value is one word.
_WORD_PAIR = re.compile(r"([^\W\d]\w+): ?([^\s:;,]++)")
_SPACED = re.compile(rf"(?:{_WORD_PAIR.pattern} +){{2,}}{_WORD_PAIR.pattern}")
_PLAIN_NAME = re.compile(r"(?=\s*\S)(?:[^:(\[]++|\([^():]*\))++")
_MOST_RARE_NAMES = 20


def facts_of(samples: Sequence[Sequence[str]]) -> dict[str, list[Fact]]:
    """The facts in each text. Whether text is a name is judged by its use across the samples."""
    uses = Counter(filter(None, chain.from_iterable(samples)))
    candidates = {text: _split(text) for text in uses}
    written: dict[str, int] = {}
    for text, facts in candidates.items():
        for name, _ in facts:
            written[name] = written.get(name, 0) + uses[text]
    named: Counter[str] = Counter()
    for name, count in written.items():
        named[fold(name)] += count
    # Names such as "patient 17: ..." are values, and would make a field for each sample.
    rare = {name for name, count in named.items() if count <= max(1, len(samples) // 50)}
    leading = set(map(fold, {facts[0][0] for facts in candidates.values()}))
    are_values = len(rare & leading) > _MOST_RARE_NAMES and len(samples) > _MOST_RARE_NAMES
    common = {name for name, count in named.items() if count * 2 > len(samples)}

    read: dict[str, list[Fact]] = {}
    for text, facts in candidates.items():
        if len(facts) > 1:
            facts = _split(text, common)
        if are_values and fold(facts[0][0]) in rare:
            facts = [("", text), *facts[1:]]
        elif len(facts) > 1:
            facts = [*facts, ("", text)]  # packed text also stays whole
        read[text] = facts
    return read


def one_fact_each(texts: Sequence[str]) -> tuple[str, list[str]] | None:
    """The name and the values of texts that all read `name: value`, with no other colon."""
    name = texts[0].partition(": ")[0]
    lead = f"{name}: "
    if not _is_plain(name) or "".join(texts).count(":") != len(texts):
        return None
    values = [text[len(lead) :].strip() for text in texts if text.startswith(lead)]
    return (name.strip(), values) if len(values) == len(texts) else None


def _is_plain(name: str) -> bool:
    """Whether a colon after this name ends it, as no bracket is open."""
    return len(name) <= _LONGEST_NAME and _PLAIN_NAME.fullmatch(name) is not None


def _split(text: str, trusted: Container[str] | None = None) -> list[Fact]:
    """The facts in one characteristic. After the first, only `trusted` names start one."""
    name, colon, value = text.partition(": ")
    if colon and ":" not in value and _is_plain(name):
        return [(name.strip(), value.strip())]
    if _SPACED.fullmatch(text):
        pairs = _WORD_PAIR.findall(text)
        if trusted is None or all(fold(name) in trusted for name, _ in pairs):
            return pairs
    lead = _BEFORE_COLON.match(text) or _BEFORE_EQUALS.match(text)
    if not lead or not lead[0].strip():
        return [("", text)]
    sign, name, start = text[lead.end()], lead[0], lead.end() + 1
    facts = []
    depth, seen = 0, start
    for further in _FURTHER_NAME[sign].finditer(text, start):
        depth += text.count("(", seen, further.start()) - text.count(")", seen, further.start())
        seen = further.start()
        if depth <= 0 and (trusted is None or fold(further[1]) in trusted):
            facts.append((name.strip(), text[start : further.start()].strip()))
            name, start = further[1], further.end()
    last = text[start:].strip()
    return [*facts, (name.strip(), last.rstrip(" ;,") if facts else last)]
