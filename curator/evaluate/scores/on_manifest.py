"""Black-box validation on a manifest, of a table of scores, a gene list or a locked model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs, to_builtins

from curator.evaluate.cohorts import Cohort, cohorts_of, reading_ahead
from curator.evaluate.combat import combat
from curator.evaluate.inputs import SCORE_COLUMNS, read_gene_list, read_scores, sample_key
from curator.evaluate.outcomes import (
    Outcome,
    column_named,
    column_of,
    group_labels,
    outcome_columns,
)
from curator.evaluate.running import Evaluation, fingerprints, run
from curator.evaluate.scores.gene_lists import GenesFound, gene_scores
from curator.evaluate.scores.locked import Lock, LockedModel, write_lock
from curator.evaluate.scores.pooling import pool
from curator.evaluate.scores.shared_patients import CountedOnce, Training
from curator.evaluate.scores.subgroups import subgroups
from curator.evaluate.signature import RandomLines
from curator.evaluate.stats.association import Score, concordance
from curator.evaluate.stats.estimates import (
    NotApplicable,
    NotComputable,
    attempt,
    is_significant,
    p_text,
)
from curator.evaluate.stats.regression import design
from curator.evaluate.validation import SIGNS, Claim, Plan, Validation, validate
from curator.export.genes import RULE, Expression, UnknownMeasureError
from curator.export.reader import Manifest, load_manifest
from curator.model.columns import BUILT_IN, variable
from curator.model.errors import CuratorError, InputError
from curator.model.text import counted, listed

_ARMS = ("drugs", "regimen")  # the columns that can tell arms apart, the better first


@dataclass
class _Scored:
    """One cohort's scores, and what is known of how they came about."""

    table: pd.DataFrame
    genes: GenesFound | None = None
    draws: Sequence["pd.Series[float]"] = ()  # scores from random cell lines


def validate_scores(
    folder: str | Path,
    file: str | Path,
    claim: Claim | None = None,
    plan: Plan | None = None,
    *,
    cohorts: Sequence[str] | None = None,
    out: str | Path | None = None,
) -> Evaluation[Validation]:
    """Validate the scores in `file` on each cohort. With `out`, write JSON and HTML there."""
    claim, plan, path = claim or Claim(), plan or Plan(), Path(file)
    chosen = cohorts_of(load_manifest(folder).unsealed(), cohorts)
    has_standard = plan.standard in chosen[0].patients
    table = read_scores(path, [plan.standard] if plan.standard and not has_standard else [])
    scores = _by_cohort(table, chosen, path.name)
    notes = []
    if (spare := len(table) - sum(map(len, scores.values()))) > 0:
        notes.append(f"Ignored {counted(spare, 'score')} of samples that are in no cohort here.")
    settings = fingerprints(scores=path)
    found = _validated(chosen, lambda c: _Scored(scores[c.name]), claim, plan, settings, notes)
    return found.saved(out)


def validate_genes(
    folder: str | Path,
    genes: str | Path | Mapping[str, float],
    claim: Claim | None = None,
    plan: Plan | None = None,
    *,
    cohorts: Sequence[str] | None = None,
    expression: str | Path | None = None,
    standardise: bool = False,
    out: str | Path | None = None,
) -> Evaluation[Validation]:
    """Validate the weighted sum of some genes' log2 values on each cohort.

    `genes` is a file with the columns `gene` and `weight`, or the weights by gene.
    """
    claim, plan, notes = claim or Claim(), plan or Plan(), list[str]()
    if isinstance(genes, Mapping):
        weights, settings = dict(genes), fingerprints(expression=expression)
    else:
        weights = read_gene_list(Path(genes))
        settings = fingerprints(gene_list=genes, expression=expression)
    options = {"standardise": standardise, "allow_missing": plan.allow_missing}
    settings |= options | {"genes": weights}
    chosen = cohorts_of(load_manifest(folder).unsealed(), cohorts, expression)
    with reading_ahead(chosen, weights) as supplied:

        def scored(cohort: Cohort) -> _Scored:
            return _Scored(*gene_scores(supplied(cohort), weights, notes, **options))

        found = _validated(chosen, scored, claim, plan, settings, notes)
    found.choices = [*found.choices, RULE]
    return found.saved(out)


def lock_model(
    folder: str | Path,
    lock: str | Path,
    command: Sequence[str],
    files: Iterable[str | Path] = (),
    claim: Claim | None = None,
) -> Lock:
    """Record a model's command, claim and file hashes for the blinded manifest in `folder`."""
    return write_lock(Path(lock), command, map(Path, files), claim or Claim(), _blind(folder).id)


def validate_model(
    folder: str | Path,
    lock: str | Path,
    plan: Plan | None = None,
    *,
    cohorts: Sequence[str] | None = None,
    expression: str | Path | None = None,
    draws: int = 200,
    seed: int = 0,
    out: str | Path | None = None,
) -> Evaluation[Validation]:
    """Run a locked model on a blinded manifest; only then unseal it, and validate the scores.

    A model of cell lines is also set against itself on `draws` random choices of lines.
    """
    plan, blind, model = plan or Plan(), _blind(folder), LockedModel(Path(lock))
    if model.lock.manifest != blind.id:
        raise InputError(str(lock), f"it was locked for another manifest than {blind.folder}")
    scores: dict[str, _Scored | Exception] = {}
    notes: list[str] = []
    for cohort in cohorts_of(blind, cohorts, expression):
        try:
            scores[cohort.name] = _model_scores(model, cohort, plan.centre, draws, seed, notes)
        except (NotComputable, UnknownMeasureError) as reason:
            scores[cohort.name] = reason

    def scored(cohort: Cohort) -> _Scored:
        if isinstance(own := scores[cohort.name], Exception):
            raise own
        return own

    chosen = cohorts_of(blind.unsealed(), cohorts)
    settings = {"model": model.lock} | fingerprints(expression=expression)
    if model.lock.claim.lines:
        settings |= {"draws": draws, "seed": seed}
    return _validated(chosen, scored, model.lock.claim, plan, settings, notes).saved(out)


def adjust_expression(
    folder: str | Path,
    centre: str,
    *,
    protect: Iterable[str] | None = None,
    cohorts: Sequence[str] | None = None,
    expression: str | Path | None = None,
) -> pd.DataFrame:
    """One cohort's expression after ComBat. A blinded manifest stays sealed."""
    cohort, *others = chosen = cohorts_of(load_manifest(folder), cohorts, expression)
    if others:
        raise CuratorError(
            f"name one of the cohorts with --cohort: {listed(c.name for c in chosen)}"
        )
    return _adjusted(*cohort.measured([]), centre, list(protect or ()))


def _blind(folder: str | Path) -> Manifest:
    manifest = load_manifest(folder)
    if manifest.kind != "blind":
        raise CuratorError(
            f"{folder} has outcomes in it: give a model the result of export --blind"
        )
    return manifest


def _by_cohort(table: pd.DataFrame, cohorts: list[Cohort], source: str) -> dict[str, pd.DataFrame]:
    """Each cohort's scores. The file's column `cohort` counts if it names any of them."""
    stated, table = table.index.get_level_values("cohort"), table.droplevel("cohort")
    labels = cohorts[0].manifest.cohorts[["cohort", "accession"]].map(str.upper)
    is_stated = stated.isin(labels.to_numpy().ravel()).any()
    # A GSM is the same sample under any series' name, such as a SubSeries'.
    anyones = table[table.index.str.startswith("GSM")] if is_stated else table
    named = {c.name: table[stated.isin([c.name.upper(), c.accession])] for c in cohorts}
    scores = {c.name: c.own_rows(named[c.name] if len(named[c.name]) else anyones) for c in cohorts}
    if all(rows.empty for rows in scores.values()):
        theirs, ours = listed(table.index, 2) or "it has none", listed(cohorts[0].patients.index, 2)
        raise InputError(source, f"none of its samples ({theirs}) matches a patient ({ours})")
    persons = pd.concat([c.patients.loc[scores[c.name].index, "person"] for c in cohorts])
    people = persons.groupby(persons.index.map(sample_key)).nunique()
    if not is_stated and len(shared := people.index[people > 1]):
        raise InputError(
            source,
            f"{listed(shared, 2)}: one name for patients of several cohorts; add a column cohort",
        )
    return scores


def _model_scores(
    model: LockedModel, cohort: Cohort, centre: str | None, draws: int, seed: int, notes: list[str]
) -> _Scored:
    def runs(expression: pd.DataFrame | None, draws: int) -> _Scored:
        own, *drawn = map(cohort.own_rows, model.scores(cohort.patients, expression, draws, seed))
        if own.empty:
            raise NotComputable("the model's output names none of its samples")
        return _Scored(own, draws=[rows["score"] for rows in drawn])

    if not model.lock.reads_expression:
        return runs(None, draws)
    cohort, matrix = cohort.measured(notes)
    if not _is_uniform(matrix):
        matrix = matrix.logged()
        notes.append(f"{cohort.name}'s platforms differ in scale, so the model got log2 values.")
    elif matrix.measure.unit == "counts" and matrix.depths:  # recorded as such, and not judged
        matrix = matrix.per_million()
        notes.append(f"{cohort.name} has counts, so the model got counts per million.")
    scored = runs(matrix.values, draws)
    if centre:
        try:
            if centre not in cohort.patients:
                raise NotComputable(f"{centre} is sealed; export with --covariate {centre}")
            adjusted = _adjusted(cohort, matrix, centre, [])
        except NotComputable as reason:
            notes.append(f"{cohort.name} was not run on adjusted values: {reason}.")
        else:
            scored.table = scored.table.join(runs(adjusted, 0).table.add_suffix("_combat"))
    return scored


def _is_uniform(matrix: Expression) -> bool:
    return len({(m.scale, m.unit == "counts") for m in matrix.measures.values()}) == 1


def _adjusted(cohort: Cohort, matrix: Expression, centre: str, protect: list[str]) -> pd.DataFrame:
    """The values after ComBat, which works in log2, back on the scale that they came in."""
    for name in map(column_named, (centre, *protect)):
        if name == cohort.endpoint or variable(name).role == "outcome":
            raise CuratorError(f"{name} is an outcome, and ComBat would write it into the data")
    patients = cohort.patients
    adjusted = combat(
        matrix.logged().values, column_of(patients, centre), design(patients, protect)
    )
    return 2**adjusted if _is_uniform(matrix) and matrix.measure.scale == "linear" else adjusted


def _validated(
    cohorts: list[Cohort],
    scored: Callable[[Cohort], _Scored],
    claim: Claim,
    plan: Plan,
    settings: dict[str, Any],
    notes: list[str],
) -> Evaluation[Validation]:
    manifest, sign = cohorts[0].manifest, SIGNS[claim.direction]
    training, once = Training(manifest, claim.trained_on), CountedOnce(manifest)
    columns = manifest.provenance.protocol.columns if manifest.provenance.protocol else BUILT_IN
    studies: dict[tuple[str, str], list[tuple[pd.DataFrame, Validation]]] = {}

    def analyse(cohort: Cohort) -> tuple[Cohort, Validation]:
        own, cohort = scored(cohort), training.left_out_of(cohort)
        if own.table.empty:
            raise NotApplicable("none of its patients has a score")
        if plan.pool:
            cohort = once.left_out_of(cohort)
        # The manifest's own added columns must not pass for scores.
        patients = cohort.patients.drop(columns=list(SCORE_COLUMNS), errors="ignore").join(
            own.table
        )
        if "response_kind" not in patients:
            patients["response_kind"] = cohort.response_kind()
        endpoint = plan.outcome or cohort.endpoint
        result = validate(
            patients, claim, structs.replace(plan, outcome=endpoint), cohort.name, columns
        )
        if own.genes:
            result.genes, result.verdict = own.genes, f"{result.verdict} {own.genes}"
        if own.draws:
            outcome = Outcome.of(patients, endpoint, plan.milestone_days)
            _test_random_lines(result, outcome, [patients["score"], *own.draws], sign)
        used = cohort.patients.index.difference(
            [s for gone in result.left_out.values() for s in gone]
        )
        if plan.pool:
            once.count(cohort, used)
        needed = ["score", *_ARMS, *outcome_columns(endpoint)]
        studies.setdefault((cohort.accession, endpoint), []).append(
            (patients.filter(needed), result)
        )
        return cohort, result

    settings = to_builtins(claim) | structs.asdict(plan) | settings
    found = run("scores", cohorts, analyse, settings, notes)
    found.notes[:0] = training.notes
    for (_, endpoint), arms in studies.items():
        _compare_arms(arms, endpoint, plan.milestone_days, sign)
    if plan.pool:
        barred = dict.fromkeys(found.failed, "it could not be analysed") | once.untraced
        pooled = partial(pool, found.cohorts, sign, plan.mix_kinds, barred)
        found.pooled = attempt(found.failed, "pooled", pooled)
    return found


def _test_random_lines(
    result: Validation, outcome: Outcome, scores: list["pd.Series[float]"], sign: int
) -> None:
    """Set the first scores, which come from the owner's lines, against those from random ones."""
    outcome = outcome.among(scores[0].dropna().index)
    ours, *null = (round(concordance(outcome, Score("score", s, sign)), 12) for s in scores)
    result.random_lines = test = RandomLines.of(ours, np.array(null))
    better = "Better" if is_significant(test.p) else "Not shown to be better"
    result.verdict += f" {better} than the same model on random cell lines ({p_text(test.p)})."


def _compare_arms(
    cohorts: list[tuple[pd.DataFrame, Validation]],
    endpoint: str,
    milestone: float | None,
    sign: int,
) -> None:
    """Test for a treatment-by-score interaction among one study's patients, if it has two arms."""
    tables = [patients for patients, _ in cohorts]
    rows = [result.genes.features for _, result in cohorts if result.genes]
    if any(own != rows[0] for own in rows):  # scores from different probes have different scales
        tables = [
            t.assign(score=(t["score"] - t["score"].mean()) / t["score"].std()) for t in tables
        ]
    study = pd.concat(tables)
    arms = (group_labels(study, name) for name in _ARMS if name in study)
    if (labels := next((labels for labels in arms if labels.nunique() > 1), None)) is None:
        return
    outcome = Outcome.of(study, endpoint, milestone)
    score = Score("score", study.loc[outcome.index, "score"].astype(float), sign)
    if (compared := subgroups(outcome, score, "treatment", labels)).interaction:
        for _, result in cohorts:
            result.treatment, result.verdict = compared, f"{result.verdict} {compared.verdict}"
