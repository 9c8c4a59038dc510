"""Ways of writing, from many cancers, that tempt a wrong value or a false suggestion."""

import random

import pytest

from tests.suggest.helpers import ASKS, NOTHING, followed_up, read, study, suggested

MONTHS, EVENTS = followed_up()
TRUTH = [*map(str, EVENTS)]
SIZE = 40
NAMES = {"title": [f"array {n}" for n in range(SIZE)]}


def times(median, largest):
    return [round(median * share, 1) for share in (0.3, 0.7, 1, 1.2)] + [largest]


@pytest.mark.parametrize(
    ("title", "fields", "unit"),
    [
        ("Glioblastoma", {"os": times(14, 70)}, "months"),
        ("Glioblastoma", {"os": times(60, 260)}, None),
        ("Glioblastoma", {"os": times(70, 520)}, None),
        ("Glioblastoma", {"os": times(400, 900)}, "days"),
        ("Breast cancer", {"os": times(60, 260)}, "months"),
        ("Breast cancer", {"os": times(300, 700)}, None),
        ("Breast cancer", {"os": times(9, 22.5)}, "years"),
        ("Lung cancer", {"os": times(9, 22.5)}, None),
        ("Lung cancer", {"os": times(4, 12.5)}, "years"),
        ("Lung cancer", {"os": times(4, 12.5), "response": ["CR", "PR", "SD", "PD", "PD"]}, None),
        ("Metastatic melanoma", {"pfs": times(10, 70)}, None),
        ("Patients with sepsis", {"survival": times(20, 90)}, None),
    ],
)
def test_a_range_settles_the_unit_only_if_no_other_suits_the_disease(title, fields, unit):
    made = study(fields, title=title, summary="Samples of patients.")
    found = suggested(made, "rfs_days" if "pfs" in fields else "os_days")
    assert (found.mapping and found.mapping.unit) == unit


@pytest.mark.parametrize(
    ("written", "days"),
    [
        (["90", "450", "812", "1,204"], ["90", "450", "812", "1204"]),
        (["9,5", "45,25", "81", "1,204"], ["9.5", "45.25", "81", "1.2"]),
        (["9", "45", "81", "1,204"], NOTHING),
    ],
)
def test_a_comma_is_read_as_the_other_values_show(written, days):
    assert read("os_days", {"os days": written}) == days


@pytest.mark.parametrize(
    ("column", "fields", "expected"),
    [
        ("rfs_event", {"first event": ["None", "Relapse", "Death"]}, ["0", "1", "1"]),
        ("os_event", {"first event": ["None", "Relapse", "Death"]}, NOTHING),
        ("os_event", {"status": ["Alive", "Dead, cause unknown", "Dead?"]}, ["0", "1", ""]),
        ("os_days", {"status": ["Alive at 9 days", "Dead at 8 days", "Dead at 7 days"]}, [*"987"]),
        ("os_event", {"verstorben": ["nein", "ja"]}, ["0", "1"]),
        ("rfs_event", {"pfsc (1=progressed; 0=not progressed)": [0, 1]}, ["0", "1"]),
        ("os_event", {"cancer death": [0, 1, 0], "death due to other cause": [0, 0, 1]}, ASKS),
        ("rfs_event", {"metastasis": EVENTS, "time": MONTHS}, TRUTH),
        ("response", {"pcr/rd": [0, 1]}, ASKS),
        ("response", {"responder/non-responder": [0, 1]}, ASKS),
        ("response", {"response at 12 months": ["CCyR", "no CCyR"]}, ["1", "0"]),
        ("response", {"treatment outcome": ["success", "failure"]}, ["1", "0"]),
        ("response", {"treatment outcome": [0, 1]}, ASKS),
        ("response", {"response": ["pCR", "<pCR", "less than pCR"]}, ["1", "0", "0"]),
        ("er_status", {"er": ["+ve", "-ve"]}, ["positive", "negative"]),
        ("drugs", {"pd1 antibody": ["Nivolumab", "Sintilimab"]}, ["nivolumab", "sintilimab"]),
        ("age_years", {"donor age": [20, 30], "age": [61, 72]}, ["61", "72"]),
        ("age_years", {"age category": [4, 7]}, NOTHING),
        ("stage", {"nodal stage": [1, 2]}, NOTHING),
        ("grade", {"mucositis grade": [1, 2, 3]}, NOTHING),
        ("sample_type", {"tissue": ["Ca", "Adj"]}, ["tumour", "normal"]),
        ("sample_type", {"title": ["BC_T_1", "BC_NT_1"]}, ["tumour", "normal"]),
        ("timepoint", {"title": ["1A baseline", "1B 2 weeks"]}, ["pre", "on"]),
        ("timepoint", {"patient id": ["17_pre", "17_post"]}, ["pre", "post"]),
        ("drugs", {"tamoxifen": ["+", "-"]}, ["tamoxifen", "none"]),
        ("drugs", {"imatinib": ["adjuvant", "no"]}, ["imatinib", "none"]),
        ("drugs", {"adjuvant": ["gemcitabine", "refused"]}, ["gemcitabine", "none"]),
        ("drugs", {"treatment": ["tamoxifen", "never treated"]}, ["tamoxifen", "none"]),
        (
            "drugs",
            {"treatment": ["Xy-Dex", "DD-Dex"]},
            ["dexamethasone+unspecified", "dexamethasone"],
        ),
        ("drugs", {"treatment": ["erlotinib, madeupnib"]}, ["erlotinib+unspecified"]),
        ("drugs", {"treatment": ["mastectomy + tamoxifen"]}, ["tamoxifen"]),
        ("drugs", {"treatment before biopsy": ["ipilimumab", "none"]}, NOTHING),
        ("drugs", {"drug allergy": ["paclitaxel", "none"]}, NOTHING),
        ("drugs", {"hormone replacement therapy": ["yes", "no"]}, NOTHING),
    ],
)
def test_fields(column, fields, expected):
    assert read(column, fields) == expected


def test_a_legend_in_a_sentence_outranks_the_usual_code():
    design = "Pathologic response is coded 0 = pCR, 1 = residual disease."
    assert read("response", {"pathologic_response": [0, 1]}, design=design) == ["1", "0"]
    assert suggested(study({"response": [0, 1]}), "response").confidence == "medium"


def test_dates_are_known_by_their_values():
    fields = {"surgery date": ["2001-01-20"] * 2, "last follow-up": ["2001-01-30", "2001-02-19"]}
    assert read("os_days", fields | {"death": ["yes", "no"]}) == ["10", "30"]


def test_infants_who_seem_too_old_are_a_question():
    assert read("age_years", {"age": [5, 18, 30, 44]}, title="Neuroblastoma patients") == ASKS
    assert read("age_years", {"age": [1, 2, 14]}, title="Neuroblastoma patients") == [
        "1",
        "2",
        "14",
    ]


def test_the_donor_of_a_transplant_is_not_the_patient():
    assert read("sex", {"donor sex": ["F", "M"]}, title="Kidney transplant biopsies") == NOTHING


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        ("Of 40 patients, 12 patients received bevacizumab.", ASKS),
        ("We profiled 40 patients. Twelve patients received bevacizumab.", ASKS),
        ("ER-positive patients received tamoxifen.", ASKS),
        ("Patients who relapsed were treated with sorafenib.", ASKS),
        ("Patients received anastrozole. A control group had surgery at once.", ASKS),
        ("Patients treated with neoadjuvant cisplatin were excluded.", NOTHING),
        ("Blasts of patients were treated with cytarabine (1 uM).", NOTHING),
        ("Hs578T was treated with paclitaxel.", NOTHING),
        ("Patients had active disease despite methotrexate therapy.", NOTHING),
        ("40 patients received bevacizumab.", "bevacizumab"),
        ("Patients received 50.4 Gy with 5-FU.", "fluorouracil"),
        ("Patients received 7+3 with cytarabine and daunorubicin.", "cytarabine+daunorubicin"),
        ("Patients ineligible for cisplatin were treated with avelumab.", "avelumab"),
    ],
)
def test_prose_gives_a_drug_only_if_everyone_had_it(design, expected):
    cells = read("drugs", NAMES, design=design)
    assert cells == (expected if expected in (ASKS, NOTHING) else [expected] * SIZE)


def test_a_title_about_a_mechanism_gives_no_drug():
    title = "A kinase drives the tamoxifen response of breast cancer"
    assert read("drugs", NAMES, title=title, design="Refer to individual Series") == NOTHING


def test_an_added_drug_comes_with_the_backbone():
    summary = "Patients were randomised to carboplatin with or without bevacizumab."
    cells = read("drugs", {"arm": ["placebo", "bevacizumab"]}, summary=summary)
    assert cells == ["carboplatin", "bevacizumab+carboplatin"]


def test_patients_blood_is_not_taken_for_their_tumours():
    design = "Plasma was taken from patients with breast cancer."
    assert read("sample_type", NAMES, design=design) == ASKS


def test_a_cancer_named_in_passing_is_not_the_study_s():
    summary = "Patients with colitis have an increased risk of colorectal cancer."
    assert read("cancer", NAMES, title="Inflamed mucosa", summary=summary) == NOTHING


@pytest.mark.parametrize("repeats", [0, 15])
def test_a_few_samples_with_the_same_clinical_data_are_a_question(repeats):
    chance = random.Random(1)
    rows = [(chance.randint(30, 80), *chance.choices((1, 2, 3), k=4)) for _ in range(120)]
    columns = map(list, zip(*rows, *rows[:repeats], strict=True))
    fields = dict(zip(("age", "stage", "grade", "t stage", "n stage"), columns, strict=True))
    assert (read("patient", fields) == ASKS) == bool(repeats)


@pytest.mark.parametrize(
    ("design", "asks"),
    [
        ("Data from 30 breast cancers.", True),
        ("Data from 30 breast cancers and 10 lymphomas.", False),
        ("Primary tumours and matched metastases.", True),
    ],
)
def test_text_that_hints_at_fewer_patients_is_a_question(design, asks):
    assert (read("patient", NAMES, design=design) == ASKS) == asks


def test_tumours_with_normals_and_no_identifier_are_a_question():
    assert read("patient", {"tissue": ["tumour", "normal"] * 3}) == ASKS


def test_a_part_of_the_name_that_gives_the_stated_count_is_the_patient():
    titles = [f"G{n}{letter}" for n in range(20) for letter in "XY"]
    cells = read("patient", {"title": titles}, summary="Tumours from 20 patients.")
    assert cells == [title[:-1] for title in titles]


def test_letters_that_go_with_diagnosis_and_relapse_mark_one_patient():
    titles = [f"{n}-{letter}" for n in (11, 25, 38) for letter in "DR"]
    fields = {"title": titles, "disease state": ["diagnosis", "relapse"] * 3}
    assert read("patient", fields) == ["11", "11", "25", "25", "38", "38"]
