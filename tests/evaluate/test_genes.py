"""Genes by patients from a manifest, and scores from gene lists."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from msgspec.json import encode as json_of
from sklearn.metrics import roc_auc_score

import curator
from curator.evaluate import (
    ConfidencePlan,
    Plan,
    clinical_confidence,
    validate_genes,
    validate_scores,
)
from curator.evaluate.inputs import read_gene_list
from curator.export.genes import Expression
from curator.export.manifest import package
from curator.model.collected.expression import Measure
from curator.model.errors import CuratorError, InputError
from tests.evaluate import made_up
from tests.evaluate.exported import export, fetched

STUDIES = {f"GSE{i}": made_up.patients(100, seed=i, first=1000 * i) for i in (1, 2, 3)}
LOGS = {name: made_up.expression(table, 40) for name, table in STUDIES.items()}
RNG = np.random.default_rng(0)
COUNTS = (2 ** LOGS["GSE2"] * RNG.uniform(1, 30, 100)).round()
PER_MILLION = np.log2(1e6 * COUNTS / COUNTS.sum() + 1)


def renamed(table, pattern, measure):
    """The genes under other names, with the symbols that lead back to them."""
    symbols = {pattern.format(i + 1): gene for i, gene in enumerate(table.index)}
    return fetched(table.set_axis(list(symbols)), symbols, measure)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An array's intensities, counts by Entrez id, and logarithms by Ensembl id without G39."""
    array = renamed(2 ** LOGS["GSE1"], "{}_at", Measure("intensity", "linear"))
    array.values.loc["dim_at"] = array.values.loc["2_at"] / 9
    array.values.loc["both_at"] = 2.0**15
    array.symbols.update(dim_at="G0", both_at="G0 /// ONLY")
    matrices = {
        "GSE1": array,
        "GSE2": renamed(COUNTS, "{}", Measure("counts", "linear", "entrez", "ncbi")),
        "GSE3": renamed(LOGS["GSE3"][:-1], "ENSG{:011}.4", Measure("tpm", "log", "ensembl")),
    }
    return export(tmp_path_factory.mktemp("genes"), STUDIES, matrices, blind=False) / "manifest"


@pytest.fixture
def manifest(folder):
    return curator.load_manifest(folder)


def test_the_manifest_records_what_each_matrix_measures(manifest):
    assert manifest.measures("GSE2") == {"GPL570": Measure("counts", "linear", "entrez", "ncbi")}
    np.testing.assert_array_equal(manifest.expression("GSE2"), COUNTS)


def test_a_gene_is_its_brightest_probe_and_a_shared_probe_is_the_last_resort(manifest):
    genes = manifest.genes("GSE1")
    np.testing.assert_allclose(genes.loc[LOGS["GSE1"].index], LOGS["GSE1"])
    assert (genes.loc["ONLY"] == 15).all() and "highest mean" in genes.attrs["rule"]


def test_all_cohorts_meet_on_their_shared_genes(manifest):
    genes = manifest.genes()
    expected = pd.concat([LOGS["GSE1"], PER_MILLION, LOGS["GSE3"]], axis=1).drop("G39").sort_index()
    assert (list(genes.index), list(genes.columns)) == (
        list(expected.index),
        list(expected.columns),
    )
    np.testing.assert_allclose(genes, expected, rtol=1e-6)


def test_one_anndata_in_memory_or_on_disk(manifest, folder, cli, tmp_path):
    anndata = pytest.importorskip("anndata")
    cli("evaluate", "genes", folder, tmp_path / "genes.h5ad")
    for data in (manifest.anndata(), anndata.read_h5ad(tmp_path / "genes.h5ad")):
        np.testing.assert_array_equal(data.to_df().T, manifest.genes())
        assert list(data.obs.response) == list(pd.concat(STUDIES).response)
        assert list(data.obs.cohort.cat.categories) == list(STUDIES)


def test_the_r_example_gives_a_summarized_experiment(manifest, folder, cli, rscript, tmp_path):
    cli("evaluate", "genes", folder, tmp_path / "genes.tsv", "--cohort", "gse3,GSE2")
    script, saved = Path(__file__).parents[2] / "examples/genes.R", tmp_path / "genes.rds"
    check = f"""
        commandArgs <- function(...) c('{folder}', '{tmp_path / "genes.tsv"}', '{saved}')
        invisible(capture.output(source('{script}')))
        se <- readRDS('{saved}')
        cat(dim(se), mean(assay(se)['G7', se$cohort == 'GSE2' & se$response == 1]))"""
    (tmp_path / "check.R").write_text(check)
    printed = rscript(["SummarizedExperiment", "jsonlite"], tmp_path / "check.R")
    mean = PER_MILLION.loc["G7", STUDIES["GSE2"].response == 1].mean()
    assert list(map(float, printed.split())) == pytest.approx([39, 200, mean], abs=1e-4)


def test_a_weighted_list_is_scored_and_its_genes_are_counted(folder, cli, tmp_path):
    (tmp_path / "genes.csv").write_text("gene,weight\ng0,2\nG1,-1\nG39,0.1\nNOPE,1\n")
    done = cli("evaluate", "scores", folder, "--genes", tmp_path / "genes.csv", "--json")
    rows, tables = json.loads(done.stdout), [LOGS["GSE1"], PER_MILLION, LOGS["GSE3"][:-1]]
    for row, table, study in zip(rows, tables, STUDIES.values(), strict=True):
        score = table.mul(pd.Series({"G0": 2, "G1": -1, "G39": 0.1}), axis=0).sum()
        assert row["auc"] == pytest.approx(roc_auc_score(study.response, score))
    assert [row["genes"]["missing"] for row in rows] == [["NOPE"], ["NOPE"], ["G39", "NOPE"]]


@pytest.mark.parametrize(
    ("name", "cohort"), [("1_at", "GSE1"), ("1", "GSE2"), ("ENSG00000000001", "GSE3")]
)
def test_a_list_may_name_a_matrixs_own_rows(folder, name, cohort):
    by_row, by_symbol = (validate_genes(folder, {g: 1}, cohorts=[cohort]) for g in (name, "G0"))
    assert by_row.cohorts[0].auc == by_symbol.cohorts[0].auc


def test_an_entrez_id_is_never_taken_for_a_numbered_probe():
    values = pd.DataFrame({"GSM1": [5.5, 6.5]}, ["1", "7157"])
    assert Expression(values).best_rows(["7157"]).empty


def test_most_genes_missing_fails_a_cohort_unless_allowed(folder):
    weights = {"G0": 1, "X": 1, "Y": 1}
    with pytest.raises(CuratorError, match="1 of the 3 genes"):
        validate_genes(folder, weights)
    assert len(validate_genes(folder, weights, plan=Plan(allow_missing=True)).cohorts) == 3


def test_a_manifest_that_records_no_measures_gives_the_same_and_says_so(folder, tmp_path):
    older = shutil.copytree(folder, tmp_path / "older")
    descriptor = package.read_descriptor(older)
    bare = [structs.replace(each, measures={}, depths={}) for each in descriptor.resources]
    package.write_descriptor(older, structs.replace(descriptor, id=package.NO_ID, resources=bare))
    recorded, judged = (validate_genes(each, {"G0": 1}) for each in (folder, older))
    assert [c.ratio for c in judged.cohorts] == pytest.approx([c.ratio for c in recorded.cohorts])
    assert not recorded.notes and "look to be counts" in judged.notes[1]


def test_one_stray_cell_does_not_log_a_matrix_again():
    values = LOGS["GSE1"].copy()
    values.iloc[0, 0] = 812.0
    pd.testing.assert_frame_equal(Expression(values).logged().values, values)


def test_depth_alone_predicts_nothing(tmp_path):
    patients, rng = made_up.patients(160), np.random.default_rng(0)
    means = np.outer(rng.lognormal(2, 2.5, 1500), np.where(patients.response, 4, 1))
    counts = pd.DataFrame(rng.poisson(means), [f"G{i}" for i in range(1500)], patients.index)
    folder = export(tmp_path, {"GSE1": patients}, {"GSE1": counts.astype(float)}, blind=False)
    (learned,) = clinical_confidence(folder / "manifest", ConfidencePlan(repeats=5)).cohorts
    (scored,) = validate_genes(folder / "manifest", {counts.sum(axis=1).idxmax(): 1}).cohorts
    assert scored.covariates[-1] == "log2 sequencing depth"
    assert learned.p > 0.05 and scored.auc_low < 0.5 < scored.auc_high


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Weight;Gene\n−0,5;TP53\n2;MYC\n0;ESR1\n", {"TP53": -0.5, "MYC": 2}),
        ('"","coef"\n"TP53",1.5\n', {"TP53": 1.5}),
        ("TP53\nMYC\n", {"TP53": 1, "MYC": 1}),
        ("Gene\nTP53\n", {"TP53": 1}),
        ("Gene,\nTP53,\nMYC,\n", {"TP53": 1, "MYC": 1}),
        ("gene,logFC\nTP53,2\n", "no column weight"),
        ("gene,weight\nTP53,\n", "line 2: weight"),
        ("gene,weight\nTP53,1\ntp53,2\n", "line 3: tp53 is there twice"),
        ("gene,weight\nTP53,0\n", "no gene with a weight"),
    ],
)
def test_gene_lists_as_people_save_them(tmp_path, text, expected):
    (path := tmp_path / "genes.csv").write_text(text, "utf-8")
    if isinstance(expected, dict):
        assert read_gene_list(path) == expected
    else:
        with pytest.raises(InputError, match=expected):
            read_gene_list(path)


@pytest.mark.parametrize("measure", [None, Measure("unknown", "linear")])
def test_linear_values_under_1_keep_their_order(measure):
    values = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (200, 6)))
    logged = Expression(values, measures={"": measure} if measure else {}).logged().values
    pd.testing.assert_frame_equal(logged.rank(axis=1), values.rank(axis=1))


def test_a_cohort_with_only_some_samples_logged_fails_alone(tmp_path):
    mixed = made_up.expression(STUDIES["GSE1"], 200)
    mixed.iloc[:, :50] = 2 ** mixed.iloc[:, :50]
    export(tmp_path, STUDIES, LOGS | {"GSE1": mixed}, blind=False)
    found = validate_genes(tmp_path / "manifest", {"G0": 1})
    assert "are logged" in found.failed["GSE1"] and len(found.cohorts) == 2


def test_reading_ahead_changes_no_result_and_hides_no_damage(folder, tmp_path, monkeypatch):
    weights = {"G0": 1.0, "G1": -1.0}
    alone = validate_genes(folder, weights)
    monkeypatch.setattr("curator.evaluate.cohorts.CORES", 2)
    monkeypatch.setattr("curator.evaluate.cohorts._COHORTS_PER_PROCESS", 1)
    assert json_of(validate_genes(folder, weights)) == json_of(alone)

    copy = shutil.copytree(folder, tmp_path / "copy")
    with (copy / "expression/GSE3.tsv").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match="changed after the export"):
        validate_genes(copy, weights)


@pytest.mark.parametrize(
    ("values", "name", "expected"),
    [
        (COUNTS, "counts.csv", "only 40 genes"),
        (COUNTS, "normalised.csv", np.log2(COUNTS + 1)),
        (COUNTS, "tpm.csv", np.log2(COUNTS + 1)),
        (LOGS["GSE2"].round(), "log2.csv", LOGS["GSE2"].round()),
        (LOGS["GSE2"] / 8, "ratios.csv", "whether they are logged"),
        (LOGS["GSE2"] / 8, "log2.csv", LOGS["GSE2"] / 8),
    ],
)
def test_a_users_matrix_is_rescaled_only_as_it_must_be(folder, tmp_path, values, name, expected):
    values.to_csv(tmp_path / name)
    scored = partial(validate_genes, folder, {"G0": 1}, expression=tmp_path / name)
    if isinstance(expected, str):
        with pytest.raises(CuratorError, match=expected):
            scored()
    else:
        auc = roc_auc_score(STUDIES["GSE2"].response, expected.loc["G0"])
        assert scored().cohorts[0].auc == pytest.approx(auc)


@pytest.mark.parametrize("decimals", [0, 1])
def test_an_arrays_signals_are_no_counts_though_whole_or_zero(decimals):
    signals = (np.random.default_rng(0).lognormal(5, 1.5, (200, 6)) - 20).clip(0).round(decimals)
    values = pd.DataFrame(signals, [f"{i}_s_at" for i in range(200)])
    np.testing.assert_allclose(Expression(values).logged().values, np.log2(signals.clip(1)))


def test_rounded_logarithms_of_all_genes_are_no_counts():
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1.5, (10_000, 4)).round())
    pd.testing.assert_frame_equal(Expression(values).logged().values, values)


def test_a_line_break_in_a_name_does_not_shift_the_names_below_it(tmp_path):
    values = LOGS["GSE1"].rename({"G0": "G0\nold"})
    export(tmp_path, {"GSE1": STUDIES["GSE1"]}, {"GSE1": values}, blind=False)
    exported = curator.load_manifest(tmp_path / "manifest").expression("GSE1")
    assert list(exported.index) == ["G0 old", *values.index[1:]]


def test_a_row_of_means_in_a_score_file_changes_no_result(folder, tmp_path):
    text = STUDIES["GSE1"].score.to_csv(index_label="sample")
    (tmp_path / "scores.csv").write_text(text + "Mean score,99\n")
    found = validate_scores(folder, tmp_path / "scores.csv", cohorts=["GSE1"])
    auc = roc_auc_score(STUDIES["GSE1"].response, STUDIES["GSE1"].score)
    assert found.cohorts[0].auc == pytest.approx(auc) and "Ignored 1 score" in found.notes[0]


def test_a_row_names_several_genes_also_without_spaces():
    symbols = pd.Series({"1_at": "MIR4640///DDR1", "2_at": "A /// B"})
    matrix = Expression(pd.DataFrame({"GSM1": [5.5, 6.5]}, symbols.index), symbols)
    assert matrix.by_gene()["GSM1"].to_dict() == {"MIR4640": 5.5, "DDR1": 5.5, "A": 6.5, "B": 6.5}


@pytest.mark.parametrize("origin", ["local", "submitter"])
def test_a_few_genes_of_a_users_own_counts_show_no_depth(tmp_path, origin):
    counts = fetched(COUNTS, measure=Measure("counts", "linear", "symbol", origin, "own.csv"))
    export(tmp_path, {"GSE2": STUDIES["GSE2"]}, {"GSE2": counts}, blind=False)
    manifest = curator.load_manifest(tmp_path / "manifest")
    if origin == "submitter":  # a targeted panel, whose total is its depth
        np.testing.assert_allclose(manifest.genes("GSE2"), PER_MILLION)
        return
    with pytest.raises(CuratorError, match=r"own\.csv .* only 40 genes"):
        validate_genes(manifest.folder, {"G0": 1})
    with pytest.raises(CuratorError, match="only 40 genes"):
        manifest.genes()


def test_depth_from_a_part_of_the_genome_is_never_taken_silently():
    counts, notes = (2 ** made_up.expression(STUDIES["GSE1"], 200)).round(), []
    Expression(counts, file="counts.csv").settled("GSE1", notes)
    assert "only 200 genes" in notes[-1]
