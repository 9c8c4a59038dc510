"""The manifest: its descriptor, and a record for the rows of each of its tables.

A table's schema is generated from its record, so each description here reaches the reader.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from curator.model.cohort import Basis, Result
from curator.model.collected.expression import Measure
from curator.model.columns import BUILT_IN, Variable, variable
from curator.model.curation.decision import Manner
from curator.model.overlap import Finding, OverlapKind
from curator.model.protocol import Filters, Protocol
from curator.model.review import FunnelStep

VERSION = 1
DESCRIPTOR = "datapackage.json"
SEPARATOR = "; "  # between the items of a list in one cell


def is_outcome(column: str, declared: dict[str, Variable] = BUILT_IN) -> bool:
    """Whether a column is defined or named as an outcome. Any other may be a cohort's endpoint."""
    return variable(column, declared).role == "outcome" or column.startswith("response")


Kind = Literal["open", "blind", "sealed"]
FieldType = Literal["string", "integer", "number", "boolean"]
Sha256 = Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}$")]
PlainPath = Annotated[str, Meta(pattern=r"^(expression/)?\w[\w.+-]*$")]


def _is(description: str) -> Meta:
    return Meta(description=description)


class CohortRow(Struct, frozen=True):
    """One row for each cohort: patients of one study who were treated alike."""

    cohort: str
    accession: str
    title: str
    cancer: Annotated[str, _is("Empty unless all its patients share one")]
    drugs: Annotated[str, _is("Empty unless all its patients had the same")]
    platforms: str
    patients: int
    endpoint: Annotated[str, _is("The primary one: response, rfs, os or an added column")]
    events: Annotated[int | None, _is("Responders, relapses or deaths")]
    survival_only: Annotated[bool, _is("No patient has a response")]
    left_out: Annotated[int, _is("The study's other patients")]
    selection: str
    basis: Basis
    awaiting: Annotated[str, _is("What a curator must still confirm")]
    accepted_in_bulk: Annotated[str, _is("What was accepted without being named")]
    waived: Annotated[str, _is("Criteria that a curator waived")]
    withheld: Annotated[str, _is("Columns left empty because their table is restricted")]
    pubmed_ids: str
    url: str
    name: Annotated[str, _is("The cohort in words")]
    disease: Annotated[str, _is("Empty unless all its patients share one")]
    disease_id: Annotated[str, _is("The MONDO id of its disease or cancer, if all share one")]
    regimens: Annotated[str, _is("Each combination of drugs, with its number of patients")]
    os_kind: Annotated[str, _is("dss if os_days and os_event count only deaths from the disease")]
    os_start: Annotated[str, _is("Where os_days is counted from, if the study names a start")]
    rfs_start: Annotated[str, _is("The same for rfs_days")]
    not_confirmed: Annotated[str, _is("Columns for which the study has values nobody confirmed")]

    @property
    def clock_starts(self) -> dict[str, str]:
        """Where each endpoint's time is counted from, for those that name a start."""
        starts = {"os": self.os_start, "rfs": self.rfs_start}
        return {endpoint: start for endpoint, start in starts.items() if start}


class SampleRow(Struct, frozen=True):
    """The one sample that stands for each patient. This is the PEP's sample table."""

    sample_name: Annotated[str, _is("Unique in the manifest, and safe as a file's name")]
    cohort: str
    accession: str
    sample: str
    patient: str
    person: str
    platform: str
    raw_files: Annotated[str, _is("Addresses, separated by a semicolon and a space")]
    archive_name: Annotated[str, _is("Differs from sample only where blinding gave it a code")]
    other_samples: Annotated[str, _is("The patient's other samples in the study")]


class DrugRow(Struct, frozen=True):
    """Each cohort's drugs, and how their log10 GI50 varies across the NCI-60."""

    cohort: str
    drug: str
    nsc: int | None
    range: float | None
    distinct: int | None
    lines: int | None
    dose_range: Annotated[float | None, _is("log10 of the top dose")]
    result: Annotated[Result | None, _is("Empty if the protocol has no GI50 rule")]
    release: str
    reason: str
    releases_disagree: Annotated[bool, _is("It passes in one GI50 release and fails in another")]
    waived: Annotated[bool, _is("It does not pass, and the cohort qualifies all the same")]
    ids: Annotated[str, _is("In the NCI Thesaurus and DrugBank")]


class VerdictRow(Struct, frozen=True):
    """Each cohort on each of the protocol's criteria, with any waiver."""

    cohort: str
    criterion: str
    result: Result
    basis: Basis
    evidence: str
    waiver: Annotated[str, _is("Why the cohort qualifies despite this result")]
    waived_by: str


class LeftOutRow(Struct, frozen=True):
    """The study's patients who are not in the cohort."""

    cohort: str
    patient: str
    samples: str
    reason: str
    code: Annotated[str, _is("The reason for programs, such as no_outcome; its wording may change")]


class OverlapRow(Struct, frozen=True):
    """Exported patients who are also in another study of the project."""

    cohort: str
    accession: str
    sample: Annotated[str, _is("The patient's sample in patients.csv")]
    other_accession: str
    other_sample: Annotated[str, _is("Empty if the studies overlap but no pair is known")]
    kind: OverlapKind
    status: Literal["certain", "confirmed", "suggested"]


class MappingRow(Struct, frozen=True):
    """How each exported column, or single cell, came from the archive's text."""

    accession: str
    column: str
    sample: Annotated[str, _is("Set for a single cell that a curator corrected")]
    state: Literal["confirmed", "suggested", "stale"]
    manner: Annotated[Manner | None, _is("Accepted by name, in bulk, or set by the curator")]
    description: str
    mapping: Annotated[str, _is("As JSON; see decisions.schema.json")]
    evidence: str
    reason: str
    author: str
    time: str
    decision: str
    origin: Annotated[str, _is("record, curator, or the outside source that suggested it")]


class FindingRow(Struct, frozen=True):
    """What the audit found in the exported studies."""

    accession: str
    finding: str
    check: str
    message: str
    columns: str
    samples: str
    dismissed: bool
    reason: Annotated[str, _is("Why a curator dismissed it")]


class SourceRow(Struct, frozen=True):
    """The files that the exported studies were read from."""

    accession: str
    part: str
    source: str
    checksum: Annotated[str, _is("SHA-256 of the content as read, not of the file's bytes")]
    stored: str


class StudyRow(Struct, frozen=True):
    """Every study of the project, and where and why it leaves the funnel."""

    accession: str
    title: str
    samples: int
    state: str
    step: str
    result: Annotated[Result, _is("At that step. Unknown is undecided, never excluded")]
    reason: str
    exported: bool = False
    excluded_for: Annotated[str, _is("If it fails: the criterion, or the curator's reason")] = ""
    fails_later: Annotated[bool, _is("It is undecided at its step, and fails a later one")] = False


class Search(Struct, frozen=True):
    archive: str
    query: str
    filters: Filters
    date: str
    hits: int
    complete: bool


class Provenance(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The descriptor's own property. A blind package has none of those from `protocol` on."""

    version: int
    tool: str
    kind: Kind
    include_suggested: bool
    include_restricted: bool
    partner: Annotated[
        Sha256 | None,
        _is("Blind: the sealed package's id. Sealed: a digest of the blind package's files"),
    ] = None
    protocol: Protocol | None = None
    searches: list[Search] = []
    releases: Annotated[list[str], _is("Of the GI50 figures in drugs.csv")] = []
    curators: list[str] = []
    funnel: list[FunnelStep] = []
    prisma: Annotated[dict[str, int], _is("By the keys of the PRISMA2020 R package")] = {}
    salt: Annotated[str, _is("Keeps outcomes from being guessed from a sealed package's id")] = ""


class _Standard(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """A record of the Data Package standard."""


class Constraints(_Standard, frozen=True):
    enum: list[str] = []
    minimum: int | None = None
    maximum: int | None = None


class TableField(_Standard, frozen=True):
    name: str
    type: FieldType
    description: str = ""
    constraints: Constraints | None = None


class Reference(_Standard, frozen=True):
    resource: str
    fields: list[str]


class ForeignKey(_Standard, frozen=True):
    fields: list[str]
    reference: Reference


class TableSchema(_Standard, frozen=True):
    fields: list[TableField]
    missing_values: list[str]
    primary_key: list[str] = []
    foreign_keys: list[ForeignKey] = []


class Resource(_Standard, frozen=True, kw_only=True):
    name: str
    path: PlainPath
    description: str
    type: Literal["table"] | None = None
    profile: str = ""  # R's reader needs this older way of saying "table"
    format: str
    encoding: str = ""
    dialect: dict[str, str] = {}
    bytes: int = 0
    hash: Sha256 | None = None
    schema: TableSchema | None = None
    measures: Annotated[
        dict[str, Measure], _is("An expression matrix's unit, scale and origin, by platform")
    ] = {}
    depths: Annotated[dict[str, float], _is("The total of each sample that has counts")] = {}


class Descriptor(_Standard, frozen=True, kw_only=True):
    """datapackage.json: a Frictionless Data Package, with the provenance under `curator`."""

    standard: str = field(name="$schema")
    id: Annotated[Sha256, _is("Of this file's bytes, with these 64 digits set to 0")]
    name: str
    description: str
    created: Annotated[str, _is("The time of the last decision or download that it rests on")] = ""
    curator: Provenance
    resources: list[Resource]


class Exported(Struct, frozen=True):
    """What an export wrote."""

    folder: str
    sealed: str | None
    id: str
    cohorts: list[str]
    patients: int
    findings: list[Finding]  # those that nobody has dismissed
    notes: list[str]
    changes: "list[Difference] | None" = None  # from the manifest that it replaced, if any


class Difference(Struct, frozen=True):
    """One row, cell or property that differs between two manifests."""

    table: str
    change: Literal["added", "removed", "changed"]
    key: list[str]
    column: str = ""
    old: str = ""
    new: str = ""
