"""Who was treated: which samples are of patients, and to whom a sentence gives its drugs."""

import re
from itertools import pairwise, takewhile

from msgspec import structs

from curator.model.columns import NO_DRUG
from curator.model.curation.suggestion import Option
from curator.model.drugs import Mention
from curator.model.mapping import Switch
from curator.suggest.building import question
from curator.suggest.candidate import Candidate, Doubt
from curator.suggest.columns.treatment.codes import StudyDrugs
from curator.suggest.view.facts import Fact
from curator.suggest.view.prose import PEOPLE, Sentence, cue
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words
from curator.vocabulary.negation import stated
from curator.vocabulary.numerals import NUMERAL, count_of

_WHO = cue(rf"\b(?:{PEOPLE}|(?:patient|adults|those|\w*responders)\b)")
_GOT = cue(r"\b(?:received|(?:were|was) (?:\w+ly |also |then )?(?:treated|given)|underwent)\b")
_ALSO_GOT = cue(
    rf"\b(?:and|while|whereas) (?:{NUMERAL}|{PEOPLE}) (?:\w+ )?(?:received|were|with)\b"
)
_GIVEN_TO = cue(
    r"[^.;]{0,40}?\b(?:given|administered|offered|added)\b[^.;]{0,40}? (?:to|in|for) "
    rf"((?:(?!(?:to|in|for|and) )[^\s.;,]+ ){{0,4}}?{PEOPLE}(?: (?:with|who|whose|aged)\b[^.;,]*)?)"
)
_SAMPLED = cue(
    r"\b(?:we|where|in which|samples?|biops\w+|tumou?rs?|tissues?|specimens?|profil\w+|data"
    r"|analy\w+)\b"
)
_PREDICATE = cue(r"(?<!who) (?:were|was|had|have|underwent|gave|provided|signed)\b")
# Asides, the trial's name, and ranges of age or stage.
_OF_ALL = cue(r"\([^()]*\)|(?<=the )(?:\S+ ){1,2}(?=trial|study)|(?:aged|stages?) \w+ ?[-–] ?\w+")
_HISTORY = cue(
    r"\b(?:pre-?treated|previous(?:ly)?|(?:no|without) prior|progress\w+ (?:on|after)|refractory"
    r"|resistant|ineligible|unfit)\b.*"
)
_WHEN = cue(rf"^{NUMERAL} (?:day|week|month)s? (?:later |(?:before|after) \w+ )")
_COUNT = cue(rf"^(?:(?:only|the|all|these|in total|a total of) )*({NUMERAL})\b|\(n ?= ?(\d+)\)")
_ARM_SIZE = cue(r"[(\[]n ?= ?\d+[)\]]|\(\d+\)| only\)")
_SHARE = cue(rf" \((?:\d+ ?%|\d+ {PEOPLE}|[^()]* only)\)")
_FOR_WHOM = cue(rf" (?:for|in) ((?:\S+ ){{1,3}}?)(?:{PEOPLE}|tumou?rs|disease)")
_CONTRAST = cue(r"(?<!\S)\S+(?: (?:and|or|versus|vs\.?) |/)\S+")
_OF_PEOPLE = ("disease", "group", "status", "patient", "tissue")
OF_DONORS = Doubt("It is taken to tell of the patients whom the samples were grown from.")
_MOST_SAMPLES_EACH = 4
_MOST_GROUPS = 12  # values of a field that may tell the healthy from the patients


def may_be_treated(view: StudyView) -> bool:
    """Whether treatments and responses are worth looking for."""
    if not view.size:
        return view.is_human and not view.laboratory and any(view.about("patients"))
    if view.is_clinical or not view.is_of_people:
        return view.is_clinical
    return any(fact.has("visit") or " responder" in fact.wording for fact in view.facts)


def has_patients_as_donors(view: StudyView) -> bool:
    """Whether outcomes beside cultured cells are of patients. A xenograft may have its own."""
    is_of_patients = view.is_human and any(each.is_direct for each in view.about("patients"))
    return is_of_patients and not any(view.about("model"))


def for_patients(view: StudyView, found: Candidate, *, of_text: bool) -> Candidate | None:
    """Leave cell lines empty, and healthy people too if the value is `of_text` about patients."""
    if not found.mapping or not view.size:
        return found
    marked = {fact.field.key: _healthy(view, fact) for fact in reversed(view.facts) if of_text}
    healthy = max(marked.values(), key=sum, default=[])
    is_line = [kind == "cell_line" for kind in view.column("sample_type")]
    left_out = [a or b for a, b in zip(is_line, healthy or is_line, strict=True)]
    cells = view.cells(found.mapping, found.column)
    if not any(cell and is_out for cell, is_out in zip(cells, left_out, strict=True)):
        return _unless_healthy(view, found) if of_text else found
    kept = {cell for cell, is_out in zip(cells, left_out, strict=True) if not is_out}
    if kept <= {""} or (kept <= {"", NO_DRUG} and not of_text):
        return None
    # A field that says who is healthy comes before one that happens to split the samples alike.
    for field in sorted(
        view.study.fields.values(),
        key=lambda f: (f.role == "table", not any(marked.get(f.key, ())), len(f.values)),
    ):
        sides = {*zip(field.cells(), left_out, strict=True)}
        if len(sides) == len(dict(sides)):
            cases = {value: found.mapping for value, is_out in sorted(sides) if not is_out}
            who = "Healthy people" if any(healthy) else "Cell lines"
            doubt = Doubt(f"{who} are told apart by “{field.key}”, and left empty.")
            return structs.replace(found, mapping=Switch(field.key, cases)).doubted(doubt)
    return found.doubted(Doubt("Some of the samples are not of patients.", grave=True))


def has_several_diseases(view: StudyView) -> bool:
    """Other than cancers, as in a survey of many conditions."""
    find = view.vocabulary.diseases.find
    facts = [] if view.has_cancer else view.tagged("disease")
    return any(len({name for value in fact.glimpse for name in find(value)}) > 2 for fact in facts)


def _healthy(view: StudyView, fact: Fact) -> list[bool]:
    """Which samples the fact calls healthy, if only some. In cancer, "normal" is a tissue."""
    if len(fact.counts) > _MOST_GROUPS and not fact.is_text:
        return []
    wanted = {("healthy", False)}
    if not view.has_cancer and (fact.is_text or fact.has(*_OF_PEOPLE)):
        wanted.add(("control", False))
    lexicon = view.vocabulary["treatment"]
    values = {value for value in fact.counts if wanted.intersection(stated(value, lexicon))}
    cells = [cell in values for cell in fact.cells]
    return [] if all(cells) else cells


def _unless_healthy(view: StudyView, found: Candidate) -> Candidate:
    """A question, if the design has healthy people too and no field tells which they are."""
    if not found.mapping or not any("patient" in each.text for each in view.sentences):
        return found
    for sentence in (s for s in view.sentences if s.is_direct and s.passage != "title"):
        is_reference = "reference" in view.vocabulary["statement"].meanings(sentence.text)
        if "healthy" in view.vocabulary["treatment"].meanings(sentence.text) and not is_reference:
            asked = "The text speaks of healthy people too. Which samples are of treated patients?"
            evidence = [*found.evidence, sentence.evidence]
            options = [Option("all of them", found.mapping)]
            return question(found.column, "drugs.text_healthy", asked, evidence, options)
    return found


def is_for_some(study: StudyDrugs, sentence: Sentence, given: list[Mention]) -> bool:
    """Whether its subject may be a subgroup. Any word that is not understood may single one out."""
    view, text = study.view, sentence.text
    if len(given) > 1 and _last_is_for_some(view, sentence, given[-1]):
        return True
    counts = [_ARM_SIZE.search(text, a.end, b.start) for a, b in pairwise(given)]
    is_repeated = len(given) > 1 and min(text.count("patients"), text.count("received")) > 1
    if any(counts) or is_repeated or _ALSO_GOT.search(text, given[0].end, given[-1].start):
        return True
    passive = _GIVEN_TO.match(text, given[-1].end)
    who = passive[1] if passive else _subject(_WHEN.sub("", text[: given[0].start]))
    if counted := _COUNT.search(who):
        return _is_too_few(view, count_of(counted[1] or counted[2]))
    if passive and {"some", "hedge"} & {*view.vocabulary["statement"].meanings(who)}:
        return True
    if not _WHO.search(who) or _introduces_the_cohort(view, sentence, who):
        return False
    if study.is_in_title(given) and not _is_marked(view, who):
        return False
    return bool(_qualifiers(view, who))


def _last_is_for_some(view: StudyView, sentence: Sentence, last: Mention) -> bool:
    """Whether a list ends as "plus X for HER2+ tumours" or "and X (12 patients)" does."""
    found = _FOR_WHOM.match(sentence.text, last.end)
    if found and _is_marked(view, found[1]):
        return not {*words(found[1])} <= {*words(view.study.about.title)}
    return bool(_SHARE.match(sentence.text, last.end))


def _is_marked(view: StudyView, who: str) -> bool:
    """Whether `who` has a word that often marks a subgroup, such as "node-positive"."""
    return "+" in who or "marker" in " ".join(view.vocabulary["statement"].meanings(who))


def _subject(lead: str) -> str:
    """Who "received"; nothing for "biopsies of patients who" and "a trial in which patients"."""
    if not (verbs := [*_GOT.finditer(lead)]):
        return ""
    clauses = re.split(r"[,;:] (?![^(]*\))", lead[: verbs[-1].start()].strip())
    first = max((at for at, c in enumerate(clauses) if _WHO.search(c)), default=len(clauses) - 1)
    subject = " ".join(clauses[-1:] if _COUNT.match(clauses[-1]) else clauses[first:])
    people = _WHO.search(subject)
    is_sampled = people and _SAMPLED.search(subject, 0, people.start())
    return "" if is_sampled else _PREDICATE.split(subject)[0]


def _is_too_few(view: StudyView, count: int) -> bool:
    most = max((number for number, _ in view.stated_counts), default=count)
    samples = view.study.sample_count or most
    return count < min(most, samples) or count * _MOST_SAMPLES_EACH < samples


def _introduces_the_cohort(view: StudyView, sentence: Sentence, who: str) -> bool:
    """Whether `who` introduces the whole cohort, as "women with operable breast cancer" does."""
    before = takewhile(lambda each: each != sentence, view.about("patients"))
    earlier = [each for each in before if each.passage != "title"]
    if not view.vocabulary.cancers.find(who):
        contrasted = words(" ".join(_CONTRAST.findall(view.study.about.title)))
        return not (earlier or _is_marked(view, who) or {*contrasted} & _qualifiers(view, who))
    counts = [said.quote for _, said in view.stated_counts]
    is_counted = any(quote in each.text for each in earlier for quote in counts)
    return not (is_counted and _is_marked(view, who))


def _qualifiers(view: StudyView, who: str) -> set[str]:
    """The words of `who` that neither fit any cohort nor describe this one in the title."""
    vocabulary, telling = view.vocabulary, _OF_ALL.sub(" ", _HISTORY.sub("", who))
    said = words(re.sub(PEOPLE, " ", telling, flags=re.I))
    known = {*words(_CONTRAST.sub(" ", view.study.about.title))}
    for _, start, end in vocabulary["everyone"].scan(said):
        known.update(said[start:end])
    for cancer in vocabulary.cancers.find(who):
        known.update(*map(words, [cancer, *vocabulary.cancers.synonyms(cancer)]))
    return {*said} - known
