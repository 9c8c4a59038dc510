import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curator
from curator.model.errors import CuratorError
from curator.model.mapping import Constant, FromField
from curator.project.storage import store_parts
from curator.project.viewing import study_cells
from tests.curated import curate, store
from tests.export.helpers import add_table
from tests.made_up import part

FIELDS = {
    "age": ["41", "52", "63", "NA"],
    "os (months)": ["12", "6,5", "24", "1"],
    "vital status": ["dead", "alive", "dead", "alive"],
    "code": ["P1_a", "P1_b", "P2_a", "P3_a"],
    "mystery": ["7", "8", "7", "9"],
}


@pytest.fixture
def small(project):
    store_parts(project, [part(fields=FIELDS)])
    return project


def column(project, name):
    return study_cells(project, "GSE1")[name]


def test_nothing_is_confirmed_until_it_is_accepted(small, cli):
    assert column(small, "os_event") == [""] * 4
    assert study_cells(small, "GSE1", "suggested")["os_event"] == ["1", "0", "1", "0"]
    cli("accept", "gse1", "os")
    assert column(small, "os_days") == ["365.25", "197.84", "730.5", "30.44"]
    assert column(small, "age_years") == [""] * 4


def test_accepting_in_bulk_takes_high_confidence_only_and_is_marked(small):
    sure = [
        c.name for c in small.review("GSE1").columns.values() if c.suggestion.confidence == "high"
    ]
    assert small.accept("GSE1").confirmed == sure != []
    assert {decision.manner for decision in small.history()} == {"bulk"}
    assert small.accept("GSE1").confirmed == []


def test_what_cannot_be_accepted_is_named_and_the_rest_is_saved(small, cli):
    assert "drugs is not confirmed" in cli("accept", "GSE1", "drugs", "age_years", status=1).stderr
    assert column(small, "age_years") == ["41", "52", "63", ""]


def test_accepting_does_not_undo_an_exclusion(small):
    small.exclude("GSE1", "not wanted")
    assert "excluded" in small.accept("GSE1", "cohort").skipped["cohort"]
    assert small.review("GSE1").state == "excluded"


def test_exclusion_takes_its_reason_from_the_failure_or_asks_for_one(project):
    curate(project, drugs="tamoxifen")
    assert "tamoxifen" in project.exclude("GSE1")[0].reason
    curate(project, "GSE2", first=1000)
    with pytest.raises(CuratorError, match="give a reason"):
        project.exclude("GSE2")


@pytest.mark.parametrize(
    ("words", "name", "cells"),
    [
        (["--flip"], "os_event", ["0", "1", "0", "1"]),
        (["--unit", "weeks"], "os_days", ["84", "45.5", "168", "7"]),
        (["--map", "dead=", "--map", "alive=0"], "os_event", ["", "0", "", "0"]),
        (["--field", "CODE", "--pattern", r"(p\d)_"], "patient", ["P1", "P1", "P2", "P3"]),
        (["--field", "mystery", "--map", "7=1", "--map", "8=0"], "response", ["1", "0", "1", ""]),
        (
            ["--field", "mystery", "--unit", "years"],
            "dss_days",
            ["2556.75", "2922", "2556.75", "3287.25"],
        ),
        (["--field", "mystery"], "score", ["7", "8", "7", "9"]),
        (["ABVD"], "drugs", ["bleomycin+dacarbazine+doxorubicin+vinblastine"] * 4),
        (["Taxol, carboplatin"], "drugs", ["carboplatin+paclitaxel"] * 4),
        (["Tumor"], "sample_type", ["tumour"] * 4),
        (["Male", "--sample", "GSM2"], "sex", ["", "male", "", ""]),
        (["--mapping", '{"kind": "each_sample"}'], "patient", ["GSM1", "GSM2", "GSM3", "GSM4"]),
    ],
)
def test_set(small, cli, words, name, cells):
    cli("set", "GSE1", name, *words)
    assert column(small, name) == cells


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["drugs", "cisplatn"], "cisplatin"),
        (["sex", "both"], "female, male"),
        (["response", "--field", "nope"], "names no one field"),
        (["os_event", "--map", "Dad=1"], "has no Dad"),
        (["patient", "--field", "code", "--pattern", "("], "regular expression"),
        (["age_years", "--flip"], "two values"),
        (["sample", "x"], "not a column that can be set"),
        (["My Column", "x"], "cannot name a column"),
        (["sex", "male", "--sample", "GSM99"], "no sample GSM99"),
        (["dss_days", "--mapping", '{"kind": "field", "key": "mystery"}'], "days, weeks"),
    ],
)
def test_set_refuses_and_saves_nothing(small, cli, words, complaint):
    assert complaint in cli("set", "GSE1", *words, status=1).stderr
    assert small.history() == []


def test_clearing_brings_the_suggestion_back(small, cli):
    cli("set", "GSE1", "os_event", "--flip")
    cli("set", "GSE1", "os_event", "--clear")
    assert small.review("GSE1").columns["os_event"].state == "suggested"


def test_a_correction_is_offered_to_the_next_study_with_that_field(small):
    small.set("GSE1", "response", FromField("mystery", values={"7": "1", "8": "0", "9": "0"}))
    store_parts(
        small,
        [
            part("GSE2", {"mystery": list("8877")}, first=11),
            part("GSE3", {"mystery": list("7856")}, first=21),
        ],
    )
    offered = small.review("GSE2").columns["response"]
    assert offered.state != "confirmed" and "GSE1" in offered.suggestion.reason
    assert "response" not in small.review("GSE3").columns


def test_a_decision_rests_on_what_was_seen(project):
    store(project)
    seen = project.review("GSE1")
    store(project, drugs="cisplatin")
    project.set(seen, "drugs", FromField("x2"))
    assert project.review("GSE1").columns["drugs"].state == "stale"


def test_a_colleagues_unseen_decision_is_not_overwritten(small):
    seen = small.review("GSE1")
    with curator.open(small.path, author="other") as other:
        other.set("GSE1", "drugs", "cisplatin")
    small.set(seen, "drugs", "etoposide")
    assert small.review("GSE1").columns["drugs"].state == "conflict"


def test_a_quotation_that_vanishes_makes_its_decision_stale(project):
    store_parts(project, [part(summary="All had cisplatin.")])
    project.set("GSE1", "drugs", Constant("cisplatin", "had cisplatin"))
    store_parts(project, [part(summary="All had carboplatin.")])
    assert project.review("GSE1").state == "stale"


def test_undo_takes_back_a_whole_step_and_only_adds_to_the_log(small, cli):
    cli("accept", "GSE1", "os", "age_years")
    made = len(small.history())
    assert cli("undo").stdout.count("Undone") == made
    assert (small.review("GSE1").state, len(small.history())) == ("new", 2 * made)
    assert "nothing to undo" in cli("undo", status=1).stderr
    cli("undo", "--redo")
    assert column(small, "age_years")[0] == "41"
    assert len(json.loads(cli("log", "--json").stdout)) == 3 * made


def test_undo_leaves_a_colleagues_later_decision_alone(small):
    small.set("GSE1", "grade", "1")
    with curator.open(small.path, author="other") as other:
        other.set("GSE1", "grade", "2")
    with pytest.raises(CuratorError, match="other has since changed"):
        small.undo()
    assert column(small, "grade") == ["2"] * 4


@given(st.lists(st.sampled_from(["1", "2", "3", "undo", "undo", "redo"]), max_size=10))
def test_undo_and_redo_behave_as_in_an_editor(tmp_path_factory, moves):
    with curator.open(tmp_path_factory.mktemp("undo") / "a.db") as project:
        project.db.execute("PRAGMA synchronous = OFF")
        store_parts(project, [part(size=1)])
        past, future = [""], []
        for move in moves:
            if move.isdigit():
                project.set("GSE1", "grade", move)
                past, future = [*past, move], []
            elif move == "undo" and len(past) > 1:
                project.undo()
                future.append(past.pop())
            elif move == "redo" and future:
                project.redo()
                past.append(future.pop())
            else:
                with pytest.raises(CuratorError, match="nothing to"):
                    getattr(project, move)()
            assert column(project, "grade") == past[-1:]


def test_notes_and_flags(small, cli):
    cli("note", "GSE1", "ask the [authors]", "--flag")
    assert small.review("GSE1").flagged
    assert "ask the [authors]" in cli("show", "GSE1").stdout
    cli("note", "GSE1", "--unflag")
    assert not small.review("GSE1").flagged


def test_a_stale_suggestion_gives_way_to_todays(project):
    text = "Tumor biopsies of breast cancer patients. All patients were treated with {}."
    store_parts(project, [part(summary=text.format("epirubicin"))])
    project.accept("GSE1", "drugs")
    store_parts(project, [part(summary=text.format("cisplatin"))])
    drugs = project.review("GSE1").columns["drugs"]
    assert (drugs.state, drugs.cells[0]) == ("stale", "cisplatin")


def test_a_stale_table_that_misses_new_text_must_be_set_anew(small):
    small.set("GSE1", "response", FromField("mystery", values={"7": "1", "8": "0", "9": "0"}))
    store_parts(small, [part(fields=FIELDS | {"mystery": ["7", "8", "seven", "9"]})])
    assert "lacks seven" in small.accept("GSE1", "response").skipped["response"]


def test_a_cohort_does_not_end_an_exclusion(small, cli):
    small.exclude("GSE1", "not wanted")
    assert "include it first" in cli("cohort", "GSE1", status=1).stderr


def test_undo_on_one_study_leaves_the_rest_of_the_step(project):
    store_parts(project, [part("GSE1"), part("GSE2", first=9)])
    project.exclude(["GSE1", "GSE2"], "both")
    project.undo("GSE1")
    assert [review.state for review in project.reviews(["GSE1", "GSE2"])] == ["new", "excluded"]
    assert [decision.target.accession for decision in project.undo()] == ["GSE2"]


def test_absurd_numbers_break_nothing(project, cli):
    store_parts(project, [part(fields={"age": ["9" * 400, "1e99", "50", "60"]})])
    cli("count", "GSE1", 10**20, "--citation", "x", status=1)
    cli("set", "GSE1", "age_years", "--field", "age", "--unit", "years")
    assert "impossible" in cli("audit").stdout


def test_a_correction_that_reads_titles_is_not_offered_elsewhere(project):
    store_parts(project, (part(f"GSE{n}", {"title": list("abcd")}, first=10 * n) for n in (1, 2)))
    before = project.review("GSE2").columns
    project.set("GSE1", "regimen", FromField("title"))
    assert project.review("GSE2").columns == before


def test_grouping_two_samples_does_not_count_the_rest(small):
    small.set("GSE1", "patient", "")
    small.waive("GSE1", "patients", "a pilot")
    assert "patient" in small.review("GSE1").best.awaiting
    store_parts(small, [part("GSE2", {"cell line": "MCF7"}, first=9)])
    small.override("GSE2", "patient", {"GSM9": "A", "GSM10": "A"})
    assert small.review("GSE2").patients is None


@pytest.mark.parametrize(
    "mistake",
    [
        lambda project: project.define_cohort("GSE1", {"response": "1"}),
        lambda project: project.define_cohort("GSE1", keep_missing=1),
        lambda project: project.state_patients("GSE1", 120.0, "Table 1"),
        lambda project: project.include("GSE1", None),
        lambda project: project.note("GSE1", "\ud800"),
    ],
)
def test_an_argument_of_the_wrong_type_never_reaches_the_log(project, mistake):
    before = curate(project).log
    with pytest.raises(CuratorError):
        mistake(project)
    assert project.history() == before


def test_an_exclusion_quotes_no_restricted_value(project):
    curate(project, drugs=None, cohort=False)
    add_table(project, "GSE1", restricted=True, agent=["docetaxel", "cisplatin"] * 60)
    project.set("GSE1", "drugs", FromField("agent"))
    assert [decision.reason for decision in project.exclude("GSE1")] == ["fails on patients"]


def test_a_new_cohort_says_whose_patients_it_takes(project, cli):
    curate(project, size=300, cohort=False, sex=["male", "female"] * 150, grade=[*"112"] * 100)
    selections = [("sex", "male"), ("grade", "1")]
    ids = {project.preview_cohort("GSE1", {c: [v]}).id: f"{c}={v}" for c, v in selections}
    cli("cohort", "GSE1", "--where", ids[max(ids)])
    told = cli("cohort", "GSE1", "--where", ids[min(ids)]).stderr
    assert f"{max(ids)} no longer qualifies" in told and f"100 × counted in {min(ids)}" in told


def test_a_study_that_the_rules_fail_on_stops_no_other(project, monkeypatch):
    def suggest(study, *_):
        return [] if study.accession == "GSE1" else 1 / 0

    monkeypatch.delenv("CURATOR_DEBUG")
    monkeypatch.setattr("curator.suggest.engine.suggest", suggest)
    store(project, "GSE2", first=500)
    curate(project)
    assert project.funnel().qualified == ["GSE1"]
    assert "ZeroDivisionError" in project.review("GSE2").columns["patient"].suggestion.reason
