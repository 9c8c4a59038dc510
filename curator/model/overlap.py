"""Studies that share samples or patients, and what the audit finds."""

from typing import Literal

from msgspec import Struct

OverlapKind = Literal[
    "mirror",  # ArrayExpress's import of a GEO series
    "subset",  # all of one study's samples are in the other
    "samples",  # some samples are in both
    "reanalysis",  # declared by the submitters
    "linked",  # by a third study that has samples of both
    "stated",  # by a curator
    "identifiers",  # the kinds from here on are inferred, and a curator confirms them
    "clinical",
    "expression",
]
INFERRED = ("identifiers", "clinical", "expression")
_AWAITED = "overlap "  # with its space, it begins no column's name


class Overlap(Struct, frozen=True):
    """`a` sorts before `b`."""

    a: str
    b: str
    kind: OverlapKind
    shared: int  # samples
    evidence: str
    pairs: list[tuple[str, str]] = []  # a sample of `a` and a sample of `b` from one person
    inside: list[str] = []  # which of the two the other wholly contains
    status: Literal["certain", "suggested", "confirmed", "dismissed"] = "certain"
    keep: str = ""  # the study that a curator gave the patients to

    @property
    def is_firm(self) -> bool:
        return self.status in ("certain", "confirmed")

    @property
    def is_unpaired(self) -> bool:
        """Whether some patients are shared, and nobody can say which."""
        return self.kind in ("clinical", "stated") and not self.pairs

    @property
    def is_estimate(self) -> bool:
        """Whether clinical values suggest how many patients are shared, but not which."""
        return self.is_unpaired and self.status == "suggested"

    def other(self, accession: str) -> str:
        return self.b if accession == self.a else self.a

    def pairs_from(self, accession: str) -> list[tuple[str, str]]:
        """The pairs, each with this study's sample first."""
        return self.pairs if accession == self.a else [(b, a) for a, b in self.pairs]


class Finding(Struct, frozen=True):
    """Something that looks wrong. Its id changes with the facts, and so ends a dismissal."""

    id: str
    accession: str
    check: str
    message: str
    columns: list[str] = []
    samples: list[str] = []
    dismissed: bool = False


def overlap_name(*others: str) -> str:
    """What a cohort awaits while an overlap with one study, or between two, is not confirmed."""
    return _AWAITED + ("of " if others[1:] else "with ") + " and ".join(others)


def is_overlap_name(awaited: str) -> bool:
    return awaited.startswith(_AWAITED)
