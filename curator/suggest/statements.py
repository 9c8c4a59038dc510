"""What a study's prose says that its patients were given."""

import re
from typing import NamedTuple

from curator.model.columns import NO_DRUG, UNSPECIFIED, is_named_drug
from curator.model.drugs import Mention
from curator.suggest.dossier import Dossier
from curator.suggest.prose import Sentence


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_GIVEN_BEFORE = _cue(
    r"\b(?:treated\b[^.;]{0,30}\b(?:with|by)|receiv(?:ed|ing)|underwent|undergoing|were given"
    r"|(?:randomi[sz]ed|assigned) to|(?:trial|cycles|phase \S+ study) of)\b[^.;]{0,70}$"
)
_GIVEN_AFTER = _cue(
    r"\)?(?:[ -]only)?[ -]treated\b(?! with)|[^.;]{0,20}\b(?:was|were) (?:given|administered)"
)
_HINT_BEFORE = _cue(
    r"\b(?:(?:neo-?)?adjuvant|pre-?operative|(?:first|second)-line|(?:treatment|therapy) with"
    r"|respon\w+ to|pre-|before|prior to|after|following|benefit from|efficacy of)[^.;]{0,25}$"
)
_HINT_AFTER = _cue(r"\)?[ -](?:based |containing )?(?:\w*therapy|treatment|regimen|respon)")
_COURSE = _cue(r"\b(?:(?:neo-?)?adjuvant|pre-?operative|first-line) $")
_DENIED = _cue(
    r"\b(?:no|not|non|never|without|nor|previously|previous|prior(?! to)|failed|failure of"
    r"|refractory to|progress\w+ (?:on|after)|(?:none of (?:\w+ ){1,3}|no patients? )received)"
    r"(?:[ -](?:be|been|received?|receiving|treated|given|with|any|to|of|exposure|exposed|use"
    r"|undergo|treatment|\w*therapy|systemic|(?:neo-?)?adjuvant|further|additional))*[ -]$"
)
_DENIED_AFTER = _cue(r"[ -](?:na[iï]ve|free|refractory|pretreated)\b|[\w ]{0,12}\bif\b|:? no$")
# Background, results and subgroups, as opposed to what was done.
_GENERAL = _cue(
    r"\b(?:is|are|may|can|will|often|commonly|usually|currently|remains?|standard|many|most|some"
    r"|correlat\w+|associat(?:ed|ions)|predicted|significant\w*|for (?:cases|patients)"
    r"|previously (?:shown|reported)|published|ha(?:s|ve) been (?:shown|used))\b|\d ?%"
)
_SEVERAL_ARMS = _cue(
    r"\b(?:either|versus|vs|with or without|placebo|arms|randomi[sz]ed|respectively|alone or"
    r"|(?<!previously )untreated|compared (?:with|to)|or not|(?:did|had) not"
    r"|of (?:whom|which|these))\b|\+/-|±"
)
_SUBGROUP = _cue(r"\bn ?= ?\d|\d+ (?:patients|were|with)\b|received")
_WITH_CHEMOTHERAPY = _cue(
    r"chemotherapy (?:and|plus|\+|(?:combined|in combination) with)"
    r"|(?:and|plus|\+|combination with) (?:\w+ )?chemotherapy"
)
_EVERYONE = _cue(r"\b(?:all|every|each) (?:\w+ ){0,2}(?:patients?|women|subjects?)\b|uniformly")
_UNTREATED = _cue(
    r"systemically untreated|treated (?:with|by) surgery (?:alone|only)"
    r"|\b(?:no|not received?|without|not treated with) (?:any )?(?:(?:adjuvant|systemic) ){1,2}"
    r"(?:therapy|treatment)(?! (?:before|prior))"
)
_SOME = _cue(r"\b(?:or|versus|either|both|others?|while)\b")
_UNNAMED = _cue(
    r"^all (?:\w+ ){0,3}(?:received|were treated with|underwent) (?:\w+ )?(?:chemo|immuno)therapy"
)


class Statement(NamedTuple):
    sentence: Sentence
    drugs: frozenset[str]
    has_arms: bool  # not everyone got the same

    @property
    def is_of_everyone(self) -> bool:
        return not self.has_arms and _EVERYONE.search(self.sentence.text) is not None


def is_denied(text: str, mention: Mention) -> bool:
    """Not given, given before the study, or given only to some: "no prior tamoxifen"."""
    before = _DENIED.search(text, max(0, mention.start - 70), mention.start)
    is_optional = before and text[: before.start()].endswith("with or ")
    return bool(before and not is_optional) or _DENIED_AFTER.match(text, mention.end) is not None


def statements(dossier: Dossier) -> list[Statement]:
    """Drugs that are only discussed, put on cells or given to mice are left out."""
    found = []
    for sentence, mentions in dossier.mentions.items():
        if "dish" not in dossier.topics(sentence) and (read := _read(dossier, sentence, mentions)):
            found.append(read)
    for sentence in dossier.sentences:
        text = sentence.text
        if _UNTREATED.search(text) and not _GENERAL.search(text):
            is_some = sentence in dossier.mentions or bool(_SOME.search(text))
            found.append(Statement(sentence, frozenset([NO_DRUG]), is_some))
        elif _UNNAMED.search(text) and not dossier.mentions:
            found.append(Statement(sentence, frozenset([UNSPECIFIED]), bool(_SOME.search(text))))
    return found


def _read(dossier: Dossier, sentence: Sentence, mentions: list[Mention]) -> Statement | None:
    text = sentence.text
    given: list[Mention] = []
    for before, mention in zip([None, *mentions], mentions, strict=False):
        # A denial runs on through a list: "no prior taxane or anthracycline".
        is_in_denial = before and before not in given and mention.start - before.end <= 5
        if not is_denied(text, mention) and not is_in_denial:
            given.append(mention)
    plain = [m for m in given if _is_cued(text, m, _GIVEN_BEFORE, _GIVEN_AFTER)]
    hinted = [m for m in given if _is_cued(text, m, _HINT_BEFORE, _HINT_AFTER)]
    if not plain and not hinted:
        return None
    first = min(mention.start for mention in plain + hinted)
    if sentence.passage != "title":
        given = [mention for mention in given if mention.start >= first - 25]
    drugs = {drug for mention in given for drug in mention.drugs or [UNSPECIFIED]}
    if is_open_ended(text, given):
        drugs.add(UNSPECIFIED)

    of_patients = "patients" in dossier.topics(sentence)
    is_course = any(_COURSE.search(text, max(0, m.start - 20), m.start) for m in given)
    if sentence.is_direct:
        is_firm = of_patients or is_course or (dossier.is_of_patients and "cells" not in text)
    else:
        is_firm = (is_course or (of_patients and bool(plain))) and not _GENERAL.search(
            text, 0, first
        )
    return Statement(sentence, frozenset(drugs), _has_arms(text, given)) if is_firm else None


def is_open_ended(text: str, mentions: list[Mention]) -> bool:
    """As "cisplatin-based" and "chemotherapy plus trastuzumab", which have other drugs too."""
    named = [mention for mention in mentions if any(map(is_named_drug, mention.drugs))]
    is_based = len(named) == 1 and text.startswith(("-based", " based"), named[0].end)
    return is_based or (len(mentions) == 1 and _WITH_CHEMOTHERAPY.search(text) is not None)


def _has_arms(text: str, given: list[Mention]) -> bool:
    is_either = re.search(r"\bor\b", text[max(0, given[0].start - 4) : given[-1].end + 25])
    is_counted = len(given) > 1 and len(_SUBGROUP.findall(text)) > 1
    return bool(is_either or is_counted or _SEVERAL_ARMS.search(text))


def _is_cued(text: str, mention: Mention, before: re.Pattern[str], after: re.Pattern[str]) -> bool:
    leading = before.search(text, max(0, mention.start - 120), mention.start)
    return bool(leading or after.match(text, mention.end))
