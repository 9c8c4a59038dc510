"""What goes with the drugs: the arm's name, the setting and other therapy."""

from collections.abc import Iterator

from curator.model.columns import NO_DRUG
from curator.suggest.building import ENOUGH, quoted, tabled
from curator.suggest.candidate import Candidate, Doubt
from curator.suggest.columns.treatment.fields import (
    MOST_ARMS,
    MOSTLY_NAMED,
    Treatment,
    is_afterwards,
)
from curator.suggest.view.facts import Fact
from curator.suggest.view.prose import Sentence
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import flags
from curator.vocabulary.negation import stated


def candidates(
    view: StudyView, fields: list[Treatment], late: list[Treatment], said: list[Sentence]
) -> Iterator[Candidate | None]:
    """`fields` and the sentences `said` give the drugs. `late` came after the endpoint."""
    yield _regimen(view, fields)
    yield next(_other_therapy(view, late), None)
    if view.has_cancer:
        yield next(filter(None, _settings(view, fields, said)), None)


def after_the_endpoint(view: StudyView, read: list[Treatment]) -> list[Treatment]:
    """The adjuvant drugs, if the endpoint is the response at surgery."""
    if not read or "response" not in view.decided or not is_neoadjuvant(view):
        return []
    others = [t for t in read if not t.fact.has("neoadjuvant")]
    late = ("adjuvant", "hormone") if len(others) < len(read) else ("adjuvant",)
    return [treatment for treatment in others if treatment.fact.has(*late)]


def is_neoadjuvant(view: StudyView) -> bool:
    said = (view.vocabulary["setting"].meanings(each.text) for each in view.sentences)
    has_pcr = any(fact.has("pathological") or not fact.unknown for fact in view.tagged("pcr"))
    return has_pcr or bool(view.tagged("neoadjuvant")) or any("neoadjuvant" in m for m in said)


def setting_of(view: StudyView, fact: Fact) -> Candidate | None:
    meant = {value: _stated(view, fact.said(value)) for value in fact.counts}
    table = {value: found.pop() for value, found in meant.items() if len(found) == 1}
    if fact.share(table) < ENOUGH:
        return None
    return tabled("setting", "setting.values", fact, table, "gives the setting")


def _stated(view: StudyView, text: str) -> set[str]:
    return {meaning for meaning, is_not in stated(text, view.vocabulary["setting"]) if not is_not}


def _settings(
    view: StudyView, fields: list[Treatment], said: list[Sentence]
) -> Iterator[Candidate | None]:
    for fact in view.tagged("therapy", without=("prior", "later", "comment")):
        yield setting_of(view, fact) if len(fact.counts) <= MOST_ARMS else None
    for fact, drugs_of, *_ in fields[:1]:
        named = [tag for tag in ("neoadjuvant", "adjuvant") if fact.has(tag)]
        if len(named) == 1 and {*drugs_of.values()} - {NO_DRUG, ""}:
            table = {v: named[0] * (drugs not in (NO_DRUG, "")) for v, drugs in drugs_of.items()}
            found = tabled("setting", "setting.name", fact, table, "names the setting")
            yield found.doubted(Doubt("It is read from the field's name."))
    for sentences in ([s for s in view.sentences if s.is_direct], said):
        places = {meaning: s for s in reversed(sentences) for meaning in _stated(view, s.text)}
        if places.get("metastatic") not in said:
            places.pop("metastatic", None)  # it may describe only the disease
        if len(places) == 1:
            yield quoted("setting", "setting.text", *places.popitem())


def _regimen(view: StudyView, fields: list[Treatment]) -> Candidate | None:
    arms = view.tagged("regimen", without=("prior", "later", "response", "radiation", "unlike"))
    arms = [fact for fact in arms if fact.has("arm") or (fields and not fact.has("vague"))]
    arms += [
        t.fact
        for t in fields
        if t.named_share > MOSTLY_NAMED and t.fact.filled * 2 > view.size and t.fact.has("therapy")
    ]
    for fact in sorted(arms, key=lambda fact: not fact.has("arm")):
        if len(fact.counts) <= MOST_ARMS and fact.share(flags(fact, view.vocabulary["answer"])) < 1:
            table = {value: fact.said(value) for value in fact.counts}
            found = tabled("regimen", "regimen.field", fact, table, "names the arm")
            doubt = Doubt("Its values may describe the treatment, and not name it.")
            return found if fact.has("regimen") else found.doubted(doubt)
    return None


def _other_therapy(view: StudyView, late: list[Treatment]) -> Iterator[Candidate]:
    column, doubt = "other_therapy", Doubt("Check that it came after the endpoint.")
    for fact, table, *_ in late:
        yield tabled(column, f"{column}.adjuvant", fact, table, "was adjuvant").doubted(doubt)
    for fact in view.tagged("radiation", without=("prior", "chemo", "response", "surgical")):
        answered = flags(fact, view.vocabulary["answer"])
        table = {value: "radiation" if bit == "1" else NO_DRUG for value, bit in answered.items()}
        if fact.share(table) >= ENOUGH:
            yield tabled(column, f"{column}.radiation", fact, table, "says who had radiation")
    for fact in view.tagged("therapy", without=("response", "time", "date", "measure")):
        if fact.has("later") or (fact.tags == ("after", "therapy") and is_afterwards(view, fact)):
            table = {value: fact.said(value) for value in fact.counts}
            yield tabled(column, f"{column}.later", fact, table, "was given later").doubted(doubt)
