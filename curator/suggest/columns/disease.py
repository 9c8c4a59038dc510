"""Which disease each sample's donor has, cancer or not. A healthy control has none."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from curator.model.curation.suggestion import Option
from curator.model.mapping import Constant, Mapping
from curator.suggest.building import passed_over, question, quoted, tabled
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.columns.sample_type.materials import disease_flag
from curator.suggest.columns.sample_type.whole_study import has_code_for_healthy
from curator.suggest.columns.some_samples import only_for
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import flags
from curator.vocabulary.lexicon import split, words
from curator.vocabulary.negation import denies_what_follows

COLUMN = "disease"
_NOT_THE_SUBJECT = ("prior", "age", "date", "measure", "unlike", "death", "therapy")
_WITHOUT = re.compile(r"(?i) without .*")
_MOST_VALUES, _MOST_OPTIONS = 40, 5
_SOME = 0.15  # the share of a field's samples that must have a known disease


def candidates(view: StudyView, only: Fact | None) -> Iterator[Finding | None]:
    if only:
        yield _from_field(view, only, table) if (table := _table(view, only)) else None
        return
    if not view.is_human or view.sample_types == {"cell_line"}:
        return
    tags = ("disease", "diagnosis", "group", "status", "tissue")
    found: list[Candidate | None] = []
    for fact in view.facts:
        if fact.has(*_NOT_THE_SUBJECT) or len(fact.counts) > _MOST_VALUES or fact.unknown[1:]:
            continue
        is_named = fact.has(*tags) or fact.field.role == "material"
        if "cancer" in view.decided and not fact.has("disease", "diagnosis"):
            continue
        table = _table(view, fact) if is_named else _flagged(view, fact)
        if fact.share(table) >= _SOME and ("cancer" not in view.decided or _is_mixed(view, table)):
            found.append(_from_field(view, fact, table))
        elif fact.has("disease", "diagnosis") and "cancer" not in view.decided:
            yield passed_over(COLUMN, "disease.field", fact, "Few of its values name a disease.")
    yield from found or [_from_cancer(view) if "cancer" in view.decided else _from_prose(view)]


def _table(view: StudyView, fact: Fact) -> dict[str, str]:
    """Each value that names one disease, in words or by the initials of one that the text names."""
    diseases, table = view.vocabulary.diseases, {}
    for value in fact.counts:
        said = words(text := _WITHOUT.sub("", fact.said(value)))
        is_denied = any(denies_what_follows(said[:end]) for end in range(1, len(said)))
        if is_denied or {"control", "normal"} & {*view.vocabulary["material"].meanings(text)}:
            continue
        names = view.vocabulary.cancers.find(text) or diseases.find(text)
        spelt = [name for name, _ in view.diseases if _initials(name) == text]
        if len(names := diseases.narrowest(names or spelt)) == 1:
            table[value] = names[0]
    return table


def _initials(name: str) -> str:
    return "".join(word[0] for word in words(name)).upper() if " " in name else ""


def _flagged(view: StudyView, fact: Fact) -> dict[str, str]:
    name = disease_flag(view, fact)
    answers = flags(fact, view.vocabulary["answer"]) if name else {}
    return {value: name for value, bit in answers.items() if bit == "1"}


def _is_mixed(view: StudyView, table: dict[str, str]) -> bool:
    """Whether cancers stand beside other diseases."""
    return len({*map(view.vocabulary.diseases.is_neoplasm, table.values())}) == 2


def _from_field(view: StudyView, fact: Fact, table: dict[str, str]) -> Candidate:
    # Healthy people's values are understood, and stay empty.
    types = zip(fact.cells, view.column("sample_type"), strict=True)
    healthy = {value: "" for value, kind in types if value and kind == "normal"}
    found = tabled(COLUMN, "disease.field", fact, healthy | table, "names the disease")
    standardise = view.vocabulary.diseases.standardise
    if any(standardise(fact.said(value)) != name for value, name in table.items()):
        found = found.doubted(Doubt("Some values say more or less than the disease's name."))
    mapping: Mapping = fact.mapping(table)
    if len(fact.counts) == 1:
        mapping = _without_healthy(view, mapping)
    is_diagnosis = fact.has("disease", "diagnosis")
    unread, evidence = found.unread if is_diagnosis else [], fact.evidence(table)
    return structs.replace(
        found, mapping=mapping, evidence=evidence, unread=unread, rank=int(not is_diagnosis)
    )


def _from_cancer(view: StudyView) -> Candidate | None:
    cancer = view.decided["cancer"]
    if not cancer.mapping:
        return None  # one question is enough
    doubts = [] if cancer.confidence == "high" else [Doubt("The cancer itself is in doubt.")]
    mapping = cancer.mapping
    if isinstance(mapping, Constant):
        mapping = _without_healthy(view, mapping)
    if mapping != cancer.mapping:
        doubts.append(Doubt("Normal samples are left empty, since their donors may be healthy."))
    reason = "It is the cancer that is suggested for the study."
    return Candidate(COLUMN, "disease.cancer", mapping, reason, cancer.evidence, doubts)


def _from_prose(view: StudyView) -> Candidate | None:
    """The disease in the title or else in the design, if the samples are of patients."""
    if not (view.is_clinical if view.size else any(view.about("patients"))):
        return None
    titled = [each for each in view.diseases if each[1].passage == "title"]
    if titled:  # "NEC and Crohn's disease" names two
        codes, title = view.disease_codes, titled[0][1]
        titled += [(codes[word], title) for word in split(title.text) if word in codes]
    mentions = titled or [each for each in view.diseases if each[1].is_direct]
    if not mentions and view.is_of_patients:
        times = Counter(name for name, _ in view.diseases)
        recurring = {name for name, count in times.items() if 2 * count > times.total() > 1}
        mentions = [each for each in view.diseases if each[0] in recurring]
    first = dict(reversed(mentions))
    names = view.vocabulary.diseases.narrowest(name for name, _ in mentions)[:_MOST_OPTIONS]
    options = [Option(n, _without_healthy(view, Constant(n, first[n].text))) for n in names]
    if len(names) > 1:
        asked = "The text names several diseases. Which one do the patients have?"
        evidence = [*dict.fromkeys(first[name].evidence for name in names)]
        return question(COLUMN, "disease.several", asked, evidence, options)
    if not names or view.sample_types == {"normal"}:
        return None
    found = quoted(COLUMN, "disease.text", names[0], first[names[0]])
    if "normal" not in view.sample_types and _speaks_of_controls(view):
        asked = f"The text speaks of controls, but no field marks them. Who has {names[0]}?"
        return question(COLUMN, "disease.controls", asked, found.evidence, options)
    return structs.replace(found, mapping=options[0].mapping)


def _speaks_of_controls(view: StudyView) -> bool:
    said = {word for each in view.sentences if each.is_direct for word in words(each.text)}
    types = view.decided.get("sample_type")
    is_coded = types and types.rule == "sample_type.normals" and has_code_for_healthy(view)
    return bool(is_coded or (view.size and said & {"controls", "healthy"}))


def _without_healthy(view: StudyView, mapping: Mapping) -> Mapping:
    kept = [kind != "normal" for kind in view.column("sample_type")]
    return only_for(view, COLUMN, mapping, kept) if any(kept) else mapping


READER = Reader((COLUMN,), candidates, needs=("sample_type",))
