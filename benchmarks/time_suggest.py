"""Suggesting every column of a made-up trial, beside the time that the program takes to start."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import CURATOR, Row, python, time_call, time_process
from curator.model import mapping
from curator.model.columns import is_missing, standard_value
from curator.model.numbers import parse_number
from curator.model.study import About, Field, Part, Study
from curator.suggest.engine import propose, suggest
from curator.vocabulary.lexicon import words
from curator.vocabulary.loading import load_vocabulary

ABOUT = About(
    title="A made-up trial of neoadjuvant chemotherapy in breast cancer",
    summary="Many patients relapse. We profiled biopsies and related them to the response. " * 8,
    design="Biopsies were taken before and after treatment. All patients received epirubicin.",
)
COLD = """
from curator.model import mapping
from curator.model.columns import is_missing, standard_value
from curator.model.numbers import parse_number
from curator.model.study import About, Study
from curator.suggest.engine import suggest
from curator.vocabulary.loading import load_vocabulary
about = About(title="Breast cancer", design="Patients were treated with tamoxifen.")
suggest(Study("GSE1", about, [], {}), load_vocabulary())
"""


def made_up_trial(size: int) -> Study:
    """Two samples for each patient, and 40 fields, of which a third differ for every patient."""
    chance = random.Random(size)
    people = range(size // 2)

    def pick(*values: str) -> list[str]:
        return chance.choices(values, k=len(people))

    def numbers(top: int, digits: int = 2) -> list[str]:
        return [f"{chance.uniform(1, top):.{digits}f}" for _ in people]

    by_patient = {
        "tissue": pick("breast tumour"),
        "age": numbers(90, 0),
        "stage": pick("I", "IIA", "IIB", "IIIC", "NA"),
        "grade": pick("1", "2", "3"),
        "er status": pick("ER+", "ER-"),
        "arm": pick("Taxol", "docetaxel + trastuzumab"),
        "response": pick("pCR", "RD"),
        "status (0=alive, 1=dead)": pick("0", "1"),
        "os months": numbers(150),
        "relapse": pick("yes", "no"),
        "rfs time": numbers(150),
        **{f"marker {n}": numbers(100) for n in range(10)},
        **{f"mutation {n}": pick("yes", "no", "NA") for n in range(18)},
    }
    titles = [f"BC{person}_{when}" for person in people for when in ("pre", "post")]
    fields = [Field.of("title", titles, "title")] + [
        Field.of(key, (cell for cell in cells for _ in range(2)))
        for key, cells in by_patient.items()
    ]
    samples = [f"GSM{n}" for n in range(size)]
    return Study.of([Part("GSE1", "GPL570", "samples", "made up", ABOUT, samples, fields)])


def afresh(call: Callable[..., object], *given: object) -> None:
    """Make a call as if its study's values had never been read."""
    for remembering in (words, is_missing, parse_number, standard_value, mapping._matched):
        remembering.cache_clear()
    call(*given)


def run(folder: Path, quick: bool) -> Iterator[Row]:
    start = time_process([*CURATOR, "--help"])
    vocabulary = load_vocabulary()
    for size in (100, 1_000) if quick else (100, 1_000, 10_000):
        study = made_up_trial(size)
        limit = max(1, size / 1_000)
        label = f"{size:,} samples"
        cost = time_call(partial(afresh, suggest, study, vocabulary))
        yield Row("suggest", "library", label, cost, "curator --help", start, limit)
        picked = time_call(partial(propose, study, "os_days", "os months", vocabulary))
        yield Row("read a picked field", "library", label, picked, "curator --help", start, limit)
    cold = time_process(python(COLD))
    yield Row("suggest, in a new process", "library", "no samples", cold, "curator --help", start)
