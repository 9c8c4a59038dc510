"""Samples that a study of cancer calls controls."""

import pytest

from curator.model.mapping import apply
from tests.suggest.helpers import read, study, suggested

GROUPS = ["case", "case", "Control", "Control"]


@pytest.mark.parametrize(
    "fields",
    [
        {"status": GROUPS},
        {"anything": ["ca", "ca", "ctrl", "ctrl"]},
        {"title": ["Case 1", "Case 2", "Control_1", "Control_2"]},
        {"group": GROUPS, "grade": ["1", "3", "NA", "NA"]},
    ],
)
def test_they_are_a_question(fields):
    made = study(fields)
    found = suggested(made, "sample_type")
    assert found.mapping is None
    assert apply(found.options[0].mapping, made, "sample_type") == ["tumour"] * 2 + ["normal"] * 2


@pytest.mark.parametrize(
    "fields",
    [
        {"group": GROUPS, "grade": ["1", "3", "2", "3"]},
        {"group": GROUPS, "tissue": ["breast tumour"] * 4},
        {"arm": ["A", "A", "control", "control"]},
        {"group": ["letrozole", "letrozole", "control", "control"]},
    ],
)
def test_they_are_tumours_in_a_trial_or_with_a_tumours_data(fields):
    assert read("sample_type", fields) == ["tumour"] * 4
