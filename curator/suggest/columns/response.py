"""The observed response to treatment, and the category that it comes from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from curator.model.curation.suggestion import Option
from curator.model.numbers import parse_number
from curator.model.text import listed
from curator.suggest.building import ENOUGH, by_keywords, passed_over, question, tabled
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.columns.treatment.fields import named_in, unknown_in
from curator.suggest.columns.treatment.recipients import (
    OF_DONORS,
    for_patients,
    has_patients_as_donors,
    may_be_treated,
)
from curator.suggest.decide import disagree
from curator.suggest.view.facts import Fact
from curator.suggest.view.quantities import Quantities
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import bits, flags, flipped, is_unsure, misses_a_denial, opposite
from curator.vocabulary.drugs.names import around
from curator.vocabulary.lexicon import unknown_words, words
from curator.vocabulary.negation import NOT, spelt_out, stated
from curator.vocabulary.responses import OPEN, category

COLUMN, LABEL = "response", "response_label"
_MOST_CATEGORIES, _MOST_CODES, _MOST_OTHER_MEASURES = 15, 8, 2
_MOST_WORDINGS = 100  # of a few categories, in a field that was typed by hand
_MOST_UNKNOWN_WORDS = 3  # in the name of a field that is still asked about
_LONGEST_CODE, _MOST_JOINED_CODES = 3, 3
_SCALE = Doubt("Trials cut this scale in different places.")
_REASONS = {
    "predicted": "It is a prediction, and not an observed response.",
    "prior": "It is the response to an earlier treatment.",
    "later": "It is the response to a later treatment.",
    "date": "It is a date.",
    "free": "It tells how long a response lasted.",
    "event": "It tells whether a response ended.",
    "unlike": "It is a response of some other kind, such as that of cells in a dish.",
}
# The labels for yes and no in a field named after a category.
_ANSWERS = {
    "pcr": ("pCR", "RD"),
    "major": ("MPR", "no MPR"),
    "viral": ("SVR", "no SVR"),
    "complete": ("CR", "no CR"),
    "remission": ("remission", "no remission"),
    "benefit": ("benefit", "no benefit"),
    "sensitive": ("sensitive", "resistant"),
    "resistant": ("sensitive", "resistant"),
    "response": ("responder", "non-responder"),
}
_DENIED = dict(_ANSWERS.values()) | {"resistant": "sensitive", "RD": "pCR"}
_DISPUTED = ("SD", "RCB-I", "ACR20")
_RESISTING = ("tuberculosis", "hiv", "malaria")  # in hepatitis, it is the patient who resists
_RECIST = {"CR", "PR", "SD", "PD"}
_ACR = (70, 50, 20)  # the usual steps of improvement in arthritis, in per cent
_ACR_STEPS = {*_ACR, 30, 90, 100}  # with those used for children
_BY_STAGE = re.compile(r"\([^()]*\b(?:y?p)?[tn][0-4][^()]*\)", re.IGNORECASE)  # "pCR (ypT0/is)"
_R_OR_NR = r"(?<![a-z])(n?r)(?![a-z])"

Category = tuple[str, str]  # its label, and how it counts


class _Field(NamedTuple):
    fact: Fact
    categories: dict[str, Category]
    doubts: list[Doubt]

    @property
    def labels(self) -> dict[str, str]:
        return {value: label for value, (label, _) in self.categories.items()}

    @property
    def table(self) -> dict[str, str]:
        """The response of each value, but for the open categories, which are asked about."""
        return {v: bit for v, (label, bit) in self.categories.items() if bit or not label}


def _candidates(view: StudyView, only: Fact | None) -> Iterator[Finding | None]:
    if only:
        field = _read(view, only, is_named=True)
        yield from _of_field(view, field) if field else [_ask(only, picked=True)]
        return
    if not view.size or not may_be_treated(view):
        yield from _of_donors(view)
        return
    named = []
    for fact in (fact for fact in view.facts if fact.has("response")):
        if reason := _why_not(view, fact):
            yield passed_over(COLUMN, "response.other_matter", fact, reason)
        else:
            named.append(fact)
    named.sort(key=_distrust)
    others = sorted((f for f in view.facts if _has_responses(view, f)), key=lambda f: f.is_text)
    read = {fact: _read(view, fact, is_named=fact in named) for fact in named + others}
    if fields := [field for field in read.values() if field] or _in_titles(view):
        yield from _chosen(view, fields)
    else:
        yield from (_ask_later(view, f) for f in view.tagged("response") if f.has("later"))
    for fact in (fact for fact in named if not read[fact]):
        unread = passed_over(COLUMN, "response.unread", fact, "Its values are not understood.")
        is_foreign = "foreign" in view.vocabulary["response_word"].meanings(fact.name)
        yield (not is_foreign and _ask(fact)) or unread
    yield from (_ask(f) for f in view.facts if not read.get(f) and _is_unread_outcome(view, f))


READER = Reader((COLUMN, LABEL), _candidates, needs=("sample_type", "timepoint"))


def _of_donors(view: StudyView) -> Iterator[Finding]:
    """Cells that were grown from patients may be labelled with those patients' response."""
    is_of_patients = has_patients_as_donors(view)
    facts = [fact for fact in view.tagged("response") if not _why_not(view, fact)]
    facts += (f for f in view.facts if is_of_patients and f.name and _has_responses(view, f))
    for fact in facts:
        field = _read(view, fact, is_named=False)
        labels = {*field.labels.values()} - {"", "sensitive", "resistant"} if field else set()
        says_so = fact.has("patient") or "patient" in fact.value_words
        if field and (says_so or (labels and is_of_patients)):
            yield from (each.doubted(OF_DONORS) for each in _of_field(view, field))
            return
        reason = "The samples do not seem to come from treated people."
        yield passed_over(COLUMN, "response.no_patients", fact, reason)


def _why_not(view: StudyView, fact: Fact) -> str:
    # "Response (months)" is a duration, and "response at 12 months" or "at one year: yes" is not.
    is_dated = any(map(str.isdigit, fact.unknown))
    is_timed = not is_dated and fact.has("time", "days", "months", "years")
    if is_timed and (
        Quantities(fact, view.vocabulary["names"]).is_numeric
        or not _read(view, fact, is_named=False)
    ):
        return _REASONS["free"]
    is_clinical = "clinic" in view.vocabulary["response_word"].meanings(fact.name)
    tags = (tag for tag in _REASONS if fact.has(tag) and not (is_clinical and tag == "unlike"))
    return _REASONS.get(next(tags, ""), "")


def _distrust(fact: Fact) -> tuple[int, ...]:
    return (
        not fact.has("pcr"),
        fact.has("benefit", "scale"),
        not fact.has("pathological", "major"),
        not fact.has("best"),
        fact.doubt,
    )


def _has_responses(view: StudyView, fact: Fact) -> bool:
    """Whether the values show it to be a response, though its name does not."""
    if fact.has("response", "predicted", "prior", "later", "er", "visit", "unlike", "age", "sex"):
        return False
    if len(fact.counts) > _MOST_CATEGORIES and not fact.is_text:
        return False
    codes = {fact.said(value).upper() for value in fact.counts}
    is_recist = len(codes & _RECIST) >= (2 if codes <= _RECIST - {"SD"} else 3)
    is_r_or_nr = codes >= {"R", "NR"} and _speaks_of_responders(view)
    text = " ; ".join(map(fact.said, fact.glimpse))
    said = _kinds_of_word(view, view.vocabulary["response"].respelt(text) if fact.tags else text)
    is_worded = "plain" in said or ("outcome" in said and fact.has("outcome"))
    return is_recist or is_r_or_nr or (is_worded and "disease" not in said)


def _kinds_of_word(view: StudyView, text: str) -> set[str]:
    return {hit.meaning for hit in view.vocabulary["response_word"].scan(spelt_out(text))}


def _is_unread_outcome(view: StudyView, fact: Fact) -> bool:
    """A field such as "outcome: good" in a study of a treatment, which may be the response."""
    if fact.unknown or {*fact.tags} - {"clinical", "patient", "disease"} != {"status", "outcome"}:
        return False
    is_survival = any(view.vocabulary[kind].meanings(fact.wording) for kind in ("death", "relapse"))
    is_treated = bool(view.mentions or view.tagged("therapy"))
    return _has_responses(view, fact) or (is_treated and not is_survival)


def _speaks_of_responders(view: StudyView) -> bool:
    """If so, NR is a non-responder, and not someone with no relapse."""
    return any("respond" in sentence.text.lower() for sentence in view.sentences)


def _in_titles(view: StudyView) -> list[_Field]:
    """Read responses from the samples' titles, such as `P3_NR`."""
    titles = view.study.with_role("title") if _speaks_of_responders(view) else []
    facts = (Fact(field, view.vocabulary["names"], "response", _R_OR_NR) for field in titles)
    marked = (f for f in facts if len(f.counts) == 2 and f.filled >= ENOUGH * view.size)
    return [field for fact in marked if (field := _read(view, fact, is_named=False))]


def _chosen(view: StudyView, fields: list[_Field]) -> Iterator[Finding | None]:
    """Different measures are options for each other, and never fill each other's gaps."""
    fullest = max(field.fact.filled for field in fields)
    best, *others = sorted(fields, key=lambda field: field.fact.filled * 4 < fullest)
    if best.fact.field.restricted:  # a public field that says the same can be exported
        same = (f for f in others if not f.fact.field.restricted and _includes(f, best))
        if public := next(same, None):
            best, others = public, [best, *(each for each in others if each is not public)]
    response, label = _of_field(view, best)
    if _follows_the_time(view, best):
        asked = (
            f"{best.fact.shown} only tells the samples before treatment from the later ones. "
            "Is it the patients' response?"
        )
        options = [Option("yes", best.fact.mapping(best.table))]
        yield question(COLUMN, "response.of_sample", asked, response.evidence, options)
        return
    for other in others:
        theirs = _of_field(view, other)
        is_alike = {*other.labels.values()} <= {*best.labels.values()}
        differs = disagree(
            *([f.table.get(cell, "") for cell in f.fact.cells] for f in (best, other))
        )
        if is_alike and differs and best.fact.is_from_table != other.fact.is_from_table:
            yield _ask_which([response, theirs[0]])
            return
        if is_alike and other.fact.has("response") and not best.fact.overlaps(other.fact):
            yield from (each.ranked(1) for each in theirs)
            continue
        if theirs[0].mapping and others.index(other) < _MOST_OTHER_MEASURES:
            option = Option(f"follow {other.fact.shown}", theirs[0].mapping)
            response = structs.replace(response, options=[*response.options, option])
        if differs and _distrust(other.fact)[:-1] == _distrust(best.fact)[:-1]:
            doubt = Doubt(f"{other.fact.shown} differs for some samples.")
            response, label = response.doubted(doubt), label.doubted(doubt)
        reason = f"{best.fact.shown} is taken first, and measures of response are never mixed."
        yield passed_over(COLUMN, "response.other_measure", other.fact, reason)
    yield from (for_patients(view, each, of_text=False) for each in (response, label))


def _follows_the_time(view: StudyView, field: _Field) -> bool:
    """Whether first samples are on one side and later ones on the other, as resistance arises."""
    times = view.column("timepoint")
    if "resistant" not in field.labels.values():
        return False
    table, rows = field.table, zip(times, field.fact.cells, view.column("sample_type"), strict=True)
    sides = {(when == "pre", table.get(cell)) for when, cell, kind in rows if kind != "cell_line"}
    return {side for side in sides if side[1]} == {(True, "1"), (False, "0")}


def _includes(field: _Field, other: _Field) -> bool:
    """Whether it has every response that `other` has."""
    ours, theirs = field.table, other.table
    rows = zip(field.fact.cells, other.fact.cells, strict=True)
    return all(ours.get(a) == theirs[b] for a, b in rows if theirs.get(b))


def _ask_which(rivals: list[Candidate]) -> Candidate:
    """Where a table and the archive give the same measure, and differ."""
    cited = [each.evidence[0] for each in rivals]
    options = [Option(f"follow “{c.evidence[0].field}”", c.mapping) for c in rivals if c.mapping]
    asked = f"“{cited[0].field}” and “{cited[1].field}” differ. Which response is right?"
    return question(COLUMN, "response.clash", asked, cited, options)


def _ask_later(view: StudyView, fact: Fact) -> Candidate | None:
    """A study with no other response may be of a salvage or a maintenance treatment."""
    if not (field := _read(view, fact, is_named=False)):
        return None
    asked = f"Is {fact.shown} the response to the treatment that this study is about?"
    options = [Option("yes", fact.mapping(field.table))]
    return question(COLUMN, "response.later", asked, fact.evidence(), options).ranked(2)


def _of_field(view: StudyView, field: _Field) -> list[Candidate]:
    """The response, and its label."""
    fact, table, labels = field.fact, field.table, field.labels
    responders = sorted({labels[value] for value in table if table[value] == "1"})
    why = f"gives the response, counting {', '.join(responders) or 'nobody'} as responding"
    rule = "field" if fact.has("response") and not fact.pattern else "values"
    unknown = _unknown(view, fact)
    response = tabled(COLUMN, f"{COLUMN}.{rule}", fact, table, why, unknown)
    label = tabled(LABEL, f"{LABEL}.{rule}", fact, labels, "gives the category", unknown)
    response = structs.replace(response, options=[*_other_counts(field)])
    if fact.is_text:
        keywords = [_keywords(view, table, bit) for bit in "01"]
        response = structs.replace(response, mapping=by_keywords(fact, table, keywords))
        label = structs.replace(label, mapping=by_keywords(fact, labels, keywords))
    return [response.doubted(*field.doubts), label.doubted(*field.doubts)]


def _other_counts(field: _Field) -> Iterator[Option]:
    """The ways to count an open category, and the other way to count a disputed one."""
    for label, usual in sorted({*field.categories.values()}):
        for bit, how in (("1", "responding"), ("0", "not responding")):
            if label and bit != usual and (usual == OPEN or label in _DISPUTED):
                counted = {value: bit for value, its in field.labels.items() if its == label}
                yield Option(f"count {label} as {how}", field.fact.mapping(field.table | counted))


def _keywords(view: StudyView, table: dict[str, str], bit: str) -> list[str]:
    found = set()
    for said in {words(value) for value in table if table[value] == bit}:
        for _, start, end in view.vocabulary["response"].scan(said):
            found.add(" ".join(said[start - (start > 0 and said[start - 1] in NOT) : end]))
    return sorted(phrase for phrase in found if len(phrase) > 2)


def _read(view: StudyView, fact: Fact, *, is_named: bool) -> _Field | None:
    if len(fact.counts) > _MOST_WORDINGS and not fact.is_text:
        return None
    field = _answered(view, fact) or _improvements(fact) or _worded(view, fact)
    lexicon = view.vocabulary["treatment"]
    for value in fact.counts.keys() - field.categories.keys():
        if is_unsure(value) or {"healthy", "control"}.intersection(lexicon.meanings(value)):
            field.categories[value] = ("", OPEN)
    sides = {*field.table.values()} - {OPEN}
    if fact.share(field.categories) < ENOUGH or len(sides) < (1 if is_named else 2):
        return None
    is_unread = fact.share([v for v, (label, _) in field.categories.items() if label]) < ENOUGH
    if len({*field.labels.values()}) == 1 < len({*map(words, field.labels)}):
        return None  # what sets the values apart was not understood
    if misses_a_denial(fact, field.table) or (sides == {"1"} and (is_unread or field.doubts)):
        return None
    if "resistant" in field.labels.values() and view.microbe in _RESISTING:
        return None  # it is the microbe that resists
    if not fact.has("response"):
        field.doubts.append(Doubt("Its name does not say that it is a response."))
    if fact.has("scale"):
        field.doubts.append(_SCALE)
    return field


def _unknown(view: StudyView, fact: Fact) -> list[str]:
    """The words of a field's name that are not understood, as those of a kind of response are."""
    strange = unknown_words(_BY_STAGE.sub("", fact.name), [view.vocabulary["response_word"]])
    return [word for word in unknown_in(fact, named_in(view, fact)) if word in strange]


def _answered(view: StudyView, fact: Fact) -> _Field | None:
    """A field whose name is such that 1 or "yes" answers it. "HPV PCR: positive" is not."""
    kind = next((tag for tag in _ANSWERS if fact.has(tag)), None)
    answered = flags(fact, view.vocabulary["answer"])
    if not kind or fact.share(answered) < ENOUGH:
        return None
    is_bare = bool(bits(fact))
    head = _without_drugs(view, fact.head)  # the PD of "anti-PD-1" is no progression
    named = [_category(*each) for each in stated(head, view.vocabulary["response"])]
    sides = {bit for _, bit in named} - {OPEN}
    strange = {*_unknown(view, fact)}.intersection(_strange_words(view, fact.head))
    if (
        len(sides) > 1  # "pCR/RD: 1" and "best response PD: yes" could be either
        or (is_bare and fact.has("best"))
        or named == [("PR", "1")]  # a "no" may be a complete response
        or strange  # any word may turn the answer round, as in "loss of response"
        or "foreign" in view.vocabulary["response_word"].meanings(fact.name)
        or fact.has("scale", "aside", "technical")
        or (fact.has("sensitive") and fact.has("resistant"))
        or " pos" in fact.wording
    ):
        return None
    is_inverse = sides == {"0"} if sides else (kind == "resistant") != fact.has_denial
    answered = flipped(answered) if is_inverse else answered
    found = {value: (_ANSWERS[kind][bit == "0"], bit) for value, bit in answered.items()}
    # "pCR: 1" says what 1 is, and "response: 1" only implies it.
    is_implied = is_bare and kind == "response"
    return _Field(fact, found, [Doubt("It does not say that 1 is a responder.")] * is_implied)


def _improvements(fact: Fact) -> _Field | None:
    """Read a field such as "ACR response: 50", the highest step that the patient reached."""
    numbers = {value: parse_number(value) for value in fact.counts}
    reached = {number for number in numbers.values() if number}
    if "acr" not in words(fact.name) or not reached or not reached <= _ACR_STEPS:
        return None
    steps = {v: [s for s in _ACR if n >= s] for v, n in numbers.items() if n is not None}
    found = {v: (f"ACR{s[0]}", "1") if s else ("non-responder", "0") for v, s in steps.items()}
    return _Field(fact, found, [_SCALE])


def _worded(view: StudyView, fact: Fact) -> _Field:
    found: dict[str, list[Category]] = {}
    strange: set[str] = set()
    named = words(fact.name)
    for value in fact.counts:
        text = fact.said(value)
        text = text if fact.is_text else view.vocabulary["response"].respelt(text)
        if is_unsure(text):
            continue
        if fact.is_text and not {"plain", "recist"} & _kinds_of_word(view, text):
            continue
        said = [_category(m, is_not) for m, is_not in stated(text, view.vocabulary["response"])]
        rest = [] if fact.is_text else [w for w in _strange_words(view, text) if w not in named]
        # In "XX_YY_SD" the other codes are categories too.
        is_codes = fact.has("response") and len(words(text)) <= _MOST_JOINED_CODES
        if said and not (is_codes and any(len(word) <= _LONGEST_CODE for word in rest)):
            found[value] = said
            strange.update(rest)
    shown = listed((f"“{word}”" for word in sorted(strange)), 3)
    doubts = [Doubt(f"{shown} in its values is not understood.")] if strange else []
    return _Field(fact, _in_context(fact, found), doubts)


def _category(meaning: str, is_denied: bool) -> Category:
    label, bit = category(meaning)
    if not is_denied:
        return label, bit
    is_settled = bit == "1" or label in ("RD", "resistant")
    return _DENIED.get(label, f"no {label}"), opposite(bit) if is_settled else OPEN


def _without_drugs(view: StudyView, text: str) -> str:
    return " ".join(around(text, view.vocabulary.drugs.mentions(text, bold=True)))


def _strange_words(view: StudyView, text: str) -> list[str]:
    rest = _without_drugs(view, text)
    lexicons = (view.vocabulary[s] for s in ("response", "response_word", "course", "timepoint"))
    return [word for word in unknown_words(rest, lexicons) if word not in NOT]


def _in_context(fact: Fact, found: dict[str, list[Category]]) -> dict[str, Category]:
    """One category for each value. Some words mean different things beside others."""
    labels = {label for said in found.values() for label, _ in said}
    if "responder" in labels and " r " in fact.wording and " s " in fact.wording:
        return {}  # beside S, an R is "resistant"
    meant: dict[str, Category] = {}
    if "pCR" in labels or fact.has("pcr") or (fact.has("pathological") and "CR" in labels):
        meant = dict.fromkeys(("PR", "nCR", "MR", "no CR"), ("RD", "0")) | {"CR": ("pCR", "1")}
    elif labels == {"CR", "nCR"}:
        meant = {"nCR": ("no CR", "0")}
    elif not labels & {"VGPR", "PR"}:
        meant = {"nCR": ("", OPEN), "MR": ("moderate", OPEN)}
    if "sensitive" in labels and not fact.value_words.isdisjoint(("r", "res")):
        meant["responder"] = ("resistant", "0")
    if not labels & {"CR", "PR", "PD"}:
        meant["NC"] = ("", OPEN)  # a normal control, as often as no change
    if " gr " in fact.wording:
        meant["PR"] = ("non-responder", "0")  # poor, beside a good responder
    if "SVR" in labels or "ongoing response" in labels:
        # A relapse ends a response, and in hepatitis only a sustained one counts.
        meant["relapse"] = ("no SVR", "0") if "SVR" in labels else ("responder", "1")
    categories = {}
    for value, said in found.items():
        said = [meant.get(each[0], ("SD", "0") if each[0] == "NC" else each) for each in said]
        # "Response: PD" and "partial response" repeat the field's own word.
        if "response" in words(fact.said(value)) or all(bit == "1" for _, bit in said):
            said = [each for each in said if each[0] != "responder"] or said
        said = [each for each in said if each[0] != "relapse"] or said
        if all(bit == "0" for _, bit in said):
            said = [each for each in said if each[0] != "non-responder"] or said
        if len({bit for _, bit in said}) == 1 and said[0][0]:
            categories[value] = "/".join(dict.fromkeys(label for label, _ in said)), said[0][1]
    if categories and all(bit != "0" for _, bit in categories.values()):  # else it may be no answer
        denials = (v for v in fact.counts if v.lower() in ("none", "no", "non", "n"))
        categories |= dict.fromkeys(denials, ("non-responder", "0"))
    return categories


def _ask(fact: Fact, *, picked: bool = False) -> Candidate | None:
    """The question about codes or a scale. Each place to cut the scale is an option."""
    is_foreign = len(fact.unknown) > _MOST_UNKNOWN_WORDS or fact.has("measure")
    is_worded = fact.share([value for value in fact.counts if value[0].isalpha()]) >= ENOUGH
    most = _MOST_WORDINGS if is_worded else _MOST_CATEGORIES
    if not 1 < len(fact.counts) <= most or (is_foreign and not picked):
        return None
    order = sorted(fact.counts, key=lambda value: (parse_number(value) or 0, value))
    cuts = [side for cut in range(1, len(order)) for side in (order[cut:], order[:cut])]
    options = [
        Option(
            f"{' or '.join(side)} is a response", fact.mapping({v: "01"[v in side] for v in order})
        )
        for side in cuts
        if len(order) <= _MOST_CODES
    ]
    asked = f"Which values of {fact.shown} mean that the patient responded?"
    return question(COLUMN, "response.codes", asked, fact.evidence(), options).ranked(2)
