"""Which samples are of one patient, and when that is a question."""

import random

import pytest

from curator.model.mapping import apply
from curator.model.study import Field
from curator.suggest.view.prose import stated_counts
from tests.suggest.helpers import ASKS, read, study, suggested

PAIRS = [0, 0, 1, 1, 2, 2]
SIZE = 40
NAMES = {"title": [f"array {n}" for n in range(SIZE)]}
NUMBERS = [str(n) for n in range(103, 160, 7)]


def grouping(cells):
    order = list(dict.fromkeys(cells))
    return [order.index(cell) for cell in cells]


def names(*forms, numbers=(7, 12, 31)):
    return [form.format(number) for number in numbers for form in forms]


@pytest.mark.parametrize(
    "fields",
    [
        {"patient id": names("{}", "{}")},
        {"Subject": names("S{}", "S{}")},
        {"individual": names("P{}_pre", "P{}_post")},
        {"title": names("P{}_pre", "P{}_post")},
        {"title": names("patient {} rep 1", "patient {} rep 2")},
        {"title": names("Tumor of patient #{}", "Adjacent normal of patient #{}")},
        {"title": names("HCC{}T", "HCC{}N")},
        {"title": names("T{}", "N{}")},
        {"title": names("colon tumor {}", "colon normal mucosa {}")},
        {"title": names("OV-{} dye swap", "OV-{}")},
        {"title": names("BC{} baseline", "BC{} day 14")},
        {"title": names("X{}JO (HG-U133A)", "X{}JO (HG-U133B)")},
        {"title": names("AML{} diagnosis", "AML{} relapse")},
        {"title": names("{} primary", "{} liver metastasis")},
        {"individual": names("02-{}A", "02-{}B"), "tissue": ["tumour", "normal"] * 3},
        {"source_name": names("DF-{}", "DF-{}")},
    ],
)
def test_samples_of_one_patient(fields):
    assert grouping(read("patient", fields)) == PAIRS


@pytest.mark.parametrize(
    "titles",
    [
        names("tumor rep {}", numbers=range(6)),
        names("responder patient {}", "resistant patient {}"),
        names("luminal {}", "basal {}"),
        names("PD1_{}", "TIL2_{}"),
        names("batch1_{}", "batch2_{}0"),
        names("tumor {}", "healthy donor {}"),
        names("stage{} biological rep1", "stage{} biological rep2"),
    ],
)
def test_names_that_only_look_alike(titles):
    assert grouping(read("patient", {"title": titles})) == list(range(6))


@pytest.mark.parametrize("name", ["patient cohort", "patient subtype", "patient group"])
def test_groups_of_patients_are_not_patients(name):
    assert grouping(read("patient", {name: ["C1", "C2"] * 3})) == list(range(6))


def test_a_sample_without_an_identifier_is_its_own_patient():
    assert grouping(read("patient", {"patient": ["a1", "a1", "NA", "NA", "b2"]})) == [0, 0, 1, 2, 3]


def test_identifiers_that_restart_at_each_centre():
    fields = {"patient no": [1, 2, 3] * 2, "age": [40, 50, 60, 70, 30, 80]}
    assert read("patient", fields) == ASKS
    assert len({*read("patient", fields | {"hospital": [*"AAABBB"]})}) == 6


def test_the_assumption_is_sure_only_if_the_text_gives_the_same_count():
    assert suggested(study(summary="We profiled 4 patients."), "patient").confidence == "high"
    doubted = suggested(study(summary="We profiled 9 patients."), "patient")
    assert doubted.confidence == "medium"
    assert "speaks of 9" in doubted.reason


def test_signs_of_several_samples_for_each_patient_raise_a_question():
    assert read("patient", design="Biopsies were taken before and after treatment.") == ASKS
    assert read("patient", {"timepoint": ["pre", "post"]}) == ASKS
    twins = {"age": [*range(40, 60)] * 2, "os days": [*range(500, 520)] * 2}
    assert read("patient", twins) == ASKS


def test_counts_in_the_prose():
    text = "Of 1,020 ER-positive breast cancer patients, 12 samples from women (n = 6) in 2004."
    assert [count for count, _ in stated_counts(study(summary=text))] == [1020, 6]


def test_an_experiment_on_cells_is_not_one_patient_per_sample():
    fields = {"cell type": ["keratinocyte"] * 6, "irradiation": ["yes", "no"] * 3}
    assert read("patient", fields, title="") == ASKS


def test_as_many_samples_of_each_cell_type_may_be_of_the_same_people():
    fields = {"cell type": ["alpha", "beta", "delta"] * 4, "sex": ["F"] * 12}
    assert read("patient", fields, title="Islets of patients with diabetes") == ASKS


def test_a_question_about_patients_offers_the_likeliest_grouping_first():
    titles = [f"{kind} {number}" for kind in ("tumor", "normal") for number in (1, 2, 3)]
    made = study({"title": [*titles[:5], "normal 9"]})
    asked = suggested(made, "patient")
    assert asked.mapping is None
    assert apply(asked.options[0].mapping, made, "patient") == ["1", "2", "3", "1", "2", "9"]


def test_beside_cell_lines_a_sample_with_no_identifier_gets_no_patient():
    titles = ["Pt1 pre", "Pt1 post", "Pt2 pre", "Pt2 post", "Pt3 pre", "MCF7", "XQ88"]
    assert read("patient", {"title": titles}) == ["1", "1", "2", "2", "3", "", ""]


def test_repeats_of_a_few_do_not_join_the_same_number_under_two_prefixes():
    numbers = {"KA": range(1, 90, 3), "KB": [4, 10, *range(2, 90, 3)]}
    names = [f"{prefix}{number}" for prefix in numbers for number in numbers[prefix]]
    names += [f"KA{number}r{run}" for number in range(40, 90, 3) for run in (1, 2)]
    patients = dict(zip(names, read("patient", {"title": names}), strict=True))
    assert patients["KA40"] == patients["KA40r1"]
    assert patients["KA4"] != patients["KB4"]


@pytest.mark.parametrize(
    "groups",
    [
        ("responder", "non-responder"),
        ("ER+", "ER-"),
        ("AML", "CLL"),
        ("pre-menopausal", "post-menopausal"),
    ],
)
def test_patients_numbered_within_their_group(groups):
    titles = [
        f"{g} patient {n}" for g, size in zip(groups, (13, 21), strict=True) for n in range(size)
    ]
    assert len(set(read("patient", {"title": titles}))) == 34


@pytest.mark.parametrize("other", ["p1", "P01", "P-1", "P1_2"])
def test_one_identifier_in_two_spellings(other):
    assert read("patient", {"patient id": ["P1", other, "P2", "P3"]}) == ASKS


@pytest.mark.parametrize(
    "pair",
    [("non-smoker {} tumor", "non-smoker {} normal"), ("{} baseline", "{} day +14")],
)
def test_a_word_that_both_names_have_parts_no_pair(pair):
    titles = [name.format(number) for number in range(1, 21) for name in pair]
    assert len(set(read("patient", {"title": titles}))) == 20


def test_grouping_by_clinical_data_uses_all_of_it_or_is_not_offered():
    chance = random.Random(0)
    people = [(chance.randint(30, 80), chance.choice("FM"), f"{n}.5" * (n > 3)) for n in range(90)]
    ages, sexes, months = zip(*people, *people, strict=True)
    made = study({"age": ages, "sex": sexes, "os (months)": months})
    assert len(set(apply(suggested(made, "patient").options[0].mapping, made, "patient"))) == 90
    few = suggested(study({"age": ages, "sex": sexes}), "patient")
    assert [option.label for option in few.options] in ([], ["one patient per sample"])


@pytest.mark.parametrize("repeats", [0, 15])
def test_a_few_samples_with_the_same_clinical_data_are_a_question(repeats):
    chance = random.Random(1)
    rows = [(chance.randint(30, 80), *chance.choices((1, 2, 3), k=4)) for _ in range(120)]
    columns = map(list, zip(*rows, *rows[:repeats], strict=True))
    fields = dict(zip(("age", "stage", "grade", "t stage", "n stage"), columns, strict=True))
    assert (read("patient", fields) == ASKS) == bool(repeats)


@pytest.mark.parametrize(
    ("design", "asks"),
    [
        ("Data from 30 breast cancers.", True),
        ("Data from 30 breast cancers and 10 lymphomas.", False),
        ("Primary tumours and matched metastases.", True),
    ],
)
def test_text_that_hints_at_fewer_patients_is_a_question(design, asks):
    assert (read("patient", NAMES, design=design) == ASKS) == asks


def test_tumours_with_normals_and_no_identifier_are_a_question():
    assert read("patient", {"tissue": ["tumour", "normal"] * 3}) == ASKS


def test_a_part_of_the_name_that_gives_the_stated_count_is_the_patient():
    titles = [f"G{n}{letter}" for n in range(20) for letter in "XY"]
    cells = read("patient", {"title": titles}, summary="Tumours from 20 patients.")
    assert cells == [title[:-1] for title in titles]


def test_letters_that_go_with_diagnosis_and_relapse_mark_one_patient():
    titles = [f"{n}-{letter}" for n in (11, 25, 38) for letter in "DR"]
    fields = {"title": titles, "disease state": ["diagnosis", "relapse"] * 3}
    assert read("patient", fields) == ["11", "11", "25", "25", "38", "38"]


@pytest.mark.parametrize(
    "kinds", [{"tissue": ["tumour", "normal"]}, {"lesion": ["primary", "liver metastasis"]}]
)
@pytest.mark.parametrize("is_counted", [False, True])
def test_a_number_shared_by_unlike_samples_is_a_patient_unless_it_is_a_count(kinds, is_counted):
    numbers = range(1, 10) if is_counted else NUMBERS
    fields = {"title": [f"{code}-{n}" for n in numbers for code in ("Xa", "Yb")]}
    fields |= {name: values * len(numbers) for name, values in kinds.items()}
    assert (read("patient", fields) == [str(n) for n in numbers for _ in "12"]) != is_counted


def test_controls_are_not_one_patient():
    assert len({*read("patient", {"patient": [*NUMBERS, "control", "control"]})}) == 11


@pytest.mark.parametrize("groups", [("MPR", "Non-MPR"), ("CR", "PD"), ("pCR", "non-pCR")])
def test_responders_and_others_are_numbered_apart(groups):
    titles = [f"{group}-{number}" for group in groups for number in (1, 2, 3)]
    found = read("patient", {"title": titles}, design="Tumours of 3 patients of each kind.")
    assert found == ASKS or len({*found}) == 6


def test_a_word_before_donor_does_not_hide_an_identifier():
    assert read("patient", {"kidney donor": ["D1", "D1", "D2"]}) == ["D1", "D1", "D2"]


def test_a_few_donors_with_many_samples_are_borne_out_by_their_ages():
    ages = {"1040": 31, "1377": 45, "2210": 52, "3981": 38, "4100": 60}
    rows = [(donor, part) for donor in ages for part in ("BA9", "BA21", "BA22", "BA39", "BA44")]
    fields = {"title": [f"H_{d}_{part}" for d, part in rows], "age": [ages[d] for d, _ in rows]}
    assert len({*read("patient", fields, title="Regions of the cortex")}) == 5


def test_two_groups_of_one_size_are_not_paired_by_the_count():
    titles = [f"{group} {number}" for number in range(1, 13) for group in ("Young", "Old")]
    design = "Tumours of 12 patients under 40 and 12 patients over 70."
    assert read("patient", {"title": titles}, design=design) == ASKS


def test_a_count_of_the_patients_with_tumours_does_not_explain_their_matched_samples():
    fields = {"tissue": ["tumour"] * 14 + ["normal"] * 9}
    design = "Tumours of 14 patients, and matched normal tissue where there was any."
    assert read("patient", fields, design=design) == ASKS
    assert len({*read("patient", fields, design="Tumours of 14 patients.")}) == 23


def test_tissue_from_beside_a_tumour_is_no_further_patient():
    assert read("patient", {"tissue": ["tumour"] * 14 + ["adjacent normal"] * 5}) == ASKS


def test_groups_that_never_span_the_time_points_are_asked_about():
    rows = [
        (group, n, run) for group in ("A", "AV") for n in range(1, 10) for run in ("rna", "mir")
    ]
    fields = {
        "title": [f"{group}{n}_{run}" for group, n, run in rows],
        "timepoint": ["pre-treatment" if group == "A" else "post-treatment" for group, *_ in rows],
    }
    assert read("patient", fields) == ASKS


def test_cells_of_counted_people_are_no_experiment():
    about = {"title": "Airway brushings", "design": "Brushings of 9 smokers and 8 nonsmokers."}
    assert len({*read("patient", {"cell type": ["basal cells"] * 17}, **about)}) == 17


@pytest.mark.parametrize("who", [("indA", "indB", "indC"), ("Dnr01", "Dnr02", "Dnr03")])
def test_short_words_for_a_donor(who):
    titles = [f"{each}_{cells}" for each in who for cells in ("glia", "neuron")]
    assert grouping(read("patient", {"title": titles})) == PAIRS


def test_a_few_replicates_among_the_names_are_asked_about():
    titles = [*(f"tumour {letter}" for letter in "abcdefgh"), "tumour k rep1", "tumour k rep2"]
    assert read("patient", {"title": titles}) == ASKS


def test_unpaired_samples_on_the_second_of_two_chips_are_not_counted_as_patients():
    # The last ten patients have their clinical data on the second chip only.
    ages, times, blank = [*range(40, 70)], [*range(500, 530)], ["NA"] * 10
    fields = {"age": ages[:20] + blank + ages, "os days": times[:20] + blank + times}
    made = study(fields, platform=["GPL96"] * 30 + ["GPL97"] * 30)
    cells = apply(suggested(made, "patient").options[0].mapping, made, "patient")
    assert len(set(cells[:30])) == 30 and cells[30:] == cells[:20] + [""] * 10


def test_alike_names_with_different_survival_are_different_people():
    titles = [*(f"SO{n}" for n in NUMBERS), *(f"SO{n}b" for n in NUMBERS[:3])]
    assert len({*read("patient", {"title": titles})}) == 9
    fields = {"title": titles, "os (months)": range(20, 32), "death": [0, 1] * 6}
    assert len({*read("patient", fields)}) == 12


@pytest.mark.parametrize(("last", "restricted"), [("", False), ("31", True)])
def test_names_come_before_a_table_with_gaps_or_restrictions(last, restricted):
    titles = [f"Pt{n}_{when}" for n in (7, 12, 31) for when in ("pre", "on")]
    made = study({"title": titles})
    cells = ["7", "7", "12", "12", last, last]
    made.fields["patient id"] = Field.of("patient id", cells, "table", restricted=restricted)
    mapping = suggested(made, "patient").mapping
    assert mapping.key == "title"
    assert grouping(apply(mapping, made, "patient")) == PAIRS


def test_a_code_in_every_name_is_no_patient():
    titles = [f"AR-V7({sign})Met{n}" for sign in "+-" for n in (1, 2)]
    assert len({*read("patient", {"title": titles})}) == 4
