"""Which samples are of one person."""

import re
from collections.abc import Iterator
from itertools import chain, compress

from msgspec import structs

from curator.model.curation.suggestion import Evidence, Option
from curator.model.mapping import EachSample, Joined, Mapping
from curator.model.text import counted, listed
from curator.suggest.building import doubts_about, first_filled, passed_over, question
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.columns.patient.names import (
    FEWEST_PATIENTS,
    MOST_SAMPLES,
    SIGNS,
    Grouping,
    groupings,
)
from curator.suggest.columns.patient.people import Groups, People, groups_of
from curator.suggest.columns.patient.repeats import (
    all_differ,
    signs_of_pairs,
    signs_of_repeats,
    twins,
)
from curator.suggest.columns.some_samples import only_for
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words

COLUMN = "patient"
_IDENTIFIED, _GROUPED, _ASKED, _ASSUMED = range(4)  # the ranks
_IMPERSONAL = ("reference", "control", "normal")
_ID_TAGS = {"patient", "donor", "id", "pair", "sample", "clinical"}
_PEOPLE = ("donor", "patient", "subject", "individual", "participant")
_REPEATED = re.compile(r"(?<=\d)[-_.]\d$")
_CODE = re.compile(r"[A-Za-z][\w-]*\d\w*")
_NUMBER_OR_LETTERS = re.compile(r"\d|^.{1,3}$")
_SURE_RULES = ("patient.ages", "patient.marked", "patient.named")
_SOME = 1 / 3  # the share of samples that must have an identifier
_MOST_ARRAYS = 6  # of one label, on average
_MOST_WORDED = 8  # more distinct words than this are names, and not classes


def candidates(view: StudyView, only: Fact | None) -> Iterator[Finding]:
    people = People(view)
    if only:
        within = next(_in_names(people, only), None) if only.is_text else None
        yield within or _identified(people, only)
    elif view.is_human and any(people.are_people):
        found = [*_from_identifiers(people)]
        own = next((each for each in found if isinstance(each, Candidate)), None)
        if not own:
            found += _from_names(people)
        elif own.mapping and not groups_of(view.cells(own.mapping, COLUMN)):
            # A field that never recurs may only be counting the samples.
            found += (each for each in _from_names(people) if each.rule in _SURE_RULES)
        elif better := _fuller_or_public(people, own):
            found = [better]
        yield from found
        if view.is_of_people and not any(isinstance(e, Candidate) and e.mapping for e in found):
            yield _assumed(people)


def _from_identifiers(people: People) -> Iterator[Finding]:
    """The field that names the patient most plainly, and why the others are not taken."""
    taken = None
    facts = people.view.tagged("patient", "pair")
    for fact in sorted(facts, key=lambda f: (f.has("pair"), f.doubt, f.has("sample"), -f.filled)):
        fault = f"{taken.shown} names the patient." if taken else _not_an_identifier(people, fact)
        if fault:
            yield passed_over(COLUMN, "patient.identifier", fact, fault)
        else:
            yield _identified(people, taken := fact)


def _fuller_or_public(people: People, own: Candidate) -> Candidate | None:
    """A reading of the names that agrees with an identifier, which has gaps or is restricted."""
    view = people.view
    fact = view.whole_field(own.evidence[0].field)
    if not (own.mapping and fact.is_from_table and (fact.field.restricted or "" in fact.cells)):
        return None
    named = (each for each in _from_names(people) if isinstance(each, Candidate))
    if not (found := next((each for each in named if each.rank == _GROUPED), None)):
        return None
    cells = view.cells(found.mapping or own.mapping, COLUMN)
    shared = [cell if known else "" for cell, known in zip(cells, fact.cells, strict=True)]
    is_better = fact.field.restricted or groups_of(cells) != groups_of(fact.cells)
    return found if is_better and groups_of(shared) == groups_of(fact.cells) else None


def _from_names(people: People) -> Iterator[Finding]:
    """The readings of the samples' names and labels, up to the first that groups them."""
    view = people.view
    described = {fact.field.key for fact in view.tagged("age") if fact.field.role != "title"}
    for fact in sorted(view.facts, key=lambda fact: fact.field.role not in ("title", "source")):
        is_name = fact.is_text or fact.has("id", "sample")
        is_data = fact.pattern or fact.has("technical", "measure") or fact.field.key in described
        if not is_data and len(fact.counts) * MOST_SAMPLES >= view.size:
            found = [*_repeated(people, fact), *(_in_names(people, fact) if is_name else ())]
            yield from found
            if any(each.rank == _GROUPED for each in found):
                return
            if is_name and not found:
                why = "No part of its values recurs in a way that shows samples of one patient."
                yield passed_over(COLUMN, "patient.names", fact, why)


def _not_an_identifier(people: People, fact: Fact) -> str:
    values, is_id = fact.counts.keys(), fact.has("id")
    # As "tonsil donor: D74", where the first word only says which donors they are.
    is_coded = fact.name_words[-1] in _PEOPLE and all(map(_CODE.search, values))
    tags = {*fact.tags} - ({"tissue"} if is_coded else set())
    if not tags <= _ID_TAGS or len(fact.unknown) > (2 if is_id or is_coded else 0):
        return "Its name says that it describes the patient, and does not identify one."
    is_matched = fact.has("pair") and not people.differ_in_occasion(groups_of(fact.cells))
    if is_matched or (fact.has("pair") and people.has_twins):
        return "Its pairs may be twins or matched people, since their samples are of one kind."
    is_worded = not is_id and not all(map(_NUMBER_OR_LETTERS.search, values))
    is_pt_stage = words(fact.name) == ("pt",) and fact.filled > MOST_SAMPLES
    is_class = (is_worded or is_pt_stage) and len(values) <= _MOST_WORDED
    is_described = " old " in fact.wording or " years " in fact.wording
    if is_class or is_described or len(values) == 1 or values <= {"0", "1", "yes", "no"}:
        return "Its values describe kinds of patient, and do not tell patients apart."
    return "Too few samples have it." if fact.filled < _SOME * people.view.size else ""


def _identified(people: People, fact: Fact) -> Candidate:
    """The reading of a field of identifiers."""
    view = people.view
    mapping = structs.replace(fact.mapping(), missing=_nobody(view, fact) + _blanks(fact))
    groups = groups_of(view.cells(mapping, COLUMN))
    within = None if groups else next(_in_names(people, fact), None)
    if within and within.rank == _GROUPED:
        return within
    plain = _plainly_spelt(fact)
    if respelt := [value for value in plain if plain[value] != value]:
        asked = f"Are values of {fact.shown} that differ only in spelling or a suffix one patient?"
        joined = structs.replace(mapping, values=plain)
        options = [Option("yes", _whole(people, joined)), Option("no", _whole(people, mapping))]
        return question(COLUMN, "patient.spellings", asked, fact.evidence(respelt), options)
    if not people.agree_in_body(groups):
        return _clashing(people, fact, mapping, groups)
    doubts = doubts_about(fact)
    if not fact.has("patient"):
        doubts.append(Doubt("A pair may be two matched people."))
    if not groups and any(sentence.is_direct for sentence in view.about("paired")):
        doubts.append(Doubt("No value recurs, though the text speaks of matched samples."))
    why = f"{fact.shown} identifies the patient."
    return _grouped(people, "patient.identifier", mapping, fact, why, doubts)


def _clashing(people: People, fact: Fact, mapping: Mapping, groups: Groups) -> Candidate:
    """Where one value has several sexes or ages, each centre or diagnosis may number its own."""
    centres = people.view.tagged("centre", without=["patient"])
    for apart in filter(None, [*centres, people.numbered_within(groups)]):
        both = Joined([apart.mapping(), mapping])
        if people.agree_in_body(groups_of(people.view.cells(both, COLUMN))):
            why = f"{fact.shown} identifies the patient within {apart.shown}."
            doubt = Doubt("The same value is taken for different people across that field.")
            return _grouped(people, "patient.within", both, fact, why, [doubt])
    asked = f"Samples with the same {fact.shown} differ in sex or age. Are they one patient?"
    return _ask(people, "patient.clash", asked, fact, mapping, groups).ranked(_IDENTIFIED)


def _in_names(people: People, fact: Fact) -> Iterator[Candidate]:
    """The best reading of a part of the samples' names."""
    found = [*groupings(people, fact)]
    if signed := [each for each in found if each.sign]:
        best = max(signed, key=lambda each: each.strength)
        if best.sign != "named" and people.keep_to_one_time(best.groups):
            asked = (
                f"Samples with alike {fact.shown} are never from different time points. "
                "Are they all the samples of one patient?"
            )
            yield _ask(people, "patient.one_time", asked, fact, best.mapping, best.groups)
            return
        if best.sign == "prefix" and (fewer := next((e for e in found if e.joins(best)), None)):
            yield _ask_about_numbers(people, fact, fewer)
            return
        why = f"A part of {fact.shown} identifies the patient. {SIGNS[best.sign]}"
        # If "K3" is a patient, "K3.control.2" is not another one.
        wider = (e for e in found if e.is_plausible and best.shared == {*e.ids} - {""})
        mapping = next(wider, best).mapping
        doubts = [] if best.sign == "named" else [Doubt("Check a few names against the groups.")]
        grouped = _grouped(people, f"patient.{best.sign}", mapping, fact, why, doubts)
        yield grouped.ranked(_GROUPED)
    elif fact.field.role not in ("title", "source") or people.is_stated(people.view.study.samples):
        return
    elif doubted := next((each for each in found if each.is_open), None):
        yield _ask_about_numbers(people, fact, doubted)
    elif rival := next((each for each in found if each.may_be_people), None):
        doubt = Doubt(f"Numbers recur in {fact.shown}, but seem to be counted apart.", grave=True)
        option = Option("the same number is the same patient", _whole(people, rival.mapping))
        assumed = _assumed(people)
        yield structs.replace(assumed, options=[option, *assumed.options]).doubted(doubt)


def _ask_about_numbers(people: People, fact: Fact, grouping: Grouping) -> Candidate:
    asked = f"Are samples with the same number in {fact.shown} of one patient?"
    return _ask(people, "patient.numbers", asked, fact, grouping.mapping, grouping.groups)


def _repeated(people: People, fact: Fact) -> Iterator[Candidate]:
    """Whole values that recur in a field that labels the material."""
    view, role = people.view, fact.field.role
    is_label = fact.has("id") or role in ("title", "source")
    if len(fact.counts) == fact.filled or len(fact.counts) * _MOST_ARRAYS < fact.filled:
        return
    if not (is_label or all(map(_CODE.fullmatch, fact.glimpse))):
        return
    groups = groups_of(fact.cells)
    if max(map(len, groups)) > MOST_SAMPLES or not people.agree(groups, years=1):
        return
    platforms = view.study.cells("platform")
    is_rerun = is_label and all(len({platforms[r] for r in rows}) == len(rows) for rows in groups)
    is_borne_out = people.ages_bear_out(groups) or people.is_stated(fact.cells)
    if role == "source" and (nobody := _nobody(view, fact)):
        asked = f"{fact.shown} is “{nobody[0]}” on several arrays. Whose samples are they?"
        yield _ask(people, "patient.nobody", asked, fact, None, groups)
    elif role == "source" or is_rerun or (is_borne_out and not people.has_twins):
        labels = (f for f in view.facts if f.has("id") or f.field.role == "source")
        batches = [each for each in labels if not each.overlaps(fact)]
        mapping = first_filled(each.mapping() for each in (fact, *batches))
        why = f"{fact.shown} labels the material, and some labels are on several samples."
        doubt = Doubt("One patient may have more than one label.")
        yield _grouped(people, "patient.label", mapping, fact, why, [doubt]).ranked(_GROUPED)
    elif fact.has("id") and _may_number_people(fact) and 2 * fact.filled > view.size:
        asked = f"Are samples with the same {fact.shown} of one patient?"
        yield _ask(people, "patient.labels", asked, fact, fact.mapping(), groups)


def _may_number_people(fact: Fact) -> bool:
    is_label = {*fact.tags} <= {*_ID_TAGS, "centre"} - {"pair"} and "of" not in words(fact.name)
    return is_label and len(fact.counts) >= FEWEST_PATIENTS


def _assumed(people: People) -> Candidate:
    """One patient for each sample, or a question if anything speaks against that."""
    view, size = people.view, sum(people.are_people)
    each = _whole(people, EachSample())
    tumours = people.types.count("tumour") or size
    is_stated, remark, quotes = _compared(view, size, tumours)
    # A text often counts arrays as patients, so its count does not explain twins away. A count
    # of the patients with tumours leaves open whose the other samples are.
    signs = signs_of_pairs(people) if is_stated else signs_of_repeats(people)
    for sign in chain(twins(people), () if _compared(view, size)[0] else signs):
        options = [*(sign.options or _likeliest(people)), Option("one patient per sample", each)]
        return structs.replace(sign, options=options, rank=_ASKED)
    single = [sentence.evidence for sentence in view.about("single")][:1]
    reason = f"No identifier is given, so each sample counts as a patient: {size:,}{remark}."
    if is_unlike := all_differ(view):
        reason += " No two have the same age and survival times."
    is_sure = (is_stated or ((single or is_unlike) and not remark)) and tumours == size
    doubts = [] if is_sure else [Doubt("Check that no patient gave several samples.")]
    return Candidate(COLUMN, "patient.each", each, reason, quotes + single, doubts, rank=_ASSUMED)


def _likeliest(people: People) -> list[Option]:
    """The grouping by a part of the titles that joins most samples, though nothing bears it out."""
    titles = (fact for fact in people.view.facts if fact.field.role == "title")
    found = [each for fact in titles for each in groupings(people, fact) if each.is_plausible]
    if not (best := max(found, key=lambda each: each.strength, default=None)):
        return []
    names = listed((f"“{best.fact.cells[row]}”" for row in best.groups[0]), 3)
    label = f"{counted(best.count, 'patient')}, of whom one has {names}"
    return [Option(label, _whole(people, best.mapping))]


def _whole(people: People, mapping: Mapping) -> Mapping:
    """The mapping for every person's sample: one that it leaves empty is its own patient."""
    view = people.view
    if not all(compress(view.cells(mapping, COLUMN), people.are_people)):
        mapping = first_filled([mapping, EachSample()])
    return only_for(view, COLUMN, mapping, people.are_people)


def _grouped(
    people: People, rule: str, mapping: Mapping, fact: Fact, why: str, doubts: list[Doubt]
) -> Candidate:
    view = people.view
    cells = view.cells(mapping, COLUMN)
    own = [*compress(cells, people.are_people)]
    # A sample with no identifier may be one more cell line, one more cell or an empty well.
    is_open = people.are_cells or "cell_line" in people.types or _blanks(fact)
    if lacking := own.count(""):
        fate = "is left empty" if is_open else "counts as a patient"
        doubts = [*doubts, Doubt(f"Each of the {counted(lacking, 'sample')} without one {fate}.")]
    count = len({*own} - {""}) + (0 if is_open else lacking)
    _, remark, quotes = _compared(view, count)
    gives = f"{counted(count, 'patient')} in {counted(len(own), 'sample')}"
    reason = f"{why} That gives {gives}{remark}."
    shared = next(iter(groups_of(cells)), [])
    evidence = fact.evidence({fact.cells[row] for row in shared} - {""}) + quotes
    whole = (
        only_for(view, COLUMN, mapping, people.are_people) if is_open else _whole(people, mapping)
    )
    return Candidate(COLUMN, rule, whole, reason, evidence, doubts)


def _ask(
    people: People, rule: str, asked: str, fact: Fact, mapping: Mapping | None, groups: Groups
) -> Candidate:
    options = [Option("yes, group them", _whole(people, mapping))] if mapping else []
    options.append(Option("one patient per sample", _whole(people, EachSample())))
    evidence = fact.evidence({fact.cells[row] for row in groups[0]})
    samples = [[people.view.study.samples[row] for row in rows] for rows in groups]
    return Candidate(
        COLUMN, rule, None, asked, evidence, options=options, rank=_ASKED, groups=samples
    )


def _compared(view: StudyView, *counts: int) -> tuple[bool, str, list[Evidence]]:
    """Whether the text states one of these counts, a remark on that, and the text's words."""
    if not view.stated_counts:
        return False, "", []
    number, said = min(view.stated_counts, key=lambda each: min(abs(each[0] - n) for n in counts))
    remark = (
        ", as the text states" if number in counts else f", though the text speaks of {number:,}"
    )
    return number in counts, remark, [said]


def _nobody(view: StudyView, fact: Fact) -> list[str]:
    """Repeated values such as "reference" or "control", which name no one person."""
    repeated = (value for value, count in fact.counts.items() if count > 1)
    return sorted(v for v in repeated if view.vocabulary["material"].exact(words(v)) in _IMPERSONAL)


def _blanks(fact: Fact) -> list[str]:
    """Values which say that a sample is of no person at all."""
    return sorted(fact.counts.keys() & {"none", "None", "blank", "Blank", "empty", "Empty"})


def _plainly_spelt(fact: Fact) -> dict[str, str]:
    """Each value with the first of its spellings: P01, p1, P-1 and P1_2 are alike."""

    def bare(value: str) -> str:
        return stem if (stem := _REPEATED.sub("", value)) in fact.counts else value

    first: dict[tuple[str, ...], str] = {}
    return {
        value: first.setdefault(tuple(word.lstrip("0") for word in words(bare(value))), value)
        for value in sorted(fact.counts)
    }


READER = Reader((COLUMN,), candidates, ("timepoint", "age_years", "sex", "os_days", "rfs_days"))
