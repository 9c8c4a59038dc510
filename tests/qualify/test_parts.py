"""What becomes of a series' parts when a curator rules on the whole."""

import pytest

from tests.curated import curate, look_alikes, store


def states(project):
    """Each study's state, which the stored lists and a fresh review must agree on."""
    listed = {entry.accession: entry.state for entry in project.queue()}
    assert listed == {accession: project.review(accession).state for accession in listed}
    return listed


def test_a_part_stays_a_duplicate_when_its_whole_only_gives_up_some_patients(project):
    store(project, "GSE1", size=240)
    store(project, "GSE2")
    store(project, "GSE3", size=130, first=231)
    project.judge_overlap("GSE1", "GSE3", same=True, keep="GSE3")
    assert states(project) == {"GSE1": "started", "GSE2": "duplicate", "GSE3": "started"}


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_part_is_left_out_with_a_whole_that_shares_unknown_patients(project, is_finished):
    store(project, "GSE1", size=240)
    curate(project, "GSE2", cohort=is_finished)
    curate(project, "GSE3", first=500)
    before = states(project)
    project.judge_overlap("GSE1", "GSE3", same=True, keep="GSE3", reason="the paper says so")
    assert states(project) == {"GSE1": "duplicate", "GSE2": "duplicate", "GSE3": "qualified"}
    project.exclude(["GSE3"], "off_topic")
    assert states(project)["GSE2"] == before["GSE2"]


def test_a_curator_can_keep_the_part_that_has_none_of_the_shared_patients(project):
    store(project, "GSE1", size=240)
    curate(project, "GSE2")
    curate(project, "GSE3", first=500)
    project.judge_overlap("GSE1", "GSE3", same=True, keep="GSE3", reason="the paper says so")
    project.judge_overlap("GSE1", "GSE2", same=True, keep="GSE2")
    assert project.funnel().qualified == ["GSE2", "GSE3"]


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_whole_is_left_out_with_a_part_that_shares_unknown_patients(project, is_finished):
    curate(project, "GSE1", size=240, cohort=is_finished)
    store(project, "GSE2")
    curate(project, "GSE3", first=500)
    before = states(project)
    project.judge_overlap("GSE2", "GSE3", same=True, keep="GSE3", reason="the paper says so")
    assert states(project) == {"GSE1": "duplicate", "GSE2": "duplicate", "GSE3": "qualified"}
    assert project.review("GSE1").duplicate_of == "GSE3"
    project.exclude(["GSE3"], "off_topic")
    assert states(project)["GSE1"] == before["GSE1"]


def test_a_whole_stays_when_its_part_is_the_one_kept(project):
    curate(project, "GSE1", size=240)
    store(project, "GSE2")
    curate(project, "GSE3", first=500)
    project.judge_overlap("GSE2", "GSE3", same=True, keep="GSE2", reason="the paper says so")
    assert project.funnel().qualified == ["GSE1"]


def test_excluding_a_part_leaves_its_overlap_to_the_whole(project):
    curate(project, "GSE1", size=240)
    store(project, "GSE2")
    curate(project, "GSE3", first=500)
    project.judge_overlap("GSE2", "GSE3", same=True, reason="the paper says so")
    project.exclude("GSE2", "duplicate")
    assert states(project) == {"GSE1": "qualified", "GSE2": "excluded", "GSE3": "duplicate"}


def test_the_other_part_comes_back_when_its_whole_is_left_out_for_the_first(project):
    curate(project, "GSE1", size=240)
    store(project, "GSE2")
    store(project, "GSE3", first=121)
    curate(project, "GSE4", first=500)
    project.judge_overlap("GSE2", "GSE4", same=True, keep="GSE4", reason="the paper says so")
    assert [a for a, state in states(project).items() if state != "duplicate"] == ["GSE3", "GSE4"]


def test_rulings_on_wholes_and_on_parts_that_disagree_keep_one_side(project):
    for whole, part, first in (("GSE1", "GSE2", 1), ("GSE3", "GSE4", 500)):
        curate(project, whole, size=240, first=first)
        curate(project, part, first=first)
    project.judge_overlap("GSE1", "GSE3", same=True, keep="GSE3", reason="the paper says so")
    project.judge_overlap("GSE2", "GSE4", same=True, reason="the paper says so")
    assert project.funnel().qualified == ["GSE3"]


def test_finishing_a_whole_does_not_settle_the_look_alikes_of_its_part(project):
    look_alikes(project, 60)
    curate(project, "GSE3", size=300, first=2000)  # all of GSE2, with no ages to compare
    assert project.funnel().qualified == ["GSE3"]
    project.judge_overlap("GSE1", "GSE2", same=False)
    assert project.funnel().qualified == ["GSE1", "GSE3"]
