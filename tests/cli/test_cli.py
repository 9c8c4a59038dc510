import json
import os
import subprocess
import sys

import click
import pytest

from curator.cli import main
from curator.project.storage import recall, store_parts
from curator.project.viewing import state_counts
from tests.curated import curate, store
from tests.made_up import part

CURATOR = [sys.executable, "-m", "curator"]
HOSTILE = "=cmd|'/c calc'!A1 \x1b[2J[bold]é\t\"'; DROP TABLE studies;--"


def every_command(group=main):
    for command in group.commands.values():
        yield from every_command(command) if isinstance(command, click.Group) else [command]


def test_every_commands_help_has_an_example():
    assert [c.name for c in every_command() if "curator " not in c.help] == []


def test_the_fixed_json_keys(project, cli):
    curate(project, about={"title": "A title"})
    shown = json.loads(cli("show", "GSE1", "--json").stdout)
    fixed = {
        "accession": "GSE1",
        "title": "A title",
        "platforms": ["GPL570"],
        "samples": 120,
        "patients": 120,
    }
    assert shown.items() >= fixed.items()
    assert [v["criterion"] for v in shown["verdicts"]] == [
        "platform",
        "drugs",
        "patients",
        "treatment",
        "outcome",
    ]
    assert shown["verdicts"][0].keys() >= {"cohort", "criterion", "result", "basis", "evidence"}
    funnel = json.loads(cli("funnel", "--json").stdout)
    assert funnel["steps"][0] == {
        "step": "duplicates",
        "entered": 1,
        "passed": 1,
        "failed": 0,
        "unknown": 0,
    }


def test_the_library_gives_typed_tables(project):
    curate(project, age_years=["007", "NA"] * 60, patient=[f"{i:03}" for i in range(120)])
    table = project.table("GSE1")
    assert (table.patient[7], table.age_years[0], table.response.sum()) == ("007", 7, 60)
    assert table.age_years.isna().sum() == 60


def test_archive_text_stays_text(project, cli):
    store_parts(project, [part(fields={"x": HOSTILE, "n": "-1.5"}, title=HOSTILE, summary=HOSTILE)])
    assert "\x1b" not in cli("show", "GSE1").stdout and "[bold]é" in cli("show", "GSE1").stdout
    row = cli("table", "GSE1", "--raw", "--format", "csv").stdout.splitlines()[1]
    assert ",\"'=cmd" in row and row.endswith(",-1.5")
    assert json.loads(cli("table", "GSE1", "--raw", "--format", "json").stdout)[0]["x"] == HOSTILE


def test_accessions_can_be_piped(project, cli):
    store_parts(project, [part("GSE1"), part("GSE2", first=9)])
    cli("exclude", "-", "--reason", "piped", input="gse1\nGSE2\n")
    assert state_counts(project) == {"excluded": 2}


@pytest.mark.parametrize(("pair", "piped"), [(["-", "-"], "GSE1 GSE2"), (["GSE2", "-"], "GSE1")])
def test_an_overlap_can_be_confirmed_for_piped_studies(project, cli, pair, piped):
    store_parts(project, [part("GSE1"), part("GSE2", first=9)])
    cli("overlaps", "--confirm", *pair, "--reason", "the paper says so", input=piped)
    assert [(o.a, o.b, o.status) for o in project.overlaps()] == [("GSE1", "GSE2", "confirmed")]


def test_piped_studies_are_the_queue_to_curate(project, cli, monkeypatch):
    store_parts(project, [part(f"GSE{n}", first=10 * n) for n in (1, 2, 3)])
    monkeypatch.setattr("curator.cli.starting.has_terminal", lambda: True)
    monkeypatch.setattr("curator.tui.app.run", lambda *_: None)
    cli("curate", "-", input="gse1\nGSE3\n")
    assert sorted(project.matching(recall(project, "queue").partition(" ")[2])) == ["GSE1", "GSE3"]
    assert "names no study" in cli("curate", "-", input="", status=1).stderr


def test_piped_suggestions_may_be_in_utf_16_with_loose_accents(project, cli):
    store_parts(project, [part("GSE1", {"who": ["Zoë", "Zoë", "b", "b"]})])
    line = {"accession": "GSE1", "column": "patient", "by": "me", "quotes": ["Zoe\u0308"]}
    line["mapping"] = {"kind": "field", "key": "who"}
    assert "Added 1" in cli("suggest", "-", input=json.dumps(line).encode("utf-16")).stdout


def test_exit_codes(project, cli):
    assert "GSE404 is not in this project" in cli("show", "GSE404", status=1).stderr
    assert "needs a terminal" in cli("curate", status=1).stderr
    cli("table", "GSE1", "--raw", "--suggested", status=2)


def test_a_pipe_that_closes_early_is_no_error(project):
    store_parts(project, [part(size=5000, fields={"x": "y" * 100})])
    with subprocess.Popen(
        [*CURATOR, "table", "GSE1", "--raw"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("words", [["show", "GSE1"], ["search"], ["--help"], ["set", "--help"]])
def test_a_locale_that_is_not_utf8(project, words):
    store_parts(project, [part(title="topoisomerase IIα")])
    ascii_only = {
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
        "PYTHONIOENCODING": "latin-1",
    }
    done = subprocess.run([*CURATOR, *words], env=os.environ | ascii_only, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)


@pytest.mark.parametrize(
    "words", [["--help"], ["show", "GSE1"], ["funnel"], ["table", "GSE1"], ["search"]]
)
def test_reading_imports_nothing_heavy(project, words):
    curate(project)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *CURATOR[1:], *words], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in imported
    assert not imported & {"pandas", "numpy", "requests", "textual", "rich", "lxml"}


def test_shell_completion():
    asking = {"_CURATOR_COMPLETE": "bash_complete", "COMP_WORDS": "curator fun", "COMP_CWORD": "1"}
    code = "from curator.cli import main; main(prog_name='curator')"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | asking, capture_output=True
    )
    assert done.stdout.split() == [b"plain,funnel"]


def test_commands_on_one_study_take_a_list_from_standard_input(project, cli):
    store_parts(
        project, [part("GSE1", {"a": "x"}, size=1), part("GSE2", {"b": "y"}, size=1, first=9)]
    )
    piped = {"input": "gse1\nGSE2\n"}
    cli("set", "-", "sex", "male", **piped)
    cli("note", "-", "seen", **piped)
    assert len(json.loads(cli("log", "-", "--json", **piped).stdout)) == 4
    assert cli("show", "-", **piped).stdout.count("Note by") == 2
    rows = json.loads(cli("table", "-", "--raw", "--format", "json", **piped).stdout)
    assert [(r["accession"], r["a"], r["b"]) for r in rows] == [
        ("GSE1", "x", ""),
        ("GSE2", "", "y"),
    ]
    cli("undo", "-", input="")
    assert len(project.history()) == 4


def test_a_fault_is_logged_with_its_traceback_and_without_the_key(project, cli, monkeypatch):
    def fault(*_):
        raise KeyError("at https://example.org/?api_key=s3cret")

    monkeypatch.delenv("CURATOR_DEBUG")
    monkeypatch.setenv("NCBI_API_KEY", "s3cret")
    monkeypatch.setattr("curator.suggest.engine.suggest", fault)
    monkeypatch.setattr("curator.Project.funnel", fault)
    store_parts(project, [part()])
    told = cli("funnel", status=1).stderr
    log = project.path.with_name("curator.db.log").read_text()
    assert log.count("Traceback") == 2 and "GSE1" in log and "curator.db.log" in told
    assert "s3cret" not in log + told


def test_a_cohort_takes_a_raw_fields_values_as_they_are_written(project, cli):
    store_parts(project, [part(fields={"age_years": ["46.0", "NA"], "os_event": ["Y", "N"]})])
    assert "1 patient," in cli("cohort", "GSE1", "--where", "field:age_years=46.0").stdout
    cli("cohort", "GSE1", "--where", "field:os_event=N")
    assert {"os_event_field": ["N"]} in [c.cohort.where for c in project.review("GSE1").cohorts]


def test_a_cohort_whose_patients_are_taken_says_how_to_get_them(project, cli):
    curate(project, sex=["female", "female", "female", "female", "female", "male"] * 20)
    said = cli("cohort", "GSE1", "--where", "sex=female")
    assert "100 × counted in GSE1" in said.stdout
    assert "`curator cohort GSE1 --drop GSE1`" in said.stderr
    cli("cohort", "GSE1", "--drop", "GSE1")
    assert [len(c.members) for c in project.review("GSE1").qualified_cohorts] == [100]


def test_a_stale_column_tells_removed_samples_from_changed_ones(project, cli):
    curate(project)
    kept = project.study("GSE1").samples[:100]
    store(project, size=100, response=["1", *(str(i % 2) for i in range(1, 100))])
    said = cli("show", "GSE1").stdout.partition("response is stale")[2].splitlines()
    assert said[1].startswith("  no longer in the study") and said[2] == f"  0 → 1: {kept[0]}"


def test_piped_accessions_may_have_commas_as_a_harvest_prints_them(project, cli):
    store_parts(project, [part("GSE1"), part("GSE2", first=11), part("GSE3", first=21)])
    cli("exclude", "-", "--reason", "off_topic", input="GSE1, GSE2,GSE3\n")
    assert [entry.state for entry in project.queue()] == ["excluded"] * 3


def test_show_does_not_advise_excluding_an_excluded_study(project, cli):
    curate(project, size=20)
    project.exclude("GSE1")
    last = cli("show", "GSE1").stdout.splitlines()[-1]
    assert last.startswith("GSE1 is excluded (patients: 20 patients") and "include" in last
