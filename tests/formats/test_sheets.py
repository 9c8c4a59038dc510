"""Hidden sheets, and tables or sheets that continue or contradict each other."""

import pytest

from curator.formats.listings import read_accessions
from curator.formats.tables.read import read_table
from curator.model.errors import InputError
from tests.formats.writers import ACCESSION, SAMPLES, matrix, workbook

FINAL = [["gsm", "pcr"], ["GSM1", 1], ["GSM2", 0]]
INVERTED = [["gsm", "PCR"], ["GSM1", 0], ["GSM2", 1]]
FURTHER = [["PCR", "GSM", "site"], [1, "GSM3", "B"], [0, "GSM9", "B"]]


@pytest.fixture
def book(tmp_path):
    def saved(hidden=(), **sheets):
        workbook(tmp_path / "book.xlsx", hidden, **sheets)
        return tmp_path / "book.xlsx"

    return saved


@pytest.fixture
def attached(project, write):
    project.add(write("matrix", matrix(SAMPLES)))
    return lambda: {f.key: f.cells() for f in project.study(ACCESSION).with_role("table")}


def test_a_hidden_sheet_is_attached_only_by_name(cli, book, attached):
    path = book(["Backup"], Backup=INVERTED, final=FINAL)
    assert "Backup: it is hidden" in cli("attach", ACCESSION, path).stdout
    assert attached() == {"pcr": ["1", "0", ""]}
    cli("detach", ACCESSION, path)
    cli("attach", ACCESSION, path, "--sheet", "backup")
    assert attached() == {"pcr": ["0", "1", ""]}


def test_a_refusal_names_the_hidden_sheets(project, book, attached):
    path = book(["data"], notes=[["Read me"]], data=FINAL)
    with pytest.raises(InputError, match="hidden sheets were not read: data"):
        project.attach(ACCESSION, path)
    with pytest.raises(InputError, match="hidden sheets were not read: data"):
        read_table(path, expected=["pcr"])


def test_other_readers_pass_over_hidden_sheets(book):
    assert read_table(book(["old"], old=INVERTED, final=FINAL)).column(1) == ["1", "0"]
    found = read_accessions(book(["old"], old=[["GSE1"]], new=[["GSE2"]]).read_bytes(), "list")
    assert (found.accessions, found.notes) == (["GSE2"], ["list: hidden sheets were not read: old"])


def test_a_reader_of_one_table_does_not_choose_between_like_sheets(book):
    with pytest.raises(InputError, match="sheets one and two have the same columns"):
        read_table(book(one=FINAL, two=INVERTED))


def test_sheets_for_different_patients_give_one_set_of_fields(project, book, attached):
    path = book(training=FINAL, validation=FURTHER)
    for _ in range(2):
        (how,) = project.attach(ACCESSION, path)
        assert attached() == {
            "pcr": ["1", "0", "1"],
            "site": ["", "", "B"],
            "sheet": ["training", "training", "validation"],
        }
    assert (how.rows, how.unmatched_samples) == (3, [])
    assert how.unmatched_rows[0].reason.endswith("(sheet validation)")
    assert all(field.restricted for field in project.study(ACCESSION).with_role("table"))
    with pytest.raises(InputError, match="lacks 2 samples"):
        project.attach(ACCESSION, path, sheet="validation")
    project.attach(ACCESSION, path, sheet="validation", force=True)
    assert attached()["pcr"] == ["", "", "1"]


def test_sheets_that_overlap_and_agree_give_one_field(project, book, attached):
    project.attach(ACCESSION, book(one=FINAL, two=[["gsm", "pcr"], ["GSM2", "0.0"], ["GSM3", 1]]))
    assert attached() == {"pcr": ["1", "0", "1"]}


def test_sheets_that_disagree_are_refused(project, book, attached):
    with pytest.raises(
        InputError, match=r"old and new disagree in 2 cells \(PCR of GSM1 .*--sheet"
    ):
        project.attach(ACCESSION, book(old=FINAL, new=INVERTED))
    assert attached() == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gsm,pcr,grade\nGSM1,0,2\nGSM2,0,3", "contradicts first.csv in 1 cell .pcr of GSM1"),
        ("title,P.C.R.,dead\nP001 biopsy,0,1", "contradicts first.csv"),
        ("gsm,pcr,grade\nGSM1,NA,2\nGSM2,0,3", "leaves cells empty"),
    ],
)
def test_a_table_that_an_attached_one_would_shadow_is_refused(
    project, write, attached, text, cause
):
    project.attach(ACCESSION, write("first.csv", "gsm,pcr,grade\nGSM1,1,2\nGSM2,0,3"))
    before = attached()
    with pytest.raises(InputError, match=f"{cause}.*`curator detach {ACCESSION} first.csv`"):
        project.attach(ACCESSION, write("first (1).csv", text))
    assert attached() == before
    project.detach(ACCESSION, "first.csv")
    project.attach(ACCESSION, write("first (1).csv", text))


def test_tables_may_share_a_column_on_which_they_agree(project, write, attached):
    project.attach(ACCESSION, write("a.csv", ",gsm,sex,pcr\n1,GSM1,F,1\n2,GSM2,NA,0"))
    project.attach(ACCESSION, write("b.csv", ",gsm,sex,dead\n1,GSM2,m,1\n2,GSM1,f,0\n3,GSM3,f,0"))
    assert attached()["dead"] == ["0", "1", "0"]


def test_a_hidden_sheet_may_be_named_like_a_table(project, book, attached):
    project.attach(ACCESSION, book(["Table1"], empty=[], Table1=FINAL), sheet="Table1")
    assert attached() == {"pcr": ["1", "0", ""]}
