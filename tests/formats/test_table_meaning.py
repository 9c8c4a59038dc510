"""What a clinical table means, whatever its encoding, headings, notes and dates."""

import pytest

from curator.model.errors import InputError
from tests.formats.writers import ACCESSION, matrix, sample, workbook

NAMES = ["K-11", "K-12", "K-13", "K-14"]


@pytest.fixture
def attached(project, series, write):
    def attach(content, titles=NAMES):
        cells = series(titles)
        (cells.how,) = project.attach(ACCESSION, write("t.csv", content))
        return cells

    return attach


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_every_encoding_gives_the_same_patients_and_numbers(attached, encoding):
    text = "case;os days;dose\nGÉ-7;1\u00a0450;2 µl\nGÈ-7;30;±\n"
    cells = attached(text.encode(encoding), ["GÈ-7", "G-7", "GÉ-7"])
    assert (cells("os days"), cells("dose")) == (["30", "", "1450"], ["±", "", "2 µl"])


@pytest.mark.parametrize(("encoding", "read"), [("cp1250", "Wroc³aw"), ("utf-8", "")])
def test_text_whose_code_page_no_byte_tells_is_shown_as_it_was_read(attached, encoding, read):
    text = "case,centre\nK-11,Wrocław\nK-12,Brno\nK-13,Brno\nK-14,Brno\n"
    notes = attached(text.encode(encoding)).how.omissions
    assert [read in note and "UTF-8" in note for note in notes] == [True] * bool(read)


@pytest.mark.parametrize(("encoding", "prefix"), [("cp1250", "ŁK"), ("mac_roman", "ÖK")])
def test_identifiers_that_another_code_page_garbles_are_refused(attached, encoding, prefix):
    titles = ["K-11", "K-12", "K-13", f"{prefix}-14", "K-14"]
    text = "case,age\n" + "".join(f"{name},50\n" for name in titles[:4])
    with pytest.raises(InputError, match="line 5: the file is not in UTF-8"):
        attached(text.encode(encoding), titles)


def test_a_tab_inside_a_matrixs_quoted_cell(read):
    (part,) = read(matrix([sample(1, "arm: A\t"), sample(2, "\tarm: B"), sample(3, "arm: C")]))
    assert next(f.cells() for f in part.fields if f.key == "arm") == ["A", "B", "C"]


def test_separators_inside_quotes_separate_nothing(attached):
    rows = "".join(f'{name},"a; b; c",1\n' for name in NAMES)
    assert attached('id,"drugs (1; 2; 3)",n\n' + rows)("drugs (1; 2; 3)") == ["a; b; c"] * 4


TIMES = "K-11,10,dead\nK-12,20,alive\nK-13,30,dead\nK-14,44,alive\n"


@pytest.mark.parametrize(
    "text",
    [
        "id,OS,vital status\n,[wk],\n" + TIMES,
        "id,OS,vital status\nUnits,weeks,-\n" + TIMES,
        "id,Overall survival,\n,weeks,status\n" + TIMES,
        ",Overall survival,\nid,time (weeks),status\n" + TIMES,
        "Table 3. Outcome after 2 years (all times in weeks)\nid,OS,vital status\n" + TIMES,
        "id,OS,vital status\n" + TIMES + "\nAge is given in years; OS in weeks.\n",
        "id,OS,vital status\n" + TIMES + '"OS, overall survival (weeks); PFS, progression (days)"',
        "Outcomes (weeks)\n\nid,OS,vital status\n" + TIMES,
        "id,OS*,vital status\n" + TIMES + "* Measured in weeks from surgery\n",
        "#Name,Survival (weeks),Status\n#STRING,NUMBER,STRING\nPATIENT_ID,OS,OS_STATUS\n" + TIMES,
        "id,K-11,K-12,K-13,K-14\nOS weeks,10,20,30,44\nvital status,dead,alive,dead,alive\n",
    ],
)
def test_a_unit_counts_wherever_the_table_states_it(attached, text):
    cells = attached(text)
    assert cells("os_days") == ["70", "140", "210", "308"]
    assert cells("os_event") == ["1", "0", "1", "0"]
    assert not cells.how.unmatched_rows


@pytest.mark.parametrize(
    "title",
    [
        "Patients treated for 12 weeks",
        "PFS is in weeks",
        "Age in years",
        "Treatment duration in weeks",
        "Survival at 5 years",
    ],
)
def test_other_mentions_of_time_give_no_unit(project, attached, title):
    attached(f"{title}\n\nid,OS,vital status\n{TIMES}")
    assert project.study(ACCESSION).fields["os"].unit == ""


CODES = "id,OS months,status*,relapse\nK-11,10,0,1\nK-12,20,1,0\nK-13,30,0,0\nK-14,44,1,1\n"


@pytest.mark.parametrize(
    "text",
    [
        CODES + "\nStatus: 0 = dead, 1 = alive\n",
        CODES + "0=deceased, 1=living, as of 2019, by registry, 9=unknown\n",
        CODES.replace("\nK-11", "\n,,1 = alive; 0 = dead,\nK-11"),
        CODES + "* 1: alive; 0: dead\n",
        CODES + "\nLegend\nstatus,alive = 1; dead = 0\nrelapse,1 = yes; 0 = no\n",
        CODES + "\nStatus\n0 - dead\n1 - alive\n",
        CODES + '\n"For status, 1 indicates alive and 0 indicates dead."\n',
        "Table 1: Outcomes (status 1 = alive / 0 = dead)\n\n" + CODES,
    ],
)
def test_a_legend_in_a_note_counts(project, attached, text):
    assert attached(text)("os_event") == ["1", "0", "1", "0"]
    assert "dea" not in project.study(ACCESSION).fields["relapse"].name


def test_a_sheet_of_legends_counts(project, series, tmp_path):
    cells = series(NAMES)
    rows = [line.split(",") for line in CODES.replace(" months", "").split()]
    key = [["Column", "Meaning"], ["OS", "Survival, in days"], ["status*", "1=alive, 0=dead"]]
    workbook(tmp_path / "t.xlsx", data=rows, key=key)
    project.attach(ACCESSION, tmp_path / "t.xlsx")
    assert (cells("os_days")[0], cells("os_event")) == ("10", ["1", "0", "1", "0"])


def test_a_group_heading_stays_off_the_columns_that_it_does_not_explain(attached):
    text = "id,Demographics,,Second line,,\n,sex,site,drug,cycles,age\n"
    fields = attached(text + "".join(f"{name},F,lung,x,3,50\n" for name in NAMES)).how.fields
    assert fields == ["id", "sex", "site", "second line drug", "second line cycles", "age"]


def test_a_first_row_without_numbers_is_still_a_patient(attached):
    text = "site,id,age\n,K-11,pending\nA,K-12,50\nA,K-13,51\nB,K-14,52\n"
    assert attached(text)("age") == ["pending", "50", "51", "52"]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("February 3, 2010", "April 14th, 2011"),
        ("03FEB2010:00:00:00", "14APR2011:10:30:00"),
        ("3 Feb 10", "14-Apr-11"),
        ("3. Feb. 2010", "14. Apr. 2011"),
        ("40212", "40647.5"),
        ("20100203", "2011-04-14 00:00"),
        ("03/02/2010", "14/04/2011"),
        ("2/3/10", "4/14/11"),
    ],
)
def test_dates_give_the_times_that_iso_dates_give(attached, start, end):
    rows = "".join(
        f"{name};{start};{end};{s}\n" for name, s in zip(NAMES, ["dead", "alive"] * 2, strict=True)
    )
    cells = attached("id;date of surgery;date of last follow-up;vital status\n" + rows)
    assert cells("os_days") == ["435"] * 4


def test_dates_in_doubt_and_numbers_that_are_no_dates_stay_as_they_are(attached):
    cells = attached(
        "id,date seen,platelets,block\nK-11,03/04/2010,40212,03-12-17\nK-12,5/6/2010,40213,\n"
    )
    kept = [cells(key)[0] for key in ("date seen", "platelets", "block")]
    assert kept == ["03/04/2010", "40212", "03-12-17"]


def test_a_spreadsheets_days_under_the_name_of_an_event_are_dates(attached):
    cells = attached("id,surgery,age at surgery\nK-11,40212,30100\nK-12,40213,30200\n")
    assert (cells("surgery")[0], cells("age at surgery")[0]) == ("2010-02-03", "30100")


def test_an_odd_date_is_named(attached):
    ends = ["1 May 2012", "2 May 2012", "May 2012", "4 May 2012"]
    rows = "".join(
        f"{name},1 May 2011,{end},alive\n" for name, end in zip(NAMES, ends, strict=True)
    )
    cells = attached(
        "id,date of diagnosis,date of last follow-up,vital status\n"
        + rows.replace("alive", "dead", 2)
    )
    assert "“May 2012”" in cells.how.notes[0]
    assert cells("os_days") == ["366", "367", "", "369"]


def test_tables_of_one_name_about_different_patients_add_up(project, series, write):
    cells = series(NAMES)
    for _ in range(2):
        project.attach(ACCESSION, write("north/t.csv", "id,pcr\nK-11,1\nK-12,0"))
        project.attach(ACCESSION, write("south/t.csv", "ID,pCR\nK-13,0\nK-14,1"))
        assert (cells("pcr"), len(project.attachments(ACCESSION))) == (["1", "0", "0", "1"], 2)


def test_tables_that_differ_only_in_their_ending_are_both_kept(project, series, write):
    cells = series(NAMES[:2])
    project.attach(ACCESSION, write("t.csv", "id,pcr\nK-11,1\nK-12,0"))
    project.attach(ACCESSION, write("t.txt", "id\tgrade\nK-11\t2\nK-12\t3"))
    assert (cells("pcr"), cells("grade")) == (["1", "0"], ["2", "3"])
    project.detach(ACCESSION, "t.txt")
    assert [how.file for how in project.attachments(ACCESSION)] == ["t.csv"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("id,pcr,grade\nK-11,1,2", "lacks 1 sample"), ("id,pcr\nK-11,1\nK-12,1", r"column \(grade")],
)
def test_a_replacement_says_so_and_loses_nothing_unasked(project, series, write, text, cause):
    cells = series(NAMES[:2])
    project.attach(ACCESSION, write("t.csv", "id,pcr,grade\nK-11,0,2\nK-12,0,3"))
    (how,) = project.attach(ACCESSION, write("t.csv", "id,pcr,grade\nK-11,0,2\nK-12,1,3"))
    assert how.replaces == ["t.csv"]
    with pytest.raises(InputError, match=cause):
        project.attach(ACCESSION, write("t.csv", text))
    assert cells("pcr") == ["0", "1"]
    project.attach(ACCESSION, write("t.csv", text), force=True)
    assert cells("pcr")[0] == "1"


def test_times_in_different_units_are_never_one_field(project, series, write):
    cells = series(NAMES)
    project.attach(ACCESSION, write("a.csv", "OS in weeks\n\nid,OS\nK-11,10\nK-12,20"))
    project.attach(ACCESSION, write("b.csv", "id,OS\nK-13,300\nK-14,400"))
    assert cells("os") == ["10", "20", "", ""]


def test_characters_that_look_the_same_are_the_same(attached):
    cells = attached(
        "id,arm,age\nGE\u0301-7,low\u00a0dose,５２\nGÈ-7,low dose\u200b,41", ["GÉ-7", "GÈ-7"]
    )
    assert (cells("arm"), cells("age")) == (["low dose"] * 2, ["52", "41"])


def test_thousands_typed_as_text_in_a_workbook(project, series, tmp_path):
    cells = series(NAMES)
    workbook(
        tmp_path / "t.xlsx", data=[("id", "n"), *zip(NAMES, ["1.200", 340, 95, 780], strict=True)]
    )
    project.attach(ACCESSION, tmp_path / "t.xlsx")
    assert cells("n") == ["1200", "340", "95", "780"]


def test_dates_that_a_spreadsheet_converted_only_where_it_could_swap_them_are_refused(attached):
    names = [f"K-{n}" for n in range(11, 17)]
    dates = ["2010-03-04", "2011-12-01", "2012-07-09", "25/03/2010", "13/11/2011", "30/01/2012"]
    text = "id,date of surgery\n" + "".join(f"{n},{d}\n" for n, d in zip(names, dates, strict=True))
    with pytest.raises(InputError, match="swapped day and month"):
        attached(text, names)
    cells = attached(text.replace("03-04", "03-24"), names)
    assert cells("date of surgery")[::3] == ["2010-03-24", "2010-03-25"]


@pytest.mark.parametrize(
    "frame", ["Patients, by response\n{}", "{}CR, complete; PD, progressive\n"]
)
def test_tabs_between_quoted_cells_outvote_a_title_or_a_footnote(attached, frame):
    rows = "".join(f'"{name}"\t"CR"\n' for name in NAMES)
    assert attached(frame.format('"id"\t"best"\n' + rows))("best") == ["CR"] * 4


def test_a_patients_rows_for_several_redcap_events_are_one_record(attached):
    rows = "".join(f"{n},baseline_arm_1,5{n[-1]},\n{n},followup_arm_1,,1\n" for n in NAMES)
    cells = attached(f"record_id,redcap_event_name,age,dead\n{rows}")
    assert (cells("age"), cells("dead")) == (["51", "52", "53", "54"], ["1"] * 4)
