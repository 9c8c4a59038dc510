"""What a study's prose says that its patients were given."""

import re
from typing import NamedTuple

from curator.model.columns import NO_DRUG, UNSPECIFIED, is_named_drug
from curator.model.drugs import Mention
from curator.suggest.dossier import Dossier
from curator.suggest.prose import Sentence, stated_counts


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_GIVEN_BEFORE = _cue(
    r"\b(?:treated\b[^.;]{0,30}\b(?:with|by)|receiv(?:ed|ing)|underwent|undergoing|were given"
    r"|(?:randomi[sz]ed|assigned) to|(?:trial|cycles|courses|weeks|phase \S+ study) of"
    r"|were assigned|(?:collected|obtained|taken)\b[^.;]{0,80}\b(?:before|prior to))"
    r"\b(?:[^.;]|\.\d){0,70}$"
)
_GIVEN_AFTER = _cue(
    r"\)?(?:[ -]only)?[ -]treated\b(?! with)|[^.;]{0,20}\b(?:was|were) (?:given|administered)"
    r"| (?:monotherapy |clinical )?trial\b"
)
_HINT_BEFORE = _cue(
    r"\b(?:(?:neo-?)?adjuvant|pre-?operative|pre-?surgical|(?:first|second)-line"
    r"|(?:treatment|therapy) with|respon\w+ to|pre-|before|prior to|after|following"
    r"|benefit from|efficacy of)[^.;]{0,25}$"
)
_HINT_AFTER = _cue(r"\)?[ -](?:based |containing )?(?:\w*therapy|treatment|regimen|respon)")
_COURSE = _cue(
    r"\b(?:(?:neo-?)?adjuvant|pre-?operative|pre-?surgical|first-line) (?:dose-dense |weekly )?$"
)
_DENIED = _cue(
    r"\b(?:no|not|non|never|without|nor|previously|previous|prior(?! to)|failed|failure of"
    r"|despite|after the last|(?:ineligible|unfit) for|previously treated for [\w ]{1,30} with"
    r"|(?:resistant|intolerant|inadequately|inadequate response) to"
    r"|w/o|minus|instead of|(?:rather|other) than|analog(?:ue)? of"
    r"|pre-?treated|failing|after (?:first|1st)-line"
    r"|refractory to|progress\w+ (?:on|after)|(?:none of (?:\w+ ){1,3}|no patients? )received)"
    r"(?:[ -](?:be|been|received?|receiving|treated|given|with|any|to|of|exposure|exposed|use|yet"
    r"|undergo|treatment|\w*therapy|systemic|(?:neo-?)?adjuvant|further|additional|targeted))*[ -]$"
)
_DENIED_AFTER = _cue(
    r"[ -](?:na[iï]ve|free|refractory|pretreated|premedication|prophylaxis)\b"
    r"|[\w ]{0,12}\bif\b|(?:[ -](?:untreated|placebo)|:? no| ?\(-\)|-)$"
    r"|[\w ,(]{1,12}\b(?:refused|declined|not given)\)?$"
)
_SEVERAL_ARMS = _cue(
    r"\b(?:either|versus|vs|with (?:or|and) without|placebo|arms|randomi[sz]ed|respectively"
    r"|alone or|(?<!previously )untreated|compared (?:with|to)|or not|(?:did|had) not"
    r"|who never|of (?:whom|which|these))\b|\+/-|±"
)
_ONLY_SOME = _cue(
    r"\b(?:some|most|subset|subgroup|majority|half)\b|\d ?% (?:of|received|were)"
    r"|\bwho (?:relapsed|recurred|developed)|\b(?:at|upon) (?:relapse|recurrence)\W+(?:\w+ )?rece"
)
# Just before the first drug, or among and after the drugs: what is said may not hold for all.
_HEDGE_BEFORE = _cue(
    r"\b(?:mainly|mostly|predominantly|generally|usually|(?:nearly|almost) all|all but|except"
    r"|various|variety of|such as|regimens,? including|thirds?|quarters?|\d+(?:/| of (?:the )?)\d+"
    r"|(?:in|of) (?:group|arm|cohort) \w|(?:independent|another|other) (?:\w+ )?cohorts?)\b"
)
_HEDGE_AFTER = _cue(
    r"\b(?:when|where|in cases? of|as (?:needed|indicated|appropriate)|discretion|switched"
    r"|replaced|substituted|thereafter|the (?:other|rest|remainder)|except|in (?:those|some)"
    r"|(?:for|in) [\w-]+[ -](?:positive|negative)|and (?:from )?(?:\d+ )?(?:patients|those)\b)"
)
_AT_SURGERY = _cue(r"\b(?:before|prior to|followed by) surgery|pre-?operative|neo-?adjuvant")
_PAST_SURGERY = _cue(r"\bafter surgery|post-?operative|(?<![a-z-])adjuvant")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_WHO_GOT = _cue(
    r"(?:^|[,;] |\band )(?:only |the )?([\w+-]+) (?:patients |women |cases )?(?:also )?"
    r"(?:received|were treated|were given)"
)
_NOT_GIVEN = _cue(
    r"\b(?:excluded|exclusion|were matched|(?:adjusted|stratified) (?:for|by))\b"
    r"|\d ?[nµμu](?:(?-i:M)|g/ml)\b"
)
_FINDING = _cue(r"\bwe (?:found|show(?:ed)?|observed|demonstrated?)\b|\bsuggest")
_ADD_ON = _cue(r"with (?:or|and) without|\+/-|±|alone or (?:in combination|with|plus)|plus placebo")
_CHOICE = _cue(r"\b(?:or|versus|vs)\b(?! without)")
_SUBGROUP = _cue(r"\bn ?= ?\d|(?<!\+)\d+ (?:patients|were|with)\b|received")
_WITH_CHEMOTHERAPY = _cue(
    r"chemotherapy (?:and|plus|\+|(?:combined|in combination|along|together) with)"
    r"|(?:and|plus|\+|combination with) (?:\w+ )?chemotherapy"
)
_DRUG_LIKE = _cue(r"\b[a-z]{3,}(?:mab|nib|ciclib|parib|lisib|sertib|zomib|platin|rubicin|taxel)\b")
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
    backbone: frozenset[str] = (
        frozenset()
    )  # what every arm got: "X with or without Y", "X followed by Y or Z"

    @property
    def of_everyone(self) -> frozenset[str]:
        """The drugs that it gives to every patient in so many words."""
        is_plain = not self.has_arms and _EVERYONE.search(self.sentence.text)
        return self.drugs if is_plain else self.backbone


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
        if _UNTREATED.search(text) and not sentence.is_general():
            is_some = sentence in dossier.mentions or bool(_SOME.search(text))
            found.append(Statement(sentence, frozenset([NO_DRUG]), is_some))
        elif _UNNAMED.search(text) and not dossier.mentions:
            found.append(Statement(sentence, frozenset([UNSPECIFIED]), bool(_SOME.search(text))))
    return found


def _read(dossier: Dossier, sentence: Sentence, mentions: list[Mention]) -> Statement | None:
    text = sentence.text
    if _NOT_GIVEN.search(text):
        return None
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
    drugs = {drug for mention in given for drug in dossier.drugs_of(mention) or [UNSPECIFIED]}
    if is_open_ended(dossier, text, given):
        drugs.add(UNSPECIFIED)

    of_patients = "patients" in dossier.topics(sentence)
    is_course = any(_COURSE.search(text, max(0, m.start - 20), m.start) for m in given)
    if sentence.is_direct:
        # "Resistance to X therapy" in a title is as often about a mechanism.
        is_clinical = dossier.is_of_patients and "cells" not in text.lower()
        is_firm = of_patients or is_course or is_clinical
    else:
        is_aside = sentence.is_general(first) or _FINDING.search(text)
        is_firm = (is_course or (of_patients and bool(plain))) and not is_aside
    if not is_firm:
        return None
    has_arms = _has_arms(text, given) or _is_subgroup(dossier, text[:first])
    has_arms = has_arms or _is_hedged(text, given)
    return Statement(sentence, frozenset(drugs), has_arms, _backbone(text, given))


def _is_subgroup(dossier: Dossier, lead: str) -> bool:
    """Whether the words before the drug give it only to some: "12 patients received"."""
    if not (found := _WHO_GOT.search(lead)):
        return _ONLY_SOME.search(lead) is not None
    who = found[1].lower()
    if who.endswith(("positive", "negative", "+", "risk")):
        return who not in dossier.study.about.title.lower()
    count = _NUMBERS.index(who) + 1 if who in _NUMBERS else int(who) if who.isdecimal() else 0
    most = max((number for number, _ in stated_counts(dossier.study)), default=0)
    return 0 < count < min(most, dossier.study.sample_count or most) or bool(
        _ONLY_SOME.search(lead)
    )


def _backbone(text: str, given: list[Mention]) -> frozenset[str]:
    head, then, tail = text.partition(" followed by ")
    if then and bool(_CHOICE.search(head)) != (is_second_chosen := bool(_CHOICE.search(tail))):
        shared = (m for m in given if (m.end <= len(head)) == is_second_chosen)
        return frozenset(drug for mention in shared for drug in mention.drugs)
    if not (added := _ADD_ON.search(text, given[0].end)) or _SOME.search(text, 0, added.start()):
        return frozenset()
    return frozenset(drug for m in given if m.end <= added.start() for drug in m.drugs)


def is_open_ended(dossier: Dossier, text: str, mentions: list[Mention]) -> bool:
    """As "cisplatin-based" and "chemotherapy plus trastuzumab", which have other drugs too."""
    named = [mention for mention in mentions if any(map(is_named_drug, mention.drugs))]
    is_based = len(named) == 1 and text.startswith(("-based", " based"), named[0].end)
    alike = _DRUG_LIKE.findall(text, max(0, mentions[0].start - 25), mentions[-1].end + 30)
    has_unknown = bool(named) and not all(map(dossier.vocabulary.drugs.mentions, alike))
    return is_based or has_unknown or bool(len(mentions) == 1 and _WITH_CHEMOTHERAPY.search(text))


def _has_arms(text: str, given: list[Mention]) -> bool:
    is_either = re.search(r"\bor\b", text[max(0, given[0].start - 4) : given[-1].end + 25])
    is_counted = len(given) > 1 and len(_SUBGROUP.findall(text)) > 1
    return bool(is_either or is_counted or _SEVERAL_ARMS.search(text))


def _is_hedged(text: str, given: list[Mention]) -> bool:
    start, end = given[0].start, given[-1].end
    # Of drugs on both sides of surgery, only some come before a response there.
    is_split = len(given) > 1 and _AT_SURGERY.search(text) and _PAST_SURGERY.search(text)
    before = _HEDGE_BEFORE.search(text, max(0, start - 60), start)
    return bool(is_split or before or _HEDGE_AFTER.search(text, given[0].end, end + 30))


def _is_cued(text: str, mention: Mention, before: re.Pattern[str], after: re.Pattern[str]) -> bool:
    leading = before.search(text, max(0, mention.start - 120), mention.start)
    return bool(leading or after.match(text, mention.end))
