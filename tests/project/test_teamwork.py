import json
from contextlib import suppress
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import curator
from curator.model.errors import CuratorError, InputError
from curator.model.mapping import FromField
from curator.project.storage import store_parts
from curator.project.viewing import state_counts, study_cells
from curator.qualify.agreement import cohen
from tests.curated import curate, store, use
from tests.made_up import part


@pytest.fixture
def second(project, tmp_path):
    """A colleague's copy of the same harvest."""
    store(project)
    project.fork(tmp_path / "second.db")
    with curator.open(tmp_path / "second.db", author="second") as opened:
        yield opened


def merged(project, other):
    other.share(file := other.path.with_suffix(".jsonl"))
    return project.merge(file)


def test_a_shared_file_rebuilds_the_curation_before_or_after_the_harvest(project, tmp_path):
    curate(project)
    with curator.open(tmp_path / "fresh.db") as fresh:
        merged(fresh, project)
        store(fresh)
        assert fresh.funnel() == project.funnel()
        assert study_cells(fresh, "GSE1") == study_cells(project, "GSE1")


def test_a_fork_has_no_trace_of_the_answers(project, tmp_path):
    curate(project)
    project.note("GSE1", "a telling remark")
    project.fork(tmp_path / "blind.db")
    assert b"telling remark" not in (tmp_path / "blind.db").read_bytes()
    with curator.open(tmp_path / "blind.db") as blind:
        assert (blind.history(), state_counts(blind)) == ([], {"new": 1})


def test_disagreement_is_a_conflict_until_someone_settles_it(project, second, cli):
    curate(project)
    theirs = second.set("GSE1", "response", FromField("x3", values={"0": "1", "1": "0"}))
    merged(project, second)
    assert project.funnel().qualified == []
    assert not any(study_cells(project, "GSE1", "suggested")["response"])
    assert theirs[0].id[:8] in cli("conflicts").stdout
    cli("conflicts", "--settle", theirs[0].id[:8])
    assert study_cells(project, "GSE1")["response"][:2] == ["1", "0"]
    assert project.funnel().qualified == ["GSE1"]
    project.undo()
    assert len(project.conflicts()) == 1


def test_show_and_export_say_that_a_conflict_holds_a_study_back(project, second, cli, tmp_path):
    curate(project)
    curate(project, "GSE2", first=500)
    second.set("GSE1", "response", FromField("x3", values={"0": "1", "1": "0"}))
    merged(project, second)
    shown = cli("show", "GSE1").stdout
    assert "curator conflicts" in shown and "question" not in shown
    assert "curators disagree: GSE1" in cli("export", tmp_path / "manifest").stderr


def test_different_mappings_with_the_same_values_agree(project, second):
    curate(project)
    second.set("GSE1", "drugs", "epirubicin")
    merged(project, second)
    assert (project.conflicts(), project.funnel().qualified) == ({}, ["GSE1"])


def test_an_exclusion_conflicts_with_a_confirmed_cohort(project, second):
    curate(project)
    second.exclude("GSE1", "not convinced")
    merged(project, second)
    assert project.review("GSE1").state == "conflict"


def test_undo_does_not_reach_merged_decisions(project, tmp_path):
    curate(project)
    with curator.open(tmp_path / "fresh.db") as fresh:
        merged(fresh, project)
        with pytest.raises(CuratorError, match="nothing to undo"):
            fresh.undo()


def test_agreement_counts_independent_answers_even_after_settling(project, second, cli):
    curate(project)
    second.set("GSE1", "response", FromField("x3", values={"0": "0", "1": "0"}))
    second.set("GSE1", "drugs", "epirubicin")
    merged(project, second)
    project.set("GSE1", "response", FromField("x3", values={"0": "0", "1": "0"}))
    rows = {row["on"]: row for row in json.loads(cli("agreement", "--json").stdout)}
    assert (rows["response"]["agreement"], rows["response"]["kappa"]) == (0.5, 0)
    assert (rows["drugs"]["agreement"], rows["drugs"]["kappa"]) == (1, None)


def test_cohens_kappa():
    pairs = [(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15
    assert cohen(pairs) == pytest.approx((0.7, 0.4))


def test_sharing_keeps_what_the_file_had_and_only_adds_lines(project, second, tmp_path):
    file = tmp_path / "decisions.jsonl"
    second.note("GSE1", "first")
    second.share(file)
    before = file.read_text().splitlines()
    project.note("GSE1", "two\nlines")
    project.share(file)
    after = file.read_text().splitlines()
    assert set(before) < set(after) and len(after) == len(before) + 1


def test_a_file_with_git_conflict_markers_and_crlf_gives_both_sides(project, second, tmp_path):
    second.note("GSE1", "one")
    second.note("GSE1", "two")
    second.share(file := tmp_path / "d.jsonl")
    header, one, two = file.read_text().splitlines()
    file.write_bytes(
        "\r\n".join([header, "<<<<<<< HEAD", one, "=======", two, ">>>>>>> b", ""]).encode()
    )
    assert len(project.merge(file)) == 2


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version":2', '"version":9', "line 1.*upgrade"),
        ('"topic":"cell"', '"topic":"column"', "line 3.*does not fit"),
        ('"value":"male"', '"value":"M"', "line 3.*not a value of sex"),
        ('"step"', '"stop"', "line 2"),
        ('"value":"female"', '"value":"male"', "differs from the stored one"),
    ],
)
def test_a_damaged_file_is_refused_whole(project, second, old, new, complaint):
    second.override("GSE1", "sex", {"GSM1": "female"})
    merged(project, second)
    second.override("GSE1", "sex", {"GSM2": "male"})
    second.share(file := second.path.with_suffix(".jsonl"))
    lines = file.read_text().splitlines(keepends=True)
    at = max(i for i, line in enumerate(lines) if old in line) if "line 2" not in complaint else 1
    lines[at] = lines[at].replace(old, new)
    file.write_text("".join(lines))
    with pytest.raises(InputError, match=f"second.jsonl.*{complaint}"):
        project.merge(file)
    assert len(project.history()) == 1


MOVES = st.sampled_from(["grade 1", "grade 2", "stage 3", "exclude", "include", "undo", "merge"])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 2), MOVES), max_size=10))
def test_merge_is_commutative_and_idempotent(tmp_path_factory, moves):
    folder = tmp_path_factory.mktemp("merge")

    def opened(name):
        project = curator.open(folder / f"{name}.db", author=name)
        project.db.execute("PRAGMA synchronous = OFF")
        store_parts(project, [part(size=2)])
        return project

    team = [opened(name) for name in "abc"]
    for who, move in moves:
        if move == "merge":
            merged(team[who], team[who - 1])
        elif move == "undo":
            with suppress(CuratorError):
                team[who].undo()
        elif " " in move:
            team[who].set("GSE1", *move.split())
        else:
            getattr(team[who], move)("GSE1", "a reason")
    outcomes = []
    for i, order in enumerate(list(permutations(team))[::2]):
        with opened(f"all{i}") as project:
            for other in order:
                merged(project, other)
            assert merged(project, order[0]) == []
            project.share(file := folder / f"all{i}.jsonl")
            review = project.review("GSE1")
            outcomes.append((review.columns, review.conflicts, project.funnel(), file.read_bytes()))
    for project in team:
        project.close()
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_undo_spares_a_colleagues_equal_decision(project, second):
    project.exclude("GSE1", "too small")
    second.exclude("GSE1", "retracted")
    merged(project, second)
    project.undo()
    assert project.review("GSE1").exclusion.reason == "retracted"


def test_undo_gives_a_colleagues_decision_back_to_them(project, second):
    second.set("GSE1", "grade", "1")
    merged(project, second)
    project.set("GSE1", "grade", "2")
    project.undo()
    assert project.review("GSE1").columns["grade"].decision.decider == "second"


def test_agreement_counts_single_cells(project, second):
    curate(project)
    second.set("GSE1", "response", FromField("x3"))
    second.override("GSE1", "response", {"GSM1": "1"})
    merged(project, second)
    assert [row.agreement for row in project.agreement() if row.on == "response"] == [119 / 120]


@pytest.fixture
def correction(project, tmp_path):
    """A colleague's file that takes GSE1 out of the manifest and ten patients out of GSE2."""
    curate(project, "GSE1")
    curate(project, "GSE2", first=500)
    project.backup(tmp_path / "theirs.db")
    with curator.open(tmp_path / "theirs.db", author="other") as other:
        other.set("GSE1", "drugs", "tamoxifen")
        other.override("GSE2", "response", {f"GSM{500 + i}": "" for i in range(10)})
        other.share(tmp_path / "theirs.jsonl")
    return tmp_path / "theirs.jsonl"


def test_a_dry_run_says_what_the_merge_will_and_saves_nothing(project, cli, correction):
    log, report = project.history(), project.preview_merge(correction)
    assert [(c.cohort, c.before, c.after) for c in report.cohorts] == [
        ("GSE1", 120, 0),
        ("GSE2", 120, 110),
    ]
    assert (report.totals_before, report.totals_after) == ((2, 240), (1, 110))
    told = cli("merge", correction, "--dry-run").stdout
    assert (project.history(), project.funnel().qualified) == (log, ["GSE1", "GSE2"])
    assert project.review("GSE1").best.qualified
    assert "other: drugs: tamoxifen" in told and "240 patients → 1 cohort with 110" in told
    assert cli("merge", correction).stdout == told
    assert project.funnel().qualified == ["GSE2"]


def test_a_merge_refuses_a_value_that_the_protocol_does_not_list(project, tmp_path):
    store(project)
    with curator.open(tmp_path / "theirs.db") as other:
        store(other)
        other.set("GSE1", "ebv", "maybe")
        use(project, "[variables.ebv]\nvalues = {positive = [], negative = []}")
        with pytest.raises(CuratorError, match="maybe"):
            merged(project, other)
        assert project.history() == []
        other.set("GSE1", "ebv", "positive")
        merged(project, other)
    assert set(project.review("GSE1").cells("ebv")) == {"positive"}


def test_an_assignment_travels_and_holds_no_study_back(project, cli, tmp_path):
    store(project)
    cli("assign", "-", "--to", "ana", input="gse1\n")
    cli("assign", "GSE1", "--to", "ben")
    assert (project.review("GSE1").assignees, project.review("GSE1").state) == (["ben"], "new")
    with curator.open(tmp_path / "theirs.db") as other:
        curate(other)
        other.assign("GSE1", "chi")
        merged(other, project)
        assert other.review("GSE1").assignees == ["ben", "chi"]
        assert other.funnel().qualified == ["GSE1"]
    cli("assign", "GSE1", "--clear")
    assert project.review("GSE1").assignees == []
