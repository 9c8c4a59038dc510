"""Signs that a study with no patient identifier has several samples from some patients."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import structs

from curator.model.curation.suggestion import Evidence, Option
from curator.model.mapping import EachSample, Listed, Mapping, Switch
from curator.model.text import counted, listed
from curator.suggest.building import first_filled, question
from curator.suggest.candidate import Candidate
from curator.suggest.columns.patient.people import Groups, People, groups_of
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words

_PERSONAL = (
    *("age", "sex", "stage", "category", "tnm", "grade", "er", "response", "therapy"),
    *("os", "rfs", "dfs", "pfs", "efs", "dmfs", "survival", "death", "relapse", "followup"),
)
_REPEATS = frozenset(("repeat", "duplicate", "technical", "rerun"))
_FEWEST_AGES, _FEWEST_TWINS, _MOST_CITED = 10, 3, 8
_MOST_BY_CHANCE = 0.1  # the share of twins that may be strangers, for grouping to be offered
_FEW, _MOST = 0.05, 0.75
_BESIDE = re.compile(r"adjacent|(?<!age.)(?<!sex.)matched|paired|surrounding", re.IGNORECASE)


def signs_of_repeats(people: People) -> Iterator[Candidate]:
    """A question for each sign that a patient has several samples, the plainest first."""
    view, types = people.view, Counter(people.types)
    yield from _too_few_stated(view, sum(people.are_people), types["tumour"])
    for fact in (each for each in view.facts if each.field.role == "title"):
        if repeats := [value for value in fact.counts if not _REPEATS.isdisjoint(words(value))]:
            yield _ask("repeats", "Some samples are called repeats", *fact.evidence(repeats))
        # Where most names have a "rep", it numbers the people of a group.
        if " rep 2 " in fact.wording and 2 * fact.wording.count(" rep ") < view.size:
            repeats = [value for value in fact.counts if "rep" in words(value)]
            yield _ask("repeats", "A few samples are called replicates", *fact.evidence(repeats))
    if cells := people.are_cells:
        yield _ask("cells", "The text speaks of single cells", cells.evidence)
    for sentence in view.about("serial"):
        if sentence.is_direct or "patients" in view.topics(sentence):
            yield _ask(
                "serial", "The text speaks of several samples per patient", sentence.evidence
            )
    yield from signs_of_pairs(people)
    chips = Counter(view.study.cells("platform")).most_common(2)
    if len(chips) == 2 and 3 * chips[1][1] > view.size:
        yield _ask("platforms", f"{chips[0][0]} and {chips[1][0]} may hold the same people")
    if len({*view.column("timepoint")} - {""}) > 1:
        yield _ask("times", "The samples are from several time points")
    telling = [label.fact for label in view.materials.saying("tumour", "normal", "disease")]
    for fact in view.tagged("tissue"):
        sizes = fact.counts.values()
        if view.materials.is_of_blood and " blood " in fact.wording and " marrow " in fact.wording:
            continue  # a leukaemia is sampled from either
        if len(sizes) > 1 and min(sizes) >= max(_MOST * max(sizes), 3) and fact not in telling:
            sign = f"Each kind of {fact.shown} has about as many samples"
            yield _ask("materials", sign, *fact.evidence())
    if types["cell_line"] > types["tumour"] or people.is_experiment:
        yield _ask("experiment", "The samples may be an experiment on a few people's cells")


def signs_of_pairs(people: People) -> Iterator[Candidate]:
    """A question for each sign that the normal samples are from the patients with the lesions."""
    view, types = people.view, Counter(people.types)
    if types["tumour"] and types["normal"] + types["other"]:
        for sentence in view.about("paired"):
            if sentence.is_direct or not view.study.about.design:
                yield _ask("paired", "The text speaks of matched samples", sentence.evidence)
    for label in view.materials.saying("normal"):
        beside = [value for value in label.values("normal") if _BESIDE.search(value)]
        if label.fact.share(beside) > _FEW and types["normal"] < view.size:
            sign = "Some normal samples were taken beside a lesion"
            yield _ask("beside", sign, *label.fact.evidence(beside))
    is_even = types["normal"] == types["tumour"] > 1
    if is_even and not any(" healthy " in fact.wording for fact in view.facts):
        yield _ask("even", "There are as many normal samples as tumours")


def all_differ(view: StudyView) -> bool:
    """Whether what two samples of one person would share is stated for all, and never shared."""
    ages, *times = map(view.column, ("age_years", "os_days", "rfs_days"))
    full = [each for each in times if all(each)]
    is_stated = all(ages) and bool(full)
    return is_stated and len({*zip(ages, *full, strict=True)}) == len(ages) >= _FEWEST_AGES


def _ask(rule: str, sign: str, *evidence: Evidence) -> Candidate:
    asked = f"{sign}, and no field identifies the patient. Which samples are of one patient?"
    return question("patient", f"patient.{rule}", asked, [*evidence])


def _too_few_stated(view: StudyView, size: int, tumours: int) -> Iterator[Candidate]:
    study, tumours = view.study, tumours or size
    for count, said in view.stated_counts:
        both = rf"\b{size}\b[^.]{{0,80}}\b(?:from|of|representing) {re.escape(said.quote)}"
        if count < size and re.search(both, study.passages[said.passage].text):
            yield _ask(
                "fewer", f"The text says that {size:,} samples are of {count:,} people", said
            )
    every = view.all_counts
    # The design counts these samples; a summary's numbers may be those of other cohorts.
    counts = {n: said for n, said in every if said.passage == "design"} or dict(every)
    is_explained = any(count in (size, tumours) for count, _ in every)
    # Other numbers in the same sentences may count samples too, as in "8 ER+ and 8 HER2+ tumours".
    beside = (s.text for s in view.sentences if any(e.quote in s.text for e in counts.values()))
    most = sum(
        int(number) for text in beside for number in re.findall(r"(?<!\S)\d{1,5}(?= )", text)
    )
    if (
        tumours / 4 <= sum(counts)
        and max(most, sum(counts)) <= _MOST * tumours
        and not is_explained
    ):
        sign = f"The text accounts for only {sum(counts):,} of the {tumours:,} samples"
        yield _ask("fewer", sign, *[*counts.values()][:2])


def twins(people: People) -> Iterator[Candidate]:
    """Samples that agree in their other clinical data share an age too often for chance."""
    view = people.view
    ages = [fact for fact in view.tagged("age") if len(fact.counts) >= _FEWEST_AGES]
    if not ages or not any(people.ages):
        return
    age = ages[0]
    facts = [
        f for f in view.facts if not f.is_text and not f.has("age", "id", "visit", "technical")
    ]
    facts = [fact for fact in facts if len(fact.counts) > 1 and fact.filled * 4 >= view.size]
    personal = [fact for fact in facts if fact.has(*_PERSONAL)]
    groups, expected = _alike(age, personal)
    if not personal or _pairs(map(len, groups)) < 2 * expected + 2 * expected**0.5 + _FEWEST_TWINS:
        return
    # Any other field in which most of them agree tells twins from strangers who are merely alike.
    agreeing = [
        fact
        for fact in facts
        if 2 * sum(len({fact.cells[row] for row in rows}) == 1 for rows in groups) > len(groups)
    ]
    groups, expected = _alike(age, agreeing)
    # Where twins are one patient's arrays on two chips, those on one chip are strangers.
    chips = view.study.cells("platform")
    across = [rows for rows in groups if len({chips[row] for row in rows}) == len(rows)]
    if groups := across if len(across) > _MOST * len(groups) else groups:
        cited = [age, *sorted(agreeing, key=lambda fact: -len(fact.counts))]
        asked = _ask_about_twins(view, groups, cited)
        is_telling = expected <= _MOST_BY_CHANCE * _pairs(map(len, groups))
        yield asked if is_telling else structs.replace(asked, options=[])


def _ask_about_twins(view: StudyView, groups: Groups, facts: list[Fact]) -> Candidate:
    samples = [[view.study.samples[row] for row in rows] for rows in groups]
    asked = (
        f"{counted(sum(map(len, groups)), 'sample')} fall into {counted(len(groups), 'group')} "
        f"with the same {listed((fact.shown for fact in facts), 4)}. Is each group one patient?"
    )
    if lacking := view.size - facts[0].filled:
        asked += f" That leaves out {counted(lacking, 'sample')} with no age to compare."
    row = groups[0][0]
    evidence = [Evidence(f.cells[row], f.field.key) for f in facts[:_MOST_CITED] if f.cells[row]]
    firsts = Listed({each: group[0] for group in samples for each in group}, "equal clinical data")
    others: Mapping = EachSample()
    if chip := _second_chip(view, groups):
        asked += f" The other samples on {chip} get no patient, as they may repeat any."
        (field,) = view.study.with_role("platform")[:1]
        others = Switch(field.key, {each: others for each in field.values if each != chip})
    option = Option("yes, each group is one patient", first_filled([firsts, others]))
    found = question("patient", "patient.twins", asked, evidence, [option])
    return structs.replace(found, groups=samples)


def _second_chip(view: StudyView, groups: Groups) -> str:
    """The later of two chips that all twins span, if both have about as many samples."""
    chips = view.study.cells("platform")
    spanned, *others = {frozenset(chips[row] for row in rows) for rows in groups}
    sizes = sorted(map(chips.count, spanned))
    is_pair = not others and len(sizes) == 2 and sizes[0] >= _MOST * sizes[1]
    return max(spanned, key=lambda chip: (len(chip), chip)) if is_pair else ""


def _alike(age: Fact, others: list[Fact]) -> tuple[Groups, float]:
    """The groups that agree in all these fields, and how many pairs would do so by chance."""
    rows = [*zip(age.cells, *(fact.cells for fact in others), strict=True)]
    chance = _pairs(age.counts.values()) / (_pairs([age.filled]) or 1)
    expected = chance * _pairs(Counter(row[1:] for row in rows if row[0]).values())
    return groups_of([row[0] and "\t".join(row) for row in rows]), expected


def _pairs(sizes: Iterable[int]) -> float:
    return sum(size * (size - 1) / 2 for size in sizes)
