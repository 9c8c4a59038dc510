"""The report, and the counts behind its flow diagram."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

import curator
from curator.export.manifest.contents import Contents
from curator.export.report import figures, methods
from curator.export.selection import prisma
from curator.model.manifest import Provenance, StudyRow
from curator.model.mapping import FromField
from curator.model.protocol import Filters
from curator.model.review import FunnelStep
from curator.store.harvests import Hit, Search
from tests.curated import curate, use
from tests.export.conftest import SMALL
from tests.export.helpers import add_table, column, files

DAYS = [str(100 * i) for i in range(1, 21)]
TITLE = "<script>alert(1)</script> | [a](b) *c*"


@pytest.fixture
def selection(project):
    about = {"title": TITLE}
    curate(
        project, "GSE1", 20, about=about, drugs="tamoxifen", os_days=DAYS, os_event=[*"0001" * 5]
    )
    project.waive("GSE1", "drugs", "a prodrug")
    curate(project, "GSE2", 5, first=101)
    curate(project, "GSE3", 20, first=201, cohort=False)
    curate(project, "GSE4", 20, first=301)
    project.exclude("GSE4", "retracted")


def test_the_page_stands_alone_and_tells_the_selection(selection, cli, tmp_path):
    cli("report", tmp_path / "r.html")
    page = html.fromstring((tmp_path / "r.html").read_text("utf-8"))
    assert not page.xpath("//script | //link | //*[@src]")
    text = " ".join(page.itertext())
    for expected in (
        TITLE,
        "Records identified (n = 4)",
        "too few eligible patients (n = 1)",
        "awaiting confirmation (n = 1)",
        "We included 1 cohort from 1 study, with 20 patients.",
        "The drugs criterion was waived for GSE1 (a prodrug).",
        "Kaplan-Meier curve of 20 patients with 5 events",
        "retracted",
    ):
        assert expected in text
    results = [row[3].text for row in page.xpath("(//tbody)[last()]/tr")]
    assert results == ["included, with a waiver", "undecided", "excluded", "excluded"]
    assert all(
        page.get_element_by_id(a[1:]) is not None
        for a in page.xpath("//a/@href[starts-with(., '#')]")
    )


def test_markdown_escapes_text_and_has_its_figures_beside_it(selection, project, tmp_path):
    text = project.report(tmp_path / "out/r.md").read_text("utf-8")
    assert r"&lt;script&gt;alert(1)&lt;/script&gt; \| \[a\](b) \*c\*" in text
    images = re.findall(r"\]\((r-figures/.*\.svg)\)", text)
    assert len(images) == 3
    assert all(
        etree.parse(tmp_path / "out" / image).getroot().tag.endswith("svg") for image in images
    )


def test_a_markdown_report_leaves_no_figure_of_an_earlier_one(project, tmp_path):
    curate(project, size=20)
    add_table(project, "GSE1", restricted=True, days=DAYS, died=[*"0001" * 5])
    project.set("GSE1", "os_days", FromField("days", unit="days"))
    project.set("GSE1", "os_event", FromField("died"))
    project.report(tmp_path / "r.md", include_restricted=True)
    (tmp_path / "r-figures/mine.svg").write_text("<svg/>")
    assert "GSE1-os.svg" in files(tmp_path / "r-figures")
    project.report(tmp_path / "r.md")
    assert set(files(tmp_path / "r-figures")) == {"GSE1-response.svg", "flow.svg", "mine.svg"}


def test_a_report_needs_no_cohort_and_replaces_no_other_kind_of_file(project, cli, tmp_path):
    assert "No cohort was included" in project.report(tmp_path / "r.html").read_text("utf-8")
    assert "ends in .html or .md" in cli("report", project.path, status=1).stderr


def test_the_paragraph_follows_the_protocol(project, tmp_path):
    own = '[[criteria]]\nname="old"\ncolumn="age_years"\nat_least=18\nmin_share=0.9\nmin_events=3'
    use(project, f'{SMALL}\n{own}\n[[questions]]\nname="trial"\nask="A trial?"')
    text = project.report(tmp_path / "r.md").read_text("utf-8")
    assert "(1) it had at least 10 distinct patients with one cancer;" in text
    assert (
        "age_years was at least 18 in at least 90% of patients and it had at least 3 events" in text
    )
    assert "(6) the answer to “A trial?” was yes." in text


def test_no_curve_is_drawn_from_times_of_events_alone(project, tmp_path):
    curate(project, size=20, os_days=[*DAYS[:5], *[""] * 15], os_event=[*"1" * 5, *"0" * 15])
    assert "Overall survival" not in project.report(tmp_path / "r.md").read_text("utf-8")
    assert not (tmp_path / "r-figures/GSE1-os.svg").exists()


def test_a_curve_has_the_kaplan_meier_steps_and_the_numbers_at_risk():
    svg = figures.survival("t", [(1, True), (2, False), (3, True), (4, False)])
    heights = [float(y) for y in re.findall(r"H[\d.]+V([\d.]+)", svg)]
    assert [(212 - y) / 180 for y in heights] == [0.75, 0.75, 0.375, 0.375]
    assert re.findall(r'y="250" [^>]*>(\d+)<', svg) == ["4", "4", "3", "2", "1"]


def section(project, tmp_path, title):
    page = html.fromstring(project.report(tmp_path / "r.html").read_text("utf-8"))
    return page.xpath(f"//h2[starts-with(., '{title}')]/following-sibling::*[1]")[0]


def cells(table):
    return [[cell.text_content() for cell in row] for row in table.iter("tr")]


def test_exclusions_count_by_their_reason(project, folder, tmp_path):
    for number, size in enumerate([20, 5, 5, 5, 20, 20, 20], 1):
        curate(project, f"GSE{number}", size, first=100 * number, cohort=number == 1)
    project.exclude("GSE2")
    project.exclude("GSE3", "far too small")
    project.exclude("GSE4", "off topic")
    project.exclude("GSE5", "outcome: only in a figure")
    project.exclude("GSE6", "unreliable: retracted")
    project.exclude("GSE7", "not convinced")
    funnel = project.funnel()
    assert {s.step: s.failed for s in funnel.steps if s.failed} == {
        "screening": 3,
        "patients": 2,
        "outcome": 1,
    }
    assert funnel.screened_out == {"off_topic": 1, "unreliable": 1, "other": 1}
    project.export(folder)
    assert column(folder, "studies", "excluded_for") == [
        "",
        "patients",
        "patients",
        "off_topic",
        "outcome",
        "unreliable",
        "other",
    ]
    assert column(folder, "studies", "reason")[4] == "only in a figure"
    boxes = " ".join(section(project, tmp_path, "Selection").itertext())
    words = section(project, tmp_path, "For a methods").text_content()
    for reason, count in [
        ("too few eligible patients", 2),
        ("no usable outcome", 1),
        ("data not reliable", 1),
    ]:
        assert f"{reason} (n = {count})" in boxes
        assert f"{reason}: {count}" in words


def test_curators_who_exclude_for_different_reasons_agree(project, tmp_path):
    curate(project, size=20, cohort=False)
    project.fork(tmp_path / "second.db")
    project.exclude("GSE1", "unreliable")
    with curator.open(tmp_path / "second.db", author="second") as second:
        second.exclude("GSE1", "off_topic")
        second.share(tmp_path / "d.jsonl")
    project.merge(tmp_path / "d.jsonl")
    assert project.review("GSE1").state == "excluded"


def test_the_paragraph_claims_only_what_was_confirmed_and_tells_of_duplicates(project, tmp_path):
    curate(project, "GSE1", 30)
    curate(project, "GSE2", 24, first=21)
    words = section(project, tmp_path, "For a methods").text_content()
    assert "pre-treatment" not in words
    assert "We removed 10 duplicate patients" in words
    project.set("GSE1", "timepoint", "pre")
    words = section(project, tmp_path, "For a methods").text_content()
    assert "The samples of 1 cohort were confirmed as pre-treatment" in words
    assert "was not confirmed for 1 cohort" in words


def test_several_regimens_are_listed_and_no_drug_fails_without_a_rule(project, folder, tmp_path):
    use(project, "[patients]\nmin = 10\n[outcome]")
    curate(project, size=20, drugs=["tamoxifen"] * 12 + ["epirubicin"] * 8)
    assert cells(section(project, tmp_path, "Cohorts"))[1][2] == "tamoxifen (12); epirubicin (8)"
    assert "fail" not in (tmp_path / "r.html").read_text("utf-8")
    project.export(folder)
    assert column(folder, "drugs", "result") == ["", ""]


def test_a_cohort_has_a_readable_name(project, tmp_path):
    curate(project, size=30, drugs=["doxorubicin"] * 10 + ["epirubicin"] * 20)
    assert cells(section(project, tmp_path, "Cohorts"))[1][0] == "GSE1 (epirubicin)"


def test_table_1_compares_the_cohorts_and_pools_no_two_kinds_of_survival(project, tmp_path):
    survival = {"os_days": DAYS, "os_event": [*"0001" * 5]}
    curate(
        project, "GSE1", 20, age_years=[str(40 + i) for i in range(20)], sex="female", **survival
    )
    curate(
        project,
        "GSE2",
        20,
        first=101,
        sex=["male"] * 5 + ["female"] * 10 + [""] * 5,
        os_kind="dss",
        **survival,
    )
    table = cells(section(project, tmp_path, "Table 1"))
    for row in [
        ["", "", "All", "GSE1", "GSE2"],
        ["Patients", "", "40", "20", "20"],
        ["Age", "years", "49.5 (44.75 to 54.25)", "49.5 (44.75 to 54.25)", "–"],
        ["Sex", "female", "30 (86%)", "20 (100%)", "10 (67%)"],
        ["", "not stated", "5", "0", "5"],
        ["Overall survival", "patients", "20", "20", "–"],
        ["Disease-specific survival", "patients", "20", "–", "20"],
    ]:
        assert row in table


STEPS = ["duplicates", "screening", "platform", "confirmed"]
STORED = [(step, "fail") for step in STEPS[:3]] + [("platform", "unknown"), ("confirmed", "pass")]


@given(
    st.lists(st.tuples(st.sampled_from(STORED), st.booleans(), st.booleans())),
    st.lists(st.sampled_from(["left out", "failed", "waiting"])),
)
def test_the_counts_add_up(stored, absent):
    studies = [
        StudyRow(f"GSE{i}", "", 1, "new", step, result, "", asked and result == "pass")
        for i, ((step, result), asked, _) in enumerate(stored)
    ]
    hits = [Hit(f"GSE{i}", "added") for i, (*_, searched) in enumerate(stored) if searched]
    hits += [Hit(f"E-X-{i}", outcome) for i, outcome in enumerate(absent)]
    n = prisma(studies, [Search("geo", "", Filters(), "", True, "", [], hits)] * 2, 0)
    assert (
        n["database_results"] - n["duplicates"] - n["excluded_automatic"] == n["records_screened"]
    )
    left = n["dbr_excluded"] + n["other_excluded"] + n["undecided"] + n["not_exported"]
    assert n["dbr_assessed"] + n["other_assessed"] - left == n["new_reports"]
    assert n["new_reports"] == Counter(study.exported for study in studies)[True]

    funnel = [FunnelStep(step, 0, 0, 0, 0) for step in STEPS]
    flags = {"include_suggested": False, "include_restricted": False}
    provenance = Provenance(version=1, tool="", kind="open", funnel=funnel, prisma=n, **flags)
    *stages, _ = methods.stages(methods.Tally(Contents(studies=studies), provenance))

    def count(box):
        return int(re.search(r"n = (\d+)", box[0])[1])

    going_on = [count(stage.lines) - sum(map(count, stage.leaving)) for stage in stages]
    assert going_on == [*(count(stage.lines) for stage in stages[1:]), n["new_reports"]]


def test_drugs_are_in_words_and_a_stated_column_has_no_blank_share(project, tmp_path):
    criterion = '[[criteria]]\nname = "some"\ncolumn = "drugs"\ncontains = ["class:taxane"]'
    use(project, f"[patients]\nmin = 10\n[outcome]\n{criterion}")
    others = ["cisplatin", "carboplatin", "epirubicin", "doxorubicin", "etoposide", "tamoxifen"]
    drugs = [f"class:taxane+{drug}" for drug in [*others, "vinblastine", "vincristine"]]
    curate(project, "GSE1", 16, drugs=drugs * 2)
    curate(project, "GSE2", 20, first=101, drugs="paclitaxel")
    text = project.report(tmp_path / "r.md").read_text("utf-8")
    summary = text.partition("## GSE1")[0]
    assert "a treatment with a taxane" in summary and "a taxane + epirubicin (2)" in summary
    assert "class:" not in summary
    assert re.search(r"\| other \|.*\| 0 \(0%\) \|$", summary, re.M)
