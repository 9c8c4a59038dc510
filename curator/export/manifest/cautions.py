"""What the person who exports must be told about the cohorts, and the check of their values."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product

from curator.export.disclosure import Disclosure
from curator.export.manifest.contents import Contents, Patient
from curator.model.cohort import Judged
from curator.model.coverage import unread_texts
from curator.model.curation.decision import Target
from curator.model.errors import CuratorError
from curator.model.near_names import near_miss
from curator.model.text import counted, listed
from curator.qualify.overlap.profiles import excess, profiles_of


def check_values(contents: Contents) -> Iterator[str]:
    """Refuse a value that one of the protocol's variables does not allow.

    A built-in column can only have one from a decision made before the column was built in. Its
    values are kept, and a note says so.
    """
    limited = {
        name: defined
        for name, defined in contents.variables.items()
        if not defined.converted and (defined.choices or defined.is_numeric)
    }
    found = Counter(
        (patient["accession"], name, patient[name])
        for patient in contents.patients
        for name in limited.keys() & patient.keys()
    )
    for (accession, name, value), count in sorted(found.items()):
        if limited[name].allows(value):
            continue
        allowed = (
            f"one of {', '.join(choices)}" if (choices := limited[name].choices) else "a number"
        )
        fault = (
            f"{accession}: {name} is “{value}” for {counted(count, 'patient')}, which is not "
            f"{allowed}. Correct it with `curator set {accession} {name}`"
        )
        if name in contents.protocol.variables:
            raise CuratorError(f"{fault}, or add the value to the protocol.")
        yield f"{fault}; until then the column is exported as text."


def on_unread(shown: Disclosure, cohorts: list[Judged], contents: Contents) -> Iterator[str]:
    """Notes on raw values, such as a typing error or a code, that leave patients with no value."""
    review = shown.review
    for column in (c for c in shown.columns if c.confirmed or shown.suggested):
        texts = unread_texts(review, column, contents.variable(column.name))
        members = (m for cohort in cohorts for m in cohort.members) if texts else ()
        lacking = (m.sample for m in members if column.name not in m.values)
        if tally := Counter(texts[sample] for sample in lacking if sample in texts):
            said = listed((f"“{text[:40]}” ({n})" for text, n in tally.most_common()), 4)
            yield (
                f"{review.accession}: {column.name} is empty for "
                f"{counted(tally.total(), 'patient')} whose record says {said}. If that means a "
                f"value, give it with `curator set {review.accession} {column.name} "
                "--map RAW=VALUE`."
            )


def on_shared_patients(contents: Contents) -> Iterator[str]:
    """Notes on the studies that wait for a ruling on an overlap, and on those that need not."""
    waiting = {
        s.accession for s in contents.studies if (s.step, s.result) == ("patients", "unknown")
    }
    for exported, held in sorted(pair for pair in contents.estimates if pair[1] in waiting):
        yield (
            f"{held} is left out, as it seems to share patients with {exported}. "
            f"`curator show {held}` tells how to settle that."
        )
    for first, second, shared in unusually_alike(contents):
        yield (
            f"{first} and {second} seem to share about {shared:,} patients, who are counted twice: "
            "far more agree in age and all other clinical values than chance would give. If the "
            f"papers confirm it, keep one study with `curator overlaps --confirm {first} {second} "
            "--keep ACC --reason CITATION`."
        )


def unusually_alike(contents: Contents) -> Iterator[tuple[str, str, int]]:
    """The exported studies that seem to share patients, and how many, unless a curator has ruled.

    Confirmed cohorts wait for that ruling. Those that --include-suggested adds do not, and nor do
    those that were finished before an upgrade.
    """
    patients: dict[str, list[Patient]] = {}
    for patient in contents.patients:
        patients.setdefault(patient["accession"], []).append(patient)
    suggested = {cohort.accession for cohort in contents.cohorts if cohort.basis == "suggested"}
    pairs = {*(p for p in contents.estimates if p[1] in patients), *product(suggested, patients)}
    ruled = {decision.target for decision in contents.decisions}
    profiles = cache(lambda accession: profiles_of(patients.get(accession, ())))
    for a, b in sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}):
        # The project's own estimate also rests on the unconfirmed values that an export lacks.
        if (a, b) in contents.estimates:
            yield a, b, contents.estimates[a, b]
        elif Target(a, "overlap", b) not in ruled and (alike := excess(profiles(a), profiles(b))):
            yield a, b, alike.shared


def on_stray_columns(contents: Contents) -> Iterator[str]:
    """Notes on added columns whose names are nearly another's, and which so are not pooled."""
    studies: dict[str, set[str]] = {}
    for row in contents.mappings:
        if row.column not in contents.variables:
            studies.setdefault(row.column, set()).add(row.accession)
    for name in sorted(studies):
        if meant := near_miss(name, [*contents.variables, *(n for n in studies if n < name)]):
            yield (
                f"{listed(sorted(studies[name]))}: {name} is exported as a column of its own, "
                f"apart from {meant}. If they are one variable, set {meant} and clear {name}."
            )


def on_cohorts(contents: Contents, *, suggested: bool) -> Iterator[str]:
    """Notes on waivers, on unusual kinds of survival, and on values that were left out."""
    for cohort in contents.cohorts:
        if cohort.waived:
            yield f"{cohort.name} qualifies only by a waiver of: {cohort.waived}."
        if "dss" in cohort.os_kind:
            yield (
                f"{cohort.name}: os_days and os_event are disease-specific survival (os_kind is "
                "dss). Do not pool them with overall survival."
            )
        for endpoint, start in cohort.clock_starts.items():
            yield f"{cohort.name}: {endpoint}_days is counted from {start}."
    lacking: dict[str, list[str]] = {}
    for cohort in () if suggested else contents.cohorts:
        if cohort.not_confirmed:
            lacking.setdefault(cohort.not_confirmed, []).append(cohort.name)
    for columns, cohorts in lacking.items():
        yield f"{listed(cohorts)}: left empty, since nobody has confirmed them: {columns}."
