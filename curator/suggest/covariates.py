"""Age, sex, stage, grade and oestrogen receptor status."""

import re
from collections.abc import Callable

from msgspec import structs

from curator.model.columns import DAYS_IN, Unit
from curator.model.suggestion import Option, Suggestion
from curator.suggest.choosing import ENOUGH, choose, question, quoted, tabled
from curator.suggest.dossier import Dossier
from curator.suggest.facts import Fact
from curator.suggest.lexicon import words
from curator.suggest.quantities import Quantities
from curator.suggest.values import bits, code, flags, is_unsure, stated

_OLDEST = 120
_LEVEL = {"i": "1", "ii": "2", "iii": "3", "iv": "4", **{digit: digit for digit in "1234"}}
_DUKES = dict(zip("abcd", "1234", strict=True))
_STAGE_WORDS = r"(?:figo|ajcc|uicc|tnm|iss|inss|clinical|patholog\w+|stage|stade|st|[\s_.:'-])*"
_STAGE = re.compile(
    rf"{_STAGE_WORDS}(?:y?[pc]{_STAGE_WORDS})?(iv|i+|[1-4])(?:\.0)?[\s_-]?(?:[abces]{{1,2}}[1-3]?)?"
    r"(?:\s*[(,;].*|\s+p?t[0-4x].*)?"
)
_DUKES_STAGE = re.compile(rf"(?:duke'?s?)?{_STAGE_WORDS}([a-d])[1-3]?")
_GRADE = re.compile(
    r"(?:tumou?r|who|histolog\w+|grade|grading|sbr|g|[\s_.:-])*(iv|i+|[1-4])(?:\.0)?[ab]?"
    r"(?:\s*[(=:,-]?\s*(?:well|mod|poor|undiff|low|high|intermediate)[^\d/]*)?"
)
_STAGE_IN_PROSE = re.compile(
    r"\bstages? ((?:iv|i+|[1-4]))[abc]?\b(\s*(?:[-–/,&]|or|and|to)\s*(?:stage )?(?:iv|i+|[1-4]))?",
    re.IGNORECASE,
)
_CHILDHOOD = {"neuroblastoma", "medulloblastoma", "wilms tumour", "retinoblastoma"}
_CHILDREN = re.compile(r"\b(?:pa?ediatric|childhood|children|infants?)\b", re.IGNORECASE)


def read_age(dossier: Dossier, fact: Fact) -> Suggestion | None:
    ages = Quantities(fact, dossier.vocabulary["names"])
    if not ages.is_numeric or fact.legend or (ages.largest <= 5 and not ages.unit):
        return None
    if any(re.search(r"[>≥]|over|under|older|younger", rest) for rest in ages.rests.values()):
        if len(ages.numbers) <= 3:
            return None  # bands, not ages
    unit: Unit | None = ages.unit or _unstated_age_unit(dossier, ages.largest)
    if not unit or (unit == "years" and ages.largest > _OLDEST and not any(ages.rests.values())):
        options = [Option(each, ages.mapping(each)) for each in DAYS_IN if each != "weeks"]
        asked = f"In what unit is {fact.shown}, which goes up to {ages.largest:g}?"
        return question("age_years", asked, fact.evidence(), options)
    suggestion = tabled(
        "age_years",
        fact,
        dict.fromkeys(ages.numbers, ""),
        f"is an age in {unit}",
        "high" if ages.unit or unit == "years" else "medium",
    )
    return structs.replace(suggestion, mapping=ages.mapping(unit))


def _unstated_age_unit(dossier: Dossier, largest: float) -> Unit | None:
    if largest > _OLDEST:
        return "days" if largest > 12 * _OLDEST else None
    titled = _CHILDREN.search(dossier.study.about.title)
    of_children = titled or any(name in _CHILDHOOD for name, _ in dossier.cancers)
    return None if of_children and largest > 60 else "years"


def read_sex(dossier: Dossier, fact: Fact) -> Suggestion | None:
    lexicon = dossier.vocabulary["sex"]
    table = _table(fact, lambda text: _only(lexicon.meanings(text)))
    if not table and fact.has("male") != fact.has("female"):
        sexes = ("female", "male") if fact.has("male") else ("male", "female")
        table = {
            value: sexes[int(bit)]
            for value, bit in flags(fact, dossier.vocabulary["answer"]).items()
        }
    if fact.share(table) >= ENOUGH:
        return tabled("sex", fact, table, "gives the sex")
    return _two_codes("sex", fact, "female", "male")


def read_stage(dossier: Dossier, fact: Fact) -> Suggestion | None:
    def level(text: str) -> str:
        text = text.lower()
        if found := _STAGE.fullmatch(text):
            return _LEVEL.get(found[1], "")
        found = _DUKES_STAGE.fullmatch(text)
        return _DUKES[found[1]] if found and (is_dukes or "duke" in text) else ""

    names = {name for name, _ in dossier.cancers}
    is_dukes = fact.has("dukes") or names == {"colorectal cancer"}
    table = _table(fact, level)
    if fact.share(table) < ENOUGH:
        return None
    suggestion = tabled("stage", fact, table, "is a stage, read without its substage")
    # Prostate studies write the T category as "stage 2c".
    if (
        names == {"prostate cancer"}
        and not fact.has("system")
        and "i" not in "".join(table).lower()
    ):
        option = Option("a stage", fact.mapping(table))
        asked = f"Is {fact.shown} a stage, and not a T category?"
        return question("stage", asked, suggestion.evidence, [option])
    return suggestion


def read_grade(dossier: Dossier, fact: Fact) -> Suggestion | None:
    def level(text: str) -> str:
        if found := _GRADE.fullmatch(text.lower()):
            return _LEVEL.get(found[1], "")
        is_range = re.search(r"\d|\b(?:high|low)", text, re.IGNORECASE)
        return "" if is_range else _only(dossier.vocabulary["grade"].meanings(text))

    table = _table(fact, level)
    is_score = any(code(value) in ("6", "7", "8") for value in fact.counts)
    is_verbal = any("low" in value.lower() and value not in table for value in fact.counts)
    if is_score or fact.share(table) < ENOUGH or (is_verbal and len(table) == 1):
        return None
    is_binary = {*map(code, fact.counts)} == {"0", "1"}
    return None if is_binary else tabled("grade", fact, table, "is a histological grade")


def read_er_status(dossier: Dossier, fact: Fact) -> Suggestion | None:
    def status(text: str) -> str:
        if sign := re.match(r"(?:er\w?\s*)?\(?(\+|-(?!\w))", text, re.IGNORECASE):
            return "positive" if sign[1] == "+" else "negative"
        found = stated(text, dossier.vocabulary["receptor"])
        return _only([meaning for meaning, is_negated in found if not is_negated])

    table = _table(fact, status)
    if not table or fact.has("negative"):
        signs = ("positive", "negative") if fact.has("negative") else ("negative", "positive")
        answered = bits(fact) or {v: "1" if s == "positive" else "0" for v, s in table.items()}
        is_answer = not {"pos", "neg"} & {value[:3].lower() for value in table}
        table = {value: signs[int(bit)] for value, bit in answered.items()} if is_answer else table
    if fact.share(table) >= ENOUGH:
        return tabled("er_status", fact, table, "is the oestrogen receptor status")
    return _two_codes("er_status", fact, "positive", "negative")


def _table(fact: Fact, read: Callable[[str], str]) -> dict[str, str]:
    if len(fact.counts) > 100:
        return {}
    texts = {value: fact.said(value) for value in fact.counts}
    return {v: found for v, text in texts.items() if not is_unsure(text) and (found := read(text))}


def _only(meanings: list[str]) -> str:
    return meanings[0] if len(set(meanings)) == 1 else ""


def _two_codes(column: str, fact: Fact, one: str, other: str) -> Suggestion | None:
    if len(fact.counts) != 2 or fact.doubt:
        return None
    first, second = sorted(fact.counts)
    options = [
        Option(f"{a} is {one}, {b} is {other}", fact.mapping({a: one, b: other}))
        for a, b in ((first, second), (second, first))
    ]
    return question(column, f"Which code of {fact.shown} is {one}?", fact.evidence(), options)


def suggest_age(dossier: Dossier) -> Suggestion | None:
    unlike = ("unlike", "death", "relapse", "followup", "group", "measure", "date", "metastasis")
    facts = dossier.tagged("age", without=unlike)
    facts.sort(key=lambda fact: (fact.doubt, not fact.has("diagnosis")))
    return choose(dossier, (read_age(dossier, fact) for fact in facts if _is_own_age(fact)))


def _is_own_age(fact: Fact) -> bool:
    """ "Age at transplant" is, and "block age" is not."""
    return (
        fact.doubt <= 3
        and words(fact.name)[0] not in fact.unknown[:1]
        or fact.name[:3].lower() == "age"
    )


def suggest_sex(dossier: Dossier) -> Suggestion | None:
    facts = sorted(dossier.tagged("sex", without=["unlike"]), key=lambda fact: fact.doubt)
    return choose(dossier, (read_sex(dossier, fact) for fact in facts))


def suggest_stage(dossier: Dossier) -> Suggestion | None:
    unlike = ("unlike", "category", "time", "months", "relapse", "age", "measure")
    facts = [
        fact
        for fact in dossier.tagged("stage", "figo", "tnm", without=unlike)
        if fact.doubt <= 2 and (not fact.has("grade") or _is_figo_stage(fact))
        if fact.has("stage", "figo") or not fact.has("measure") and fact.tags == ("tnm",)
    ]
    facts.sort(key=lambda f: (f.has("after"), f.doubt, f.has("dukes"), not f.has("pathological")))
    return choose(dossier, (read_stage(dossier, f) for f in facts)) or _one_stage(dossier, facts)


def _is_figo_stage(fact: Fact) -> bool:
    """A "FIGO grade" has no IV and no letters; one that does is the stage."""
    late = (re.search(r"iv|4|(?:i|\d)[abc]$", value, re.IGNORECASE) for value in fact.counts)
    return fact.has("figo") and any(late)


def _one_stage(dossier: Dossier, facts: list[Fact]) -> Suggestion | None:
    found = [(m, s) for s in dossier.sentences for m in _STAGE_IN_PROSE.finditer(s.text)]
    levels = {"" if match[2] else _LEVEL.get(match[1].lower(), "") for match, _ in found}
    direct = [s for _, s in found if s.is_direct and "patients" in dossier.topics(s)]
    if facts or not direct or len(levels) > 1 or "" in levels:
        return None
    return quoted("stage", levels.pop(), direct[0])


def suggest_grade(dossier: Dossier) -> Suggestion | None:
    facts = [
        fact
        for fact in dossier.tagged("grade", without=("unlike", "response", "tnm"))
        if fact.doubt <= 2 and not _is_figo_stage(fact)
    ]
    facts.sort(key=lambda fact: (fact.has("nuclear", "after"), fact.doubt))
    verbal = [
        fact
        for fact in dossier.tagged("disease", "histological", without=["grade"])
        if any(words(value)[:1] in (("well",), ("wel",)) for value in fact.counts)
    ]
    return choose(dossier, (read_grade(dossier, fact) for fact in facts + verbal))


def suggest_er_status(dossier: Dossier) -> Suggestion | None:
    facts = dossier.tagged("er", without=("measure", "therapy", "category", "response"))
    facts = [f for f in facts if f.doubt <= 2 and (f.legend or not {"pr", "pgr"} & {*f.unknown})]
    facts.sort(key=lambda fact: (fact.has("gene"), fact.doubt))
    return choose(dossier, (read_er_status(dossier, fact) for fact in facts))
