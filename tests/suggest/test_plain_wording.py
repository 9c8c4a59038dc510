"""Ordinary wording that is close to a look-alike's, and must still be read."""

import pytest

from tests.suggest.helpers import followed_up, read

MONTHS, EVENTS = followed_up()
DAYS = read("os_days", {"os (months)": MONTHS})


@pytest.mark.parametrize(
    "name",
    [
        "5-FU based chemotherapy",
        "perioperative regimen",
        "treatment for recurrence",
        "further therapy",
    ],
)
def test_a_studys_only_treatment_field(name):
    assert read("drugs", {name: ["cisplatin", "none"]}) == ["cisplatin", "none"]


def test_yes_and_no():
    fields = {"5-FU": ["yes", "yes", "no"], "oxaliplatin": ["yes", "no", "no"]}
    assert read("drugs", fields) == ["fluorouracil+oxaliplatin", "fluorouracil", "none"]
    assert read("drugs", {"chemotherapy performed": ["yes", "no"]}) == ["unspecified", "none"]


@pytest.mark.parametrize(
    ("value", "drugs"),
    [
        ("cisplatin IV/IP", "cisplatin"),
        ("cisplatin then EBRT", "cisplatin"),
        ("gemcitabine D1+D8", "gemcitabine"),
        ("docetaxel (hormone refractory)", "docetaxel"),
        ("carboplatin (platinum sensitive)", "carboplatin"),
        ("radiotherapy, adjuvant", "none"),
        ("hormone naive", ""),
    ],
)
def test_routes_and_procedures_are_no_drugs(value, drugs):
    assert read("drugs", {"treatment": ["erlotinib", "erlotinib", value]})[2] == drugs


@pytest.mark.parametrize(
    "sentence",
    [
        "All patients in the present study received docetaxel.",
        "Two weeks later patients received docetaxel.",
        "All patients underwent mastectomy and received docetaxel.",
        "Docetaxel was given for 12 weeks to all patients.",
        "As we previously described, patients received docetaxel according to the package insert.",
    ],
)
def test_sentences_about_everyone(sentence):
    assert read("drugs", design=f"We profiled 4 patients. {sentence}") == ["docetaxel"] * 4


@pytest.mark.parametrize(
    "name", ["event-free months", "time to first failure (months)", "last available rfs (months)"]
)
def test_times_to_a_relapse(name):
    assert read("rfs_days", {name: MONTHS, "relapse": EVENTS}) == DAYS


@pytest.mark.parametrize(
    "pair",
    [("non-smoker {} tumor", "non-smoker {} normal"), ("{} baseline", "{} day +14")],
)
def test_a_word_that_both_names_have_parts_no_pair(pair):
    titles = [name.format(number) for number in range(1, 21) for name in pair]
    assert len(set(read("patient", {"title": titles}))) == 20
