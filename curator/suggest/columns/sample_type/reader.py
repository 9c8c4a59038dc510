"""What each sample is: a patient's tumour, normal tissue, a cell line or something else.

The samples' own fields come first. Each reading of the study as a whole, such as "these are
cultures", is a candidate for the samples that the fields leave open.
"""

import re
from collections.abc import Iterator
from itertools import islice, product

from msgspec import structs

from curator.model.curation.suggestion import Evidence, Option
from curator.model.mapping import Constant, FromField, Mapping, part_of
from curator.model.text import listed
from curator.suggest.building import by_keywords, first_filled, passed_over, question, tabled
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.columns.patient.names import BARCODE
from curator.suggest.columns.sample_type.materials import KINDS, LETTERS, NAME, OF_MATERIAL, Label
from curator.suggest.columns.sample_type.whole_study import (
    SHORT_TABLE,
    Default,
    defaults,
    has_code_for_healthy,
    names_cancer,
    other_materials,
    strange_values,
    unexplained_codes,
)
from curator.suggest.columns.some_samples import only_for
from curator.suggest.decide import overlaid
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words

COLUMN = "sample_type"
_TYPES = {
    **dict.fromkeys(KINDS, "other"),
    **dict.fromkeys(("cell_line", "dish"), "cell_line"),
    **dict.fromkeys(("normal", "control", "lining"), "normal"),
    "tumour": "tumour",
}
_LETTER_IN_NAME = r"\d[-_. ]?(n?t|na?|ca)\d?$|^(n?t|n)[-_. ]?\d+$|[-_](n?t|n)[-_]\d+$"
_DIGIT_IN_BARCODE = rf"\b{BARCODE}-([012])\d"
_MOST_NAMES = 0.8  # the share of names that must have such a code
_OF_ANY_KIND = r"(?:sample|tissue|specimen|array|patient|subject|case|individual|biops|librar|RNA)"
_OF_PATIENTS = ("therapy", "radiation", "relapse", "metastasis", "event")
_OF_TUMOURS = ("grade", "stage", "tnm", "figo", "relapse", "response", "os", "survival", "er")


def candidates(view: StudyView, only: Fact | None) -> Iterator[Finding]:
    if only:
        kinds = view.materials.read(only).kinds
        if table := {value: _TYPES[kind] for value, kind in kinds.items() if kind in _TYPES}:
            yield tabled(COLUMN, "sample_type.picked", only, table, "says what each sample is")
    elif view.size and not view.is_human:
        kind = "cell_line" if view.materials.saying("cell_line") else "other"
        fields = view.study.with_role("organism")
        evidence = [Evidence(value, f.key) for f in fields for value in f.values if value][:2]
        reason = "They are not human."
        yield Candidate(COLUMN, "sample_type.animal", Constant(kind), reason, evidence)
    elif view.size and (lines := view.materials.all_lines):
        evidence, reason = lines.evidence(), f"{lines.shown} names a cell line for every sample."
        mapping: Mapping = Constant("cell_line", evidence[0].quote)
        for fact, grafts in islice(view.materials.xenografts(), 1):
            mapping = first_filled([fact.mapping(dict.fromkeys(grafts, "other")), mapping])
            evidence += fact.evidence(grafts)[:1]
            reason += f" Those that {fact.shown} calls xenografts were grown in animals."
        yield Candidate(COLUMN, "sample_type.lines", mapping, reason, evidence)
    elif view.size:
        readings = [_with_fields(view, default) for default in defaults(view)]
        yield from _controls_in_doubt(view, readings[0])
        yield from _unless_some_are_normal(view, readings[0])
        yield from readings[1:]
        telling = [label.fact for label in view.materials.labels]
        for fact in view.tagged("tissue", "disease", "diagnosis"):
            if fact not in telling:
                why = "Its values do not say whether a sample is a tumour, normal or cultured."
                yield passed_over(COLUMN, "sample_type.fields", fact, why)


def _claims(view: StudyView, default: Default) -> Iterator[tuple[Label, FromField]]:
    """What the fields say, the strongest first. The material outweighs the donor's disease."""
    labels = view.materials.labels
    sorting = [each for each in labels if each.rank == OF_MATERIAL and each.varies]
    deciding = [e for e in sorting if e.says("tumour", "disease") and e.says("normal", "lining")]
    controlled = [each for each in labels if each.says("control") and _has_healthy(view, each)]
    order = (
        (labels, ("cell_line",)),
        (labels, ("model", "reference")),
        (labels, ("dish",)),
        ([each for each in labels if each.fact.name and not each.varies], ("normal",)),
        (deciding, ("normal", "lining")),
        ([e for e in labels if deciding and e.rank == OF_MATERIAL], ("benign", "immune")),
        (deciding, ("tumour", "disease")),
        (labels, ("normal", "lining")),
        (controlled, ("control",)),
        (labels, ("benign", "blood", "immune")),
        (sorting, ("disease",)),
    )
    for among, kinds in order:
        yield from _layers(among, [kind for kind in kinds if kind not in default.overrules])
    if "tumour" not in default.overrules:
        if names_cancer(view) and not view.materials.saying("normal"):
            yield from _lettered_names(view)
        yield from _layers(labels, ["tumour"] if names_cancer(view) else [])
        yield from _layers(labels, [] if default.type == "tumour" else ["disease"])


def _layers(labels: list[Label], kinds: list[str]) -> Iterator[tuple[Label, FromField]]:
    for label in labels:
        if label.says(*kinds):
            table = {value: _TYPES[label.kinds[value]] for value in label.values(*kinds)}
            keywords = [[*label.keywords.get(kind, ())] for kind in kinds]
            yield label, by_keywords(label.fact, table, keywords)


def _lettered_names(view: StudyView) -> Iterator[tuple[Label, FromField]]:
    """Names such as 12T and 12N, and the sample types in NCI's barcodes."""
    names = [f for f in view.facts if f.is_text and f.field.role != "description"]
    kinds = LETTERS | {"0": "tumour", "1": "normal", "2": "other"}
    for fact, pattern in product(names, (_LETTER_IN_NAME, _DIGIT_IN_BARCODE)):
        if any(part_of(value, pattern) for value in fact.glimpse):
            codes = {value: code for value in fact.counts if (code := part_of(value, pattern))}
            table = {code: kinds[code.lower()] for code in sorted({*codes.values()})}
            if fact.share(codes) >= _MOST_NAMES and len({*table.values()}) > 1:
                yield Label(fact, {}, {}), FromField(fact.field.key, pattern, table)


def _with_fields(view: StudyView, default: Default) -> Candidate:
    told = [""] * view.size
    used: list[tuple[Label, FromField]] = []
    for label, layer in _claims(view, default):
        if (filled := overlaid(told, view.cells(layer, COLUMN))) != told:
            told = filled
            used.append((label, layer))
        if all(told):
            break
    labels = [label for label, _ in used]
    if not used or ({*told} == {default.type, ""}):
        return _whole_study(
            default, [each for label in labels for each in label.fact.evidence()[:1]]
        )
    facts = list(dict.fromkeys(label.fact for label in labels))
    evidence = [each for fact in facts for each in fact.evidence()][:4]
    reason = f"It is read from the words in {listed(fact.shown for fact in facts)}."
    doubts, unread = _doubts(view, labels, told), []
    mapping = _plainest(view, used, told)
    if not all(told) and default.type:
        mapping = first_filled([mapping, Constant(default.type)])
        doubts.append(Doubt(f"The other samples are taken to be {default.type}. {default.reason}"))
    elif not all(told):
        unread = [value for each in view.materials.labels for value in strange_values(each)]
        shown = listed(f"“{value}”" for value in unread) or "the other samples"
        doubts.append(Doubt(f"Which type should {shown} have? It is left empty until you say."))
    doubts += [doubt for doubt in default.doubts if doubt.grave and default.rule == "tumours"]
    rule = "fields" if all(told) else f"fields_and_{default.rule}"
    return Candidate(
        COLUMN, f"sample_type.{rule}", mapping, reason, evidence, doubts, unread=unread
    )


def _whole_study(default: Default, evidence: list[Evidence]) -> Candidate:
    rule, evidence = f"sample_type.{default.rule}", [*default.evidence, *evidence]
    if not default.type:
        options = [Option(kind, Constant(kind)) for kind in dict.fromkeys(sorted(_TYPES.values()))]
        asked = f"{default.reason} Are the samples patients' tumours?"
        return question(COLUMN, rule, asked, evidence, reversed(options))
    mapping = Constant(default.type, evidence[0].quote if evidence else "")
    return Candidate(COLUMN, rule, mapping, default.reason, evidence, default.doubts)


def _plainest(view: StudyView, used: list[tuple[Label, FromField]], told: list[str]) -> Mapping:
    """A constant or one table, where either gives the same cells as all the layers."""
    fact = used[0][0].fact
    if len({*told}) == 1:
        return Constant(told[0], fact.evidence(used[0][0].kinds)[0].quote)
    for label, _ in used:
        pairs = {*zip(label.fact.cells, told, strict=True)}
        table = {value: kind for value, kind in pairs if kind}
        if len(pairs) == len({*label.fact.cells}) <= SHORT_TABLE and "" not in table:
            return label.fact.mapping(table)
    return first_filled(mapping for _, mapping in used)


def _doubts(view: StudyView, used: list[Label], told: list[str]) -> list[Doubt]:
    doubts = []
    if any(label.rank >= NAME for label in used):
        doubts.append(Doubt("It is read out of the samples' names."))
    elif len({label.fact for label in used}) > 1 and "tumour" in told:
        doubts.append(Doubt("No one field gives every sample's type."))
    if any(label.says("lining") and not label.says("normal") for label in used):
        doubts.append(Doubt("Samples that are only named by their tissue are taken to be normal."))
    is_diagnosis = "tumour" in told and not any(
        label.rank == OF_MATERIAL and label.says("tumour") for label in view.materials.labels
    )
    about = view.study.about
    is_clinical = view.materials.has_clinical_data
    if is_diagnosis and other_materials(view, about.title, about.design) and len({*told}) == 1:
        doubts.append(Doubt("The diagnosis is the patient's, and the text names other materials."))
    elif {*told} == {"tumour"} and not is_clinical and any(view.about("dish")):
        doubts.append(Doubt("The text also speaks of cultures."))
    elif {*told} == {"other", "normal"} and (codes := unexplained_codes(view)):
        doubts.append(Doubt(f"The codes {listed(codes[1])} are taken to mean diseases."))
    if {*told} == {"other"} and not any(label.says("disease", "model") for label in used):
        doubts.append(Doubt("If the donors are healthy, the samples are normal."))
    return doubts


def _has_healthy(view: StudyView, label: Label) -> bool:
    """Whether its controls are healthy, and not a trial's arm or tumours that did not relapse."""
    materials = view.materials
    if _is_arm(view, label.fact) or not label.varies:
        return False
    if names_cancer(view) and not materials.saying("blood", "immune"):
        is_about_health = label.rank == OF_MATERIAL or label.fact.has("disease", "diagnosis")
        return is_about_health and label.says("tumour")
    if " rejection " in label.fact.wording:
        return False  # the controls had a transplant too
    is_experiment = any(len(fact.counts) > 1 for fact in view.tagged("therapy", "visit", "time"))
    return label.rank < NAME or not is_experiment


def _is_arm(view: StudyView, fact: Fact) -> bool:
    """Beside a treatment or an outcome, a control is a patient too."""
    vocabulary, said = view.vocabulary, " ; ".join(fact.glimpse)
    tags = {tag for meaning in vocabulary["names"].meanings(said) for tag in meaning.split()}
    return bool(vocabulary.drugs.mentions(said)) or not tags.isdisjoint(_OF_PATIENTS)


def _controls_in_doubt(view: StudyView, best: Candidate) -> Iterator[Candidate]:
    """A question where controls would be tumours, and neither arms nor their data bear it out."""
    labels = view.materials.saying("control")
    is_told = any(e.rank == OF_MATERIAL and not e.varies for e in view.materials.saying("tumour"))
    if not (labels and best.mapping) or is_told:
        return
    types = view.cells(best.mapping, COLUMN)
    for label in labels:
        fact, controls = label.fact, {*label.values("control")}
        rows = [r for r, cell in enumerate(fact.cells) if cell in controls and types[r] == "tumour"]
        if not rows or not label.varies or _is_arm(view, fact) or _have_tumours(view, rows):
            continue
        options = []
        for kind in ("normal", "tumour", "other"):
            own = by_keywords(fact, dict.fromkeys(controls, kind), [[*label.keywords["control"]]])
            options.append(Option(f"the controls are {kind}", first_filled([own, best.mapping])))
        asked = f"{fact.shown} calls {len(rows):,} samples controls. What are they?"
        yield question(
            COLUMN, "sample_type.controls", asked, fact.evidence(controls), options
        ).ranked(-1)


def _unless_some_are_normal(view: StudyView, best: Candidate) -> list[Candidate]:
    """The reading, after a question if it gives all samples one type though some seem normal."""
    materials = view.materials
    is_told = any(each.rank == OF_MATERIAL for each in materials.saying("tumour")) or any(
        each.rank < NAME and not each.varies for each in materials.saying("disease")
    )
    if not best.mapping or is_told or materials.saying("normal") or materials.culture:
        return [best]
    types, meanings = {*view.cells(best.mapping, COLUMN)}, view.vocabulary["material"].meanings
    said = [s.evidence for s in view.sentences if s.is_direct and "normal" in meanings(s.text)]
    # "99 sarcomas and 4 normal samples", where there are 99 samples, leaves the normal ones out.
    whole = re.compile(rf"(?<![\w.,-]){view.size} (?!(?:\w+ )?{_OF_ANY_KIND})[^.:(\d]+ \d+ ")
    if said and all(whole.search(each.quote) for each in said) and types == {"tumour"}:
        return [best.doubted(Doubt("The text also counts normal samples, which seem left out."))]
    if said and types in ({"tumour"}, {"other"}):
        sign = "The text speaks of normal or healthy samples, and no field says which they are."
    elif (codes := unexplained_codes(view)) and (
        types == {"other"}
        or (types == {"other", "normal"} and has_code_for_healthy(view))
        or (types == {"tumour"} and codes[0].has("tissue") and not codes[0].has("disease"))
    ):
        fact, values = codes
        sign, said = f"Some codes in {fact.shown} may mean healthy people.", fact.evidence(values)
    else:
        return [best]
    facts = view.tagged(*_OF_TUMOURS, "age", without=("unlike",)) if types == {"tumour"} else []
    has_data = [any(cells) for cells in zip(*(fact.cells for fact in facts), strict=True)]
    if any(has_data) and not all(has_data):
        doubt = Doubt(f"{sign} Samples with no clinical data are left empty.")
        mapping = only_for(view, COLUMN, best.mapping, has_data)
        return [structs.replace(best, mapping=mapping).doubted(doubt)]
    options = [Option("all are normal", Constant("normal"))] if types == {"other"} else []
    asked = f"{sign} Which samples are normal?"
    return [question(COLUMN, "sample_type.normals", asked, said[:2], options).ranked(-1), best]


def _have_tumours(view: StudyView, rows: list[int]) -> bool:
    """A healthy person has no grade or relapse, or the same placeholder as the next one."""
    facts = view.tagged(*_OF_TUMOURS, without=("unlike",))
    return any(len({words(fact.cells[row]) for row in rows} - {()}) > 1 for fact in facts)


READER = Reader((COLUMN,), candidates, needs=("cancer",))
