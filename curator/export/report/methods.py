"""The methods paragraph and the flow diagram's boxes. Both say only what the project recorded."""

from collections import Counter
from collections.abc import Iterable, Iterator

from curator.export.manifest.cautions import unusually_alike
from curator.export.manifest.contents import (
    Contents,
    unconfirmed_in,
)
from curator.export.report.figures import Stage
from curator.model.cohort import drugs_in_words
from curator.model.manifest import Provenance, StudyRow
from curator.model.protocol import Criterion, Protocol
from curator.model.study import ARCHIVES
from curator.model.text import counted
from curator.qualify.funnel import exclusion_grounds

_ENDPOINTS = {"rfs": "relapse", "os": "overall survival"}
_EVENTS = {"rfs": "relapse", "os": "death"}


class Tally:
    """The counts of the selection, in which every record counts once, under one reason."""

    def __init__(self, contents: Contents, provenance: Provenance) -> None:
        prisma, left = provenance.prisma, [s for s in contents.studies if not s.exported]
        self.searched, self.added = prisma["database_results"], prisma["other_assessed"]
        self.undecided, self.unasked = prisma["undecided"], prisma["not_exported"]
        failed = Counter(study.step for study in left if study.result == "fail")
        duplicates, self.screened_out = failed.pop("duplicates", 0), failed.pop("screening", 0)
        self.removed = [
            ("duplicates or subsets", duplicates),
            ("outside the search's filters", prisma["excluded_automatic"]),
            ("not retrieved", prisma["dbr_notretrieved_reports"]),
        ]
        steps = [step.step for step in provenance.funnel]
        words = exclusion_grounds(contents.protocol)
        self.failed = [(words.get(step, step), failed[step]) for step in steps if failed[step]]
        grounds = Counter(s.excluded_for or "other" for s in left if s.step == "screening")
        self.by_curator = [(said, grounds[code]) for code, said in words.items() if grounds[code]]
        self.excluded = failed.total()
        self.on_suggestions = sum(map(fails_on_suggestions, left))
        self.awaiting = sum(
            study.step == "confirmed" and study.result == "unknown" for study in left
        )
        self.screened = len(contents.studies) - duplicates
        self.included = (
            f"{counted(len(contents.cohorts), 'cohort')} from "
            f"{counted(prisma['new_reports'], 'study', 'studies')}"
        )
        self.waived = sum(bool(cohort.waived) for cohort in contents.cohorts)
        self.counted_elsewhere = contents.counted_elsewhere
        self.patients = counted(
            len({patient["person"] for patient in contents.patients}), "patient"
        )


def fails_on_suggestions(study: StudyRow) -> bool:
    """Whether a failure may rest on values that no curator has confirmed."""
    on_facts = study.step in ("duplicates", "screening", "platform")
    return study.result == "fail" and not on_facts and study.state not in ("confirmed", "excluded")


def stages(t: Tally) -> list[Stage]:
    """The boxes of the flow diagram."""

    def box(title: str, *parts: tuple[str, int]) -> list[str]:
        return [
            f"{title} (n = {sum(n for _, n in parts):,})",
            *(f"{p} (n = {n:,})" for p, n in parts if n and p),
        ]

    def leaving(*boxes: tuple[str, list[tuple[str, int]]]) -> list[list[str]]:
        return [box(title, *parts) for title, parts in boxes if any(n for _, n in parts)]

    undecided = [
        ("a criterion cannot be judged yet", t.undecided - t.awaiting),
        ("awaiting confirmation", t.awaiting),
    ]
    remarks = [f"{counted(t.waived, 'cohort')} with a waived criterion"] * bool(t.waived)
    if t.counted_elsewhere:
        remarks.append(f"after removing {counted(t.counted_elsewhere, 'duplicate patient')}")
    return [
        Stage(
            "Identification",
            box(
                "Records identified",
                ("by searching archives", t.searched),
                ("added by hand", t.added),
            ),
            leaving(("Removed before screening", t.removed)),
        ),
        Stage(
            "Screening",
            box("Studies screened", ("", t.screened)),
            leaving(("Excluded by a curator", t.by_curator)),
        ),
        Stage(
            "Eligibility",
            box("Studies assessed", ("", t.screened - t.screened_out)),
            leaving(
                ("Excluded", t.failed),
                ("Undecided", undecided),
                ("Qualified, not in this report", [("", t.unasked)]),
            ),
        ),
        Stage("Included", [t.included, t.patients, *remarks], []),
    ]


def paragraph(contents: Contents, provenance: Provenance, t: Tally) -> str:
    """The paragraph for a methods section."""
    return " ".join(
        [*_sources(provenance, t), *_process(contents, provenance), *_results(contents, t)]
    )


def _sources(provenance: Provenance, t: Tally) -> Iterator[str]:
    if done := [search for search in provenance.searches if search.complete or search.hits]:
        archives = _and(dict.fromkeys(ARCHIVES[search.archive].name for search in done))
        first, last = min(s.date for s in done)[:10], max(s.date for s in done)[:10]
        when = f"on {first}" if first == last else f"between {first} and {last}"
        yield f"We searched {archives} {when} and found {counted(t.searched, 'record')}."
    if t.added:
        yield f"We added {counted(t.added, 'record')} by accession or from files."


def _process(contents: Contents, provenance: Provenance) -> Iterator[str]:
    if provenance.protocol and (rules := list(_rules(provenance.protocol, provenance.releases))):
        numbered = "; ".join(f"({i}) {rule}" for i, rule in enumerate(rules, 1))
        yield f"A cohort was eligible if: {numbered}."
    yield f"We read the annotations with {provenance.tool} and took one sample for each patient."
    if assumed := len(contents.assumed_distinct):
        yield f"In {counted(assumed, 'cohort')}, we assumed that no two samples share a patient."
    yield from _timing(contents)
    if confirmed := sum(cohort.basis == "confirmed" for cohort in contents.cohorts):
        curators = counted(len(provenance.curators), "curator")
        bulk = sum(bool(cohort.accepted_in_bulk) for cohort in contents.cohorts)
        manner = f", in {bulk:,} of them by accepting the tool's suggestions in bulk" * bool(bulk)
        cohorts = counted(confirmed, "cohort")
        yield f"The annotations of {cohorts} were confirmed by {curators}{manner}."
    if suggested := len(contents.cohorts) - confirmed:
        yield f"The annotations of {counted(suggested, 'cohort')} were not all confirmed."


def _timing(contents: Contents) -> Iterator[str]:
    """Says that samples are from before treatment only where a curator has confirmed that."""
    rule = contents.protocol.patients
    if not (contents.cohorts and rule and rule.pre_treatment):
        return
    unsure = {
        patient["cohort"]
        for patient in contents.patients
        if patient.get("timepoint") != "pre" or "timepoint" in unconfirmed_in([patient])
    }
    if sure := len(contents.cohorts) - len(unsure):
        yield f"The samples of {counted(sure, 'cohort')} were confirmed as pre-treatment."
    if unsure:
        yield (
            "Samples known to be from during or after treatment were left out, but the time of "
            f"sampling was not confirmed for {counted(len(unsure), 'cohort')}."
        )


def _rules(protocol: Protocol, releases: list[str]) -> Iterator[str]:
    if protocol.platform:
        yield f"it was profiled on {_and(protocol.platform.allowed, 'or')}, or an equivalent design"
    if rule := protocol.patients:
        types = _and(rule.sample_types, "or").replace("_", " ")
        needs = [*(f"one {column}" for column in rule.alike_in), f"{types} samples" * bool(types)]
        with_these = f" with {_and(filter(None, needs))}" * any(needs)
        yield f"it had at least {counted(rule.min, 'distinct patient')}{with_these}"
    if protocol.treatment:
        classes = ", for which a class of drug would do" * protocol.treatment.allow_classes
        untreated = ", or none" * protocol.treatment.allow_untreated
        yield f"all had the same treatment{classes}{untreated}"
    if protocol.outcome:
        endpoints = ", else ".join(_ENDPOINTS.get(e, e) for e in protocol.outcome.endpoints)
        yield f"it had an outcome ({endpoints}), patients without one being left out"
    if (response := protocol.response) and response.responder + response.non_responder:
        sides = {"a response": response.responder, "none": response.non_responder}
        yield _and(f"{_and(labels)} counted as {side}" for side, labels in sides.items() if labels)
    if gi50 := protocol.drugs:
        yield (
            f"every drug's log10 GI50 in the NCI-60 had a range above {gi50.range_above:g}"
            f" and at least {gi50.min_distinct} distinct values"
            + f" ({_and(releases)})"
            * bool(releases)
        )
    yield from (_and(_conditions(criterion)) or criterion.name for criterion in protocol.criteria)
    yield from (
        f"the answer to “{q.ask}” was {'yes' if q.passes_on else 'no'}" for q in protocol.questions
    )


def _conditions(c: Criterion) -> Iterator[str]:
    if c.column:
        bounds = [
            (word, n) for word, n in (("least", c.at_least), ("most", c.at_most)) if n is not None
        ]
        is_drugs = c.column == "drugs"
        one_of = _and(map(drugs_in_words, c.one_of) if is_drugs else c.one_of, "or")
        wanted = _and(filter(None, [one_of, *(f"at {word} {n:g}" for word, n in bounds)]))
        if c.contains:
            drugs = _and(map(drugs_in_words, c.contains))
            wanted = _and(filter(None, [wanted, f"a treatment with {drugs}"]))
        share = "all" if c.min_share == 1 else f"at least {100 * c.min_share:g}% of"
        if is_drugs and wanted:
            yield f"{share} patients had {wanted}"
        else:
            yield f"{c.column} was {wanted or 'stated'} in {share} patients"
    if c.study_types:
        yield f"the archive listed it as {_and(c.study_types, 'or')}"
    if c.min_events:
        yield f"it had at least {counted(c.min_events, 'event')}"
    if c.min_follow_up_days:
        yield f"its median follow-up was at least {counted(c.min_follow_up_days, 'day')}"


def _results(contents: Contents, t: Tally) -> Iterator[str]:
    if removed := [f"{why}: {n:,}" for why, n in t.removed if n]:
        records = counted(sum(n for _, n in t.removed), "record")
        yield f"We removed {records} before screening ({'; '.join(removed)})."
    reasons = t.failed + t.by_curator
    why = f" ({'; '.join(f'{reason}: {n:,}' for reason, n in reasons)})" * bool(reasons)
    outcomes = [f"{t.screened_out + t.excluded:,} excluded{why}"]
    outcomes += [f"{t.undecided:,} undecided"] * bool(t.undecided)
    outcomes += [f"{t.unasked:,} eligible but not reported here"] * bool(t.unasked)
    yield f"We screened {counted(t.screened, 'study', 'studies')}, leaving {_and(outcomes)}."
    if t.on_suggestions:
        yield f"For {t.on_suggestions:,} of those excluded, not all annotations had been confirmed."
    if t.counted_elsewhere:
        patients = counted(t.counted_elsewhere, "duplicate patient")
        yield f"We removed {patients}, so that a person in several cohorts counts in only one."
    yield (
        f"We included {t.included}, with {t.patients}."
        if contents.cohorts
        else "No cohort was included."
    )
    for first, second, shared in unusually_alike(contents):
        yield (
            f"Clinical data suggest that {first} and {second} share about {shared:,} "
            "patients, whom we could not identify and so counted twice."
        )
    names = {cohort.cohort: cohort.name for cohort in contents.cohorts}
    for v in (verdict for verdict in contents.verdicts if verdict.waiver):
        why = v.waiver.rstrip(".")
        yield f"The {v.criterion} criterion was waived for {names[v.cohort]} ({why})."
    if specific := [cohort.name for cohort in contents.cohorts if "dss" in cohort.os_kind]:
        yield f"Survival is disease-specific in {_and(specific)}."
    for cohort in contents.cohorts:
        for endpoint, start in cohort.clock_starts.items():
            yield f"In {cohort.name}, time to {_EVENTS[endpoint]} is counted from {start}."


def _and(items: Iterable[str], word: str = "and") -> str:
    *first, last = [*items] or [""]
    return f"{', '.join(first)} {word} {last}" if first else last
