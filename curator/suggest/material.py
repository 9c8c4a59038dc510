"""What each sample is: a patient's tumour, normal tissue, a cell line or something else."""

import re
from typing import NamedTuple

from curator.model.mapping import Constant, FromField, Mapping, part_of
from curator.model.suggestion import Confidence, Evidence, Option, Suggestion
from curator.model.text import listed
from curator.suggest.choosing import by_keywords, first_filled, question, quoted
from curator.suggest.dossier import Dossier
from curator.suggest.facts import Fact
from curator.suggest.lexicon import words

COLUMN = "sample_type"
_STRENGTH = ("cell_line", "model", "normal", "benign", "blood", "tumour", "control", "reference")
_TYPES = {"cell_line": "cell_line", "normal": "normal", "control": "normal", "tumour": "tumour"}
_COMPARISON = re.compile(r"(?<![a-z])(?:vs|versus|against|compared)(?![a-z])", re.IGNORECASE)
_CODES = {"t": "tumour", "n": "normal", "nt": "normal", "m": "tumour", "p": "tumour"}
_CODE_IN_NAME = r"\d[-_. ]?(n?t|n)\d?$|^(n?t|n)[-_. ]?\d+$"
_LONGEST_LABEL = 200
_CLINICAL = ("os", "rfs", "dfs", "pfs", "efs", "dmfs", "survival", "relapse", "followup", "grade")


class _Votes(NamedTuple):
    fact: Fact
    table: dict[str, str]
    keywords: dict[str, list[str]]

    @property
    def types(self) -> set[str]:
        return set(self.table.values())

    @property
    def is_constant(self) -> bool:
        return len(self.types) == 1 and len(self.table) == len({*self.fact.cells})

    def mapping(self, *, but: str = "") -> FromField:
        table = {value: kind for value, kind in self.table.items() if kind != but}
        keywords = {kind: found for kind, found in self.keywords.items() if kind != but}
        return by_keywords(self.fact, table, keywords)


def suggest_sample_type(dossier: Dossier, cancer: Suggestion | None) -> Suggestion | None:
    cancers = {*dossier.cells(cancer.mapping, "cancer")} - {""} if cancer and cancer.mapping else ()
    voters = sorted((fact for fact in dossier.facts if _may_vote(fact)), key=_rank)
    votes = [found for fact in voters if (found := _votes(dossier, fact, {*cancers})).table]
    if not dossier.is_human:
        kind = "cell_line" if any(v.types == {"cell_line"} for v in votes) else "other"
        evidence = [Evidence(f.values[0], f.key) for f in dossier.study.with_role("organism")]
        return Suggestion(COLUMN, Constant(kind), "high", "The samples are not human.", evidence)
    varying = [vote for vote in votes if not vote.is_constant]
    rest = _for_the_rest(dossier, votes, has_cancer=cancer is not None)
    base = rest.mapping.value if rest and isinstance(rest.mapping, Constant) else ""
    if base in ("cell_line", "other"):
        # A cancer's name, among cell lines or blood samples, is the disease and not the material.
        kept = {"tumour": base, "normal": base if base == "cell_line" else "normal"}
        varying = [
            v._replace(table={k: kept.get(t, t) for k, t in v.table.items()}) for v in varying
        ]
    return _layered(dossier, varying, rest)


def read_sample_type(dossier: Dossier, fact: Fact) -> Suggestion | None:
    vote = _votes(dossier, fact, set(), picked=True)
    reason = f"{fact.shown} says what each sample is."
    return (
        Suggestion(COLUMN, vote.mapping(), "medium", reason, fact.evidence())
        if vote.table
        else None
    )


def _may_vote(fact: Fact) -> bool:
    if fact.pattern and fact.name in ("stage", "grade", "sex", "age", "er", "dukes"):
        return False
    if fact.is_text:
        return True
    if fact.has("predicted", "prior", "measure", "metastasis", "response", "age", "followup"):
        return False
    is_named = fact.has("tissue", "disease", "diagnosis", "group", "sample") and fact.doubt <= 1
    said = {words(value) for value in fact.counts} if len(fact.counts) <= 4 else set()
    return (is_named and not fact.has("id")) or (
        ("normal",) in said and bool(said & {("tumor",), ("cancer",)})
    )


def _rank(fact: Fact) -> int:
    """Fields about the material come before those about the patient, and titles last."""
    if fact.has("tissue", "sample"):
        return 0
    return {"material": 1, "title": 3, "source": 3, "description": 4}.get(fact.field.role, 2)


def _votes(dossier: Dossier, fact: Fact, cancers: set[str], *, picked: bool = False) -> _Votes:
    vocabulary = dossier.vocabulary
    is_liquid = any(map(vocabulary.cancers.is_liquid, cancers))
    meant: dict[str, str] = {}
    keywords: dict[str, list[str]] = {kind: [] for kind in _STRENGTH}
    for value in fact.counts:
        text = fact.said(value)
        if len(text) > _LONGEST_LABEL or _COMPARISON.search(text):
            continue
        said = words(text)
        hits = {m: " ".join(said[a:b]) for m, a, b in vocabulary["material"].scan(said)}
        if is_liquid:
            hits.pop("blood", None)
        if hits.get("benign") == "benign" and cancers == {"prostate cancer"}:
            hits["normal"] = "benign"  # the pathologist's word for prostate that has no cancer
        if {"normal", "tumour"} <= hits.keys() and {"and", "or", "with"} & {*said[1:]}:
            if not {"patient", "patients"} & {*said} and len(fact.counts) == 1:
                continue
        if meaning := next((each for each in _STRENGTH if each in hits), None):
            meant[value] = meaning
            keywords[meaning].append(hits[meaning])
        elif fact.has("line") and text.lower() not in ("no", "none", "primary"):
            meant[value] = "cell_line"
        elif len(fact.counts) <= 50 and vocabulary.cancers.find(text):
            meant[value] = "tumour"
    # A "control" may be a trial's control arm, or a tumour that did not relapse.
    is_healthy = _rank(fact) < 2 or fact.has("disease", "diagnosis") or picked
    if not is_healthy or (cancers and "tumour" not in meant.values()):
        meant = {value: meaning for value, meaning in meant.items() if meaning != "control"}
    if not dossier.cancers and not cancers and fact.is_text and _rank(fact) > 2:
        meant = {value: meaning for value, meaning in meant.items() if meaning != "reference"}
    codes = {value: _CODES.get(value.lower(), "") for value in fact.counts}
    if {"t", "n"} <= {value.lower()[0] for value in codes} and all(codes.values()):
        meant = codes
    by_type: dict[str, list[str]] = {}
    for meaning, found in keywords.items():
        by_type.setdefault(_TYPES.get(meaning, "other"), []).extend(found)
    return _Votes(fact, {v: _TYPES.get(m, "other") for v, m in meant.items()}, by_type)


def _for_the_rest(dossier: Dossier, votes: list[_Votes], *, has_cancer: bool) -> Suggestion | None:
    """What the samples are where no field singles them out."""
    has_both = any({"tumour", "normal"} <= vote.types for vote in votes)
    is_clinical = any(fact.has(*_CLINICAL) and len(fact.counts) > 1 for fact in dossier.facts)
    constant = [vote for vote in votes if vote.is_constant]
    for kind in ("cell_line", "other", "normal"):
        for vote in constant:
            is_overruled = kind == "normal" and (has_both or is_clinical)
            is_aside = _rank(vote.fact) > 3 and (is_clinical or len(votes) > 1)
            if vote.types == {kind} and not is_overruled and not is_aside:
                if kind == "cell_line" or not _in_a_dish(dossier):
                    return _constant(vote, "high" if kind == "cell_line" else "medium")
    if not is_clinical and (dish := _in_a_dish(dossier)):
        return dish
    if not has_cancer and not any("tumour" in vote.types for vote in votes):
        named = (
            [Evidence(dossier.study.about.title, passage="title")]
            if dossier.study.about.title
            else []
        )
        if is_clinical or not named:
            return None
        return Suggestion(COLUMN, Constant("other"), "medium", "No cancer is named.", named)
    tumours = [vote for vote in constant if vote.types == {"tumour"}]
    if tumours:
        is_sure = is_clinical or any(dossier.about("patients")) or _rank(tumours[0].fact) < 2
        return _constant(
            tumours[0],
            "high" if is_sure and not any(dossier.about("dish")) or is_clinical else "medium",
        )
    sentences = sorted(
        dossier.about("patients"),
        key=lambda s: ("dish" in dossier.topics(s), s.passage != "design"),
    )
    if sentences:
        return quoted(COLUMN, "tumour", sentences[0], "high" if is_clinical else "medium")
    if is_clinical:
        return Suggestion(COLUMN, Constant("tumour"), "medium", "The samples have clinical data.")
    options = [Option(kind, Constant(kind)) for kind in ("tumour", "cell_line", "other")]
    return question(COLUMN, "Are these samples patients' tumours?", [], options)


def _constant(vote: _Votes, confidence: Confidence) -> Suggestion:
    evidence = vote.fact.evidence()
    mapping = Constant(vote.types.pop(), evidence[0].quote)
    return Suggestion(
        COLUMN, mapping, confidence, f"{vote.fact.shown} says so of every sample.", evidence
    )


def _in_a_dish(dossier: Dossier) -> Suggestion | None:
    if not (sentence := dossier.laboratory):
        return None
    meanings = {
        m for s in dossier.about("dish") for m in dossier.vocabulary["material"].meanings(s.text)
    }
    return quoted(COLUMN, "cell_line" if "cell_line" in meanings else "other", sentence)


def _layered(dossier: Dossier, votes: list[_Votes], rest: Suggestion | None) -> Suggestion | None:
    """The fields that tell samples apart, the most trusted first, over what the rest are."""
    deciding = [v for v in votes if _rank(v.fact) < 2 and {"tumour", "normal"} <= v.types]
    layers: list[tuple[Fact, Mapping]] = [
        *((v.fact, v.mapping()) for v in votes if v.types == {"cell_line"}),
        *((v.fact, v.mapping()) for v in deciding),
        *((v.fact, v.mapping(but="tumour")) for v in votes if v.types != {"tumour"}),
    ]
    if not any("normal" in vote.types for vote in votes):
        layers += _coded_names(dossier)
    is_open = not (rest and rest.mapping) or any(v.types == {"tumour", "normal"} for v in deciding)
    if is_open or rest and rest.confidence != "high":
        layers += ((vote.fact, vote.mapping()) for vote in votes if "tumour" in vote.types)
    cells = [""] * dossier.size
    used: list[tuple[Fact, Mapping]] = []
    for fact, mapping in layers:
        filled = [a or b for a, b in zip(cells, dossier.cells(mapping, COLUMN), strict=True)]
        if filled != cells:
            cells = filled
            used.append((fact, mapping))
    last = [rest.mapping] if rest and rest.mapping and not all(cells) else []
    if not used or (last and {*cells} <= {"", *dossier.cells(last[0], COLUMN)}):
        return rest
    mapping = first_filled([*(mapping for _, mapping in used), *last])
    cells = dossier.cells(mapping, COLUMN)
    whole = next(
        (
            v
            for v in votes
            if v.fact.share(v.table) == 1 and dossier.cells(v.mapping(), COLUMN) == cells
        ),
        None,
    )
    facts = [whole.fact] if whole else list(dict.fromkeys(fact for fact, _ in used))
    is_sure = (whole or not last) and _rank(facts[0]) < 3 and all(cells)
    others = (
        f", and the rest are taken to be {cells[-1] if not isinstance(last[0], Constant) else last[0].value}"
        if last and not whole
        else ""
    )
    return Suggestion(
        COLUMN,
        whole.mapping() if whole else mapping,
        "high" if is_sure else "medium",
        f"Told by the words in {listed(fact.shown for fact in facts)}{others}.",
        [evidence for fact in facts for evidence in fact.evidence()][:4],
    )


def _coded_names(dossier: Dossier) -> list[tuple[Fact, Mapping]]:
    """Names such as 12T and 12N."""
    for fact in dossier.facts:
        if fact.field.role in ("title", "source", "material") and not fact.pattern:
            codes = {value: part_of(value, _CODE_IN_NAME) for value in fact.counts}
            table = {code: _CODES[code.lower()] for code in sorted({*codes.values()} - {""})}
            if fact.share([v for v in codes if codes[v]]) >= 0.8 and len({*table.values()}) == 2:
                return [(fact, FromField(fact.field.key, _CODE_IN_NAME, table))]
    return []
