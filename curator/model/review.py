"""Everything known about one study at one moment, and the line that sums it up."""

from typing import Literal

from msgspec import Struct

from curator.model.cohort import Finished, Judged, Result, disjoint
from curator.model.columns import BUILT_IN, STANDARD_ENDPOINTS, columns_in, endpoint_name
from curator.model.curation.decision import Decision, Target
from curator.model.curation.suggestion import Suggestion
from curator.model.mapping import Mapping, describe
from curator.model.overlap import Overlap
from curator.model.study import Study
from curator.model.text import counted, listed

ColumnState = Literal[
    "confirmed",
    "suggested",
    "question",  # no values until a curator answers
    "stale",  # was confirmed, but what it rests on has changed since
    "conflict",  # curators disagree; no values until one settles it
]
State = Literal[
    "new", "started", "confirmed", "qualified", "excluded", "duplicate", "stale", "conflict"
]
# To people, "confirmed" only ever means that a curator has vouched for a column, cohort or overlap.
STATE_WORDS: dict[State, str] = {"confirmed": "does not qualify"}
_REMARKS = ("note", "flag", "assignment")


class CellChange(Struct, frozen=True):
    """A sample whose value differs from the one that was confirmed. Empty means no value."""

    sample: str
    before: str
    after: str


class StudyColumn(Struct, frozen=True):
    """One study's values in a column, and what they rest on. A `Variable` defines the column."""

    name: str
    state: ColumnState
    cells: list[str]
    mapping: Mapping | None = None
    suggestion: Suggestion | None = None
    decision: Decision | None = None
    overrides: dict[str, str] = {}  # by sample; already in `cells`
    restricted: bool = False
    broken: str = ""  # why a stale mapping cannot simply be confirmed again
    stale_because: str = ""
    changes: list[CellChange] | None = None  # of a stale column; None if this store never saw it

    @property
    def confirmed(self) -> bool:
        return self.state == "confirmed"

    def confirmed_cells(self, samples: list[str]) -> list[str]:
        return self.cells if self.confirmed else [self.overrides.get(s, "") for s in samples]


class Step(Struct, frozen=True):
    """How a study fares at one step of the funnel."""

    name: str
    result: Result
    reason: str = ""


class Review(Struct, frozen=True):
    study: Study
    columns: dict[str, StudyColumn]  # those with a decision, a suggestion or a question
    cohorts: list[Judged]  # best first; never empty
    decisions: dict[Target, Decision]  # in force and undisputed
    conflicts: dict[Target, list[Decision]]
    log: list[Decision]  # all that were ever made, oldest first
    overlaps: list[Overlap] = []
    duplicate_of: str = ""
    steps: list[Step] = []
    kept: Finished = Finished()  # from before an upgrade; it stands whatever today's rules say
    since_upgrade: list[str] = []  # what today's rules would change in that

    @property
    def accession(self) -> str:
        return self.study.accession

    @property
    def best(self) -> Judged:
        return self.cohorts[0]

    @property
    def stop(self) -> Step:
        """The first step that the study does not pass, or else the last."""
        return next((step for step in self.steps if step.result != "pass"), self.steps[-1])

    @property
    def obstacle(self) -> Step:
        """The first step that the study fails, or else `stop`."""
        return next((step for step in self.steps if step.result == "fail"), self.stop)

    @property
    def qualified_cohorts(self) -> list[Judged]:
        """The cohorts that an export takes."""
        return [c for c in self.cohorts if c.qualified] if self.state == "qualified" else []

    @property
    def passing_cohorts(self) -> list[Judged]:
        """The suggested cohorts that pass, or will once confirmed. They can be taken together."""
        passing = disjoint(cohort for cohort in self.cohorts if cohort.passes or cohort.spare)
        return [cohort for cohort in passing if not cohort.confirmed]

    @property
    def outdated_cohorts(self) -> list[Judged]:
        """The confirmed cohorts that nobody fits, and that a new cohort therefore replaces.

        A cohort that is selected by a table which this project lacks may be whole for a colleague.
        """
        unread = {column.name for column in self.columns.values() if column.broken}
        emptied = (c for c in self.cohorts if c.is_outdated and not self.is_locked(c))
        return [c for c in emptied if unread.isdisjoint(c.cohort.where)]

    def is_locked(self, cohort: Judged) -> bool:
        """Whether a colleague selected the cohort by a restricted table that is not here."""
        defined = self.decisions.get(Target(self.accession, "cohort", cohort.id))
        return bool(defined and defined.is_stand_in)

    @property
    def assignees(self) -> list[str]:
        """The curators to whom the study is assigned: one, unless two assigned it unawares."""
        return [target.subject for target in self.decisions if target.topic == "assignment"]

    @property
    def exclusion(self) -> Decision | None:
        screened = self.decisions.get(Target(self.accession, "study"))
        return screened if screened and not getattr(screened.action, "include", True) else None

    @property
    def dispute(self) -> str:
        """What curators disagree on, in words; empty if on nothing."""
        matters = listed(target.subject or target.topic for target in self.conflicts)
        return f"curators disagree on {matters}" if matters else ""

    @property
    def stated_patients(self) -> int | None:
        """The count that a curator took from the paper."""
        count = self.decisions.get(Target(self.accession, "count"))
        return getattr(count.action, "patients", None) if count else None

    @property
    def patients(self) -> int | None:
        """Distinct patients in the whole study, or None if that is not known."""
        return self.stated_patients or self.mapped_patients

    @property
    def patients_basis(self) -> str:
        column = self.columns.get("patient")
        if self.stated_patients:
            return "from the paper"
        if not (column and self.mapped_patients):
            return "an open question" if column and not column.confirmed else "not stated"
        basis = describe(column.mapping) if column.mapping else "set by sample"
        unplaced = column.cells.count("")
        return f"{column.state}: {basis}" + (f"; not stated for {unplaced}" if unplaced else "")

    @property
    def mapped_patients(self) -> int | None:
        column = self.columns.get("patient")
        # A few cells set by hand say nothing of who the other samples are.
        if not column or not (column.mapping or all(column.cells)):
            return None
        return len(set(column.cells) - {""}) or None

    @property
    def endpoints(self) -> list[str]:
        """What a cohort can be judged on: the standard outcomes, and a curator's own columns."""
        # A covariate that is kept as written may have been added before it was built in.
        own = (c.name for c in self.columns.values() if c.decision and c.decision.manner == "set")
        kept = [n for n in own if n in columns_in("covariate") and not BUILT_IN[n].converted]
        added = [endpoint_name(name) for name in self.columns if name not in BUILT_IN] + kept
        return list(dict.fromkeys([*STANDARD_ENDPOINTS, *added]))

    @property
    def flagged(self) -> bool:
        return Target(self.accession, "flag") in self.decisions

    @property
    def notes(self) -> list[Decision]:
        notes = [d for target, d in self.decisions.items() if target.topic == "note"]
        return sorted(notes, key=lambda note: note.time)

    @property
    def state(self) -> State:
        states: list[tuple[State, object]] = [
            ("conflict", self.conflicts),
            ("excluded", self.exclusion),
            ("duplicate", self.duplicate_of),
            ("qualified", self.best.qualified),
            ("stale", any(column.state == "stale" for column in self.columns.values())),
            ("confirmed", not self.best.awaiting),
            ("started", any(target.topic not in _REMARKS for target in self.decisions)),
        ]
        return next((state for state, holds in states if holds), "new")

    def cells(self, column: str) -> list[str]:
        """A standard or added column for each sample, confirmed or not."""
        if column == "sample":
            return self.study.samples
        if column in ("source", "platform"):
            return self.study.cells("source" if column == "source" else "platform")
        found = self.columns.get(column)
        return found.cells if found else [""] * len(self.study.samples)

    def changes_in(self, column: StudyColumn) -> list[tuple[tuple[str, str] | None, list[str]]]:
        """A stale column's samples by their old and new value, the largest group first.

        The samples that the archive has removed are one group, under None.
        """
        held, alike = set(self.study.samples), dict[tuple[str, str] | None, list[str]]()
        for change in column.changes or ():
            move = (change.before, change.after) if change.sample in held else None
            alike.setdefault(move, []).append(change.sample)
        return sorted(alike.items(), key=lambda pair: -len(pair[1]))


class QueueEntry(Struct, frozen=True):
    """A study's line in the queue. All but the first four speak of its best cohort."""

    accession: str
    title: str
    samples: int
    patients: int | None
    size: int
    cancer: str
    drugs: str
    endpoint: str
    verdicts: dict[str, Result]  # by criterion; a waived one passes
    state: State
    flagged: bool
    reason: str  # why it fails or what it waits for
    promise: int  # the queue's order: higher is likelier to qualify, and finished studies are last
    disease: str = ""
    waived: str = ""  # the criteria that are waived, joined by commas


class FunnelStep(Struct, frozen=True):
    step: str
    entered: int
    passed: int
    failed: int
    unknown: int


class Funnel(Struct, frozen=True):
    """A study leaves at the first step that it does not pass."""

    steps: list[FunnelStep]
    qualified: list[str]
    screened_out: dict[str, int] = {}  # the failures of the step `screening`, by reason
    waived: dict[str, int] = {}  # studies that pass a criterion only by a waiver, by criterion


class CohortChange(Struct, frozen=True):
    """A change in what an export takes. A cohort that is not exported has 0 patients."""

    accession: str
    cohort: str
    before: int
    after: int
    why: str = ""

    def __str__(self) -> str:
        if not self.before:
            change = f"qualifies, with {counted(self.after, 'patient')}"
        elif not self.after:
            change = f"no longer qualifies (it had {counted(self.before, 'patient')})"
        else:
            change = f"goes from {self.before:,} to {counted(self.after, 'patient')}"
        return f"{self.cohort} {change}" + (f": {self.why}" if self.why else "")
