"""Prose that names a drug without giving it to every patient."""

import pytest

from tests.suggest.helpers import ASKS, read

FIELDS = {"age": ["44", "61"], "response": ["pCR", "RD"]}


@pytest.mark.parametrize(
    "design",
    [
        "Patients were treated with FEC, plus trastuzumab for HER2-positive disease.",
        "Patients were treated with FEC and, in case of non-response, switched to docetaxel.",
        "Patients received epirubicin before surgery and docetaxel after surgery.",
        "Tumours of patients treated with tamoxifen, and from patients given no therapy.",
        "We compared patients who received tamoxifen with patients who never used it.",
        "Patients received various regimens, including paclitaxel.",
        "Patients received chemotherapy, mostly paclitaxel.",
        "All but three patients received cisplatin.",
        "Two thirds of patients received cisplatin.",
        "Patients in group A received cisplatin.",
        "Patients received cisplatin when indicated.",
        "Patients were treated with cisplatin until 2005 and with carboplatin thereafter.",
        "It was validated in an independent cohort of patients treated with tamoxifen.",
    ],
)
def test_a_hedge_is_a_question(design):
    assert read("drugs", FIELDS, design=design) == ASKS


@pytest.mark.parametrize(
    "design",
    [
        "Patients received docetaxel with dexamethasone premedication.",
        "Patients received docetaxel instead of paclitaxel.",
        "Patients received docetaxel, an analogue of paclitaxel.",
        "Patients pretreated with doxorubicin received docetaxel.",
        "Patients received docetaxel after failing doxorubicin.",
        "Patients received second-line docetaxel after first-line cisplatin.",
    ],
)
def test_other_drugs_in_the_sentence_are_not_the_treatment(design):
    assert read("drugs", FIELDS, design=design) == ["docetaxel"] * 2
