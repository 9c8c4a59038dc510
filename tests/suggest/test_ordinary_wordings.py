"""Wordings that are common in treated cohorts, with and without cancer."""

import pytest

from tests.suggest.helpers import ASKS, NOTHING, read


def of(disease):
    return {"title": f"Whole blood of patients with {disease}"}


@pytest.mark.parametrize(
    "name",
    [
        "pcr (breast and axilla)",
        "anti-pd-1 response",
        "response to crt",
        "response to 5-fu based chemotherapy",
        "objective response by recist v1.1",
        "steroid-free remission at week 52",
        "hbeag seroconversion",
    ],
)
def test_yes_is_a_response(name):
    assert read("response", {name: ["yes", "no"]}) == ["1", "0"]


def test_a_microbes_resistance_is_no_response():
    fields = {"drug sensitivity": ["sensitive", "resistant"], "age": [30, 40]}
    assert read("response", fields, **of("tuberculosis")) == ASKS
    assert read("response", fields, **of("epilepsy")) == ["1", "0"]


@pytest.mark.parametrize(
    ("first", "later", "when"),
    [
        ("C1D1 predose", "C2D1 predose", "on"),
        ("Day 1 predose", "Week 4 pre-dose", "on"),
        ("before first infusion", "before 4th infusion", "on"),
        ("pre-cycle 1", "pre-cycle 3", "on"),
        ("baseline", "Cycle 1 Day 15", "on"),
        ("baseline", "2 months after treatment initiation", "on"),
        ("Day -7", "Day 14", "on"),
        ("week 1 predose", "week 5 predose", "on"),
        ("baseline", "week 1 predose", ""),
        ("D-5", "D7", "on"),
        ("C1D1 (pre)", "C3D1 (pre)", "on"),
        ("pre-dose day 1", "pre-dose week 6", "on"),
        ("baseline", "7 days pre-infusion", "pre"),
        ("induction week 0", "maintenance week 0", "on"),
        ("baseline", "4 weeks off treatment", "post"),
        ("baseline", "2 weeks before treatment", "pre"),
        ("pre-treatment", "presurgery", ""),
        ("pre-surgery", "post-surgery", "post"),
    ],
)
def test_a_later_visit(first, later, when):
    assert read("timepoint", {"visit": [first, later]}) == ["pre", when]


@pytest.mark.parametrize(
    ("visits", "times"),
    [
        (["day 0", "day 1", "day 7"], ["pre", "on", "on"]),
        (["Day-0", "Day-3", "Day-7"], ["pre", "on", "on"]),
        (["baseline", "week 4", "follow-up week 12"], ["pre", "on", ""]),
    ],
)
def test_a_visit_is_read_beside_the_others(visits, times):
    assert read("timepoint", {"visit": visits}) == times


@pytest.mark.parametrize("name", ["Subject {} week {}", "P{}_W{}", "P{}_{}wk"])
def test_weeks_in_the_titles_of_a_trial(name):
    titles = [name.format(patient, week) for patient in (1, 2) for week in (0, 12)]
    design = "Patients were treated with vedolizumab."
    found = read("timepoint", {"title": titles}, design=design, **of("ulcerative colitis"))
    assert found == ["pre", "on"] * 2


@pytest.mark.parametrize(
    ("column", "disease", "name", "values"),
    [
        ("os_event", "a kidney transplant", "donor type", ["living", "deceased"]),
        ("rfs_event", "multiple sclerosis", "clinical status", ["relapse", "remission"]),
        ("rfs_event", "breast cancer", "recurrent disease at entry", ["yes", "no"]),
    ],
)
def test_a_state_at_sampling_is_no_outcome(column, disease, name, values):
    assert read(column, {name: values, "age": [30, 40]}, **of(disease)) in (ASKS, NOTHING)


@pytest.mark.parametrize(
    ("name", "drugs"),
    [
        ("adjuvant cytotoxic chemotherapy", ["unspecified", "none"]),
        ("perioperative chemotherapy", ["unspecified", "none"]),
        ("antihormonal therapy", ["class:endocrine therapy", "none"]),
        ("intensive chemotherapy", ["unspecified", ""]),
        ("platinum-based chemotherapy", ["class:platinum+unspecified", ""]),
    ],
)
def test_no_is_no_drug_unless_the_name_leaves_room_for_others(name, drugs):
    assert read("drugs", {name: ["yes", "no"]}) == drugs


@pytest.mark.parametrize(
    ("given", "drugs"),
    [
        ("azacitidine and the BCL-2 inhibitor venetoclax", "azacitidine+venetoclax"),
        ("cetuximab in association with irinotecan", "cetuximab+irinotecan"),
        ("infliximab on a background of stable methotrexate", "infliximab+methotrexate"),
        ("anti-PD-1 (nivolumab or pembrolizumab)", "class:anti-pd-1"),
        ("BRAF/MEK inhibitors", "class:braf inhibitor+class:mek inhibitor"),
        ("a platinum doublet", "class:platinum+unspecified"),
        ("tenofovir and emtricitabine", "emtricitabine+tenofovir"),
    ],
)
def test_one_regimen_in_a_sentence(given, drugs):
    design = f"Patients were treated with {given}."
    assert read("drugs", {"age": [50, 60]}, design=design) == [drugs] * 2


def test_treatment_naive_patients_are_a_group_unless_they_were_sampled_again():
    fields, about = {"treatment": ["treatment naive", "natalizumab"]}, of("multiple sclerosis")
    assert read("drugs", fields, **about) == ["none", "natalizumab"]
    design = "Patients were sampled before and after treatment."
    assert read("drugs", fields, design=design, **about) == ["natalizumab"] * 2


def test_the_bodys_interferon_is_no_drug():
    design = "We profiled the interferon response in blood from patients."
    assert read("drugs", {"age": [50, 60]}, design=design, **of("lupus")) == NOTHING


@pytest.mark.parametrize(
    ("disease", "name", "values", "types"),
    [
        ("HIV infection", "hiv status", ["positive", "negative"], ["other", "normal"]),
        ("HIV infection", "group", ["HIV+", "HIV-"], ["other", "normal"]),
        ("tuberculosis", "disease state", ["latent", "uninfected"], ["other", "normal"]),
        ("tuberculosis", "hiv status", ["positive", "negative"], ["other", "other"]),
        ("hepatitis B", "hbeag status", ["positive", "negative"], ["other", "other"]),
        ("a transplant", "group", ["rejection", "control"], ["other", "other"]),
        ("rheumatoid arthritis", "group", ["RA patient", "HD"], ASKS),
        ("rheumatoid arthritis", "group", ["RA", "OA control"], ["other", "other"]),
    ],
)
def test_who_is_healthy(disease, name, values, types):
    assert read("sample_type", {name: values, "tissue": ["blood"] * 2}, **of(disease)) == types


def test_a_leukaemias_sample_from_remission_is_no_tumour():
    fields = {"sample type": ["diagnosis", "remission", "relapse"]}
    found = read("sample_type", fields, title="Patients with acute myeloid leukemia")
    assert found == ["tumour", "other", "tumour"]
    fields = {"sample group": ["remission", "relapse"]}
    found = read("sample_type", fields, title="Patients with acute myeloid leukemia")
    assert found == ["tumour", "tumour"]


def test_deaths_from_the_disease_do_not_stand_in_for_a_status_that_is_not_understood():
    fields = {"os months": [10, 22, 35, 48], "cancer specific death": ["yes", "no"] * 2}
    assert read("os_event", fields) == ["1", "0"] * 2
    fields["death status"] = ["Confirmed"] * 3 + ["Not confirmed"]
    assert read("os_event", fields) == ASKS


def test_a_code_that_may_mean_normal_tissue_is_asked_about():
    assert read("sample_type", {"tissue": ["TNBC", "NT"]}) == ["tumour", ""]
    assert read("sample_type", {"tissue": ["BC", "NT"]}) == ASKS
