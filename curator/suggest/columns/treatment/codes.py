"""A study's own names for its drugs: the codes that its text defines, and short forms."""

import re
from functools import cached_property
from itertools import pairwise

from curator.model.drugs import Mention
from curator.model.study import Study
from curator.suggest.view.study import StudyView
from curator.vocabulary.loading import Vocabulary

_TOGETHER = re.compile(r" ?[/+-] ?|,? (?:and|plus|with|followed by) |, ")
_DEFINED = re.compile(r"(?: \w*therapy| alone| arm| regimen)? \(([A-Za-z][\w-]{0,7})[),;]")
_BEYOND_CANCER = frozenset(("anti-cd20", "antiepileptic", "corticosteroid", "dmard", "thiopurine"))


class StudyDrugs:
    """The drugs in one study's words."""

    def __init__(self, view: StudyView) -> None:
        self.view, self.names = view, view.vocabulary.drugs

    @cached_property
    def codes(self) -> dict[str, tuple[str, ...]]:
        """The drugs of each code that the text defines once, as in "X plus Y (XY)"."""
        found: dict[str, set[frozenset[str]]] = {}
        for sentence, mentions in self.view.mentions.items():
            for place, last in enumerate(mentions):
                code = _DEFINED.match(sentence.text, last.end)
                if code and not self.names.resolve(code[1], near=False).drugs:
                    named = _defined(sentence.text, mentions[: place + 1], code[1].lower())
                    drugs = frozenset(drug for mention in named for drug in mention.drugs)
                    found.setdefault(code[1].lower(), set()).add(drugs)
        once = {code: sorted(*each) for code, each in found.items() if len(each) == 1}
        return {code: tuple(drugs) for code, drugs in once.items() if drugs}

    def mentions(self, text: str, *, is_treatment: bool) -> list[Mention]:
        """The drugs in a field's name or value. A short code needs some support to count."""
        return [
            mention
            for mention in self.names.mentions(text, bold=True)
            if not mention.is_code
            or (mention.kind == "drug" and mention.name in self.view.drugs_in_prose)
            or (is_treatment and (self.view.has_cancer or self._beyond_cancer(mention)))
        ]

    def _beyond_cancer(self, mention: Mention) -> list[tuple[str, ...]]:
        """A code's meanings outside oncology, where FU is a follow-up and GC a glucocorticoid."""
        return [m.drugs for m in mention.meanings if not any(map(self._is_for_cancer, m.drugs))]

    def _is_for_cancer(self, name: str) -> bool:
        drug = self.names.drugs.get(name)
        return bool(drug and drug.nscs and _BEYOND_CANCER.isdisjoint(drug.classes))

    def are_for_something_else(self, mentions: list[Mention]) -> bool:
        """Whether these are everyday drugs, in a study of cancer whose text never names them."""
        drugs = {drug for mention in mentions for drug in mention.drugs}
        is_everyday = all(self.view.vocabulary["comedication"].meanings(drug) for drug in drugs)
        is_aside = self.view.has_cancer and drugs.isdisjoint(self.view.drugs_in_prose)
        return bool(drugs) and is_everyday and is_aside

    def of(self, mention: Mention) -> tuple[str, ...]:
        """A mention's drugs. Of several meanings, it takes the one that fits the study."""
        if not mention.alternatives:
            return mention.drugs
        known = self.view.drugs_in_prose | set.intersection(*map(set, mention.alternatives))
        fitting = [drugs for drugs in mention.alternatives if known.issuperset(drugs)]
        if not fitting and mention.kind == "drug":
            beyond = self._beyond_cancer(mention)
            fitting = [d for d in mention.alternatives if (d in beyond) != self.view.has_cancer]
        return fitting[0] if len(fitting) == 1 else ()

    def is_in_title(self, mentions: list[Mention]) -> bool:
        """Whether the study's title names all of these, so that it is likely to be about them."""
        titles = (found for s, found in self.view.mentions.items() if s.passage == "title")
        return {m.name for found in titles for m in found} >= {m.name for m in mentions}

    def may_shorten_a_drug(self, word: str) -> bool:
        """Whether a drug's name begins with this word, as lapatinib does with "lapa"."""
        return len(word) > 2 and any(drug.startswith(word) for drug in self.names.drugs)

    def shortened_to(self, word: str) -> str:
        """The one drug of the text that begins with this word, or has its letters in order."""
        fitting = [drug for drug in self.view.drugs_in_prose if _shortens(word, drug)]
        return fitting[0] if len(fitting) == 1 else ""


def own_drugs(study: Study, name: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The drugs of a name that a curator typed, if this study's text gives it a meaning."""
    drugs = StudyDrugs(StudyView(study, vocabulary))
    whole = [m for m in vocabulary.drugs.mentions(name, bold=True) if m.text == name]
    return drugs.codes.get(name.lower()) or (drugs.of(whole[0]) if whole else ())


def _shortens(word: str, drug: str) -> bool:
    letters = iter(drug)
    is_in_order = word[0] == drug[0] and all(letter in letters for letter in word)
    return len(word) > 1 and (drug.startswith(word) or (len(word) > 2 and is_in_order))


def _defined(text: str, mentions: list[Mention], code: str) -> list[Mention]:
    """The last drug if the code shortens its name, else the list of drugs that it ends."""
    last = mentions[-1]
    if len(code) == 1 or last.text.lower().startswith(code.rstrip("0123456789")):
        return [last]
    listed = [last]
    for later, earlier in pairwise(reversed(mentions)):
        if not _TOGETHER.fullmatch(text, earlier.end, later.start):
            break
        listed.insert(0, earlier)
    # A drug that is not known here may be one of the list.
    is_cut = text[: listed[0].start].rstrip().endswith(("/", "+", " plus"))
    return [] if is_cut or len(listed) > len(code) else listed
