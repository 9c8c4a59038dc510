import pytest

from curator.model.study import Field
from tests.suggest.helpers import ASKS, NOTHING, read, study, suggested


@pytest.mark.parametrize(
    ("name", "responded", "failed"),
    [
        ("pathologic response", ["pCR"], ["RD", "non-pCR", "no pCR", "npCR", "pPR"]),
        ("pcr", ["1"], ["0"]),
        ("pCR", ["Yes"], ["No"]),
        (
            "response",
            ["responder", "Responder"],
            ["not responder", "non-responder", "NonResponder"],
        ),
        ("response", ["R"], ["NR"]),
        ("remission", ["yes"], ["no"]),
        ("complete remission achieved", ["Y"], ["N"]),
        ("best overall response", ["CR", "PR"], ["SD", "PD"]),
        ("recist", ["Complete Response", "partial response"], ["Stable disease", "Progression"]),
        ("response", ["PRCR"], ["SD", "PD"]),
        ("response", ["CR/PR"], ["SD/PD"]),
        ("pgx_response", ["CR", "nCR", "VGPR", "PR"], ["MR", "NC", "PD"]),
        ("primary therapy outcome", ["CR", "PR"], ["SD", "PD"]),
        ("platinum sensitivity", ["sensitive"], ["resistant", "refractory"]),
        ("platinum resistant", ["no"], ["yes"]),
        ("chemoresistance", ["0"], ["1"]),
        ("non-responder", ["0"], ["1"]),
        ("response (0=responder, 1=non-responder)", ["0"], ["1"]),
        ("response (1=CR, 2=PR, 3=SD, 4=PD)", ["1", "2"], ["3", "4"]),
        ("response (1=yes, 2=no)", ["1"], ["2"]),
        ("clinical benefit", ["DCB"], ["NDB"]),
        ("histologic response", ["good"], ["poor"]),
        ("group", ["Responder"], ["Non_responder"]),
        ("mFOLFOX6", ["responder"], ["non-responder"]),
        ("rcb class", ["RCB-0", "RCB-I"], ["RCB-II", "RCB-III"]),
        ("response to induction", ["complete remission"], ["induction failure", "no response"]),
        ("response", ["responded"], ["did not respond", "failed to respond", "lack of response"]),
        ("title", ["P1 responder", "P2 responder"], ["P3 non-responder", "P4 non-responder"]),
    ],
)
def test_responders(name, responded, failed):
    assert read("response", {name: responded + failed}) == ["1"] * len(responded) + ["0"] * len(
        failed
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"PR status": ["negative", "positive"]},
        {"pr": ["PR+", "PR-"]},
        {"dlda30_prediction": ["pCR", "RD"]},
        {"predicted response": ["responder", "non-responder"]},
        {"response to prior therapy": ["CR", "PD"]},
        {"disease": ["castration-resistant", "hormone-sensitive"]},
        {"differentiation": ["good", "poor"]},
        {"rt-pcr": ["1", "0"]},
        {"hpv pcr": ["positive", "negative"]},
        {"hpv pcr": ["1", "0"]},
        {"pleural effusion": ["1", "0"]},
        {"lymphocytic response": ["1", "0"]},
        {"duration of response": ["3", "14"]},
    ],
)
def test_what_is_not_an_observed_response(fields):
    assert read("response", fields) in (NOTHING, ASKS)


def test_the_observed_response_is_taken_beside_a_predicted_one():
    fields = {"response prediction": ["pCR", "RD"], "pathologic response": ["RD", "pCR"]}
    assert read("response", fields) == ["0", "1"]


@pytest.mark.parametrize(
    "fields",
    [
        {"response": [1, 2, 1, 2]},
        {"tumor regression grade": [0, 1, 2, 3]},
        {"trg": [0, 1, 0, 1]},
        {"miller-payne": [1, 3, 4, 5]},
        {"response": ["R", "S", "R", "S"]},
    ],
)
def test_codes_and_scales_are_questions(fields):
    assert read("response", fields) == ASKS


def test_labels_and_patients_who_could_not_be_assessed():
    fields = {
        "best response": [
            "Partial Response",
            "progressive disease",
            "NE",
            "not evaluable",
            "SD",
            "CR",
        ]
    }
    assert read("response", fields) == ["1", "0", "", "", "0", "1"]
    assert read("response_label", fields) == ["PR", "PD", "", "", "SD", "CR"]


def test_cell_lines_have_no_response():
    fields = {"cell line": ["MCF7", "T47D"], "response": ["sensitive", "resistant"]}
    assert read("response", fields) == NOTHING


@pytest.mark.parametrize(
    ("value", "response"),
    [
        ("low responder", "0"),
        ("inadequate response", "0"),
        ("not evaluable for response", ""),
        ("no response data", ""),
    ],
)
def test_weak_responses_and_missing_ones(value, response):
    assert read("response", {"response": ["responder", "non-responder", value]})[2] == response


def test_the_pathologists_response_comes_first():
    fields = {"clinical response": ["CR", "PR"], "pathological response": ["RD", "pCR"]}
    assert read("response", fields) == ["0", "1"]


def test_a_partial_pathological_response_is_not_a_complete_one():
    assert read("response", {"pathological response": ["complete", "partial"]}) == ["1", "0"]


@pytest.mark.parametrize("name", ["in vitro sensitivity", "ex vivo response", "LC50 prednisolone"])
def test_a_response_in_a_dish_is_not_the_patients(name):
    assert read("response", {name: ["sensitive", "resistant"]}) in (ASKS, NOTHING)


def test_r_and_nr_in_titles_need_the_text():
    fields = {"title": ["K_R_1", "K_R_2", "K_NR_1"]}
    design = "Patients were responders (R) or non-responders (NR)."
    assert read("response", fields, design=design) == ["1", "1", "0"]
    assert read("response", fields) == NOTHING


@pytest.mark.parametrize("name", ["pcr (ypT0/is ypN0)", "chemo response (downstaging to <pT2)"])
def test_a_response_defined_by_stage(name):
    assert read("response", {name: ["yes", "no"]}) == ["1", "0"]


def test_a_legend_in_a_sentence_outranks_the_usual_code():
    design = "Pathologic response is coded 0 = pCR, 1 = residual disease."
    assert read("response", {"pathologic_response": [0, 1]}, design=design) == ["1", "0"]
    assert suggested(study({"response": [0, 1]}), "response").confidence == "medium"


@pytest.mark.parametrize(
    ("values", "cells"), [(["good", "none"], ["1", "0"]), (["PR", "PD", "None"], ["1", "0", ""])]
)
def test_none_is_no_response_only_if_nothing_else_is(values, cells):
    assert read("response", {"response": values}) == cells


def test_a_public_field_comes_before_a_restricted_one_that_says_the_same():
    made = study({"response": ["PR", "PD"]})
    made.fields["best response"] = Field.of("best response", ["CR", "PD"], "table", restricted=True)
    assert suggested(made, "response").mapping.key == "response"
