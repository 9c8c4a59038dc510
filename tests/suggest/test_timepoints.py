"""Whether a sample was taken before, during or after treatment."""

import pytest

from tests.suggest.helpers import NOTHING, read


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"biopsy": ["pre-treatment", "on-treatment", "post-treatment"]}, ["pre", "on", "post"]),
        ({"timepoint": ["Baseline", "Week 2"]}, ["pre", "on"]),
        ({"time": ["day 0", "14 days", "90 days"]}, ["pre", "on", "on"]),
        ({"visit": ["Pre", "On"]}, ["pre", "on"]),
        ({"title": ["P1_pre", "P1_post"]}, ["pre", "post"]),
        ({"treatment": ["before chemotherapy", "after chemotherapy"]}, ["pre", "post"]),
        ({"week": [0, 4, 12]}, ["pre", "on", "on"]),
        ({"time": ["0hr", "2hr"]}, ["pre", "on"]),
        ({"biopsy": ["archival", "baseline"]}, ["pre", "pre"]),
        ({"title": ["P1 pre nivolumab PD", "P1 post nivolumab PD"]}, ["pre", "post"]),
        ({"timepoint (t0=before, t1=after)": ["T0", "T1"]}, ["pre", "post"]),
        ({"time point": ["pre-infection", "post-infection"]}, NOTHING),
        ({"time point": ["baseline", "4 hr post-LPS"]}, NOTHING),
        ({"history": ["prior radiation", "no prior radiation"]}, NOTHING),
        ({"group": ["pre-treated with cisplatin", "other"]}, NOTHING),
        ({"menopausal status": ["pre", "post"]}, NOTHING),
        ({"title": ["pre-B ALL 1", "T-ALL 2"]}, NOTHING),
        ({"survival time": ["0 days", "90 days", "400 days"]}, NOTHING),
    ],
)
def test_time_points(fields, expected):
    assert read("timepoint", fields) == expected


def test_a_baseline_without_a_treatment_is_no_time_point():
    fields = {"tissue": "muscle (baseline)", "age": [70, 71]}
    assert read("timepoint", fields, title="Ageing in a cohort of men") == NOTHING


def test_untreated_samples_came_first_if_the_text_says_before_and_after():
    fields = {"treatment": ["untreated", "letrozole"]}
    assert read("timepoint", fields, design="Biopsies before and after letrozole.") == [
        "pre",
        "post",
    ]
    assert read("timepoint", fields) == NOTHING


def test_tumours_resected_after_neoadjuvant_treatment():
    design = "We profiled resected tumours after neoadjuvant letrozole."
    assert read("timepoint", design=design) == ["post"] * 4
    design = "Resected tumours predict survival after neoadjuvant therapy."
    assert read("timepoint", design=design) == NOTHING


def test_tumours_that_had_no_neoadjuvant_treatment_are_not_from_after_it():
    design = "We profiled resected tumours. Most had neoadjuvant FOLFOX."
    assert read("timepoint", {"treatment": ["FOLFOX", "untreated"]}, design=design) == ["post", ""]
    design = "We profiled resected tumours. No patient had neoadjuvant therapy."
    assert read("timepoint", design=design) == NOTHING
    design = "Biopsies were profiled, and tumours were resected after neoadjuvant therapy."
    assert read("timepoint", design=design) == NOTHING


@pytest.mark.parametrize(
    ("fields", "design", "later"),
    [
        ({"time": ["T0", "T6"]}, "Samples from before and 6 months after surgery.", "post"),
        (
            {"time": ["month 0", "month 6"]},
            "Samples from before and 6 months after surgery.",
            "post",
        ),
        ({"time": ["T0", "T6"]}, "Samples from before and during treatment.", "on"),
        ({"time": ["T0", "T6"]}, "Samples from two visits.", ""),
        ({"visit": ["V1", "V2"]}, "Biopsies before therapy (V1) and after therapy (V2).", "post"),
        ({"visit": ["V1", "V2"]}, "Biopsies before and during therapy.", "on"),
        ({"title": ["K4_day0", "K4_day14"]}, "Biopsies before and during therapy.", "on"),
        ({"title": ["K4 pre RNA", "K4 post RNA"]}, "", "post"),
        ({"title": ["K4-baseline", "K4-PB1"]}, "Biopsies pre and post treatment.", "post"),
        ({"title": ["K4-baseline", "L5-PB1"]}, "Biopsies pre and post treatment.", ""),
    ],
)
def test_the_text_says_when_the_later_samples_were_taken(fields, design, later):
    assert read("timepoint", fields, design=design) == ["pre", later]


def test_a_time_point_in_the_text():
    assert read("timepoint", design="Biopsies were taken before treatment.") == ["pre"] * 4
    assert (
        read("timepoint", design="Biopsies were taken before treatment and at surgery.") == NOTHING
    )


def test_hours_with_no_baseline_are_no_time_point():
    assert read("timepoint", {"time": ["24h", "48h"] * 2, "agent": ["tamoxifen"] * 4}) == NOTHING


def test_time_points_at_the_end_of_titles():
    titles = [f"Patient {n} {when}" for n in (1, 2) for when in ("PRE", "EDT", "PROG")]
    assert read("timepoint", {"title": titles}) == ["pre", "on", "post"] * 2


def test_the_baseline_of_an_exposure_is_no_time_point():
    titles = [f"S{n} {when}" for n in (1, 2) for when in ("baseline", "4 hours post exposure")]
    assert read("timepoint", {"title": titles, "age": [30, 30, 41, 41]}, title="") == NOTHING
    about = {"title": "Volunteers in a malaria challenge", "summary": "Interferon genes rose."}
    assert read("timepoint", {"time": ["pre", "day 9"], "age": [30, 41]}, **about) == NOTHING


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("month", "M0|M6", "pre|on"),
        ("timepoint", "0w|4w|3mo|1 year", "pre|on|on|on"),
        ("time", "0|3 months", "pre|on"),
        ("time", "C1D1|C1D8|C2D1", "|on|on"),
        ("weeks on treatment", "0|4", "pre|on"),
        ("biopsy", "LS week 0|LS week 12", "pre|on"),
        ("visit", "randomization|week 8|end of study", "pre|on|post"),
        ("timepoint", "baseline|surgery", "pre|post"),
    ],
)
def test_wordings_of_visits(name, values, expected):
    assert read("timepoint", {name: values.split("|")}) == expected.split("|")


def test_an_m_stage_is_no_month():
    assert read("timepoint", {"m": [0, 1]}) == NOTHING


def test_no_sample_is_taken_during_a_vaccination():
    about = {"title": "Influenza vaccination of adults", "design": "Blood of subjects."}
    assert read("timepoint", {"time": ["D0", "D7"]}, **about) == ["pre", "post"]


@pytest.mark.parametrize(
    "design",
    [
        "Biopsies were taken at baseline and surgery.",
        "Blood was collected prior to treatment, then at 2 weeks.",
        "Samples were taken at baseline, 3 months and 12 months.",
        "A baseline biopsy was taken before treatment. A second biopsy followed.",
    ],
)
def test_a_text_with_later_samples_gives_no_time_to_all(design):
    assert read("timepoint", {"age": [50, 61]}, design=design) == NOTHING


def test_storing_a_sample_is_no_later_time():
    design = "Pre-treatment biopsies were obtained and stored at -80 degrees."
    assert read("timepoint", {"age": [50, 61]}, design=design) == ["pre", "pre"]


def test_times_after_an_exposure_that_only_the_names_tell_of():
    fields = {"title": ["sea level", "altitude exposure"], "time": ["baseline", "post 7"]}
    assert read("timepoint", fields | {"age": [20, 20]}, title="Blood of subjects") == NOTHING
