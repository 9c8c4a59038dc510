"""Cohorts whose arrays are of several kinds, and cell lines under several names."""

import numpy as np
import pandas as pd
import pytest

import curator
from curator.evaluate import clinical_confidence
from curator.evaluate.cohorts import cohorts_of
from curator.evaluate.outcomes import group_labels
from curator.evaluate.signature.lines import line_key
from curator.evaluate.signature.platforms import shared_genes
from curator.export.genes import Expression
from curator.model.errors import CuratorError
from tests import curated
from tests.evaluate import made_up
from tests.evaluate.exported import fetched

TABLE = made_up.patients(120)
LOGGED = made_up.expression(TABLE)


@pytest.fixture
def mixed(project, tmp_path):
    curated.curate(project, fields={"platform_id": ["GPL96"] * 60 + ["GPL570"] * 60})
    parts = [fetched(2 ** LOGGED.iloc[:, :60], platform="GPL96"), fetched(LOGGED.iloc[:, 60:])]
    project.matrices = lambda accession: parts
    project.export(tmp_path / "manifest")
    return tmp_path / "manifest"


def test_each_platform_is_logged_once(mixed):
    (cohort,) = cohorts_of(curator.load_manifest(mixed))
    _, matrix = cohort.measured([])
    assert np.allclose(matrix.logged().values[LOGGED.columns], LOGGED, atol=0.01)


def test_a_classifier_is_not_trained_across_platforms(mixed):
    with pytest.raises(CuratorError, match="GPL570, GPL96"):
        clinical_confidence(mixed)


@pytest.mark.parametrize(
    "names", [("H460", "NCI-H460", "LC:NCI_H460"), ("MCF7ADRr", "NCI/ADR-RES", "OV:NCI_ADR_RES")]
)
def test_one_line_under_its_names(names):
    assert len(set(map(line_key, names))) == 1


def test_a_symbol_on_two_rows_is_one_gene_of_a_signature():
    twice = pd.concat([LOGGED.iloc[:2] - 1, LOGGED])
    panel, patients = shared_genes(Expression(LOGGED), Expression(twice), 3)
    assert panel.equals(patients) and len(panel) == len(LOGGED)


def test_batches_with_long_numbers_stay_apart():
    batches = pd.DataFrame({"batch": [20050101.0, 20050109.0]})
    assert list(group_labels(batches, "batch")) == ["20050101", "20050109"]
