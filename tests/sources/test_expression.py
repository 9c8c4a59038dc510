"""RNA-seq counts, submitters' tables and ArrayExpress's processed files."""

import gzip
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import curator
from curator.evaluate.inputs import read_matrix
from curator.export.genes import Expression, UnknownMeasureError
from curator.formats.expression.matching import Matcher
from curator.formats.expression.measure import scale_of
from curator.formats.expression.tables import read_values
from curator.model.collected.expression import Measure
from curator.model.errors import CuratorError
from curator.model.study import About, Study
from tests.sources.loopback import page

COUNTS = "GSE1_raw_counts_GRCh38.p13_NCBI.tsv.gz"
TPM = "GSE1_norm_counts_TPM_GRCh38.p13_NCBI.tsv.gz"
GENES = "Human.GRCh38.p13.annot.tsv.gz"
GENE_INFO = "/geo_files/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
TITLES = ["tumour (P_1)", "tumour (P_10)", "tumour (P_2)", "tumour (P_3)"]
TABLE = "gene,P_10,P_1,P_3,P_2\nTP53,100,1000,30,200\nCXCL9,5,0,700,60\n"
BY_SAMPLE = [[1000, 100, 200, 30], [0, 5, 60, 700]]


def packed(text):
    return gzip.compress(text.encode())


def in_order(project, accession="GSE1"):
    return project.expression(accession)[project.study(accession).samples].to_numpy().tolist()


@pytest.fixture
def sequenced(archive, project):
    archive.add_series(titles=TITLES)
    project.add("GSE1")
    rows = "GeneID\tGSM1002\tGSM1000\tGSM1001\n7157\t900\t80\t70\n4283\t0\t500\t40\n"
    archive.generated[COUNTS] = packed(rows)
    return archive


@pytest.fixture
def own(project, sequenced, tmp_path):
    """Fetch a table of the user's own."""

    def fetch(content, name="counts.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return project.fetch("GSE1", file=tmp_path / name)[0]

    return fetch


def test_ncbis_counts_are_joined_by_accession_and_the_loss_is_counted(project, sequenced):
    sequenced.generated[GENES] = packed("GeneID\tSymbol\n7157\tTP53\n")
    (table,) = project.fetch("GSE1")
    (matrix,) = project.matrices("GSE1")
    assert matrix.measure == Measure("counts", "linear", "entrez", "ncbi", COUNTS)
    assert (matrix.values.loc["7157", "GSM1000"], matrix.symbols) == (80, {"7157": "TP53"})
    assert table.lacking == ["GSM1003"]
    assert any("response: 0 of 2 with 0, 1 of 2 with 1" in note for note in table.notes)


def test_tpm_is_the_default_and_counts_can_be_chosen(project, sequenced):
    sequenced.generated[TPM] = packed("GeneID\tGSM1000\tGSM1001\n7157\t80.5\t700.25\n")
    units = [project.fetch("GSE1", file=f)[0].measure.unit for f in ((), "ncbi-counts", (), "auto")]
    assert units == ["tpm", "counts", "counts", "tpm"]


def test_a_challenged_gene_table_gives_way_to_ncbi_gene(project, sequenced):
    sequenced.fail("download", page("", 404), page("Checking your browser"))
    with pytest.raises(CuratorError, match="human check"):  # never "there are none"
        project.fetch("GSE1")
    sequenced.files[GENE_INFO] = packed("#tax_id\tGeneID\tSymbol\n9606\t4283\tCXCL9\n")
    sequenced.generated[GENES] = b"<html>not the table</html>"
    assert project.fetch("GSE1")[0].annotated == 1


def test_ensembl_ids_are_named_whatever_their_version(project, sequenced, own):
    info = "#tax_id\tGeneID\tSymbol\tdbXrefs\n9606\t7157\tTP53\tMIM:1|Ensembl:ENSG00000141510\n"
    sequenced.files[GENE_INFO] = packed(info)
    own(TABLE.replace("TP53", "ENSG00000141510.16").replace("CXCL9", "ENSG00000138755.5"))
    (matrix,) = project.matrices("GSE1")
    assert (matrix.measure.ids, matrix.symbols) == ("ensembl", {"ENSG00000141510.16": "TP53"})


def test_a_submitters_table_is_offered_and_matched_with_the_match_shown(project, sequenced, cli):
    sequenced.generated.clear()
    sequenced.put("GSE1", "suppl/GSE1_counts.csv.gz", packed(TABLE))
    assert "--file`: GSE1_counts.csv.gz" in cli("fetch", "GSE1", status=1).stderr
    result = cli("fetch", "GSE1", "--file", "GSE1_counts.csv.gz", "--json")
    (row,) = json.loads(result.stdout)
    assert (row["unit"], row["origin"], row["columns"]["P_10"]) == (
        "counts",
        "submitter",
        "GSM1001",
    )
    assert "P_1 is GSM1000" in result.stderr
    assert in_order(project) == BY_SAMPLE
    shutil.rmtree(project.path.parent / "cache")
    assert project.fetch("GSE1")[0].measure.file == "GSE1_counts.csv.gz"


def test_a_chosen_table_does_not_reach_another_project(project, own, tmp_path):
    assert own(TABLE).measure.origin == "local"
    with curator.open(tmp_path / "other.db") as other:
        other.add("GSE1")
        assert other.matrices("GSE1") == []


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ";").replace("1000", "1.000,0"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", ",\r\n"),
        TABLE.replace("gene,", ""),
        TABLE.replace("1000", '"1,000.0"'),
        TABLE.encode("utf-16"),
        "P_10,P_1,P_3,P_2,gene\n100,1000,30,200,TP53\n5,0,700,60,CXCL9\n",
        "# Program: featureCounts\n\n" + TABLE + "__no_feature,9,9,9,9\nTotal,1,1,1,1\nSee paper\n",
        "gene,Length,P_10,P_1,P_3,P_2,note\nTP53,9,100,1000,30,200,a\nCXCL9,9,5,0,700,60,\n",
        '"","gene",P_10,P_1,P_3,P_2\n1,TP53,100,1000,30,200\n2,CXCL9,5,0,700,60\n',
        "#1.2\n2\t4\n" + TABLE.replace(",", "\t"),
        "gene,GSM1001_a.bam,GSM1000_b.bam,GSM1003,GSM1002" + TABLE[TABLE.index("\n") :],
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(project, own, text):
    own(text)
    assert in_order(project) == BY_SAMPLE
    assert list(project.expression("GSE1").index) == ["TP53", "CXCL9"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("P_", "Q_"), "none of its headings"),
        ("gene,1,2,3,4" + TABLE[TABLE.index("\n") :], "none of its headings"),
        (TABLE + "MYC,1,2\n", "line 4"),
        ("Length,GSM1000,GSM1001\n7157,1,2\n", "no column names the genes"),
        (TABLE + "MYC,1,2,3,4,5\n", "line 4"),
        (TABLE.replace("700", "high"), "CXCL9 has 'high'"),
        ("gene,GSM1000_tumor,GSM1000_normal\nTP53,1,2\n", "several columns"),
        ("gene,GSM1000.Detection Pval,GSM1001.Detection Pval\nTP53,0.1,0\n", "no expression"),
        ("gene,GSM1000_vs_GSM1001,GSM1001_vs_GSM1002\nTP53,1.5,2\n", "no expression"),
        ("gene,GSM1000,GSM1000\nTP53,1,2\n", "several columns for GSM1000"),
    ],
)
def test_a_doubtful_table_is_refused_and_changes_nothing(project, own, text, cause):
    own(TABLE)
    with pytest.raises(CuratorError, match=cause):
        own(text)
    assert in_order(project) == BY_SAMPLE


def test_two_fields_that_match_differently_are_refused(archive, project, tmp_path):
    archive.add_series(size=2, titles=["A1", "A2"], fields={"sample id": ["A2", "A1"]})
    project.add("GSE1")
    (tmp_path / "t.csv").write_text("gene,A1,A2\nTP53,1,2\n")
    with pytest.raises(CuratorError, match="differently"):
        project.fetch("GSE1", file=tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("tpm.csv", "0.5,80.25,300,900", ("tpm", "linear")),
        ("log2_tpm.csv", "0.5,0.25,3,9", ("tpm", "log")),
        ("normalized_counts.csv", "-0.5,8.25,3,9", ("normalised", "log")),
        ("normalized_counts.csv", "0.5,80.25,300,900", ("normalised", "linear")),
        ("expected_counts.csv", "0.5,80.25,300,900", ("counts", "linear")),
        ("counts_not_normalized.csv", "0.5,80.25,300,900", ("counts", "linear")),
        ("counts_before_normalisation.csv", "0.5,80.25,300,900", ("counts", "linear")),
        ("pre-norm_counts.csv", "0.5,80.25,300,900", ("counts", "linear")),
        ("counts.csv", "0,1,2,9", ("counts", "linear")),
        ("array.csv", "7.5,8.25,900,9", ("intensity", "log")),
        ("array.csv", "0.9,1.25,1.1,0.5", ("unknown", "unknown")),
    ],
)
def test_the_unit_and_scale_are_told(own, name, cells, expected):
    measure = own(f"gene,P_1,P_2,P_3,P_10\nTP53,{cells}\n", name).measure
    assert (measure.unit, measure.scale) == expected


def test_each_samples_own_table_is_read_for_the_raw_archive(archive, project):
    samples = archive.add_series(size=2, own_file="geo/samples/{0}/suppl/{0}_htseq.txt.gz")
    archive.put("GSE1", "suppl/GSE1_RAW.tar", b"never fetched")
    for count, name in enumerate(samples, 50):
        body = packed(f"TP53\t{count}\nMYC\t7\n__no_feature\t900\n")
        archive.files[f"/geo_files/samples/{name}/suppl/{name}_htseq.txt.gz"] = body
    project.add("GSE1")
    with pytest.raises(CuratorError, match=r"--file`: GSE1_RAW\.tar"):
        project.fetch("GSE1")
    assert project.fetch("GSE1", file="GSE1_RAW.tar")[0].measure.unit == "counts"
    assert in_order(project) == [[50, 51], [7, 7]]


def experiment(archive, project, files, file_of):
    header = "Source Name\tAssay Name\tArray Design REF\tScan Name\tDerived Array Data File\n"
    rows = [f"p{i}\tassay  {i}\tA-AFFY-44\tscan{'ab'[i]}\t{file_of(i)}\n" for i in range(2)]
    files = {"E-MTAB-1.sdrf.txt": header + "".join(rows)} | files
    archive.add_study(files={name: text.encode() for name, text in files.items()})
    project.add("E-MTAB-1")
    return project.fetch("E-MTAB-1")[0]


@pytest.mark.parametrize("names", [("assay  1", "assay  0"), ("scanb", "scana")])
def test_one_of_several_quantities_is_taken_by_assay_or_scan(archive, project, names):
    text = "Scan REF\t{0}\t{0}\t{1}\t{1}\nReporter REF".format(*names)
    text += "\tGEO:AFFYMETRIX_ABS_CALL\tGEO:AFFYMETRIX_VALUE" * 2
    text += "\nAffymetrix:CompositeSequence:HG-U133A:1007_s_at\tP\t200.5\tA\t90.5\n\tP\t1\tP\t1\n"
    experiment(archive, project, {"values.proc": text}, lambda _: "values.proc")
    assert project.expression("E-MTAB-1").to_dict("index") == {
        "1007_s_at": {"assay  1": 200.5, "assay  0": 90.5}
    }


@pytest.mark.parametrize("header", ["Reporter Identifier\tVALUE\n", ""])
def test_a_file_for_each_assay(archive, project, header):
    files = {"0.txt": header + "a_at\t5.5\nb_at\t6\n", "1.txt": header + "b_at\t8\na_at\t7.5\n"}
    experiment(archive, project, files, "{}.txt".format)
    assert in_order(project, "E-MTAB-1") == [[5.5, 7.5], [6, 8]]


def test_a_processed_file_that_cannot_be_read_is_not_said_to_be_absent(archive, project):
    with pytest.raises(CuratorError, match=r"v\.txt: none of its headings"):
        experiment(archive, project, {"v.txt": "id\tx\ty\na\t1\t2\n"}, lambda _: "v.txt")


@pytest.mark.parametrize(
    ("record", "table", "shape", "ids", "cell"),
    [
        ("GSE160638", "combined_raw_counts.csv", (17002, 73), "symbol", ("TSPAN6", 0, 79)),
        (
            "GSE159035",
            "circRNA_raw_readcounts_matrix.txt",
            (27670, 8),
            "other",
            ("chr18:56601664-56621031", 1, 7),
        ),
        ("GSE273464", "raw_counts_GRCh38.p13_NCBI.tsv", (39376, 2), "entrez", ("653635", 0, 1394)),
    ],
)
def test_real_tables_of_counts(archive, project, shared, record, table, shape, ids, cell):
    folder = shared / "data/expression"
    project.add(folder / f"{record}_series_matrix.txt.gz")
    project.fetch(record, file=folder / f"{record}_{table}.gz")
    (matrix,) = project.matrices(record)
    assert (matrix.values.shape, matrix.measure.unit, matrix.measure.ids) == (shape, "counts", ids)
    assert matrix.values.loc[cell[0], project.study(record).samples[cell[1]]] == cell[2]


@pytest.mark.parametrize(
    ("accession", "samples", "scale", "cell"),
    [
        ("E-GEOD-3790", 404, "linear", ("AFFX-BioB-3_at", "124 FC BA9  B", 87.06831615)),
        ("E-GEOD-78193", 2, "log", ("A_23_P5757", "GSM2069306", 6.67)),
    ],
)
def test_real_processed_files(archive, project, shared, accession, samples, scale, cell):
    def content(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    paths = [*shared.glob(f"data/expression/{accession}*")]
    paths += shared.glob(f"data/arrayexpress/magetab/{accession}.sdrf*")
    names = [path.name.removesuffix(".gz").removeprefix(f"{accession}_") for path in paths]
    archive.add_study(accession, dict(zip(names, map(content, paths), strict=True)))
    project.add(accession)
    tables = project.fetch(accession)
    assert sum(table.samples for table in tables) == samples
    assert {table.measure.scale for table in tables} == {scale}
    assert project.expression(accession).loc[cell[:2]] == pytest.approx(cell[2])


@pytest.mark.parametrize(
    ("name", "quantity", "scale"),
    [
        ("E-SMDB-1853", "SMD:LOG_RAT2N_MEAN", "log"),
        ("E-TABM-631", "BeadStudio:AVG_Signal", "linear"),
    ],
)
def test_the_quantity_taken_from_real_matrices(shared, name, quantity, scale):
    (path,) = shared.glob(f"data/expression/{name}*")
    header = gzip.decompress(path.read_bytes()).decode().partition("\n")[0]
    assays = list(dict.fromkeys(header.strip().split("\t")[1:]))
    values = read_values(path, Matcher(Study(name, About(), assays, {})))
    assert (values.quantity, scale_of(values)) == (quantity, scale)
    assert list(values.table.columns) == assays


@pytest.mark.parametrize("other", ["normalized p-value", "RMA stderr", "unnormalized"])
def test_only_a_signal_is_taken_for_one(project, own, other):
    own(f"gene,GSM1000 {other},GSM1000 signal\nTP53,0.01,80.5\n")
    assert project.expression("GSE1").to_numpy().tolist() == [[80.5]]


def test_estimated_counts_are_counts_whatever_the_file_is_called(own):
    assert own(TABLE.replace("700", "700.37"), "genes.csv").measure.unit == "counts"


def test_a_sample_of_only_zeros_has_no_values(own):
    assert own("gene,GSM1000,GSM1001\nTP53,80.5,0\nMYC,3,0\n").lacking[0] == "GSM1001"


def test_symbols_come_from_the_column_that_holds_them(project, own):
    own("id,gene name,Gene,GSM1000\nNM_000546,tumor protein p53,TP53,80\n")
    assert project.matrices("GSE1")[0].symbols == {"NM_000546": "TP53"}


def made_up(mean, depths=(1, 1, 1, 1), rows=300, change=lambda numbers: numbers):
    numbers = np.random.default_rng(0).lognormal(mean, 0.9, (rows, 4)) * depths
    names = [f"G{i}" if i < 9999 else f"H{i - 9999}" for i in range(rows)]
    return pd.DataFrame(change(numbers), names, [f"GSM100{i}" for i in range(4)]).to_csv()


def logged(project):
    (matrix,) = project.matrices("GSE1")
    return Expression(matrix.values, measures={"": matrix.measure}).logged().values


@pytest.mark.parametrize("mean", [-1, 0.8])
def test_low_fpkm_is_asked_about_and_not_taken_for_logarithms(project, own, cli, mean):
    table = own(made_up(mean), "fpkm.csv")
    assert table.measure.scale == "unknown" and "--scale" in str(table.notes)
    with pytest.raises(UnknownMeasureError, match="--scale"):
        logged(project)
    assert "--scale" not in cli("fetch", "GSE1", "--scale", "linear").stderr
    assert np.allclose(logged(project), np.log2(project.expression("GSE1") + 1))


def test_an_answer_that_the_values_contradict_is_not_dropped_in_silence(project, own):
    own(made_up(5), "fpkm.csv")
    (table,) = project.fetch("GSE1", scale="log", unit="counts")
    assert (table.measure.scale, table.measure.unit) == ("linear", "fpkm")
    assert "--scale log is not used" in str(table.notes) and "--unit counts" in str(table.notes)


@pytest.mark.parametrize(("mean", "rows"), [(5, 300), (0, 12_000)])
def test_logged_fpkm_is_told_by_its_values(own, mean, rows):
    table = own(made_up(mean, rows=rows, change=np.log1p), "fpkm.csv")
    assert table.measure.scale == "log"


def test_fractional_values_of_uneven_depth_are_asked_about(project, own, monkeypatch):
    monkeypatch.setattr("curator.formats.expression.measure.is_sequenced", lambda *_: True)
    even = made_up(5, change=lambda numbers: 1e6 * numbers / numbers.sum(axis=0))
    assert own(even, "genes.csv").measure.unit == "normalised"
    assert own(made_up(5, (1, 1, 1.1, 1.2), 9000), "genes.csv").measure.unit == "unknown"
    table = own(made_up(5, depths=(1, 2, 4, 8)), "genes.csv")
    assert table.measure.unit == "unknown" and "--unit" in str(table.notes)
    with pytest.raises(UnknownMeasureError, match="--unit"):
        logged(project)
    project.fetch("GSE1", unit="counts")
    assert np.ptp(logged(project).mean()) < 0.3


def with_zeros(numbers):
    return np.where(np.arange(len(numbers))[:, None] % 10, numbers, 0)


def test_estimated_counts_of_tumour_and_normal_are_not_taken_for_normalised(own):
    table = own(made_up(5, depths=(1, 2, 4, 8)), "tumor_normal_counts.csv")
    assert table.measure.unit == "counts"


@pytest.mark.parametrize(
    "levels", [1, np.geomspace(0.01, 40, 12_000)[:, None]], ids=["one", "many"]
)
def test_low_fpkm_of_all_genes_is_not_taken_for_logarithms(own, levels):
    text = made_up(-1, rows=12_000, change=lambda numbers: (numbers * levels).clip(max=25))
    table = own(text, "fpkm.csv")
    assert table.measure.scale == "unknown" and "--scale" in str(table.notes)


@pytest.mark.parametrize(
    ("text", "cause", "name", "expected"),
    [
        (made_up(5, (1, 2, 4, 8), change=with_zeros), "depth", "counts.csv", ("counts", "linear")),
        (made_up(-1, change=with_zeros), "logged", "log2.csv", ("normalised", "log")),
    ],
    ids=["estimated counts", "low values"],
)
def test_a_matrix_given_at_evaluation_is_not_guessed_at(tmp_path, text, cause, name, expected):
    for file in ("genes.csv", name):
        (tmp_path / file).write_text(text)
    with pytest.raises(UnknownMeasureError, match=cause):
        read_matrix(tmp_path / "genes.csv").logged()
    measure = read_matrix(tmp_path / name).measure
    assert (measure.unit, measure.scale) == expected


def test_probes_of_unknown_scale_are_asked_about(project, own):
    ratios = re.sub(r"G(\d+),", r"\1_at,", made_up(0))
    assert "--scale" in str(own(ratios, "array.csv").notes)
    with pytest.raises(UnknownMeasureError, match="--scale"):
        logged(project)
    project.fetch("GSE1", scale="linear")
    assert np.allclose(logged(project), np.log2(project.expression("GSE1")))


def test_tables_in_different_units_are_not_put_side_by_side(project, sequenced, tmp_path):
    (tmp_path / "counts.csv").write_text("gene,GSM1000,GSM1001\nTP53,900,80\nMYC,70,400\n")
    (tmp_path / "tpm.csv").write_text("gene,GSM1002,GSM1003\nTP53,90.5,80.1\nMYC,70.2,4.4\n")
    with pytest.raises(CuratorError, match="counts and tpm"):
        project.fetch("GSE1", file=[str(tmp_path / "counts.csv"), str(tmp_path / "tpm.csv")])


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("TP53", '"TP53\n"'),
        TABLE.replace("CXCL9", '"\r\nCXCL9"').replace(",", ";"),
        TABLE.replace("P_2", "P_2,note").replace("200", '200,"a, b\nc"').replace("60", '60,"d"'),
    ],
)
def test_a_line_break_in_a_cell_neither_renames_nor_swallows_a_gene(project, own, text):
    own(text)
    assert list(project.expression("GSE1").index) == ["TP53", "CXCL9"]
    assert in_order(project) == BY_SAMPLE


def test_a_datasets_identifiers_are_its_symbols(own, project):
    own("ID_REF,IDENTIFIER,P_1,P_2,P_3,P_10\n1000_at,MAPK3,7.5,8.5,9,9\n", "GDS1.csv")
    assert project.matrices("GSE1")[0].symbols == {"1000_at": "MAPK3"}


@pytest.mark.parametrize(
    "channels", ["gProcessedSignal\trProcessedSignal", "Normalized Cy3\tNormalized Cy5"]
)
def test_one_of_two_colours_is_not_taken_for_the_sample(tmp_path, channels):
    def read(third):
        text = f"Scan REF\tA1\tA1\tA1\nReporter REF\t{channels}\t{third}\np1\t400\t100\t-2\n"
        (tmp_path / "two.txt").write_text(text)
        return read_values(tmp_path / "two.txt", Matcher(Study("E-MTAB-1", About(), ["A1"], {})))

    assert read("LogRatio").table.loc["p1", "A1"] == -2
    assert read("Normalized Cy5/Cy3").table.loc["p1", "A1"] == -2
    with pytest.raises(CuratorError, match="several columns"):
        read("Flags")


@pytest.mark.parametrize(
    "forms",
    [["{}_count", "{}_fpkm"], ["TPM.{}", "FPKM.{}"], ["/run/2/{}_Aligned.sortedByCoord.out.bam"]],
)
def test_a_part_of_a_title_is_found_beside_a_quantity_or_in_a_path(own, project, forms):
    headings = [form.format(name) for form in forms for name in ("P_10", "P_1", "P_3", "P_2")]
    other = ",0.5" * (len(headings) - 4)
    own(f"gene,{','.join(headings)}\nTP53,100,1000,30,200{other}\nCXCL9,5,0,700,60{other}\n")
    assert in_order(project) == BY_SAMPLE


def by_gene(project):
    """The fetched values of each gene, in the order of the study's samples."""
    (matrix,) = project.matrices("GSE1")
    values = matrix.values[project.study("GSE1").samples]
    genes = Expression(values, pd.Series(matrix.symbols), measures={"": Measure(scale="log")})
    return genes.by_gene().T.to_dict("list")


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("gene_id", "TP53|7157", "CXCL9|4283"),
        ("gene", "TP53 (7157)", "CXCL9 (4283)"),
        ("", "ENSG00000141510.18_TP53", "ENSG00000138755.6|CXCL9"),
        ("Code Class,Name", "Endogenous,TP53", "Endogenous,CXCL9"),
        ("entrez,symbol", "NA,TP53", "NA,CXCL9"),
        ("entrez,symbol", "7157,TP53", ",CXCL9"),
        (",Geneid", "4283,TP53", "7157,CXCL9"),  # R's row numbers, after filtering
        ("Name,Description", "ENSG00000141510.18,TP53", "ENSG00000138755.6,CXCL9"),
    ],
)
def test_each_gene_gets_its_own_row(project, sequenced, own, tmp_path, heading, first, second):
    sequenced.generated[GENES] = packed("GeneID\tSymbol\n7157\tTP53\n4283\tCXCL9\n")
    own(TABLE.replace("gene", heading).replace("TP53", first).replace("CXCL9", second))
    assert by_gene(project) == dict(zip(["TP53", "CXCL9"], BY_SAMPLE, strict=True))
    given = read_matrix(tmp_path / "counts.csv")
    assert given.best_rows(["TP53", "CXCL9"]).to_dict() == {"TP53": 0, "CXCL9": 1}


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", " ") + "MYC 1 2 3 4\n",
        TABLE.replace("gene", "Hybridization REF").replace("\nT", f"\ngene_id{',count' * 4}\nT"),
        f"!Sample_title,P_10,P_1,P_3,P_2\n!Sample_type{',SRA' * 4}\n!series_matrix_table_begin\n"
        + TABLE.replace("gene", "ID_REF")
        + "!series_matrix_table_end\n",
    ],
)
def test_tables_as_r_tcga_and_geo_write_them(project, own, text):
    own(text)
    assert in_order(project)[:2] == BY_SAMPLE


def test_the_logarithm_of_zero_is_the_lowest_value_and_no_gap(project, own):
    table = own("gene,P_1,P_10,P_2,P_3\nTP53,-2.5,3.5,4,5\nCXCL9,-Inf,6,NA,7\n", "log2_fpkm.csv")
    np.testing.assert_array_equal(in_order(project)[1], [-2.5, 6, np.nan, 7])
    assert any("-Inf" in note for note in table.notes)


def test_lost_samples_are_counted_only_by_outcomes_that_vary(project, sequenced):
    project.set("GSE1", "os_event", "1")
    (table,) = project.fetch("GSE1")
    (line,) = [note for note in table.notes if note.startswith("samples without values")]
    assert "by response" in line


@pytest.mark.parametrize(
    ("heading", "rows", "names"),
    [
        ("Code Class,Probe Name", ["Endogenous,TP53", "Endogenous,MYC"], ["TP53", "MYC"]),
        (",status", ["7157,OK", "4609,OK"], ["7157", "4609"]),
    ],
)
def test_a_class_of_rows_is_not_their_name(project, own, heading, rows, names):
    own(f"{heading},P_1,P_2\n" + "".join(f"{row},5,70\n" for row in rows))
    assert list(project.expression("GSE1").index) == names
