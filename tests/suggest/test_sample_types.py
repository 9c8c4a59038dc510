"""Whether a sample is a tumour, normal tissue, a cell line or something else."""

import pytest

from curator.model.mapping import apply
from tests.suggest.helpers import ASKS, NOTHING, read, study, suggested

GROUPS = ["case", "case", "Control", "Control"]
LINES = "We profiled primary tumors and cell lines."
AGES = {"age": [50, 61, 47, 72]}
ASTHMA = {"title": "Blood of patients with asthma"}
SIZE = 40
NAMES = {"title": [f"array {n}" for n in range(SIZE)]}
FOLLOWED = {"os (months)": ["12", "40", "7.5", "61"], "death": ["1", "0", "1", "0"]}


def types(fields, **about):
    cells = read("sample_type", fields, **about)
    return cells if cells == ASKS else "".join(cell[:1] or "-" for cell in cells)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"tissue": ["primary tumor", "adjacent non-tumor", "liver metastasis"]}, "tnt"),
        ({"source_name_ch1": ["carcinoma", "normal tissue of a cancer patient"]}, "tn"),
        ({"disease": "HCC", "tissue": ["liver tumour", "non-tumorous liver"]}, "tn"),
        ({"disease state": ["DLBCL", "control"]}, "tn"),
        ({"tissue": ["breast tumour", "breast"]}, "tn"),
        ({"tissue": ["adenocarcinoma", "mucosa"]}, "tn"),
        ({"tissue": ["liver metastasis", "breast"]}, "tt"),
        ({"tumor type": ["Luminal A", "Normal"]}, "tt"),
        (
            {"tissue": "tumor", "treatment_protocol_ch1": "Cells were cut from 8 µm slices."},
            "tt" * 2,
        ),
        ({"tissue": ["T", "N"]}, "tn"),
        ({"title": ["12T", "12N", "14T"]}, "tnt"),
        ({"title": ["cancer 1", "cancer 1 normal tissue"]}, "tn"),
        ({"tissue": ["tumor", "MCF7 cell line", "xenograft tumor", "adenoma"]}, "tcoo"),
        ({"tissue": "peripheral blood", "disease": ["breast cancer", "healthy"]}, "on"),
        ({"tissue": "tumor", "subtype": ["Normal", "Basal"]}, "tt"),
        ({"tissue": "tumor", "group": ["control", "treated"]}, "tt"),
        ({"tissue": "tumor", "source_name_ch1": ["normal-like", "luminal"]}, "tt"),
        ({"title": ["PC1", "PC2", "PC3", "PC4"]}, "tttt"),
        ({"source_name_ch1": "universal reference", "source_name_ch2": ["tumor", "normal"]}, "tn"),
        (
            {
                "source_name_ch1": ["reference", "tumor 1", "tumor 2", "tumor 3"],
                "source_name_ch2": ["tumor 4", "reference", "reference", "reference"],
            },
            "tttt",
        ),
        ({"cell line": ["HCC1954", "BT20"], "disease": "breast carcinoma"}, "cc"),
    ],
)
def test_sample_types(fields, expected):
    assert "".join(cell[:1] for cell in read("sample_type", fields)) == expected


def test_blood_is_the_tumour_in_leukaemia():
    fields = {"tissue": ["peripheral blood", "bone marrow", "normal bone marrow"]}
    cells = read("sample_type", fields, title="Cytogenetically normal AML patients")
    assert cells == ["tumour", "tumour", "normal"]


def test_patients_with_another_disease_have_no_tumours():
    about = {"title": "Ulcerative colitis", "summary": "Biopsies of patients."}
    assert read("sample_type", {"tissue": "colon"}, **about) == ["other"] * 4


@pytest.mark.parametrize(
    "fields",
    [
        {"status": GROUPS},
        {"anything": ["ca", "ca", "ctrl", "ctrl"]},
        {"title": ["Case 1", "Case 2", "Control_1", "Control_2"]},
        {"group": GROUPS, "grade": ["1", "3", "NA", "NA"]},
    ],
)
def test_controls_in_a_study_of_cancer_are_a_question(fields):
    made = study(fields)
    found = suggested(made, "sample_type")
    assert found.mapping is None
    assert apply(found.options[0].mapping, made, "sample_type") == ["tumour"] * 2 + ["normal"] * 2


@pytest.mark.parametrize(
    "fields",
    [
        {"group": GROUPS, "grade": ["1", "3", "2", "3"]},
        {"group": GROUPS, "tissue": ["breast tumour"] * 4},
        {"arm": ["A", "A", "control", "control"]},
        {"group": ["letrozole", "letrozole", "control", "control"]},
    ],
)
def test_controls_are_tumours_in_a_trial_or_with_a_tumours_data(fields):
    assert read("sample_type", fields) == ["tumour"] * 4


def test_cell_lines_in_the_text_never_overrule_a_field():
    assert types({"tissue": ["primary tumor"] * 3}, design=LINES) == "ttt"
    assert types({"tissue": ["primary tumor", "breast cancer cell line"]}, design=LINES) == "tc"


def test_tumours_are_offered_where_only_the_text_makes_cell_lines():
    made = study({"disease": ["breast cancer"] * 2}, title="Drugs in MCF7 cell lines")
    found = suggested(made, "sample_type")
    assert apply(found.mapping, made, "sample_type") == ["cell_line"] * 2
    assert [apply(o.mapping, made, "sample_type") for o in found.options] == [["tumour"] * 2]


@pytest.mark.parametrize(
    "fields",
    [
        {"tissue": ["colon of a breast cancer patient"] * 2},
        {"tissue": ["breast cancer patient skin"] * 2},
        {"cell type": ["airway epithelial cells"] * 2, "title": ["lung cancer 1", "lung cancer 2"]},
        {"tissue": ["skeletal muscle"] * 2, "subject status": ["breast cancer patient"] * 2},
        {"tissue": ["nasal epithelium"] * 2, "disease": ["breast cancer"] * 2},
    ],
)
def test_the_donors_cancer_is_not_the_material(fields):
    assert types(fields) == ASKS


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"cell type": ["T cell"] * 2, "disease state": ["liver cancer", "control"]}, "on"),
        ({"histology": ["normal epithelium"] * 2, "specimen": ["cancer", "normal"]}, "nn"),
        ({"cell line": ["lavage fluid"] * 2}, "oo"),
        ({"diagnosis": ["Sotos syndrome", "CTRL"]}, "on"),
        ({"diagnosis": ["UC", "Not IBD"]}, "on"),
        ({"diagnosis": ["ischemic cardiomyopathy", "non-ischemic cardiomyopathy"]}, "oo"),
        ({"psoriasis": ["yes", "no"]}, "on"),
        (
            {
                "source_name_ch1": ["tumor 1", "tumor 2"],
                "source_name_ch2": ["normal 1", "normal 2"],
            },
            "tt",
        ),
    ],
)
def test_records_without_text(fields, expected):
    assert types(fields, title="") == expected


def test_healthy_volunteers_give_normal_blood():
    assert types({"tissue": ["blood"] * 2}, title="Blood of healthy volunteers") == "nn"


def test_cell_lines_have_no_patient_and_no_time_point():
    fields = {"tissue": ["tumour", "tumour", "cell line"], "visit": ["baseline"] * 3}
    assert [bool(cell) for cell in read("patient", fields)] == [True, True, False]
    assert read("timepoint", fields) == ["pre", "pre", ""]


@pytest.mark.parametrize(
    ("fields", "about", "expected"),
    [
        (AGES, {"design": "Tumours and matched normal tissue of 2 patients."}, ASKS),
        (AGES, ASTHMA | {"design": "Patients were compared with healthy people."}, ASKS),
        ({"tissue": ["blood"] * 4, "diagnosis": ["QA", "QB"] * 2}, {"title": ""}, ASKS),
        (
            {"grade": [2, 3, 1, "NA"]},
            {"design": "Tumours of 3 patients, and one normal breast."},
            ["tumour", "tumour", "tumour", ""],
        ),
        (
            {"tissue": ["breast tumor"] * 2},
            {"design": "Tumours were compared with a pool of normal tissue."},
            ["tumour"] * 2,
        ),
        (
            {"disease": ["melanoma", "healthy"]},
            {"title": "Circulating RNA", "design": "Serum of melanoma patients was sequenced."},
            ["other", "normal"],
        ),
        ({"tissue": ["stool"] * 2, "disease": ["colon cancer"] * 2}, {}, ["other"] * 2),
        ({"tissue": ["visceral fat"] * 2, "disease": ["breast cancer"] * 2}, {}, ASKS),
        (
            {"tissue": ["lung tumor"] * 2, "cell type": ["T cell"] * 2},
            {"title": "Lung cancer"},
            ["other"] * 2,
        ),
        (
            {"tissue": ["lung tumor", "normal lung"], "cell type": ["T cell"] * 2},
            {"title": "Lung cancer"},
            ["other", "normal"],
        ),
        ({"tumor status": ["primary tumor", "adjacent normal"]}, {}, ["tumour", "normal"]),
        (
            {"tissue": ["invasive ductal carcinoma"] * 2},
            {"title": "Breast cancer", "design": "We went on to study MCF7 cells in vitro."},
            ASKS,
        ),
    ],
)
def test_sample_types_where_the_plain_reading_is_wrong(fields, about, expected):
    assert read("sample_type", fields, **about) == expected


def test_reference_rna_has_no_patient():
    fields = {"standard": ["Universal Human Reference RNA"] * 4, "tissue": ["pooled tumor"] * 4}
    assert read("sample_type", fields, title="Comparing platforms") == ["other"] * 4
    assert read("patient", fields, title="Comparing platforms") == NOTHING


def test_a_numbered_name_beside_known_lines_is_a_line():
    fields = {"tissue": ["A375, melanoma cells", "XQ-88, melanoma cells", "melanoma biopsy"]}
    assert read("sample_type", fields, title="") == ["cell_line", "cell_line", "tumour"]


def test_xenografts_and_tissues_named_beside_another():
    fields = {"tissue": "breast cancer", "model": ["patient", "PDX"]}
    assert read("sample_type", fields) == ["tumour", "other"]
    tissues = ["tumor with matched normal", "non-metastatic lymph node", "stroma-rich tumor"]
    assert read("sample_type", {"tissue": tissues}) == ["tumour", "normal", "tumour"]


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


def test_survival_in_another_disease_makes_no_tumours():
    title = "Lavage cells predict mortality in idiopathic pulmonary fibrosis"
    assert read("sample_type", {"os (days)": ["65", "210", "393"]}, title=title) == ["other"] * 3


def test_patients_blood_is_not_taken_for_their_tumours():
    design = "Plasma was taken from patients with breast cancer."
    assert read("sample_type", NAMES, design=design) == ASKS


def test_the_factor_of_a_reference_does_not_describe_the_sample():
    fields = {
        "histology": ["ductal carcinoma", "lobular carcinoma"],
        "histology:factor#2": ["normal control", ""],
        "source_name_ch2": ["pool", "pool"],
    }
    assert read("sample_type", fields) == ["tumour", "tumour"]


@pytest.mark.parametrize(
    ("design", "confidence"),
    [
        ("Biopsies from 4 patients.", "high"),
        ("Tumours and blood from 4 patients.", "medium"),
        ("Whole blood from 4 patients.", "low"),
    ],
)
def test_prose_alone_is_sure_of_tumours_only_if_it_names_no_other_material(design, confidence):
    assert suggested(study(FOLLOWED, design=design), "sample_type").confidence == confidence


@pytest.mark.parametrize(
    ("values", "kinds"),
    [
        (["HCC", "non-HCC liver"], ["tumour", "normal"]),
        (["TNBC", "non-TNBC"], ["tumour", "tumour"]),
        (["carcinoma adjacent to normal mucosa", "mucosa adjacent to tumor"], ["tumour", "normal"]),
    ],
)
def test_a_label_that_names_what_the_sample_is_not(values, kinds):
    assert read("sample_type", {"tissue": values}) == kinds


@pytest.mark.parametrize(
    ("fields", "kinds"),
    [
        ({"title": ["Pt1-pre", "W9-DMSO", "W9R2-PLX"]}, ["tumour", "cell_line", "cell_line"]),
        (
            {"title": ["PDX 1 F0", "PDX 1 F1"], "tumor": ["patient tumor", "PDX tumor"]},
            ["tumour", "other"],
        ),
        (
            {"source_name_ch1": ["piece TB2001", "piece 7"], "disease state": ["tumor"] * 2},
            ["tumour", "tumour"],
        ),
    ],
)
def test_names_are_read_beside_the_other_names_and_fields(fields, kinds):
    assert read("sample_type", fields) == kinds


def test_samples_beside_adjacent_ones_are_tumours():
    fields = {"tissue": "pancreas", "purity": [*range(20, 40), "adjacent"]}
    assert read("sample_type", fields, title="") == ["tumour"] * 20 + ["normal"]


def test_a_cancer_with_no_sign_of_an_experiment_gives_tumours():
    about = {"title": "Sequencing of acute myeloid leukemia", "summary": "We sequenced RNA."}
    assert read("sample_type", {"title": ["A17", "B52"]}, **about) == ["tumour"] * 2
    assert read("sample_type", {"title": ["WT rep 1", "KO rep 1"]}, **about) == ASKS


def test_normal_samples_that_the_count_leaves_out_are_not_asked_about():
    design = "We took 4 carcinomas from patients, and 2 normal samples for another series."
    assert read("sample_type", design=design) == ["tumour"] * 4
    design = "We took 4 samples from patients, of which 2 are normal."
    assert read("sample_type", design=design) == ASKS


def test_a_code_in_the_names_is_no_cancer_if_the_text_has_none():
    about = {"title": "Innate lymphoid cells", "summary": "We sorted cells from patients."}
    assert read("sample_type", {"title": ["A_ILC1", "A_NK"]}, **about) == ["other"] * 2


def test_a_sample_whose_grade_is_normal_is_no_tumour():
    fields = {"grade": ["G1", "G2", "G3", "normal"]}
    assert read("sample_type", fields) == ["tumour"] * 3 + ["normal"]


def test_a_study_of_cancer_risk_need_not_be_of_tumours():
    about = {"title": "Parity and breast cancer risk", "design": "Biopsies of 4 women."}
    assert types(AGES, **about) == ASKS


def test_a_survey_of_organs_is_no_culture_though_the_text_names_lines():
    fields = {"tissue": ["liver", "heart", "kidney", "liver"]}
    about = {"title": "Transporters", "design": "Three organs, and lymphoblastoid cell lines."}
    assert types(fields, **about) == ASKS


def test_primary_cells_are_no_cell_line():
    about = {"title": "A knockdown", "design": "Each cell line was transfected."}
    assert types({"cell type": "primary fibroblasts"}, **about) == "oooo"


def test_ca_and_na_after_a_number_are_cancer_and_normal():
    assert types({"title": ["B17CA", "B17NA", "B40CA", "B40NA"]}) == "tntn"


@pytest.mark.parametrize("value", ["engrafted tumour", "leiomyoma", "dendritic cells"])
def test_what_stands_beside_tumours_and_is_none(value):
    assert types({"cell type": ["carcinoma", value]}) == "to"


def test_an_organoid_named_after_its_line_is_no_cell_line():
    fields = {"title": ["hESC org 1", "cortex 1"], "tissue": ["cerebral organoid", "fetal cortex"]}
    assert types(fields, title="The developing cortex") == "oo"
