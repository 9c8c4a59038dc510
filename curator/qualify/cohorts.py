"""A study's cohorts: those that curators defined, and a candidate for each arm."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from msgspec import structs

from curator.model.cohort import RAW, Cohort, Judged, Members, Waiver
from curator.model.columns import endpoint_columns
from curator.model.curation.decision import Define
from curator.model.reasons import Reason
from curator.model.restricted.gate import Gate
from curator.model.restricted.locking import secret_of
from curator.model.review import Review
from curator.model.text import digest
from curator.qualify import criteria, endpoints
from curator.qualify.patients import SAMPLE_COLUMNS, Roster, only, roster, roster_of
from curator.qualify.rules import Rules
from curator.qualify.verdicts import Case, judge

MOST_CANDIDATES = 20
_KEPT = Waiver("It qualified before an upgrade, and nothing has changed since.", "the upgrade")


@dataclass(frozen=True)
class Claim:
    """Another cohort's hold on a patient."""

    holder: str
    awaiting: str = ""  # what a curator must confirm before the claim is certain
    is_spare: bool = False  # whether the holder gives way once the other cohort is confirmed


def cohorts_of(review: Review, rules: Rules, claims: Mapping[str, Claim]) -> list[Judged]:
    """A study's judged cohorts, best first. `claims` are other studies' holds, by sample."""
    everyone = roster(review, rules, {})
    defined = [d.action.cohort for d in review.decisions.values() if isinstance(d.action, Define)]
    claims, judged = dict(claims), list[Judged]()
    for cohort in defined:
        if any(twin.qualified and twin.cohort.selects(cohort.where) for twin in judged):
            continue  # a colleague's copy of a restricted table gave it another id
        found = _judge(review, rules, cohort, claims, everyone, confirmed=True)
        judged.append(found := _as_kept(found, review))
        if found.qualified:
            claims |= dict.fromkeys(chain(*found.members.samples), Claim(cohort.id))
    ids, current = {c.id for c in defined}, [c.cohort for c in judged if not c.is_outdated]
    for cohort in _candidates(review, rules, everyone):
        if cohort.id not in ids and not any(_covers(own, cohort) for own in current):
            judged.append(_judge(review, rules, cohort, claims, everyone))
    return sorted(judged, key=lambda cohort: _rank(cohort, rules))


def _as_kept(cohort: Judged, review: Review) -> Judged:
    """A cohort that was finished before an upgrade is held back by nothing but a stale column."""
    if cohort.id not in review.kept.cohorts:
        return cohort
    stale = [column.name for column in review.columns.values() if column.state == "stale"]
    outcome = endpoint_columns(cohort.endpoint, review.columns)
    return structs.replace(
        cohort,
        verdicts=[
            v if v.counts_as == "pass" else structs.replace(v, waiver=_KEPT, advice="")
            for v in cohort.verdicts
        ],
        events=cohort.events if set(outcome).isdisjoint(cohort.awaiting) else None,
        awaiting=[column for column in cohort.awaiting if column in stale],
    )


def endpoint_of(review: Review, rules: Rules, cohort: Cohort) -> str:
    """The endpoint that a cohort would be confirmed with."""
    return cohort.endpoint or _judge(review, rules, cohort, {}, roster(review, rules, {})).endpoint


def _covers(defined: Cohort, candidate: Cohort) -> bool:
    """Whether a curator has already made a cohort of the candidate's arm."""
    return all(set(v) <= set(defined.where.get(c, v)) for c, v in candidate.where.items())


def _rank(cohort: Judged, rules: Rules) -> tuple[object, ...]:
    """The cohort that passes most criteria leads, unless an arm may still come to pass them all.

    The patients whose arm is not stated are no such hope. Among cohorts that are too small, the
    largest says most about the study.
    """
    size = next((v.counts_as for v in cohort.verdicts if v.criterion == "patients"), "pass")
    is_few = len(cohort.members) + cohort.spare < rules.patients.min
    is_small = size == "fail" or (size == "unknown" and is_few)
    is_arm = all(all(values) for values in cohort.cohort.where.values())
    return (
        not cohort.qualified,
        cohort.is_outdated,
        not (cohort.confirmed and cohort.members),
        is_small,
        -len(cohort.members) * is_small,
        cohort.count("fail") > 0 or not is_arm,
        -cohort.count("pass"),
        cohort.count("fail"),
        -len(cohort.members),
        cohort.id,
    )


def _candidates(review: Review, rules: Rules, everyone: Roster) -> list[Cohort]:
    """The largest groups of patients who are alike in what the protocol wants them alike in."""
    protocol, alike = rules.protocol, rules.patients.alike_in
    by_drugs = protocol.treatment or protocol.drugs or criteria.drug_criteria(rules)
    columns = [column for column in alike if column != "tissue"] + ["drugs"] * bool(by_drugs)
    # A patient may have a sample of each tissue, so each tissue has a roster of its own.
    tissues = Counter(review.cells("tissue") if "tissue" in alike else ()).most_common()
    bases = [{"tissue": [tissue]} for tissue, _ in tissues[:MOST_CANDIDATES]]
    groups = []
    for base in bases if len(bases) > 1 else [{}]:
        members = roster(review, rules, base).members if base else everyone.members
        choices = {column: _choices(column, members, rules) for column in columns}
        varied = {c: choice for c, choice in choices.items() if len(set(choice.values())) > 1}
        chosen = (map(choice.__getitem__, members.cells(c)) for c, choice in varied.items())
        arms = Counter(zip(*chosen, strict=True) if varied else [()] * len(members))
        for arm, size in arms.items():
            groups.append((-size, arm, base | dict(zip(varied, map(list, arm), strict=True))))
    wheres = [where for *_, where in sorted(groups, key=lambda group: group[:2])] or [{}]
    return [selecting(review, where) for where in wheres[:MOST_CANDIDATES]]


def _choices(column: str, members: Members, rules: Rules) -> dict[str, tuple[str, ...]]:
    """For each value of a column, the values that share its cohort. Only passing arms pool."""
    values = sorted(set(members.cells(column)))
    is_pooled = column == "drugs" and not rules.protocol.treatment
    pool = tuple(value for value in values if is_pooled and criteria.is_wanted(value, rules))
    return {value: pool if value in pool else (value,) for value in values}


def selecting(review: Review, where: dict[str, list[str]], fields: Iterable[str] = ()) -> Cohort:
    """A cohort of the patients who have one of the given values in each column.

    `fields` are read by those of the columns that are yet to be added.
    """
    by_sample = [column for column in where if column == "tissue" or column.endswith(RAW)]
    return Cohort(_id_of(review, where, fields), where, by_sample=by_sample)


def _id_of(review: Review, where: dict[str, list[str]], fields: Iterable[str]) -> str:
    """An id that is the same for every curator. A confirmed selection keeps the one that it has.

    Ids are public, and a selection's digest is easily guessed from a list of likely values. So a
    restricted selection is mixed with a secret from its table.
    """
    if not where:
        return review.accession
    selection = {column: sorted(values) for column, values in where.items()}
    for decision in review.decisions.values():
        if isinstance(own := decision.action, Define) and own.cohort.selects(where):
            return own.cohort.id
    closed = [key for key in fields if review.study.is_restricted(key)]
    if closed or any(review.columns[name].restricted for name in where if name in review.columns):
        gate = Gate(review)
        closed += [key for name in where for key in gate.columns.get(name, ())]
        return f"{review.accession}-{digest([selection, secret_of(closed, gate)])[:6]}"
    return f"{review.accession}-{digest(selection)[:6]}"


def _judge(
    review: Review,
    rules: Rules,
    cohort: Cohort,
    claims: Mapping[str, Claim],
    everyone: Roster,
    *,
    confirmed: bool = False,
) -> Judged:
    of_samples = {
        c: v for c, v in cohort.where.items() if c in (*SAMPLE_COLUMNS, *cohort.by_sample)
    }
    arm = roster(review, rules, of_samples) if of_samples else everyone
    for column, values in cohort.where.items():
        arm = _keep(arm, column, values)
    least = 0 if confirmed else rules.patients.min  # a confirmed cohort's endpoint never moves
    endpoint = cohort.endpoint or endpoints.primary(review, arm.members, rules.endpoints, least)
    if kept := review.kept.cohorts.get(cohort.id) if confirmed else None:
        endpoint = kept.endpoint
    usable = bool(endpoint) and not endpoints.obstacle(review, arm.members, endpoint)
    columns = endpoint_columns(endpoint, review.columns) if endpoint else ()
    with_outcome = arm
    if usable and rules.protocol.outcome and not cohort.keep_missing:
        with_outcome = arm.without(_lacking(arm, endpoint, columns))
    final, held = _unclaimed(with_outcome, claims)
    if kept:
        final, held = roster_of(review, rules, kept.samples, final), []
    unsettled = sorted({claim.awaiting for claim in held} - {""})
    spare = sum(claim.is_spare for claim in held)
    case = Case(
        review, rules, cohort, endpoint, columns, usable, arm.members, final, unsettled, spare
    )
    verdicts, awaiting = judge(case)
    return Judged(
        cohort if confirmed else structs.replace(cohort, endpoint=endpoint),
        confirmed,
        endpoint,
        final.members,
        final.left_out,
        verdicts,
        endpoints.events(final.members, columns) if usable else None,
        awaiting if confirmed else [*awaiting, "cohort"],
        spare,
    )


def _keep(patients: Roster, column: str, values: list[str]) -> Roster:
    _, reason_for = only(column, values)
    cells = patients.members.cells(column)
    reasons = {value: reason_for(value) for value in set(cells)}
    return patients.without([reasons[value] for value in cells])


def _lacking(arm: Roster, endpoint: str, columns: tuple[str, ...]) -> list[Reason | None]:
    """For each member, why they have no outcome, if they have none."""

    def why(place: int) -> Reason:
        if not set(columns).isdisjoint(arm.disputed.get(arm.members.patients[place], ())):
            return Reason("samples_disagree", columns, endpoint)
        is_stated = all(arm.members.cells(column)[place] for column in columns)
        return Reason("negative_time" if is_stated else "no_outcome", columns, endpoint)

    known = endpoints.known(arm.members, columns)
    return [None if is_known else why(place) for place, is_known in enumerate(known)]


def _unclaimed(patients: Roster, claims: Mapping[str, Claim]) -> tuple[Roster, list[Claim]]:
    """The patients whom no other cohort holds, and the claim on each of the others."""
    if not claims:
        return patients, []
    held = {
        p: claims[s] for p, own in enumerate(patients.members.samples) for s in own if s in claims
    }
    reasons = {place: Reason("counted_elsewhere", (), c.holder) for place, c in held.items()}
    return patients.without([*map(reasons.get, range(len(patients.members)))]), [*held.values()]
