"""Cell-line signatures and their checks, on made-up lines and patients."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from curator.evaluate.duplicates import find_duplicates
from curator.evaluate.outcomes import Outcome
from curator.evaluate.signature import SignaturePlan, assess_signature
from curator.evaluate.signature.components import accuracies, draw_lines
from curator.evaluate.signature.integrity import check_counts, check_gene_list
from curator.evaluate.signature.lines import averaged_replicates, choose_lines, given_lines
from curator.evaluate.signature.platforms import shared_genes
from curator.export.genes import Expression
from curator.model.errors import CuratorError
from tests.evaluate import made_up, plainly

PATIENTS = made_up.patients(100, effect=4)
EXPRESSION = made_up.expression(PATIENTS)
PANEL, GI50 = made_up.cell_lines()
LINES = choose_lines(GI50, PANEL.columns)


def assess(patients=PATIENTS, expression=EXPRESSION, **plan):
    plan = SignaturePlan(genes=10, **plan)
    return assess_signature(Expression(PANEL), LINES, Expression(expression), patients, plan)


def flagged(result):
    return [check.name for check in result.checks if check.flagged]


def test_a_true_signature_beats_random_lines():
    result = assess()
    assert result.better_than_chance and result.test.balanced_accuracy > 0.7
    assert result.mixture.fdr < 0.1 and not flagged(result)
    assert result.random_lines == assess().random_lines != assess(seed=1).random_lines


def test_the_null_equals_one_draw_at_a_time():
    labels = draw_lines(30, 12, 11, 25, seed=0)
    assert set(labels.sum(axis=1)) == {1}
    given = PANEL.to_numpy().T, labels, EXPRESSION.to_numpy().T, PATIENTS.response.to_numpy(bool), 4
    np.testing.assert_allclose(accuracies(*given), plainly.random_lines(*given))


def test_swapped_labels_are_flagged_and_never_repaired():
    responders = int(PATIENTS.response.sum())
    result = assess(
        PATIENTS.assign(response=1 - PATIENTS.response),
        source_counts=(responders, 100 - responders),
    )
    assert flagged(result) == ["Class counts", "Direction"]
    assert result.test.auc.value < 0.2 and not result.better_than_chance


def test_class_counts():
    assert "swapped" in check_counts((23, 99), (94, 28)).finding
    assert "Counts differ" in check_counts((10, 14), (11, 13)).finding
    assert [check_counts((11, 13), c).flagged for c in ((11, 13), None)] == [False, None]


def test_a_correction_changes_one_label():
    sample = PATIENTS.index[PATIENTS.response == 0][0]
    assert assess(corrections={sample: 1}).events == PATIENTS.response.sum() + 1


def test_a_shifted_list_with_genes_from_the_test_study():
    rows = [f"p{i}" for i in range(40)]
    offset, origin = check_gene_list(
        ["p4", "p11", "p21", "p31"], ["p3", "p10", "p20"], rows, ["p30"]
    )
    assert offset.flagged and "3 when moved 1 row up" in offset.finding
    assert origin.flagged and origin.finding.startswith("Do not recompute: p31. 1 of these 1")
    assert not flagged(assess(reported_genes=list(assess().genes)))


def test_only_joint_components_leak():
    result = assess(joint_pca=True)
    assert result.joint_pca_demonstration.leakage.flagged and result.test == assess().test


def test_a_patient_among_the_training_columns_is_flagged():
    result = assess(expression=EXPRESSION.assign(GSM1=PANEL[LINES.sensitive[0]]))
    assert flagged(result) == ["Duplicate samples"]


def test_duplicates_by_accession_and_title():
    first, second = EXPRESSION.iloc[:, :30], EXPRESSION.iloc[:, 29:]
    titles = {"GSM1": "BR_FNA_M157", "GSM40": "m157", "GSM2": "tumour 7", "GSM41": "patient 7"}
    found = find_duplicates(first, second, {"GSM1": 0, "GSM40": 1}, titles)
    assert [(d.first, d.second, d.evidence, d.labels_conflict) for d in found] == [
        ("GSM1", "GSM40", ["same title"], True),
        ("GSM30", "GSM30", ["same accession", "equal values"], False),
    ]


def test_lines_must_be_in_the_outer_third_on_both_measures():
    measures = pd.DataFrame({"gi50": range(12), "tgi": [11, *range(1, 11), 0]}, PANEL.columns[:12])
    lines = choose_lines(measures, PANEL.columns)
    assert lines.sensitive == ["LINE-8", "LINE-9", "LINE-10"]
    assert ["no value for them: LINE-12" in warning for warning in lines.warnings] == [True]
    assert lines.resistant == ["LINE-1", "LINE-2", "LINE-3"]
    with pytest.raises(CuratorError, match="0 are sensitive"):
        choose_lines(measures.clip(upper=6), PANEL.columns)


def test_given_lines_are_checked_against_gi50():
    def warned(sensitive, resistant):
        return " ".join(given_lines(sensitive, resistant, GI50, PANEL.columns).warnings)

    good, poor = LINES.sensitive, LINES.resistant
    assert not warned([name.lower().replace("-", " ") for name in good], poor)
    assert "overlap" in warned(good[1:] + poor[:1], poor[1:] + good[:1])
    assert "swapped" in warned(poor, good)
    for groups, message in (((good, ["HeLa"]), "no cell line HeLa"), ((good, good), "both")):
        with pytest.raises(CuratorError, match=message):
            warned(*groups)


def test_replicate_arrays_are_averaged():
    panel = pd.DataFrame({"SF-539_A": [1.0], "MDA_N": [5.0], "SF-539_B": [2.0]})
    assert averaged_replicates(panel).iloc[0].to_dict() == {"SF-539": 1.5, "MDA_N": 5}


def test_platforms_meet_by_symbol_and_the_brightest_probe():
    values = pd.DataFrame({"line": [1.0, 3, 3, 9]}, ["a", "b", "c", "d"])
    panel = Expression(values, pd.Series({"a": "TP53", "b": "TP53", "c": "TP53"}))
    patients = Expression(pd.DataFrame({"GSM1": [2.0, 2]}, ["TP53", "MYC"]))
    assert shared_genes(panel, patients, 1)[0].line.to_dict() == {"TP53": 3}
    with pytest.raises(CuratorError, match="need gene symbols"):
        shared_genes(Expression(values), patients, 1)


def test_rows_that_share_only_a_number_are_not_one_gene():
    def numbered(table, first=1):
        numbers = [str(n) for n in range(first, first + len(table))]
        return Expression(table.set_axis(numbers), pd.Series(table.index, numbers))

    ours, theirs = shared_genes(numbered(PANEL), numbered(EXPRESSION[::-1]), 10)
    pd.testing.assert_frame_equal(ours, PANEL)
    pd.testing.assert_frame_equal(theirs, EXPRESSION)
    by_entrez = Expression(numbered(PANEL, 80).values)
    for chip in (numbered(EXPRESSION), Expression(numbered(EXPRESSION).values)):
        with pytest.raises(CuratorError, match="share 0 genes"):
            shared_genes(by_entrez, chip, 10)
    assert len(shared_genes(Expression(numbered(PANEL).values), numbered(EXPRESSION), 10)[0]) == 200


def test_patients_are_weighted_for_censoring_at_a_milestone():
    result = assess(outcome="rfs", milestone_days=1500)
    weights = Outcome.of(PATIENTS, "rfs", 1500).labelled().weights
    y, x, calls = zip(*((p.label, p.x, p.call) for p in result.test.patients), strict=True)
    accuracy = balanced_accuracy_score(y, calls, sample_weight=weights)
    assert result.test.balanced_accuracy == pytest.approx(accuracy)
    assert result.test.auc.value == pytest.approx(roc_auc_score(y, x, sample_weight=weights))
