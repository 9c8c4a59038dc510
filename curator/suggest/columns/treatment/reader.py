"""Each patient's drugs, from the fields and the prose together."""

from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from curator.model.columns import NO_DRUG, UNSPECIFIED, is_named_drug, join_drugs
from curator.model.curation.suggestion import Option
from curator.model.mapping import Constant, DrugUnion, FirstFilled, Listed, Mapping
from curator.model.text import counted, listed
from curator.suggest.building import ENOUGH, first_filled, passed_over, question, tabled
from curator.suggest.candidate import Candidate, Doubt, Finding, PassedOver, Reader
from curator.suggest.columns.treatment import therapy
from curator.suggest.columns.treatment.codes import StudyDrugs
from curator.suggest.columns.treatment.dish import is_only_for_cells
from curator.suggest.columns.treatment.fields import (
    COLUMN,
    IN_A_DISH,
    MOST_ARMS,
    MOSTLY_NAMED,
    Rank,
    Treatment,
    named_in,
    read_field,
    says_yes,
    unknown_in,
)
from curator.suggest.columns.treatment.prose import (
    Statement,
    drugs_of_arms,
    from_text,
    one_regimen,
    statements,
)
from curator.suggest.columns.treatment.recipients import for_patients, may_be_treated
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words

_FILLED = "drugs.field_and_text"
_MOST_SAMPLES_EACH = 8  # for a field to be taken for the patient, and not for a group
_MOST = 0.9  # of the samples, for a yes or no to add nothing to a field that names the drugs
_MOSTLY = 0.7  # of the treated samples, for two fields to tell of the same treatment
_FEW_CLASHES = 0.02  # of the samples
_COMMON_CODE = 0.2  # of the samples, for an ambiguous code to hold up the whole field


def _candidates(view: StudyView, only: Fact | None) -> Iterator[Finding | None]:
    study = StudyDrugs(view)
    if only:
        found = read_field(study, only, picked=True)
        yield _united(view, [found]) if isinstance(found, Treatment) else found
        yield therapy.setting_of(view, only)
        return
    if not may_be_treated(view):
        reason = "The samples do not seem to come from treated people."
        yield from (
            passed_over(COLUMN, "drugs.no_patients", f, reason) for f in view.tagged("therapy")
        )
        return
    said = statements(study)
    read = [_or_by_text(study, fact, read_field(study, fact), said) for fact in view.facts]
    yield from (found for found in read if not isinstance(found, Treatment))
    treatments = [found for found in read if isinstance(found, Treatment)]
    late = therapy.after_the_endpoint(view, treatments)
    fields = _of_main_course(view, [t for t in treatments if t not in late], said)
    for treatment in treatments:
        if all(treatment.fact is not taken.fact for taken in fields):
            reason = "It tells of another course of treatment, or less than another field does."
            yield passed_over(COLUMN, "drugs.other_course", treatment.fact, reason)
    dishes = [f.key for f in read if isinstance(f, PassedOver) and f.rule == IN_A_DISH]
    on_cells = " ; ".join(value for key in dishes for value in view.whole_field(key).glimpse)
    is_of_cells = any(
        each.drugs.intersection(mention.drugs)
        for mention in study.names.mentions(on_cells)
        for each in said
    )
    stated = None if dishes and (is_of_cells or not view.is_of_patients) else from_text(study, said)
    if fields:
        found = _with_text(view, fields, said, stated)
        yield for_patients(view, _by_patient(view, found), of_text=found.rule == _FILLED)
    elif stated and stated.mapping:
        yield for_patients(view, stated.ranked(Rank.TEXT), of_text=True)
    else:
        yield _from_a_name(view)
        yield stated and stated.ranked(Rank.TEXT_QUESTION)
    if view.size:
        yield from therapy.candidates(view, fields, late, [each.sentence for each in said])


READER = Reader(
    (COLUMN, "regimen", "setting", "other_therapy"), _candidates, needs=("timepoint", "response")
)


def _or_by_text(
    study: StudyDrugs, fact: Fact, found: Treatment | Finding | None, said: list[Statement]
) -> Treatment | Finding | None:
    """A field that only labels the arms is read by what the text gives to each of them."""
    is_label = isinstance(found, Candidate) or (not found and fact.tags == ("group",))
    if is_label and (table := drugs_of_arms(study, fact, said)):
        return Treatment(fact, table, doubts=(Doubt("The text says what each arm was given."),))
    return found


def _of_main_course(
    view: StudyView, read: list[Treatment], said: list[Statement]
) -> list[Treatment]:
    """The fields about the treatment that the study is of, the most trusted first."""
    main = [t for t in read if not t.fact.has("secondary", "relapse", "progression")]
    read = main or [t for t in read if not says_yes(view, t.fact)]
    is_narrow = all(t.is_flag and t.fact.has("neoadjuvant", "narrow") for t in read)
    is_based = len(read) == 1 and read[0].fact.has("based") and says_yes(view, read[0].fact)
    if is_based or (is_narrow and not said):
        # A "no" to one kind of therapy says nothing of the rest.
        read = [t.changed({v: "" for v in t.table if t.table[v] == NO_DRUG}) for t in read]
    regimen = one_regimen(view.vocabulary.drugs, said)
    read = [_with_baseline(view, t, said) for t in read if t.drugs or t.unsure]
    named = [treatment for treatment in read if not treatment.fact.is_text]
    read = named if any(t.named_share for t in named) else read
    if regimen and len(read) == 1 and UNSPECIFIED in read[0].table.values() and read[0].is_flag:
        table = {v: regimen.value for v, drugs in read[0].table.items() if drugs == UNSPECIFIED}
        return [read[0].changed(table, "It says who was treated, and the text says with what.")]
    return sorted(read, key=_distrust)


def _distrust(treatment: Treatment) -> tuple[bool, ...]:
    fact = treatment.fact
    return (
        treatment.is_flag,
        treatment.named_share < MOSTLY_NAMED and not treatment.unsure,
        fact.is_text,
        not fact.has("arm"),
        fact.has("comment") or len(fact.counts) > MOST_ARMS,
        fact.filled * 2 < len(fact.cells),
        fact.has("hormone"),
        not fact.has("therapy"),
        bool(fact.doubt),
    )


def _with_baseline(view: StudyView, treatment: Treatment, said: list[Statement]) -> Treatment:
    """A sample from before treatment is "untreated", but its patient is not."""
    table, kinds = treatment.table, treatment.kinds
    untreated = {v for v in table if table[v] == NO_DRUG and kinds.get(v) != "placebo"}
    is_first = [when == "pre" for when in view.column("timepoint")]
    has_arms = "placebo" in kinds.values() or any(each.may_differ for each in said)
    # An untreated group is an arm, unless the design itself speaks of repeated samples.
    is_group = treatment.fact.has("group", "arm")
    is_serial = any(each.is_direct or not is_group for each in view.about("serial"))
    is_paired = not has_arms and "untreated" in treatment.fact.wording and is_serial
    rows = zip(is_first, treatment.fact.cells, view.column("sample_type"), strict=True)
    if not is_paired and any(
        first != (cell in untreated) for first, cell, kind in rows if kind != "cell_line"
    ):
        untreated = set()
    if not (is_serial or {"on", "post"}.intersection(view.column("timepoint"))):
        untreated = {value for value in untreated if "naive" not in words(value)}  # another group
    untreated |= {value for value in table if kinds.get(value) == "before"}
    others = (v for v in treatment.fact.counts if v not in untreated and kinds.get(v) != "control")
    later = {table.get(value) for value in others} - {""}
    if not untreated or not later:
        return treatment
    drugs = (later.pop() or "") if len(later) == 1 else ""
    doubt = "Samples from before treatment have the drugs that their patients got afterwards."
    return treatment.changed(dict.fromkeys(untreated, drugs), doubt)


def _by_patient(view: StudyView, found: Candidate) -> Candidate:
    """Give a sample from before treatment the drugs of its patient's other samples."""
    cells = view.cells(found.mapping, COLUMN) if found.mapping else []
    for fact in (
        view.tagged("patient", without=("age", "sex", "status")) if NO_DRUG in cells else ()
    ):
        rows = [(who, drugs) for who, drugs in zip(fact.cells, cells, strict=True) if who and drugs]
        untreated = {who for who, drugs in rows if drugs == NO_DRUG}
        is_person = len(fact.counts) * _MOST_SAMPLES_EACH >= view.size
        both = {(who, drugs) for who, drugs in rows if who in untreated and drugs != NO_DRUG}
        if is_person and both and found.mapping:
            why = "Some patients have samples with and without the drugs."
            is_crossover = any(" placebo " in each.wording for each in view.tagged("therapy"))
            if len({*cells} - {"", NO_DRUG}) == 1 and not is_crossover:
                given = first_filled([fact.mapping(dict(both)), found.mapping])
                found = structs.replace(found, mapping=given)
                why += " All their samples are given the drugs."
            found = found.doubted(Doubt(why))
    if not found.mapping or all(cells) or "timepoint" not in view.decided:
        return found
    for fact in view.tagged("patient"):
        pairs = {
            (who, drugs) for who, drugs in zip(fact.cells, cells, strict=True) if who and drugs
        }
        gaps = {who for who, drugs in zip(fact.cells, cells, strict=True) if not drugs}
        table = {who: drugs for who, drugs in pairs if who in gaps}
        is_person = len(fact.counts) * _MOST_SAMPLES_EACH >= view.size
        if table and is_person and not found.unread and len(dict(pairs)) == len(pairs):
            filled = first_filled([found.mapping, fact.mapping(table)])
            doubt = Doubt(f"Its gaps are filled from other samples with the same {fact.shown}.")
            return structs.replace(found, mapping=filled).doubted(doubt)
    return found


def _with_text(
    view: StudyView, fields: list[Treatment], said: list[Statement], stated: Candidate | None
) -> Candidate:
    """The treatment is a patient's arm, and what the text says that all patients got."""
    names, main, found = view.vocabulary.drugs, fields[0], _united(view, fields)
    if everyone := next((each for each in said if each.of_everyone), None):
        text = Constant(join_drugs(everyone.of_everyone), everyone.sentence.text)
        evidence = [*found.evidence, everyone.sentence.evidence]
    elif stated and isinstance(stated.mapping, Constant):
        text, evidence = stated.mapping, found.evidence + stated.evidence
    else:
        titled = {drug for each in said if each.sentence.passage == "title" for drug in each.drugs}
        more = _not_in(view, fields, titled - {UNSPECIFIED, NO_DRUG})
        doubt = Doubt(f"The title also gives {join_drugs(more)}, but does not say to whom.")
        return found.doubted(doubt) if more and found.mapping else found
    in_fields = {drug for field in fields for drug in field.drugs}
    in_text = {*text.value.split("+")} - {UNSPECIFIED, NO_DRUG}
    shared = _not_in(view, fields, in_text)
    if not found.mapping or not in_text:
        return found
    both: Mapping = found.mapping
    if shared:
        both = DrugUnion([found.mapping, Constant(join_drugs(shared), text.quote)])
    alone = Option("follow the fields alone", found.mapping)
    if shared and not everyone and (NO_DRUG in in_fields or shared == in_text):
        options = [alone, Option("follow the text alone", text), Option("take both", both)]
        asked = f"{main.fact.shown} and the text name different drugs. Which were given?"
        return question(COLUMN, "drugs.field_against_text", asked, evidence, options)
    is_one_arm = all(any(names.covers([a], b) for b in in_text) for a in in_fields)
    is_one_arm &= all(len(cell) in (0, len(in_text - shared)) for cell in main.cells)
    if is_one_arm and not all(main.cells) and not found.unread and not main.kinds:
        found = structs.replace(found, mapping=FirstFilled([both, text]), options=[alone])
        found = found.doubted(Doubt("The text fills its gaps."))
        return structs.replace(found, rule=_FILLED, evidence=evidence)
    if not shared:
        return found
    found = structs.replace(
        found, rule="drugs.arm_and_text", mapping=both, evidence=evidence, options=[alone]
    )
    return found.doubted(Doubt(f"The text adds {join_drugs(shared)} for every patient."))


def _not_in(view: StudyView, fields: list[Treatment], drugs: set[str]) -> set[str]:
    """The drugs that no field names, by itself or by its class."""
    named = {drug for field in fields for drug in field.drugs}
    return {drug for drug in drugs if not view.vocabulary.drugs.may_cover(named, drug)}


def _united(view: StudyView, fields: list[Treatment]) -> Candidate:
    """Some fields add drugs to the first, and some only say the same again."""
    main, *others = fields
    if main.fact.share(main.unsure) >= _COMMON_CODE:
        return _ask_code(main)
    parts = [main]
    repeats: list[Treatment] = []
    differing = []
    for other in others:
        first = next((part for part in parts if _restates(view, other, part)), None)
        (repeats if first else parts).append(other)
        if first and _clashing(view, first, other):
            if asked := _ask_clash(view, first, other):
                return asked
            differing.append(Doubt(f"{other.fact.shown} differs for some samples."))
    found, *added = (_of_field(view, part) for part in parts)
    found = found.doubted(*differing)
    if added:
        found = structs.replace(
            found,
            rule="drugs.fields",
            mapping=_union(parts),
            reason=f"{listed(part.fact.shown for part in parts)} together give the drugs.",
            evidence=[evidence for each in [found, *added] for evidence in each.evidence[:2]],
            unread=[value for each in [found, *added] for value in each.unread],
        ).doubted(
            *(doubt for each in added for doubt in each.doubts),
            Doubt("Check that they are all of one course of treatment."),
        )
    # "Chemotherapy: no" settles the samples whose regimen is blank.
    for flag in (each for each in repeats if each.is_flag):
        has_more = any(own and not named for named, own in zip(main.cells, flag.cells, strict=True))
        rows = (row for part in parts[1:] for row in zip(part.cells, flag.cells, strict=True))
        is_narrow = any(own == {NO_DRUG} and named - own for named, own in rows)
        if has_more and found.mapping and not is_narrow:
            return structs.replace(found, mapping=first_filled([found.mapping, flag.mapping]))
    if added and found.mapping and not any(view.cells(found.mapping, COLUMN)):
        which = "Several fields give drugs, and every sample lacks one of them. Which should count?"
        options = [Option(f"follow {part.fact.shown}", part.mapping) for part in parts[:3]]
        return question(COLUMN, "drugs.gaps", which, found.evidence[:3], options)
    return found


def _of_field(view: StudyView, field: Treatment) -> Candidate:
    fact = field.fact
    unknown = unknown_in(fact, named_in(view, fact))
    found = tabled(COLUMN, "drugs.field", fact, field.table, "gives the treatment", unknown)
    if field.is_flag:
        found = found.doubted(Doubt("It does not name the drugs."))
    elif not fact.has("therapy"):
        found = found.doubted(Doubt("Its name does not say that it is a treatment."))
    if fact.is_text and len({*field.cells}) == 1:
        quote = found.evidence[0].quote
        found = structs.replace(found, mapping=Constant(field.table[quote], quote))
    return found.doubted(*field.doubts)


def _union(parts: list[Treatment]) -> Mapping:
    first = max((part.fact for part in parts), key=lambda fact: fact.filled)
    if not any(first.overlaps(part.fact) for part in parts if part.fact is not first):
        return FirstFilled([part.mapping for part in parts])
    return DrugUnion([_or_none(part) if _is_extra(part, first) else part.mapping for part in parts])


def _is_extra(part: Treatment, first: Fact) -> bool:
    """A field such as "second agent" is filled only for those who had one."""
    return NO_DRUG not in part.drugs and part.fact.filled < first.filled


def _or_none(part: Treatment) -> Mapping:
    """A blank adds no drug, but a value that is not understood still does."""
    unread = dict.fromkeys(part.fact.counts.keys() - part.table.keys(), UNSPECIFIED)
    return FirstFilled([part.changed(unread).mapping, Constant(NO_DRUG)])


def _restates(view: StudyView, other: Treatment, main: Treatment) -> bool:
    rows = [(a, b) for a, b in zip(main.cells, other.cells, strict=True) if a and b]
    treated = [(a, b) for a, b in rows if b != {NO_DRUG}]
    if other.is_flag:
        # "Chemotherapy: yes" adds nothing if the named drugs tell who had it.
        usual = {a: count for (a, _), count in reversed(Counter(rows).most_common())}
        is_named = sum(a != {NO_DRUG} for a, _ in treated) >= _MOST * len(treated)
        is_generic = other.fact.tags == ("therapy",)
        return is_named and (is_generic or sum(usual.values()) >= _MOST * len(rows))
    if main.fact.has("arm") and rows and other.drugs <= main.drugs:
        return True  # what was received, of the drugs that were assigned
    covers = view.vocabulary.drugs.covers
    if named_in(view, other.fact) and not all(
        covers(main.drugs, d) for d in other.drugs - {NO_DRUG}
    ):
        return False  # a yes or no for another drug
    shared = sum(any(covers(a, drug) for drug in b) for a, b in treated)
    return bool(rows) and shared >= _MOSTLY * len(treated)


def _clashing(view: StudyView, main: Treatment, other: Treatment) -> list[int]:
    """The rows in which each field names a drug that the other lacks."""
    rows = enumerate(zip(main.cells, other.cells, strict=True))
    return [
        row
        for row, (a, b) in rows
        if any(map(is_named_drug, a - b)) and any(map(is_named_drug, b - a))
    ]


def _ask_clash(view: StudyView, main: Treatment, other: Treatment) -> Candidate | None:
    """An assigned arm outranks a crossing over to another arm, but not drugs of no arm at all."""
    clashing = _clashing(view, main, other)
    is_crossover = main.fact.has("arm") and other.drugs <= main.drugs
    if is_crossover or len(clashing) < max(2, _FEW_CLASHES * view.size):
        return None
    samples = view.study.samples
    options = [Option(f"follow {each.fact.shown}", each.mapping) for each in (main, other)]
    if not (main.fact.is_from_table or other.fact.is_from_table):  # which may be restricted
        agreed = {s: join_drugs(d) for s, d in zip(samples, main.cells, strict=True) if d}
        for row in clashing:
            del agreed[samples[row]]
        options.append(Option("leave those samples out", Listed(agreed, "where both fields agree")))
    asked = (
        f"{main.fact.shown} and {other.fact.shown} name different drugs for "
        f"{counted(len(clashing), 'sample')}. Which one is right?"
    )
    evidence = [each.fact.evidence([each.fact.cells[clashing[0]]])[0] for each in (main, other)]
    found = question(COLUMN, "drugs.clash", asked, evidence, options)
    return structs.replace(found, groups=[[samples[row] for row in clashing]])


def _ask_code(field: Treatment) -> Candidate:
    """The question about a common code that has several meanings, such as TC."""
    fact = field.fact
    code = field.unsure[max(field.unsure, key=fact.counts.__getitem__)]
    values = [value for value in field.unsure if fact.said(value) == code.text]
    options = [
        Option(f"{code.text} is {drugs}", field.changed(dict.fromkeys(values, drugs)).mapping)
        for drugs in map(join_drugs, code.alternatives if values else ())
    ]
    asked = f"Which drugs does {code.text} stand for in {fact.shown}?"
    return question(COLUMN, "drugs.code", asked, fact.evidence(field.unsure), options)


def _from_a_name(view: StudyView) -> Candidate | None:
    """A field such as "FOLFOX: responder" is named after what its patients got."""
    meanings = view.vocabulary["response"].meanings
    named = {
        fact: drugs
        for fact in view.facts
        if not fact.has(
            "predicted", "prior", "later", "measure", "unlike", "sensitive", "resistant"
        )
        if fact.unknown or fact.has("therapy", "response")
        if (drugs := join_drugs(d for mention in named_in(view, fact) for d in mention.drugs))
        if fact.has("response") or fact.share([v for v in fact.counts if meanings(v)]) >= ENOUGH
    }
    if len({*named.values()}) != 1 or is_only_for_cells(view, min(named.values())):
        return None
    kinds = view.vocabulary["treatment"].meanings
    mapping = first_filled(
        fact.mapping(
            {v: "" if {"healthy", "control"} & {*kinds(v)} else drugs for v in fact.counts}
        )
        for fact, drugs in named.items()
    )
    fact = next(iter(named))
    reason = f"{fact.shown} is the response to these drugs."
    doubt = Doubt("The patients may have had others too.")
    return Candidate(
        COLUMN, "drugs.name", mapping, reason, fact.evidence(), [doubt], rank=Rank.FIELD_NAME
    )
