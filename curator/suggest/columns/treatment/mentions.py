"""Whether a drug that a text names was given, by the words on either side of its name."""

import re
from typing import Literal

from curator.model.drugs import Mention
from curator.vocabulary.lexicon import Words
from curator.vocabulary.loading import Vocabulary
from curator.vocabulary.negation import denies_what_follows, denies_what_precedes, spelt_out

# "Aside" is a drug of the patient's history, or one that is only spoken of. "Other" is the X of
# "non-X regimen".
DrugUse = Literal["given", "denied", "aside", "other"]

_REACH = 120  # characters on either side of a name
_CLAUSE_START = re.compile(r"[;:]|\.\s|,(?! not)")
_CLAUSE_END = re.compile(r"[;+/]|\.\s|,(?! not| never)")
_ZERO = re.compile(r"^(?: ?[=:] ?[0nN]| N| \(?0 ?mg\S*)\s*$")
_IN_ONE_LIST = re.compile(r"/|,? (?:n?or|and) ")
_OF_WHOM = frozenset(("the", "patient", "patients", "them"))  # "none of the patients received"
_CYTOTOXIC = frozenset(
    f"class:{name}"
    for name in ("alkylating agent", "anthracycline", "antimetabolite", "platinum", "taxane")
)


def uses_of(vocabulary: Vocabulary, text: str, mentions: list[Mention]) -> list[DrugUse]:
    found: list[DrugUse] = []
    led: DrugUse = "given"
    for earlier, mention in zip([None, *mentions], mentions, strict=False):
        # A denial runs on through a list: "no prior taxane or anthracycline".
        if not (earlier and _IN_ONE_LIST.fullmatch(text, earlier.end, mention.start)):
            led = _by_lead(vocabulary, text, mention)
        match follows(vocabulary, text, mention):
            case "denied" | "aside" | "other" as use if led == "given":
                found.append(use)
            case _:
                found.append(led)
    return found


def given_in(vocabulary: Vocabulary, text: str, mentions: list[Mention]) -> list[Mention]:
    pairs = zip(mentions, uses_of(vocabulary, text, mentions), strict=True)
    return [mention for mention, use in pairs if use == "given"]


def words_after(text: str, mention: Mention) -> Words:
    """The words from a drug's name to the end of the clause, without numbers."""
    tail = _CLAUSE_END.split(text[mention.end : mention.end + _REACH], maxsplit=1)[0]
    said = spelt_out(f"drug {_ZERO.sub(' no', tail)}")[1:]
    return tuple(word for word in said if not word.isdigit())


def follows(vocabulary: Vocabulary, text: str, mention: Mention) -> str:
    """What the words straight after a drug say of it, as a meaning of `after_drug`."""
    after, done = words_after(text, mention), 0
    for meaning, start, end in vocabulary["after_drug"].scan(after):
        if start == done and meaning != "link":
            return meaning
        done = end if start == done else -1
    return "denied" if denies_what_precedes(after) else ""


def has_unnamed(vocabulary: Vocabulary, text: str, given: list[Mention]) -> bool:
    """Whether other drugs go with these, as in "cisplatin-based" and "X plus chemotherapy"."""
    drugs = {drug for mention in given for drug in mention.drugs}
    cytotoxic = {d for d in drugs if _CYTOTOXIC.intersection([d, *vocabulary.drugs.classes_of(d)])}
    is_based = len(cytotoxic or drugs) == 1 and any(
        follows(vocabulary, text, mention) == "based" for mention in given
    )
    said = {hit.meaning for hit in vocabulary["course"].scan(spelt_out(text))}
    return is_based or ("chemo" in said and not cytotoxic) or ("more" in said and len(drugs) == 1)


def _by_lead(vocabulary: Vocabulary, text: str, mention: Mention) -> DrugUse:
    """Go back over words such as "been treated with", to whatever they hang on."""
    head = _CLAUSE_START.split(text[max(0, mention.start - _REACH) : mention.start])[-1]
    if head == "-":
        return "denied"
    before = spelt_out(head.rstrip("- "))
    end = len(before)
    for meaning, start, stop in reversed(vocabulary["before_drug"].scan(before)):
        if stop < end:
            break
        match meaning:
            case "aside" | "other" | "denied":
                return meaning
            case "optional":
                return "given"
        end = start
    return "denied" if denies_what_follows(before[:end], over=_OF_WHOM) else "given"
