import pytest

from tests.suggest.helpers import ASKS, NOTHING, followed_up, read, study, suggested

MONTHS, EVENTS = followed_up()
TRUTH = [str(event) for event in EVENTS]
DAYS = pytest.approx([months * 30.4375 for months in MONTHS], rel=0.01, abs=2)
DAYS_AS_READ = read("os_days", {"os (months)": MONTHS})


def coded(event, censored):
    return [event if each else censored for each in EVENTS]


def days(column, fields, **about):
    cells = read(column, fields, **about)
    return cells if isinstance(cells, str) else [float(cell) for cell in cells]


def times(median, largest):
    return [round(median * share, 1) for share in (0.3, 0.7, 1, 1.2)] + [largest]


@pytest.mark.parametrize(
    ("name", "event", "censored"),
    [
        ("vital status", "Dead", "Alive"),
        ("Vital_Status", "D", "A"),
        ("status", "deceased", "living"),
        ("status", "DOD", "NED"),
        ("patient outcome", "died of other causes", "alive with disease"),
        ("follow up status", "DEAD", "ALIVE"),
        ("OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("death", "yes", "no"),
        ("deceased", "TRUE", "FALSE"),
        ("Dead", "1.0", "0.0"),
        ("alive", "no", "yes"),
        ("alive", "0", "1"),
        ("os.event", "1", "0"),
        ("osevent", "1", "0"),
        ("os status", "1", "0"),
        ("survival status", "1", "0"),
        ("status (0=alive, 1=dead)", "1", "0"),
        ("status (1=alive, 0=dead)", "0", "1"),
        ("status (1: alive; 2: dead)", "2", "1"),
        ("status (alive=1, dead=2)", "2", "1"),
        ("status (0-dead, 1-alive)", "0", "1"),
        ("status_dead_0_alive_1", "0", "1"),
        ("vital_0_dead_1_alive", "0", "1"),
        ("death (1=yes)", "1", "0"),
        ("death (1=yes, 2=no)", "1", "2"),
        ("alive (1=yes, 0=no)", "0", "1"),
        ("os censor (1=censored)", "0", "1"),
        ("overall survival censoring (0=censored, 1=event)", "1", "0"),
        ("death (defined as death from any cause): 0 = no", "1", "0"),
        ("overall_event (death from any cause)", "death", "no death"),
        ("censored", "no", "yes"),
        ("os_censor", "1", "0"),
        ("os_censor", "0", "1"),
        ("Survival Status", "Dead ", "Alive"),
        ("outcome at last contact", "Died", "Not dead"),
        ("death due to cancer", "Y", "N"),
    ],
)
def test_deaths_however_they_are_written(name, event, censored):
    assert read("os_event", {"os months": MONTHS, name: coded(event, censored)}) == TRUTH


@pytest.mark.parametrize(
    ("name", "event", "censored"),
    [
        ("relapse", "yes", "no"),
        ("recurrence status", "Recurrent", "Non-Recurrent"),
        ("recurrence", "recurrence", "no recurrence"),
        ("relapse status", "relapsed", "not relapsed"),
        ("DFS_STATUS", "1:Recurred/Progressed", "0:DiseaseFree"),
        ("disease status", "relapse", "relapse-free"),
        ("outcome", "recurrence", "NED"),
        ("relapse free", "no", "yes"),
        ("disease-free", "N", "Y"),
        ("disease free survival event", "1", "0"),
        ("dfs_cens", "1", "0"),
        ("biochemical recurrence (BCR)", "1", "0"),
        ("bcr_event", "BCR_Algorithm", "NO"),
        ("recurrence (1)", "1", "0"),
        ("progression (1=yes; 0=no)", "1", "0"),
        ("rfs (no relapse=1, relapse=0)", "0", "1"),
        ("rfs no relapse=1 relapse=0", "0", "1"),
        ("case_control_0_case_1_control", "0", "1"),
        ("event", "1", "0"),
        ("recurrence", "local recurrence", "none"),
        ("recurrence", "distant", "no"),
        ("relapse", "R", "NR"),
        ("recurrence", "Biochemical", "None"),
        ("recurrence", "yes (liver)", "no"),
    ],
)
def test_relapses_however_they_are_written(name, event, censored):
    assert read("rfs_event", {"rfs months": MONTHS, name: coded(event, censored)}) == TRUTH


@pytest.mark.parametrize("name", ["censored", "os_censor", "status", "survival", "vital status"])
def test_a_code_with_nothing_to_go_by_is_a_question(name):
    fields = {"os months": [10, 20, 30, 40] * 10, name: [0, 0, 0, 0, 1, 1, 1, 1] * 5}
    asked = suggested(study(fields), "os_event")
    assert asked.mapping is None
    assert len(asked.options) == 2


def test_times_alone_do_not_settle_a_bare_status():
    assert read("os_event", {"survival months": MONTHS, "status": EVENTS}) == ASKS


def test_a_bare_status_is_settled_by_another_outcome():
    fields = {"survival months": MONTHS, "status": coded(0, 1), "relapse": coded("yes", "no")}
    assert read("os_event", fields) in (TRUTH, ASKS)
    assert read("os_event", fields | {"status": EVENTS}) == TRUTH


@pytest.mark.parametrize("name", ["death", "os status"])
def test_a_name_that_the_data_contradict_is_a_question(name):
    assert read("os_event", {"os months": MONTHS, name: coded(0, 1)}) == ASKS


def test_codes_and_units_explained_in_the_description():
    note = "STATUS: 0 = death due to cancer ; 1 = end of follow-up FUT: Years from surgery"
    fields = {"status": coded(0, 1), "fut": [m / 12 for m in MONTHS], "description": note}
    assert read("os_event", fields) == TRUTH
    assert days("os_days", fields) == DAYS


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("overall survival (months)", str),
        ("OS.months", lambda m: str(m).replace(".", ",")),
        ("OverallSurvival", lambda m: f"{m} months"),
        ("survival time", lambda m: f"{m}m"),
        ("survtime", str),
        ("os", lambda m: round(m * 30.4375)),
        ("os_time", lambda m: round(m / 12, 3)),
        ("follow-up (yrs)", lambda m: m / 12),
        ("survival_wks", lambda m: m * 30.4375 / 7),
        ("days to death or last follow up", lambda m: round(m * 30.4375)),
        ("months from surgery to last contact", str),
        ("time", str),
        ("futime", lambda m: round(m * 30.4375)),
        ("fu", lambda m: f"{m / 12:.3f} years" if m > 24 else f"{m} months"),
    ],
)
def test_times_in_any_unit(name, write):
    assert days("os_days", {name: [*map(write, MONTHS)], "dead": EVENTS}) == DAYS


@pytest.mark.parametrize(
    "times", [[1, 5, 9, 14, 18], [20, 100, 200, 300, 400], [0.5, 1.5, 2.2, 2.9, 3.1]]
)
def test_a_range_that_fits_several_units_is_a_question(times):
    assert read("os_days", {"os time": times}) == ASKS


def test_an_impossible_unit_is_a_question():
    assert read("os_days", {"os (years)": [30, 90, 140, 200]}) == ASKS


def test_a_time_takes_the_unit_of_another_with_the_same_values():
    fields = {"os weeks": [30, 60, 90, 120, 150], "pfs": [10, 20, 90, 120, 150]}
    assert read("rfs_days", fields) == ["70", "140", "630", "840", "1050"]


def test_codes_for_unknown_are_not_times():
    fields = {"os months": [12, 24, -99, 36, 999, "n/a"]}
    assert read("os_days", fields) == ["365.25", "730.5", "", "1095.75", "", ""]


@pytest.mark.parametrize(
    ("event", "censored"), [("{}", "{} (A)"), ("{}", "{}+"), ("{} (D)", "{} (A)"), ("{}", ">{}")]
)
def test_time_and_status_in_one_cell(event, censored):
    cells = [form.format(m) for form, m in zip(coded(event, censored), MONTHS, strict=True)]
    assert read("os_event", {"survival (months)": cells}) == TRUTH
    assert days("os_days", {"survival (months)": cells}) == DAYS


@pytest.mark.parametrize("name", ["os_event", "os status", "event"])
def test_a_capped_time_does_not_make_events_of_all_the_others(name):
    cells = [*MONTHS]
    for at in [at for at, event in enumerate(EVENTS) if not event][:2]:
        cells[at] = f">6{at}"
    assert read("os_event", {"os (months)": cells, name: EVENTS}) == TRUTH


def test_a_cap_is_no_status():
    cells = [*MONTHS]
    cells[EVENTS.index(0)] = ">60"
    assert read("os_event", {"os (months)": cells}) in (ASKS, NOTHING)
    assert read("rfs_event", {"pfs (months)": cells, "relapse": EVENTS}) == TRUTH


@pytest.mark.parametrize("name", ["os (months)", "overall survival"])
def test_a_unit_beside_one_time_is_not_that_of_the_others(name):
    found = days("os_days", {name: ["12 days", *MONTHS[1:]], "os event": EVENTS})
    assert found == pytest.approx([12, *DAYS.expected[1:]], rel=0.01, abs=2)


def test_event_times_and_censoring_times_in_two_fields():
    fields = {
        "metastasis event": EVENTS,
        "months to metastasis": [m if e else "NA" for m, e in zip(MONTHS, EVENTS, strict=True)],
        "follow up months": [m + 20 * e for m, e in zip(MONTHS, EVENTS, strict=True)],
    }
    assert days("rfs_days", fields) == DAYS
    assert read("rfs_kind", fields)[0] == "dmfs"
    del fields["follow up months"]
    assert read("rfs_days", fields) == ASKS  # times for events alone are unusable


def test_days_to_death_beside_days_to_last_follow_up():
    pairs = list(zip(MONTHS, EVENTS, strict=True))
    fields = {
        "days_to_last_followup": ["" if e else m * 30.4375 for m, e in pairs],
        "days_to_death": [m * 30.4375 if e else "" for m, e in pairs],
        "vital_status": coded("Dead", "Alive"),
    }
    assert days("os_days", fields) == DAYS


def test_follow_up_is_not_the_time_of_a_relapse():
    fields = {"follow up months": MONTHS, "dead": EVENTS, "relapse": EVENTS}
    assert read("rfs_days", fields) == NOTHING


def test_a_time_between_two_dates():
    fields = {
        "date of diagnosis": ["2001-01-01", "2001-06-01"],
        "date of death": ["2002-01-01", "NA"],
        "date of last follow-up": ["2001-12-01", "2001-06-30"],
        "status": ["dead", "alive"],
    }
    assert read("os_days", fields) == ["365", "29"]


def test_dates_that_could_be_day_first_or_month_first_give_no_time():
    dates = {"surgery date": ["01/02/2001"] * 2, "last follow up date": ["03/04/2003"] * 2}
    assert read("os_days", dates | {"status": ["dead", "alive"]}) == NOTHING


@pytest.mark.parametrize(
    "name",
    [
        "metastasis",
        "lymph node metastasis",
        "predicted relapse",
        "bone relapse",
        "recurrence score",
        "bcr-abl",
        "smoking status",
        "kras status",
    ],
)
def test_fields_that_are_not_the_relapse_endpoint(name):
    assert read("rfs_event", {name: EVENTS}) == NOTHING


def test_survival_after_relapse_is_not_overall_survival():
    assert read("os_days", {"survival after relapse (months)": MONTHS}) == NOTHING


def test_each_endpoint_keeps_its_own_time():
    later = [m + 12 for m in MONTHS]
    fields = {"t.dmfs": later, "e.dmfs": EVENTS, "t.rfs": MONTHS, "e.rfs": EVENTS}
    assert days("rfs_days", fields) == DAYS
    assert read("rfs_kind", fields)[0] == "rfs"


def test_death_from_any_cause_comes_before_death_of_disease():
    fields = {"cancer specific death": [0] * 79 + [1], "death": EVENTS, "follow up months": MONTHS}
    assert read("os_event", fields) == TRUTH


def test_a_status_whose_events_are_not_understood_is_a_question():
    assert read("rfs_event", {"recurrence": ["none"] * 8 + ["type 2b", "type 3"]}) == ASKS


def test_an_event_of_no_stated_kind_is_a_question_unless_the_text_names_it():
    fields = {"time": MONTHS, "event": EVENTS}
    assert read("os_event", fields) == read("rfs_event", fields) == ASKS
    assert read("rfs_event", fields, summary="The endpoint was disease-free survival.") == TRUTH


def test_a_landmark_and_a_calendar_year_are_not_survival():
    fields = {"5-year survival": ["yes", "no", "no"], "year of death": [2001, 2004, 2009]}
    assert (read("os_event", fields), read("os_days", fields)) == (ASKS, NOTHING)


def test_a_value_with_both_answers_is_neither():
    assert read("os_event", {"died": ["No, 1=Yes: 1", "No, 1=Yes: 0"]}) == ASKS


def test_a_time_that_includes_follow_up_does_not_show_who_had_the_event():
    fields = {
        "time to death or last follow-up (months)": [22, 40, 31, 9],
        "time to relapse or last follow-up (months)": ["NA", 17, 30, 8],
        "current": ["R", "PF", "D", "R"],
    }
    asked = suggested(study(fields), "rfs_event")
    assert (asked.mapping, asked.options, asked.evidence[0].field) == (None, [], "current")


@pytest.mark.parametrize("status", ["PF_STATUS", "pfse"])
def test_a_status_goes_with_a_time_of_a_like_name(status):
    cells = ["Progressed", "Not Progressed", "Progressed"] if "_" in status else [1, 0, 1]
    assert read("rfs_event", {"PFS_MONTHS": [5, 20, 8], status: cells}) == ["1", "0", "1"]


def test_a_clock_that_starts_later_is_named_and_doubted():
    made = study({"OS from second line (months)": [5, 20, 8], "death": [1, 0, 1]})
    assert suggested(made, "os_days").confidence == "medium"
    assert suggested(made, "os_start").mapping.value == "second line"


@pytest.mark.parametrize("kind", ["os", "dss"])
def test_the_kind_of_survival_is_a_column(kind):
    assert read("os_kind", {f"{kind} months": [5, 20, 8], f"{kind} event": [1, 0, 1]}) == [kind] * 3


def test_batches_may_give_one_time_in_different_units():
    fields = {
        "os event": [1, 0, 1, 0, 1, 0],
        "os time (years)": [1.5, 2.5, 8, "", "", ""],
        "os time (days)": ["", "", "", 300, 500, 900],
    }
    assert read("os_days", fields)[2:4] == ["2922", "300"]


def test_one_odd_date_empties_one_cell_and_is_named():
    fields = {
        "date of diagnosis": [f"2001-01-{day}" for day in range(10, 20)],
        "date of last follow-up": ["2002-03", *(f"2002-01-{day}" for day in range(11, 20))],
        "vital status": ["dead", "alive"] * 5,
    }
    assert read("os_days", fields) == ["", *["365"] * 9]
    assert "2002-03" in suggested(study(fields), "os_days").reason


def test_deaths_without_disease_are_deaths():
    assert read("os_event", {"vital status": ["alive", "died free of disease"]}) == ["0", "1"]
    statuses = ["disease free", "recurred", "died without recurrence"]
    assert read("rfs_event", {"dfs status": statuses}) == ["0", "1", "1"]


@pytest.mark.parametrize(
    "name",
    [
        "treatment-free survival (months)",
        "post-relapse survival (months)",
        "time to surgery (months)",
        "duration of response (months)",
        "PFS2 (months)",
    ],
)
def test_times_to_something_else(name):
    assert read("os_days", {name: MONTHS, "death": EVENTS}) == NOTHING
    assert read("rfs_days", {name: MONTHS, "relapse": EVENTS}) == NOTHING


@pytest.mark.parametrize(
    "name", ["survival from day of surgery (months)", "os (months from day 1)", "os (days/30)"]
)
def test_a_unit_word_that_is_not_the_unit(name):
    assert read("os_days", {name: MONTHS, "death": EVENTS}) == DAYS_AS_READ


@pytest.mark.parametrize(
    "name", ["event-free months", "time to first failure (months)", "last available rfs (months)"]
)
def test_times_to_a_relapse(name):
    assert read("rfs_days", {name: MONTHS, "relapse": EVENTS}) == DAYS_AS_READ


def test_dotted_statuses():
    assert read("os_event", {"vital status": ["N.E.D.", "D.O.D.", "d-o.c."]}) == ["0", "1", "1"]


def test_a_status_with_many_unread_values_is_a_question():
    assert read("os_event", {"vital status": ["alive", "dead", "dead", "qx"]}) == ASKS
    assert read("os_event", {"vital status": ["alive", "dead"] * 5 + ["qx"]})[-3:] == ["0", "1", ""]


def test_an_unrelated_status_takes_no_time_away():
    months, events = followed_up()
    fields = {"months to endpoint": months, "metastasis": [("no", "yes")[e] for e in events]}
    fields["chromosome 3 status"] = ["monosomy", "disomy"] * 40
    assert read("rfs_event", fields) == [str(event) for event in events]


def test_a_lone_pfi_in_ovarian_cancer_is_not_progression_free_survival():
    fields = {"pfi (days)": ["65", "210", "393"]}
    assert read("rfs_days", fields, title="Patients with ovarian cancer") == NOTHING
    assert read("rfs_days", fields) == ["65", "210", "393"]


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


def test_dates_are_known_by_their_values():
    fields = {"surgery date": ["2001-01-20"] * 2, "last follow-up": ["2001-01-30", "2001-02-19"]}
    assert read("os_days", fields | {"death": ["yes", "no"]}) == ["10", "30"]


def test_no_one_lives_a_median_of_twelve_years_with_a_rapid_cancer():
    made = study({"os": ["3", "9", "12", "15", "28"]}, title="Glioblastoma of 5 patients")
    assert suggested(made, "os_days").mapping.unit == "months"


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("death (1=yes)", ["1", "0"], ["1", "0"]),
        ("alive (1=yes)", ["1", "0"], ["0", "1"]),
        ("survival (28 days)", ["yes", "no"], ["0", "1"]),
        ("outcome", ["survivor", "non-survivor", "survivor", "healthy"], ["0", "1", "0", ""]),
    ],
)
def test_a_status_with_no_times(name, values, expected):
    assert read("os_event", {name: values}, title="Blood of patients with sepsis") == expected


def test_a_short_term_survivor_is_not_taken_to_be_alive():
    fields = {"survival": ["long-term survivor", "short-term survivor"]}
    assert read("os_event", fields) in (ASKS, NOTHING)


@pytest.mark.parametrize("blank", ["01/00/1900", "99/99/9999", "12/30/1899"])
def test_a_placeholder_for_a_date_is_no_death(blank):
    assert read("os_event", {"date of death": ["03/14/2010", blank]}) == ["1", ""]
