"""What a study's samples are as a whole, which stands for those that no field singles out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from curator.model.curation.suggestion import Evidence
from curator.suggest.building import ENOUGH
from curator.suggest.candidate import Doubt
from curator.suggest.columns.sample_type.materials import GROWN, NAME, OF_MATERIAL, OF_PERSON, Label
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words

_TUMOUR_SAMPLES = re.compile(
    r"tumou?r|omas?\b|metastas|malignant|cancers|cancer (?:tissue|sample|specimen|biops|and)"
    r"|leuka?emi|blasts|(?-i:\b[AC][ML]L\b)",
    re.IGNORECASE,
)
_PATIENTS_WITH = re.compile(r"(?i)\b(?:patients? with(?: [\w-]+){1,3}|[\w-]+ patients?)\b")
_RISK = re.compile(r"(?i)cancer (?:risk|susceptibility|predisposition|prevention)")
_OF_BLOOD = re.compile(r"(?i)\b[BT][ -]cells?$")
_CODE = re.compile(r"[A-Z]{1,3}\d?")
_HEALTHY_CODES = frozenset(("H", "HD", "HS", "N", "NC", "ND", "NHD", "NN"))
_NORMAL_CODES = frozenset(("AN", "N", "NB", "NC", "NM", "NN", "NT"))  # of tissues
# Words for cultures that are no lines.
_FRESH = frozenset(("primary", "donors", "isolated", "blood", "cd"))
_OF_DONORS = ("tumour", "disease", "blood", "immune", "benign", "control", "lining")
_OF_CULTURES = frozenset(("cell", "cells", "rep", "replicate", "clone", "wt", "ko", "control"))
_BARE = {("tumor",), ("cancer",), ("tumor", "tissue"), ("tumor", "cells")}
_WORDS_OF_A_LABEL = 6  # a longer title would name the cancer
SHORT_TABLE = 12
_SOME = 0.2  # the share of samples called tumours that makes tumours of the unlabelled ones
_UNLIKE_DIAGNOSIS = ("age", "stage", "therapy", "response", "technical")
_INFERRED = Doubt("No field says so, so check that it holds for all of them.")


class Default(NamedTuple):
    """A reading of the samples that no field singles out."""

    rule: str
    type: str  # "" leaves them empty
    reason: str
    evidence: list[Evidence] = []
    doubts: list[Doubt] = [_INFERRED]
    overrules: tuple[str, ...] = ()  # kinds that then describe the donor, and not the material


_UNKNOWN = Default("unknown", "", "The record does not say what was sampled.")


def defaults(view: StudyView) -> Iterator[Default]:
    """The readings of the samples that no field singles out, the likeliest first."""
    materials, about = view.materials, view.study.about
    has_cancer = names_cancer(view)
    rival = Default(
        "tumours", "tumour", "They may be tumours.", [], [Doubt("Nothing says so.", grave=True)]
    )
    named = (e.fact for e in materials.saying("tumour") if "tissue" in words(e.fact.name))
    if (culture := materials.culture) and not culture.field and (fact := next(named, None)):
        reason = f"{fact.shown} names a cancer, and the text speaks of cultures."
        yield Default(
            "grown_or_not", "", reason, [*fact.evidence(), culture], overrules=("tumour",)
        )
    elif culture:
        yield _cultures(view, culture)
        yield from [rival] if has_cancer and not culture.field else []
    elif has_cancer or (materials.has_clinical_data and not _is_described(view)):
        yield _tumours(view)
    elif healthy := _healthy(view):
        reason = "The text speaks of healthy people, and names no disease."
        yield Default("healthy", "normal", reason, [healthy], overrules=("blood", "immune"))
    elif view.cancer_names and not about.summary and all(e.rank >= NAME for e in materials.labels):
        yield _UNKNOWN  # some of the names are those of cancers
    elif materials.labels or view.diseases or about.summary or _is_never_tumour(view):
        evidence = [sentence.evidence for sentence in view.sentences[:1]]
        is_open = materials.has_clinical_data and not (view.diseases or materials.saying("disease"))
        doubts = [_INFERRED._replace(grave=is_open)]
        yield Default("no_cancer", "other", "No cancer is named.", evidence, doubts)
        yield from [] if view.diseases or materials.labels else [rival]
    else:
        yield _UNKNOWN


def _cultures(view: StudyView, culture: Evidence) -> Default:
    """Cell lines, unless the cells are fresh or a field already says which samples are lines."""
    materials = view.materials
    text = " ; ".join([culture.quote, *(sentence.text for sentence in view.about("dish"))])
    said = {*view.vocabulary["material"].meanings(text)}
    said.update(*(label.keywords for label in materials.labels))
    origins = [view.study.about.design, *(fact.glimpse[0] for fact in view.tagged("tissue"))]
    is_fresh = not _FRESH.isdisjoint(words(" ".join(origins)))
    is_line = ("cell_line" in said or ("dish" in said and not is_fresh)) and not materials.is_sorted
    if any("primary" in fact.value_words for fact in view.tagged("tissue") if len(fact.counts) < 2):
        is_line = False  # a field outweighs the text
    overruled = (*_OF_DONORS, "normal" if is_line else "dish")
    reason = "The record speaks of cells or models that were grown in a laboratory."
    kind = "cell_line" if is_line else "other"
    return Default("cultures", kind, reason, [culture], overrules=overruled)


def names_cancer(view: StudyView) -> bool:
    """A word in a title does not outweigh a field that names another disease."""
    labels, vocabulary = view.materials.saying("tumour", "donor"), view.vocabulary
    if "cancer" in view.decided or any(label.rank < NAME for label in labels):
        return True
    title, summary = view.study.about.title, view.study.about.summary
    said = (kind for s in view.sentences for kind in vocabulary["material"].meanings(s.text))
    if summary and not view.cancers and "tumour" not in said:
        labels = []  # a code in the names, such as ILC, then means something else
    elif not (summary or view.diseases):
        labels += _adjacent(view)
    is_titled = "tumour" in vocabulary["material"].meanings(title) or any(
        map(vocabulary.diseases.is_neoplasm, vocabulary.diseases.find(title))
    )
    is_other = any(label.rank < NAME for label in view.materials.saying("disease"))
    return bool(labels or is_titled) and not is_other


def _is_never_tumour(view: StudyView) -> bool:
    """Whether the tissue is one, such as placenta or muscle, with no usual cancer."""
    said, vocabulary = "".join(fact.wording for fact in view.tagged("tissue")), view.vocabulary
    return bool(vocabulary["tissue"].meanings(said)) and not vocabulary.cancers.sites(said)


def _is_described(view: StudyView) -> bool:
    about = view.study.about
    is_long = bool(about.summary) or len(about.title.split()) > _WORDS_OF_A_LABEL
    is_of_tumours = _TUMOUR_SAMPLES.search(f"{about.title} {about.design}")
    return bool(view.diseases or view.materials.saying("disease", "blood")) or (
        is_long and not is_of_tumours
    )


def _healthy(view: StudyView) -> Evidence | None:
    is_named = any(sentence.is_direct for _, sentence in view.diseases)
    if is_named or view.materials.saying("disease", "control", "normal") or unexplained_codes(view):
        return None
    if any("patients" in words(sentence.text) for sentence in view.sentences if sentence.is_direct):
        return None
    said = (s for s in view.sentences if "healthy" in words(s.text) or "healthy" in view.topics(s))
    return next((each.evidence for each in said if each.is_direct), None)


def _tumours(view: StudyView) -> Default:
    """In a study of cancer, the other samples are tumours unless something speaks against it."""
    materials, about = view.materials, view.study.about
    told = materials.saying("tumour")
    is_sampled = any(each.rank == OF_MATERIAL and each.fact.name for each in told)
    for label in materials.saying("donor"):
        reason = f"{label.fact.shown} names a tissue, and the cancer may only be its donor's."
        overruled = () if label.varies or is_sampled else ("tumour",)
        return Default("donor", "", reason, label.fact.evidence(label.kinds), overrules=overruled)
    if any(map(strange_values, materials.labels)):
        return _UNKNOWN
    # Most summaries of work on cells speak of patients too, as background.
    clinics = [s for s in view.about("patients") if s.is_direct or not s.is_general()]
    evidence = [min(clinics, key=lambda s: s.passage != "design").evidence] if clinics else []
    sampled = _PATIENTS_WITH.sub("", about.design or about.title)
    others = set() if _TUMOUR_SAMPLES.search(sampled) else other_materials(view, sampled)
    if "blood" in others and told and all(each.rank == OF_PERSON for each in told):
        reason = "The text speaks of blood or another fluid, so the cancer is only the donor's."
        return Default("fluid", "other", reason, evidence, overrules=("tumour",))
    is_told = any(each.samples("tumour") > _SOME * view.size for each in told)
    is_cohort = clinics or materials.has_clinical_data or _adjacent(view) or _is_plain_cohort(view)
    is_of_risk = _RISK.search(about.title) and not materials.has_clinical_data
    if not is_told and ((others and about.design) or is_of_risk or not is_cohort):
        return _UNKNOWN
    if not names_cancer(view):
        doubt = Doubt("No cancer is named.", grave=not clinics)
        return Default("clinical_data", "tumour", "The samples have clinical data.", [], [doubt])
    is_alone = not other_materials(view, about.title, about.design, about.summary)
    is_sure = clinics and materials.has_clinical_data and is_alone and not materials.labels
    reason = "The study is of patients with cancer."
    return Default("tumours", "tumour", reason, evidence, [] if is_sure else [_INFERRED])


def other_materials(view: StudyView, *texts: str) -> set[str]:
    """The materials besides tumours that these texts speak of."""
    others = {"normal", "benign", *GROWN} | (set() if view.materials.is_of_blood else {"blood"})
    return others & {*view.vocabulary["material"].meanings(" ; ".join(texts))}


def strange_values(label: Label) -> list[str]:
    """Values that are not understood, beside a bare "tumour" or a few: they may be anything."""
    if label.rank != OF_MATERIAL or not label.says("tumour"):
        return []
    unread = [value for value in label.fact.counts if value not in label.kinds]
    is_minority = label.fact.has("tissue") and label.fact.share(unread) > ENOUGH
    if is_minority or any(words(value) in _BARE for value in label.kinds):
        return unread
    # Beside "lymphoma", "B cells" may be the normal ones that it was compared with.
    may_be_normal = (value for value in unread if _OF_BLOOD.search(value) or value in _NORMAL_CODES)
    return [*may_be_normal] if label.fact.has("tissue") else []


def unexplained_codes(view: StudyView) -> tuple[Fact, list[str]] | None:
    """A field of diagnoses with several codes, such as HV and UC, that are not understood."""
    for fact in view.tagged("disease", "diagnosis", "group", "tissue", without=_UNLIKE_DIAGNOSIS):
        codes = [*filter(_CODE.fullmatch, fact.counts)] if len(fact.counts) <= SHORT_TABLE else []
        kinds = view.materials.read(fact).kinds if codes else {}
        codes = [code for code in codes if code not in kinds]
        # Beside patients alone, one code such as HD or NC is enough.
        may_be_healthy = len(fact.counts) > 1 and {*kinds.values()} <= {"disease", "tumour"}
        healthy = _NORMAL_CODES if fact.has("tissue") else _HEALTHY_CODES
        is_several = len(codes) > 1 and fact.has("disease", "diagnosis", "group")
        if is_several or (may_be_healthy and healthy.intersection(codes)):
            return fact, codes
    return None


def has_code_for_healthy(view: StudyView) -> bool:
    """Whether a code that nothing explains starts as "healthy" or "normal" does."""
    _, codes = unexplained_codes(view) or (None, [])
    return any(code[0] in "HN" and code not in view.disease_codes for code in codes)


def _adjacent(view: StudyView) -> list[Label]:
    """The fields that call some samples adjacent, so that the others are what they lay beside."""
    normal = view.materials.saying("normal")
    return [each for each in normal if each.varies and "adjacent" in each.keywords["normal"]]


def _is_plain_cohort(view: StudyView) -> bool:
    """Whether the cancer is named, and nothing hints at an experiment."""
    said = {word for fact in view.facts for word in fact.wording.split()}
    is_grown = view.has_conditions or any(view.about("dish")) or not _OF_CULTURES.isdisjoint(said)
    return "cancer" in view.decided and not is_grown
