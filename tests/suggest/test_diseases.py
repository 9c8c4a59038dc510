"""The cancer, any other disease, and the tissue."""

import pytest

from tests.suggest.helpers import ASKS, NOTHING, read

CROHN = "Biopsies of patients with Crohn's disease"
SIZE = 40
NAMES = {"title": [f"array {n}" for n in range(SIZE)]}


@pytest.mark.parametrize(
    ("fields", "title", "expected"),
    [
        ({"diagnosis": ["Asthma", "healthy control"]}, "", ["asthma", ""]),
        ({"diagnosis": ["no asthma", "COPD"]}, "", ["", "chronic obstructive pulmonary disease"]),
        ({"psoriasis": ["TRUE", "FALSE"]}, "", ["psoriasis", ""]),
        ({"disease": ["RA", "control"]}, "Rheumatoid arthritis", ["rheumatoid arthritis", ""]),
        ({"disease": ["RA", "control"]}, "", NOTHING),
        ({"group": ["case", "control"]}, CROHN, ["Crohn disease", ""]),
        ({"tissue": ["tumour", "healthy breast"]}, "Breast cancer", ["breast cancer", ""]),
        ({"disease": ["hepatitis", "HCC"]}, "", ["hepatitis", "hepatocellular carcinoma"]),
        ({"age": [50, 60]}, CROHN + " and controls", ASKS),
        ({"age": [50, 60]}, "Patients with asthma or psoriasis", ASKS),
        ({"cell line": ["MCF7", "T47D"]}, "Breast cancer", NOTHING),
    ],
)
def test_diseases(fields, title, expected):
    assert read("disease", fields, title=title) == expected


def test_a_comorbidity_is_not_the_disease():
    fields = {"asthma": ["yes", "no"], "age": [50, 60]}
    assert read("disease", fields, title=CROHN) == ["Crohn disease"] * 2


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["PBMC", "ileal biopsy"], ["blood", "small intestine"]),
        (["breast tumour", "liver metastasis"], ["breast", "liver"]),
        (["metastatic breast cancer"] * 2, NOTHING),
    ],
)
def test_tissues(values, expected):
    assert read("tissue", {"tissue": values}) == expected


@pytest.mark.parametrize(
    ("title", "fields", "expected"),
    [
        ("Serous carcinoma of the ovary", {}, "ovarian cancer"),
        ("Liver metastases of colon cancer", {}, "colorectal cancer"),
        ("Childhood ALL", {}, "acute lymphoblastic leukaemia"),
        ("Lung cancer: early lung adenocarcinomas", {}, "lung adenocarcinoma"),
        (
            "NSCLC",
            {"histology": ["lung adenocarcinoma", "lung squamous cell carcinoma"]},
            "non-small cell lung cancer",
        ),
        ("Expression data", {"tissue": "prostate", "disease": "adenocarcinoma"}, "prostate cancer"),
        (
            "Breast tumours",
            {"histology": ["ductal carcinoma", "lobular carcinoma"]},
            "breast cancer",
        ),
    ],
)
def test_one_cancer(title, fields, expected):
    assert {*read("cancer", fields, title=title)} == {expected}


def test_several_cancers():
    cells = read("cancer", {"diagnosis": ["AML", "CLL"]}, title="Leukemia")
    assert cells == ["acute myeloid leukaemia", "chronic lymphocytic leukaemia"]
    assert read("cancer", title="Melanoma and bladder cancer") == ASKS
    assert read("cancer", title="Tumor necrosis factor in all lung transplants") == NOTHING


@pytest.mark.parametrize("values", [["LCC", "RCC"], ["colon tumor", "lung metastatic tumor"]])
def test_a_site_is_not_another_cancer(values):
    cells = read("cancer", {"tumor type": values}, title="Patients with colon cancer")
    assert cells == ["colorectal cancer"] * 2


def test_a_cancer_named_in_passing_is_not_the_study_s():
    summary = "Patients with colitis have an increased risk of colorectal cancer."
    assert read("cancer", NAMES, title="Inflamed mucosa", summary=summary) == NOTHING


def test_a_prefix_of_sample_names_does_not_overrule_the_text():
    fields = {"title": ["MPM001", "MPM002"]}
    assert read("cancer", fields, title="Patients with myeloma") == ["multiple myeloma"] * 2
    assert read("cancer", fields, title="") == ["mesothelioma"] * 2


def test_a_disease_without_another_is_still_that_disease():
    fields = {"disease state": ["psoriasis without arthritis", "healthy"]}
    assert read("disease", fields, title="Blood of patients") == ["psoriasis", ""]


def test_an_organ_under_cancer_type_is_its_cancer():
    found = read("cancer", {"cancer type": ["Lung", "Breast"]}, title="Platelets")
    assert found == ["lung cancer", "breast cancer"]
