"""Names and values that mention a thing without being it."""

import pytest

from tests.suggest.helpers import ASKS, NOTHING, read, study, suggested

CHOP = "cyclophosphamide+doxorubicin+prednisone+vincristine"


@pytest.mark.parametrize(
    ("name", "values", "kinds"),
    [
        ("tissue", ["cancer", "para-cancer"], ["tumour", "normal"]),
        ("tissue", ["tumor", "tissue distant from tumor"], ["tumour", "normal"]),
        ("tissue", ["tumor", "tumor infiltrating lymphocytes"], ["tumour", "other"]),
        ("tissue", ["tumor", "pre-neoplastic"], ["tumour", "other"]),
        ("tissue", ["tumor", "Normol"], ["tumour", ""]),
        ("tissue", ["primary tumor", "lymph node"], ["tumour", "tumour"]),
        ("tissue type", ["TP", "NT", "TM"], ["tumour", "normal", "tumour"]),
        ("group", ["C", "N"], ["tumour", "normal"]),
        ("is_tumor", ["TRUE", "FALSE"], ["tumour", "normal"]),
        ("normal", ["no", "yes"], ["tumour", "normal"]),
        ("malignant", ["yes", "no"], ["tumour", "other"]),
    ],
)
def test_samples_that_are_not_tumours(name, values, kinds):
    assert read("sample_type", {name: values}) == kinds


def test_the_reason_names_a_material_that_is_not_understood():
    assert "“Normol”" in suggested(study({"tissue": ["tumor", "Normol"]}), "sample_type").reason


def test_controls_of_an_unknown_kind_lower_the_confidence():
    fields = {"os (months)": ["3", "40", "7"]}
    assert suggested(study(fields), "sample_type").confidence == "high"
    fields["status"] = ["case", "control", "control"]
    assert suggested(study(fields), "sample_type").confidence == "medium"


@pytest.mark.parametrize(
    ("value", "drugs"),
    [
        ("CHOP without doxorubicin", "cyclophosphamide+prednisone+vincristine"),
        ("CHOP minus doxorubicin", "cyclophosphamide+prednisone+vincristine"),
        ("CHOP, no prior doxorubicin", CHOP),
        ("CHOP (refused)", "none"),
        ("CHOP planned, not given", "none"),
        ("CHOP placebo", "none"),
        ("CHOP untreated", "none"),
        ("CHOP (-)", "none"),
        ("w/o CHOP", "none"),
        ("non-CHOP", "unspecified"),
        ("other than CHOP", "unspecified"),
        ("CHOP?", ""),
    ],
)
def test_a_treatment_that_was_not_given_as_named(value, drugs):
    assert read("drugs", {"treatment": ["CHOP", value]}) == [CHOP, drugs]


def test_a_partial_pathological_response_is_not_a_complete_one():
    assert read("response", {"pathological response": ["complete", "partial"]}) == ["1", "0"]


@pytest.mark.parametrize("name", ["in vitro sensitivity", "ex vivo response", "LC50 prednisolone"])
def test_a_response_in_a_dish_is_not_the_patients(name):
    assert read("response", {name: ["sensitive", "resistant"]}) in (ASKS, NOTHING)


@pytest.mark.parametrize(
    ("column", "name", "values"),
    [
        ("age_years", "age", ["40s", "50s", "60s", "70s"]),
        ("age_years", "age", ["age >40", "age >60"]),
        ("age_years", "bone age", ["12", "14"]),
        ("sex", "sex of offspring", ["M", "F"]),
        ("grade", "budding grade", ["1", "3"]),
        ("stage", "ckd stage", ["1", "3"]),
        ("er_status", "er beta", ["pos", "neg"]),
        ("er_status", "er at relapse", ["pos", "neg"]),
    ],
)
def test_a_field_that_measures_something_else(column, name, values):
    assert read(column, {name: values}) == NOTHING


def test_an_open_band_is_no_age():
    ages = [str(age) for age in range(40, 50)]
    assert read("age_years", {"age": [*ages, ">89", "90+"]}) == [*ages, "", ""]


@pytest.mark.parametrize("values", [["LCC", "RCC"], ["colon tumor", "lung metastatic tumor"]])
def test_a_site_is_not_another_cancer(values):
    cells = read("cancer", {"tumor type": values}, title="Patients with colon cancer")
    assert cells == ["colorectal cancer"] * 2
