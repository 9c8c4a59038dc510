"""Decisions: who settled what, when and why. The log only ever grows."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from curator.model.cohort import Cohort
from curator.model.columns import standard_value
from curator.model.mapping import Mapping, pattern_fault
from curator.model.mapping import describe as describe_mapping
from curator.model.suggestion import Evidence


class _Action(Struct, frozen=True, tag_field="do", omit_defaults=True, forbid_unknown_fields=True):
    pass


class Map(_Action, frozen=True, tag="map"):
    """A column's mapping, with a digest of the values that it read when it was confirmed."""

    mapping: Mapping
    digest: str


class Override(_Action, frozen=True, tag="override"):
    value: str


class Define(_Action, frozen=True, tag="define"):
    cohort: Cohort


class Screen(_Action, frozen=True, tag="screen"):
    include: bool


class Count(_Action, frozen=True, tag="count"):
    """The number of patients as the paper gives it."""

    patients: int


class Answer(_Action, frozen=True, tag="answer"):
    yes: bool


class JudgeOverlap(_Action, frozen=True, tag="overlap"):
    same: bool  # whether the two studies really share these patients
    keep: str = ""  # the study that gets them; by the usual rule if empty


class Mark(_Action, frozen=True, tag="mark"):
    """A waiver, a flag, a note or a dismissed finding: the topic and the reason say it all."""


Action = Map | Override | Define | Screen | Count | Answer | JudgeOverlap | Mark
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
    "note",  # a random id
]
_ACTION_OF: dict[Topic, type] = {
    "study": Screen,
    "column": Map,
    "cell": Override,
    "cohort": Define,
    "count": Count,
    "answer": Answer,
    "overlap": JudgeOverlap,
}
Manner = Literal["accepted", "bulk", "set"]  # a suggestion by name; among many; the curator's own


class Target(Struct, frozen=True, order=True, forbid_unknown_fields=True):
    accession: str
    topic: Topic
    subject: str = ""

    @property
    def studies(self) -> list[str]:
        return [self.accession, self.subject] if self.topic == "overlap" else [self.accession]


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


def heads(log: Iterable[Decision]) -> dict[Target, list[Decision]]:
    """For each target, the decisions that nothing supersedes, in the order of their ids."""
    decisions = sorted(log, key=lambda decision: decision.id)
    superseded = {old for decision in decisions for old in decision.supersedes}
    found: dict[Target, list[Decision]] = {}
    for decision in decisions:
        if decision.id not in superseded:
            found.setdefault(decision.target, []).append(decision)
    return found


def standing(log: Iterable[Decision]) -> dict[Target, list[Decision]]:
    """The decisions in force. Several for one target either agree or are a conflict."""
    in_force = {t: [d for d in found if d.action] for t, found in heads(log).items()}
    return {target: found for target, found in sorted(in_force.items()) if found}


def describe(decision: Decision) -> str:
    """What was decided, in one line."""
    topic, subject = decision.target.topic, decision.target.subject
    match decision.action:
        case None:
            return f"withdrew {topic} {'' if topic == 'note' else subject}".strip()
        case Map(mapping):
            return f"{subject}: {describe_mapping(mapping)}"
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
        case Mark():
            words = {
                "waiver": f"waived {subject.replace(':', ' for ', 1)}",
                "finding": f"dismissed finding {subject}",
                "flag": "flagged for later",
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
