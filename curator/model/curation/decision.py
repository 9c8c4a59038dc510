"""Decisions: who settled what, when and why. The log only ever grows."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from curator.model.cohort import Cohort, Result
from curator.model.columns import standard_value
from curator.model.curation.suggestion import Evidence
from curator.model.mapping import Listed, Mapping, pattern_fault, walk
from curator.model.mapping import describe as describe_mapping

MOST_PATIENTS = 10_000_000


class _Action(Struct, frozen=True, tag_field="do", omit_defaults=True, forbid_unknown_fields=True):
    pass


class Map(_Action, frozen=True, tag="map"):
    """A column's mapping, with a digest of the values that it read when it was confirmed."""

    mapping: Mapping
    digest: str
    origin: str = ""  # where the mapping was suggested from, if not from the study's own record


class Override(_Action, frozen=True, tag="override"):
    value: str


class Define(_Action, frozen=True, tag="define"):
    cohort: Cohort


class Screen(_Action, frozen=True, tag="screen"):
    include: bool
    ground: str = ""  # of an exclusion: a criterion's name, or one of the short list of reasons


class Count(_Action, frozen=True, tag="count"):
    """The number of patients as the paper gives it."""

    patients: Annotated[int, Meta(ge=1, le=MOST_PATIENTS)]


class Answer(_Action, frozen=True, tag="answer"):
    yes: bool


class JudgeOverlap(_Action, frozen=True, tag="overlap"):
    same: bool  # whether the two studies really share these patients
    keep: str = ""  # the study that gets them; by the usual rule if empty
    pairs: list[tuple[str, str]] = []  # the samples that were judged


class Waive(_Action, frozen=True, tag="waive"):
    """What was waived. The waiver lapses if the cohort comes to fall short in another way."""

    result: Result
    values: list[str] = []  # the platforms, drugs, cancers or endpoint at issue
    patients: int = 0  # if their number was at issue
    gap: int = 0  # the patients, events or days that were lacking


class Mark(_Action, frozen=True, tag="mark"):
    """A flag, a note, an assignment or a dismissed finding: the topic and the reason say it all."""


Action = Map | Override | Define | Screen | Count | Answer | JudgeOverlap | Waive | Mark
Topic = Literal[
    "study",
    "column",  # the subject is the column
    "cell",  # column:sample
    "cohort",  # the cohort's id
    "waiver",  # criterion:cohort
    "count",
    "answer",  # the protocol's question
    "overlap",  # the later accession of the two
    "finding",  # the audit finding's id
    "flag",
    "assignment",  # the curator
    "note",  # a random id
]
_ACTION_OF: dict[Topic, type] = {
    "study": Screen,
    "column": Map,
    "cell": Override,
    "cohort": Define,
    "waiver": Waive,
    "count": Count,
    "answer": Answer,
    "overlap": JudgeOverlap,
}
Manner = Literal["accepted", "bulk", "set"]  # a suggestion by name; among many; the curator's own


class Target(Struct, frozen=True, order=True, forbid_unknown_fields=True):
    accession: str
    topic: Topic
    subject: str = ""

    @classmethod
    def of_waiver(cls, accession: str, criterion: str, cohort: str) -> "Target":
        return cls(accession, "waiver", f"{criterion}:{cohort}")

    @property
    def studies(self) -> list[str]:
        return [self.accession, self.subject] if self.topic == "overlap" else [self.accession]


class Lock(Struct, frozen=True, forbid_unknown_fields=True):
    """A decision's real content, enciphered with the cells of a restricted table."""

    fields: list[str]  # whose cells give the key
    text: str  # empty if the table was gone when the decision was shared


class Decision(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    target: Target
    action: Action | None  # None withdraws what stood
    author: str
    time: str  # UTC, for people; it never settles anything
    step: str  # shared by the decisions of one command or key press, which are undone together
    manner: Manner = "set"
    reason: str = ""
    evidence: list[Evidence] = []
    supersedes: list[str] = []
    undoes: str = ""  # a step
    redoes: str = ""  # the step of the undo that it takes back
    credit: str = ""  # if an undo brought back a colleague's decision, that colleague
    restricted: list[str] = []  # the restricted fields that its action rested on when it was made
    quoting: list[str] = []  # and those of which its reason repeats a cell
    lock: Lock | None = None  # if set, the action and the reason are only stand-ins

    @property
    def is_stand_in(self) -> bool:
        """Whether what was decided is locked, and not just the reason for it."""
        return bool(self.lock and self.restricted)

    @property
    def decider(self) -> str:
        return self.credit or self.author


def heads(log: Iterable[Decision]) -> dict[Target, list[Decision]]:
    """For each target, the decisions that nothing supersedes, in the order of their ids."""
    decisions = sorted(log, key=lambda decision: decision.id)
    superseded = {old for decision in decisions for old in decision.supersedes}
    found: dict[Target, list[Decision]] = {}
    for decision in decisions:
        if decision.id not in superseded:
            found.setdefault(decision.target, []).append(decision)
    return found


def in_force(log: Iterable[Decision]) -> dict[Target, list[Decision]]:
    """The decisions in force. Several for one target either agree or are a conflict."""
    kept = {t: [d for d in found if d.action] for t, found in heads(log).items()}
    return {target: found for target, found in sorted(kept.items()) if found}


def changes_values(decision: Decision) -> bool:
    """Whether a decision may change the values by which its study is compared with others.

    Accepting a study's own suggestion does not. A cohort brings in the patients' profiles.
    """
    if decision.target.topic not in ("column", "cell", "cohort"):
        return False
    if not isinstance(decision.action, Map) or decision.manner == "set" or decision.supersedes:
        return True
    return any(isinstance(mapping, Listed) for mapping in walk(decision.action.mapping))


def describe(decision: Decision, *, patterns: bool = True) -> str:
    """What was decided, in one line."""
    topic, subject = decision.target.topic, decision.target.subject
    match decision.action:
        case Map() | Override() if decision.lock and decision.restricted:
            return f"{subject.replace(':', ' of ', 1)}: locked until its table is attached"
        case None:
            return f"withdrew {topic} {'' if topic == 'note' else subject}".strip()
        case Map(mapping):
            return f"{subject}: {describe_mapping(mapping, patterns=patterns)}"
        case Override(value):
            return f"{subject.replace(':', ' of ', 1)}: {value or 'empty'}"
        case Define(cohort):
            return f"cohort {subject}: {cohort.selection}, {cohort.endpoint or 'no outcome'}"
        case Screen(include):
            return "included" if include else "excluded"
        case Count(patients):
            return f"{patients} patients in the paper"
        case Answer(yes):
            return f"{subject}: {'yes' if yes else 'no'}"
        case JudgeOverlap(same, keep):
            kept = f", kept in {keep}" if keep else ""
            return f"{'shares' if same else 'shares no'} patients with {subject}{kept}"
        case Waive():
            return f"waived {subject.replace(':', ' for ', 1)}"
        case Mark():
            words = {
                "finding": f"dismissed finding {subject}",
                "flag": "flagged for later",
                "assignment": f"assigned to {subject}",
            }
            return words.get(topic, topic)


def fault_in(decision: Decision) -> str:
    """What makes a decision from outside unusable, if anything."""
    action, topic = decision.action, decision.target.topic
    if action and not isinstance(action, _ACTION_OF.get(topic, Mark)):
        return f"its action does not fit the topic {topic}"
    if isinstance(action, Override):
        column = decision.target.subject.partition(":")[0]
        if standard_value(column, action.value) != action.value:
            return f"“{action.value}” is not a value of {column}"
    return pattern_fault(action.mapping) if isinstance(action, Map) else ""
