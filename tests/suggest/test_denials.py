"""Values that name a tumour or a drug in order to say that this is not one."""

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
    fields = {"os (months)": ["3", "40"]}
    assert suggested(study(fields), "sample_type").confidence == "high"
    fields["status"] = ["case", "control"]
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
