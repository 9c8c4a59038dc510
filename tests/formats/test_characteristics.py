"""Where the name of a characteristic ends."""

import random

import pytest

from curator.formats import fields
from curator.formats.geo.characteristics import facts_of


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Did_Die(0=No,1=Yes) = 1", [("Did_Die(0=No,1=Yes)", "1")]),
        ("died [1=yes] = 0", [("died [1=yes]", "0")]),
        ("pooled tumours (n=3)", [("", "pooled tumours (n=3)")]),
        ("age = 61; dead (0=no, 1=yes) = 1", [("age", "61"), ("dead (0=no, 1=yes)", "1")]),
        ("age: 61; dead (0=no; 1=yes): 1", [("age", "61"), ("dead (0=no; 1=yes)", "1")]),
    ],
)
def test_a_legend_in_brackets_is_part_of_the_name(text, facts):
    assert facts_of([[text]])[text][: len(facts)] == facts


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("relapse: 0=no, 1=yes: 1", [("relapse: 0=no, 1=yes", "1")]),
        ("status: 1=dead", [("status", "1=dead")]),
        ("Age: 61 Sex: F Stage: II", [("Age", "61"), ("Sex", "F"), ("Stage", "II")]),
        ("Age: 61 T stage: 2 Sex: F", [("Age", "61 T stage: 2 Sex: F")]),
    ],
)
def test_further_colons(text, facts):
    assert facts_of([[text]])[text][: len(facts)] == facts


def test_reading_by_line_gives_what_reading_by_sample_gives():
    chance, taken = random.Random(1), 0
    names = ["age", "Age ", "age#2", "title", "os (months)", "a (b", "a [1: x]", " ", "1", "t=1"]
    values = ["1", " 1", "", "x; y", "c)", "0=no, 1=yes: 1", "3; sex: F", "//x"]
    for _ in range(3000):
        lines = chance.choices(names, k=chance.randint(1, 3))
        samples = [[f"{name}: {chance.choice(values)}" for name in lines] for _ in range(2)]
        if (found := fields._by_line(samples, 1, "file")) is not None:
            taken += 1
            assert found == fields._by_sample(samples, 1, "file")
    assert taken > 100
