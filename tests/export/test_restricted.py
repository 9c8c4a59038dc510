"""Nothing of a restricted table leaves by any way, yet colleagues who have it can merge."""

import gzip
import random
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from msgspec import json

import curator
from curator.formats.decisions import read_decisions
from curator.model.curation.decision import Target
from curator.model.errors import CuratorError
from curator.model.mapping import Constant, FromField, Switch
from curator.model.study import Part, Passage
from curator.project.storage import store_parts
from tests.curated import curate, store, use
from tests.export.conftest import SMALL
from tests.export.helpers import add_table, column, files

SIZE = 24
MARK = "zqxjkwvb"
COLUMNS = {
    "hospital no": [f"{MARK}n{i:03}" for i in range(SIZE)],
    "vital status": ["alive", "dead", f"dead ({MARK}why)"] * 8,
    "os months": [f"{i + 1}.5" for i in range(SIZE)],
    "arm": [f"{MARK}a", f"{MARK}b"] * 12,
    "diagnosis": [f"ovarian cancer {MARK}"] * SIZE,
    "response": ["pCR", "RD", f"RD {MARK}r"] * 8,
}


def attach(project, name="secret.csv", restricted=True, **changed):
    columns = {"sample": [f"GSM{i + 1}" for i in range(SIZE)]} | COLUMNS | changed
    lines = [columns, *zip(*columns.values(), strict=True)]
    path = project.path.with_name(name)
    path.write_text("".join(",".join(line) + "\n" for line in lines))
    project.attach("GSE1", path, restricted=restricted)


def number_patients(project):
    project.set(
        "GSE1",
        "mrn",
        project.edited(
            "GSE1", "mrn", FromField("hospital no"), values={f"{MARK}n001": f"{MARK}n999"}
        ),
    )


def correct_a_cell(project):
    number_patients(project)
    project.override("GSE1", "mrn", {"GSM3": f"{MARK}n777"}, "a typo")


def select_an_arm(project):
    project.set("GSE1", "arm", FromField("arm"))
    project.define_cohort("GSE1", {"arm": [f"{MARK}a"]})


def waive_the_drugs(project):
    project.set("GSE1", "drugs", Switch("arm", {f"{MARK}a": Constant(f"{MARK}mab")}))
    project.waive("GSE1", "drugs", "not tested")


ACTS = [
    lambda project: project.accept("GSE1"),
    lambda project: project.accept("GSE1", "os", "cancer", "response", "response_label"),
    lambda project: project.set("GSE1", "patient", FromField("hospital no")),
    lambda project: project.set("GSE1", "cancer", FromField("arm")),
    lambda project: project.note("GSE1", f"Ask about {MARK.upper()}N004."),
    lambda project: project.include("GSE1", f"despite {MARK}n005"),
    lambda project: project.set("GSE1", "mrn", "none"),
    lambda project: project.undo(),
    lambda project: attach(project, **{name: ["x"] * SIZE for name in COLUMNS}),
    lambda project: project.set("GSE1", "sex", Constant("female", quote=f"{MARK}n007")),
    number_patients,
    correct_a_cell,
    select_an_arm,
    waive_the_drugs,
]


def outputs(project, folder):
    """All that can leave the project by default, by name."""
    folder.mkdir()
    for name, options in [("m", {}), ("s", {"include_suggested": True}), ("b", {"blind": True})]:
        with suppress(CuratorError):  # a cohort that is selected by a secret cannot be blinded
            project.export(folder / name, **options)
    for name in ("r.md", "r.html"):
        project.report(folder / name, include_suggested=True)
    project.share(folder / "decisions.jsonl")
    project.fork(folder / "second.db")
    found = files(folder) | {"review": repr(project.public_review("GSE1")).encode()}
    for (view,) in project.db.execute("SELECT name FROM sqlite_master WHERE type = 'view'"):
        found[view] = json.encode(project.db.execute(f"SELECT * FROM {view}").fetchall())
    return found


@pytest.fixture(autouse=True)
def study(project):
    curate(project, size=SIZE)
    curate(project, "GSE2", SIZE, first=101)
    attach(project)


@pytest.mark.parametrize("seed", range(12))
def test_no_marker_in_a_restricted_table_reaches_any_output(project, tmp_path, seed):
    chance = random.Random(seed)
    for act in chance.sample(ACTS, 6):
        # Words that are typed after the table has lost them can be known by nobody.
        if project.study("GSE1").fields["arm"].values != ["x"]:
            with suppress(CuratorError):
                act(project)
    if seed % 2:
        project.detach("GSE1", "secret.csv")
    found = outputs(project, tmp_path / "out")
    assert {"r.html", "decision_log", "second.db"} <= found.keys()
    assert [name for name, text in found.items() if MARK.encode() in text.lower()] == []


@pytest.fixture
def colleague(tmp_path):
    (tmp_path / "theirs").mkdir()
    with curator.open(tmp_path / "theirs/curator.db", author="colleague") as opened:
        use(opened, SMALL)
        store(opened, size=SIZE)
        yield opened


@pytest.mark.parametrize("table_first", [False, True])
def test_a_colleague_with_the_table_gets_the_same_values(project, colleague, tmp_path, table_first):
    for act in (ACTS[1], correct_a_cell, select_an_arm, ACTS[4]):
        act(project)
    project.share(file := tmp_path / "d.jsonl")
    if table_first:
        attach(colleague, "renamed.csv")
    colleague.merge(file)
    if not table_first:
        assert not any(colleague.review("GSE1").cells("mrn"))
        colleague.share(tmp_path / "passed on.jsonl")
        assert (tmp_path / "passed on.jsonl").read_bytes() == file.read_bytes()
        attach(colleague, "renamed.csv")
    assert colleague.table("GSE1").equals(project.table("GSE1"))
    assert set(map(json.encode, colleague.history())) == set(map(json.encode, project.history()))
    before = file.read_bytes()
    colleague.share(file)
    assert file.read_bytes() == before
    assert project.merge(file) == colleague.merge(file) == []


@pytest.mark.parametrize("restricted", [True, False])
def test_a_colleague_without_the_table_withdraws_no_cohort(
    project, colleague, tmp_path, restricted
):
    attach(project, restricted=restricted)
    select_an_arm(project)
    [arm] = [c.id for c in project.review("GSE1").cohorts if c.cohort.where]
    project.share(file := tmp_path / "d.jsonl")
    colleague.merge(file)
    assert ("restricted table" in colleague.review("GSE1").columns["arm"].broken) == restricted
    assert (arm in colleague.accept("GSE1", arm).skipped) == restricted
    colleague.accept("GSE1", "cohort")
    colleague.share(file)
    project.merge(file)
    assert arm in [c.id for c in project.review("GSE1").cohorts if c.confirmed]


def test_another_table_opens_nothing_and_equal_values_lock_differently(
    project, colleague, tmp_path
):
    number_patients(project)
    project.override("GSE1", "mrn", {"GSM1": "a", "GSM2": "a", "GSM3": "a much longer one"})
    project.share(tmp_path / "d.jsonl")
    texts = [d.lock.text for d in read_decisions(tmp_path / "d.jsonl") if d.target.topic == "cell"]
    assert (len(set(texts)), len(set(map(len, texts)))) == (3, 1)
    attach(colleague, **{"hospital no": COLUMNS["hospital no"][::-1]})
    colleague.merge(tmp_path / "d.jsonl")
    assert colleague.review("GSE1").columns["mrn"].state == "stale"
    assert not any(colleague.review("GSE1").cells("mrn"))


def test_sharing_without_the_table_keeps_the_locks_that_the_file_has(project, colleague, tmp_path):
    correct_a_cell(project)
    project.share(file := tmp_path / "d.jsonl")
    before = file.read_bytes()
    project.detach("GSE1", "secret.csv")
    project.share(file)
    assert file.read_bytes() == before
    project.share(tmp_path / "keyless.jsonl")
    attach(colleague)
    colleague.merge(tmp_path / "keyless.jsonl", file, tmp_path / "keyless.jsonl")
    assert colleague.review("GSE1").cells("mrn")[2] == f"{MARK}n777"


def test_a_decision_counts_as_soon_as_a_merge_opens_it(project, colleague, tmp_path):
    number_patients(project)
    project.share(tmp_path / "keyless.jsonl")
    project.override("GSE1", "mrn", {"GSM3": f"{MARK}n777"})
    project.share(tmp_path / "d.jsonl")
    project.detach("GSE1", "secret.csv")
    project.share(tmp_path / "keyless.jsonl")
    attach(colleague)
    colleague.merge(tmp_path / "keyless.jsonl")
    assert colleague.review("GSE1").cells("mrn")[2] == ""
    colleague.merge(tmp_path / "d.jsonl")
    assert colleague.review("GSE1").cells("mrn")[2] == f"{MARK}n777"


def test_no_cell_of_a_locked_column_is_corrected(project, colleague, tmp_path):
    number_patients(project)
    project.share(tmp_path / "d.jsonl")
    colleague.merge(tmp_path / "d.jsonl")
    with pytest.raises(CuratorError, match="restricted table"):
        colleague.override("GSE1", "mrn", {"GSM3": "3"})


def test_a_corrected_cell_stays_in_after_its_table_is_detached(project, folder):
    correct_a_cell(project)
    project.detach("GSE1", "secret.csv")
    project.export(folder)
    assert "mrn" not in (folder / "patients.csv").read_text()
    project.export(folder, include_restricted=True)
    assert column(folder, "patients", "mrn")[2] == f"{MARK}n777"


def test_a_table_that_is_made_public_releases_its_decisions(project, folder, tmp_path):
    correct_a_cell(project)
    attach(project, restricted=False)
    project.export(folder)
    project.share(tmp_path / "d.jsonl")
    assert column(folder, "patients", "mrn")[2] == f"{MARK}n777"
    assert not any(decision.lock for decision in read_decisions(tmp_path / "d.jsonl"))


def test_a_reason_that_quotes_a_cell_holds_no_value_back(project, colleague, folder, tmp_path):
    project.set("GSE1", "sex", "female", f"as for {MARK}n003")
    project.note("GSE1", "an ordinary note")
    project.export(folder)
    assert set(column(folder, "patients", "sex")[:SIZE]) == {"female"}
    assert project.public_review("GSE1").notes[0].reason == "an ordinary note"
    project.share(tmp_path / "d.jsonl")
    colleague.merge(tmp_path / "d.jsonl")
    assert colleague.review("GSE1").columns["sex"].confirmed


def test_a_restricted_text_gives_its_facts_and_none_of_its_words(project, tmp_path):
    paper = Passage("paper", f"All were {MARK} women.", restricted=True)
    store_parts(project, [Part("GSE1", "paper", "text", "own.txt", passages=[paper])])
    project.set("GSE1", "sex", Constant("female", quote=f"{MARK} women"))
    found = outputs(project, tmp_path / "out")
    assert set(column(tmp_path / "out/m", "patients", "sex")[:SIZE]) == {"female"}
    assert [name for name, text in found.items() if MARK.encode() in text.lower()] == []


def test_an_outside_suggestions_reason_may_quote_the_table_and_stays_in(project, tmp_path):
    mapping = {"kind": "field", "key": "x3", "values": {"0": "male", "1": "female"}}
    line = {"accession": "GSE1", "column": "sex", "mapping": mapping, "by": "a script"}
    (tmp_path / "s.jsonl").write_bytes(json.encode(line | {"reason": f"See {MARK}n004."}))
    project.suggest(tmp_path / "s.jsonl")
    assert MARK in project.review("GSE1").columns["sex"].suggestion.reason
    assert project.public_review("GSE1").cells("sex")[:2] == ["male", "female"]
    assert MARK not in repr(project.public_review("GSE1"))


def test_the_second_curator_gets_the_table_only_when_asked(cli, tmp_path):
    for name, flags in [("a.db", []), ("b.db", ["--include-restricted"])]:
        cli("backup", tmp_path / name, "--without-decisions", *flags)
        with curator.open(tmp_path / name) as copy:
            assert ("arm" in copy.study("GSE1").fields, copy.history()) == (bool(flags), [])


def test_an_upgrade_marks_the_decisions_that_read_a_restricted_table(tmp_path):
    old = Path(__file__).parents[2] / "db/formats/1/curator.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(old.read_bytes()))
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db:
        [(record,)] = db.execute("SELECT record FROM decisions WHERE topic = 'cell'")
        record = record.replace("grade:", "score:").replace('{"id":"', '{"id":"x')
        cell = json.decode(record)
        db.execute(
            "INSERT INTO decisions VALUES (NULL, ?, 'GSE9900024', 'cell', ?, 'demo', 0, ?)",
            [cell["id"], cell["target"]["subject"], record],
        )
    with curator.open(tmp_path / "old.db") as upgraded:
        upgraded.detach("GSE9900024", "extra.csv")
        marked = [d.target.subject.partition(":")[0] for d in upgraded.history() if d.restricted]
        assert marked == ["score", "score"]


@pytest.mark.parametrize("by", ["drugs", "agent"])
def test_a_restricted_arm_cannot_be_guessed_from_its_cohorts_id(tmp_path, by):
    def id_in(name, arms, *, restricted):
        with curator.open(tmp_path / name) as project:
            curate(project, drugs=None, cohort=False)
            add_table(project, "GSE1", restricted=restricted, agent=arms)
            project.set("GSE1", "drugs", FromField("agent"))
            defined = project.define_cohort("GSE1", {by: ["docetaxel"]}).id
            add_table(project, "GSE1", restricted=restricted, agent=arms[::-1])
            assert project.preview_cohort("GSE1", {by: ["docetaxel"]}).id == defined
            return defined

    arms = ["docetaxel", "cisplatin"] * 60
    own = id_in("own.db", arms, restricted=True)
    assert own == id_in("colleague.db", arms, restricted=True)
    assert own != id_in("guess.db", arms, restricted=False)
    assert own != id_in("other guess.db", sorted(arms), restricted=True)


def exchange(one, another):
    for giver, taker in ((one, another), (another, one)):
        giver.share(file := giver.path.with_suffix(".jsonl"))
        taker.merge(file)


def test_a_ruling_on_an_overlap_may_quote_the_second_studys_table(project, colleague, tmp_path):
    for each in (project, colleague):
        store(each, "GSE0", SIZE, first=500, fields={"hospital no": "none"})
    reason = f"both have {MARK}n004"
    project.judge_overlap("GSE0", "GSE1", same=True, reason=reason)
    exchange(project, colleague)
    assert [overlap.status for overlap in colleague.overlaps()] == ["confirmed"]
    attach(colleague)
    project.detach("GSE1", "secret.csv")
    for each in (project, colleague):
        each.refresh()
        each.share(file := tmp_path / f"{each.author}.jsonl")
        logged = each.db.execute("SELECT * FROM decision_log").fetchall()
        assert MARK not in f"{file.read_text()} {logged} {each.public_review('GSE0')}"
        assert each.history("GSE0")[-1].reason == reason


@pytest.mark.parametrize("keep_missing", [False, True])
def test_a_corrected_table_gives_two_curators_one_cohort(project, colleague, keep_missing):
    project.withdraw(Target("GSE1", "cohort", "GSE1"))
    exchange(project, colleague)
    corrected = [f"{MARK}b", *COLUMNS["arm"][1:]]
    attach(colleague, arm=corrected)
    first = project.define_cohort("GSE1", {"arm": [f"{MARK}a"]})
    second = colleague.define_cohort("GSE1", {"arm": [f"{MARK}a"]}, keep_missing=keep_missing)
    assert first.id != second.id
    attach(project, arm=corrected)
    exchange(project, colleague)
    assert len(project.conflicts()) == keep_missing
    for sides in project.conflicts().values():
        project.settle(next(side.id for side in sides if side.author == colleague.author))
    [cohort] = [cohort for cohort in project.review("GSE1").cohorts if cohort.confirmed]
    assert cohort.qualified and cohort.cohort.keep_missing == keep_missing
