"""The commands and library calls, on exported manifests of made-up patients."""

import json
import re
import shutil
import sys

import msgspec
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from curator.evaluate import Claim, ConfidencePlan, Plan, clinical_confidence, validate_scores
from curator.evaluate.scores import on_manifest
from curator.export.reader import load_manifest
from curator.model.errors import CuratorError
from curator.model.text import digest
from tests import curated
from tests.evaluate import made_up
from tests.evaluate.exported import export

FIRST = made_up.patients(120, effect=3)
SECOND = made_up.patients(110, effect=0, seed=2, first=1001).assign(centre="<script>$x^$")
EXPRESSION = made_up.expression(FIRST, genes=60)
SCORES = pd.concat([FIRST.score, SECOND.score])
MODEL = """
import csv, sys
assert "response" not in open(sys.argv[1]).read()
samples, first_gene, *_ = csv.reader(open(sys.argv[2]), delimiter="\\t")
print("sample,score")
for row in zip(samples[1:], first_gene[1:]):
    print(*row, sep=",")
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    def add_training_series(project):
        curated.store(project, "GSE3", 40, first=101)  # shares GSM101 to GSM120 with GSE1

    folder, studies = tmp_path_factory.mktemp("exported"), {"GSE1": FIRST, "GSE2": SECOND}
    return export(folder, studies, {"GSE1": EXPRESSION}, more=add_training_series)


@pytest.fixture(autouse=True)
def here(exported, tmp_path, monkeypatch):
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    save(SCORES)
    return tmp_path


@pytest.fixture
def evaluate(cli):
    return lambda line, *more, **options: cli("evaluate", *line.split(), *more, **options)


def save(scores):
    scores.to_csv("scores.csv", index_label="sample")


def rows(result):
    return json.loads(result.stdout)


@pytest.mark.parametrize("folder", ["manifest", "blinded", "blinded-sealed"])
def test_the_fixed_interface(evaluate, folder):
    first, second = rows(evaluate(f"scores {folder} scores.csv --json"))
    assert (first["cohort"], first["n"], second["cohort"], second["n"]) == (
        "GSE1",
        120,
        "GSE2",
        110,
    )
    assert first["auc"] == pytest.approx(roc_auc_score(FIRST.response, FIRST.score))
    assert 0.5 < first["auc_low"] < first["auc"] < first["auc_high"] and second["auc_low"] < 0.5


def test_it_ends_in_plain_words(evaluate):
    said = evaluate("scores manifest scores.csv --weight age_years>=50=-1").stdout
    assert re.search(r"GSE1: .*\n  Better than chance.*Adds to the clinical.*\n  combined: ", said)
    assert re.search(r"GSE2: .*\n  Not shown to be better than chance", said)


@pytest.mark.parametrize("outcome", ["response", "rfs", "shrinkage"])
def test_reports_are_self_contained_and_keep_text_as_text(here, outcome):
    plan = Plan(outcome, centre="centre", standard="age_years", exploratory=True)
    found = validate_scores(
        "manifest",
        "scores.csv",
        Claim(weights={"age_years": -0.1}),
        plan,
        cohorts=["gse2"],
        out="out",
    )
    page = (here / "out/scores.html").read_text("utf-8")
    assert page.count('src="data:image/svg+xml') == page.count("src=") > 1
    assert "&lt;script&gt;" in page and not re.search("<script|href=|url\\(", page)
    saved = json.loads((here / "out/scores.json").read_text("utf-8"))
    assert saved["cohorts"][0]["verdict"] == found.cohorts[0].verdict
    assert saved["settings"]["scores"]["hash"].startswith("sha256:") and saved["choices"]


def test_the_same_inputs_give_the_same_bytes(here, evaluate):
    for out in "ab":
        evaluate(f"scores manifest scores.csv --cohort GSE2 --out {out}")
    (figure,) = (here / "a/scores-figures").glob("*.svg")
    for name in ("scores.html", "scores.json", f"scores-figures/{figure.name}"):
        assert (here / "a" / name).read_bytes() == (here / "b" / name).read_bytes()


def test_scores_of_other_samples_are_an_error(evaluate):
    save(SCORES.rename(lambda name: f"X{name}"))
    failed = evaluate("scores manifest scores.csv --json", status=1)
    assert "none of its samples (XGSM1" in failed.stderr and not failed.stdout


@pytest.mark.parametrize("scores", [SCORES[3:], SCORES[3:].reindex(SCORES.index)])
def test_a_few_patients_without_a_score_are_left_out_and_the_verdict_says_so(evaluate, scores):
    save(scores)
    first, _ = rows(evaluate("scores manifest scores.csv --json"))
    assert (first["n"], first["left_out"]) == (117, {"with no score": ["GSM1", "GSM2", "GSM3"]})
    assert first["auc"] == pytest.approx(roc_auc_score(FIRST.response[3:], FIRST.score[3:]))
    assert "no score for 3 of 120 patients" in first["verdict"]


@pytest.mark.parametrize("scores", [SCORES[61:], SCORES[61:].reindex(SCORES.index)])
def test_scores_for_under_half_of_a_cohort_fail_it_unless_allowed(evaluate, scores):
    save(scores)
    failed = evaluate("scores manifest scores.csv --json", status=1)
    assert "no score for 61 of 120" in failed.stderr
    assert [row["cohort"] for row in rows(failed)] == ["GSE2"]
    assert rows(evaluate("scores manifest scores.csv --json --allow-missing"))[0]["n"] == 59


def test_a_gsm_is_found_under_another_series_name(evaluate):
    save(SCORES.to_frame().assign(cohort=["GSE1"] * 120 + ["GSE77"] * 110))
    assert [row["n"] for row in rows(evaluate("scores manifest scores.csv --json"))] == [120, 110]


def test_a_cohort_never_takes_the_scores_of_anothers_namesakes(monkeypatch):
    manifest = load_manifest("manifest")
    for table in (manifest.patients, manifest.samples):
        table["sample"] = "S" + table.groupby("cohort").cumcount().astype("string")
    monkeypatch.setattr(on_manifest, "load_manifest", lambda folder: manifest)
    save(FIRST[["score"]].assign(cohort="GSE1").set_axis([f"S{i}" for i in range(120)]))
    with pytest.raises(CuratorError, match="none of its samples"):
        validate_scores("manifest", "scores.csv", cohorts=["GSE2"])


def test_samples_may_be_row_names(evaluate):
    SCORES.rename_axis(None).to_csv("scores.csv")
    assert [row["n"] for row in rows(evaluate("scores manifest scores.csv --json"))] == [120, 110]


@pytest.mark.parametrize(
    "options",
    [
        "--covariate response",
        "--standard rfs_days",
        "--weight rfs_event=1=5",
        "--outcome shrinkage>0 --covariate shrinkage",
    ],
)
def test_an_outcome_is_no_predictor(evaluate, options):
    failed = evaluate(f"scores manifest scores.csv {options}", status=1)
    assert "an outcome cannot help to predict" in failed.stderr


def test_the_outcomes_own_column_is_no_default_covariate(evaluate):
    first, _ = rows(evaluate("scores manifest scores.csv --json"))
    assert "age_years" in first["covariates"]
    first, _ = rows(evaluate("scores manifest scores.csv --json --outcome age_years>=50"))
    assert "age_years" not in first["covariates"]


def test_a_cohort_without_the_named_outcome_is_skipped(monkeypatch):
    manifest = load_manifest("manifest")
    manifest.patients.loc[manifest.patients.cohort == "GSE2", "rfs_days"] = pd.NA
    monkeypatch.setattr(on_manifest, "load_manifest", lambda folder: manifest)
    found = validate_scores("manifest", "scores.csv", plan=Plan("rfs"))
    assert not found.failed and found.notes == ["Skipped GSE2: no patient has a value of rfs."]


def test_a_cohort_with_no_score_is_skipped(evaluate):
    save(FIRST.score.rename(lambda name: f"{name.lower()}_a.CEL.gz"))
    done = evaluate("scores manifest scores.csv --json")
    assert [row["n"] for row in rows(done)] == [120] and "Skipped GSE2" in done.stderr


def test_one_name_for_two_people_needs_a_cohort_column(monkeypatch):
    manifest = load_manifest("manifest")
    for table in (manifest.patients, manifest.samples):
        table.replace("GSM1001", "GSM1", inplace=True)
    monkeypatch.setattr(on_manifest, "load_manifest", lambda folder: manifest)
    with pytest.raises(CuratorError, match="GSM1: one name for patients of several cohorts"):
        validate_scores("manifest", "scores.csv")


def test_an_overlap_that_names_no_patient_fails_the_cohort(monkeypatch):
    manifest = load_manifest("manifest")
    manifest.overlaps.loc[:, ["sample", "other_sample"]] = pd.NA
    monkeypatch.setattr(on_manifest, "load_manifest", lambda folder: manifest)
    found = validate_scores("manifest", "scores.csv", Claim(trained_on=["GSE3"]))
    assert "does not say which" in found.failed["GSE1"]


def test_a_cohort_column_keeps_scores_to_their_cohort(evaluate):
    pd.concat({"GSE1": SCORES, "GSE2": -SCORES}, names=["cohort", "sample"]).to_csv("scores.csv")
    first, second = rows(evaluate("scores manifest scores.csv --json"))
    assert first["auc"] == pytest.approx(roc_auc_score(FIRST.response, FIRST.score))
    assert second["auc"] == pytest.approx(roc_auc_score(SECOND.response, -SECOND.score))


@pytest.mark.parametrize(
    ("declared", "sizes", "said"),
    [
        ("GSE3", [100, 110], "left out 20 patients, whom the model was trained on"),
        ("e-geod-1,gsm1001", [109], "Skipped GSE1: the model was trained on all"),
        ("GSE77", [120, 110], "does not know GSE77"),
    ],
)
def test_training_patients_are_left_out(evaluate, declared, sizes, said):
    done = evaluate(f"scores manifest scores.csv --json --trained-on {declared}")
    assert [row["n"] for row in rows(done)] == sizes and said in done.stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("scores manifest scores.csv --outcome age_years>0", 1, "single class"),
        ("scores manifest scores.csv --covariate nodes", 1, "no column nodes"),
        ("scores manifest scores.csv --covariate score", 1, "a score cannot be"),
        ("scores manifest scores.csv --cohort GSE9", 1, "no cohort GSE9"),
        ("scores manifest scores.csv --weight sex", 2, "TERM=NUMBER"),
        ("scores manifest", 2, "give one of"),
        ("scores manifest scores.csv --subgroup age_years", 1, "give a condition"),
        ("scores manifest scores.csv --subgroup response", 1, "an outcome"),
        ("genes manifest x.tsv --cohort GSE2", 1, "no expression values for GSE2"),
        ("genes manifest x.csv", 1, "must end in"),
        ("scores nowhere scores.csv", 1, "no such folder"),
        ("confidence manifest --repeats 1000000", 2, "<= 10000"),
        ("confidence manifest --cohort GSE2", 1, "no expression values"),
        ("combat manifest x.tsv --centre centre", 1, "name one of the cohorts"),
        ("combat manifest x.tsv --cohort GSE1 --centre centre --protect response", 1, "an outcome"),
        ("lock manifest model.lock scores.csv", 1, "export --blind"),
        ("lock blinded model.lock true", 1, "no file to lock"),
        ("model blinded scores.csv", 1, "not a model's lock"),
    ],
)
def test_refusals(evaluate, line, status, message):
    assert message in evaluate(line, status=status).stderr


def test_without_the_extra_it_says_how_to_install(evaluate, monkeypatch):
    monkeypatch.setitem(sys.modules, "statsmodels", None)
    assert ".[evaluate]" in evaluate("scores manifest scores.csv", status=1).stderr


@pytest.fixture
def lock(here, evaluate):
    def make(source=MODEL):
        (here / "model.py").write_text(source)
        command = sys.executable, "-S", "model.py", "{patients}", "{expression}"
        return evaluate("lock blinded model.lock --", *command).stdout.strip()

    return make


def test_a_locked_model_runs_on_raw_and_adjusted_values(here, evaluate, lock):
    locked = lock()
    (row,) = rows(evaluate("model blinded model.lock --centre centre --json --out out"))
    assert row["auc"] == pytest.approx(roc_auc_score(FIRST.response, EXPRESSION.loc["G0"]))
    assert locked in (here / "out/scores.html").read_text("utf-8")
    evaluate("combat blinded adjusted.tsv --cohort GSE1 --centre centre")
    adjusted = pd.read_csv("adjusted.tsv", sep="\t", index_col=0).loc["G0", FIRST.index]
    _, after = row["scores"]
    assert (after["name"], list(after["centres"])) == ("score_combat", ["North", "South"])
    assert after["association"]["value"] == pytest.approx(roc_auc_score(FIRST.response, adjusted))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("model.py", "first_gene", "gene", "since the model was locked: model.py"),
        ("model.lock", "higher", "lower", "edited after"),
    ],
)
def test_nothing_may_change_after_locking(here, evaluate, lock, name, old, new, message):
    lock()
    (here / name).write_text((here / name).read_text().replace(old, new))
    assert message in evaluate("model blinded model.lock", status=1).stderr
    assert "never replaced" in evaluate("lock blinded model.lock model.py", status=1).stderr


LINES_MODEL = """
import csv, sys
genes = {row[0]: row[1:] for row in csv.reader(open(sys.argv[1]), delimiter="\\t")}
chosen = {group: line for line, group in csv.reader(open(sys.argv[2]))}
print("sample,score")
for sample, up, down in zip(genes["feature"], *(genes[chosen[g]] for g in sys.argv[3:])):
    print(sample, float(up) - float(down), sep=",")
"""


def test_a_locked_model_of_cell_lines_is_set_against_random_ones(here, evaluate):
    """Each made-up line stands for the gene of its name, and only the owner's two tell anything."""
    groups = {"G0": "sensitive", "G1": "Resistant"} | {f"G{i}": "" for i in range(15, 60)}
    pd.Series(groups, name="group").to_csv("lines.csv", index_label="cell_line")
    (here / "model.py").write_text(LINES_MODEL)
    command = sys.executable, "-S", "model.py", "{expression}", "{lines}", "sensitive", "resistant"
    assert "needs both" in evaluate("lock blinded model.lock --", *command, status=1).stderr
    evaluate("lock blinded model.lock --lines lines.csv --cutoff 0 --", *command)
    (row,) = rows(evaluate("model blinded model.lock --draws 20 --json --out out"))
    test, (own, *_) = row["random_lines"], row["scores"][0]["cutoffs"]
    assert (test["own"], test["p"]) == pytest.approx((row["auc"], 1 / 21))
    assert own["counts"]["tp"] == FIRST.response[EXPRESSION.loc["G0"] > EXPRESSION.loc["G1"]].sum()


def test_a_lock_without_a_cutoff_has_the_hash_that_it_always_had(here, lock):
    locked, saved = lock(), json.loads((here / "model.lock").read_text())
    claim = {"direction": "higher", "trained_on": [], "weights": {}}
    as_struct = msgspec.defstruct("Claim", list(claim))(**claim)
    assert locked == digest([saved["command"], saved["files"], as_struct])


def test_a_sealed_centre_costs_only_the_adjusted_run(evaluate, lock):
    lock()
    done = evaluate("model blinded model.lock --centre regimen --json")
    assert len(rows(done)[0]["scores"]) == 1 and "regimen is sealed" in done.stderr


def test_a_model_that_fails_does_so_before_anything_is_unsealed(evaluate, lock):
    lock("raise SystemExit('no such gene')")
    shutil.rmtree("blinded-sealed")
    assert "status 1: no such gene" in evaluate("model blinded model.lock", status=1).stderr


def test_confidence_from_the_manifest_or_a_file_of_raw_values_in_rows(here, evaluate):
    (row,) = rows(
        evaluate("confidence manifest --repeats 10 --classifier centroid --json --out out")
    )
    assert row["better_than_chance"] and "MCC by confidence" in (
        here / "out/confidence.html"
    ).read_text("utf-8")
    (2**EXPRESSION).T.to_csv("raw.csv")
    plan = ConfidencePlan(repeats=10, classifier="centroid")
    found = clinical_confidence("manifest", plan, expression="raw.csv")
    assert found.cohorts[0].calls == row["calls"] and "linear scale" in found.notes[0]


def test_a_signature_from_the_values_that_drugs_prints(here, evaluate):
    panel, gi50 = made_up.cell_lines(genes=60)
    panel.rename(lambda gene: f"{gene}_at").assign(symbol=panel.index).to_csv("panel.csv")
    values = pd.DataFrame({"drug": "made-up", "cell_line": gi50.index, "log_gi50": -gi50.gi50})
    values.to_csv("gi50.tsv", sep="\t", index=False)
    (here / "genes.txt").write_text("".join(f"G{i}_at\n" for i in range(1, 11)))
    line = "signature manifest panel.csv --gi50 gi50.tsv --genes 10 --reported-genes genes.txt"
    (row,) = rows(evaluate(f"{line} --joint-pca --json --out out"))
    assert (
        row["test"]["auc"]["low"] > 0.7
        and row["lines"]["sensitive"][0] in gi50.nlargest(10, "gi50").index
    )
    assert [check["name"] for check in row["checks"] if check["flagged"]] == ["Gene list offset"]
    assert "not a result" in (here / "out/signature.html").read_text("utf-8")
    assert "no patient to correct" in evaluate(f"{line} --correct GSM999=1", status=1).stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        *(
            (f"scores manifest scores.csv --outcome rfs --milestone {day}", 1, "days above 0")
            for day in ("nan", "inf", "-1", "0")
        ),
        ("scores manifest scores.csv --cutoff nan", 2, "finite number"),
        ("scores manifest scores.csv --weight score=inf", 2, "finite number"),
        ("lock blinded model.lock --cutoff inf -- python scores.csv", 2, "finite number"),
        ("signature manifest scores.csv --source-counts -1 5", 2, "not in the range"),
    ],
)
def test_numbers_that_mean_nothing_are_refused(evaluate, line, status, message):
    assert message in evaluate(line, status=status).stderr


def test_an_unclear_scale_stops_a_locked_model_only_in_its_cohort(here, evaluate, lock):
    unclear = made_up.expression(SECOND, genes=60).rank(pct=True)
    (here / "two").mkdir()
    export(here / "two", {"GSE1": FIRST, "GSE2": SECOND}, {"GSE1": EXPRESSION, "GSE2": unclear})
    for name in ("blinded", "blinded-sealed"):
        shutil.rmtree(name)
        shutil.move(here / "two" / name, name)
    lock()
    result = evaluate("model blinded model.lock --json", status=1)
    assert [row["cohort"] for row in rows(result)] == ["GSE1"]
    assert "Failed: GSE2" in result.stderr and "logged" in result.stderr
