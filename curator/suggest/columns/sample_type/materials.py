"""What each field says that the samples are made of."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, NamedTuple

from curator.model.curation.suggestion import Evidence
from curator.suggest.view.facts import Fact
from curator.suggest.view.values import flags
from curator.vocabulary.lexicon import unknown_words, words
from curator.vocabulary.negation import denies_what_follows, denies_what_precedes, spelt_out

if TYPE_CHECKING:
    from curator.suggest.view.study import StudyView

# The kinds of material. Of several in one value, the first here wins.
KINDS = (
    *("cell_line", "dish", "model", "normal", "benign", "blood", "immune", "tumour", "control"),
    *("disease", "lining", "reference", "subtype"),
)
GROWN = frozenset(("cell_line", "dish", "model"))
OF_MATERIAL, OF_PERSON, NAME, DESCRIPTION = range(4)  # what a field describes
LETTERS = {
    **dict.fromkeys(("t", "c", "ca", "m", "p", "tp", "tm"), "tumour"),
    **dict.fromkeys(("n", "nt", "na", "adj", "para"), "normal"),
}
# What no and yes mean under these names.
_ANSWERED = {
    "tumor": ("normal", "tumour"),
    "malignant": ("benign", "tumour"),
    "normal": ("tumour", "normal"),
}
# Comparisons and paragraphs speak of more than the sample's own material.
_COMPARING = frozenset(("vs", "versus", "against", "compared"))
_LONGEST_LABEL = 200
_BESIDE = re.compile(
    r"(?i)(?<=\w) (?:adjacent to|next to|with matched|paired with|arising (?:in|from)) "
)
_PERSON = r"\b(?:patient|donor|subject|individual|survivor)s?\b"
_BESIDE_DONOR = re.compile(rf"(?i)(.+?)(?: of | from |, | \().*{_PERSON}|.*{_PERSON}(.+)")
_DOSED = re.compile(r"(?i:dmso|vehicle|ethanol(?! (?:inj|abl))|etoh|[nµμu]g/ml)|\d ?[nµμu]M\b")
_NUMBERED_CELLS = re.compile(r"^(?!CD|Pt|PT)[A-Z][\w-]*\d\w*,? [a-z ]+ cells$")
_XENOGRAFT = re.compile(r"(?is)(?!.*(?:derived|established|\bno))[^.]{0,40}xenograft")
_NUMBER = re.compile(r"\d+")
_FIGURE = re.compile(r"[\d.%]+")
_SERIAL = re.compile(r"[A-Z]+\d{3,}")  # TB2682 is no tuberculosis
_STEM = re.compile(r"[A-Za-z]+-?\d+")
_MALIGNANT_ENDINGS = ("sarcoma", "carcinoma", "blastoma", "cytoma")
_OF_TISSUE = (" tumor ", " tumors ", " tissue ", " biopsy ", " primary ", " metastasis ")
_FROM_SURGERY = (" biopsy ", " surgical ", " resection ", " ffpe ")
_UNLIKE = ("predicted", "prior", "measure", "metastasis", "response", "age", "followup", "id")
_CLINICAL = (
    *("os", "rfs", "dfs", "pfs", "efs", "dmfs", "survival", "death", "relapse", "followup"),
    *("grade", "pcr", "best", "tnm", "figo"),
)
_NO_BLASTS = re.compile(r"(?i)\bcord blood|^remission (?:sample|(?:bone )?marrow|bm|blood)$")
_REMISSION = re.compile(r"(?i)^(?:(?:at |complete )?remission|cr)$")
_OF_INFECTION = re.compile(r"(?:sero)?status|state|subject|group|disease|diagnosis|infection")
_UNINFECTED = ("uninfected", "non infected", "not infected", "seronegative")
_FEW, _MANY = 8, 60  # distinct values of a field


class Label(NamedTuple):
    """A field that says what some samples are."""

    fact: Fact
    kinds: dict[str, str]  # of each value that is understood
    keywords: dict[str, set[str]]  # the words that decided each kind

    @property
    def rank(self) -> int:
        return _rank(self.fact)

    @property
    def varies(self) -> bool:
        return len({self.kinds.get(value) for value in {*self.fact.cells}}) > 1

    def says(self, *kinds: str) -> bool:
        return any(kind in self.keywords for kind in kinds)

    def values(self, *kinds: str) -> list[str]:
        return [value for value, kind in self.kinds.items() if kind in kinds]

    def samples(self, *kinds: str) -> int:
        return sum(self.fact.counts[value] for value in self.values(*kinds))


class Materials:
    """The labels of one study, and what they show together. `cancer` must be decided."""

    def __init__(self, view: StudyView) -> None:
        self.view, self._lexicon = view, view.vocabulary["material"]
        self.cancers = {*view.column("cancer")} - {""}
        self._kin = {kin for name in self.cancers for kin in view.vocabulary.cancers.lineage(name)}
        self.is_of_blood = "lymphoma" in self._kin or any(
            map(view.vocabulary.cancers.is_liquid, self.cancers)
        )

    @cached_property
    def all_lines(self) -> Fact | None:
        """The field that names a cell line for every sample, as most studies have."""
        lines, size = self.view.tagged("line"), self.view.size
        return next((fact for fact in lines if self.read(fact).samples("cell_line") == size), None)

    def xenografts(self) -> Iterator[tuple[Fact, list[str]]]:
        """Each field of a few values that calls some samples xenografts, with those values."""
        for fact in self.view.facts:
            is_label = len(fact.counts) <= _FEW and _rank(fact) < NAME
            if is_label and (grafts := [*filter(_XENOGRAFT.match, fact.counts)]):
                yield fact, grafts

    @cached_property
    def labels(self) -> list[Label]:
        """The fields that say what samples are, the most trusted first."""
        if self.all_lines:
            return [self.read(self.all_lines)]
        facts = sorted(filter(self._may_tell, self.view.facts), key=lambda f: (_rank(f), f.is_text))
        found = [label for label in map(self.read, facts) if label.kinds]
        if any(each.says("tumour") and each.fact.field.channel == 1 for each in found):
            # A second channel that is all normal is what the tumours were compared with.
            found = [e for e in found if e.fact.field.channel == 1 or e.varies or e.says("tumour")]
        if any(each.rank < NAME and each.says("model") and each.says("tumour") for each in found):
            # A field that tells a tumour from its xenografts outweighs a name such as "PDX 3".
            found = [each for each in found if each.rank < NAME or not each.says("model")]
        sorting = [each for each in found if each.rank == OF_MATERIAL and each.says("model")]
        if any(each.varies for each in sorting) and not self.cancers:
            # An organoid's name may be that of the line that it was grown from.
            found = [each for each in found if each.rank < NAME or not each.says("cell_line")]
        return [each for each in found if each.varies or each.rank != DESCRIPTION] or found

    def saying(self, *kinds: str) -> list[Label]:
        return [label for label in self.labels if label.says(*kinds)]

    @cached_property
    def has_clinical_data(self) -> bool:
        facts = self.view.tagged(*_CLINICAL, without=("age", "measure", "unlike"))
        return any(
            len(f.counts) > 1 and f.doubt < 2 and not (f.pattern and f.has("grade")) for f in facts
        )

    @cached_property
    def culture(self) -> Evidence | None:
        """The words that show the samples to be grown, where no field of their own says more."""
        if self.has_clinical_data:
            return None
        for label in self.saying(*GROWN):
            is_most = label.says("dish") or 2 * label.samples(*GROWN) > self.view.size
            if not label.varies or (is_most and not self._shows_tissue):
                return label.fact.evidence(label.values(*GROWN))[0]
        for fact in self.view.tagged("therapy", "culture"):
            is_dosed = any(map(_DOSED.search, fact.counts)) and not any(self.view.about("topical"))
            is_grown = fact.has("culture") and fact.wording.strip() != "primary"
            if (is_dosed or is_grown) and 2 * fact.filled > self.view.size:
                return fact.evidence()[0]
        is_told = self._shows_tissue or (self.is_sorted and self.saying("tumour"))
        sentence = not is_told and self.view.laboratory
        return sentence.evidence if sentence else None

    @property
    def is_sorted(self) -> bool:
        """Whether a field on the material tells the grown samples from the others."""
        return any(e.varies and e.rank == OF_MATERIAL for e in self.saying("cell_line", "model"))

    @property
    def is_all_grown(self) -> bool:
        return any(label.samples(*GROWN) == self.view.size for label in self.labels)

    @cached_property
    def _shows_tissue(self) -> bool:
        """Whether the fields show that some samples come straight from people."""
        for label in self.saying("tumour", "normal"):
            said = f" {' '.join(words(' '.join(label.values('tumour', 'normal')[:_FEW])))} "
            is_tissue = any(word in said for word in _OF_TISSUE) and " cells " not in said
            is_contrast = label.says("tumour") and label.says("normal")
            if label.rank != DESCRIPTION and (is_tissue or is_contrast):
                return True
        if not self.cancers and any(map(self._lists_organs, self.view.tagged("tissue"))):
            return True
        titles = [fact for fact in self.view.facts if fact.field.role == "title"]
        names = {word for fact in titles for value in fact.glimpse for word in words(value)}
        is_named = "pt" in names or ("patient" in names and "derived" not in names)
        is_named |= any(w in f.wording for f in self.view.tagged("tissue") for w in _FROM_SURGERY)
        return is_named or any(len(fact.counts) > _FEW for fact in self.view.tagged("age"))

    def _lists_organs(self, fact: Fact) -> bool:
        """Whether the values are the bare names of several organs, as in a survey of the body."""
        is_organ = self.view.vocabulary["tissue"].exact
        is_several = 2 < len(fact.counts) <= _FEW and not self.saying(*GROWN)
        return is_several and all(is_organ(words(value)) for value in fact.counts)

    def read(self, fact: Fact) -> Label:
        kinds, keywords = {}, defaultdict(set)
        for value, (kind, keyword) in self._in_context(fact, self._each_value(fact)).items():
            kinds[value] = kind
            keywords[kind].add(keyword)
        return Label(fact, kinds, dict(keywords))

    def _may_tell(self, fact: Fact) -> bool:
        if fact.is_text or fact.has("line"):
            return True
        values = [*islice(filterfalse(_FIGURE.fullmatch, fact.counts), _FEW + 1)]
        values = values if len(values) <= _FEW else []
        said = {kind for value in values for kind in self._lexicon.meanings(value)}
        if fact.has(*_UNLIKE, "therapy"):
            return words(fact.name) == ("model",) and "model" in said
        is_named = fact.has("tissue", "disease", "diagnosis", "group", "sample")
        if (is_named and len(fact.unknown) <= 1) or words(fact.name) == ("tumor",):
            return True
        # Whatever its name, it may set tumours or patients against healthy people or cultures.
        is_contrast = "tumour" in said and said & {"normal", "lining"} and fact.doubt <= 2
        is_normal = "normal" in said and (
            not {"healthy", "adjacent"}.isdisjoint(fact.wording.split())
            or fact.has("grade", "stage")
            or self.view.vocabulary["tissue"].meanings(fact.wording)
        )
        return bool(
            (is_contrast and ("normal" in said or not fact.has("status", "disease")))
            or (is_normal or said & {"cell_line", "model"})
            or (said == {"reference"} and " rna " in fact.wording)
            or ("control" in said and not fact.has("unlike"))
            or self._coded(fact)
            or self._free_of_disease(fact)
        )

    def _free_of_disease(self, fact: Fact) -> dict[str, tuple[str, str]]:
        """Values that mean so only in this study: "HIV-negative", or a leukaemia's "remission"."""
        if not 1 < len(fact.counts) <= _FEW or fact.is_text:
            return {}
        if self.is_of_blood and not fact.has("status", "response"):
            # Unless other samples are from diagnosis, "remission" is the patient's outcome.
            is_when = not fact.value_words.isdisjoint(("diagnosis", "diagnostic", "dx"))
            free = [*filter(_NO_BLASTS.search, fact.counts)]
            free += filter(_REMISSION.match, fact.counts if is_when else ())
            return dict.fromkeys(free, ("benign", ""))
        if self.cancers or not self.view.microbe:
            return {}
        microbes, found = self.view.vocabulary["microbe"], {}
        for value in fact.counts:
            text = " ".join(spelt_out(f"{fact.name} {value}"))
            rest = " ".join(filterfalse(_OF_INFECTION.fullmatch, unknown_words(text, [microbes])))
            named = {*microbes.meanings(text)}
            is_denied = rest in _UNINFECTED or (named and rest in ("negative", "neg", "no"))
            if is_denied and named <= {self.view.microbe}:
                found[value] = ("control", "")
        return found

    def _coded(self, fact: Fact) -> dict[str, str]:
        """Letters such as T and N, and answers to a name such as "is tumour" or "asthma"."""
        if not 1 < len(fact.counts) <= _FEW or fact.is_text:
            return {}
        name = " ".join(words(fact.name)).removeprefix("is ").removesuffix(" status")
        kinds = _ANSWERED.get(name)
        if not kinds and not self.cancers and disease_flag(self.view, fact):
            kinds = ("control", "disease")
        if kinds and len({*(answered := flags(fact, self.view.vocabulary["answer"])).values()}) > 1:
            return {value: kinds[int(bit)] for value, bit in answered.items()}
        codes = {value.lower() for value in fact.counts}
        has_one_tumour = len(codes & {"t", "c", "ca", "tp"}) == 1  # beside T, a C may be a control
        is_coded = codes <= LETTERS.keys() and has_one_tumour and codes & {"n", "nt", "adj", "para"}
        return {v: LETTERS[v.lower()] for v in fact.counts} if is_coded and fact.doubt < 2 else {}

    def _each_value(self, fact: Fact) -> dict[str, tuple[str, str]]:
        """Each value's kind, with the words that decide it."""
        if coded := self._coded(fact):
            return {value: (kind, "") for value, kind in coded.items()}
        found: dict[str, tuple[str, str]] = {}
        for values in fact.shapes:
            first = self._kind(fact, fact.said(values[0]), len(fact.shapes) <= _MANY)
            found |= dict.fromkeys(values, first)
            if first[0] == "cell_line" and first[1]:  # whose number is part of its name
                found |= {value: self._kind(fact, fact.said(value), True) for value in values[1:]}
        return found | self._free_of_disease(fact)

    def _kind(self, fact: Fact, text: str, is_worth_naming: bool) -> tuple[str, str]:
        if len(text) > _LONGEST_LABEL or not _COMPARING.isdisjoint(words(text)):
            return "", ""
        said = words(text := self._without_neighbour(text))
        hits = {}
        for kind, start, end in self._lexicon.scan(said):
            is_denied = denies_what_follows(said[:start]) or denies_what_precedes(said[end:])
            if not is_denied or kind in ("tumour", "disease"):
                hits["lining" if is_denied else kind] = " ".join(said[start : end + is_denied])
        letters, _, number = hits.get("cell_line", "").partition(" ")
        if number.isdigit() and f" {letters} {int(number) + 1} " in fact.wording:
            del hits["cell_line"]  # PC3 among PC1, PC2 and PC4
        elif letters and not number and letters.upper() in self.view.disease_codes:
            hits["disease"] = hits.pop("cell_line")  # as LCL in a study of leishmaniasis
        if self.is_of_blood or _rank(fact) != OF_MATERIAL:
            hits.pop("immune", None)
        if self.is_of_blood:
            hits.pop("blood", None)
        if hits.get("benign") == "benign" and self.cancers == {"prostate cancer"}:
            hits["normal"] = "benign"  # the pathologist's word for prostate that has no cancer
        if {"normal", "tumour"} <= hits.keys() and {"and", "or"} & {*said} and len(fact.counts) < 2:
            return "", ""
        if fact.has("line") and self._is_line(text, hits):
            return "cell_line", ""
        kind = next((each for each in KINDS if each in hits), "")
        if kind in ("", "disease") and is_worth_naming:
            kind = self._named(fact, text) or kind
        if kind == "tumour" and self._is_only_donors(text):
            return "donor", ""
        return kind, hits.get(kind, "")

    def _is_line(self, text: str, hits: dict[str, str]) -> bool:
        """A field called "cell line" may hold "primary tumour" or "lavage fluid" all the same."""
        is_material = (hits.keys() - {"cell_line"}) or self.view.vocabulary["tissue"].meanings(text)
        is_plain = len(words(text)) > 1 or "cell_line" in hits or not hits
        is_denied = text.lower() in ("no", "none")
        return not is_denied and (not is_material or (is_plain and bool(_NUMBER.search(text))))

    def _named(self, fact: Fact, text: str) -> str:
        """The kind that the name of a disease or an organ implies."""
        vocabulary, said = self.view.vocabulary, words(text)
        is_about_health = fact.has("disease", "diagnosis")
        denied = " ".join(said[1:]) if denies_what_follows(said[:1]) else ""
        is_code = len(said) == 2 and denied and not vocabulary["names"].exact(said[1:])
        if is_about_health and (
            said == ("none",) or is_code or vocabulary.diseases.standardise(denied)
        ):
            return "" if self.cancers else "control"
        if vocabulary.cancers.find(text) or any(w.endswith(_MALIGNANT_ENDINGS) for w in said):
            # "Non-HCC liver" is normal, but "non-TNBC" is another tumour.
            rest = " ".join(said[2:])
            is_denied = denies_what_follows(said[:1]) and not vocabulary.cancers.find(rest)
            is_organ = is_denied and vocabulary.cancers.sites(rest)
            return "normal" if is_organ else "tumour"
        if diseases := vocabulary.diseases.find(_SERIAL.sub("", text)):
            return "tumour" if any(map(vocabulary.diseases.is_neoplasm, diseases)) else "disease"
        sites = {*vocabulary.cancers.sites(text)} if len(said) <= 2 else set()
        return "lining" if sites & (self._kin or sites) and "primary" not in said else ""

    def _is_only_donors(self, text: str) -> bool:
        """In "skin of a melanoma patient" the cancer is the donor's, and not the material."""
        found, vocabulary = _BESIDE_DONOR.match(text), self.view.vocabulary
        material = (found[1] or found[2]) if found and not self.is_of_blood else ""
        if "tumour" in self._lexicon.meanings(material) or vocabulary.cancers.find(material):
            return False
        return bool(vocabulary["tissue"].meanings(material))

    def _without_neighbour(self, text: str) -> str:
        """A "carcinoma adjacent to normal mucosa" is a carcinoma."""
        head, *beside = _BESIDE.split(text, 1)
        is_tumour = beside and {*self._lexicon.meanings(head)} == {"tumour"}
        return head if is_tumour and "tumour" not in self._lexicon.meanings(beside[0]) else text

    def _in_context(
        self, fact: Fact, found: dict[str, tuple[str, str]]
    ) -> dict[str, tuple[str, str]]:
        """The values' kinds, less those that mean nothing beside the field's other values."""
        kinds = {kind for kind, _ in found.values()}
        is_lining = kinds == {"lining"} and all(word for _, word in found.values())
        if is_lining and self.cancers and _rank(fact) == OF_MATERIAL:
            return dict.fromkeys(found, ("donor", ""))  # all is mucosa, whatever the donors have
        if "cell_line" in kinds:  # beside known lines, "XY-12 melanoma cells" is one more
            lines = (v for v in found if found[v][0] == "tumour" and _NUMBERED_CELLS.search(v))
            found = found | dict.fromkeys(lines, ("cell_line", ""))
        if "dish" in kinds and fact.is_text:  # "M14R2-PLX" comes from the dish of "M14-DMSO"
            stems = {value: stem[0] for value in found if (stem := _STEM.match(value))}
            grown = {stem for value, stem in stems.items() if found[value][0] == "dish"}
            kin = (value for value, stem in stems.items() if stem in grown and not found[value][0])
            found = found | dict.fromkeys(kin, ("dish", ""))
        is_about_health = _rank(fact) == OF_MATERIAL or fact.has("disease", "diagnosis")
        ignored = {"", "subtype"}
        if not _is_lining_normal(fact, [*found.values()]):
            ignored.add("lining")
        # In a dye swap the patient is on whichever channel the reference is not.
        if "reference" in kinds and len({each.field.channel for each in self.view.facts}) > 1:
            ignored.add("reference")
        # "Normal" beside "luminal", or in a "cytogenetic group", is a kind of tumour.
        if "subtype" in kinds or (fact.unknown and not is_about_health and "tumour" not in kinds):
            found = {value: each for value, each in found.items() if words(value) != ("normal",)}
        return {value: each for value, each in found.items() if each[0] not in ignored}


def disease_flag(view: StudyView, fact: Fact) -> str:
    """The disease of a field such as "asthma: yes", if it is the only one: several are history."""

    def named(each: Fact) -> str:
        name = " ".join(word for word in words(each.name) if word not in ("status", "diagnosis"))
        is_flag = name and len(each.counts) == 2 and flags(each, view.vocabulary["answer"])
        return (is_flag and view.vocabulary.diseases.standardise(name)) or ""

    name = named(fact)
    is_named_elsewhere = name and (view.cancer_names or view.tagged("disease", "diagnosis"))
    is_alone = name and not is_named_elsewhere and sum(bool(named(f)) for f in view.facts) == 1
    title = view.study.about.title
    is_subject = is_alone and (not title or name in view.vocabulary.diseases.find(title))
    return name if is_subject else ""


def _is_lining_normal(fact: Fact, found: list[tuple[str, str]]) -> bool:
    """Beside "colon tumour", "colon" or "mucosa" is normal; beside "metastasis", the primary."""
    kinds = {kind for kind, _ in found}
    if "normal" in kinds or not any(k == "tumour" and "metasta" not in w for k, w in found):
        return False
    if _rank(fact) == NAME:  # where "disease free" speaks of the patient
        return all(word.isalpha() for kind, word in found if kind == "lining")
    return len(found) <= 3 and (_rank(fact) == OF_MATERIAL or not fact.has("status"))


def _rank(fact: Fact) -> int:
    role = fact.field.role
    if fact.has("tissue", "sample") or role == "material":
        return OF_MATERIAL
    return {"title": NAME, "source": NAME, "description": DESCRIPTION}.get(role, OF_PERSON)
