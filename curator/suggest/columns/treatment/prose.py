"""What a study's prose says that its patients were given."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from curator.model.cohort import drugs_in_words
from curator.model.columns import NO_DRUG, UNSPECIFIED, is_named_drug, join_drugs
from curator.model.curation.suggestion import Option
from curator.model.drugs import Meaning, Mention
from curator.model.mapping import Constant
from curator.suggest.building import question, quoted
from curator.suggest.candidate import Candidate, Doubt
from curator.suggest.columns.treatment.codes import StudyDrugs
from curator.suggest.columns.treatment.dish import tells_of_a_dish
from curator.suggest.columns.treatment.mentions import (
    follows,
    given_in,
    has_unnamed,
    uses_of,
    words_after,
)
from curator.suggest.columns.treatment.recipients import has_several_diseases, is_for_some
from curator.suggest.view.facts import Fact
from curator.suggest.view.prose import Sentence
from curator.suggest.view.study import StudyView
from curator.vocabulary.drugs.names import DrugNames, around
from curator.vocabulary.drugs.phrases import DRUG_LIKE
from curator.vocabulary.lexicon import Words, unknown_words, words
from curator.vocabulary.negation import spelt_out

COLUMN = "drugs"
_MOST_OPTIONS = _MOST_QUOTES = 3
# How many words away a cue may be: one that gives a drug, one that hints at it, and a hedge.
_GIVEN_REACH, _HINT_REACH, _HEDGE_REACH, _CHOICE_REACH = 20, 5, 10, 3
_LIST_REACH = 25  # characters before the first cued drug, within which others are of its list
_UNNAMED = re.compile(
    r"(?P<all>(?:adjuvant |systemic ){1,2}(?:therapy|treatment))|chemo(?:radio)?therapy"
    r"|immunotherapy",
    re.IGNORECASE,
)
_VAGUE = {"class:biologic", "class:antibody"}  # these describe the drug named beside them
# A patient has one drug of such a class, so a list of several is of different patients.
_ONE_OF = (
    *("platinum", "taxane", "anthracycline", "aromatase inhibitor", "anti-tnf"),
    *("anti-pd-1|anti-pd-l1", "tyrosine kinase inhibitor"),
)
_ARM = re.compile(r"\b(?i:arm|group|cohort)[ _]([A-H1-9]|I{1,3})\b")
_HYPHEN = re.compile(r"(?<!\+/)-[- ]*$")  # before a name, where it is no minus sign
_PASSIVE = re.compile(r" w(?:as|ere) (?:given|administered)\b")
# A drug with no known name, added to the end of a list.
_ANOTHER = re.compile(
    r",? (?:and|plus|\+|(?:combined|in combination|together) with) (?:"
    r"[A-Z]{2,5}-?\d{3}|-[A-Z]|immunotherapy"
    r"|an? (?:\S+ ){0,2}(?:agent|antibody|drug|inhibitor|vaccine)\b)"
)
_LISTED_BEFORE = re.compile(r"\b(([A-Z]{2,5}-?\d{3,})|[A-Z][\w-]*)(?: and | plus | ?[+/] ?)$")
_LISTED_AFTER = re.compile(r" (?:and|plus|\+) ([a-z]{8,})\b")
# What is in brackets, and what describes the next drug, as "the BCL-2 inhibitor" does.
_ASIDE = re.compile(
    r"(?:^|\()[^()]*\)|\b(?:the|an?) (?:[\w/-]+ ){1,3}(?:inhibitor|antibody|agent|\w*agonist) $"
)
_MEMBERS = re.compile(r" (?:\w*therapy |antibod\w+ |treatment )?\([^()]*\)")
_IN_BRACKETS = re.compile(r"\([^()]*\)")


class Statement(NamedTuple):
    """A sentence that gives drugs to patients."""

    sentence: Sentence
    drugs: frozenset[str]
    may_differ: bool = False  # some patients may have had something else
    of_everyone: frozenset[str] = frozenset()  # what it gives to all, or to every arm
    is_choice: bool = False  # as "X or Y"


def statements(study: StudyDrugs) -> list[Statement]:
    """Drugs that are only discussed, put on cells or given to mice are left out."""
    view = study.view
    found = [_read(study, sentence, mentions) for sentence, mentions in view.mentions.items()]
    found += [_unnamed(study, sentence) for sentence in view.sentences]
    return [statement for statement in found if statement]


def from_text(study: StudyDrugs, said: list[Statement]) -> Candidate | None:
    """The drugs that the prose gives to every patient. The title and design outrank the summary."""
    view, names = study.view, study.names
    if not (trusted := [each for each in said if each.sentence.is_direct] or said):
        return _only_mentioned(study) or _never_treated(study)
    best = max(trusted, key=lambda each: (sum(map(is_named_drug, each.drugs)), len(each.drugs)))
    drugs = _refined(names, best, said)
    related = [each for each in said if each in trusted or _is_related(names, each, drugs)]
    differing = [each for each in related if each.may_differ]
    stated = {drug for each in trusted for drug in each.drugs} - {UNSPECIFIED}
    if differing or not all(names.covers(drugs, drug) for drug in stated):
        return _as_a_class(names, related) or _ask(names, differing + trusted)
    if compared := next(_comparison_groups(study), None):
        found = _ask(names, trusted)
        asked = "The text speaks of a comparison group too. What were its patients given?"
        return structs.replace(found, reason=asked, evidence=[*found.evidence, compared.evidence])
    if not study.is_in_title(view.mentions.get(best.sentence, [])[-1:]) and has_several_diseases(
        view
    ):
        asked = "The samples are of several diseases. Which patients had the drugs in the text?"
        return structs.replace(_ask(names, trusted), reason=asked)
    drugs = next((more for each in related if (more := _refined(names, each, said)) > drugs), drugs)
    if further := next(_further_drugs(study, trusted, drugs), None):
        found = _ask(names, trusted)
        asked = "The text names further drugs, but does not say who had them. What was given?"
        return structs.replace(found, reason=asked, evidence=[*found.evidence, further.evidence])
    best = max([best, *related], key=lambda each: len(each.drugs & drugs))
    evidence = [*dict.fromkeys(each.sentence.evidence for each in [best, *trusted])]
    found = quoted(COLUMN, "drugs.text", join_drugs(drugs), best.sentence)
    return structs.replace(found, evidence=evidence[:_MOST_QUOTES])


def one_regimen(names: DrugNames, said: list[Statement]) -> Constant | None:
    """The only drugs that the text gives to anyone, even if others had a placebo or nothing."""
    giving = [each for each in said if each.drugs - {NO_DRUG, UNSPECIFIED}]
    regimens = {join_drugs(_refined(names, each, giving)): each for each in reversed(giving)}
    if len(regimens) != 1 or any(each.is_choice for each in giving):
        return None
    drugs, statement = regimens.popitem()
    return Constant(drugs, statement.sentence.text)


def drugs_of_arms(study: StudyDrugs, fact: Fact, said: list[Statement]) -> dict[str, str]:
    """The drugs of each value such as "arm A", if each has a sentence to itself that gives some."""
    table: dict[str, set[str]] = {}
    for each in said:
        arms = {arm.lower() for arm in _ARM.findall(each.sentence.text)}
        told = _told(study, spelt_out(each.sentence.text))
        if arms and "added" in told:
            return {}  # this arm also had another arm's drugs
        if len(arms) == 1 and not (each.is_choice or told & {"arms", "some", "unless"}):
            table.setdefault(arms.pop(), set()).add(join_drugs(each.drugs))
    found = {value: table.get(" ".join(words(_ARM.sub(r"\1", value))), ()) for value in fact.counts}
    is_whole = len(found) > 1 and all(len(drugs) == 1 for drugs in found.values())
    return {value: min(drugs) for value, drugs in found.items()} if is_whole else {}


def _read(study: StudyDrugs, sentence: Sentence, mentions: list[Mention]) -> Statement | None:
    view, text = study.view, sentence.text
    told = _told(study, spelt_out(text))
    if "elsewhere" in told or tells_of_a_dish(view, sentence):
        return None
    given = given_in(view.vocabulary, text, mentions)
    given = [m for m in given if view.has_cancer or not (m.is_code and m.kind == "regimen")]
    cues = [_cue(study, text, mention) for mention in given]
    is_trial = _is_trial(view)
    if "innate" in told and not is_trial and "given" not in cues:
        return None
    if not any(cues) and not (given and sentence.passage == "title" and is_trial):
        return None
    first = next((mention for mention, cue in zip(given, cues, strict=True) if cue), given[0])
    if sentence.passage != "title" and not _PASSIVE.match(text, first.end):
        given = [mention for mention in given if mention.start >= first.start - _LIST_REACH]
    is_of_patients = "patients" in view.topics(sentence) or "sequel" in told
    if sentence.is_direct:
        # "Resistance to X therapy" in a title is as often about a mechanism.
        is_clinical = is_trial or (view.is_of_patients and "cells" not in text.lower())
        is_firm = is_of_patients or "course" in cues or is_clinical
    else:
        is_done = "given" in cues or "sampled" in told
        is_firm = "course" in cues or (is_of_patients and is_done)
        is_firm &= not sentence.is_general(given[0].start) and "finding" not in told
    return _statement(study, sentence, given) if is_firm else None


def _statement(study: StudyDrugs, sentence: Sentence, given: list[Mention]) -> Statement:
    text = sentence.text
    given = _without_members(study.names, text, given)
    gaps = [spelt_out(_HYPHEN.sub("", gap)) for gap in around(text, given)]
    lead, *between, tail = gaps
    drugs = {drug for mention in given for drug in study.of(mention) or [UNSPECIFIED]}
    drugs = (drugs - _VAGUE or drugs) | {*_listed_beside(study.names, text, given)}
    near = [*(gap[-_CHOICE_REACH:] for gap in gaps[:-1]), *(g[:_CHOICE_REACH] for g in gaps[1:])]
    unknown = (w for gap in near for w in gap if DRUG_LIKE.fullmatch(w))
    has_another = _ANOTHER.match(text, study.view.mentions.get(sentence, given)[-1].end)
    has_more = has_another or has_unnamed(study.view.vocabulary, text, given)
    if has_more or not all(map(study.names.mentions, unknown)):
        drugs.add(UNSPECIFIED)
    told, within = _told(study, *gaps), _told(study, *between)
    has_rivals = any(sum(_is_one_of(study.names, d, kind) for d in drugs) > 1 for kind in _ONE_OF)
    may_differ = bool(
        "arms" in told
        or has_rivals
        or "choice" in _told(study, *near)
        or "optional" in _told(study, lead[-_HINT_REACH:], *between, tail[:_HEDGE_REACH])
        or "some" in _told(study, lead)
        or "hedge" in _told(study, lead[-_HEDGE_REACH:])
        or (
            "unless" in _told(study, *between, tail[:_HEDGE_REACH]) and not study.is_in_title(given)
        )
        # Of drugs on both sides of surgery, only some come before a response there.
        or ("adjuvant" in _told(study, *between, tail[:2]) and "neoadjuvant" in told and between)
        or is_for_some(study, sentence, given)
    )
    listed = _first_list(study, text, given)
    sure = drugs if listed == given else {drug for mention in listed for drug in mention.drugs}
    everyone = frozenset(sure if "all" in told else ())
    everyone = _backbone(study, given, gaps) if may_differ else everyone
    may_differ |= listed != given
    is_choice = bool(within & {"choice", "optional"}) or has_rivals
    return Statement(sentence, frozenset(drugs), may_differ, everyone, is_choice)


def _without_members(names: DrugNames, text: str, given: list[Mention]) -> list[Mention]:
    """In "anti-PD-1 (nivolumab or pembrolizumab)" all had the class, and the rest is an aside."""
    for place, whole in enumerate(given):
        if whole.kind == "class" and (aside := _MEMBERS.match(text, whole.end)):
            inside = [each for each in given[place + 1 :] if each.end < aside.end()]
            are_members = all(names.covers(each.drugs, whole.drugs[0]) for each in inside)
            if len(inside) > 1 and are_members and " or " in aside[0]:
                rest = given[place + 1 + len(inside) :]
                return [*given[:place], structs.replace(whole, end=aside.end()), *rest]
    return given


def _is_one_of(names: DrugNames, drug: str, classes: str) -> bool:
    return is_named_drug(drug) and any(
        names.covers([drug], f"class:{c}") for c in classes.split("|")
    )


def _listed_beside(names: DrugNames, text: str, given: list[Mention]) -> Iterator[str]:
    """Drugs that are no mention by themselves: the BRAF of "BRAF and MEK inhibitors", or a slip."""
    for mention in given:
        if found := _LISTED_BEFORE.search(text, max(0, mention.start - _LIST_REACH), mention.start):
            target = names.resolve(f"{found[1]} inhibitor", near=False).drugs
            yield from target if mention.kind == "class" else ()
            yield from [UNSPECIFIED] if found[2] and not names.mentions(found[1]) else []
        after = _LISTED_AFTER.match(text, mention.end)
        is_new = after and all(each.start != after.start(1) for each in given)
        if after and is_new and not names.mentions(after[1]) and names.meant_by(after[1]):
            yield UNSPECIFIED


def _first_list(study: StudyDrugs, text: str, given: list[Mention]) -> list[Mention]:
    """The drugs that only a regimen's words join. Any other word may start another matter."""
    lexicons = [study.view.vocabulary[section] for section in ("between_drugs", "course")]
    seen: set[str] = set()
    for place, (earlier, later) in enumerate(pairwise(given), 1):
        seen.update(earlier.drugs)
        is_new = not any(study.names.may_cover(seen, drug) for drug in later.drugs)
        gap = _ASIDE.sub(" ", text[earlier.end : later.start])
        strange = [word for word in unknown_words(gap, lexicons) if len(word) > 1]
        if is_new and not all(map(study.names.mentions, strange)):
            return given[:place]
    return given


def _told(study: StudyDrugs, *stretches: Words) -> set[str]:
    scan = study.view.vocabulary["statement"].scan
    return {tag for said in stretches for hit in scan(said) for tag in hit.meaning.split()}


def _cue(study: StudyDrugs, text: str, mention: Mention) -> str:
    """How firmly the words beside a drug give it: "course", "given", "hint" or ""."""
    clause = _IN_BRACKETS.sub("", text[: mention.start]).rpartition(";")[2]
    before = tuple(w for w in spelt_out(clause.rstrip("- ")) if not w.isdigit())[-_GIVEN_REACH:]
    hits = study.view.vocabulary["before_drug"].scan(before)
    near = {hit.meaning for hit in hits if hit.end > len(before) - _HINT_REACH}
    after = follows(study.view.vocabulary, text, mention)
    if "course" in near:
        return "course"
    if after == "given" or any(hit.meaning == "given" for hit in hits):
        return "given"
    return "hint" if "hint" in near or after in ("hint", "based") else ""


def _backbone(study: StudyDrugs, given: list[Mention], gaps: list[Words]) -> frozenset[str]:
    """The X of "X with or without Y" and of "X followed by Y or Z"."""
    told = [_told(study, gap) for gap in gaps]
    choices = [place for place, tags in enumerate(told) if "choice" in tags]
    shared: list[Mention] = []
    for place, tags in enumerate(told[1:], 1):
        is_first_shared = all(choice > place for choice in choices)
        if "optional" in tags and is_first_shared:
            shared = given[:place]
        elif "then" in tags and choices and (is_first_shared or max(choices) < place):
            shared = given[:place] if is_first_shared else given[place:]
        if shared:
            break
    return frozenset(drug for mention in shared for drug in mention.drugs)


def _unnamed(study: StudyDrugs, sentence: Sentence) -> Statement | None:
    """A sentence that denies all systemic therapy, or gives one without naming its drugs."""
    view, text = study.view, sentence.text
    found = _UNNAMED.search(text) if "therapy" in text or "treatment" in text else None
    if not (found or "untreated" in text or "surgery" in text) or sentence.is_general():
        return None
    told = _told(study, spelt_out(text))
    is_none = "untreated" in told
    if found and not is_none:
        meaning = Meaning("class", UNSPECIFIED, (UNSPECIFIED,))
        mention = Mention(found.start(), found.end(), found[0], (meaning,))
        is_none = bool(found["all"]) and uses_of(view.vocabulary, text, [mention]) == ["denied"]
        is_none &= words_after(text, mention)[:1] not in (("before",), ("prior",))
        if not is_none and not view.mentions and _cue(study, text, mention):
            statement = _read(study, sentence, [mention])
            return statement if statement and statement.of_everyone else None
    if not is_none or told & {"finding", "elsewhere"}:
        return None
    may_differ = sentence in view.mentions or bool(told & {"choice", "some", "contrast"})
    return Statement(sentence, frozenset([NO_DRUG]), may_differ)


def _only_mentioned(study: StudyDrugs) -> Candidate | None:
    """The question about drugs that a trial's design names without saying who had them."""
    view = study.view
    said = [
        _statement(study, sentence, given)
        for sentence, mentions in view.mentions.items()
        if sentence.is_direct and _is_trial(view) and not tells_of_a_dish(view, sentence)
        if (given := given_in(view.vocabulary, sentence.text, mentions))
    ]
    asked = "The text names drugs, but does not say who had them. What was given?"
    found = _ask(study.names, said)
    return structs.replace(found, rule="drugs.text_mention", reason=asked) if said else None


def _is_trial(view: StudyView) -> bool:
    return "response" in view.decided or bool({"on", "post"}.intersection(view.column("timepoint")))


def _never_treated(study: StudyDrugs) -> Candidate | None:
    """Treatment-naive patients, where nothing suggests that they were treated afterwards."""
    view = study.view
    if view.has_cancer or view.mentions or _is_trial(view):
        return None
    told = {
        s: _told(study, spelt_out(s.text))
        for s in view.sentences
        if "treat" in s.text or "drug" in s.text
    }
    naive = [s for s, tags in told.items() if "naive" in tags and not s.is_general()]
    if not naive or any(tags & {"treated", "some"} for tags in told.values()):
        return None
    doubt = Doubt("The text speaks only of the time until the samples were taken.")
    return quoted(COLUMN, "drugs.naive", NO_DRUG, naive[0]).doubted(doubt)


def _further_drugs(study: StudyDrugs, said: list[Statement], drugs: set[str]) -> Iterator[Sentence]:
    """Sentences that name another drug, either straight after a statement or beside its drugs."""
    view = study.view
    stating = {each.sentence for each in said}
    following = {b for a, b in pairwise(view.sentences) if a in stating and a.place == b.place}
    for sentence, mentions in view.mentions.items():
        given = given_in(view.vocabulary, sentence.text, mentions)
        named = {drug for mention in given if not mention.is_code for drug in mention.drugs}
        others = {drug for drug in named if not study.names.may_cover(drugs, drug)}
        is_near = sentence in following or named & drugs
        if others - _VAGUE and is_near and not sentence.is_general():
            is_aside = _told(study, spelt_out(sentence.text)) & {"finding", "elsewhere"}
            if not (is_aside or tells_of_a_dish(view, sentence)):
                yield sentence


def _comparison_groups(study: StudyDrugs) -> Iterator[Sentence]:
    """Sentences about patients, rather than healthy people, who are there for comparison."""
    view = study.view
    others = (s for s in view.about("others") if "patients" in view.topics(s))
    for sentence in [*others, *(s for s in view.about("arms") if s.is_direct)]:
        if "healthy" not in view.vocabulary["treatment"].meanings(sentence.text):
            yield sentence


def _is_related(names: DrugNames, statement: Statement, drugs: set[str]) -> bool:
    return NO_DRUG in drugs or any(names.covers(statement.drugs, drug) for drug in drugs)


def _refined(names: DrugNames, statement: Statement, others: list[Statement]) -> set[str]:
    """A statement's drugs, with a class replaced by its member if the text gives just one."""
    stated = {drug for other in [statement, *others] for drug in other.drugs}
    narrowest = stated - {broader for drug in stated for broader in names.classes_of(drug)}
    refined: set[str] = set()
    for drug in statement.drugs:
        members = {each for each in narrowest if names.covers([each], drug)}
        refined |= (members & statement.drugs) or (members if len(members) == 1 else {drug})
    return refined


def _as_a_class(names: DrugNames, said: list[Statement]) -> Candidate | None:
    """The class that the text gives to all, where they differ only in which member they had."""
    stated = {drug for each in said for drug in each.drugs}
    if not all(each.is_choice for each in said if each.may_differ):
        return None
    for each in sorted(said, key=lambda each: -len(names.classes_of(min(each.drugs)))):
        whole = join_drugs(each.drugs)
        others = stated - {*names.classes_of(whole)}
        if not each.may_differ and all(names.covers([drug], whole) for drug in others):
            return quoted(COLUMN, "drugs.text_class", whole, each.sentence)
    return None


def _ask(names: DrugNames, said: list[Statement]) -> Candidate:
    """The question about arms in the text. For "X or Y" it never offers that all had both."""
    quotes: dict[str, str] = {}
    for each in said:
        drugs = _refined(names, each, [])
        if each.is_choice:
            drugs = {*each.of_everyone, shared_class(names, drugs - each.of_everyone)}
        quotes.setdefault(join_drugs(drugs), each.sentence.text)
    quotes.pop(UNSPECIFIED, None)
    options = [
        Option(f"all had {drugs_in_words(drugs)}", Constant(drugs, text))
        for drugs, text in quotes.items()
    ]
    options[_MOST_OPTIONS:] = [Option("not known for each patient", Constant(UNSPECIFIED))]
    evidence = [*dict.fromkeys(each.sentence.evidence for each in said)][:_MOST_QUOTES]
    asked = "The text suggests that not all had the same drugs, and no field tells. What was given?"
    return question(COLUMN, "drugs.text_arms", asked, evidence, options)


def shared_class(names: DrugNames, drugs: Iterable[str]) -> str:
    """The narrowest class that all these drugs are of, or else an unnamed drug."""
    classes = [names.classes_of(drug) for drug in sorted(drugs)] or [()]
    common = [name for name in classes[0] if all(name in other for other in classes)]
    return min(common, key=lambda name: len(names.members(name)), default=UNSPECIFIED)
