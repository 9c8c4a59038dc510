"""Papers and their tables, from loopback archives."""

from tests.sources.conftest import archive  # noqa: F401
from tests.sources.loopback import jats

SAID = "Response was defined as no residual disease in these patients."
FIELDS = {"pcr": ["no", "yes"] * 2, "tissue": ["bladder tumor biopsy"] * 4, "patient": "ABCD"}


async def test_a_candidate_is_picked_and_its_sentences_are_shown(project, drive, archive):  # noqa: F811
    archive.add_series(fields=FIELDS)
    archive.add_paper("11", jats(SAID), title="The trial itself")
    archive.naming["GSE1"] = ["11"]
    project.add("GSE1")
    async with drive("GSE1") as ui:
        await ui.press("P", "1")
        await ui.wait()
        assert "The trial itself" in ui.text and not project.study("GSE1").papers
        await ui.press("1")
        await ui.wait()
        await ui.press("escape")
        assert "no residual disease" not in ui.text
        await ui.click("Outcome")
        assert "The paper says" in ui.text and "no residual disease" in ui.text


async def test_a_doubtful_join_is_shown_with_its_columns_and_can_be_removed(
    studied, drive, tmp_path
):
    table = tmp_path / "ages.csv"
    table.write_text("id,age\n" + "".join(f"T{n},{30 + n % 40}\n" for n in range(1, 121)))
    studied.attach("GSE1", table)
    async with drive("GSE1") as ui:
        await ui.click("Covariates")
        assert "Check the join" in ui.text
        await ui.press("enter")
        assert "doubtful join" in ui.cursor and "T1_P0_good" in ui.text
        await ui.press("1", "2")
    assert not any(field.role == "table" for field in studied.study("GSE1").fields.values())


async def test_a_paper_that_could_not_be_fetched_is_not_counted_as_stored(project, drive, archive):  # noqa: F811
    archive.add_series(fields=FIELDS, pmids=["11"])
    project.add("GSE1")
    async with drive("GSE1") as ui:
        await ui.press("P", "1")
        await ui.wait()
        assert "0 papers stored" in ui.text and "1 failed" in ui.text
