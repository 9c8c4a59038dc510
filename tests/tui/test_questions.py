"""Each question has its evidence and its answers on its own screen, and none is a dead end."""

import json
from collections import defaultdict

from curator.model.mapping import FromField
from curator.project.storage import store_parts
from curator.tui.dialogs.help import key_name, keys_of
from curator.tui.queue.screen import QueueScreen
from curator.tui.study.samples import SamplesScreen
from curator.tui.study.screen import StudyScreen
from tests.tui.driving import SIZE, trial


def flat(ui):
    return " ".join(ui.text.split())


async def test_twins_are_shown_side_by_side_and_grouped_by_one_key(project, drive):
    people = [*range(100), *range(20)]
    fields = {
        "title": [f"array {n}" for n in range(SIZE)],
        "patient id": "",
        "tumor size": [1 + n / 10 for n in people],
        "grade": [1 + n % 3 for n in people],
        "age": [30 + n % 47 for n in people],
        "overall survival (months)": [3.5 + n for n in people],
        "vital status": ["alive" if n % 3 else "dead" for n in people],
        "pathologic response": ["RD" if n % 5 else "pCR" for n in people],
    }
    store_parts(project, [trial(more=fields, summary="Breast tumours before epirubicin.")])
    async with drive("GSE1") as ui:
        assert "┌ GSM1 " in ui.text and "└ GSM101 " in ui.text
        await ui.press("s")
        assert "40 of 120 samples" in ui.text and "GSM101" in ui.lines[3]
        await ui.press("escape", "1")
    assert project.review("GSE1").patients == 100


async def test_samples_on_which_two_fields_disagree_are_shown(project, drive):
    notes = ["FEC x 4"] * 7 + ["FAC x 4"] * (SIZE - 7)
    store_parts(
        project, [trial(more={"treatment": "FAC", "treatment comments": notes}, drug="FAC")]
    )
    async with drive("GSE1") as ui:
        await ui.press("right", "right")
        assert "7 samples FAC FEC x 4" in flat(ui)


async def test_a_class_is_named_and_the_other_drugs_stay(project, drive):
    arms = ["anthracycline + paclitaxel"] * 110 + ["cisplatin"] * 10
    store_parts(project, [trial(more={"treatment": arms}, drug="chemotherapy", pubmed_ids=["7"])])
    async with drive("GSE1") as ui:
        await ui.press("left", "1")
        assert "an anthracycline" in ui.cursor
        await ui.press("1")
        await ui.click("epirubicin", times=2)
        await ui.press("enter")
    drugs = project.review("GSE1").columns["drugs"]
    assert set(drugs.cells) == {"epirubicin+paclitaxel", "cisplatin"}
    assert drugs.decision.reason == "PMID 7"


async def test_arms_that_pass_are_confirmed_together(project, drive):
    arms = ["epirubicin"] * 110 + ["cisplatin"] * 105
    store_parts(project, [trial(more={"treatment": arms}, size=215, drug="chemotherapy")])
    async with drive("GSE1") as ui:
        await ui.press(*["enter"] * 5)
        assert "215 patients in 2 cohorts" in ui.text


async def test_a_stale_study_opens_at_the_samples_that_changed(studied, drive):
    studied.accept("GSE1", "response")
    answers = ["pCR", *("RD" if n % 5 else "pCR" for n in range(2, SIZE + 1))]
    store_parts(studied, [trial(more={"pathologic response": answers})])
    async with drive("GSE1") as ui:
        assert "1 sample changed" in ui.cursor
        assert "1 did not respond → responded GSM1" in flat(ui)
        await ui.press("enter")
    assert studied.review("GSE1").columns["response"].confirmed


async def test_a_cohort_that_leaves_the_manifest_is_announced(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press(*["enter"] * 5, "x", "7")
        assert "GSE1 no longer qualifies (it had 120 patients)" in flat(ui)


async def test_an_unknown_criterion_is_the_first_reason_offered_for_excluding(project, drive):
    store_parts(project, [trial(more={"treatment": ""}, drug="surgery alone or not")])
    project.set("GSE1", "drugs", "")
    async with drive() as ui:
        await ui.press("x", "enter")
        assert not project.review("GSE1").exclusion
        await ui.press("1")
    assert [step.step for step in project.funnel().steps if step.failed] == ["treatment"]


async def test_studies_are_assigned_one_by_one_or_as_listed(studied, drive):
    store_parts(studied, [trial("GSE2", first=1001, drug="cisplatin")])
    async with drive() as ui:
        await ui.press("/", ["patients>=100"], "enter", "G", ["ben"], "enter", "escape")
        await ui.app.open("GSE2")
        await ui.press("@", ["cleo"], "enter")
        assert "cleo" in ui.lines[0]
    assert [studied.review(name).assignees for name in ("GSE1", "GSE2")] == [["ben"], ["cleo"]]


async def test_a_regular_expression_is_shown_only_when_asked_why(studied, drive):
    studied.set("GSE1", "patient", FromField("title", pattern=r"_(P\d+)_"))
    async with drive("GSE1") as ui:
        assert "T1_P0_good → P0" in flat(ui) and "\\d" not in ui.text
        await ui.press("H")
        assert "\\d" not in ui.text
        await ui.press("escape", "y")
        assert r"_(P\d+)_" in ui.text and "patient id" in ui.text


async def test_a_suggestion_from_outside_is_confirmed_only_at_the_cursor(studied, drive, cli):
    mapping = {"kind": "constant", "value": "adjuvant"}
    offer = {"accession": "GSE1", "column": "setting", "mapping": mapping, "by": "a script"}
    cli("suggest", "-", input=json.dumps(offer | {"reason": "A guess.", "quotes": ["Tumours of"]}))
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "enter")
        columns = studied.review("GSE1").columns
        assert columns["drugs"].confirmed and not columns["setting"].confirmed
        assert "setting" in ui.cursor and "from a script" in ui.text
        await ui.press("enter")
    assert studied.review("GSE1").columns["setting"].decision.action.origin == "a script"


async def test_a_tall_screen_lists_every_arm(project, drive):
    drugs = [
        "cisplatin",
        "carboplatin",
        "docetaxel",
        "paclitaxel",
        "epirubicin",
        "doxorubicin",
        "topotecan",
    ]
    arms = [*drugs, *(f"{drug} + etoposide" for drug in drugs[:6])]
    store_parts(project, [trial(more={"treatment": arms * 10}, size=130, drug="chemotherapy")])
    async with drive("GSE1", size=(120, 40)) as ui:
        await ui.press("left")
        assert ui.text.count("○ 10 patients") == 13 and "doxorubicin + etoposide" in ui.text


def test_a_key_has_one_meaning_on_all_screens():
    meanings = defaultdict(set)
    for screen in (QueueScreen, StudyScreen, SamplesScreen):
        for key in keys_of(screen):
            meanings[key_name(key)].add(key.action)
    # These take, leave, move to or search whatever the screen lists.
    general = {"enter", "esc", "→", "←", "/"}
    assert {name for name, actions in meanings.items() if len(actions) > 1} <= general


async def test_a_value_that_was_left_empty_is_named_and_v_opens_at_it(project, drive):
    answers = ["RD"] * 90 + ["pCR"] * 27 + ["zq"] * 3
    store_parts(project, [trial(more={"pathologic response": answers})])
    async with drive("GSE1") as ui:
        await ui.click("Outcome")
        assert "“zq”" in ui.text
        await ui.press("v", "space", "enter")
    assert project.review("GSE1").cells("response").count("0") == 93


async def test_an_endpoints_kind_is_confirmed_with_its_time_and_can_be_changed(studied, drive):
    async with drive("GSE1") as ui:
        await ui.click("Outcome")
        assert "kind of survival" not in ui.text
        await ui.press("enter")
        assert studied.review("GSE1").columns["os_kind"].confirmed
        await ui.click("Outcome")
        await ui.click("survival time")
        await ui.press("K", ["dss"], "enter")
        assert "dss: median" in ui.cursor
    assert set(studied.review("GSE1").cells("os_kind")) == {"dss"}


async def test_a_question_with_one_answer_offers_other_ways_on(project, drive):
    fields = {"title": [f"array {n}" for n in range(SIZE)], "patient id": ""}
    summary = "Sequential biopsies were taken from the same patients with breast cancer."
    store_parts(project, [trial(more=fields, summary=summary)])
    async with drive("GSE1") as ui:
        assert "? patient" in ui.cursor
        await ui.press("3")
        assert "Attach a clinical table" in ui.text
        await ui.press("escape", "4", "1")
    assert project.review("GSE1").exclusion.action.ground == "patients"


async def test_codes_that_an_answer_leaves_empty_are_named_and_filled_in_turn(project, drive):
    codes = ["FAC"] * (SIZE - 5) + ["Q7"] * 3 + ["Z9"] * 2
    notes = ["FEC x 4"] * 7 + ["FAC x 4"] * (SIZE - 7)
    more = {"treatment": codes, "treatment comments": notes}
    store_parts(project, [trial(more=more, drug="FAC")])
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "1")
        assert "“Q7”, “Z9”" in ui.text
        await ui.press("v", ["cisplatin"], "enter", ["docetaxel"], "enter", "enter")
        assert "Left empty" not in ui.text
    assert project.review("GSE1").cells("drugs")[-3:] == ["cisplatin", "docetaxel", "docetaxel"]


async def test_a_typed_meaning_replaces_the_old_one_and_outlasts_a_move(project, drive):
    store_parts(project, [trial(more={"arm": ["A"] * (SIZE - 5) + ["B"] * 3 + ["C"] * 2})])
    project.set("GSE1", "drugs", FromField("arm", values=dict.fromkeys("ABC", "cisplatin")))
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "v", "down", ["ketoconazole + taxol"], "down")
        await ui.press("backspace", "enter", "enter")
    drugs = project.review("GSE1").cells("drugs")
    assert drugs[-6:] == ["cisplatin", *["ketoconazole+paclitaxel"] * 3, "", ""]


async def test_enter_passes_over_a_lent_column_that_no_cohort_needs(project, drive):
    part = trial("GSE2", {"age": [30 + n for n in range(20)]}, size=20)
    store_parts(project, [trial(), part])
    async with drive("GSE1") as ui:
        await ui.press(*["enter"] * 5)
    review = project.review("GSE1")
    assert review.state == "qualified" and review.columns["age_years"].state == "suggested"


async def test_cohorts_taken_together_are_counted_together_in_the_banner_and_queue(project, drive):
    arms = ["epirubicin"] * 110 + ["cisplatin"] * 100
    store_parts(project, [trial(more={"treatment": arms}, size=210)])
    async with drive("GSE1") as ui:
        await ui.press(*["enter"] * 4)
        assert "210 patients in 2 cohorts" in ui.lines[1] and "22 responders" in ui.text
        await ui.press("enter")
        assert "Qualifies, with 210 patients in 2 cohorts" in ui.text


async def test_an_arm_of_a_few_does_not_stand_for_a_study_whose_arms_are_mostly_unstated(project):
    store_parts(project, [trial(more={"treatment": ["epirubicin"] * 2 + ["NA"] * (SIZE - 2)})])
    project.set("GSE1", "drugs", FromField("treatment"))
    assert len(project.review("GSE1").best.members) == SIZE - 2


async def test_the_queue_shows_drugs_under_a_protocol_that_pools_them(project, drive):
    project.use_protocol("immunotherapy")
    arms = ["nivolumab", "pembrolizumab"] * (SIZE // 2)
    second = trial("GSE2", first=1000, size=30, drug="nivolumab")
    store_parts(project, [trial(more={"treatment": arms}, drug="nivolumab"), second])
    async with drive() as ui:
        assert "several" in ui.cursor and "nivolumab" in ui.lines[5]


async def test_the_citation_of_a_picked_drug_is_typed_next(project, drive):
    store_parts(project, [trial(more={"treatment": "anthracycline"}, drug="chemotherapy")])
    async with drive("GSE1") as ui:
        await ui.press("left", "1", "1", "1", ["Table 1"], "enter")
    drugs = project.review("GSE1").columns["drugs"]
    assert (set(drugs.cells), drugs.decision.reason) == ({"doxorubicin"}, "Table 1")


async def test_an_unknown_criterion_of_the_protocol_leads_to_its_column(project, drive):
    project.use_protocol("immunotherapy")
    store_parts(project, [trial(more={"treatment": ""}, drug="anything")])
    async with drive("GSE1") as ui:
        await ui.press("left", "1")
        assert "drugs" in ui.cursor and "not stated" in ui.cursor


async def test_the_primary_outcome_is_shown_before_a_question_on_another(project, drive):
    store_parts(project, [trial(more={"vital status": ["A", "B"] * (SIZE // 2)})])
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "right")
        assert "needs an answer" in ui.text and "○ response" in ui.cursor


async def test_typed_alternatives_are_never_taken_for_one_drug(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press(
            "right", "right", "t", ["nivolumab or pembrolizumab"], "tab", ["p. 2"], "enter"
        )
        assert "class:anti-pd-1" in ui.text
    assert set(studied.review("GSE1").cells("drugs")) == {"epirubicin"}


async def test_the_reason_for_excluding_tells_nothing_of_a_restricted_table(
    project, drive, tmp_path
):
    store_parts(project, [trial(more={"treatment": ""}, drug="a biopsy")])
    rows = "".join(f"{sample},Keytruda\n" for sample in project.study("GSE1").samples)
    (tmp_path / "secret.csv").write_text(f"sample,drug given\n{rows}")
    project.attach("GSE1", tmp_path / "secret.csv")
    async with drive() as ui:
        await ui.press("x", "1")
    project.share(tmp_path / "shared.jsonl")
    assert project.review("GSE1").exclusion.action.ground == "drugs"
    assert "pembrolizumab" not in (tmp_path / "shared.jsonl").read_text()
