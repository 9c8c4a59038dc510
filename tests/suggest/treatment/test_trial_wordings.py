"""How trials in cancer and in other diseases word their arms and their responses."""

import pytest

from curator.model.mapping import apply
from curator.project.storage import store_parts
from curator.suggest.engine import explain
from curator.vocabulary.loading import load_vocabulary
from curator.vocabulary.responses import categories, label_of
from tests.made_up import part
from tests.suggest.helpers import ASKS, NOTHING, read, study, suggested

ARTHRITIS = "Whole blood of patients with rheumatoid arthritis"
VMP = "bortezomib+melphalan+prednisone"


def blood(column, name, values, **about):
    cells = read(column, {name: values.split("|")}, **{"title": ARTHRITIS} | about)
    return cells if isinstance(cells, str) else "|".join(cells)


@pytest.mark.parametrize(
    ("values", "drugs"),
    [
        ("PBO|UST 45 mg|ETN", "none|ustekinumab|etanercept"),
        ("golimumab 2 mg/kg + MTX|placebo + MTX", "golimumab+methotrexate|methotrexate"),
        ("PEG-IFN/RBV|drug-naive", "interferon alfa+ribavirin|none"),
        ("anti-CTLA4+PD1|aPD1", "class:anti-ctla-4+class:anti-pd-1|class:anti-pd-1"),
        ("lithium|sertraline|both", "lithium|sertraline|lithium+sertraline"),
        ("baseline|week 12 etanercept", "etanercept|etanercept"),
        ("Healthy control|MTX treated|untreated", "|methotrexate|none"),
        ("FP|FU|placebo", ASKS),
        ("Tocilizumob|abatacept", "tocilizumab|abatacept"),
        ("PF01234567|placebo", ASKS),
        ("fish oil|placebo", "omega-3 fatty acids|none"),
        ("birch sap|placebo", ASKS),
        ("before treatment|after treatment", NOTHING),
        ("untreated|UVB x 3|treated", NOTHING),
        ("none|100 ng/ml tocilizumab", NOTHING),
    ],
)
def test_arms(values, drugs):
    assert blood("drugs", "treatment", values) == drugs


def test_a_word_beside_a_regimen_is_never_dropped():
    values = ["Dara-VMP", "Qx-VMP", "VMP*2, QCD*4", "VMP*6"]
    with_daratumumab = "bortezomib+daratumumab+melphalan+prednisone"
    assert read("drugs", {"treatment": values}) == [with_daratumumab, f"{VMP}+unspecified", "", VMP]


def test_what_was_given_afterwards_is_other_therapy():
    fields = {"treatment": "nivolumab", "post treatments": ["ipilimumab", "dabrafenib"]}
    assert read("drugs", fields) == ["nivolumab"] * 2
    assert read("other_therapy", fields) == ["ipilimumab", "dabrafenib"]


def test_a_marker_in_an_arms_name_is_no_drug():
    fields = {"treatment": "paclitaxel", "arm": ["HER2+ CT", "HER2+ CT H"]}
    assert read("drugs", fields) == ["paclitaxel"] * 2


def test_arms_that_are_not_understood_outrank_the_text():
    design = "Patients were treated with tamoxifen."
    assert read("drugs", {"agent": ["QRS", "XYZ"]}, design=design) == ASKS


def test_a_word_that_is_not_understood_is_asked_about_or_doubted():
    found = suggested(study({"treatment": ["VMP, QCD", "VMP", "VMP"]}), "drugs")
    assert (found.unread, found.confidence) == (["VMP, QCD"], "medium")
    assert suggested(study({"treatment": ["VMP", "Velcadde"]}), "drugs").confidence == "medium"
    assert suggested(study({"treatment": ["VMP", "Velcade"]}), "drugs").confidence == "high"


def test_a_second_drug_that_is_not_understood_is_not_dropped():
    fields = {"drug 1": ["cisplatin"] * 4, "drug 2": ["etoposide", "etoposide", "Qwx", ""]}
    assert read("drugs", fields)[2:] == ["cisplatin+unspecified", "cisplatin"]


@pytest.mark.parametrize(
    "values", ["FNGL-10|Placebo", "QX 10 mg|placebo", "10 mg|placebo", "active|placebo"]
)
def test_the_text_names_the_drug_of_an_arm(values):
    design = "Patients were randomized to fingolimod or placebo."
    assert blood("drugs", "treatment", values, design=design) == "fingolimod|none"


def test_an_untreated_sample_is_of_a_treated_patient_only_if_it_came_first():
    paired = "Blood was taken before and after treatment with anakinra."
    assert blood("drugs", "treatment", "untreated|anakinra", design=paired) == "anakinra|anakinra"
    assert blood("drugs", "treatment", "untreated|anakinra") == "none|anakinra"


def test_a_baseline_sample_has_its_own_patients_drugs():
    fields = {
        "patient": ["a", "a", "b", "b"],
        "time point": ["pre-treatment", "post-treatment"] * 2,
        "treatment": ["", "anakinra", "", "abatacept"],
    }
    assert read("drugs", fields, title=ARTHRITIS) == ["anakinra"] * 2 + ["abatacept"] * 2


def test_healthy_people_do_not_get_the_patients_drugs():
    design = "Patients were treated with etanercept. We also profiled healthy volunteers."
    assert blood("drugs", "disease state", "RA|healthy", design=design) == "etanercept|"
    assert blood("drugs", "age", "40|50", design=design) == ASKS


def test_a_drug_for_one_of_several_diseases_is_a_question():
    about = {"title": "Blood", "design": "Patients were sampled after treatment with etanercept."}
    assert blood("drugs", "disease", "psoriasis|sepsis|asthma", **about) == ASKS


def test_ht_is_endocrine_therapy_only_in_cancer():
    assert blood("drugs", "ht", "yes|no") == NOTHING
    assert read("drugs", {"ht": ["yes", "no"]}) == ["class:endocrine therapy", "none"]
    assert read("drugs", {"erbb2 ht ihc": ["pos", "neg"]}) == NOTHING


@pytest.mark.parametrize(
    ("design", "drugs"),
    [
        ("Tumours of patients treated with anti-PD-1.", "class:anti-pd-1"),
        ("Patients were not treated by systemic therapy.", "none"),
        ("Patients received nivolumab plus chemotherapy.", "nivolumab+unspecified"),
        ("Patients received anti-PD-1. They received nivolumab or cemiplimab.", "class:anti-pd-1"),
    ],
)
def test_prose(design, drugs):
    assert read("drugs", design=design) == [drugs] * 4


def test_one_drug_or_another_is_never_offered_as_both():
    made = study(design="Patients were treated with nivolumab or pembrolizumab.")
    offered = [apply(o.mapping, made, "drugs")[0] for o in suggested(made, "drugs").options]
    assert offered == ["class:anti-pd-1", "unspecified"]


def test_treatment_naive_patients_have_no_drugs_unless_they_may_have_had_some_later():
    design = "Blood of treatment-naive patients."
    assert blood("drugs", "age", "40|50", design=design) == "none|none"
    assert blood("drugs", "response", "R|NR", design=design) == NOTHING
    assert read("drugs", design="Tumours of treatment-naive patients.") == NOTHING


def test_a_drug_that_a_trial_only_mentions_is_a_question():
    design = "Abatacept: 12 samples."
    assert blood("drugs", "response", "R|NR", design=design) == ASKS


@pytest.mark.parametrize(
    ("name", "values", "responses", "labels"),
    [
        ("eular response", "Good|Moderate|No", "1||0", "responder|moderate|non-responder"),
        ("remission at week 8", "Remitter|Non-remitter", "1|0", "remission|no remission"),
        ("acr response", "0|30|90", "0|1|1", "non-responder|ACR20|ACR70"),
        ("pasi75", "Yes|No", "1|0", "responder|non-responder"),
        ("outcome", "SVR|relapser|non-responder", "1|0|0", "SVR|no SVR|non-responder"),
        ("response", "R|NR|NC|R", "1|0||1", "responder|non-responder||responder"),
        ("response", "R (PR)|NR (SD)|R (SD)", "1|0|", "PR|SD|"),
        ("ongoing response", "Ongoing Response|Relapsed|Nonresponder", "1|1|0", None),
        ("title", "P1, bed, MPR|P2, bed, NMPR", "1|0", "MPR|no MPR"),
        ("pathologic response", "complete|near complete|partial", "1|0|0", "pCR|RD|RD"),
        ("pcr", "pCR|nonpCR|noCR", "1|0|0", "pCR|RD|RD"),
        ("rcb class", "RCB-0/I|RCB-II", "1|0", "RCB-0/RCB-I|RCB-II"),
        ("prednisone response", "PGR|PPR", "1|0", "responder|non-responder"),
        ("response", "XC_XP_SD|XC_XP_SD|PD", ASKS, NOTHING),
        ("response", "response_0|response_1", ASKS, NOTHING),
        ("duration of response event", "1|0", NOTHING, NOTHING),
        ("disease state", "remission|relapse", NOTHING, NOTHING),
    ],
)
def test_responses(name, values, responses, labels):
    assert blood("response", name, values) == responses
    cells = blood("response_label", name, values)
    assert cells == (labels or cells)
    counts = categories(load_vocabulary())
    if responses not in (ASKS, NOTHING):
        assert [counts.get(label, "") for label in cells.split("|")] == responses.split("|")


def test_an_open_category_is_asked_about_with_both_answers():
    made = study({"eular response": ["good", "moderate", "none"]})
    found = suggested(made, "response")
    assert found.unread == ["moderate"]
    assert [apply(option.mapping, made, "response")[1] for option in found.options] == ["1", "0"]


def test_typed_words_give_the_standard_label():
    typed = ("stable disease", "rcb-i", "moderate response", "sideways")
    assert [label_of(text, load_vocabulary()) for text in typed] == ["SD", "RCB-I", "moderate", ""]


@pytest.mark.parametrize(
    ("column", "key", "values", "rule"),
    [
        ("drugs", "prior therapy", ["cisplatin", "none"], "drugs.other_matter"),
        ("drugs", "treatment", ["before", "after"], "drugs.timing"),
        ("response", "predicted response", ["pCR", "RD"], "response.other_matter"),
    ],
)
def test_a_field_that_is_passed_over_is_explained(column, key, values, rule):
    first = explain(study({key: values}), column, load_vocabulary())[0]
    assert (first.fields, first.rule) == ([key], rule)


@pytest.mark.parametrize(
    ("typed", "drugs"),
    [
        ("Q-AC", "cyclophosphamide+docetaxel+doxorubicin"),
        ("TC", "cyclophosphamide+docetaxel"),
        ("P-FEC", "cyclophosphamide+epirubicin+fluorouracil+paclitaxel"),
    ],
)
def test_a_studys_own_code_is_understood_when_typed(project, cli, typed, drugs):
    design = "Patients had docetaxel followed by doxorubicin/cyclophosphamide (Q-AC)."
    store_parts(project, [part("GSE1", {"age": [50, 60]}, design=design)])
    cli("set", "GSE1", "drugs", typed)
    assert project.review("GSE1").cells("drugs") == [drugs] * 2


def test_a_code_with_two_meanings_is_read_by_the_disease():
    assert blood("drugs", "treatment", "AZA|IFX") == "azathioprine|infliximab"
    assert blood("drugs", "treatment", "AZA|none", title="Leukaemia patients") == "azacitidine|none"


@pytest.mark.parametrize(
    ("name", "values", "drugs"),
    [
        ("cover", "Tacrolimus+MMF|Sirolimus", "mycophenolate mofetil+tacrolimus|sirolimus"),
        ("therapy", "R-Lenalidomide|none", "lenalidomide+unspecified|none"),
        ("therapy", "Rituximab|CYC/AZA", "rituximab|"),
        ("drug (start date)", "Imatinib (2011)|Nilotinib (2012)", "imatinib|nilotinib"),
        ("drug start date", "2011-03-01|2012-04-01", NOTHING),
        ("adjuvant_hormone", "tamoxifen|no", "tamoxifen|none"),
        ("lithium (non-user=0, user=1)", "0|1", "none|lithium"),
    ],
)
def test_no_item_of_a_treatment_is_dropped(name, values, drugs):
    assert blood("drugs", name, values) == drugs


@pytest.mark.parametrize(
    ("design", "cells", "drugs"),
    [
        ("Cells of 12 patients were incubated with ibrutinib.", "B cell", NOTHING),
        ("B cells of patients were treated with ibrutinib for 6 hours.", "B cell", NOTHING),
        ("Samples are from 12 patients.", "dermal fibroblasts", NOTHING),
        ("Patients were treated with ibrutinib for 6 weeks.", "B cell", ["ibrutinib", "none"]),
    ],
)
def test_a_drug_on_a_patients_cells_is_no_treatment(design, cells, drugs):
    fields = {"treatment": ["ibrutinib", "none"], "patient": ["1", "2"], "cell type": cells}
    assert read("drugs", fields, title=ARTHRITIS, design=design) == drugs


@pytest.mark.parametrize(
    ("column", "name", "values", "cells"),
    [
        ("response", "primary outcome", "Success|Failure", "1|0"),
        ("response", "outcome", "improved|not improved", "1|0"),
        ("response", "outcome", "good|poor", ASKS),
        ("response", "library", "success|failure", NOTHING),
        ("response", "ppi response", "PPI-R|PPI-NR", "1|0"),
        ("response", "svr12", "achieved|not achieved", "1|0"),
        ("response", "title", "P1_pCR|P2_nonpCR", "1|0"),
        ("os_event", "hospital outcome", "Discharged|Deceased", "0|1"),
        ("os_event", "sirs outcome", "shock|sepsis|sepsis death", ASKS),
        ("os_event", "survival", "yes|no", "0|1"),
        ("rfs_event", "disease state", "relapse|remission", NOTHING),
    ],
)
def test_an_outcome_is_read_or_asked_about(column, name, values, cells):
    assert blood(column, name, values, summary="Patients received rituximab.") == cells


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("tki sensitivity mutation", "yes|no"),
        ("strain", "drug-sensitive|multidrug-resistant"),
        ("disease status", "newly diagnosed|refractory|remission"),
    ],
)
def test_a_trait_of_the_disease_is_no_response(name, values):
    assert blood("response", name, values) == NOTHING


def test_a_field_named_after_a_drug_gives_it_to_no_healthy_person():
    values = "responder|non-responder|healthy control"
    assert blood("drugs", "rituximab", values) == "rituximab|rituximab|"


def test_healthy_people_are_told_apart_by_the_field_that_says_so():
    fields = {"sex": ["F", "M"], "disease": ["arthritis", "healthy"]}
    made = study(fields, title=ARTHRITIS, design="All patients received infliximab.")
    assert suggested(made, "drugs").mapping.key == "disease"


def test_an_event_with_a_time_of_the_same_unknown_name_is_asked_about():
    fields = {"ttnt event": [1, 0, 1, 0], "ttnt months": [7, 40, 12, 33]}
    assert read("rfs_event", fields) == ASKS


def test_either_checkpoint_is_the_class_of_both():
    design = "All patients were treated with anti-PD-(L)1."
    assert set(read("drugs", {"age": [50, 60]}, design=design)) == {"class:checkpoint inhibitor"}


def test_the_vehicle_of_a_cream_is_a_placebo():
    about = {"title": "Topical treatment of patients with eczema"}
    assert blood("drugs", "treatment", "crisaborole|vehicle", **about) == "crisaborole|none"


def test_a_schedule_beside_a_placebo_is_the_trials_drug():
    design = "Patients received tabalumab or placebo."
    assert blood("drugs", "actarm", "placebo|Q2W", design=design) == "none|tabalumab"


def test_a_baseline_sample_is_not_untreated_because_cell_lines_stand_beside_it():
    fields = {
        "title": ["Pt1 baseline", "Pt1 post treatment", "A375 DMSO"],
        "treatment": ["none", "vemurafenib", "none"],
    }
    assert read("drugs", fields) == ["vemurafenib", "vemurafenib", ""]


def test_patients_who_were_submitted_to_no_systemic_treatment():
    design = "All patients were not submitted to any type of adjuvant systemic treatment."
    assert read("drugs", {"age": [50, 61]}, design=design) == ["none", "none"]


@pytest.mark.parametrize(
    ("name", "value", "drugs"),
    [
        ("tamoxifen", "yes (then letrozole)", "letrozole+tamoxifen"),
        ("tamoxifen", "no (letrozole)", ""),
        ("chemotherapy", "yes, but not paclitaxel", "unspecified"),
    ],
)
def test_an_answer_that_goes_on_to_name_a_drug(name, value, drugs):
    assert read("drugs", {name: ["yes", "no", "no", value]})[-1] == drugs


@pytest.mark.parametrize(
    ("more", "drugs"),
    [
        ("Patients in arm B also received carboplatin.", ASKS),
        ("Patients in arm B received the same regimen plus carboplatin.", ASKS),
        (
            "Patients in arm B received docetaxel. Both arms then received epirubicin.",
            ["epirubicin+paclitaxel", "docetaxel+epirubicin"],
        ),
    ],
)
def test_drugs_that_arms_share_are_not_dropped(more, drugs):
    design = f"Patients in arm A received paclitaxel. {more}"
    assert read("drugs", {"arm": ["A", "B"], "pcr": [0, 1]}, design=design) == drugs


def test_a_patient_with_treated_and_untreated_samples_lowers_the_confidence():
    def confidence(donors):
        made = study({"donor": donors, "treatment": ["none", "natalizumab"] * 2}, title=ARTHRITIS)
        return suggested(made, "drugs").confidence

    assert confidence(["D1", "D2", "D3", "D4"]) == "high"
    assert confidence(["D1", "D1", "D3", "D4"]) == "medium"


def test_an_identifier_that_begins_like_a_drug_is_no_treatment():
    made = study({"patient id": ["EPI101", "EPI102"]}, design="Patients received epirubicin.")
    assert suggested(made, "drugs").rule == "drugs.text"
