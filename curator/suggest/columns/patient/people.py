"""What the other fields say about whether some samples can be of one person."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from curator.suggest.view.facts import Fact
from curator.suggest.view.prose import Sentence
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words

Groups = list[list[int]]  # the rows of each value that several samples have
_MATERIALS = ("tumour", "normal", "benign", "blood", "immune", "model", "lining")
_OF_EXPERIMENTS = frozenset(("cell", "cells", "rep", "replicate", "clone", "mixture"))
_FOLLOWED_YEARS = 6  # by how much the ages of one patient's samples may differ
_ADULT = 18  # younger ages may be the stages of an experiment
_MOST_CLASHES = 0.2  # the share of groups in which a typing error is likelier than two people
_FEWEST_PAIRS, _FEWEST_AGES, _FEWEST_CELLS, _MOST_CLASSES, _MOST = 3, 8, 48, 12, 0.8


def groups_of(cells: Sequence[str]) -> Groups:
    if len({*cells}) == len(cells):
        return []
    rows = defaultdict(list)
    for row, cell in enumerate(cells):
        if cell:
            rows[cell].append(row)
    return [group for group in rows.values() if len(group) > 1]


class People:
    def __init__(self, view: StudyView) -> None:
        self.view = view
        self.types = view.column("sample_type")
        self.ages = view.column("age_years")
        self._sexes = view.column("sex")
        self._kinds: dict[str, str] = {}

    @cached_property
    def are_people(self) -> list[bool]:
        """For each sample, whether it has a patient. Cell lines and references have none."""
        found = [kind != "cell_line" for kind in self.types]
        for label in self.view.materials.saying("reference"):
            kinds = map(label.kinds.get, label.fact.cells)
            found = [each and kind != "reference" for each, kind in zip(found, kinds, strict=True)]
        return found

    @cached_property
    def are_paired(self) -> bool:
        """Whether the text says that samples were matched or repeated."""
        return any(self.view.about("paired")) or any(self.view.about("serial"))

    @cached_property
    def are_cells(self) -> Sentence | None:
        """The words that show each sample to be one cell, as a large study of single cells has."""
        said = (sentence for sentence in self.view.about("cells") if sentence.is_direct)
        return next(said, None) if self.view.size >= _FEWEST_CELLS else None

    @cached_property
    def is_experiment(self) -> bool:
        """Whether the fields name cells, replicates or conditions, and say nothing of people."""
        view = self.view
        if view.is_clinical or any(each.is_direct for each in view.about("people")):
            return False
        said = {word for f in view.facts for word in f"{f.name.lower()} {f.wording}".split()}
        return view.has_conditions or not _OF_EXPERIMENTS.isdisjoint(said)

    @cached_property
    def has_twins(self) -> bool:
        """Whether the study is of twins, who share an age and often a number."""
        texts = [self.view.study.about.title, *(f.name + f.glimpse[0] for f in self.view.facts)]
        return "twin" in " ".join(texts).lower()

    @cached_property
    def are_counted_twice(self) -> bool:
        """Whether the text has two groups of one size, as "12 patients and 12 controls"."""
        return not self.are_paired and any(
            said.quote in sentence.text and words(sentence.text).count(str(count)) > 1
            for count, said in self.view.stated_counts
            for sentence in self.view.sentences
        )

    def is_stated(self, cells: Sequence[str]) -> bool:
        """Whether the text gives this number of patients, and no other."""
        return {count for count, _ in self.view.stated_counts} == {len({*cells} - {""})}

    def agree(self, groups: Groups, years: float = _FOLLOWED_YEARS) -> bool:
        """Whether each group has one sex, one diagnosis, one fate and about one age."""
        is_alike = self.agree_in_body(groups, years) and not self._dividing(groups)
        return is_alike and not self._differ_in_survival(groups)

    def _differ_in_survival(self, groups: Groups) -> bool:
        """Whether no group has one survival time, though nothing else tells its samples apart."""
        days = self.view.column("os_days")
        is_split = len(groups) > 1 and all(_vary(days, rows) for rows in groups)
        return is_split and not self.differ_in_occasion(groups)

    def agree_in_body(self, groups: Groups, years: float = _FOLLOWED_YEARS) -> bool:
        clashes = 0
        for rows in groups:
            ages = [float(self.ages[row]) for row in rows if self.ages[row]] or [0]
            clashes += _vary(self._sexes, rows) or max(ages) - min(ages) > years
        return clashes <= _MOST_CLASHES * len(groups)

    def numbered_within(self, groups: Groups) -> Fact | None:
        """The field within which numbers start again. Never an outcome, which labels would tell."""
        fact = self._dividing(groups)
        return None if fact and fact.has("response", "death") else fact

    def _dividing(self, groups: Groups) -> Fact | None:
        """A field that divides people, such as the diagnosis, if it cuts across these groups."""
        limit = _MOST_CLASHES * len(groups)
        for fact, cells in self._classes.items():
            if sum(_vary(cells, rows) for rows in groups) > limit:
                return fact
        return None

    def ages_bear_out(self, groups: Groups) -> bool:
        stated = [
            each for rows in groups if len(each := [a for r in rows if (a := self.ages[r])]) > 1
        ]
        equal = sum(len({*each}) == 1 for each in stated)
        # A few donors who each gave many samples have few ages, but each has their own.
        own = {each[0] for each in stated if len(each) > _FEWEST_PAIRS and float(each[0]) >= _ADULT}
        is_varied = len({*self.ages}) > _FEWEST_AGES or len(own) >= max(4, _MOST * len(groups))
        return is_varied and equal >= max(_FEWEST_PAIRS, _MOST * len(stated))

    def differ_in_occasion(self, groups: Groups, *, only_time: bool = False) -> bool:
        """Whether the samples of most groups each have their own material or time point."""
        timed = self.view.tagged("visit", "time", "days", "weeks", without=("age", "unlike"))
        facts = timed if only_time else [*timed, *filter(self._is_occasion, self.view.facts)]
        columns = [fact.cells for fact in facts if 1 < len(fact.counts) <= _MOST_CLASSES]
        columns += [self.view.column("timepoint"), *([] if only_time else [self.types])]
        occasions = [*zip(*columns, strict=True)]
        distinct = [rows for rows in groups if len({occasions[row] for row in rows}) == len(rows)]
        is_most = sum(map(len, distinct)) >= _MOST * sum(map(len, groups))
        return is_most and len(distinct) >= _FEWEST_PAIRS

    def keep_to_one_time(self, groups: Groups) -> bool:
        """Whether samples were taken before and after treatment, but no group has both."""
        times = self.view.column("timepoint")
        return len({*times} - {""}) > 1 and not any(_vary(times, rows) for rows in groups)

    def kind_of(self, word: str) -> str:
        """What a word in a name tells apart: "material", "timepoint" or "repeat", if known."""
        if word not in self._kinds:
            vocabulary = self.view.vocabulary
            is_material = vocabulary["material"].exact((word,)) in _MATERIALS or (
                vocabulary["tissue"].exact((word,)) or vocabulary.cancers.find(word.upper())
            )
            own = vocabulary["repeat"].exact((word,))
            is_timed = vocabulary["timepoint"].exact((word,))
            kind = own or ("material" if is_material else "timepoint" if is_timed else "")
            self._kinds[word] = "" if kind in ("group", "person") else kind
        return self._kinds[word]

    def _is_occasion(self, fact: Fact) -> bool:
        """Whether a field tells one person's samples apart, by tissue, time or replicate."""
        if not 1 < len(fact.counts) <= _MOST_CLASSES or fact in self._classes:
            return False
        said = {self.kind_of(word) for word in f"{fact.name.lower()} {fact.wording}".split()}
        return fact.has("tissue", "sample", "therapy") or bool(said & {"repeat", "timepoint"})

    @cached_property
    def _classes(self) -> dict[Fact, list[str]]:
        """The fields that put each person in one of a few classes, with each sample's class."""
        outcomes = self.view.tagged("response", "death", without=("visit", "time"))
        found = {fact: fact.cells for fact in outcomes}
        for fact, kinds, _ in self.view.materials.labels:
            # Other normal tissue may lie beside a patient's lesion.
            healthy = {v for v in kinds if kinds[v] == "control" or "healthy" in words(v)}
            if "disease" in kinds.values() and " lesion" not in fact.wording:
                healthy |= {v for v in kinds if kinds[v] == "normal" and "adjacent" not in words(v)}
            if healthy:
                found[fact] = [cell and str(cell in healthy) for cell in fact.cells]
        return {fact: cells for fact, cells in found.items() if len(fact.counts) <= _MOST_CLASSES}


def _vary(cells: Sequence[str], rows: list[int]) -> bool:
    return len({cells[row] for row in rows} - {""}) > 1
