"""Which cancer a study, or each of its samples, is of."""

from collections.abc import Iterator

from msgspec import structs

from curator.model.curation.suggestion import Evidence, Option
from curator.model.mapping import Constant
from curator.suggest.building import passed_over, question, quoted, tabled
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.view.facts import Fact
from curator.suggest.view.prose import Sentence
from curator.suggest.view.study import StudyView
from curator.vocabulary.cancers import Cancers

COLUMN = "cancer"
# The ranks. A name such as "leukaemia" is an umbrella for cancers that are never one cohort.
_FIELD, _TEXT, _UMBRELLA_FIELD, _UMBRELLA_TEXT, _ORGAN = range(5)
_HALF, _MOST, _MOST_OPTIONS, _LONGEST_CODE = 0.5, 0.8, 5, 4
_OF_ORGANS = (("cancer", "type"), ("cancer", "site"))  # under these names, "lung" is lung cancer
_LEFT_EMPTY = Doubt("Samples whose words name no cancer are left empty.")


def candidates(view: StudyView, only: Fact | None) -> Iterator[Finding | None]:
    cancers = view.vocabulary.cancers
    if only:
        table = _table(cancers, only, picked=True)
        yield tabled(COLUMN, "cancer.picked", only, table, "names the cancer") if table else None
        return
    facts = view.tagged("disease", "diagnosis", "tissue", "group", without=("prior", "age"))
    facts += [f for f in view.tagged("patient") if f.has("status") and f not in facts]
    umbrella = None
    for fact in facts + [f for f in view.facts if f.is_text and f.field.role != "source"]:
        if not (table := _table(cancers, fact)):
            continue
        if fact.share(table) < _HALF:
            yield passed_over(COLUMN, "cancer.field", fact, "Most of its values name no cancer.")
        elif _is_lookalike(view, fact, table):
            why = "Its codes look like a cancer that the text never names."
            yield passed_over(COLUMN, "cancer.field", fact, why)
        elif (found := _from_field(view, fact, table)).rank == _FIELD:
            yield found
            return
        else:
            umbrella = umbrella or found
    yield umbrella
    if not umbrella:
        yield _from_prose(view) if view.cancers else _from_organ(view)
    elif isinstance(umbrella.mapping, Constant):
        yield _from_prose(view, within=umbrella.mapping.value)


def _table(cancers: Cancers, fact: Fact, *, picked: bool = False) -> dict[str, str]:
    picked |= fact.name_words in _OF_ORGANS
    if not picked and not cancers.find(" ; of ; ".join(map(fact.said, fact.glimpse))):
        return {}
    table: dict[str, str] = {}
    for values in fact.shapes:
        text = fact.said(values[0])
        names = cancers.narrowest(cancers.find(text) or (cancers.sites(text) if picked else ()))
        if names and (name := cancers.common(names)):
            table |= dict.fromkeys(values, name)
    # Forms of one cancer are one cohort.
    names = list(dict.fromkeys(table.values()))
    kin = {a: cancers.common([a, *(b for b in names if cancers.common([a, b]))]) for a in names}
    return {value: kin[name] or name for value, name in table.items()}


def _is_lookalike(view: StudyView, fact: Fact, table: dict[str, str]) -> bool:
    """Where the text speaks only of colon cancer, RCC is the right colon and MPM001 a name."""
    are_codes = all(len(value) <= _LONGEST_CODE and value.isupper() for value in table)
    if not (are_codes or fact.field.role == "title") or not view.cancers:
        return False
    lineage = view.vocabulary.cancers.lineage
    stated = {kin for name, _ in view.cancers for kin in lineage(name)}
    return all(stated.isdisjoint(lineage(name)) for name in {*table.values()})


def _from_field(view: StudyView, fact: Fact, table: dict[str, str]) -> Candidate:
    cancers, names = view.vocabulary.cancers, {*table.values()}
    rank = _UMBRELLA_FIELD if all(map(cancers.is_umbrella, names)) else _FIELD
    organs = (cancers.sites(v) for v in fact.counts if v not in table and "metasta" in v.lower())
    is_from_elsewhere = any(len({*sites}) > 1 and sites[0] not in names for sites in organs)
    if len(names) > 1 or is_from_elsewhere:
        found = tabled(COLUMN, "cancer.each", fact, table, "names each sample's cancer")
        return structs.replace(found, rank=rank, unread=[], doubts=found.doubts and [_LEFT_EMPTY])
    name, evidence = names.pop(), fact.evidence(table)
    is_sure = fact.share(table) > _MOST or any(name == other for other, _ in view.cancers)
    doubts = [] if is_sure else [Doubt("It is taken to hold for the other samples too.")]
    reason = f"{fact.shown} names this cancer and no other."
    mapping = Constant(name, evidence[0].quote)
    return Candidate(COLUMN, "cancer.field", mapping, reason, evidence, doubts, rank=rank)


def _from_prose(view: StudyView, within: str = "") -> Candidate | None:
    """The title is read first, then the design, and the rest only while the name is unsettled."""
    cancers = view.vocabulary.cancers
    every = [(name, s) for name, s in view.cancers if not within or within in cancers.broader(name)]
    found: tuple[str, list[tuple[str, Sentence]]] | None = None
    for depth in range(3):
        mentions = [(name, sentence) for name, sentence in every if _depth(sentence) <= depth]
        if found:  # an umbrella, which only its own forms may narrow
            mentions = [each for each in mentions if found[0] in cancers.lineage(each[0])]
        if mentions and (
            name := cancers.common(cancers.narrowest(n for n, _ in mentions))
            or _foremost(cancers, mentions)
        ):
            found = name, mentions
            if not cancers.is_umbrella(name):
                break
    if not found:
        return None if within or not every else _which(cancers, every)
    name, mentions = found
    sentence = min((s for n, s in mentions if name in cancers.lineage(n)), key=_depth)
    stated = quoted(COLUMN, "cancer.text", name, sentence)
    if others := _other_tumours(view, name):
        asked = f"The text speaks of {name}, but the samples name other tumours. Which are they?"
        evidence = [*stated.evidence, *others]
        return question(COLUMN, "cancer.others", asked, evidence, _options(cancers, every))
    is_alone = len({cancers.lineage(each)[-1] for each, _ in every}) == 1
    is_subject = (sentence.is_direct and not view.laboratory) or (
        len(every) > 1 and view.is_of_patients
    )
    doubts = [] if is_alone and is_subject else stated.doubts
    rank = _UMBRELLA_TEXT if cancers.is_umbrella(name) else _TEXT
    return structs.replace(
        stated, doubts=doubts, rank=rank, options=_options(cancers, every, but=name)
    )


def _other_tumours(view: StudyView, cancer: str) -> list[Evidence]:
    """The samples' titles, if many name tumours that are not of this cancer and none names it."""
    diseases = view.vocabulary.diseases
    for fact in (fact for fact in view.facts if fact.field.role == "title" and not fact.pattern):
        tumours = {v: [*filter(diseases.is_neoplasm, diseases.find(v))] for v in fact.glimpse}
        names = {name for found in tumours.values() for name in found}
        # One other name is usually a precursor, such as an adenoma, or a synonym.
        is_apart = len(names) > 1 and all(cancer not in diseases.lineage(name) for name in names)
        if is_apart and sum(map(bool, tumours.values())) > _HALF * len(tumours):
            return fact.evidence(value for value in tumours if tumours[value])
    return []


def _depth(sentence: Sentence) -> int:
    return 0 if sentence.passage == "title" else 1 if sentence.is_direct else 2


def _foremost(cancers: Cancers, mentions: list[tuple[str, Sentence]]) -> str | None:
    """The cancer that is named at least twice as often as all others together."""
    for name in cancers.narrowest(name for name, _ in mentions):
        own = [
            other
            for other, _ in mentions
            if cancers.common([name, other]) or other in cancers.broader(name)
        ]
        if len(own) >= 2 * (len(mentions) - len(own)):
            return cancers.common(cancers.narrowest(own))
    return None


def _options(cancers: Cancers, mentions: list[tuple[str, Sentence]], but: str = "") -> list[Option]:
    first = dict(reversed(mentions))
    names = [n for n in cancers.narrowest(n for n, _ in mentions) if n != but][:_MOST_OPTIONS]
    return [Option(name, Constant(name, first[name].text)) for name in names]


def _which(cancers: Cancers, mentions: list[tuple[str, Sentence]]) -> Candidate:
    evidence = [*dict.fromkeys(sentence.evidence for _, sentence in mentions)][:_MOST_OPTIONS]
    asked = "The text names several cancers. Which one do the patients have?"
    return question(COLUMN, "cancer.several", asked, evidence, _options(cancers, mentions))


def _from_organ(view: StudyView) -> Candidate | None:
    """Read the cancer from an organ and a tumour, as "colon" beside "adenocarcinoma"."""
    facts = [f for f in view.facts if f.has("tissue", "disease") or f.field.role == "material"]
    values = [(value, fact) for fact in facts for value in fact.glimpse]
    kinds = (view.vocabulary["material"].meanings(value) for value, _ in values)
    if not any("tumour" in each and "normal" not in each for each in kinds):
        return None
    sites = {s: (v, fact) for v, fact in values for s in view.vocabulary.cancers.sites(v)}
    if len(sites) != 1:
        return None
    name, (value, fact) = sites.popitem()
    reason = f"The samples are tumours, and {fact.shown} names the organ."
    doubts = [Doubt("The tumours may have spread there from another organ.")]
    mapping, evidence = Constant(name, value), fact.evidence([value])
    return Candidate(COLUMN, "cancer.organ", mapping, reason, evidence, doubts, rank=_ORGAN)


READER = Reader((COLUMN,), candidates)
