"""Running the readers on a study, in the order that their needs give."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from graphlib import TopologicalSorter

from msgspec import structs

from curator.garbage import collected_rarely
from curator.model.columns import BUILT_IN, Variable, variable
from curator.model.curation.edits import each_part
from curator.model.curation.suggestion import Considered, Offer, Suggestion
from curator.model.errors import CuratorError
from curator.model.mapping import Constant, FromField, Mapping, describe, keys_read
from curator.model.study import Study
from curator.suggest import paper
from curator.suggest.candidate import Candidate, Doubt, Finding, PassedOver, Reader
from curator.suggest.decide import Fates, decide
from curator.suggest.readers import readers_for
from curator.suggest.taught import with_wordings
from curator.suggest.view.study import StudyView
from curator.vocabulary.loading import Vocabulary

Columns = dict[str, Variable]


@collected_rarely()
def suggest(
    study: Study, vocabulary: Vocabulary, offers: Sequence[Offer] = (), columns: Columns = BUILT_IN
) -> list[Suggestion]:
    """At most one suggestion for each column, in the order of the columns."""
    view = StudyView(study, vocabulary, columns)
    for _ in _run(view, offers):
        pass
    decided = view.decided
    vars(view).clear()  # its helpers refer back to it, so only the slow collector would free them
    names = dict.fromkeys([*columns, *sorted(decided)])
    return [_tied_to_its_table(decided[name], study) for name in names if name in decided]


def explain(
    study: Study,
    column: str,
    vocabulary: Vocabulary,
    offers: Sequence[Offer] = (),
    columns: Columns = BUILT_IN,
) -> list[Considered]:
    """Each reading and field that was considered for a column, and what became of it."""
    told: list[Considered] = []
    for name, fates, findings in _run(StudyView(study, vocabulary, columns), offers):
        if name == column:
            told += [_considered(candidate, fate) for candidate, fate in fates]
            passed = (each for each in findings if isinstance(each, PassedOver))
            told += [Considered([each.key], each.rule, "", each.reason) for each in passed]
            break
    seen = {key for each in told for key in each.fields}
    if rest := [key for key in study.fields if key not in seen]:
        told.append(Considered(rest, "", "", "No rule for this column applies to them."))
    return told


@collected_rarely()
def propose(
    study: Study, column: str, key: str, vocabulary: Vocabulary, columns: Columns = BUILT_IN
) -> Suggestion:
    """The best reading of a field that a curator picked for a column, or the question to ask."""
    if key not in study.fields:
        raise CuratorError(f"{study.accession} has no field “{key}”")
    view = StudyView(study, vocabulary, columns)
    for _ in _run(view, ()):
        pass
    own, fact = view.decided.pop(column, None), view.whole_field(key)
    is_packed = sum(each.field.key == key for each in view.facts) > 1
    if is_packed and own and isinstance(own.mapping, FromField) and own.mapping.key == key:
        return own  # it knows which part of the text to take
    readers = [r for r in readers_for(columns, column) if column in r.columns and fact.counts]
    findings = [each for reader in readers for each in reader.candidates(view, fact)]
    if found := decide(view, _candidates(findings, column))[0]:
        return _tied_to_its_table(found, study)
    definition = variable(column, columns)
    cells = [cell for cell in view.cells(FromField(key), column) if cell]
    fits = len(cells) >= fact.filled and all(map(definition.allows, cells))
    if fits and definition.kind != "drugs":
        reason = f"{fact.shown} is taken as it is written."
        return Suggestion(column, FromField(key), "medium", reason, fact.evidence())
    asked = f"What does each value of {fact.shown} mean?"
    return Suggestion(column, None, "low", asked, fact.evidence())


def _run(view: StudyView, offers: Sequence[Offer]) -> Iterator[tuple[str, Fates, list[Finding]]]:
    """Decide each column in turn, into `view.decided`."""
    readers = _in_order(tuple(readers_for(view.columns)))
    taught, offers = [o for o in offers if o.is_wording], [o for o in offers if not o.is_wording]
    unread = {offer.column for offer in offers} - {c for reader in readers for c in reader.columns}
    for reader in [*readers, Reader(tuple(sorted(unread)), lambda view, only: ())]:
        findings = [each for each in reader.candidates(view, None) if each]
        for column in reader.columns:
            own = [each for each in findings if each.column == column]
            offered = [_offered(offer) for offer in offers if offer.column == column]
            offered += paper.candidates(view, column, _candidates(own, column))
            if own or offered:
                found, fates = decide(view, [*_candidates(own, column), *offered])
                if found:
                    view.decided[column] = with_wordings(view, found, taught)
                yield column, fates, own


@lru_cache(maxsize=4)
def _in_order(readers: tuple[Reader, ...]) -> list[Reader]:
    reader_of = {column: reader for reader in readers for column in reader.columns}
    graph = {reader: [reader_of[column] for column in reader.needs] for reader in readers}
    return list(TopologicalSorter(graph).static_order())


def _candidates(findings: Sequence[Finding | None], column: str) -> list[Candidate]:
    return [each for each in findings if isinstance(each, Candidate) and each.column == column]


def _offered(offer: Offer) -> Candidate:
    doubt = Doubt(f"It comes from {offer.origin}, so check it against this record.")
    return Candidate(
        offer.column,
        "offer",
        offer.mapping,
        offer.reason,
        offer.evidence,
        [doubt],
        origin=offer.origin,
    )


def _considered(candidate: Candidate, fate: str) -> Considered:
    cited = [each.field for each in candidate.evidence if each.field]
    fields = keys_read(candidate.mapping) if candidate.mapping else []
    reading = describe(candidate.mapping) if candidate.mapping else ""
    why = " ".join([candidate.reason, *(doubt.text for doubt in candidate.doubts), fate])
    return Considered(fields or [*dict.fromkeys(cited)], candidate.rule, reading, why)


def _tied_to_its_table(suggestion: Suggestion, study: Study) -> Suggestion:
    """A constant from a clinical table names its field, since the table may be restricted."""
    keys = {field.key for field in study.with_role("table")}
    cited = {each.quote: each.field for each in suggestion.evidence if each.field in keys}
    if not cited:
        return suggestion

    def tie(leaf: Mapping) -> Mapping:
        if not isinstance(leaf, Constant) or (leaf.quote and leaf.quote not in cited):
            return leaf
        return Constant(leaf.value, key=cited.get(leaf.quote) or next(iter(cited.values())))

    return structs.replace(
        suggestion,
        mapping=suggestion.mapping and each_part(suggestion.mapping, tie),
        options=[structs.replace(o, mapping=each_part(o.mapping, tie)) for o in suggestion.options],
    )
