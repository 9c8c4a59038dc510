"""Records whose plainest reading gives the wrong disease, sample type or patients."""

import pytest

from tests.suggest.helpers import ASKS, read


def test_the_cancer_of_the_title_is_asked_about_if_the_samples_name_others():
    titles = ["solitary fibrous tumor 1", "desmoid tumor 2", "desmoid tumor 3"]
    title = "Stromal signatures that stratify breast cancers"
    assert read("cancer", {"title": titles}, title=title) == ASKS


@pytest.mark.parametrize(
    ("title", "cancer"),
    [
        ("Angiosarcoma resembles leiomyosarcoma in patients", "soft tissue sarcoma"),
        ("Patients with oligodendroglioma or glioblastoma", "glioma"),
        ("Glioblastoma, the commonest glioma of patients", "glioblastoma"),
    ],
)
def test_a_subtype_does_not_stand_for_its_sibling(title, cancer):
    assert read("cancer", {"age": [50]}, title=title) == [cancer]


def test_a_title_may_name_a_second_disease_by_the_summarys_abbreviation():
    about = {"title": "PSC and Crohn's disease in patients"}
    about["summary"] = "We studied primary sclerosing cholangitis (PSC)."
    assert read("disease", {"age": [50, 60]}, **about) == ASKS


def test_the_studys_own_abbreviation_outweighs_that_of_a_cell_line():
    about = {"title": "Skin lesions of patients"}
    about["summary"] = "Patients had localized cutaneous leishmaniasis (LCL)."
    assert read("sample_type", {"title": ["LCL-1", "LCL-2"]}, **about) == ["other", "other"]


def test_a_lines_xenografts_are_not_cell_lines():
    origins = ["in vitro", "xenograft tumour", "line derived from a xenograft"]
    found = read("sample_type", {"cell line": ["A375"] * 3, "origin": origins})
    assert found == ["cell_line", "other", "cell_line"]


def test_a_code_that_may_mean_healthy_is_asked_about_beside_one_that_does():
    fields = {"diagnosis": ["HC", "HL", "CD", "UC"], "tissue": ["blood"] * 4}
    title = "Blood of patients with inflammatory bowel disease"
    assert read("sample_type", fields, title=title) == read("disease", fields, title=title) == ASKS


def test_b_cells_beside_a_lymphoma_are_not_taken_for_tumours():
    cells = ["follicular lymphoma", "follicular lymphoma", "peripheral blood B cells"]
    found = read("sample_type", {"cell type": cells}, title="Patients with follicular lymphoma")
    assert found == ["tumour", "tumour", ""]


def test_an_empty_well_is_no_patient():
    assert read("patient", {"patient id": ["P1", "P1", "P2", "none"]}) == ["P1", "P1", "P2", ""]


def test_names_that_group_in_two_ways_are_asked_about():
    titles = [f"S{n}{kept}-{way}" for n in range(1, 5) for kept in "LP" for way in ("PS", "SB")]
    assert read("patient", {"title": titles}) == ASKS


def test_the_conditions_of_an_experiment_are_not_counted_as_patients():
    about = {"title": "Human islets", "design": "Islets were examined under two conditions."}
    fields = {"title": ["a", "b", "c", "d"], "tissue": ["islet"] * 4}
    assert read("patient", fields, **about) == ASKS
