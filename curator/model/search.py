"""What a query asks of a study, and what a search gives back."""

from typing import Literal

from msgspec import Struct

from curator.model.errors import CuratorError
from curator.model.review import State


class QueryError(CuratorError):
    """A query that cannot be understood."""


class Text(Struct, frozen=True):
    """The study's text matches an expression."""

    expression: str  # in FTS5's syntax


class Label(Struct, frozen=True):
    """The study has one of these values, such as a drug or a platform."""

    kind: str
    values: tuple[str, ...]


class Between(Struct, frozen=True):
    """The study's number of samples or patients is in a range, ends included."""

    column: Literal["samples", "patients"]
    low: int
    high: int


class Added(Struct, frozen=True):
    """The study entered the store on or after `start`, and before `end`."""

    start: str
    end: str


class FieldValue(Struct, frozen=True):
    """Some sample has this value in a field whose name has these words."""

    name: tuple[str, ...]
    value: str


class Accession(Struct, frozen=True):
    pattern: str  # may end in *


class Sample(Struct, frozen=True):
    number: int  # of a GSM


class Having(Struct, frozen=True):
    """The number of patients who each meet the whole condition is in a range."""

    low: int
    high: int
    condition: "Condition"


class All(Struct, frozen=True):
    parts: tuple["Condition", ...] = ()


class Either(Struct, frozen=True):
    parts: tuple["Condition", ...] = ()


class Not(Struct, frozen=True):
    part: "Condition"


_Test = Text | Label | Between | Added | FieldValue | Accession | Sample | Having
Condition = _Test | All | Either | Not
EVERYTHING, NOTHING = All(), Either()
Labels = frozenset[tuple[str, str]]  # kinds and values
JUDGED_KINDS = ("state", "verdict", "confirmed verdict", "waived")  # those that criteria change
POSSIBLE_PATIENTS = "possible patients"  # the kind of a label such as 240..278
ANY = "any"  # the label of a column whose values are too many to list, and a filter's wildcard
# These are always listed. Curators and the filterable columns follow if a match has a value.
FACETS = ("cancer", "drug", "outcome", "platform", "organism", "archive", "year", "state")


def all_of(*conditions: Condition) -> Condition:
    """One condition that holds when all of these do."""
    parts = list(dict.fromkeys(part for each in conditions for part in conjuncts(each)))
    return parts[0] if len(parts) == 1 else All(tuple(parts))


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """The parts of a condition that must all hold."""
    return condition.parts if isinstance(condition, All) else (condition,)


class Document(Struct, frozen=True, array_like=True):
    """A study's text as it is indexed: plain words, separated by spaces."""

    title: str
    prose: str
    fields: str


class Entry(Struct, frozen=True):
    """All that the text index holds of one study."""

    document: Document
    abbreviations: list[tuple[str, str, str]]  # those that it defines: short form, gist and phrase


class Snippet(Struct, frozen=True):
    """The passage of a study that shows why it was found."""

    place: str  # summary, design, protocols or a field's name
    text: str
    marks: list[tuple[int, int]]  # where `text` has what was searched for

    def marked(self, before: str = "«", after: str = "»") -> str:
        text = self.text
        for start, end in reversed(self.marks):
            text = f"{text[:start]}{before}{text[start:end]}{after}{text[end:]}"
        return text


class Hit(Struct, frozen=True):
    """A study that was found. Its cancer, drugs and endpoint are those of its best cohort."""

    accession: str
    title: str
    samples: int
    patients: int | None
    cancer: str
    drugs: str
    endpoint: str
    state: State
    match: Literal["full", "near"]  # a near miss meets the filters, but lacks a word
    basis: Literal["confirmed", "suggested"] | None  # of the curated values that filters read
