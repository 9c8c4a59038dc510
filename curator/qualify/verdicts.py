"""A cohort's verdict on each of the protocol's criteria."""

from collections import Counter
from dataclasses import dataclass

from curator.model.cohort import Basis, Cohort, Member, Result, Verdict
from curator.model.columns import NO_DRUG, endpoint_columns, is_named_drug
from curator.model.decision import Answer, Target
from curator.model.platforms import chip_name
from curator.model.protocol import Question
from curator.model.review import Review
from curator.model.text import counted, listed
from curator.qualify import endpoints
from curator.qualify.criteria import Ruling, own_criterion, worst
from curator.qualify.patients import Roster, timepoint_matters
from curator.qualify.rules import Rules
from curator.qualify.waivers import shortfall, waiver_for


@dataclass(frozen=True)
class Case:
    """A cohort as it comes up for judging."""

    review: Review
    rules: Rules
    cohort: Cohort
    endpoint: str
    outcome_columns: tuple[str, ...]
    usable: bool  # whether the endpoint is
    arm: list[Member]  # before anyone is left out for their outcome or for another cohort
    roster: Roster
    unsettled: list[str]  # overlaps that took patients away, and that no curator has confirmed

    def tally(self, column: str) -> Counter[str]:
        """The members' values; the samples', if there is no member to speak of."""
        members = self.roster.members or self.arm
        cells = [member.values.get(column, "") for member in members]
        return Counter(cells or self.review.cells(column))

    def unstated(self, column: str, noun: str) -> str:
        found = self.review.columns.get(column)
        if found and found.state == "conflict":
            return f"curators disagree on the {noun}"
        if found and found.state == "question" and found.suggestion:
            return f"open question: {found.suggestion.reason}"
        return f"the {noun} is not stated"


def judge(case: Case) -> tuple[list[Verdict], list[str]]:
    """The verdicts, and what they rest on that is not confirmed."""
    protocol, review = case.rules.protocol, case.review
    selecting = _selecting_columns(case)
    rulings: list[tuple[str, Ruling, list[str]]] = []
    for name, rule, reads in (
        ("platform", _platform, []),
        ("drugs", _drugs, ["drugs"]),
        ("patients", _patients, selecting),
        ("treatment", _treatment, ["drugs"]),
        ("outcome", _outcome, list(case.outcome_columns or case.rules.endpoints[:1])),
    ):
        if getattr(protocol, name):
            rulings.append((name, rule(case), reads))
    outcome = case.outcome_columns if case.usable else ()
    for criterion in protocol.criteria:
        rulings.append(
            (
                criterion.name,
                *own_criterion(criterion, case.rules, review, case.roster.members, outcome),
            )
        )
    rulings += [(question.name, _answer(question, review), []) for question in protocol.questions]

    verdicts = []
    for name, (result, evidence), reads in rulings:
        firm = all(_is_confirmed(review, column) for column in reads)
        firm = firm and not (name == "patients" and case.unsettled)
        waived = review.decisions.get(Target.of_waiver(review.accession, name, case.cohort.id))
        waiver = None
        if waived and result != "pass":
            now = shortfall(review, case.rules, name, result, case.roster.members, case.endpoint)
            waiver = waiver_for(now, waived)
            evidence += "" if waiver else "; a waiver lapsed when this changed"
        basis: Basis = "confirmed" if firm else "suggested"
        verdicts.append(Verdict(case.cohort.id, name, result, basis, evidence, waiver))
    read = dict.fromkeys([*selecting, *(c for _, _, reads in rulings for c in reads), *outcome])
    needed = [column for column in read if column in review.columns or column == "patient"]
    awaiting = [column for column in needed if not _is_confirmed(review, column)]
    if not review.mapped_patients and "patient" not in awaiting:
        awaiting.insert(0, "patient")  # no waiver can make rows of patients who are not told apart
    return verdicts, awaiting + case.unsettled + (["conflicts"] if review.conflicts else [])


def _is_confirmed(review: Review, column: str) -> bool:
    found = review.columns.get(column)
    return found.confirmed if found else column in ("sample", "source", "platform")


def _selecting_columns(case: Case) -> list[str]:
    """The columns that decide who is in the cohort."""
    rule = case.rules.patients
    read = {
        "patient": True,
        "sample_type": bool(rule.sample_types),
        "cancer": rule.one_cancer,
        "timepoint": timepoint_matters(case.review, case.rules),
    }
    outcome = case.outcome_columns if case.usable and case.rules.protocol.outcome else ()
    return [*(column for column, reads in read.items() if reads), *case.cohort.where, *outcome]


def _platform(case: Case) -> Ruling:
    study, allowed = case.review.study, case.rules.platforms
    used = sorted(set(case.tally("platform")) - {""})
    elsewhere = [p for p in study.platforms if p in allowed and p not in study.cells("platform")]
    if not (used or study.platforms):
        return "unknown", "the platform is not stated"
    if not used and elsewhere and len(elsewhere) == len(study.platforms):
        used = elsewhere
    if used and allowed.issuperset(used):
        return "pass", _chips(used)
    if elsewhere and "platform" not in case.cohort.where:
        return "unknown", f"the samples on {_chips(elsewhere)} are not in the project"
    return (
        "fail",
        f"{_chips([p for p in used or study.platforms if p not in allowed])}: not eligible",
    )


def _chips(platforms: list[str]) -> str:
    names = {platform: chip_name(platform) for platform in platforms}
    return listed(p if name in ("", p) else f"{p} ({name})" for p, name in names.items())


def _drugs(case: Case) -> Ruling:
    treatments = case.tally("drugs")
    rulings: list[Ruling] = []
    for drug in sorted({drug for cell in treatments for drug in cell.split("+")}) or [""]:
        if not drug:
            rulings.append(("unknown", case.unstated("drugs", "treatment")))
        elif drug == NO_DRUG:
            rulings.append(("fail", "no drug was given"))
        elif not is_named_drug(drug):
            rulings.append(("unknown", f"{drug} names no one drug"))
        else:
            rulings += [(v.result, _named(v.drug, v.reason)) for v in case.rules.check_drug(drug)]
    return worst(rulings)


def _named(drug: str, reason: str) -> str:
    return reason if drug in reason.lower() else f"{drug}: {reason}"


def sample_type_ruling(review: Review, rules: Rules) -> Ruling:
    """Whether the study has any sample of the wanted type."""
    wanted, found = rules.patients.sample_types, set(review.cells("sample_type")) or {""}
    if not wanted or not found.isdisjoint(wanted):
        return "pass", ""
    if "" in found:
        return "unknown", "the sample type is not stated"
    return "fail", f"no {' or '.join(wanted)} samples, only {' and '.join(sorted(found))}"


def _patients(case: Case) -> Ruling:
    review, rule = case.review, case.rules.patients
    of_type = sample_type_ruling(review, case.rules)
    if of_type[0] == "fail":
        return of_type
    rulings = [_size(case), of_type]
    if not review.study.samples:
        return rulings[0]
    if timepoint_matters(review, case.rules) and not any(review.cells("timepoint")):
        rulings.append(("unknown", case.unstated("timepoint", "time of sampling")))
    if rule.one_cancer and case.roster.members:
        rulings.append(_all_alike(case, "cancer", "cancer"))
    return worst(rulings, keep_first=True)


def _size(case: Case) -> Ruling:
    review, least = case.review, case.rules.patients.min
    study, size, stated = review.study, len(case.roster.members), review.stated_patients
    if stated and stated < least:
        return "fail", f"the paper has {counted(stated, 'patient')}; {least} are needed"
    absent = max(study.about.sample_count - len(study.samples), 0)
    if not study.samples:
        result: Result = "fail" if 0 < absent < least else "unknown"
        return (
            result,
            f"{counted(absent, 'sample') if absent else 'the samples'}, not in the project",
        )
    reasons = Counter(left.reason for left in case.roster.left_out).most_common()
    left_out = (
        f" (left out: {listed((f'{n} × {why}' for why, n in reasons), 3)})" if reasons else ""
    )
    noun = "patient" if review.mapped_patients else "sample"
    tally = counted(size, noun) + left_out
    if size < least:
        # Those whom an unconfirmed column does not place may yet belong to the cohort.
        gaps = [f"{c.name} is not stated" for c in review.columns.values() if not c.confirmed]
        unplaced = sum(n for why, n in reasons if why in gaps)
        if size + absent + unplaced < least:
            return "fail", f"{tally}; {least} patients are needed"
        return "unknown", tally + (f"; {absent} samples are not in the project" if absent else "")
    if not review.mapped_patients:
        return "unknown", f"{tally}; {case.unstated('patient', 'patient of each sample')}"
    if stated and stated < size:
        return "unknown", f"{tally}, but the paper has {stated}: group the samples by patient"
    return "pass", tally


def _all_alike(case: Case, column: str, noun: str) -> Ruling:
    tally = case.tally(column)
    unstated = tally.pop("", 0)
    if len(tally) > 1:
        return "fail", f"{len(tally)} {noun}s: " + listed(
            f"{v} ({n})" for v, n in tally.most_common()
        )
    if not tally:
        return "unknown", case.unstated(column, noun)
    if unstated:
        return "unknown", f"the {noun} is not stated for {unstated}"
    return "pass", next(iter(tally))


def _treatment(case: Case) -> Ruling:
    result, drugs = _all_alike(case, "drugs", "treatment")
    rule = case.rules.protocol.treatment
    if result != "pass":
        return result, drugs
    if drugs == NO_DRUG:
        return "pass" if rule and rule.allow_untreated else "fail", "all were untreated"
    if not all(map(is_named_drug, drugs.split("+"))):
        return "unknown", f"{drugs}: the drugs are not all named, so they may differ"
    return "pass", f"all had {drugs}"


def _outcome(case: Case) -> Ruling:
    review, members, columns = case.review, case.roster.members, case.outcome_columns
    if not case.usable:
        return _no_usable_outcome(case)
    if case.endpoint in ("response", "rfs", "os") and case.endpoint not in case.rules.endpoints:
        wanted = " or ".join(case.rules.endpoints)
        return "unknown", f"the cohort's endpoint is {case.endpoint}; the protocol wants {wanted}"
    if missing := sum(endpoints.lacks(member, columns) for member in members):
        return "fail", f"{missing} of {len(members)} have no {case.endpoint}"
    evidence = f"{case.endpoint} for {len(members)}"
    if (events := endpoints.events(members, columns)) is not None:
        evidence += ", " + counted(events, "responder" if case.endpoint == "response" else "event")
    if len(columns) == 2 and not any(review.cells("response")):
        evidence += " (survival only)"
    least = case.rules.patients.min
    for other in case.rules.endpoints if len(members) < least else ():
        held = endpoint_columns(other, review.columns)
        known = sum(not endpoints.lacks(member, held) for member in case.arm)
        if other != case.endpoint and known >= least:
            evidence += f"; {other} is known for {known}"
    return "pass", evidence


def _no_usable_outcome(case: Case) -> Ruling:
    review = case.review
    tried = [case.endpoint] if case.endpoint else case.rules.endpoints
    if not case.arm:
        return "unknown", "there is no patient to judge"
    obstacles = [endpoints.obstacle(review, case.arm, endpoint) for endpoint in tried]
    telling = [obstacle for obstacle in obstacles if not obstacle.endswith("is not stated")]
    # Silence is unknown: the outcome may be in the paper. Only a curator can say that it is not.
    denied = all(
        any(_is_confirmed(review, column) for column in endpoint_columns(endpoint, review.columns))
        and not endpoints.open_columns(review, endpoint)
        for endpoint in tried
    )
    added = [endpoint for endpoint in tried if endpoint not in review.endpoints]
    silence = f"there is no column for {listed(added)}" if added else "no outcome is stated"
    return "fail" if denied else "unknown", "; ".join(telling) or silence


def _answer(question: Question, review: Review) -> Ruling:
    decision = review.decisions.get(Target(review.accession, "answer", question.name))
    if not (decision and isinstance(decision.action, Answer)):
        return "unknown", f"{question.ask} Not answered"
    yes = decision.action.yes
    return (
        "pass" if yes == question.passes_on else "fail",
        f"{question.ask} {'Yes' if yes else 'No'}",
    )
