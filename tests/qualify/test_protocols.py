import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.model.errors import InputError
from curator.model.survival import kaplan_meier, median_follow_up
from curator.qualify.funnel import funnel_steps, step_names
from curator.qualify.protocols import BUILT_IN, stored_protocol
from tests.curated import curate, results, use


@pytest.mark.parametrize("name", BUILT_IN)
def test_init_writes_a_protocol_that_can_be_used(cli, tmp_path, name):
    cli("protocol", "init", tmp_path / "p.toml", "--from", name)
    assert f"{name} is in force" in cli("protocol", "use", tmp_path / "p.toml").stdout
    assert cli("protocol", "show").stdout == (tmp_path / "p.toml").read_text()
    assert "exists" in cli("protocol", "init", tmp_path / "p.toml", status=1).stderr


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[patients]\nminimum = 3", "`minimum` - at `patients`"),
        ('[patients]\nmin = "many"', "patients.min"),
        ("[patients]\nmin = -1", "patients.min"),
        ('[patients]\nsample_types = ["tissue"]', "patients.sample_types"),
        ('[platform]\nallowed = ["GLP570"]', "platform.allowed"),
        ('[[criteria]]\nname = "drugs"\nmin_events = 1', r"criteria\[0\].name"),
        ('[[criteria]]\nname = "old"\nat_least = 60', r"criteria\[0\].column"),
        ('[[criteria]]\nname = "men"\ncolumn = "sex"\none_of = ["M"]', r"criteria\[0\].one_of"),
        ("[patients\n", "line 2"),
    ],
)
def test_a_mistake_is_named_with_its_key(project, text, named):
    with pytest.raises(InputError, match=f"protocol.toml.*{named}"):
        use(project, text)
    assert project.protocol.name == "wang2013"


def test_a_new_protocol_judges_again_and_loses_no_decision(project):
    curate(project, size=40, drugs="tamoxifen")
    before = project.history()
    use(project, "[patients]\nmin = 30\n[outcome]")
    assert project.funnel().qualified == ["GSE1"]
    project.use_protocol("wang2013")
    assert (project.funnel().qualified, project.history()) == ([], before)


@pytest.mark.parametrize(
    ("rule", "result"),
    [
        ('column = "sex"\none_of = ["female"]', "fail"),
        ('column = "sex"\none_of = ["female"]\nmin_share = 0.5', "pass"),
        ('column = "sex"\none_of = ["female"]\nmin_share = 0.7', "unknown"),
        ('column = "age_years"\nat_least = 18\nat_most = 50', "pass"),
        ('column = "age_years"\nat_least = 51', "fail"),
        ('column = "grade"', "unknown"),
        ("min_events = 60", "pass"),
        ("min_events = 61", "fail"),
        ("min_follow_up_days = 800", "pass"),
        ("min_follow_up_days = 801", "fail"),
        ('study_types = ["rna-seq of coding rna"]', "pass"),
    ],
)
def test_a_users_own_criteria(project, rule, result):
    use(project, f'[[criteria]]\nname = "own"\n{rule}')
    review = curate(
        project,
        about={"types": ["RNA-seq of coding RNA"]},
        sex=["female", "female", "male", ""] * 30,
        age_years="50",
        os_days=["100", "800"] * 60,
        os_event=["1", "0"] * 60,
    )
    assert results(review.best) == {"own": result}


def test_a_question_is_unknown_until_answered(project, cli):
    use(project, '[[questions]]\nname = "retracted"\nask = "Retracted?"\npasses_on = false')
    assert results(curate(project).best) == {"retracted": "unknown"}
    cli("answer", "GSE1", "retracted", "no")
    assert project.funnel().qualified == ["GSE1"]
    cli("answer", "GSE1", "retracted", "yes")
    assert results(project.review("GSE1").best) == {"retracted": "fail"}


def test_kaplan_meier():
    observed = [(1.0, True), (2.0, False), (3.0, True), (4.0, False)]
    assert kaplan_meier(observed) == [(1, 0.75), (2, 0.75), (3, 0.375), (4, 0.375)]
    assert median_follow_up(observed) == 4


STOPS = [
    (step, result) for step in step_names(stored_protocol("")) for result in ("fail", "unknown")
]


@given(st.dictionaries(st.sampled_from([*STOPS, ("confirmed", "pass")]), st.integers(0, 500)))
def test_every_funnel_step_adds_up(leaving):
    steps = funnel_steps(stored_protocol(""), leaving)
    assert all(s.passed + s.failed + s.unknown == s.entered for s in steps)
    assert [s.entered for s in steps] == [sum(leaving.values())] + [s.passed for s in steps[:-1]]
    assert steps[-1].passed == leaving.get(("confirmed", "pass"), 0)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('[[criteria]]\nname = "a"\ncolumn = "cancer"\none_of = ["breast"]', "`breast cancer`"),
        ('[[criteria]]\nname = "a"\ncolumn = "drugs"\none_of = ["Ellence"]', "`epirubicin`"),
        (
            '[[criteria]]\nname = "a"\ncolumn = "drugs"\none_of = ["epirubicn"]',
            "criteria.0..one_of",
        ),
        ('[outcome]\nendpoints = ["OS"]', "write `os`"),
        ('[outcome]\nendpoints = ["os_days"]', "write `os`"),
    ],
)
def test_a_name_that_would_match_nothing_is_refused(project, text, advice):
    with pytest.raises(InputError, match=advice):
        use(project, text)


def test_a_cancer_includes_its_narrower_forms(project):
    use(project, '[[criteria]]\nname = "lung"\ncolumn = "cancer"\none_of = ["lung cancer"]')
    assert results(curate(project, cancer="lung adenocarcinoma").best) == {"lung": "pass"}
    assert results(curate(project, "GSE2", first=500).best) == {"lung": "fail"}
