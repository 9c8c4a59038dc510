"""A cohort's verdict on each of the protocol's criteria."""

from collections import Counter
from dataclasses import dataclass

from curator.model.cohort import Basis, Cohort, Members, Result, Verdict, Waiver, drugs_in_words
from curator.model.columns import (
    ARCHIVE_COLUMNS,
    NO_DRUG,
    STANDARD_ENDPOINTS,
    UNSPECIFIED,
    endpoint_columns,
    is_named_drug,
)
from curator.model.curation.decision import Answer, Target
from curator.model.platforms import chip_name
from curator.model.protocol import Question
from curator.model.review import Review
from curator.model.text import counted, listed
from curator.qualify import endpoints
from curator.qualify.criteria import Ruling, own_criterion, worst
from curator.qualify.patients import Roster, timepoint_matters
from curator.qualify.response import ruled_labels
from curator.qualify.rules import Rules
from curator.qualify.waivers import shortfall, waiver_for

_IF_FAILED = "Exclude the study, or waive this criterion with a reason."
_IF_UNNAMED = (
    "Set drugs to the drugs that the paper names. If it names none, waive this criterion "
    "with a reason."
)
_IF_ABSENT = "Fetch the missing samples with `curator add`."


@dataclass(frozen=True)
class Case:
    """A cohort as it comes up for judging."""

    review: Review
    rules: Rules
    cohort: Cohort
    endpoint: str
    outcome_columns: tuple[str, ...]
    usable: bool  # whether the endpoint is
    arm: Members  # before anyone is left out for their outcome or for another cohort
    roster: Roster
    unsettled: list[str]  # overlaps that took patients away, and that no curator has confirmed
    spare: int  # the patients that other cohorts will give back once this one is confirmed

    def tally(self, column: str) -> Counter[str]:
        """Count a column's values among the members, or among the samples if there is no member."""
        members = self.roster.members or self.arm
        return Counter(members.cells(column) or self.review.cells(column))

    def unstated(self, column: str, noun: str) -> Ruling:
        """The ruling on a column that has no value."""
        found = self.review.columns.get(column)
        if found and found.state == "conflict":
            return Ruling("unknown", f"curators disagree on the {noun}", "Settle the conflict.")
        if found and found.state == "question" and found.suggestion:
            asked = f"open question: {found.suggestion.reason}"
            return Ruling("unknown", asked, f"Answer the question on {column}.")
        advice = f"Set {column} from a field or from the paper."
        return Ruling("unknown", f"the {noun} is not stated", advice)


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
        ("outcome", _outcome, _outcome_reads(case)),
    ):
        if getattr(protocol, name):
            rulings.append((name, rule(case), reads))
    outcome = case.outcome_columns if case.usable else ()
    for criterion in protocol.criteria:
        ruling, reads = own_criterion(criterion, case.rules, review, case.roster.members, outcome)
        rulings.append((criterion.name, ruling, reads))
    rulings += [(question.name, _answer(question, review), []) for question in protocol.questions]

    verdicts = []
    for name, (result, evidence, advice), reads in rulings:
        firm = all(_is_confirmed(review, column) for column in reads)
        firm = firm and not (name == "patients" and case.unsettled)
        waived = review.decisions.get(Target.of_waiver(review.accession, name, case.cohort.id))
        waiver = _exception(case) if name == "drugs" and result != "pass" else None
        if waived and result != "pass" and not waiver:
            now = shortfall(review, case.rules, name, result, case.roster.members, case.endpoint)
            waiver = waiver_for(now, waived)
            evidence += "" if waiver else "; a waiver lapsed when this changed"
        basis: Basis = "confirmed" if firm else "suggested"
        advice = "" if waiver else advice or (_IF_FAILED if result == "fail" else "")
        verdicts.append(Verdict(case.cohort.id, name, result, basis, evidence, waiver, advice))
    read = dict.fromkeys([*selecting, *(c for _, _, reads in rulings for c in reads), *outcome])
    needed = [column for column in read if column in review.columns or column == "patient"]
    awaiting = [column for column in needed if not _is_confirmed(review, column)]
    if not review.mapped_patients and "patient" not in awaiting:
        awaiting.insert(0, "patient")  # no waiver can make rows of patients who are not told apart
    return verdicts, awaiting + case.unsettled + (["conflicts"] if review.conflicts else [])


def _is_confirmed(review: Review, column: str) -> bool:
    found = review.columns.get(column)
    return found.confirmed if found else column in ARCHIVE_COLUMNS


def _selecting_columns(case: Case) -> list[str]:
    """The columns that decide who is in the cohort."""
    rule = case.rules.patients
    read = {
        "patient": True,
        "sample_type": bool(rule.sample_types),
        **dict.fromkeys(_alike_in(case), True),
        "timepoint": timepoint_matters(case.review, case.rules),
    }
    outcome = case.outcome_columns if case.usable and case.rules.protocol.outcome else ()
    return [*(column for column, reads in read.items() if reads), *case.cohort.where, *outcome]


def _alike_in(case: Case) -> list[str]:
    """The columns in which the patients must have one value.

    Tumours with one diagnosis are one disease and one material. So where the disease or the tissue
    is not stated at all, the verdict rests on the sample type and that diagnosis instead.
    """
    asked = case.rules.patients.alike_in
    silent = [c for c in asked if c != "cancer" and _is_silent(case, c)]
    if silent and set(case.tally("sample_type")) == {"tumour"}:
        for diagnosis in ("disease", "cancer"):
            if len(tally := case.tally(diagnosis)) == 1 and "" not in tally:
                stated = [column for column in asked if column not in silent]
                return list(dict.fromkeys([*stated, "sample_type", diagnosis]))
    return asked


def _is_silent(case: Case, column: str) -> bool:
    """Whether no patient has a value in the column, and nothing about it waits to be settled."""
    found = case.review.columns.get(column)
    is_open = found and found.state in ("question", "conflict", "stale")
    return not is_open and not any(case.tally(column))


def _outcome_reads(case: Case) -> list[str]:
    """The columns that the verdict on outcome rests on, with `os_kind` if it says dss."""
    columns = list(case.outcome_columns or case.rules.endpoints[:1])
    return [*columns, "os_kind"] if _is_disease_specific(case) else columns


def _is_disease_specific(case: Case) -> bool:
    return case.endpoint == "os" and "dss" in case.tally("os_kind")


def _platform(case: Case) -> Ruling:
    study, allowed = case.review.study, case.rules.platforms
    used = sorted(set(case.tally("platform")) - {""})
    if not (case.roster.members or case.arm):  # nobody is left, which other criteria explain
        used = case.cohort.where.get("platform") or [p for p in used if p in allowed] or used
    elsewhere = [p for p in study.platforms if p in allowed and p not in study.cells("platform")]
    if not (used or study.platforms):
        return Ruling("unknown", "the platform is not stated", _IF_ABSENT)
    if not used and elsewhere and len(elsewhere) == len(study.platforms):
        used = elsewhere
    if used and allowed.issuperset(used):
        return Ruling("pass", _chips(used))
    if elsewhere and "platform" not in case.cohort.where:
        absent = f"the samples on {_chips(elsewhere)} are not in the project"
        return Ruling("unknown", absent, _IF_ABSENT)
    others = [platform for platform in used or study.platforms if platform not in allowed]
    return Ruling("fail", f"{_chips(others)}: not eligible")


def _chips(platforms: list[str]) -> str:
    names = {platform: chip_name(platform) for platform in platforms}
    return listed(p if name in ("", p) else f"{p} ({name})" for p, name in names.items())


def _drugs(case: Case) -> Ruling:
    """The GI50 ruling. It names a protocol's exceptions only if no other drug falls short."""
    others, excepted = _by_drug(case)
    ruling = worst([*others, _later_drugs(case)])
    return worst([ruling, *excepted.values()]) if ruling.result == "pass" else ruling


def _exception(case: Case) -> Waiver | None:
    """The protocol's own waiver, if only drugs that it makes exceptions of fall short."""
    others, excepted = _by_drug(case)
    if not case.rules.protocol.drugs or worst([*others, _later_drugs(case)]).result != "pass":
        return None
    reasons = (f"{drug}: {case.rules.exception_for(drug)}" for drug in excepted)
    return Waiver("; ".join(reasons), "the protocol")


def _by_drug(case: Case) -> tuple[list[Ruling], dict[str, Ruling]]:
    """The ruling on each drug given. Those on the drugs that need their exception stand apart."""
    given = sorted({drug for cell in case.tally("drugs") for drug in cell.split("+")}) or [""]
    rulings = {drug: _drug(case, drug) for drug in given}
    excepted = {
        d: r for d, r in rulings.items() if r.result != "pass" and case.rules.exception_for(d)
    }
    return [ruling for drug, ruling in rulings.items() if drug not in excepted], excepted


def _later_drugs(case: Case) -> Ruling:
    """Unknown if drugs were given after the response but perhaps before a survival endpoint."""
    is_timed = len(case.outcome_columns) == 2 and any(case.review.cells("response"))
    given = map(case.roster.members.cells, ("drugs", "other_therapy") if is_timed else ())
    treated = Counter((drugs, therapy) for drugs, therapy in zip(*given, strict=True) if therapy)
    later: Counter[str] = Counter()
    for (drugs, therapy), patients in treated.items():
        named = {d for found in case.rules.drug_names().mentions(therapy) for d in found.drugs}
        later.update(dict.fromkeys(sorted(named - set(drugs.split("+"))), patients))
    if not later:
        return Ruling("pass", "")
    told = listed(f"{drugs_in_words(drug)} ({n})" for drug, n in later.items())
    advice = f"Add what came before {case.endpoint} to drugs, or waive this criterion."
    return Ruling("unknown", f"after the response was judged, patients had {told}", advice)


def _drug(case: Case, drug: str) -> Ruling:
    if not drug:
        return case.unstated("drugs", "treatment")
    if drug == NO_DRUG:
        return Ruling("fail", "no drug was given")
    if not is_named_drug(drug):
        unnamed = f"the patients had {drugs_in_words(drug)}, and the study does not say which"
        return Ruling("unknown", unnamed, _IF_UNNAMED)
    advice = "Waive this criterion, or list the drug under `exceptions` in the protocol."
    return worst(
        [
            Ruling(
                v.result,
                v.reason if v.drug in v.reason.lower() else f"{v.drug}: {v.reason}",
                "" if v.result == "pass" else advice,
            )
            for v in case.rules.check_drug(drug)
        ]
    )


def sample_type_ruling(review: Review, rules: Rules) -> tuple[Result, str]:
    """Whether the study has any sample of the wanted type, and the evidence."""
    result, evidence, _ = _sample_type(review, rules)
    # A failure that the verdict on patients does not share was one that a rival reading passes.
    is_failed = any((v.criterion, v.result) == ("patients", "fail") for v in review.best.verdicts)
    return "unknown" if result == "fail" and not is_failed else result, evidence


def _sample_type(review: Review, rules: Rules) -> Ruling:
    wanted, found = rules.patients.sample_types, set(review.cells("sample_type")) or {""}
    if not wanted or not found.isdisjoint(wanted):
        return Ruling("pass", "")
    if "" in found:
        return Ruling("unknown", "the sample type is not stated", "Set sample_type.")
    return Ruling("fail", f"no {' or '.join(wanted)} samples, only {' and '.join(sorted(found))}")


def _patients(case: Case) -> Ruling:
    review = case.review
    of_type = _sample_type(review, case.rules)
    if of_type.result == "fail":
        return of_type
    rulings = [_size(case), of_type]
    if not review.study.samples:
        return rulings[0]
    if timepoint_matters(review, case.rules) and not any(review.cells("timepoint")):
        rulings.append(case.unstated("timepoint", "time of sampling"))
    if case.roster.members:
        rulings += [_all_alike(case, column, column) for column in _alike_in(case)]
    return worst(rulings, keep_first=True)


def _size(case: Case) -> Ruling:
    review, least = case.review, case.rules.patients.min
    study, size, stated = review.study, len(case.roster.members), review.stated_patients
    if stated and stated < least:
        return Ruling("fail", f"the paper has {counted(stated, 'patient')}; {least} are needed")
    absent = max(study.about.sample_count - len(study.samples), 0)
    if not study.samples:
        evidence = f"{counted(absent, 'sample') if absent else 'the samples'}, not in the project"
        is_small = 0 < absent < least
        return Ruling("fail", evidence) if is_small else Ruling("unknown", evidence, _IF_ABSENT)
    reasons = Counter(left.why for left in case.roster.left_out).most_common()
    tally = counted(size, "patient" if review.mapped_patients else "sample")
    tally += f" (left out: {listed((f'{n} × {why}' for why, n in reasons), 3)})" if reasons else ""
    if size < least <= size + case.spare:
        advice = f"Confirm this cohort, and it gets {case.spare} patients whom the other can spare."
        return Ruling("unknown", tally, advice)
    if size < least:
        # Those whom an unconfirmed column does not place may yet belong to the cohort.
        unconfirmed = {column.name for column in review.columns.values() if not column.confirmed}
        unplaced = {
            why.columns[0]: n
            for why, n in reasons
            if why.code == "not_stated" and why.columns[0] in unconfirmed
        }
        if size + absent + sum(unplaced.values()) < least:
            return Ruling("fail", f"{tally}; {least} patients are needed")
        if absent:
            tally += f"; {absent} samples are not in the project"
            return Ruling("unknown", tally, _IF_ABSENT)
        return Ruling("unknown", tally, f"Fill in or confirm {listed(unplaced)}.")
    if not review.mapped_patients:
        unknown = case.unstated("patient", "patient of each sample")
        return unknown._replace(evidence=f"{tally}; {unknown.evidence}")
    if stated and stated < size:
        advice = "Group the samples by patient."
        return Ruling("unknown", f"{tally}, but the paper has {stated}", advice)
    return Ruling("pass", tally)


def _all_alike(case: Case, column: str, noun: str) -> Ruling:
    """Whether the patients have one value in a column. A pass has that value as its evidence."""
    tally = case.tally(column)
    unstated = tally.pop("", 0)
    if len(tally) > 1:
        kinds = listed(f"{value} ({n})" for value, n in tally.most_common())
        advice = f"Make a cohort for each {noun}, or waive this criterion to pool them."
        return Ruling("fail", f"{len(tally)} {noun}s: {kinds}", advice)
    if not tally:
        return case.unstated(column, noun)
    if unstated:
        advice = f"Fill in {column}, or select the patients who have it."
        return Ruling("unknown", f"the {noun} is not stated for {unstated}", advice)
    return Ruling("pass", next(iter(tally)))


def _treatment(case: Case) -> Ruling:
    alike, rule = _all_alike(case, "drugs", "treatment"), case.rules.protocol.treatment
    if alike.result != "pass" or not rule:
        return alike
    if (drugs := alike.evidence) == NO_DRUG:
        return Ruling("pass" if rule.allow_untreated else "fail", "all were untreated")
    unnamed = [drug for drug in drugs.split("+") if not is_named_drug(drug)]
    if UNSPECIFIED in unnamed or (unnamed and not rule.allow_classes):
        evidence = f"all had {drugs_in_words(drugs)}, but the drugs themselves may differ"
        return Ruling("unknown", evidence, _IF_UNNAMED)
    return worst([Ruling("pass", f"all had {drugs_in_words(drugs)}"), _later_drugs(case)])


def _outcome(case: Case) -> Ruling:
    review, members, columns = case.review, case.roster.members, case.outcome_columns
    endpoint, wanted = case.endpoint, case.rules.endpoints
    if not case.usable:
        return _no_usable_outcome(case)
    if endpoint in STANDARD_ENDPOINTS and endpoint not in wanted:
        evidence = f"the cohort's endpoint is {endpoint}; the protocol wants {' or '.join(wanted)}"
        return Ruling("unknown", evidence, "Give the cohort one of the protocol's endpoints.")
    if missing := len(members) - endpoints.known_for(review, members, endpoint):
        advice = "Leave those patients out, or waive this criterion with a reason."
        return Ruling("fail", f"{missing} of {len(members)} have no {endpoint}", advice)
    if endpoint == "response" and (odd := _against_protocol(case)):
        advice = "Clear response and accept it as the protocol counts it, or waive this criterion."
        return Ruling("unknown", f"the protocol counts {odd} otherwise than response does", advice)
    if _is_disease_specific(case) and len(case.tally("os_kind")) > 1:
        mixed = "survival is disease-specific for some patients only"
        return Ruling("unknown", mixed, "Select the patients by os_kind.")
    kind = "disease-specific survival" if _is_disease_specific(case) else endpoint
    evidence = f"{kind} for {len(members)}"
    if (events := endpoints.events(members, columns)) is not None:
        evidence += ", " + counted(events, "responder" if endpoint == "response" else "event")
    if len(columns) == 2 and not any(review.cells("response")):
        evidence += " (survival only)"
    least = case.rules.patients.min
    for other in wanted if len(members) < least else ():
        if other != endpoint and (known := endpoints.known_for(review, case.arm, other)) >= least:
            evidence += f"; {other} is known for {known}"
    return Ruling("pass", evidence)


def _against_protocol(case: Case) -> str:
    """The labels of the patients whose response is not what the protocol's table makes of them."""
    ruled = ruled_labels(case.review, case.rules)
    pairs = zip(*map(case.roster.members.cells, ("response_label", "response")), strict=True)
    return listed(sorted({label for label, bit in pairs if bit and ruled.get(label, bit) != bit}))


def _no_usable_outcome(case: Case) -> Ruling:
    review = case.review
    tried = [case.endpoint] if case.endpoint else case.rules.endpoints
    if not case.arm:
        return Ruling("unknown", "there is no patient to judge")
    obstacles = [endpoints.obstacle(review, case.arm, endpoint) for endpoint in tried]
    telling = [obstacle for obstacle in obstacles if obstacle and obstacle.code != "no_outcome"]
    added = [endpoint for endpoint in tried if endpoint not in review.endpoints]
    silence = f"there is no column for {listed(added)}" if added else "no outcome is stated"
    evidence = "; ".join(map(str, telling)) or silence
    if asked := [obstacle.columns[0] for obstacle in telling if obstacle.code == "open_question"]:
        if review.columns[asked[0]].state == "conflict":
            return case.unstated(asked[0], "outcome")
        return Ruling("unknown", evidence, f"Answer the question on {listed(asked)}.")
    # Silence is unknown: the outcome may be in the paper. Only a curator can say that it is not.
    if all(
        any(_is_confirmed(review, column) for column in endpoint_columns(endpoint, review.columns))
        for endpoint in tried
    ):
        return Ruling("fail", evidence)
    advice = "Set the outcome from a field, or attach the paper's clinical table."
    return Ruling("unknown", evidence, advice)


def _answer(question: Question, review: Review) -> Ruling:
    decision = review.decisions.get(Target(review.accession, "answer", question.name))
    if not (decision and isinstance(decision.action, Answer)):
        return Ruling("unknown", f"{question.ask} Not answered", "Answer it with yes or no.")
    yes = decision.action.yes
    evidence = f"{question.ask} {'Yes' if yes else 'No'}"
    return Ruling("pass" if yes == question.passes_on else "fail", evidence)
