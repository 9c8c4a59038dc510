"""Finding each sample's column in a table of values, by its heading and never by its position."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from curator.formats.expression.measure import is_counter
from curator.formats.tables.identifiers import identifier, names_things
from curator.model.study import Study

Names = Mapping[str, Collection[str]]  # the samples that go by each name
_NAMING_ROLES = ("title", "description", "source", "material", "file", "relation")
# What pipelines add to a sample's name in a heading.
_ADDED = re.compile(r"\b((raw |read |expected )?counts?|[tc]pm|[fr]pkm)\b")
_READS_FILE = re.compile(r"^(?:.*/)?([^/]+?)(?:[._]?Aligned\..*|[._]sorted)?\.bam$")
_LONGEST_PHRASE = 8  # words
_LONGEST_NAME = 40  # words; a longer text is prose


@dataclass(frozen=True)
class Match:
    """Headings matched in one way. A sample may have several, one for each quantity."""

    way: str
    samples: dict[int, str]  # by the heading's place
    quantities: dict[int, str]  # what else a heading says, as the "count" of "S1_count"

    @property
    def size(self) -> int:
        return len(set(self.samples.values()))

    def contradicts(self, other: "Match") -> bool:
        return any(other.samples.get(at, sample) != sample for at, sample in self.samples.items())


class Matcher:
    """A study's samples by all their names. `other_names` adds some that the study lacks."""

    def __init__(self, study: Study, other_names: Mapping[str, Names] | None = None) -> None:
        self._names: dict[str, Names] = {"accession": {name: [name] for name in study.samples}}
        self._names |= other_names or {}
        for field in study.fields.values():
            is_identifier = names_things(field.name) and field.role != "platform"
            if field.role in _NAMING_ROLES or is_identifier:
                names: dict[str, list[str]] = {}
                for sample, cell in zip(study.samples, field.cells(), strict=True):
                    for line in filter(None, cell.split("\n")):
                        name = line.rpartition("/")[2] if field.role == "file" else line
                        names.setdefault(name, []).append(sample)
                self._names.setdefault(field.name, names)
        self._whole = {label: _index(names, whole=True) for label, names in self._names.items()}
        self._parts: dict[str, dict[str, set[str]]] = {}

    def matches(self, headings: Sequence[str]) -> list[Match]:
        """The best way to match these headings, and then any as good that contradicts it."""
        ways = self._ways(headings)
        best = next(ways)
        if len(best.samples) >= len(headings) - 1:  # every heading is an accession
            return [best]
        # A few headings may fit a field by chance.
        fewest = min(len(headings) - 1, len(self._names["accession"])) / 4
        found = [m for m in (best, *ways) if m.size >= fewest or m.way.startswith("accession")]
        found.sort(key=lambda match: -match.size)
        if found[0].way.startswith("accession"):
            return found[:1]
        best = found[0]
        rivals = [m for m in found if m.size == best.size and m.contradicts(best)]
        return [best, *rivals[:1]]

    def _ways(self, headings: Sequence[str]) -> Iterator[Match]:
        """The surest ways first: a heading is a name, holds a name, or is part of a name."""
        plain = [identifier(heading) for heading in headings]
        # Columns numbered 1, 2, 3 say where they stand, and nothing of whose they are.
        numbered = [name.removeprefix("v") for name in plain if name.removeprefix("v").isdecimal()]
        are_places = is_counter(numbered)
        for label, names in self._names.items():
            pairs = enumerate(zip(headings, plain, strict=True))
            found = {at: names.get(h) or self._whole[label].get(p, ()) for at, (h, p) in pairs}
            yield Match(label, _single(found), {})
        for label, whole in self._whole.items():
            held = {at: _name_within(heading, whole) for at, heading in enumerate(plain)}
            samples = _single({at: whole.get(name, ()) for at, name in held.items()})
            rest = {at: f" {plain[at]} ".replace(f" {held[at]} ", " ").strip() for at in samples}
            yield Match(f"{label}, within the heading", samples, rest)
        files = [identifier(_READS_FILE.sub(r"\1", heading)) for heading in headings]
        added = {at: " ".join(m[0] for m in _ADDED.finditer(h)) for at, h in enumerate(files)}
        bare = [" ".join(_ADDED.sub("", name).split()) for name in files]
        for label, names in self._names.items():
            if label not in self._parts:
                self._parts[label] = _index(names, whole=False)
            found = {
                at: self._parts[label].get(plain[at]) or self._parts[label].get(name, ())
                for at, name in enumerate(bare)
                if not ((are_places or added[at]) and name.removeprefix("v").isdecimal())
            }
            samples = _single(found)
            uses = Counter((name, added[at]) for at, name in samples.items())
            once = {at: name for at, name in samples.items() if uses[name, added[at]] == 1}
            # A single word of a text may equal a heading by chance.
            yield Match(f"part of {label}", once if len(set(once.values())) > 1 else {}, added)


def _single(found: Mapping[int, Collection[str]]) -> dict[int, str]:
    """A heading that fits several samples is matched to none."""
    return {at: next(iter(samples)) for at, samples in found.items() if len(set(samples)) == 1}


def _index(names: Names, *, whole: bool) -> dict[str, set[str]]:
    index: dict[str, set[str]] = {}
    for name, samples in names.items():
        plain = identifier(name)
        for key in filter(None, [plain] if whole else _phrases(plain)):
            index.setdefault(key, set()).update(samples)
    return index


def _phrases(plain: str) -> list[str]:
    """Every run of whole words, longest first, so that `PD1_1` is never found in `PD1_10`."""
    words = plain.split()
    sizes = range(min(len(words), _LONGEST_PHRASE), 0, -1) if len(words) <= _LONGEST_NAME else ()
    return [" ".join(words[at : at + n]) for n in sizes for at in range(len(words) - n + 1)]


def _name_within(heading: str, index: Collection[str]) -> str:
    return next((p for p in _phrases(heading) if p in index and not p.isdecimal()), "")
