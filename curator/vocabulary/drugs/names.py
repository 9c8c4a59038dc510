"""The names of drugs, regimens and classes."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from curator.model.columns import CLASS_PREFIX
from curator.model.drugs import Drug, Meaning, Mention, Resolution
from curator.vocabulary.drugs.files import (
    DERIVED_DRUGS,
    DERIVED_NAMES,
    Row,
    derived,
    items,
    own_files,
    shipped_rows,
)
from curator.vocabulary.drugs.phrases import Phrases, key_of

_NSC = re.compile(r"(?:nsc[-\s#:_]*)?(\d{1,9})", re.IGNORECASE | re.ASCII)
_FILLERS = frozenset(("and", "plus", "with", "then", "followed", "by", "class"))
_SHORTEST_MISSPELLING, _LONGEST_CODE = 8, 6
_VERY_NEAR = 87  # per cent alike
_REAGENTS = ("platinum taq", "platinum sybr", "platinum pfx", "platinum pcr", "platinum qpcr")


class DrugNames:
    """A vocabulary. Generic names are in lower case; a class is written `class:taxane`."""

    def __init__(self, derived_names: dict[str, str]) -> None:
        self.drugs: dict[str, Drug] = {}  # those of drugs.tsv and of the project
        self._broader: dict[str, tuple[str, ...]] = {}  # the classes that each class lies within
        self.classes: dict[str, tuple[str, ...]] = {}  # with their synonyms
        self._phrases = Phrases(derived_names)
        for reagent in _REAGENTS:
            self._phrases.add(reagent)

    def mentions(self, text: str, *, bold: bool = False) -> list[Mention]:
        """The drugs, regimens and classes that `text` names, in order; never by a near match.

        In prose a short code (AC, CAP, CHOP) counts only in capitals and beside a word such as
        "regimen" or another drug. With `bold`, for a cell of a treatment field, it needs neither,
        unless it is an everyday word such as "at" or "ice", in lower case, among others.
        """
        return self._phrases.find(text, bold=bold)

    def resolve(self, name: str, *, near: bool = True) -> Resolution:
        """One typed name, or several joined by `+`. Every word must be understood."""
        name = " ".join(name.split())
        if name in self.drugs:
            return Resolution(name, "found", (name,))
        if number := _NSC.fullmatch(name):
            nsc = int(number[1])
            return Resolution(name, "found", (self.drug_of(nsc) or f"nsc {nsc}",), nsc=nsc)
        if found := self._whole(name):
            return self._resolved(name, found)
        proposals = self._proposals(name) if near else ()
        return Resolution(name, "misspelt" if proposals else "unknown", proposals=proposals)

    def generic(self, label: str) -> str:
        """The generic name of a label that is one known drug; else the label, in lower case."""
        drugs = {
            drug for found in self._whole(label) if found.kind == "drug" for drug in found.drugs
        }
        return drugs.pop() if len(drugs) == 1 else " ".join(label.lower().split())

    def drug_of(self, nsc: int) -> str | None:
        return next((drug.name for drug in self.drugs.values() if nsc in drug.nscs), None)

    def classes_of(self, drug: str) -> tuple[str, ...]:
        """A drug's classes, such as `class:taxane`; for a class, the broader ones."""
        if drug.startswith(CLASS_PREFIX):
            own = self._broader.get(drug.removeprefix(CLASS_PREFIX), ())
        else:
            own = self.drugs[drug].classes if drug in self.drugs else self._derived(drug)[2:]
        classes = [*own, *(broader for name in own for broader in self._broader.get(name, ()))]
        return tuple(CLASS_PREFIX + name for name in dict.fromkeys(classes))

    def ids(self, drug: str) -> tuple[str, ...]:
        """A drug's ids in the NCI Thesaurus and in DrugBank, such as `NCIT:C1411`, if any."""
        found = zip(("NCIT", "DRUGBANK"), self._derived(drug), strict=False)
        return tuple(f"{source}:{code}" for source, code in found if code)

    def covers(self, drugs: Iterable[str], wanted: str) -> bool:
        """Whether one of `drugs` is `wanted`, or is in that class."""
        return any(wanted == drug or wanted in self.classes_of(drug) for drug in drugs)

    def may_cover(self, drugs: Iterable[str], wanted: str) -> bool:
        """Whether one of `drugs` is `wanted`, is in that class, or is a class that holds it."""
        return any(self.covers([drug], wanted) or self.covers([wanted], drug) for drug in drugs)

    def members(self, drug_class: str) -> tuple[str, ...]:
        """The drugs of `taxane` or `class:taxane`."""
        name = CLASS_PREFIX + drug_class.removeprefix(CLASS_PREFIX)
        return tuple(drug for drug in self.drugs if name in self.classes_of(drug))

    def synonyms(self, drug: str) -> tuple[str, ...]:
        """The other names of a drug or class, without the short codes."""
        names = self.classes.get(drug.removeprefix(CLASS_PREFIX), ())
        names = self.drugs[drug].synonyms if drug in self.drugs else names
        return tuple(name for name in names if self.mentions(name))

    def add_class(self, row: Row) -> None:
        name = row["class"].rstrip("?")
        self.classes[name] = self.classes.get(name, ()) + items(row, "synonyms")
        self._broader[name] = items(row, "classes") or self._broader.get(name, ())
        meaning = Meaning("class", name, (CLASS_PREFIX + name,))
        for spelling in (row["class"], *self.classes[name]):
            self._phrases.add(spelling, meaning)
            if spelling.rstrip("?")[-1].islower():
                self._phrases.add(re.sub(r"(?=\??$)", "s", spelling, count=1), meaning)

    def add_drug(self, row: Row) -> None:
        """A row for a known drug adds synonyms, and replaces whatever else it states."""
        name, synonyms = row["drug"].rstrip("?"), items(row, "synonyms")
        known = self.drugs.get(name) or Drug(name)
        self.drugs[name] = Drug(
            name,
            tuple(map(int, items(row, "nsc"))) or known.nscs,
            items(row, "classes") or known.classes,
            known.synonyms + tuple(synonym.rstrip("?") for synonym in synonyms),
            items(row, "active_forms") or known.active_forms,
            row.get("note") or known.note,
        )
        meaning = Meaning("drug", name, (name,))
        for spelling in (row["drug"], *synonyms):
            self._phrases.add(spelling, meaning)

    def add_regimen(self, row: Row) -> None:
        meaning = Meaning("regimen", row["regimen"].rstrip("?"), items(row, "drugs"))
        for spelling in (row["regimen"], *items(row, "synonyms")):
            self._phrases.add(spelling, meaning)

    def forget(self, name: str) -> None:
        """Clear a name's meanings, before a project gives it its own."""
        self._phrases.clear(name)

    def meant_by(self, word: str) -> str:
        """The one drug whose name is a single slip of the keyboard away from a long word, or ""."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if len(word) < _SHORTEST_MISSPELLING:
            return ""
        near = process.extract(
            word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=1
        )
        drugs = {m.drugs for spelling, _, _ in near for m in self._spellings[spelling]}
        return "+".join(drugs.pop()) if len(drugs) == 1 else ""

    @cached_property
    def _spellings(self) -> dict[str, tuple[Meaning, ...]]:
        """All spellings, with the derived generic names, which are too many for a looser match."""
        return self._phrases.spellings(derived=True)

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        return {
            first: list(names) for first, names in groupby(sorted(self._spellings), itemgetter(0))
        }

    def _derived(self, drug: str) -> tuple[str, ...]:
        """A derived drug's two ids, and then its classes."""
        return tuple(re.split("[\t;]", _derived_drugs().get(drug, "")))

    def _whole(self, name: str) -> list[Mention]:
        """The mentions in `name`, if they leave no word of it unexplained."""
        found = self.mentions(name, bold=True)
        return found if _FILLERS.issuperset(key_of(" ".join(around(name, found)))) else []

    def _resolved(self, name: str, found: list[Mention]) -> Resolution:
        sure = tuple(dict.fromkeys(drug for mention in found for drug in mention.drugs))
        if unsure := next((mention for mention in found if mention.ambiguous), None):
            options = ("+".join(dict.fromkeys(drugs + sure)) for drugs in unsure.alternatives)
            return Resolution(name, "ambiguous", proposals=tuple(options))
        return Resolution(name, "found", sure)

    def _proposals(self, name: str) -> tuple[str, ...]:
        """Names that may have been meant. Each keeps every drug: `X-FEC` is never FEC."""
        found = self.mentions(name, bold=True)
        rest = [w for w in key_of(" ".join(around(name, found))) if w not in _FILLERS]
        if not found and "+" not in name:
            return self._near(name) or tuple(filter(None, [self.meant_by(name.lower())]))
        mended = [self.meant_by(word) for word in rest]
        return ("+".join([*(m.name for m in found), *mended]),) if rest and all(mended) else ()

    def _near(self, name: str) -> tuple[str, ...]:
        from rapidfuzz import fuzz, process

        spellings, typed = self._phrases.spellings(), "".join(key_of(name))
        near = process.extract(typed, [*spellings], scorer=fuzz.ratio, score_cutoff=75, limit=3)
        if name.isupper() and len(typed) <= _LONGEST_CODE:  # it has a letter for each drug
            near = [each for each in near if len(each[0]) >= len(typed)]
        else:  # drugs of one family share their ending, so another beginning is another drug
            near = [each for each in near if each[0][0] == typed[0] or each[1] >= _VERY_NEAR]
        best = [spelling for spelling, score, _ in near if score >= near[0][1] - 8]
        return tuple(dict.fromkeys(m.name for spelling in best for m in spellings[spelling]))


def around(text: str, mentions: list[Mention]) -> list[str]:
    """The text before, between and after the mentions."""
    edges = [0, *(edge for mention in mentions for edge in (mention.start, mention.end)), None]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def load_names(folder: Path | None = None) -> DrugNames:
    """The shipped vocabulary, with a project's own files in `folder`. Kept until they change."""
    return _load(tuple((path, path.stat().st_mtime_ns) for path in own_files(folder)))


def written_names(derived_names: dict[str, str] | None = None) -> DrugNames:
    """The shipped classes, drugs and regimens, which outrank any derived names."""
    names = DrugNames(derived_names or {})
    for row in shipped_rows("classes"):
        names.add_class(row)
    for row in shipped_rows("drugs"):
        names.add_drug(row)
    for row in shipped_rows("regimens"):
        names.add_regimen(row)
    return names


@lru_cache(maxsize=1)
def _derived_drugs() -> dict[str, str]:
    return derived(DERIVED_DRUGS)


@lru_cache(maxsize=4)
def _load(files: tuple[tuple[Path, int], ...]) -> DrugNames:
    names = written_names(derived(DERIVED_NAMES))
    if files:
        from curator.vocabulary.drugs.extending import extend

        for path, _ in files:
            extend(names, path)
    return names
