"""One cohort's page: its verdicts, a summary of its patients, and plots."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from curator.export.manifest.contents import (
    UNCONFIRMED,
    Contents,
    unconfirmed_in,
)
from curator.export.manifest.package import file_stem
from curator.export.manifest.tables import patients_table
from curator.export.report import figures
from curator.export.report.baseline import survival_title, timed_endpoints, usable_observations
from curator.export.report.document import Block, Cell, Figure, Heading, Link, Paragraph, Table
from curator.model.cohort import drugs_in_words
from curator.model.manifest import CohortRow
from curator.model.stats.survival import median_follow_up
from curator.model.text import counted, listed

_IDENTIFIERS = ("cohort", "accession", "sample", "source", "patient", "person", UNCONFIRMED)
_MOST_LEVELS = 8


def page(own: Contents) -> Iterator[Block]:
    """The page of the one cohort in `own`, which also has its study's mappings and findings."""
    [cohort], table = own.cohorts, patients_table(own, marked=False)
    yield Heading(2, cohort.name, anchor=cohort.cohort.lower())
    yield Paragraph([Link(cohort.accession, cohort.url), cohort.title])
    yield Paragraph([_in_brief(cohort)])
    yield from (Paragraph([text], "warning") for text in _cautions(own))
    marks = unconfirmed_in(own.patients)
    yield from _plots(cohort, table.columns, marks)

    rows: list[list[Cell]] = []
    for field in table.fields:
        values = list(filter(None, table.columns[field.name]))
        if values and field.name not in _IDENTIFIERS:
            name = field.name + " (unconfirmed)" * (field.name in marks)
            rows.append([name, len(values), _summary(values, field.type != "string")])
    yield Heading(3, "Patients")
    yield Table(["Column", "Stated for", "Values"], rows)

    yield Heading(3, "Criteria")
    yield Table(
        ["Criterion", "Result", "Basis", "Evidence"],
        [
            [v.criterion, f"waived ({v.result})" if v.waiver else v.result, v.basis, v.evidence]
            for v in own.verdicts
        ],
    )
    if own.left_out:
        yield Heading(3, "Left out")
        yield Table(
            ["Reason", "Patients"], Counter(row.reason for row in own.left_out).most_common()
        )
    if own.overlaps:
        shared = {(o.other_accession, o.kind, o.status, o.sample) for o in own.overlaps}
        counts = Counter(found[:3] for found in sorted(shared) if found[3])
        others = sorted({found[:3] for found in shared})
        yield Heading(3, "Patients who are also in other studies")
        yield Table(
            ["Study", "Overlap", "Status", "Patients"],
            [[*other, counts[other] or "not known"] for other in others],
        )
    yield Heading(3, "Where the values come from")
    yield Table(
        ["Column", "Mapping", "Origin", "Confirmed"],
        [
            [
                f"{m.column} of {m.sample}" if m.sample else m.column,
                m.description + (f" ({m.reason})" if m.reason else ""),
                m.origin,
                f"by {m.author}" + ", in bulk" * (m.manner == "bulk")
                if m.state == "confirmed"
                else f"no: {m.state}",
            ]
            for m in own.mappings
        ],
    )


def outcome_of(cohort: CohortRow) -> str:
    """The cohort's primary endpoint in words, with its number of events."""
    noun = "responder" if cohort.endpoint == "response" else "event"
    events = "" if cohort.events is None else f", {counted(cohort.events, noun)}"
    return (cohort.endpoint or "none") + events + " (survival only)" * cohort.survival_only


def drugs_of(cohort: CohortRow) -> str:
    """The cohort's drugs in words: its one regimen, or each with its number of patients."""
    if cohort.drugs:
        return drugs_in_words(cohort.drugs)
    arms = (arm.rpartition(" ") for arm in cohort.regimens.split("; ") if arm)
    return "; ".join(f"{drugs_in_words(drugs)} {count}" for drugs, _, count in arms)


def _in_brief(cohort: CohortRow) -> str:
    cancer = f" with {disease}" if (disease := cohort.cancer or cohort.disease) else ""
    drugs = f"; drugs: {drugs_of(cohort)}" if cohort.regimens else ""
    return (
        f"{counted(cohort.patients, 'patient')}{cancer}{drugs}. Selection: {cohort.selection}. "
        f"Primary endpoint: {outcome_of(cohort)}."
        + f" Its id in the manifest is {cohort.cohort}."
        * (cohort.cohort != cohort.name)
    )


def _cautions(own: Contents) -> Iterator[str]:
    [cohort] = own.cohorts
    if cohort.awaiting:
        yield f"Not confirmed by a curator: {cohort.awaiting}."
    elif cohort.not_confirmed:
        yield f"The study also has values that nobody confirmed: {cohort.not_confirmed}."
    for endpoint, start in cohort.clock_starts.items():
        yield f"{endpoint}_days is counted from {start}."
    if cohort.withheld:
        yield f"Withheld, being from a restricted table: {cohort.withheld}."
    for v in own.verdicts:
        if v.waiver:
            yield f"The {v.criterion} criterion was waived by {v.waived_by}: {v.waiver}"
    yield from (f"Audit: {found.message}" for found in own.findings if not found.dismissed)


def _summary(values: list[str], numeric: bool) -> str:
    levels = Counter(values)
    if numeric and len(levels) > _MOST_LEVELS:
        numbers = sorted(map(float, values))
        return f"median {median(numbers):g}, from {numbers[0]:g} to {numbers[-1]:g}"
    if len(levels) == 1:
        return values[0]
    ordered = sorted(levels.items(), key=lambda level: float(level[0]) if numeric else -level[1])
    return listed((f"{level}: {n} ({n / len(values):.0%})" for level, n in ordered), _MOST_LEVELS)


def _plots(
    cohort: CohortRow, columns: dict[str, list[str]], unconfirmed: set[str]
) -> Iterator[Figure]:
    prefix = file_stem(cohort.cohort)

    def marked(title: str, *names: str) -> str:
        return title + " (unconfirmed)" * (not unconfirmed.isdisjoint(names))

    if any(response := columns["response"]):
        counts = [("Responders", response.count("1")), ("Non-responders", response.count("0"))]
        caption = f"Of the {sum(n for _, n in counts):,} patients whose response is stated."
        svg = figures.bars(marked("Response", "response"), counts)
        yield Figure(f"{prefix}-response", caption, svg)
    if ages := [age for age in map(float, filter(None, columns["age_years"])) if 0 <= age <= 120]:
        held = Counter(int(age) // 10 * 10 for age in ages)
        decades = [(f"{d} to {d + 9}", held[d]) for d in range(min(held), max(held) + 1, 10)]
        caption = f"Of the {len(ages):,} patients whose age is stated."
        yield Figure(f"{prefix}-age", caption, figures.bars(marked("Age", "age_years"), decades))
    for stem, days, events in timed_endpoints(columns):
        if observed := usable_observations(columns[days], columns[events]):
            title = survival_title(stem, cohort, columns["rfs_kind"])
            caption = (
                f"Kaplan-Meier curve of {counted(len(observed), 'patient')} with "
                f"{counted(sum(event for _, event in observed), 'event')}; marks are censorings. "
                f"Median follow-up: {median_follow_up(observed):,.0f} days."
            )
            svg = figures.survival(marked(title, days, events), observed)
            yield Figure(f"{prefix}-{stem}", caption, svg)
