import curator
from curator.model.mapping import FromField
from curator.project.storage import store_parts
from tests.curated import look_alikes
from tests.tui.driving import trial

TO_CHECKS = ("left", "left")


async def test_a_finding_is_met_on_the_way_and_can_be_dismissed(demo, drive):
    (finding,) = demo.audit("GSE9900010")
    async with drive("GSE9900010", on=demo) as ui:
        await ui.press(*["enter"] * 5)
        assert finding.message[:40] in ui.text
        await ui.press("1", ["asked the authors"], "enter")
        assert demo.audit("GSE9900010")[0].dismissed
        await ui.press("1")
        assert not demo.audit("GSE9900010")[0].dismissed


async def test_an_overlap_is_confirmed_or_dismissed_but_not_by_enter(demo, drive):
    def status():
        return demo.review("GSE9900015").overlaps[0].status

    async with drive("GSE9900015", on=demo) as ui:
        await ui.press(*TO_CHECKS, "enter", "enter")
        assert status() == "suggested"
        assert "100 patients" in ui.lines[1] and "┌ GSM" in ui.text
        await ui.press("2")
        assert status() == "dismissed"
        assert "120 patients" in ui.lines[1]
        await ui.press("1")
        assert status() == "confirmed"


async def test_the_protocol_gives_the_criteria_and_the_questions(project, drive, tmp_path):
    protocol = tmp_path / "own.toml"
    protocol.write_text(
        'name = "own"\n[patients]\nmin = 5\n[[questions]]\nname = "consent"\nask = "Consented?"\n'
    )
    store_parts(project, [trial()])
    project.use_protocol(protocol)
    async with drive() as ui:
        assert "? consent" in ui.cursor
        await ui.press(*["enter"] * 9)
        assert "? consent" in ui.text
        await ui.press("1", "enter", "enter")
    assert project.review("GSE1").state == "qualified"


async def test_conflicts_are_queued_and_settled(studied, drive):
    store_parts(studied, [trial("GSE2", first=1001)])
    seen = studied.review("GSE1")
    with curator.open(studied.path, author="colleague") as theirs:
        backwards = FromField("pathologic response", values={"RD": "1", "pCR": "0"})
        theirs.set("GSE1", "response", backwards, "as in the paper")
    studied.accept(seen, "response")
    async with drive() as ui:
        assert "1 in conflict" in ui.lines[0]
        await ui.press("C")
        assert "1 of 2 studies" in ui.lines[0]
        await ui.press("enter", "enter")
        assert "as in the paper" in ui.text
        assert studied.conflicts()
        await ui.click("colleague: response")
    assert not studied.conflicts()
    assert studied.review("GSE1").cells("response").count("1") == 96


async def test_an_inverted_event_is_flagged_before_it_is_accepted_and_mended_there(demo, drive):
    async with drive("GSE9900011", on=demo) as ui:
        await ui.press("right", "right", "right")
        assert "os_event looks inverted" in ui.text
        assert "85 events, 65 censored" in ui.text
        await ui.press("right", "right", "d")
        assert "looks inverted" not in ui.text
    assert demo.review("GSE9900011").cells("os_event").count("1") == 65
    assert demo.review("GSE9900011").columns["os_event"].confirmed


async def test_a_mapping_that_no_longer_fits_is_asked_about_and_mended(studied, drive):
    table = FromField("pathologic response", values={"RD": "0", "pCR": "1"})
    studied.set("GSE1", "response", table)
    store_parts(studied, [trial(more={"pathologic response": ["RD", "pCR", "near"] * 40})])
    async with drive("GSE1") as ui:
        await ui.press("enter")
        assert "needs correcting" in ui.text and "This was confirmed, but now" in ui.text
        assert "→ skip" in ui.text
        assert studied.review("GSE1").columns["response"].state == "stale"
        await ui.press("v", "space", "enter")
    column = studied.review("GSE1").columns["response"]
    assert column.confirmed and column.cells.count("0") == 80


async def test_a_waiver_is_withdrawn_where_it_was_given(project, drive):
    store_parts(project, [trial(size=60)])
    async with drive("GSE1") as ui:
        await ui.press("left", "w", ["a rare cancer"], "enter")
        assert "~ patients" in ui.text
        await ui.press("w")
        assert "Withdraw the waiver of patients" in ui.text
        await ui.press("1")
        assert "✗ patients" in ui.text
    assert not project.review("GSE1").best.passes


async def test_an_overlap_from_a_paper_is_stated_given_to_one_study_and_withdrawn(studied, drive):
    store_parts(studied, [trial("GSE2", first=1001), trial("GSE3", first=2001, drug="cisplatin")])
    async with drive("GSE2") as ui:
        await ui.press("&", ["epirubicin"])
        assert "GSE1" in ui.text and "GSE3" not in ui.text and "  GSE2 " not in ui.text
        await ui.press("enter", "enter")
        assert "Citation is needed" in ui.text and "becomes a duplicate" in ui.text
        await ui.press(["PMID [1]"], "enter")
        assert "patients of GSE1 (stated by a curator)" in ui.cursor
        assert "Export only GSE1  → as now" in ui.text
        assert studied.review("GSE2").duplicate_of == "GSE1"
        await ui.press("1")
        assert studied.review("GSE1").duplicate_of == "GSE2"
        assert studied.overlaps()[0].evidence == "PMID [1]"
        await ui.press("3")
        assert "all clear" in ui.text and not studied.overlaps()
        await ui.press("left", "z")
        assert "patients of GSE1" in ui.cursor


async def test_stating_an_overlap_that_was_found_confirms_it_with_its_samples(demo, drive):
    async with drive("GSE9900015", on=demo) as ui:
        await ui.press("&", ["GSE9900003"], "enter")
        assert "Already listed: 45 samples" in ui.text
        await ui.press(["PMID 1"], "enter")
    (overlap,) = demo.review("GSE9900015").overlaps
    assert (overlap.status, overlap.shared) == ("confirmed", 45)


async def test_a_lapsed_waiver_is_shown_and_can_be_given_again(project, drive):
    store_parts(project, [trial(size=60)])
    project.waive("GSE1", "patients", "a rare cancer")
    store_parts(project, [trial(size=30)])
    async with drive("GSE1") as ui:
        await ui.press("left")
        assert "✗ patients" in ui.text and "lapsed" in ui.text
        await ui.press("w", ["still worth it"], "enter")
        assert "~ patients" in ui.text


async def test_a_cohort_that_waits_for_an_estimated_overlap_leads_to_it(project, drive):
    look_alikes(project, 60)
    async with drive("GSE1") as ui:
        await ui.press("left", "1")
        assert "Does GSE2 have some of these patients?" in ui.text
        assert "Yes, and export only GSE1" in ui.text
        await ui.press("2")
    assert project.funnel().qualified == ["GSE1", "GSE2"]
