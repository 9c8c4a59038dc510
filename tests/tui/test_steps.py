from curator.project.storage import store_parts
from tests.tui.driving import trial


def confirmed(project, accession="GSE1"):
    return {name for name, column in project.review(accession).columns.items() if column.confirmed}


async def test_right_suggestions_are_all_confirmed_in_six_keys(studied, drive):
    async with drive() as ui:
        await ui.press(*["enter"] * 6)
        assert "GSE1 qualifies, with 120 patients" in ui.text
        assert "1 qualified" in ui.lines[0]
    review = studied.review("GSE1")
    assert review.state == "qualified"
    assert confirmed(studied) == set(review.columns)


async def test_enter_confirms_only_the_step_in_view(studied, drive):
    async with drive("GSE1") as ui:
        assert "120 patients in 120 samples" in ui.text
        await ui.press("enter")
        assert confirmed(studied) == {"patient", "sample_type", *confirmed(studied) & {"timepoint"}}
        await ui.press("right", "right")
        assert "24 responded, 96 did not respond" in ui.text
        assert not confirmed(studied) & {"cancer", "drugs", "response"}


async def test_rows_out_of_view_wait_for_another_enter(studied, drive):
    async with drive("GSE1", size=(80, 14)) as ui:
        await ui.press("right", "right", "right", "enter")
        assert "response" in confirmed(studied)
        assert "os_event" not in confirmed(studied)
        await ui.press("enter")
        assert "os_event" in confirmed(studied)


async def test_enter_never_answers_a_question(demo, drive):
    async with drive("GSE9900009", on=demo) as ui:
        await ui.press(*["enter"] * 9)
        question = demo.review("GSE9900009").columns["os_event"]
        assert question.state == "question"
        assert question.suggestion.options[1].label in ui.text
        await ui.press("2")
        answered = demo.review("GSE9900009").columns["os_event"]
        assert answered.confirmed
        assert answered.mapping == question.suggestion.options[1].mapping
        assert "Kaplan-Meier" in ui.text


async def test_a_skipped_step_is_asked_for_at_the_end(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("enter", "right", *["enter"] * 3)
        assert "Still to confirm: cancer" in ui.text
        assert studied.review("GSE1").state == "started"
        assert ui.app.screen.step == "Disease"


async def test_a_decision_rests_on_what_was_seen(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "right")
        store_parts(studied, [trial(more={"pathologic response": ["pCR", "RD"] * 60})])
        await ui.press("enter")
        assert studied.review("GSE1").columns["response"].state == "stale"
        assert "stale" in ui.cursor


async def test_undo_and_redo_go_to_the_step_that_they_change(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("enter", "enter", "z")
        assert ui.app.screen.step == "Disease"
        assert "cancer" not in confirmed(studied)
        await ui.press("Z", "H")
        assert "cancer" in confirmed(studied)
        assert "redo: cancer" in ui.text


async def test_evidence_is_quoted_and_highlighted(project, drive):
    store_parts(
        project, [trial(more={"treatment": ""}, summary="All patients received cisplatin.")]
    )
    async with drive("GSE1") as ui:
        await ui.press("right", "right")
        strips = ui.app.screen._compositor.render_strips()
        underlined = " ".join(s.text for strip in strips for s in strip if s.style.underline)
        assert underlined.split() == ["Treatment", "epirubicin"]


async def test_the_drug_panel_sets_the_range_against_the_threshold(project, drive, tmp_path):
    lines = [f"BR:LINE{n}" for n in range(30)]
    rows = [
        ["NSC", "name", *lines],
        ["256942", "epirubicin", *(f"{5 + n / 10}" for n in range(30))],
    ]
    (tmp_path / "gi50.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    store_parts(project, [trial()])
    project.load_drugs(tmp_path / "gi50.tsv")
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "end")
        range_line, threshold = (line for line in ui.lines if "━" in line)
        assert "✓ 2.90" in range_line
        assert abs(range_line.count("━") / threshold.count("━") - 2.9) < 0.15
        assert "-7.9 sensitive" in ui.text


async def test_choosing_an_arm_changes_the_verdicts(project, drive):
    store_parts(project, [trial(more={"treatment": ["epirubicin"] * 105 + ["cisplatin"] * 15})])
    async with drive("GSE1") as ui:
        await ui.press("c")
        assert "105 patients, 15 left out" in ui.text
        at = [name for name, *_ in ui.app.screen.lines].index("drugs")
        await ui.press(*["down"] * at, " ")
        assert "✗ treatment" in ui.text
        await ui.press("down", " ", "enter")
        assert "▌ ✓ 15 patients" in ui.text
    best = project.review("GSE1").best
    assert (best.confirmed, best.cohort.where) == (True, {"drugs": ["cisplatin"]})


async def test_a_waiver_needs_a_reason(project, drive):
    store_parts(project, [trial(size=96)])
    async with drive("GSE1") as ui:
        await ui.press("w", "enter")
        assert "Reason is needed" in ui.text
        await ui.press(["four short"], "enter")
        assert "waived: patients" in ui.text
        await ui.press(*["enter"] * 5)
        assert "~ qualified" in ui.text
    assert project.review("GSE1").state == "qualified"


async def test_the_mouse_reaches_steps_rows_and_keys(studied, drive):
    async with drive() as ui:
        await ui.click("GSE1 ", times=2)
        await ui.click("Outcome")
        await ui.click("death")
        await ui.click("flip")
    assert studied.review("GSE1").cells("os_event").count("1") == 80


async def test_counts_are_of_patients_however_many_samples_they_have(demo, drive):
    best = demo.review("GSE9900006").best
    async with drive("GSE9900006", on=demo) as ui:
        await ui.press("right", "right", "right")
        assert f"{best.events} events, {len(best.members) - best.events} censored" in ui.text


async def test_excluding_goes_back_to_the_queue_and_blocks_accepting(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("x", "7")
        assert ui.app.screen is ui.app.queue
        await ui.press("enter", "enter")
        assert "This study is excluded" in ui.text
    assert not confirmed(studied)


async def test_a_protocols_variables_appear_in_the_steps_of_their_roles(project, drive, tmp_path):
    (tmp_path / "own.toml").write_text(
        'name = "own"\n[variables.ebv_status]\nnames = ["EBV"]\n'
        'values = { positive = ["detected"], negative = ["not detected"] }\n'
        '[variables.toxicity]\nrole = "outcome"\nvalues = { mild = [], severe = [] }\n'
    )
    store_parts(project, [trial(more={"EBV": ["detected", "not detected", "not detected"] * 40})])
    project.use_protocol(tmp_path / "own.toml")
    async with drive("GSE1") as ui:
        await ui.click("Outcome")
        assert "toxicity" in ui.text and "ebv" not in ui.text
        await ui.click("Covariates")
        await ui.click("ebv")
        await ui.press("t", ["detected"], "tab", ["PMID 1"], "enter")
    assert set(project.review("GSE1").cells("ebv_status")) == {"positive"}


async def test_a_time_that_names_its_unit_is_not_given_it_twice(project, drive):
    times = [f"{3 + n} months" for n in range(120)]
    store_parts(project, [trial(more={"overall survival (months)": times})])
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "right", "down", "down")
        assert "3 months" in ui.text and "months months" not in ui.text
