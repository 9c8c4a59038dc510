"""The passage of a study that shows why it was found."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from curator.model.search import Snippet
from curator.model.study import Study
from curator.model.text import single_line
from curator.search.documents import drug_concepts, field_passages
from curator.search.synonyms import cancer_wordings
from curator.search.words import gist, words
from curator.vocabulary.loading import Vocabulary

_WIDTH, _LEAD = 160, 40  # characters
_TOKEN = re.compile(r"[^\W_]+(?:['’]s\b|[+-](?!\w))?")
_Mark = tuple[int, int, str]  # start, end, and what was sought


class Highlighter:
    """Finds and marks the phrases and concepts that a query sought."""

    def __init__(self, sought: frozenset[str], vocabulary: Vocabulary) -> None:
        self._sought, self._vocabulary = sought, vocabulary
        self._drugs = any(term.startswith(("_drug_", "_regimen_")) for term in sought)
        self._phrases: dict[str, list[tuple[list[str], bool]]] = {}
        for name in self._names():
            if said := gist(words(name)).split():
                self._phrases.setdefault(said[0][:4], []).append((said, name.isupper()))

    def _names(self) -> Iterator[str]:
        """The phrases to mark. Those in capitals count only in capitals."""
        for term in self._sought:
            if not term.startswith("_"):
                yield term
            elif term.startswith("_short_"):
                yield term.removeprefix("_short_").upper()
        yield from cancer_wordings(self._sought, self._vocabulary.cancers)

    def snippet(self, study: Study) -> Snippet | None:
        """The best passage of the prose, or else of the fields, or else of the title."""
        prose = [(place, text) for place, text in study.prose.items() if place != "title"]
        for passages in (prose, field_passages(study), [("title", study.about.title)]):
            if best := max(self._windows(passages), key=lambda pair: pair[0], default=None):
                return best[1]
        return None

    def _windows(self, passages: Iterable[tuple[str, str]]) -> Iterator[tuple[int, Snippet]]:
        for place, raw in passages:
            text = single_line(raw)
            marks = sorted(self._marks(text))
            for first, (start, _, _) in enumerate(marks[:20]):
                left = text.rfind(" ", 0, max(start - _LEAD, 0)) + 1
                left = left if start - left < _WIDTH // 2 else start
                right = text.find(" ", left + _WIDTH, left + _WIDTH + _LEAD)
                right = right if right > 0 else left + _WIDTH + _LEAD
                shown = [mark for mark in marks[first : first + 20] if mark[1] <= right]
                yield len({mark[2] for mark in shown}), _cut(place, text, left, right, shown)

    def _marks(self, text: str) -> Iterator[_Mark]:
        tokens = [(word, found) for found in _TOKEN.finditer(text) for word in _gists(found[0])]
        for at, (word, found) in enumerate(tokens):
            for phrase, in_capitals in self._phrases.get(word[:4], ()):
                if in_capitals and found[0][1:].islower():
                    continue
                run = tokens[at : at + len(phrase)]
                if len(run) == len(phrase) and all(map(_alike, phrase, (w for w, _ in run))):
                    yield found.start(), run[-1][1].end(), phrase[0]
        for mention in self._vocabulary.drugs.mentions(text) if self._drugs else ():
            for term in self._sought.intersection(drug_concepts(mention, self._vocabulary)):
                yield mention.start, mention.end, term


@lru_cache(maxsize=4096)
def _gists(token: str) -> list[str]:
    return gist(words(token)).split()


def _alike(sought: str, word: str) -> bool:
    """Whether two words have the same stem, roughly as the index's stemmer would say."""
    shorter, longer = sorted((sought, word), key=len)
    return sought == word or (
        len(shorter) > 4 and longer.startswith(shorter[: max(5, len(shorter) - 2)])
    )


def _cut(place: str, text: str, left: int, right: int, marks: list[_Mark]) -> Snippet:
    before, after = "…" * (left > 0), "…" * (right < len(text))
    merged: list[tuple[int, int]] = []
    for start, end in ((s - left + len(before), e - left + len(before)) for s, e, _ in marks):
        if merged and start <= merged[-1][1] + 1:
            start, last = merged.pop()
            end = max(end, last)
        merged.append((start, end))
    return Snippet(place, before + text[left:right] + after, merged)
