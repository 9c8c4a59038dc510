"""Suggesting every standard column of a study."""

from collections.abc import Callable, Iterator, Sequence

from curator.model.columns import MAPPED_COLUMNS, choices, is_numeric
from curator.model.errors import CuratorError
from curator.model.mapping import FromField
from curator.model.study import Study
from curator.model.suggestion import Precedent, Suggestion
from curator.suggest import demographics, pathology, therapy
from curator.suggest.cancer import read_cancer, suggest_cancer
from curator.suggest.choosing import question
from curator.suggest.dossier import Dossier
from curator.suggest.facts import Fact, field_fact
from curator.suggest.patients import Patients
from curator.suggest.precedents import with_precedents
from curator.suggest.prose import explanations, stated_counts
from curator.suggest.response import read_response, suggest_response
from curator.suggest.sample_types import SampleTypes, read_sample_type
from curator.suggest.survival import read_survival, suggest_survival
from curator.suggest.tables import tied_to_its_table
from curator.suggest.timepoints import read_timepoint, suggest_timepoint
from curator.suggest.treatments import Treatments, read_drugs
from curator.suggest.vocabulary import Vocabulary

__all__ = ["propose", "stated_counts", "suggest"]

_READERS: dict[str, Callable[[Dossier, Fact], Suggestion | None]] = {
    "patient": lambda dossier, fact: Patients(dossier).read(fact),
    "sample_type": read_sample_type,
    "cancer": read_cancer,
    "timepoint": lambda dossier, fact: read_timepoint(dossier, fact, picked=True),
    "drugs": read_drugs,
    "setting": therapy.read_setting,
    "age_years": demographics.read_age,
    "sex": demographics.read_sex,
    "stage": pathology.read_stage,
    "grade": pathology.read_grade,
    "er_status": pathology.read_er_status,
}


def suggest(
    study: Study, vocabulary: Vocabulary, precedents: Sequence[Precedent] = ()
) -> list[Suggestion]:
    """At most one suggestion for each column, in the order of the standard columns."""
    dossier = Dossier(study, vocabulary)
    read = _of_samples(dossier) if study.samples else _of_text(dossier)
    own = {suggestion.column: suggestion for suggestion in read if suggestion}
    columns = dict.fromkeys([*MAPPED_COLUMNS, *sorted(each.column for each in precedents)])
    found = (with_precedents(dossier, column, own.get(column), precedents) for column in columns)
    return [tied_to_its_table(suggestion, study) for suggestion in found if suggestion]


def propose(study: Study, column: str, key: str, vocabulary: Vocabulary) -> Suggestion:
    """The best reading of a field that a curator picked for a column, or the question to ask."""
    if key not in study.fields:
        raise CuratorError(f"{study.accession} has no field “{key}”")
    dossier = Dossier(study, vocabulary)
    facts = [fact for fact in dossier.facts if fact.field.key == key]
    whole = next((fact for fact in facts if not fact.pattern), None)
    whole = whole or field_fact(study.fields[key], vocabulary["names"], explanations(study))
    own = [s for s in suggest(study, vocabulary) if s.column == column] if len(facts) > 1 else []
    for suggestion in own:  # it knows which part of packed text to take
        if isinstance(suggestion.mapping, FromField) and suggestion.mapping.key == key:
            return suggestion
    if whole.counts and (found := _read(dossier, column, whole)):
        return tied_to_its_table(found, study)
    cells = [cell for cell in dossier.cells(FromField(key), column) if cell]
    is_free = not choices(column) and not is_numeric(column) and column != "drugs"
    if is_free or (cells and len(cells) >= whole.filled and column != "drugs"):
        return Suggestion(
            column, FromField(key), "medium", f"{whole.shown} as written.", whole.evidence()
        )
    return question(column, f"What does each value of {whole.shown} mean?", whole.evidence())


def _read(dossier: Dossier, column: str, fact: Fact) -> Suggestion | None:
    if column in _READERS:
        return _READERS[column](dossier, fact)
    if column.endswith(("_days", "_event")):
        return read_survival(dossier, column, fact)
    found = read_response(dossier, fact, picked=True) if column.startswith("response") else []
    return next((suggestion for suggestion in found if suggestion.column == column), None)


def _of_text(dossier: Dossier) -> Iterator[Suggestion | None]:
    """For a study known only by its record: what search filters on."""
    yield suggest_cancer(dossier)
    if dossier.is_human and not dossier.laboratory and any(dossier.about("patients")):
        yield Treatments(dossier).suggest()


def _of_samples(dossier: Dossier) -> Iterator[Suggestion | None]:
    yield (cancer := suggest_cancer(dossier))
    types = SampleTypes(dossier, cancer)
    yield (material := types.suggest())
    kinds = {*dossier.filled(material)}
    if not dossier.is_human or (types.has_cultures and not kinds & {"tumour", ""}):
        return
    found = [demographics.suggest_age(dossier), demographics.suggest_sex(dossier)]
    is_annotated = types.is_clinical or dossier.tagged("age", "stage", "er", "response")
    # With no text at all, nothing says that it is some other disease.
    has_cancer = bool(
        "tumour" in kinds or cancer or ("" in kinds and not dossier.study.about.summary)
    )
    if "tumour" in kinds or ("" in kinds and is_annotated) or any(dossier.about("patients")):
        found += _clinical(dossier, has_cancer=has_cancer)
    yield from found
    yield Patients(dossier, [material, *found]).suggest()


def _clinical(dossier: Dossier, *, has_cancer: bool) -> Iterator[Suggestion | None]:
    yield (timepoint := suggest_timepoint(dossier))
    yield from (response := suggest_response(dossier))
    yield from suggest_survival(dossier)
    until_surgery = bool(response) and therapy.is_neoadjuvant(dossier)
    treatments = Treatments(dossier, dossier.filled(timepoint), until_surgery=until_surgery)
    yield treatments.suggest()
    yield therapy.suggest_regimen(treatments)
    yield therapy.suggest_other_therapy(treatments)
    if has_cancer:
        yield therapy.suggest_setting(treatments)
        yield pathology.suggest_stage(dossier, after_drugs=until_surgery)
        yield pathology.suggest_grade(dossier)
        yield pathology.suggest_er_status(dossier)
