"""`curator evaluate`: validating a predictor on a manifest. The work is in `curator.evaluate`."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from curator.cli.common import echo, existing_file, json_option, new_file, say
from curator.model.text import counted, listed

if TYPE_CHECKING:
    from msgspec import Struct

    from curator.evaluate.running import Evaluation

Record = TypeVar("Record", bound="Struct")
Decorator = Callable[[Callable[..., None]], Callable[..., None]]
_EXTRA = ("scipy", "statsmodels", "matplotlib")
_DIRECTION = click.Choice(["higher", "lower"])


def _several(*flags: str, metavar: str, help: str) -> Decorator:
    """An option that may be repeated, or list its values with commas. None if not given."""

    def split(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
        words = (word.strip() for text in given for word in text.split(","))
        return list(filter(None, words)) if given else None

    return click.option(*flags, metavar=metavar, help=help, multiple=True, callback=split)


def _assignments(*flags: str, metavar: str, help: str) -> Decorator:
    def parse(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        pairs = [text.rpartition("=")[::2] for text in given]
        if not all(name for name, _ in pairs):
            raise click.BadParameter(f"write {metavar}")
        return {name.strip(): value.strip().removeprefix("+") for name, value in pairs}

    return click.option(*flags, metavar=metavar, help=help, multiple=True, callback=parse)


def _together(*options: Decorator) -> Decorator:
    def apply(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


_manifest = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
_cohorts = _several("--cohort", "cohorts", metavar="NAME", help="Use only this cohort or study.")
_seed = click.option(
    "--seed", type=int, help="The seed of the repeats or random draws.  [default: 0]"
)
_expression = click.option(
    "--expression", type=existing_file, help="A matrix to use in place of the manifest's."
)
_common = _together(
    _manifest,
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        help="Write JSON, an HTML report and its figures here.",
    ),
    json_option,
    _cohorts,
    click.option(
        "--outcome",
        metavar="NAME",
        help="The endpoint, column or condition to predict.  [default: the primary endpoint]",
    ),
    click.option(
        "--milestone",
        "milestone_days",
        type=float,
        metavar="DAYS",
        help="Predict who is free of events at this day.",
    ),
)
_claim = _together(
    click.option(
        "--direction",
        type=_DIRECTION,
        help="Which scores predict response or long survival.  [default: higher]",
    ),
    _several(
        "--trained-on", metavar="ACCESSION", help="Leave out the patients of this training study."
    ),
    _assignments(
        "--weight",
        "weights",
        metavar="TERM=NUMBER",
        help="The weight of one term in a combined score.",
    ),
    click.option(
        "--cutoff", type=float, help="The score that divides positive from negative calls."
    ),
)
_plan = _together(
    _several(
        "--covariate",
        "covariates",
        metavar="COLUMN",
        help="Adjust for this variable or condition.  [default: those that most patients have]",
    ),
    click.option("--standard", metavar="COLUMN", help="A standard score to compare with."),
    click.option(
        "--standard-direction",
        type=_DIRECTION,
        help="Which standard scores predict a good outcome.",
    ),
    click.option("--centre", metavar="COLUMN", help="Adjust for centre, and test within each."),
    _several(
        "--subgroup",
        "subgroups",
        metavar="COLUMN",
        help="Also give results for each value of COLUMN.",
    ),
    click.option("--pool", is_flag=True, help="Add a random-effects estimate over the cohorts."),
    click.option(
        "--mix-kinds",
        is_flag=True,
        help="Pool different kinds of one endpoint, such as DMFS and PFS.",
    ),
    click.option(
        "--exploratory",
        is_flag=True,
        help="Run every analysis, even for a score that does not beat chance.",
    ),
    click.option(
        "--allow-missing", is_flag=True, help="Evaluate even if most scores or genes are missing."
    ),
)


@click.group()
def evaluate() -> None:
    """Validate a predictor on a manifest.

    \b
    Example:
      curator evaluate scores manifest scores.csv --out report
    """
    if not all(map(find_spec, _EXTRA)):
        raise click.ClickException(
            "this needs an extra: run pip install '.[evaluate]' in curator's folder"
        )


@evaluate.command()
@_common
@click.argument("file", type=existing_file, required=False)
@click.option("--genes", type=existing_file, help="Score this list (columns gene and weight).")
@_several("--gene", metavar="SYMBOL", help="Score this gene, or the sum of several.")
@click.option("--standardise", is_flag=True, help="Turn each gene into z-scores within the cohort.")
@_expression
@_claim
@_plan
def scores(
    folder: Path, file: Path | None, genes: Path | None, gene: list[str] | None, **options: Any
) -> None:
    """Validate the scores in FILE (columns sample and score), or a gene list.

    Says whether they are better than chance, and whether they add to the clinical variables.

    \b
    Examples:
      curator evaluate scores manifest scores.csv --trained-on GSE20194 --out report
      curator evaluate scores manifest --genes signature.csv --pool --out report
    """
    from curator.evaluate import Claim, Plan, validate_genes, validate_scores

    if sum(map(bool, (file, genes, gene))) != 1:
        raise click.UsageError("give one of a score FILE, --genes FILE and --gene SYMBOL")
    claim, plan = _record(Claim, options), _record(Plan, options)
    if not file:
        listed = genes or dict.fromkeys(map(str.upper, gene or ()), 1.0)
        _run(validate_genes, folder, listed, claim, plan, **options)
    elif any([options.pop("expression"), options.pop("standardise")]):
        raise click.UsageError("--expression and --standardise are for genes, not for a score file")
    else:
        _run(validate_scores, folder, file, claim, plan, **options)


@evaluate.command()
@_manifest
@click.argument("file", type=new_file)
@_cohorts
def genes(folder: Path, file: Path, cohorts: list[str] | None) -> None:
    """Write the patients' shared genes in log2 to FILE, as .h5ad or TSV.

    \b
    Example:
      curator evaluate genes manifest genes.h5ad
    """
    from curator.export.genes import RULE
    from curator.export.reader import load_manifest

    manifest = load_manifest(folder)
    patients, shared = manifest.write_genes(file, cohorts)
    if not cohorts and (others := len(manifest.patients) - patients):
        say(f"Left out {counted(others, 'patient')} of cohorts that have no expression values.")
    say(f"Wrote {counted(patients, 'patient')} by {counted(shared, 'gene')} to {file}. {RULE}")


@evaluate.command()
@_manifest
@click.argument("lock_file", metavar="LOCK", type=new_file)
@click.argument("command", nargs=-1, required=True)
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A further file or folder of the model.",
)
@click.option(
    "--lines",
    type=existing_file,
    help="The cell lines that the model is built from (columns cell_line and group).",
)
@_claim
def lock(
    folder: Path, lock_file: Path, command: tuple[str, ...], files: tuple[Path, ...], **options: Any
) -> None:
    """Freeze a model for a blinded manifest, and print its hash.

    COMMAND gets a cohort's files in place of {patients} and {expression}, and prints a table with
    the columns sample and score. A model built from cell lines gets them in place of {lines}.

    \b
    Example:
      curator evaluate lock blinded model.lock -- python model.py {expression}
    """
    from curator.evaluate import Claim, lock_model
    from curator.evaluate.inputs import read_lines

    options["lines"] = options["lines"] and read_lines(options["lines"])
    locked = lock_model(folder, lock_file, command, files, _record(Claim, options))
    say(f"Locked {listed(locked.files)} in {lock_file}.")
    echo(locked.hash)


@evaluate.command()
@_common
@click.argument("lock_file", metavar="LOCK", type=existing_file)
@_expression
@_plan
@click.option(
    "--draws",
    type=click.IntRange(20, 100_000),
    default=200,
    show_default=True,
    help="How often to draw random cell lines, for a model that is built from lines.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="The seed of the random draws.",
)
def model(folder: Path, lock_file: Path, **options: Any) -> None:
    """Run a locked model, then unseal the outcomes and validate.

    This runs the command in LOCK with your rights. With --centre, a model that reads expression
    is also run on values adjusted by ComBat.

    \b
    Example:
      curator evaluate model blinded model.lock --out report
    """
    from curator.evaluate import Plan, validate_model

    plan = _record(Plan, options)
    _run(validate_model, folder, lock_file, plan, **options)


@evaluate.command()
@_manifest
@click.argument("file", type=new_file)
@click.option(
    "--centre", metavar="COLUMN", required=True, help="The column that has each patient's batch."
)
@_several("--protect", metavar="COLUMN", help="A covariate whose effect is kept.")
@_several("--cohort", "cohorts", metavar="NAME", help="The cohort, if there are several.")
@_expression
def combat(folder: Path, file: Path, **options: Any) -> None:
    """Write a cohort's expression, adjusted by ComBat, to FILE.

    \b
    Example:
      curator evaluate combat manifest adjusted.tsv --centre hospital
    """
    from curator.evaluate import adjust_expression

    adjusted = adjust_expression(folder, **options)
    adjusted.to_csv(file, sep="\t", index_label="feature", float_format="%.6g")
    say(f"Wrote {file}.")


@evaluate.command()
@_common
@_expression
@click.option(
    "--split", metavar="COLUMN", help="A column whose values are training and validation."
)
@click.option("--date", metavar="COLUMN", help="Train on the earliest 70% by this date.")
@click.option(
    "--classifier",
    type=click.Choice(["knn", "centroid"]),
    help="Nearest neighbours or nearest centroid.  [default: knn]",
)
@click.option("--control", metavar="CONDITION", help="The positive control.  [default: sex=male]")
@click.option("--repeats", type=int, help="How many models to fit.  [default: 500]")
@click.option(
    "--fit-share",
    type=float,
    help="The share of the training set that each model is fitted on.  [default: 0.7]",
)
@_seed
def confidence(folder: Path, **options: Any) -> None:
    """Test whether a classifier's confident calls are better.

    \b
    Example:
      curator evaluate confidence manifest --date scan_date --out report
    """
    from curator.evaluate import ConfidencePlan, clinical_confidence

    plan = _record(ConfidencePlan, options)
    _run(clinical_confidence, folder, plan, **options)


@evaluate.command()
@_common
@click.argument("panel", type=existing_file)
@click.option("--gi50", type=existing_file, help="One drug's log10 GI50 by cell line.")
@_several("--sensitive", metavar="LINES", help="The sensitive cell lines, as a paper chose them.")
@_several("--resistant", metavar="LINES", help="The resistant cell lines, as a paper chose them.")
@_expression
@click.option("--symbols", type=existing_file, help="Gene symbols of the patients' probes.")
@click.option("--genes", type=int, help="How many genes the signature has.  [default: 50]")
@click.option("--draws", type=int, help="How often to draw random cell lines.  [default: 200]")
@_seed
@_assignments(
    "--correct", "corrections", metavar="SAMPLE=0|1", help="Correct one patient's outcome."
)
@click.option(
    "--source-counts",
    type=click.IntRange(0),
    nargs=2,
    metavar="YES NO",
    help="Responders and others, as the study's paper counts them.",
)
@click.option("--reported-genes", type=existing_file, help="A published gene list to check.")
@click.option("--test-study-genes", type=existing_file, help="The test study's own gene list.")
@click.option(
    "--joint-pca",
    is_flag=True,
    help="Also fit on lines and patients together, to show how that leaks.",
)
def signature(folder: Path, panel: Path, **options: Any) -> None:
    """Test a signature from the cell lines in PANEL on patients.

    \b
    Example:
      curator evaluate signature manifest nci60.tsv --gi50 doxorubicin.csv --out report
    """
    from curator.evaluate import SignaturePlan, cell_line_signature
    from curator.evaluate.inputs import read_list

    for name in ("reported_genes", "test_study_genes"):
        options[name] = options[name] and read_list(options[name])
    plan = _record(SignaturePlan, options)
    _run(cell_line_signature, folder, panel, plan, **options)


def _record(kind: type[Record], options: dict[str, Any]) -> Record:
    """Make a `kind` from the options that are its fields, with the library's defaults."""
    import msgspec

    taken = {field.name: options.pop(field.name, None) for field in msgspec.structs.fields(kind)}
    try:
        return msgspec.convert(
            {k: v for k, v in taken.items() if v is not None}, kind, strict=False
        )
    except msgspec.ValidationError as error:
        raise click.UsageError(str(error).replace("`", "").replace("- at $.", "for ")) from None


def _run(
    method: Callable[..., Evaluation[Any]], *arguments: object, as_json: bool, **options: Any
) -> None:
    from msgspec import json

    gc.freeze()  # or every collection walks through the statistical libraries again
    found = method(*arguments, **options)
    for note in found.notes:
        say(note)
    for result in found.cohorts:
        for reason, samples in result.left_out.items():
            say(f"{result.cohort}: left out {counted(len(samples), 'patient')}, {reason}.")
        for name, reason in getattr(result, "not_computed", {}).items():
            say(f"{result.cohort}: {name.replace('_', ' ')} not computed: {reason}.")
        if not as_json:
            echo(f"{result.cohort}: {result.outcome} in {counted(result.n, 'patient')}")
            echo(f"  {result.verdict}")
            for line in result.details() if found.method == "scores" else ():
                echo(f"  {line}")
    if as_json:
        rows = [*found.cohorts, *filter(None, [found.pooled])]
        echo(json.format(json.encode(rows)).decode())  # in C, as the curves make it long
        for cohort, reason in found.pooled.not_pooled.items() if found.pooled else ():
            say(f"{cohort} is not pooled, as {reason}.")
    elif pooled := found.pooled:
        echo(f"pooled: {pooled.outcome} in {pooled.n:,} patients of {len(pooled.cohorts)} cohorts")
        echo(f"  {pooled.verdict}")
        for each in pooled.subgroups:
            for name, group in each.groups.items():
                echo(
                    f"  {each.by} {name}, {len(group.weights)} cohorts: ratio per SD {group.ratio}."
                )
    if out := options["out"]:
        say(f"Wrote {out / found.method}.html and {out / found.method}.json.")
    for cohort, reason in found.failed.items():
        say(f"Failed: {cohort}: {reason}")
    if found.failed:
        sys.exit(1)


COMMANDS: list[click.Command] = [evaluate]
