"""A manifest's rows, gathered study by study."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from msgspec import json, structs

from curator.export.disclosure import Disclosure
from curator.model import manifest as m
from curator.model.cohort import Judged
from curator.model.collected.paper import NoticeKind
from curator.model.columns import Variable, is_named_drug, variable
from curator.model.curation.decision import Decision, Map, Target
from curator.model.curation.suggestion import RECORD
from curator.model.drugs import DrugVerdict
from curator.model.mapping import EachSample, describe
from curator.model.overlap import Finding
from curator.model.protocol import Protocol
from curator.model.restricted.gate import WITHHELD
from curator.model.review import StudyColumn
from curator.model.study import page_of, unused
from curator.model.text import digest, listed

UNCONFIRMED = "unconfirmed"
Patient = dict[str, str]  # filled cells, by column
joined = m.SEPARATOR.join
_READ_BY = {"platform": [], "drugs": ["drugs"], "treatment": ["drugs"]}
_NO_RULES = Protocol("")
_OF_GEO = re.compile(r"GSM\d+")
_UNSAFE = re.compile(r"[^\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Lookups:
    """What the vocabularies and the GI50 data say of a name."""

    check_drug: Callable[[str], list[DrugVerdict]]
    drug_ids: Callable[[str], Iterable[str]]
    disease_id: Callable[[str], str]


@dataclass
class Contents:
    """The rows of each table, and what else the writers need to know of them."""

    patients: list[Patient] = field(default_factory=list)
    cohorts: list[m.CohortRow] = field(default_factory=list)
    samples: list[m.SampleRow] = field(default_factory=list)
    drugs: list[m.DrugRow] = field(default_factory=list)
    verdicts: list[m.VerdictRow] = field(default_factory=list)
    left_out: list[m.LeftOutRow] = field(default_factory=list)
    overlaps: list[m.OverlapRow] = field(default_factory=list)
    mappings: list[m.MappingRow] = field(default_factory=list)
    findings: list[m.FindingRow] = field(default_factory=list)
    sources: list[m.SourceRow] = field(default_factory=list)
    studies: list[m.StudyRow] = field(default_factory=list)

    protocol: Protocol = _NO_RULES
    assumed_distinct: set[str] = field(default_factory=set)  # cohorts with a patient per sample
    counted_elsewhere: int = 0  # patients who were left out because another cohort has them
    # About how many patients, nobody knows which, an exported study shares with another.
    estimates: dict[tuple[str, str], int] = field(default_factory=dict)
    selected_by: dict[str, list[str]] = field(default_factory=dict)  # columns, by cohort
    endpoints: set[str] = field(default_factory=set)
    open_findings: list[Finding] = field(default_factory=list)  # for the curator, so never withheld
    decisions: list[Decision] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _sample_names: set[str] = field(default_factory=set)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """The definitions of the built-in columns, and of the protocol's own."""
        return self.protocol.columns

    def variable(self, column: str) -> Variable:
        """The definition of any column."""
        return variable(column, self.variables)

    def by_cohort(self) -> dict[str, list[Patient]]:
        """The patients of each cohort."""
        groups: dict[str, list[Patient]] = {}
        for patient in self.patients:
            groups.setdefault(patient["cohort"], []).append(patient)
        return groups

    def split(self) -> list["Contents"]:
        """For each cohort, its own rows and its study's mappings and findings."""
        patients = self.by_cohort()
        parts = {
            c.cohort: Contents(patients[c.cohort], [c], protocol=self.protocol)
            for c in self.cohorts
        }
        of_study: dict[str, list[Contents]] = {}
        for cohort in self.cohorts:
            of_study.setdefault(cohort.accession, []).append(parts[cohort.cohort])
        for table in ("verdicts", "left_out", "overlaps"):
            for row in getattr(self, table):
                getattr(parts[row.cohort], table).append(row)
        for table in ("mappings", "findings"):
            for row in getattr(self, table):
                for part in of_study[row.accession]:
                    getattr(part, table).append(row)
        return list(parts.values())

    @property
    def salt(self) -> str:
        """A secret that is the same at every export. It comes from the decisions' random ids."""
        return digest([[d.id for d in self.decisions], [s.checksum for s in self.sources]])

    def add_study(self, shown: Disclosure, cohorts: list[Judged], findings: list[Finding]) -> None:
        """Add the rows that belong to a study as a whole."""
        review = shown.review
        self.decisions += [
            d for t, d in review.decisions.items() if t.topic not in ("note", "flag")
        ]
        self.mappings += [row for column in shown.columns for row in _mappings(shown, column)]
        for overlap in review.overlaps:
            if overlap.is_estimate:
                self.estimates[review.accession, overlap.other(review.accession)] = overlap.shared
        exported = {sample for c in cohorts for samples in c.members.samples for sample in samples}
        findings = [_placed(finding, exported) for finding in findings]
        self.findings += [_finding(shown, finding) for finding in findings]
        self.open_findings += [finding for finding in findings if not finding.dismissed]
        if shown.missed:
            self.notes.append(
                f"{review.accession}: left empty, being from a restricted table: "
                f"{', '.join(shown.missed)}. --include-restricted takes them."
            )

    def add_cohort(
        self,
        shown: Disclosure,
        judged: Judged,
        persons: dict[str, str],
        files: dict[str, list[str]],
        lookups: Lookups,
    ) -> None:
        """Add a cohort's rows. `persons` and `files` have each sample's key and raw files."""
        accession, patients = shown.review.accession, []
        ids = shown.review.decisions.get(Target(accession, "column", "disease_id"))
        has_own_ids, shows_patients = ids and ids.manner == "set", shown.shows("patient")
        for member, unconfirmed in shown.members(judged):
            values = member.values
            named_by = "disease" if "disease" in values else "cancer"
            if not (has_own_ids or "disease_id" in values) and (
                found := lookups.disease_id(values.get(named_by, ""))
            ):
                values["disease_id"] = found
                unconfirmed += ["disease_id"] * (named_by in unconfirmed)
            if UNCONFIRMED in values:  # an added column must not pass for the marks
                values[f"{UNCONFIRMED}_"] = values.pop(UNCONFIRMED)
            if unconfirmed:
                values[UNCONFIRMED] = joined(unconfirmed)
            person = persons[member.sample]
            values |= {"cohort": judged.id, "accession": accession, "person": person}
            values.setdefault("patient", person)
            others = member.samples if shows_patients else []
            patients.append(values)
            self.samples.append(
                m.SampleRow(
                    self._sample_name(accession, member.sample),
                    *(judged.id, accession, member.sample, values["patient"], person),
                    values.get("platform", ""),
                    joined(files.get(member.sample, ())),
                    member.sample,
                    joined([sample for sample in others if sample != member.sample]),
                )
            )
        self.patients += patients
        self.cohorts.append(_cohort(shown, judged, patients))
        self.endpoints.add(judged.endpoint)
        self.selected_by[judged.id] = list(judged.cohort.where)
        self.drugs += _drugs(judged, patients, lookups, has_rule=bool(self.protocol.drugs))
        self.counted_elsewhere += sum(
            left.why.code == "counted_elsewhere" for left in judged.left_out
        )
        if isinstance(getattr(shown.review.columns.get("patient"), "mapping", None), EachSample):
            self.assumed_distinct.add(judged.id)
        self.verdicts += _verdicts(shown, judged)
        self.left_out += _left_out(shown, judged)
        self.overlaps += _overlaps(shown, judged)

    def _sample_name(self, accession: str, sample: str) -> str:
        name = _UNSAFE.sub("_", sample if _OF_GEO.fullmatch(sample) else f"{accession}_{sample}")
        name = unused(name, self._sample_names)
        self._sample_names.add(name)
        return name.replace("#", "+")


def _cohort(shown: Disclosure, judged: Judged, patients: list[Patient]) -> m.CohortRow:
    review, outcome = shown.review, shown.outcome_columns(judged)

    def distinct(column: str) -> list[str]:
        return sorted(set(cells_of(patients, column)))

    def shared(column: str) -> str:
        first, *others = distinct(column)
        return "" if others else first

    def of_survival(column: str) -> str:
        """Told even if nobody confirmed it, or the times would pass for ordinary survival."""
        is_told = any(distinct(f"{column.partition('_')[0]}_days")) and column not in shown.withheld
        values = filter(variable(column).allows, set(judged.values(column)) - {""})
        return joined(sorted(values)) if is_told else ""

    defined = review.decisions.get(Target(review.accession, "cohort", judged.id))
    decided = {column.name: column.decision for column in shown.columns} | {"cohort": defined}
    return m.CohortRow(
        cohort=judged.id,
        accession=review.accession,
        title=review.study.about.title,
        cancer=shared("cancer"),
        drugs=shared("drugs"),
        platforms=joined(filter(None, distinct("platform"))),
        patients=len(patients),
        endpoint=judged.endpoint,
        events=judged.events if shown.shows(*outcome) else None,
        survival_only=len(outcome) == 2 and not any(judged.values("response")),
        left_out=len(judged.left_out),
        selection=judged.cohort.selection,
        basis="confirmed" if judged.qualified else "suggested",
        awaiting=joined(judged.awaiting),
        accepted_in_bulk=joined(name for name, d in decided.items() if d and d.manner == "bulk"),
        waived=joined(verdict.criterion for verdict in judged.verdicts if verdict.waiver),
        withheld=joined(shown.missed),
        pubmed_ids=joined(review.study.pubmed_ids),
        url=page_of(review.accession),
        name=judged.name,
        disease=shared("disease"),
        disease_id=shared("disease_id"),
        regimens=tally(cells_of(patients, "drugs")),
        os_kind=of_survival("os_kind"),
        os_start=of_survival("os_start"),
        rfs_start=of_survival("rfs_start"),
        not_confirmed=joined(name for name in shown.not_confirmed(judged) if name != "disease_id"),
    )


def columns_held(patients: Iterable[Patient]) -> set[str]:
    """The columns in which any of the patients has a value."""
    return set[str]().union(*patients)


def cells_of(patients: Iterable[Patient], column: str) -> list[str]:
    return [patient.get(column, "") for patient in patients]


def unconfirmed_in(patients: Iterable[Patient]) -> set[str]:
    """The columns in which any of the patients has a value that no curator has confirmed."""
    marks = set(cells_of(patients, UNCONFIRMED))
    return {name for mark in marks for name in mark.split(m.SEPARATOR)}


def tally(cells: Iterable[str]) -> str:
    """Each value with its count, commonest first. Empty if no value is stated."""
    counts = Counter(cells).most_common()
    said = joined(f"{value or 'not stated'} ({count})" for value, count in counts)
    return said if any(value for value, _ in counts) else ""


def _drugs(
    judged: Judged, patients: list[Patient], lookups: Lookups, *, has_rule: bool
) -> Iterator[m.DrugRow]:
    names = {drug for cell in set(cells_of(patients, "drugs")) for drug in cell.split("+")}
    verdicts = {
        v.drug: v for name in sorted(filter(is_named_drug, names)) for v in lookups.check_drug(name)
    }
    is_let_in = any(v.criterion == "drugs" and v.counts_as == "pass" for v in judged.verdicts)
    for v in verdicts.values():
        others = listed(f"{c.result} in {c.figures.release}" for c in v.other_releases)
        reason = v.reason + f" Releases disagree: {others}." * v.releases_disagree
        yield m.DrugRow(
            *(judged.id, v.drug, v.nsc, v.range, v.distinct, v.lines, v.dose_range),
            result=v.result if has_rule else None,
            release=v.release,
            reason=reason if has_rule else "",
            releases_disagree=has_rule and v.releases_disagree,
            waived=is_let_in and v.result != "pass",
            ids=joined(lookups.drug_ids(v.drug)),
        )


def _verdicts(shown: Disclosure, judged: Judged) -> Iterator[m.VerdictRow]:
    for v in judged.verdicts:
        # A pass speaks only of the columns that it read; anything else may quote a question.
        read = _READ_BY.get(v.criterion, shown.withheld)
        is_safe = v.result == "pass" and set(read).isdisjoint(shown.withheld)
        evidence = v.evidence if is_safe else shown.unless_restricted(v.evidence)
        reason, author = (v.waiver.reason, v.waiver.author) if v.waiver else ("", "")
        target = Target.of_waiver(shown.review.accession, v.criterion, judged.id)
        if (decided := shown.review.decisions.get(target)) and decided.reason == reason:
            reason = shown.reason(decided)  # otherwise the waiver is the protocol's own
        yield m.VerdictRow(judged.id, v.criterion, v.result, v.basis, evidence, reason, author)


def _left_out(shown: Disclosure, judged: Judged) -> Iterator[m.LeftOutRow]:
    for left in judged.left_out:
        is_shown = set(left.why.columns).isdisjoint(shown.withheld)
        patient = left.patient if shown.shows("patient") else ""
        reason, code = (left.reason, left.why.code) if is_shown else (WITHHELD, "")
        yield m.LeftOutRow(judged.id, patient, joined(left.samples), reason, code)


def _overlaps(shown: Disclosure, judged: Judged) -> Iterator[m.OverlapRow]:
    accession = shown.review.accession
    chosen = judged.values("sample")
    patients = zip(chosen, judged.members.samples, strict=True) if shown.review.overlaps else ()
    standing_for = {sample: own for own, samples in patients for sample in samples}
    for overlap in shown.review.overlaps:
        if overlap.status == "dismissed":
            continue
        pairs = {
            (standing_for[own], theirs)
            for own, theirs in overlap.pairs_from(accession)
            if own in standing_for
        }
        if not overlap.pairs:
            whole = accession in overlap.inside
            pairs = {(sample if whole else "", "") for sample in chosen}
        for own, theirs in sorted(pairs):
            other = overlap.other(accession)
            yield m.OverlapRow(
                judged.id, accession, own, other, theirs, overlap.kind, overlap.status
            )


def _mappings(shown: Disclosure, column: StudyColumn) -> Iterator[m.MappingRow]:
    review = shown.review
    if (
        column.mapping
        and not column.broken  # it may quote a restricted table that has since gone
        and column.state in ("confirmed", "suggested", "stale")
        and shown.shows(column.name)
    ):
        decided = column.decision if column.confirmed else None  # nobody vouches for stale values
        yield m.MappingRow(
            *(review.accession, column.name, "", column.state),
            decided.manner if decided else None,
            describe(column.mapping),
            json.encode(shown.mapping(column.mapping)).decode(),
            joined(shown.quotes(column)),
            *_signature(shown, decided),
            _origin(column),
        )
    for sample, value in column.overrides.items():
        decision = review.decisions.get(Target(review.accession, "cell", f"{column.name}:{sample}"))
        if not decision:  # a disease's id, which follows the cell that was set
            continue
        yield m.MappingRow(
            *(review.accession, column.name, sample, "confirmed", decision.manner),
            *(f"set to {value or 'empty'}", "", ""),
            *_signature(shown, decision),
            "curator",
        )


def _origin(column: StudyColumn) -> str:
    decision, suggestion = column.decision, column.suggestion
    if decision and isinstance(decision.action, Map) and decision.action.mapping is column.mapping:
        return decision.action.origin or ("curator" if decision.manner == "set" else RECORD)
    return suggestion.origin if suggestion else RECORD


def _signature(shown: Disclosure, d: Decision | None) -> tuple[str, str, str, str]:
    return (shown.reason(d), d.decider, d.time, d.id) if d else ("", "", "", "")


def _placed(found: Finding, exported: set[str]) -> Finding:
    """The audit counts over the whole study, so say how much of a finding was exported."""
    concerned = set(found.samples)
    if concerned <= exported:
        return found
    share = f"{len(concerned & exported) or 'none'} of {len(concerned)}"
    message = f"{found.message} (in the whole study; samples of exported patients: {share})"
    return structs.replace(found, message=message)


def _finding(shown: Disclosure, found: Finding) -> m.FindingRow:
    dismissal = shown.review.decisions.get(Target(found.accession, "finding", found.id))
    is_of_paper = found.check in get_args(NoticeKind)  # it rests on no table
    return m.FindingRow(
        accession=found.accession,
        finding=found.id if shown.is_open else "",  # the id is a digest of the message
        check=found.check,
        message=found.message if is_of_paper else shown.unless_restricted(found.message),
        columns=joined(found.columns) if shown.is_open else "",
        samples=joined(found.samples) if shown.is_open else "",
        dismissed=found.dismissed,
        reason=shown.unless_restricted(dismissal.reason if dismissal else ""),
    )
