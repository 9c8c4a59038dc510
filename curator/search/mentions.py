"""Whether a study is about a term or only mentions it, judged by how and where it names it."""

import re
from collections.abc import Iterable, Sequence

from curator.search import themes
from curator.search.synonyms import Term
from curator.search.words import BREAK, END_OF_SUMMARY

# Beside these words a name says what was sampled: “patients with asthma”, “asthma biopsies”.
_SAMPLE_WORDS = frozenset(
    f"{word}{ending}"
    for word in (
        *("patient", "subject", "individual", "donor", "case", "control", "cohort", "children"),
        *("healthy", "sample", "specimen", "tissue", "biopsy", "biopsies"),
        *("cell", "line", "model", "xenograft", "mice"),
    )
    for ending in ("", "s")
)
_BESIDE, _REACH = 3, 50  # words on either side of a name, and the characters that hold them
_SAMPLED_WORTH = 4  # plain mentions
_PLACE_WEIGHT = 0.2  # of the title and of the design, beside the mentions, which count up to 1
_MANY_NAMES = 40


def prominence(terms: Sequence[Term], texts: dict[int, str]) -> dict[int, float]:
    """For each study, how prominently its text names the terms; 0 if it names none of them."""
    total = dict.fromkeys(texts, 0.0)
    for term in terms:
        initials = {f" {short}" for short in term.initials.difference(term.names)}
        finder = _finder([*_likely(term.names, texts.values()), *term.initials])
        for study, text in texts.items():
            mentions = list(finder.finditer(text))
            if any(mention[0] not in initials for mention in mentions):
                total[study] += _weight(mentions, text) / len(terms)
    return total


def _likely(names: Sequence[str], texts: Iterable[str]) -> Sequence[str]:
    """The names worth looking for. A disease may have hundreds, and the texts use only a few."""
    if len(names) <= _MANY_NAMES:
        return names
    said = set(" ".join(texts).split())
    return [names[0], *(name for name in names if said.issuperset(name.split()))]


def _finder(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(set(map(themes.pattern, names)), key=len, reverse=True)
    ends = (p[1:-1] + r"\b" if p.endswith(" ") else p[1:] + r"\w*" for p in longest_first)
    begins = "".join({p[1] for p in longest_first})  # so that most words are passed over at once
    return re.compile(f" (?=[{begins}])(?:{'|'.join(ends)})")


def _weight(mentions: list[re.Match[str]], text: str) -> float:
    uses = 0
    for start, end in map(re.Match.span, mentions):
        before = text[max(start - _REACH, 0) : start].rpartition(BREAK)[2].split()[-_BESIDE:]
        after = text[end : end + _REACH].partition(BREAK)[0].split()[:_BESIDE]
        uses += 1 if _SAMPLE_WORDS.isdisjoint(before + after) else _SAMPLED_WORTH
    in_title = mentions[0].start() < text.find(themes.END_OF_TITLE)
    in_design = mentions[-1].start() > text.find(f" {END_OF_SUMMARY} ") >= 0
    return uses / (uses + 2 * themes.half_way(text)) + _PLACE_WEIGHT * (in_title + in_design)
