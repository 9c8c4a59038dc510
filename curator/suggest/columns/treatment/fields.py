"""Which fields tell what the patients were given, and the drugs of each of their values."""

import re
from enum import IntEnum
from typing import NamedTuple

from curator.model.columns import NO_DRUG, UNSPECIFIED, is_named_drug, join_drugs
from curator.model.drugs import Mention
from curator.model.mapping import FromField
from curator.suggest.building import ENOUGH, passed_over, question
from curator.suggest.candidate import Candidate, Doubt, PassedOver
from curator.suggest.columns.treatment.codes import StudyDrugs
from curator.suggest.columns.treatment.dish import is_in_a_dish
from curator.suggest.columns.treatment.values import EITHER, ENDOCRINE, Reading, read_value
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import answers, bits, flags, flipped
from curator.vocabulary.lexicon import unknown_words, words

COLUMN = "drugs"
IN_A_DISH = "drugs.dish"  # the rule that passes over treatments of cells
MOST_ARMS = 30
MOSTLY_NAMED = 0.5  # of the treated samples, for a field to count as naming the drugs
_NO_BUT = re.compile(r"no ?[(,;]", re.IGNORECASE)
_CAPITALS = re.compile(r"\(([A-Z]{2,})\)")
_TOGETHER = re.compile(r"\+|plus|and|with", re.IGNORECASE)
_MOST_VALUES = 400
_MOST_UNKNOWN_WORDS = 3  # in the name of a field that is still taken for a treatment
_SOME = 0.3  # the share of a treatment field's samples that must be understood
_TIMES = ("date", "days", "months", "years")
_OTHER_MATTERS = (
    *("measure", "response", "surgical", "age", "stage"),
    *("os", "pfs", "er", "event", "death", "unlike"),
)
_REASONS = {
    "predicted": "It is a prediction.",
    "prior": "It tells of treatment before the study.",
    "later": "It tells of treatment after the endpoint.",
}


class Rank(IntEnum):
    """The order in which readings and questions are preferred."""

    FIELDS = 0
    UNREAD_FIELD = 1
    TEXT = 2
    FIELD_NAME = 3
    TEXT_QUESTION = 4
    ODD_FIELD = 5


class Treatment(NamedTuple):
    """A field, with the drugs of each value. A value that means no treatment at all has ""."""

    fact: Fact
    table: dict[str, str]
    kinds: dict[str, str] = {}  # of the values that name no drug, as in `Reading`
    unsure: dict[str, Mention] = {}  # values with a code that has several meanings
    doubts: tuple[Doubt, ...] = ()

    @property
    def cells(self) -> list[frozenset[str]]:
        sets = {value: frozenset(drugs.split("+")) - {""} for value, drugs in self.table.items()}
        return [sets.get(cell, frozenset()) for cell in self.fact.cells]

    @property
    def drugs(self) -> set[str]:
        return {drug for drugs in self.table.values() for drug in drugs.split("+")} - {""}

    @property
    def is_flag(self) -> bool:
        """Whether the field says who was treated, but not with what."""
        return self.drugs <= {NO_DRUG, UNSPECIFIED} and not self.unsure

    @property
    def mapping(self) -> FromField:
        return self.fact.mapping(self.table)

    @property
    def named_share(self) -> float:
        """The share of the treated samples whose drug is named."""
        treated = {v: drugs for v, drugs in self.table.items() if drugs not in (NO_DRUG, "")}
        named = [v for v, drugs in treated.items() if any(map(is_named_drug, drugs.split("+")))]
        return self.fact.share(named) / (self.fact.share(treated) or 1)

    def changed(self, table: dict[str, str], doubt: str = "") -> "Treatment":
        doubts = (*self.doubts, Doubt(doubt)) if doubt else self.doubts
        return self._replace(table=self.table | table, doubts=doubts)


def named_in(view: StudyView, fact: Fact) -> list[Mention]:
    """The drugs in a field's own name."""
    text = fact.name.replace("_", " ").replace(".", " ")
    found = StudyDrugs(view).mentions(text, is_treatment=False) if text else []
    return [mention for mention in found if mention.drugs]


def read_field(
    study: StudyDrugs, fact: Fact, *, picked: bool = False
) -> Treatment | Candidate | PassedOver | None:
    """A field's drugs; or the question about it, or why it is passed over, if it looks the part."""
    view = study.view
    own = [] if fact.legend and not _answers(view, fact) else named_in(view, fact)
    is_course = view.vocabulary["setting"].exact(words(fact.name)).endswith("adjuvant")
    is_course |= bool(own or fact.has("adjuvant", "neoadjuvant")) and _names_drugs(study, fact)
    is_treatment = picked or is_course or fact.has("therapy")
    is_treatment &= picked or len(unknown_in(fact, own)) <= _MOST_UNKNOWN_WORDS
    is_other = fact.has(*_OTHER_MATTERS, *_TIMES, "sex")
    is_other |= fact.has("patient") and fact.has("id")  # EPI104 was not given epirubicin
    is_likely = is_treatment or own or (not is_other and _names_drugs(study, fact))
    if len(fact.counts) > _MOST_VALUES or not is_likely:
        return None
    if not picked and (reason := _why_not(study, fact)):
        return passed_over(COLUMN, "drugs.other_matter", fact, reason)
    if not picked and is_in_a_dish(view, fact):
        reason = "It seems to tell what was done to cells, and not to people."
        return passed_over(COLUMN, IN_A_DISH, fact, reason)
    asked = f"Which drugs does each value of {fact.shown} stand for?"
    if _is_unclear_answer(study, fact, own):
        rank = Rank.UNREAD_FIELD if own or not fact.unknown else Rank.ODD_FIELD
        return question(COLUMN, "drugs.answer", asked, fact.evidence()).ranked(rank)
    if_yes = join_drugs(drug for mention in own for drug in mention.drugs)
    if len(own) == 1 and fact.has("based"):
        if_yes = join_drugs([*own[0].drugs, UNSPECIFIED])
    if_yes = if_yes or (ENDOCRINE if fact.has("hormone") else UNSPECIFIED)
    table = _answered(view, fact, if_yes) if own or (is_treatment and not fact.has("arm")) else {}
    # Whatever the field's name, each item of "tacrolimus+MMF" is a treatment.
    lists = {v for v in fact.counts if "+" in v and not fact.is_text and study.names.mentions(v)}
    readings = {
        value: read_value(study, fact.said(value), is_treatment=is_treatment or value in lists)
        for value in fact.counts
        if value not in table
    }
    kinds = {value: reading.kind for value, reading in readings.items() if reading.kind}
    if not picked and _is_of_a_procedure(view, kinds, readings):
        return passed_over(COLUMN, "drugs.procedure", fact, "The treatment is not a drug.")
    table |= _table(view, readings, if_yes if len(own) < 2 else UNSPECIFIED)
    table |= _with_own_answer(fact, readings, if_yes)
    unsure = {value: r.unsure for value, r in sorted(readings.items()) if r.unsure}
    doubts = dict.fromkeys(Doubt(r.doubt) for r in readings.values() if r.doubt and r.drugs)
    if fact.has("short"):
        doubts[Doubt("Its name is an abbreviation, which may mean something else.")] = None
    found = Treatment(fact, dict(sorted(table.items())), kinds, unsure, tuple(doubts)[:2])
    is_read = fact.share([*table, *unsure]) >= (_SOME if is_treatment else ENOUGH)
    is_partial = len(table) < len(fact.counts)
    if is_read and (found.drugs - {NO_DRUG} or unsure or (found.drugs and not is_partial)):
        return found if is_treatment or own or not found.is_flag else None
    if not is_treatment or own:
        return None
    if not is_partial or fact.has("time", "visit", "after") or _is_timing(view, fact):
        return passed_over(COLUMN, "drugs.timing", fact, "It says when, and not with what.")
    has_drugs = any(map(is_named_drug, found.drugs))
    is_odd = not 1 < len(fact.counts) <= MOST_ARMS or len(fact.unknown) > 1 or fact.has("vague")
    if is_odd and not has_drugs:
        return passed_over(COLUMN, "drugs.unread", fact, "Its values name no known drug.")
    # A treatment field that is not understood shows that there are arms, whatever the text says.
    rank = Rank.ODD_FIELD if fact.unknown and not has_drugs else Rank.UNREAD_FIELD
    return question(COLUMN, "drugs.unread", asked, fact.evidence()).ranked(rank)


def unknown_in(fact: Fact, named: list[Mention]) -> list[str]:
    """The words of a field's name that are neither known, nor numbers, nor the `named` drugs."""
    drugs = {word for mention in named for word in words(mention.text)}
    return [word for word in fact.unknown if word not in drugs and not word.isdigit()]


def says_yes(view: StudyView, fact: Fact) -> bool:
    return "1" in flags(fact, view.vocabulary["answer"]).values()


def is_afterwards(view: StudyView, fact: Fact) -> bool:
    """Whether a field tells of later treatment, as "post treatments: ipilimumab" does."""
    return fact.has("after") and not fact.has("visit") and not _is_timing(view, fact)


def _why_not(study: StudyDrugs, fact: Fact) -> str:
    view = study.view
    if reason := next((reason for tag, reason in _REASONS.items() if fact.has(tag)), ""):
        return reason
    if is_afterwards(view, fact):
        return _REASONS["later"]
    is_other = fact.has(*_OTHER_MATTERS) or (fact.has(*_TIMES) and not _names_drugs(study, fact))
    if is_other or (fact.has("aside") and says_yes(view, fact)):
        return "Its name shows that it tells something other than what was given."
    if not fact.has("therapy") and study.are_for_something_else(named_in(view, fact)):
        return "It tells of a drug that patients with cancer take for other conditions."
    if fact.has("radiation") and not fact.has("chemo"):
        return "It tells of radiation, which is other therapy."
    if fact.has("short") and (fact.unknown or not view.has_cancer):
        return "Its name is an abbreviation that means a treatment only in studies of cancer."
    if fact.is_text and len(fact.counts) == 1:
        return "It is the same for every sample, so it is read as prose."
    return ""


def _answers(view: StudyView, fact: Fact) -> dict[str, str]:
    return answers(fact, view.vocabulary["answer"])


def _is_unclear_answer(study: StudyDrugs, fact: Fact, own: list[Mention]) -> bool:
    """Whether yes or 1 leaves the drugs open, as under "chemotherapy refused" and "X or Y"."""
    view = study.view
    if fact.share(flags(fact, view.vocabulary["answer"])) < ENOUGH or not says_yes(view, fact):
        return False
    is_choice = len(own) > 1 and (EITHER.search(" ".join(fact.name_words)) or bits(fact))
    # A word that is not understood may be the study's own short name for its treatment.
    capitals = {word.lower() for each in view.sentences for word in _CAPITALS.findall(each.text)}
    strange = unknown_words(" ".join(unknown_in(fact, own)), [view.vocabulary["flag_word"]])
    strange = [w for w in strange if w not in capitals and not study.may_shorten_a_drug(w)]
    is_unclear = (
        fact.has("free") or (fact.has_denial and fact.name_words[0] != "no") or bool(strange)
    )
    return is_unclear or bool(is_choice and not _TOGETHER.search(fact.name))


def _answered(view: StudyView, fact: Fact, if_yes: str) -> dict[str, str]:
    """The values that say yes or no. A test's "positive" and a visit's "0" do not."""
    if fact.has("time", "visit", "after") or " pos" in fact.wording:
        return {}
    answered = flags(fact, view.vocabulary["answer"])
    answered = flipped(answered) if fact.name_words[:1] == ("no",) else answered
    table = {
        value: if_yes if bit == "1" else NO_DRUG
        for value, bit in answered.items()
        if not view.vocabulary.drugs.mentions(value)  # "yes (letrozole)" says more
    }
    if if_yes != UNSPECIFIED or fact.has("chemo"):  # as in "imatinib: adjuvant"
        table |= {v: if_yes for v in fact.counts if view.vocabulary["setting"].exact(words(v))}
    return table


def _with_own_answer(fact: Fact, readings: dict[str, Reading], if_yes: str) -> dict[str, str]:
    """The values that answer, and go on to name a drug: "tamoxifen: yes, then letrozole"."""
    table = {}
    for value, reading in readings.items():
        if _NO_BUT.match(fact.said(value)):  # "no (letrozole)" may mean that it was given instead
            table[value] = ""
        elif reading.drugs and words(fact.said(value))[:1] == ("yes",):
            if reading.drugs == NO_DRUG:  # "yes, but not paclitaxel"
                table[value] = if_yes
            elif is_named_drug(if_yes):
                table[value] = join_drugs(f"{if_yes}+{reading.drugs}".split("+"))
    return table


def _table(view: StudyView, readings: dict[str, Reading], if_yes: str) -> dict[str, str]:
    arms = {reading.drugs for reading in readings.values()} - {"", NO_DRUG}
    has_placebo = any(reading.kind == "placebo" for reading in readings.values())
    by_kind = {"healthy": "", "before": "", "after": "", "treated": if_yes}
    by_kind |= {"both": join_drugs("+".join(arms).split("+"))} if len(arms) == 2 else {}
    by_kind |= {"dose": if_yes} if has_placebo or if_yes != UNSPECIFIED else {}
    # Beside a placebo, one unknown name is that of the trial's drug.
    unknown = {words(value)[:1] for value, reading in readings.items() if reading.kind == "unknown"}
    is_trial = has_placebo and any("placebo" in sentence.text for sentence in view.sentences)
    if is_trial and not arms and len(unknown) == len(view.drugs_in_prose) == 1:
        by_kind["unknown"] = if_yes
    # Beside "X Y", "X placebo" may be X with a placebo for Y.
    shared = {drug for arm in arms if "+" in arm for drug in arm.split("+")} - arms
    for value in [v for v in readings if readings[v].drugs == NO_DRUG and "placebo" in words(v)]:
        if any(shared.intersection(m.drugs) for m in view.vocabulary.drugs.mentions(value)):
            readings = readings | {value: Reading()}
    return {
        value: by_kind.get(reading.kind, if_yes if reading.drugs == UNSPECIFIED else reading.drugs)
        for value, reading in readings.items()
        if reading.drugs or reading.kind in by_kind
    }


def _is_of_a_procedure(
    view: StudyView, kinds: dict[str, str], readings: dict[str, Reading]
) -> bool:
    """Whether "treated" means light, exercise or the like."""
    in_title = "procedure" in view.vocabulary["treatment"].meanings(view.study.about.title)
    is_named = "procedure" in kinds.values() or (in_title and not view.mentions)
    return is_named and all(reading.drugs in ("", NO_DRUG) for reading in readings.values())


def _is_timing(view: StudyView, fact: Fact) -> bool:
    when = (view.vocabulary["timepoint"].meanings, view.vocabulary["course"].meanings)
    timed = [v for v in fact.counts if when[0](v) or "time" in when[1](v)]
    return fact.share(timed) >= ENOUGH


def _names_drugs(study: StudyDrugs, fact: Fact) -> bool:
    """A quick test of a field whose name does not say that it is a treatment."""
    text = " ; ".join(map(fact.said, fact.glimpse)).replace("_", " ")
    found = study.names.mentions(text, bold=bool(study.view.drugs_in_prose))
    return bool(found) or "untreated" in text.lower()
