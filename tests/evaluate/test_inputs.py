"""Users' files, as people save them."""

import numpy as np
import pytest

from curator.evaluate.inputs import (
    read_gene_list,
    read_list,
    read_matrix,
    read_potency,
    read_scores,
    read_symbols,
)
from curator.model.errors import InputError


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "table.txt").write_text(text, "utf-8")
        return tmp_path / "table.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "sample,score\nGSM1,-0.5\nGSM2,1.234\nGSM3,\n",
        "My scores\n\nScore;Sample\n−0,5;gsm1\n1,234;GSM2\n\nNA;GSM3\n",
        '"","sample","score"\n"1","GSM1.CEL.gz",-5e-1\n"2","GSM2",1.234\n"3","GSM3",NA\n"4","GSM3",NA\n',
    ],
)
def test_scores(file, text):
    scores = read_scores(file(text)).score.droplevel("cohort")
    assert list(scores.index) == ["GSM1", "GSM2", "GSM3"]
    np.testing.assert_array_equal(scores, [-0.5, 1.234, np.nan])


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_scores, "sample,value\nGSM1,1\n", "no column score"),
        (read_scores, "id,score\nGSM1,1\n", "no column sample"),
        (read_scores, "sample,score\nGSM1,1\nGSM2,high\n", "line 3: score is “high”"),
        (read_scores, "sample,score\nGSM1,inf\n", "line 2: score is “inf”"),
        (read_scores, "sample;score\nGSM1;1,234\nGSM2;7\n", "line 2: score is “1,234”"),
        (read_scores, "sample;score\nGSM1;0,5\nGSM2;1.234\n", "line 3: score is “1.234”"),
        (read_scores, "sample,score\nGSM1,1\ngsm1,2\n", "line 3: GSM1 is there twice"),
        (read_scores, "sample,score\n,1\n", "line 2: this row has nothing under sample"),
        (read_matrix, "probe,A\np,1\nAverage:,1\nq,2\n", "line 3: a row of totals"),
        (read_matrix, "probe,A,B\n100_g_at,1,2\n100_g_at,1,2\n", "line 3: the feature 100_g_at"),
        (read_matrix, "probe,A\np,1\nTotal,1\n", "line 3: a row of totals"),
        (read_matrix, "probe,A,A\np,1,2\n", "the column A is there twice"),
        (read_potency, "cell,gi50\nA,0.5\nB,12\n", "log10 of a molar concentration"),
        (read_potency, "drug,cell,log_gi50\nx,A,-5\ny,B,-6\n", "several values of drug"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_place(file, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(file(text))


@pytest.mark.parametrize(
    "text",
    [
        "\tGene Symbol\t007\np1\tTP53\t1.5\np2\t---\tnull\n",
        "007;title;symbol;probe\n1,5;tumour protein;TP53;p1\n;;;p2\n",
    ],
)
def test_a_matrix_with_symbols_and_a_gap(file, text):
    matrix = read_matrix(file(text))
    assert matrix.symbols.to_dict() == {"p1": "TP53"}
    assert matrix.values["007"].fillna(0).to_dict() == {"p1": 1.5, "p2": 0}


@pytest.mark.parametrize(
    "text", ["cell_line,log_gi50,log_tgi\nA,-6,-5\n", "Cell,nlog_gi50,nlog_tgi\nA,6,5\n"]
)
def test_potency_in_either_sign(file, text):
    assert read_potency(file(text)).to_dict("index") == {"A": {"gi50": 6, "tgi": 5}}


def test_a_code_for_a_missing_potency_is_no_value(file):
    potency = read_potency(file("cell,log_gi50\nA,-6\nB,-999\nC,99\n"))
    assert potency.gi50.dropna().to_dict() == {"A": 6}


def test_lists_and_symbols(file):
    assert read_list(file("Our genes\nprobe\np1\n")) == ["p1"]
    assert read_list(file("p1\np2\n")) == read_list(file("Probe,t\np1,3\n\np2,2\n")) == ["p1", "p2"]
    assert read_symbols(file("ID\tGene Symbol\np1\tMYC\np2\t\n")).to_dict() == {"p1": "MYC"}


def test_measurements_never_pass_for_the_names_of_features(file):
    values = read_matrix(file("GSM1,GSM2,\n1.5,2.5,TP53\n3.5,4.5,ESR1\n")).values
    assert values.to_dict() == {
        "GSM1": {"TP53": 1.5, "ESR1": 3.5},
        "GSM2": {"TP53": 2.5, "ESR1": 4.5},
    }
    assert list(read_matrix(file(",GSM1\n7892501,1.5\n")).values.index) == ["7892501"]
    with pytest.raises(InputError, match="no column names the features"):
        read_matrix(file("GSM1,GSM2\n1.5,2.5\n3.5,4.5\n"))


def test_a_samples_counts_never_pass_for_the_ids_of_genes(file):
    values = read_matrix(file("GSM1,GSM2,gene\n15,25,TP53\n35,45,ESR1\n")).values
    assert values["GSM1"].to_dict() == {"TP53": 15, "ESR1": 35}
    assert list(read_matrix(file("GeneID,gene,GSM1\n7157,TP53,4\n")).values.index) == ["7157"]


def test_reads_of_no_gene_do_not_count_towards_the_depth(file):
    matrix = read_matrix(file("gene,GSM1\nTP53,400\nMYC,600\n__no_feature,9000\n"))
    assert matrix.values.sum().to_dict() == {"GSM1": 1000}


def test_a_markdown_fence_is_no_row(file):
    assert len(read_scores(file("```csv\r\nsample,score\r\nGSM1,1\r\nGSM2,2\r\n```\r\n"))) == 2
    assert read_list(file("```\nTP53\nMYC\n```\n")) == ["TP53", "MYC"]


def test_separators_inside_cells_of_several_lines_are_not_counted(file):
    text = 'sample,score,note\nGSM1,1,"a;\nb;\nc"\nGSM2,2,"d;\ne;\nf"\n'
    assert list(read_scores(file(text)).score) == [1, 2]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Chr,Start,End,Strand,Length", ["1;1,11;12,15;18,+;+,1735", "X,30,45,-,16", "2,5,9,+,5"]),
        ("ENTREZID", ["7157", "4609", "2099"]),
        ("Entrez gene id e,Start f,Cytoband f", ["7157,5,17p13", "4609,6,8", "2099,7,6q25"]),
    ],
)
def test_a_matrixs_annotation_is_no_sample(tmp_path, headings, cells):
    rows = "".join(f"ENSG{i},G{i},{cell},{i},5\n" for i, cell in enumerate(cells))
    (tmp_path / "matrix.csv").write_text(f"gene_id,gene_name,{headings},MCF7,CHRD\n{rows}")
    matrix = read_matrix(tmp_path / "matrix.csv")
    assert matrix.values.to_dict("list") == {"MCF7": [0, 1, 2], "CHRD": [5, 5, 5]}
    assert matrix.symbols["ENSG2"] == "G2"


@pytest.mark.parametrize("cells", ["ENSG00000141510,TP53", "TP53,tumor protein p53"])
def test_symbols_come_from_the_column_that_has_them(tmp_path, cells):
    (tmp_path / "matrix.csv").write_text(f"probe,gene,gene_name,GSM1\n1_at,{cells},7.5\n")
    assert read_matrix(tmp_path / "matrix.csv").symbols.to_dict() == {"1_at": "TP53"}


def test_symbols_that_are_repeated_or_lacking_as_in_cbioportals_tables(file):
    rows = ",155060,1.5\nTP53,7157,2.5\nTP53,99,8.5\nMYC,4609,3.5\n"
    matrix = read_matrix(file(f"Hugo_Symbol,Entrez_Gene_Id,GSM1\n{rows}"))
    assert matrix.by_gene()["GSM1"].to_dict() == {"TP53": 8.5, "MYC": 3.5}


@pytest.mark.parametrize(
    "text",
    [
        '"","x"\n"1","TP53"\n"2","MYC"\n',
        '"x"\n"TP53"\n"MYC"\n',
        ",gene\n0,TP53\n1,MYC\n",
        "hgnc_symbol,weight\nTP53,1\nMYC,1\n",
    ],
)
def test_gene_lists_as_r_and_pandas_save_them(file, text):
    assert read_gene_list(file(text)) == {"TP53": 1, "MYC": 1}


def test_spaces_in_names_separate_nothing(file):
    names = [f"Patient {number} pre" for number in range(5)]
    assert read_list(file("\n".join(names))) == names


def test_a_sample_may_be_named_by_the_path_of_its_file(file):
    scores = read_scores(file("sample,score\n/raw/GSM1.CEL,1\nC:\\raw\\GSM2_a.CEL,2\nGSM3-t,3\n"))
    assert list(scores.droplevel("cohort").index) == ["GSM1", "GSM2", "GSM3"]


def test_totals_under_no_name_do_not_count_towards_the_depth(file):
    assert read_matrix(file("gene,GSM1\nTP53,400\nMYC,600\n,1000\n")).values["GSM1"].sum() == 1000


def test_the_gene_unk_is_no_missing_value(file):
    assert read_symbols(file("probe,symbol\np1,UNK\np2,NA\n")).to_dict() == {"p1": "UNK"}
