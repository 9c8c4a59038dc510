"""The five criteria, and the clinical rules about cohorts."""

from collections import Counter

import pytest

from curator.model.curation.suggestion import Option, Suggestion
from curator.model.errors import CuratorError
from curator.model.mapping import Constant, FromField
from curator.project.reviewing import rules_of
from curator.project.storage import store_parts
from curator.project.viewing import study_cells
from curator.qualify.columns import resolve
from curator.qualify.judging import alone, among
from tests.curated import curate, evidence, results, store, use
from tests.made_up import part


def reasons(judged):
    return Counter(left.reason for left in judged.left_out)


def test_a_confirmed_cohort_that_meets_all_five_qualifies(project):
    best = curate(project, response=["1"] * 16 + ["0"] * 98 + ["NA"] * 6).best
    assert (len(best.members), best.events, best.qualified) == (114, 16, True)
    assert reasons(best) == {"no outcome: response is not stated": 6}
    assert {(v.result, v.basis) for v in best.verdicts} == {("pass", "confirmed")}
    assert project.funnel().qualified == ["GSE1"]


def test_passing_is_not_qualifying_until_the_cohort_is_confirmed(project):
    best = curate(project, cohort=False).best
    assert best.passes and best.awaiting == ["cohort"]
    assert project.funnel().qualified == []


def test_suggested_values_give_suggested_verdicts(project):
    store_parts(
        project, [part(fields={"tissue": "breast tumor", "chemotherapy": "epirubicin"}, size=120)]
    )
    verdicts = {v.criterion: (v.result, v.basis) for v in project.review("GSE1").best.verdicts}
    assert verdicts["drugs"] == ("pass", "suggested")
    assert verdicts["platform"] == ("pass", "confirmed")


@pytest.mark.parametrize(
    ("drugs", "on_drugs", "on_treatment"),
    [
        ("none", "fail", "fail"),
        (None, "unknown", "unknown"),
        ("class:taxane", "unknown", "unknown"),
        ("epirubicin+unspecified", "unknown", "unknown"),
        ("class:taxane+tamoxifen", "fail", "unknown"),
        ("epirubicin+tamoxifen", "fail", "pass"),
        ("epirubicin+trastuzumab", "unknown", "pass"),
    ],
)
def test_treatments(project, drugs, on_drugs, on_treatment):
    found = results(curate(project, drugs=drugs).best)
    assert (found["drugs"], found["treatment"]) == (on_drugs, on_treatment)


def test_patients_are_counted_not_arrays(project):
    patients = [f"P{i // 2}" for i in range(150)]
    review = curate(project, size=150, patient=patients, response="1")
    assert (review.patients, results(review.best)["patients"]) == (75, "fail")


@pytest.mark.parametrize(("size", "result"), [(99, "fail"), (100, "pass")])
def test_the_size_limit_is_inclusive(project, size, result):
    assert results(curate(project, size=size).best)["patients"] == result


def test_samples_that_are_not_held_leave_the_size_unknown(project):
    best = curate(project, size=43, about={"sample_count": 488}).best
    assert results(best)["patients"] == "unknown"


def test_each_arm_is_a_candidate_and_pooling_them_fails(project):
    review = curate(project, size=180, drugs=["cisplatin"] * 110 + ["etoposide"] * 70, cohort=False)
    assert [(c.shared_value("drugs"), len(c.members)) for c in review.cohorts] == [
        ("cisplatin", 110),
        ("etoposide", 70),
    ]
    pooled = project.define_cohort("GSE1")
    assert results(pooled)["treatment"] == "fail"
    project.waive("GSE1", "treatment", "the authors pooled the arms")
    waived = next(v for v in project.review("GSE1").best.verdicts if v.waiver)
    assert (waived.result, waived.waiver.reason) == ("fail", "the authors pooled the arms")
    assert project.funnel().qualified == ["GSE1"]


def test_a_waiver_needs_a_reason_and_something_to_waive(project):
    curate(project, size=90)
    with pytest.raises(CuratorError, match="reason"):
        project.waive("GSE1", "patients", " ")
    with pytest.raises(CuratorError, match="nothing to waive"):
        project.waive("GSE1", "drugs", "why not")


def test_the_endpoint_is_response_else_relapse_else_survival(project):
    timed = {"rfs_days": "400", "rfs_event": ["1", "0"] * 60, "os_days": "500", "os_event": "0"}
    assert curate(project, **timed).best.endpoint == "response"
    relapse = curate(project, "GSE2", first=1000, response=None, **timed).best
    assert (relapse.endpoint, relapse.events) == ("rfs", 60)
    assert "survival only" in evidence(relapse, "outcome")
    assert project.define_cohort("GSE2", endpoint="os").endpoint == "os"


def test_survival_needs_both_a_time_and_a_status(project):
    best = curate(project, response=None, os_days="400").best
    assert results(best)["outcome"] == "unknown"
    assert "both a time and a status" in evidence(best, "outcome")


def test_times_for_events_alone_are_unusable(project):
    best = curate(
        project, size=240, response=None, rfs_days=["300", ""] * 120, rfs_event=["1", "0"] * 120
    ).best
    assert not best.passes
    assert "events alone" in evidence(best, "outcome")


def test_a_negative_time_is_no_outcome(project):
    best = curate(project, response=None, os_days=["-5"] + ["90"] * 119, os_event="1").best
    assert reasons(best) == {"os_days is negative": 1}


def test_an_outcome_fails_only_when_a_curator_says_there_is_none(project):
    assert results(curate(project, response=None).best)["outcome"] == "unknown"
    for column in ("response", "rfs_event", "os_event"):
        project.set("GSE1", column, "", "not in the paper either")
    assert results(project.review("GSE1").best)["outcome"] == "fail"


def test_keeping_patients_with_no_outcome_fails_the_criterion(project):
    curate(project, response=["1"] * 114 + [""] * 6)
    kept = project.define_cohort("GSE1", keep_missing=True)
    assert (len(kept.members), evidence(kept, "outcome")) == (120, "6 of 120 have no response")


def test_a_patients_sample_is_the_original_primary_tumour_before_treatment(project):
    best = curate(
        project,
        size=7,
        patient=["A"] * 5 + ["B", "C"],
        sample_type=["normal"] + ["tumour"] * 5 + ["normal"],
        timepoint=["pre", "post", "pre", "pre", "pre", "on", "pre"],
        response="1",
        fields={"title": ["n", "later", "metastasis", "primary rep2", "primary", "b", "c"]},
    ).best
    assert [(m.patient, m.sample) for m in best.members] == [("A", "GSM5")]
    assert reasons(best) == {"timepoint is on": 1, "sample_type is normal": 1}


def test_a_patients_other_chip_lends_what_the_eligible_one_lacks(project):
    patients = [f"P{i}" for i in range(3)]
    store_parts(
        project,
        [
            part(fields={"who": patients}, platform="GPL96"),
            part(fields={"who": patients, "given": "cisplatin"}, platform="GPL97", first=11),
        ],
    )
    project.set("GSE1", "patient", FromField("who"))
    project.set("GSE1", "drugs", FromField("given"))
    member = project.review("GSE1").best.members[0]
    assert (member.sample, member.values["drugs"], member.lent["drugs"]) == (
        "GSM1",
        "cisplatin",
        "GSM11",
    )


def test_a_patient_whose_samples_disagree_on_the_outcome_is_left_out(project):
    best = curate(project, size=3, patient=["A", "A", "B"], response=["1", "0", "1"]).best
    assert reasons(best) == {"samples disagree on response": 1}


def test_a_study_with_no_eligible_patient_is_not_failed_for_its_second_chip(project):
    store_parts(project, [part(platform="GPL96"), part(platform="GPL97", first=11)])
    project.set("GSE1", "sample_type", "normal")
    review = project.review("GSE1")
    assert (results(review.best)["platform"], review.obstacle.name) == ("pass", "sample_type")


@pytest.mark.parametrize(("platform", "result"), [("A-AFFY-44", "pass"), ("GPL10558", "fail")])
def test_platforms_of_both_archives(project, platform, result):
    best = curate(project, platform=platform).best
    assert (results(best)["platform"], len(best.members)) == (result, 120)


def test_cell_lines_fail_at_their_own_step(project):
    review = curate(project, sample_type="cell_line")
    assert (review.stop.name, review.stop.result) == ("sample_type", "fail")


@pytest.mark.parametrize(("stated", "result"), [(60, "fail"), (110, "unknown"), (149, "pass")])
def test_a_count_from_the_paper(project, stated, result):
    curate(project)
    project.state_patients("GSE1", stated, "Table 1")
    review = project.review("GSE1")
    assert (review.patients, results(review.best)["patients"]) == (stated, result)


def test_two_cohorts_of_one_study_never_share_a_patient(project):
    curate(project, size=220, sex=["female"] * 110 + ["male"] * 110)
    project.define_cohort("GSE1", {"sex": ["female"]})
    samples = [m.sample for c in project.review("GSE1").qualified_cohorts for m in c.members]
    assert len(samples) == len(set(samples)) == 220


def test_changed_values_make_a_decision_stale_until_it_is_confirmed_again(project):
    curate(project)
    store(project, response=["1", "0"] * 60)
    review = project.review("GSE1")
    assert (review.state, review.best.awaiting) == ("stale", ["response"])
    assert set(study_cells(project, "GSE1")["response"]) == {""}
    assert [finding.check for finding in project.audit("GSE1")] == ["stale"]
    project.accept("GSE1", "response")
    assert project.funnel().qualified == ["GSE1"]


def test_a_new_summary_or_field_leaves_decisions_standing(project):
    curate(project)
    store(project, about={"summary": "Revised."}, fields={"new": "x"})
    assert project.funnel().qualified == ["GSE1"]


def test_a_time_point_whose_field_is_gone_holds_the_cohort_back(project):
    curate(project, size=160, timepoint=["pre"] * 120 + ["post"] * 40)
    store(project, size=160)
    assert project.review("GSE1").best.awaiting == ["timepoint"]
    assert "no field" in project.accept("GSE1", "timepoint").skipped["timepoint"]


def test_a_later_biopsy_lends_the_outcome_but_not_its_grade(project):
    columns = {"timepoint": ["pre", "post"], "grade": ["", "3"], "response": ["", "1"]}
    (member,) = curate(project, size=2, patient="A", **columns).best.members
    assert (member.values["response"], "grade" in member.values) == ("1", False)


def test_a_waiver_lapses_when_the_shortfall_grows_or_changes(project):
    curate(project, size=98, drugs="tamoxifen")
    project.waive("GSE1", "patients", "two short")
    project.waive("GSE1", "drugs", "a control")
    assert project.funnel().qualified == ["GSE1"]
    project.override("GSE1", "response", {"GSM1": ""})
    assert "lapsed" in evidence(project.review("GSE1").best, "patients")
    project.undo()
    project.set("GSE1", "drugs", "cyclophosphamide")
    assert "lapsed" in evidence(project.review("GSE1").best, "drugs")
    assert project.funnel().qualified == []


@pytest.mark.parametrize(
    "words",
    [
        ["--endpoint", "os_days"],
        ["--endpoint", "age_years"],
        ["-w", "drugs=cisplatin"],
        ["-w", "nope=1"],
    ],
)
def test_a_cohort_that_makes_no_sense_is_refused(project, cli, words):
    curate(project, cohort=False, os_days="100", age_years="50")
    cli("cohort", "GSE1", *words, status=1)
    assert not project.review("GSE1").best.confirmed


def test_an_endpoint_that_the_protocol_does_not_want_is_no_pass(project):
    curate(project)
    use(project, '[outcome]\nendpoints = ["os"]')
    assert results(project.review("GSE1").best) == {"outcome": "unknown"}


def test_a_cohort_that_a_correction_emptied_is_not_the_best(project):
    curate(project, size=240, drugs=["epirubicin"] * 130 + ["cisplatin"] * 110)
    arms = {"epirubicin": "doxorubicin", "cisplatin": "cisplatin"}
    project.set("GSE1", "drugs", FromField("x2", values=arms))
    best = project.review("GSE1").best
    assert (len(best.members), best.shared_value("drugs")) == (130, "doxorubicin")


def test_a_correction_that_empties_the_only_cohort_offers_a_new_one(project, cli):
    curate(project, size=240, drugs=["class:taxane"] * 130 + ["cisplatin"] * 110)
    assert "No patient fits" in cli("set", "GSE1", "drugs", "epirubicin").stdout
    best = project.review("GSE1").best
    assert (len(best.members), best.awaiting) == (240, ["cohort"])
    project.accept("GSE1", "cohort")
    assert [(c.id, c.qualified) for c in project.review("GSE1").cohorts] == [("GSE1", True)]


@pytest.mark.parametrize(
    ("arms", "best"),
    [
        ({"": 200, "tamoxifen": 110}, "tamoxifen"),
        ({"none": 200, "tamoxifen": 110}, "tamoxifen"),
        ({"class:taxane": 110, "tamoxifen": 200}, "class:taxane"),
        ({"": 200, "epirubicin": 3}, ""),
        ({"none": 60, "epirubicin": 3}, "none"),
    ],
)
def test_which_arm_stands_for_the_study(project, arms, best):
    drugs = [drug for drug, size in arms.items() for _ in range(size)]
    review = curate(project, size=len(drugs), drugs=drugs, cohort=False)
    assert review.best.shared_value("drugs") == best


def test_the_arms_that_pass_are_confirmed_together(project, cli):
    drugs = ["cisplatin"] * 110 + ["etoposide"] * 100 + ["tamoxifen"] * 120
    curate(project, size=330, drugs=drugs, cohort=False)
    cli("accept", "GSE1", "cohorts")
    names = [cohort.name for cohort in project.review("GSE1").qualified_cohorts]
    assert names == ["GSE1 (cisplatin)", "GSE1 (etoposide)"]
    cli("accept", "GSE1", "cohorts", status=1)


def test_a_class_of_drugs_says_what_to_do(project, cli):
    best = curate(project, drugs="class:anthracycline").best
    advice = {verdict.criterion: verdict.advice for verdict in best.verdicts if verdict.advice}
    assert set(advice) == {"drugs", "treatment"} and "waive" in advice["drugs"]
    assert advice["drugs"] in cli("show", "GSE1").stdout


def test_the_endpoint_is_the_first_that_enough_patients_have(project):
    sparse = {"response": ["1", "0"] * 20 + [""] * 80, "os_days": "90", "os_event": "1"}
    best = curate(project, cohort=False, **sparse).best
    assert (best.endpoint, len(best.members), best.passes) == ("os", 120, True)
    assert project.define_cohort("GSE1").cohort.endpoint == "os"
    assert len(project.define_cohort("GSE1", endpoint="response").members) == 40


@pytest.mark.parametrize(("tumours", "result"), [(110, "unknown"), (60, "fail")])
def test_a_suggestion_fails_no_study_while_a_rival_would_pass(project, tumours, result):
    kinds = ["tumour"] * tumours + ["normal"] * (120 - tumours)
    study = curate(project, sample_type=None, fields={"kind": kinds}, cohort=False)
    rival = Option("as the field has it", FromField("kind"))
    suggested = Suggestion("sample_type", Constant("cell_line"), "medium", "", options=[rival])
    rules = rules_of(project)
    review = among(alone(resolve(study.study, [suggested], study.log), rules), lambda _: [], rules)
    assert (results(review.best)["patients"], review.stop.result) == (result, result)


def test_drugs_given_after_the_response_bear_on_a_survival_endpoint(project):
    later = ["paclitaxel", "radiation", "epirubicin"] * 40
    assert curate(project, other_therapy=later, rfs_days="400", rfs_event="1").best.qualified
    timed = project.define_cohort("GSE1", endpoint="rfs")
    assert (results(timed)["drugs"], results(timed)["treatment"]) == ("unknown", "unknown")
    assert evidence(timed, "treatment").endswith("had paclitaxel (40)")


def test_disease_specific_survival_is_named_and_not_mixed(project):
    curate(project, response=None, os_days="400", os_event="1", os_kind="dss")
    assert "disease-specific" in evidence(project.review("GSE1").best, "outcome")
    project.override("GSE1", "os_kind", {"GSM1": "os"})
    assert results(project.review("GSE1").best)["outcome"] == "unknown"
