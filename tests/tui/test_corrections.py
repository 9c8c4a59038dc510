from curator.model.mapping import FromField
from curator.project.storage import store_parts
from curator.tui.study.values import Values
from tests.tui.driving import trial

TO_OUTCOME = ("right", "right", "right")


def column(project, name):
    return project.review("GSE1").columns[name]


async def test_a_unit_and_a_direction_are_each_mended_within_four_keys(studied, drive):
    days, died = column(studied, "os_days").cells, column(studied, "os_event").cells
    async with drive("GSE1") as ui:
        await ui.press(*TO_OUTCOME, "up", "u", "enter")
        assert "no default" in ui.text
        await ui.press("2")
        assert float(column(studied, "os_days").cells[0]) == round(float(days[0]) / 30.4375) * 7
        assert "40 events, 80 censored" in ui.text
        await ui.press("d")
        assert "80 events, 40 censored" in ui.text
    assert column(studied, "os_event").cells == [str(1 - int(cell)) for cell in died]


async def test_another_field_is_previewed_and_its_values_asked_for(project, drive):
    store_parts(project, [trial(more={"zone": ["north"] * 100 + ["south"] * 20})])
    async with drive("GSE1") as ui:
        await ui.press(*TO_OUTCOME, "f", ["south"])
        assert "north" in ui.text
        await ui.press("enter", "enter")
        assert not column(project, "response").confirmed
        await ui.press("3", "enter")
        assert "No value has a meaning yet" in ui.text
        await ui.press(" ", "down", " ", " ")
        assert "responded 20" in " ".join(ui.text.split())
        await ui.press("enter")
    assert column(project, "response").mapping.values == {"north": "0", "south": "1"}


async def test_the_value_table_takes_a_regimen_and_refuses_a_misspelling(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "v", " ", ["paclitaxol"], "enter")
        assert "did you mean" in ui.text
        await ui.press("ctrl+u", ["FEC"], "enter", "enter")
    assert set(column(studied, "drugs").cells) == {"cyclophosphamide+epirubicin+fluorouracil"}


async def test_part_of_a_text_ready_made_or_typed(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("f", ["title"], "enter", "p", "down")
        assert "61 patients in 120 samples" in ui.text
        await ui.press(["_(P"], "enter")
        assert "not a regular expression" in ui.text
        await ui.press([r"\d+)"], "enter")
    assert studied.review("GSE1").patients == 61


async def test_a_treatment_and_a_count_from_the_paper_need_their_citation(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "t", ["taxol"], "enter")
        assert "Citation is needed" in ui.text
        await ui.press(["PMID 1"], "enter", "#", ["many"], "tab", ["PMID 2"], "enter")
        assert "not a whole number" in ui.text
        await ui.press("up", "ctrl+u", ["118"], "enter")
    drugs = column(studied, "drugs")
    assert (drugs.cells[0], drugs.decision.reason) == ("paclitaxel", "PMID 1")
    assert studied.review("GSE1").stated_patients == 118


async def test_a_column_is_added_and_another_denied_from_the_menu(project, drive):
    store_parts(project, [trial(more={"ward": ["east", "west"] * 60})])
    async with drive("GSE1") as ui:
        await ui.press("N", ["centre"], "enter", ["ward"], "enter")
        assert ui.app.screen.item.column == "centre"
        await ui.press("left", "left", "e", ["not stated"], "enter")
    assert column(project, "centre").cells[:2] == ["east", "west"]
    assert column(project, "drugs").confirmed
    assert not any(column(project, "drugs").cells)


async def test_a_further_field_adds_its_drugs(project, drive):
    store_parts(project, [trial(more={"zz": "docetaxel"})])
    project.set("GSE1", "drugs", "epirubicin", "PMID 1")
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "F", ["zz"], "enter")
    assert column(project, "drugs").cells[0] == "docetaxel+epirubicin"


async def test_samples_are_grouped_and_a_cell_is_overridden(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press("s", " ", " ", "g", "enter", "escape")
        assert "119 patients" in ui.text
        await ui.press(*TO_OUTCOME, "s", "/", ["T17_"], "enter", "enter", ["1"], "enter")
        assert "1 of 120 samples" in ui.text
        assert "*1" in ui.text
        await ui.press("right", "enter")
        assert "A raw field is never changed" in ui.text
    assert column(studied, "response").overrides == {"GSM17": "1"}


async def test_the_grid_sorts_numbers_as_numbers(studied, drive):
    async with drive("GSE1") as ui:
        await ui.press(*TO_OUTCOME, "up", "up", "s", "right", "S", "S")
        assert "overall survival (months) (raw field)  92" in ui.text


async def test_a_table_is_attached(studied, drive, tmp_path):
    table = tmp_path / "ages.csv"
    table.write_text("sample,age\n" + "".join(f"GSM{n},{30 + n % 40}\n" for n in range(1, 121)))
    async with drive("GSE1") as ui:
        await ui.press("A", [str(tmp_path / "missing.csv")], "enter")
        await ui.wait()
        assert "missing.csv" in ui.text
        await ui.press("A", [str(table)], "enter")
        await ui.wait()
        assert "120 rows joined to 120 samples" in ui.text
        await ui.press("escape")
        await ui.click("Covariates")
        assert "median 49.5" in ui.text


async def test_a_further_field_fills_the_gaps_in_drugs_and_erases_nothing(project, drive):
    more = {"first": ["cisplatin"] * 40 + [""] * 80, "zz": [""] * 60 + ["docetaxel"] * 60}
    store_parts(project, [trial(more=more)])
    project.set("GSE1", "drugs", FromField("first"))
    async with drive("GSE1") as ui:
        await ui.press("right", "right", "F", "1", ["zz"], "enter")
    assert column(project, "drugs").cells == ["cisplatin"] * 40 + [""] * 20 + ["docetaxel"] * 60


def test_samples_of_no_patient_are_not_counted_as_patients(project):
    store_parts(project, [trial(more={"who": [f"P{i}" for i in range(100)] + [""] * 20})])
    project.set("GSE1", "patient", FromField("who"))
    review = project.review("GSE1")
    assert Values(project, review, "cancer").gist(["glioma"] * 120) == "glioma (100)"
