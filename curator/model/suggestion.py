"""What the tool proposes. A suggestion never passes for confirmed."""

from typing import Literal

from msgspec import Struct

from curator.model.mapping import Mapping

Confidence = Literal["high", "medium", "low"]


class Evidence(Struct, frozen=True, omit_defaults=True):
    """The archive's own words: from a field if `field` is set, else from a passage."""

    quote: str  # verbatim, so that it can be found and highlighted
    field: str = ""  # a field's key
    passage: str = ""  # a key of `Study.passages`
    accession: str = ""  # set if the words are another study's


class Option(Struct, frozen=True):
    label: str
    mapping: Mapping


class Suggestion(Struct, frozen=True, omit_defaults=True):
    """A proposed mapping or, if `mapping` is None, a question that fills in no value."""

    column: str
    mapping: Mapping | None
    confidence: Confidence
    reason: str  # one sentence: why this mapping, or the question itself
    evidence: list[Evidence] = []
    options: list[Option] = []  # a question's answers, or runners-up to the mapping


class Precedent(Struct, frozen=True):
    """A mapping that a curator confirmed for another study."""

    accession: str
    column: str
    mapping: Mapping
