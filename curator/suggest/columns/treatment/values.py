"""The drugs in one value of a treatment field. A word that may be a drug is never dropped."""

import re
from typing import NamedTuple

from curator.model.columns import NO_DRUG, UNSPECIFIED, join_drugs
from curator.model.drugs import Mention
from curator.suggest.columns.treatment.codes import StudyDrugs
from curator.suggest.columns.treatment.mentions import has_unnamed, uses_of
from curator.vocabulary.drugs.names import around
from curator.vocabulary.drugs.phrases import DRUG_LIKE
from curator.vocabulary.lexicon import unknown_words, words
from curator.vocabulary.negation import stated

ENDOCRINE = "class:endocrine therapy"
_NAME = "\0"  # stands for a known drug or regimen
_ITEMS = re.compile(r"(?<!\bw)/|[+,;&→]|-?>|\b(?:plus|then|and|followed by)\b", re.IGNORECASE)
_AFTER_SURGERY = re.compile(r"\([^()]*\bpost[ -]?(?:sx|op|surg)[^()]*\)", re.IGNORECASE)
# What stands for a space: "nab_paclitaxel", "Zoledronic.acid", "noTrastuzumab", "TaxolHerceptin".
_GAP = re.compile(
    r"_|(?<=[A-Za-z]{3})\.(?=[A-Za-z]{2})|(?:(?<=[nN]o)(?<![A-Za-z]..)|(?<=[a-z]{4}))(?=[A-Z][a-z])"
)
_CYCLES = re.compile(r"(?i)\b([a-z]{2,4})(?-i:X|(?<=[a-z])x)\d")
_EARLIER = re.compile(r"\b(?:after|post|following)\W*$", re.IGNORECASE)
EITHER = re.compile(r"\b(?:or|vs|versus)\b|(\+/-|±|with or without)", re.IGNORECASE)
# A maker's code, or an initial other than that of surgery.
_SURELY_A_DRUG = re.compile(r"\b[A-Z]{2,5}-?\d{3}|^[\d\sx]*[A-RT-Z](?: ?x ?\d+)?\s*$")
# A word tied to a regimen, as in "Xy-CHOP". "A-CHOP" is rather the name of an arm.
_TIED = re.compile(rf"\b(?![A-C]-)([A-Z][A-Za-z]*)-{_NAME}|{_NAME}-(?!Like)([A-Z][A-Za-z]*)")
_INITIAL = re.compile(rf"\b[DGKRV]-{_NAME}|{_NAME}-[BHPT]\b")  # of a drug, as in "R-Benda"
_MOST_WORDS_OF_A_NAME = 2
_SECTIONS = ("treatment", "course", "before_drug", "after_drug")
# What an item without a drug's name may be. Where it says several, the first of these counts.
_KINDS = (
    *("dish", "nothing", "healthy", "placebo", "none", "endocrine", "unspecified", "procedure"),
    *("before", "after", "both", "radiation", "treated", "control", "withheld"),
)


class Reading(NamedTuple):
    """`drugs` is a cell of the column. Where it is empty, `kind` may say what the value is."""

    drugs: str = ""
    kind: str = ""  # a meaning of the `treatment` lexicon, "dose" or "unknown"
    doubt: str = ""
    unsure: Mention | None = None  # a code with several meanings


def read_value(study: StudyDrugs, text: str, *, is_treatment: bool) -> Reading:
    """Read a value's drugs. Unless its field `is_treatment`, only unmistakable words count."""
    vocabulary, text = study.view.vocabulary, _GAP.sub(" ", _AFTER_SURGERY.sub("", text))
    if text.endswith("?"):
        return Reading()
    if is_treatment and (defined := study.codes.get(text.lower())):
        return Reading(join_drugs(defined))
    if any(study.names.mentions(code.upper(), bold=True) for code in _CYCLES.findall(text)):
        return Reading()  # in one letter case, "ECX4" is ECX or four cycles of EC
    mentions = study.mentions(text, is_treatment=is_treatment)
    if not mentions:
        if is_treatment:
            return _of_items(study, text, text, set())
        kinds = vocabulary["treatment"].meanings(text)
        if "placebo" in kinds or "untreated" in words(text):
            return Reading(NO_DRUG, "placebo" if "placebo" in kinds else "none")
        return Reading(kind=next((kind for kind in kinds if kind in ("healthy", "before")), ""))
    uses = dict(zip(mentions, uses_of(vocabulary, text, mentions), strict=True))
    if not (given := [mention for mention in mentions if uses[mention] == "given"]):
        meant = {"denied": NO_DRUG, "other": UNSPECIFIED * is_treatment}
        return Reading(meant.get(min(uses.values()), ""))
    spelt_out = {drug for mention in given for drug in mention.drugs}
    given = [m for m in given if not any(map(spelt_out.issuperset, m.alternatives))]
    if unsure := next((mention for mention in given if not study.of(mention)), None):
        return Reading(unsure=unsure)
    if any(_EARLIER.search(gap) for gap in around(text, given)[1:-1]):
        return Reading()  # in "X after Y", Y may be an earlier line of treatment
    each = [{*study.of(mention)} for mention in given]
    if either := EITHER.search(text, given[0].end, given[-1].start):
        sure = each[0] if either[1] and len(each) == 2 else set.intersection(*each)
        return Reading(join_drugs([*sure, UNSPECIFIED]))
    denied = [mention for mention in mentions if uses[mention] == "denied"]
    drugs = set.union(*each) - {drug for mention in denied for drug in mention.drugs}
    drugs -= {broader for drug in drugs for broader in study.names.classes_of(drug)}
    drugs |= {UNSPECIFIED} if has_unnamed(vocabulary, text, given) else set()
    if not is_treatment:
        return Reading(join_drugs(drugs))
    return _of_items(study, text, _NAME.join(around(text, mentions)), drugs)


def _of_items(study: StudyDrugs, text: str, rest: str, named: set[str]) -> Reading:
    """The `named` drugs, with whatever the `rest` of the value adds to them."""
    items = [_of_item(study, item, text) for item in _ITEMS.split(rest) if item.strip()]
    if any(item.kind == "unknown" for item in items):
        return Reading(kind="unknown" * (len(items) == 1))
    doubt = next((item.doubt for item in items if item.doubt), "")
    drugs = {drug for item in items for drug in item.drugs.split("+")} - {NO_DRUG, ""}
    kinds = [item.kind for item in items if item.kind]
    if named or drugs:
        # The "no" of "no RT/chemo" may or may not reach the second item.
        if not named and kinds[:1] in (["none"], ["nothing"]):
            return Reading()
        drugs -= {broader for drug in named for broader in study.names.classes_of(drug)}
        return Reading(join_drugs(named | drugs), doubt=doubt)
    kind = min(kinds, key=lambda each: each in ("dose", "radiation"), default="")
    is_none = kind in ("none", "placebo", "radiation")
    return Reading(NO_DRUG * is_none, kind, doubt)


def _of_item(study: StudyDrugs, item: str, text: str) -> Reading:
    """One item of a list. Its kind is "unknown" if it may name a drug that is not known here."""
    if drugs := study.codes.get(item.strip().lower()):
        return Reading(join_drugs(drugs))
    vocabulary = study.view.vocabulary
    unknown = [w for w in unknown_words(item, (vocabulary[s] for s in _SECTIONS)) if len(w) > 1]
    is_alone = _NAME not in item
    # In a list of treatments, a checkpoint stands for its antibody: "CTLA4 + PD1".
    drugs = study.names.resolve(f"anti-{item}", near=False).drugs if unknown and is_alone else ()
    if study.names.covers(drugs, "class:checkpoint inhibitor"):
        return Reading(join_drugs(drugs), doubt=f"“{item.strip()}” is taken to mean {drugs[0]}.")
    for word in unknown:
        is_sole = is_alone and len(unknown) == 1
        short = is_sole and (join_drugs(study.codes.get(word, ())) or study.shortened_to(word))
        if drug := short or study.names.meant_by(word):
            return Reading(drug, doubt=f"“{word}” is taken to mean {drug}.")
    tied = [word for pair in _TIED.findall(item) for word in words(" ".join(pair))]
    is_drug = any(DRUG_LIKE.fullmatch(word) or word in tied for word in unknown)
    if not is_alone or item.islower():  # any other unknown word leaves the value unread
        is_drug |= any(map(study.may_shorten_a_drug, unknown)) or "ctla" in unknown
    is_listed = item != text
    is_drug |= bool(_INITIAL.search(item))
    if (is_listed and _SURELY_A_DRUG.search(item)) or (is_drug and (is_listed or not is_alone)):
        shown = " ".join(unknown) or item.strip()
        return Reading(UNSPECIFIED, doubt=f"“{shown}” is recorded as an unspecified drug.")
    doubt = f"“{' '.join(unknown)[:30]}” in its values is not understood." if unknown else ""
    found = list(stated(item, vocabulary["treatment"]))
    if not is_alone:
        return Reading(ENDOCRINE * (("endocrine", False) in found), doubt=doubt)
    if found and not (unknown and {*dict(found)} <= {"before", "after", "both"}):
        return _of_kind(found, doubt)
    is_name = "+" in text or not item.islower()
    if unknown and (not is_listed or (is_name and len(unknown) <= _MOST_WORDS_OF_A_NAME)):
        return Reading(kind="unknown")
    is_dose = "dose" in vocabulary["course"].meanings(item)
    return Reading(kind="dose" * is_dose, doubt=doubt)


def _of_kind(found: list[tuple[str, bool]], doubt: str) -> Reading:
    """Read an item that names no drug, such as "none", "chemo" or "radiotherapy"."""
    if ("withheld", False) in found:
        return Reading(NO_DRUG, "none", doubt) if len(found) == 1 else Reading(kind="unknown")
    found = [each for each in found if each[1]] or found
    kind, is_denied = min(found, key=lambda each: _KINDS.index(each[0]))
    if is_denied and kind != "placebo":
        kind = "nothing" if kind in ("radiation", "procedure") else "none"
    drugs = {"endocrine": ENDOCRINE, "unspecified": UNSPECIFIED}.get(kind, "")
    return Reading(drugs, kind, doubt)
