"""One study as other submitters would write it: the value is the same, or else is asked about."""

import pytest

from tests.suggest.helpers import ASKS, NOTHING, followed_up, read

MONTHS, EVENTS = followed_up()


def coded(event, none):
    return [event if bit else none for bit in EVENTS]


@pytest.mark.parametrize(
    ("name", "event", "none"),
    [
        ("vital.status..0.dead..1.alive.", "0", "1"),
        ("status (0=dead, 1=alive)", "0.0", "1.0"),
        ("os status", "no longer alive", "alive"),
        ("uncensored", "1", "0"),
        ("status (1/0 = alive/dead)", "0", "1"),
    ],
)
def test_a_death_is_read_however_it_is_coded(name, event, none):
    fields = {"os months": MONTHS, name: coded(event, none)}
    assert read("os_event", fields) == coded("1", "0")


@pytest.mark.parametrize(
    ("name", "event", "none"),
    [
        ("os status", "censored=0", "censored=1"),
        ("os status", "survival ended", "survival ongoing"),
        ("os event, 1 if alive", "0", "1"),
        ("os_ind (0 event)", "0", "1"),
        ("absence of death", "0", "1"),
        ("os group", "1", "0"),
        ("death of neighbour", "1", "0"),
    ],
)
def test_a_status_that_is_half_understood_is_asked_about(name, event, none):
    assert read("os_event", {name: coded(event, none), "age": coded(50, 60)}) == ASKS


def test_a_constant_field_about_relapse_is_no_outcome():
    fields = {"os months": MONTHS, "death": EVENTS, "recurrent tumor": coded("0", "0")}
    assert read("rfs_event", fields) in (ASKS, NOTHING)


@pytest.mark.parametrize(
    ("name", "written", "days"),
    [
        ("5-year os time (months)", "{}", "304.38"),
        ("os months (censored at 10 years)", "{}", "304.38"),
        ("os time", "{} W", "70"),
        ("os (semaines)", "{}", "70"),
    ],
)
def test_the_unit_is_the_one_that_the_times_are_in(name, written, days):
    times = [written.format(number) for number in (10, 22, 35, 48)]
    assert read("os_days", {name: times, "death": [1, 1, 0, 0]})[0] == days


def test_the_length_of_follow_up_is_no_unit():
    assert read("os_days", {"5y os time": [10, 22, 35, 48], "death": [1, 1, 0, 0]}) == ASKS


@pytest.mark.parametrize(
    ("name", "responder", "other"),
    [
        ("lack of response", "no", "yes"),
        ("inadequate response", "N", "Y"),
        ("failed to respond", "no", "yes"),
        ("pcr absent", "0", "1"),
        ("insensitive", "no", "yes"),
        ("good response", "yes", "no"),
        ("responder or not", "yes", "no"),
        ("drug response", "Sens", "Res"),
        ("platinum response", "Sensitive", "R"),
        ("response", "R", "N"),
        ("response", "favourable", "unfavourable"),
        ("response", "remission", "not in remission"),
    ],
)
def test_a_response_is_never_turned_round(name, responder, other):
    assert read("response", {name: [responder, other]}) == ["1", "0"]


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("best response PD", "no", "yes"),
        ("loss of response", "no", "yes"),
        ("pcr amplified", "yes", "no"),
        ("castration resistant", "yes", "no"),
        ("inefficacy", "no", "yes"),
        ("response", "low resistance", "high resistance"),
        ("rcb0iprediction", "RCB-0/I", "RCB-II"),
    ],
)
def test_a_response_that_is_half_understood_is_not_read(name, one, other):
    assert read("response", {name: [one, other]}) in (ASKS, NOTHING)


def test_resistance_that_only_later_samples_have_is_not_the_patients_response():
    times = ["pre-treatment", "post-treatment"] * 2
    fields = {"time point": times, "sensitivity": ["sensitive", "resistant"] * 2}
    assert read("response", fields) == ASKS
    fields["sensitivity"] = ["sensitive", "sensitive", "resistant", "resistant"]
    assert read("response", fields) == ["1", "1", "0", "0"]


@pytest.mark.parametrize(
    "name",
    [
        "chemotherapy refused",
        "not treated",
        "chemo-free",
        "tamoxifen contraindicated",
        "tamoxifen or letrozole",
        "placebo arm",
        "heat treated",
        "tamoxifen_no",
    ],
)
def test_yes_gives_no_drug_under_a_name_that_is_half_understood(name):
    assert read("drugs", {name: ["yes", "no"]}) == ASKS


def test_an_everyday_drug_is_a_treatment_only_if_the_study_is_of_it():
    fields = {"metformin": ["yes", "no"]}
    assert read("drugs", fields) == NOTHING
    title = "Tumours of patients with breast cancer in a trial of metformin"
    assert read("drugs", fields, title=title) == ["metformin", "none"]


def test_a_legend_is_read_after_r_has_replaced_its_signs():
    fields = {"treatment.Letrozole...0.Tamoxifen...1": ["0", "1"]}
    assert read("drugs", fields) == ["letrozole", "tamoxifen"]


@pytest.mark.parametrize(
    ("value", "drugs"),
    [
        ("Nab.Paclitaxel", "nab-paclitaxel"),
        ("paclitaxel_noTrastuzumab", "paclitaxel"),
        ("docetaxel_lapa", "docetaxel+unspecified"),
        ("nivolumab combo", "nivolumab+unspecified"),
        ("tamoxifen 0 mg", "none"),
        ("tamoxifen not started", "none"),
        ("placebo to match erlotinib", "none"),
        ("nivolumab (post-ipilimumab)", ""),
        ("acx4 + taxol", ""),
        ("ECX4", ""),
        ("FOLFOX4", "fluorouracil+leucovorin+oxaliplatin"),
        ("LapatinibTrastuzumab", "lapatinib+trastuzumab"),
    ],
)
def test_a_value_neither_gains_nor_loses_a_drug(value, drugs):
    assert read("drugs", {"treatment": [value, "cisplatin"]}) == [drugs, "cisplatin"]


def test_a_placebo_in_the_place_of_a_second_drug_is_not_no_drug():
    arms = ["paclitaxel_placebo", "paclitaxel_ipatasertib"]
    assert read("drugs", {"treatment": arms}) == ["", "ipatasertib+paclitaxel"]


def test_a_patients_untreated_sample_has_the_drug_of_the_others():
    fields = {"patient": ["P1", "P1", "P2"], "tamoxifen treatment": ["no", "yes", "no"]}
    assert read("drugs", fields) == ["tamoxifen", "tamoxifen", "none"]


@pytest.mark.parametrize(
    ("design", "drugs"),
    [
        (
            "Cisplatin, at a dose of 75 mg/m2 every three weeks, and gemcitabine were given to "
            "all patients.",
            "cisplatin+gemcitabine",
        ),
        ("Patients received docetaxel; bevacizumab was not given.", "docetaxel"),
        ("Patients received nivolumab after ipilimumab had failed.", "nivolumab"),
        ("Patients received paclitaxel plus XYZ-1234.", "paclitaxel+unspecified"),
        ("Patients received regimens containing oxaliplatin.", "oxaliplatin+unspecified"),
        ("Patients who had received platinum were treated with Opdivo.", ASKS),
        ("Patients received docetaxel, which is related to paclitaxel.", ASKS),
        ("Patients received docetaxel. The regimen also contained carboplatin.", ASKS),
        ("Patients received docetaxel +/- bevacizumab.", ASKS),
        ("Tamoxifen was given to half of the patients.", ASKS),
        ("Patients received paclitaxel, plus trastuzumab for HER2+ tumours.", ASKS),
        ("Patients received methotrexate and prednisone (40%).", ASKS),
        ("Not all patients received cisplatin.", ASKS),
        ("Patients were treated with letrozole, anastrozole and exemestane.", ASKS),
        ("Patients received sorafenib (20) and bexarotene (25).", ASKS),
        ("With cisplatin on the first day of each cycle, patients received etoposide.", ASKS),
        ("Patients received cisplatin and flourouracil.", "cisplatin+unspecified"),
        ("Patients received BRAF and MEK inhibitors.", "class:braf inhibitor+class:mek inhibitor"),
        ("Patients' treatment consisted of carboplatin and paclitaxel.", "carboplatin+paclitaxel"),
    ],
)
def test_a_sentence_gives_only_the_drugs_of_one_regimen(design, drugs):
    found = read("drugs", {"age": [50, 60]}, design=design)
    assert found == (ASKS if drugs == ASKS else [drugs] * 2)
