"""Finding the clinical table among a paper's files, and joining it as real supplements need."""

import json
import random
import shlex
import shutil
from itertools import zip_longest

import pytest

from curator.formats.tables import search
from curator.formats.tables.read import tables_in
from curator.model.errors import InputError
from curator.store import studies
from tests.formats.writers import ACCESSION, docx, zipped

NUMBERS = range(1, 13)
AGES = [34, 71, 45, 58, 80, 27, 63, 50, 39, 76, 22, 67]
SEXES = list("FMMFFMFMMFFM")
TIMES = [str(100 + n) for n in NUMBERS]
SCATTERED = [17, 43, 108, 112, 230, 377, 391, 502, 649, 655, 810, 954]
GENES = "Gene,logFC,P value\nTP53,1.2,0.01\nOS9,-0.4,0.2\nAGER,2.2,0.04\n"


def table(heading, names, **columns):
    columns = {"os_days": TIMES} | columns
    rows = zip(names, *columns.values(), strict=False)
    return "\n".join(",".join(map(str, row)) for row in [(heading, *columns), *rows])


def each(pattern, numbers=NUMBERS):
    return [pattern.format(number) for number in numbers]


@pytest.fixture
def found(project):
    def searched(**files):
        named = [(name, t.encode() if isinstance(t, str) else t) for name, t in files.items()]
        return project.attach_clinical(ACCESSION, named, restricted=False)

    return searched


@pytest.mark.parametrize(
    ("title", "heading", "name", "numbers"),
    [
        ("Tumour RNA (ICB_{})", "", "ICB_{}", NUMBERS),
        ("HN{:03}", "patient", "HN{}", NUMBERS),
        ("HN{}", "patient", "HN-{:02}", NUMBERS),
        ("LN-{}-CD8 RNA", "Sample ID", "LN-{}", NUMBERS),
        ("HN{}T", "Case", "HN{}", NUMBERS),
        ("ABCD-XY-10{:02}-01A", "barcode", "ABCD-XY-10{:02}", NUMBERS),
        ("HN{}", "Sample", "FFPE_HN{}_rna", NUMBERS),
        ("BX{}", "BX#", "{}", NUMBERS),
        ("responder, #{}", "Tumour", "{}", SCATTERED),
        ("{}_a", "Tumour", "{}", SCATTERED),
        ("OC{}", "Specimen", "OV-{}", SCATTERED),
    ],
)
def test_identifiers_as_papers_write_them(series, found, title, heading, name, numbers):
    cells = series(each(title, numbers)[::-1])
    assert found(t=table(heading, each(name, numbers))).attached
    assert cells("os_days") == TIMES[::-1]


@pytest.mark.parametrize(
    ("titles", "heading", "names"),
    [
        (each("Array {}"), "Patient", each("{}")),
        (each("Patient {}"), "No.", each("{}")),
        (each("Patient {}"), "Patient", each("VAL{}")),
        (each("P{}"), "Patient", each("P{}", range(1, 7))),
        (each("OC{}", SCATTERED), "OV", each("{}", [n + 1 for n in SCATTERED])),
        (each("mouse x day{}") + each("mouse y day{}"), "sample", each("day{}")),
        (each("tumour {}0"), "id", each("{}0")),
        ([f"Q{n * 7}_S{n}_L001" for n in NUMBERS], "sample", each("S{}")),
    ],
)
def test_a_numbering_that_could_be_any_cohorts_is_not_joined(series, found, titles, heading, names):
    series(titles)
    result = found(t=table(heading, names))
    assert (result.attached, len(result.passed_over)) == ([], 1)


@pytest.mark.parametrize(
    ("title", "heading", "name"),
    [
        ("Patient {} biopsy 1", "Patient no.", "{}"),
        ("Patient {}, baseline", "ID", "Pt{:02}"),
        ("P{}", "patient", "P{}"),
    ],
)
@pytest.mark.parametrize("above", ["", "Table S1A. Reads\na,b\nc,1\nd,2\nTable S1B. Patients\n"])
def test_a_plain_numbering_alone_is_left_to_the_curator(
    cli, series, found, write, monkeypatch, title, heading, name, above
):
    cells = series(each(title))
    result = found(t=(text := above + table(heading, each(name))))
    assert not result.attached
    monkeypatch.chdir(write("t", text).parent)
    cli(*shlex.split(result.passed_over[-1].reason.split("`")[1])[1:])
    assert cells("os_days") == TIMES


@pytest.mark.parametrize(
    "files",
    [
        {"t": table("patient", each("P{}"), sex=SEXES)},
        {f"{ACCESSION}_patients": table("patient", each("P{}"))},
        {"t": table("patient", each("P{}")), "u": table("patient", each("P{}"), age=AGES)},
    ],
    ids=["a shared value", "the accession", "a proven table of the same patients"],
)
def test_a_plain_numbering_is_joined_if_anything_bears_it_out(series, found, files):
    cells = series(each("P{}"), age=AGES, sex=SEXES)
    assert found(**files).passed_over == []
    assert cells("os_days") == TIMES


def test_age_and_sex_confirm_a_doubtful_join_and_refute_a_likely_one(project, series, found):
    cells = series(each("Array {}"), age=AGES, sex=SEXES)
    result = found(
        ours=table("No.", NUMBERS, Age=[age + 1 for age in AGES], Gender=SEXES),
        theirs=table("Array", each("Array {}"), Age=AGES[::-1], Gender=SEXES[::-1]),
    )
    assert cells("os_days") == TIMES
    (how,) = project.attachments(ACCESSION)
    assert [(a.column, a.agreed, a.compared) for a in how.agreement] == [
        ("Age", 12, 12),
        ("Gender", 12, 12),
    ]
    assert [one.file for one in result.passed_over] == ["theirs"]
    assert "Age agrees in" in result.passed_over[0].reason


def test_rows_are_never_joined_by_position(series, found):
    series(each("Array {}"), age=AGES, sex=SEXES)
    assert not found(t=table("age", AGES, sex=SEXES)).attached


def test_a_second_numbering_in_the_same_field_is_left_alone(series, found):
    cells = series(each("AB{}", range(1, 7)) + each("AB_{:03}", range(7, 13)))
    found(t=table("patient", each("AB_{:03}")))
    assert cells("os_days") == [""] * 6 + TIMES[6:]


def test_of_two_cohorts_with_one_numbering_only_a_better_fit_is_taken(series, found):
    cells = series(each("P{}", range(1, 11)))
    titled = f"Table 1. Patients of {ACCESSION}\n{{}}".format
    other = titled(table("patient", each("P{}"), os_days=TIMES[::-1]))
    assert not found(one=titled(table("patient", each("P{}"))), two=other).attached
    assert found(one=titled(table("patient", each("P{}", range(1, 11)))), two=other).attached
    assert cells("os_days") == TIMES[:10]


STAGES = ["I", "II", "III"] * 4


@pytest.mark.parametrize(
    ("names", "one", "two"),
    [
        ("P{}", table("patient", each("P{}"), Sex=SEXES), "patient,Gender,OS (days)"),
        ("HN{}", table("patient", each("HN{}"), Sex=SEXES), "patient,Sex,os_days"),
        (
            "HN{}",
            "Table 1. Discovery cohort\n" + table("patient", each("HN{}")),
            "Table 2. Validation cohort\npatient,arm,OS (days)",
        ),
    ],
)
def test_two_cohorts_are_told_apart_whatever_their_headings(series, found, names, one, two):
    series(each(names))
    rows = zip(each(names), [*SEXES[1:], "M"], AGES, strict=True)
    result = found(one=one, two=two + "".join(f"\n{a},{b},{c}" for a, b, c in rows))
    assert (result.attached, len(result.passed_over)) == ([], 2)


@pytest.mark.parametrize(
    "text",
    [
        table("patient", each("P{}"), **{"Age/Sex": [f"{age}/F" for age in AGES[::-1]]}),
        table("patient", each("P{}"), Stage=sorted(STAGES)),
        "Table S5. An outside cohort (GSE77)\n" + table("patient", each("P{}")),
    ],
)
def test_a_plain_numbering_gives_way_to_any_sign_of_another_cohort(series, found, text):
    series(each("P{}"), age=AGES, stage=STAGES)
    assert not found(t=text).attached


@pytest.mark.parametrize(
    ("label", "ages", "expected"),
    [("B", {"age": AGES}, TIMES), (ACCESSION, {}, TIMES), ("B", {}, None)],
)
def test_of_cohorts_in_one_table_only_a_known_one_is_taken(series, found, label, ages, expected):
    cells = series(each("P{}"), **ages)
    columns = {"os_days": TIMES[::-1] + TIMES, "Age": AGES[::-1] + AGES}
    result = found(t=table("patient", each("P{}") * 2, Cohort=["A"] * 12 + [label] * 12, **columns))
    assert (cells("os_days") if result.attached else None) == expected


def test_groups_that_are_numbered_apart_do_not_share_a_row(series, found):
    series(each("SLE subject {}") + each("healthy subject {}"))
    assert not found(t=table("subject", NUMBERS)).attached


def test_an_age_at_onset_does_not_refute_a_join(series, found):
    cells = series(each("HN{}"), age=AGES)
    onset = [age - 6 - age % 9 for age in AGES]
    found(t=table("patient", each("HN{}"), **{"Age at onset": onset}))
    assert cells("os_days") == TIMES


def test_a_patients_row_reaches_each_sample_but_for_what_is_about_one(series, found):
    cells = series([f"Q{n}_{when}_{n}X" for n in (1, 2) for when in ("pre", "post")])
    found(t=table("patient", ["Q1", "Q2"], sample=["Q1_pre", "Q2_pre"], timepoint=["pre"] * 2))
    assert cells("os_days") == ["101", "101", "102", "102"]
    assert cells("timepoint") == ["pre", "", "pre", ""]


def test_two_rows_for_a_patient_go_to_their_own_biopsies(series, found):
    cells = series(["Q1 on", "Q1 pre", "Q2 pre"])
    found(
        t=table(
            "patient",
            ["Q1", "Q1", "Q2"],
            os_days=[5, 5, 7],
            visit=["pre", "on", "pre"],
            ki67=[40, 2, 9],
        )
    )
    assert (cells("os_days"), cells("ki67")) == (["5", "5", "7"], ["2", "40", "9"])


def test_rows_that_cannot_be_told_apart_give_only_what_they_agree_on(series, found):
    cells = series(["Q1", "Q2"])
    result = found(
        t=table("patient", ["Q1", "Q1", "Q2"], os_days=[5, 5, 7], response=["PR", "PD", "CR"])
    )
    assert (cells("os_days"), cells("response")) == (["5", "7"], ["", "CR"])
    assert "response" in result.attached[0].notes[0]


def test_a_search_never_overwrites_a_corrected_table(project, series, found, write):
    cells = series(["Q1", "Q2"])
    project.attach(ACCESSION, write("t", "patient,age\nQ1,55\nQ2,60"))
    assert "contradicts" in found(t="patient,age\nQ1,555\nQ2,60").passed_over[0].reason
    assert cells("age") == ["55", "60"]


def test_a_table_may_join_through_another(series, found):
    cells = series(each("LIB{}"))
    key = "sample id,patient id\n" + "\n".join(f"LIB{n},HN{13 - n}" for n in NUMBERS)
    assert len(found(clinical=table("patient id", each("HN{}")), key=key).attached) == 2
    assert cells("os_days") == TIMES[::-1]


def test_a_zip_gives_its_clinical_table_and_says_what_it_passed_over(cli, project, series, write):
    cells = series(each("HN{}"))
    names = each("HN{}")
    mutations = "patient,gene,response\n" + "".join(f"{n},G{g},PR\n" for n in names for g in "123")
    decoys = {
        "genes.csv": GENES,
        "qc.csv": "sample,reads,PCR duplicates\n" + "".join(f"{n},5,0.2\n" for n in names),
        "scores.csv": "sample,IFN_RESPONSE\n" + "".join(f"{n},0.{n[2:]}1\n" for n in names),
        "mutations.csv": mutations,
        "other cohort.csv": table("patient", each("ZZ{}"), os_days=AGES),
        "paper.pdf": "%PDF-1.4",
        "cut.xlsx": b"PK\x03\x04 and no more",
    }
    inner = zipped({"s2.csv": table("patient", [*names, "HN77"], os_days=[*TIMES, 1])})
    path = write("all.zip", zipped({**decoys, "__MACOSX/._s2.csv": "x", "more/tables.zip": inner}))
    for _ in range(2):
        result = json.loads(cli("attach", ACCESSION, path, "--json").stdout)
        assert [how["file"] for how in result["attached"]] == ["s2.csv"]
        assert {one["file"] for one in result["passed_over"]} == set(decoys)
    assert cells("os_days") == TIMES
    (how,) = project.attachments(ACCESSION)
    assert how.restricted and [row.identifier for row in how.unmatched_rows] == [""]


def test_a_folder_without_a_clinical_table_fails(cli, project, series, write):
    series(each("HN{}"))
    folder = write("paper/genes.csv", GENES).parent
    assert "Passed over genes.csv" in cli("attach", ACCESSION, folder, status=1).stdout
    with pytest.raises(InputError, match="no clinical table"):
        project.attach(ACCESSION, folder)


PAPER = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD" "JATS.dtd">
<article><body><table-wrap><label>Table 1</label><caption><p>Times are in weeks</p></caption>
<table><thead><tr><th rowspan="2">Case</th><th colspan="2">Overall survival</th></tr>
<tr><th>Time</th><th>Status<xref ref-type="table-fn">a</xref></th></tr></thead>
<tbody><tr><td colspan="3">Treated</td></tr><tr><td>HN<italic>1</italic><sup>b</sup></td>
<td>10</td><td rowspan="2">0</td></tr><tr><td>HN2</td><td>20</td></tr>
<tr><td colspan="3">Untreated</td></tr><tr><td>HN3</td><td>30</td><td>1</td></tr></tbody></table>
<table-wrap-foot><fn><p><sup>a</sup>1, alive; 0, dead.</p></fn></table-wrap-foot></table-wrap>
</body></article>"""
MERGED = "<w:tcPr><w:vMerge/></w:tcPr>"
MARKED = "<w:p><w:r><w:t>HN1</w:t></w:r><w:r><w:rPr><w:vertAlign/></w:rPr><w:t>b</w:t></w:r></w:p>"
HEADER = ["Case", "OS", "Status"]
WORD = docx(
    "Table S1. Primers",
    [["Gene", "Primer"], ["TP53", "ACGT"]],
    "Table S2. Times are in weeks",
    [HEADER, ["Treated"], [MARKED, 10, 0], ["HN2", 20, MERGED]],
    "Table S2 (continued)",
    [HEADER, ["Untreated"], ["HN3", 30, 1]],
    "Status: 1 = alive, 0 = dead",
)


@pytest.mark.parametrize("content", [PAPER, WORD], ids=["jats", "docx"])
def test_a_table_in_a_paper_or_a_word_file(series, found, content):
    cells = series(["HN1", "HN2", "HN3"])
    assert found(paper=content).attached
    assert (cells("os_days"), cells("os_event")) == (["70", "140", "210"], ["1", "1", "0"])
    assert cells("section") == ["Treated", "Treated", "Untreated"]


RAISED = MARKED.replace("HN1", "1").replace(">b<", ">2<")


@pytest.mark.parametrize(
    "content",
    [
        PAPER.replace("<td>10<", "<td>1<sup>2</sup><").encode(),
        docx([["Case", "OS (weeks)", "Dead"], ["HN1", RAISED, 1], ["HN2", 20, 1], ["HN3", 30, 0]]),
    ],
    ids=["jats", "docx"],
)
def test_a_footnotes_number_is_no_digit_of_the_value(content):
    (table,) = tables_in(content, "paper")
    assert [row[1] for row in table.rows if row[0] == "HN1"] == ["1^2"]


def test_a_papers_entities_are_not_expanded(series, found, write):
    cells, own = series(["HN1", "HN2", "HN3"]), write("own.txt", "99")
    declared = f'[<!ENTITY x SYSTEM "{own.as_uri()}">]>'
    found(paper=PAPER.replace('"JATS.dtd">', f'"JATS.dtd" {declared}').replace(">20<", ">&x;<"))
    assert cells("overall survival time") == ["10", "", "30"]


@pytest.mark.parametrize("kind", ["zip", "docx", "jats"])
def test_damaged_files_are_passed_over_with_a_reason(project, series, kind):
    series(["HN1", "HN2", "HN3"])
    chance = random.Random(kind)
    whole = {"zip": zipped({"a.docx": WORD, "b.xml": PAPER}), "docx": WORD, "jats": PAPER.encode()}
    parts = studies.parts(project.db, ACCESSION)
    for _ in range(150):
        data = bytearray(whole[kind])
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 1, 4, 5000])] = chance.randbytes(chance.choice([0, 1, 4]))
        plans, passed = search.find_tables([("file", bytes(data))], parts, restricted=False)
        assert plans or (passed and all(one.reason for one in passed))


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (lambda: zipped({f"{n}.csv": "" for n in range(5001)}), "5,000 files"),
        (lambda: zipped({"a.csv": b"1," * 17 * 2**20}), "32 MB"),
        (
            lambda: zipped({"a.zip": zipped({"b.zip": zipped({"c.csv": "x"})})}),
            "two other archives",
        ),
        (lambda: PAPER.replace("</body>", "<p/>" * 4_000_001), "XML elements"),
        (lambda: PAPER.replace("<td>20</td>", '<td colspan="999"/>' * 400), "300,000"),
    ],
)
def test_oversized_files_are_refused(series, found, content, limit):
    series(["HN1", "HN2", "HN3"])
    assert limit in found(file=content()).passed_over[0].reason


GAPPY = [n for n in range(1, 25) if n % 7 not in (0, 3)][:12]


@pytest.mark.parametrize(
    ("title", "listed"), [("{}_post", GAPPY), ("Patient {}", range(1, 18))], ids=["gaps", "subset"]
)
def test_a_numbering_with_the_same_gaps_or_end_is_joined(series, found, title, listed):
    cells = series(each(title, GAPPY))
    found(**{ACCESSION: table("patient", listed, os_days=listed)})
    assert cells("os_days") == each("{}", GAPPY)


@pytest.mark.parametrize(
    "text",
    [
        "tumour GSM,normal GSM,age\nGSM1,GSM2,50\nGSM3,GSM4,60",
        'arrays,age\n"GSM1, GSM2",50\nGSM3;GSM4,60',
    ],
)
def test_a_row_may_name_several_samples_of_its_patient(series, found, text):
    cells = series(["a", "b", "c", "d"])
    found(t=text)
    assert cells("age") == ["50", "50", "60", "60"]


def test_tables_one_below_the_other_are_read_apart(series, found):
    cells = series(each("HN{}"))
    reads = "sample,reads\n" + "".join(f"HN{n},{n}000\n" for n in NUMBERS)
    result = found(t=f"Table S1A. Reads\n{reads}\nTable S1B. Patients\n{table('id', each('HN{}'))}")
    assert (cells("os_days"), result.passed_over[0].sheet) == (TIMES, "Table S1A")


@pytest.mark.parametrize(
    ("beside", "below"),
    [
        (["", "OS status", "0 = dead", "1 = alive"], ""),
        (["Legend", "OS status: 0 = dead; 1 = alive"], ""),
        ([], "\n\nOS status\n0,dead\n1,alive"),
    ],
)
def test_a_legend_is_read_wherever_it_stands(series, found, beside, below):
    cells = series(each("HN{}"))
    lines = table("patient", each("HN{}"), age=AGES, **{"OS status": [0, 1] * 6}).split("\n")
    found(t="\n".join(map(",,".join, zip_longest(lines, beside, fillvalue=""))) + below)
    assert cells("os_event") == ["1", "0"] * 6


def test_a_repeated_heading_belongs_to_the_time_beside_it(series, found):
    cells = series(each("HN{}"))
    rows = "".join(f"\nHN{n},{n},1,{n + 9},{n % 2}" for n in NUMBERS)
    found(t="patient,PFS (months),Event,OS (months),Event" + rows)
    assert cells("os_event") == ["1", "0"] * 6


def test_a_study_number_is_a_patients(series, found):
    cells = series(each("Array {}"), patient=each("10{:02}"))
    found(**{ACCESSION: table("Study no.", each("10{:02}"))})
    assert cells("os_days") == TIMES


def test_tables_that_share_out_the_samples_are_all_taken(series, found):
    cells = series(each("P{}"))
    header, *rows = (line.split(",") for line in table("patient", each("P{}")).split("\n"))
    paper = docx("Table 1", [header, *rows[:3]], rows[3:7], "Table 2", [header, *rows[7:]])
    found(**{ACCESSION: paper})
    assert cells("os_days") == TIMES


def test_the_way_to_attach_a_doubtful_table_in_a_zip_can_be_followed(
    cli, project, series, tmp_path, monkeypatch
):
    cells = series(each("P{}"))
    (path := tmp_path / "all.zip").write_bytes(zipped({"a b/t.csv": table("patient", each("P{}"))}))
    (passed,) = project.attach_clinical(ACCESSION, [path]).passed_over
    assert f"unpack {path} here" in passed.reason
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(path)
    cli(*shlex.split(passed.reason.split("`")[1])[1:])
    assert cells("os_days") == TIMES


@pytest.mark.parametrize("count", [12, 8])
def test_a_key_outweighs_numbers_that_only_look_alike(
    cli, project, series, found, write, monkeypatch, count
):
    cells = series(each("P{}"))
    pairs = zip(project.study(ACCESSION).samples, each("Case {}")[::-1], strict=True)
    key = "\n".join(map(",".join, [("sample id", "case id"), *pairs]))
    result = found(key=key, t=(text := table("case id", each("Case {}")[:count])))
    monkeypatch.chdir(write("t", text).parent)
    for passed in result.passed_over:
        assert count < 12
        cli(*shlex.split(passed.reason.split("`")[1])[1:])
    assert cells("os_days")[::-1][:count] == TIMES[:count]


@pytest.mark.parametrize("order", [1, -1])
def test_of_rows_that_name_their_study_only_its_own_are_joined(series, found, order):
    cells = series(each("P{}"))
    rows = [f"P{n},{100 + n},{ACCESSION}" for n in NUMBERS] + each("P{},7,GSE88")
    assert found(t="\n".join(["patient,os_days,cohort", *rows[::order]])).attached
    assert cells("os_days") == TIMES


@pytest.mark.parametrize(
    "text",
    [
        table("patient", each("P{}"), cohort=[ACCESSION] * 3 + ["GSE88"] * 9),
        f"Patients of GSE88 who validate {ACCESSION}\n" + table("patient", each("P{}")),
    ],
)
def test_to_name_the_study_beside_another_proves_nothing(series, found, text):
    series(each("P{}"))
    result = found(t=text)
    assert not result.attached and ("`" in result.passed_over[0].reason) != ("cohort" in text)


@pytest.mark.parametrize(("count", "last"), [(12, "n=12 (±SD),4"), (9, "± 1 day,")])
def test_a_last_line_in_windows_encoding_is_no_misread_identifier(series, found, count, last):
    cells = series(each("HN{}"))
    text = table("patient", each("HN{}")[:count]) + f"\n{last}\n"
    assert found(t=text.encode("cp1252")).attached
    assert cells("os_days")[:count] == TIMES[:count]
