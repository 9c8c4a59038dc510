"""Suggesting every standard column of a study."""

from collections.abc import Sequence

from curator.model.mapping import Constant, EachSample, FromField
from curator.model.study import Study
from curator.model.suggestion import Evidence, Precedent, Suggestion
from curator.suggest.vocabulary import Vocabulary


def suggest(
    study: Study, vocabulary: Vocabulary, precedents: Sequence[Precedent] = ()
) -> list[Suggestion]:
    """At most one suggestion for each column."""
    found = [Suggestion("patient", EachSample(), "low", "No identifier was looked for.")]
    if cancer := vocabulary.cancers.standardise(title := study.about.title):
        evidence = [Evidence(title, passage="title")]
        found.append(Suggestion("cancer", Constant(cancer, title), "medium", "Title.", evidence))
    return found


def propose(study: Study, column: str, key: str, vocabulary: Vocabulary) -> Suggestion:
    """The best reading of a field that a curator picked for a column, or the question to ask."""
    return Suggestion(column, FromField(key), "low", "The field as it is written.")


def stated_counts(study: Study) -> list[tuple[int, Evidence]]:
    """The numbers of patients that the study's prose states."""
    return []
