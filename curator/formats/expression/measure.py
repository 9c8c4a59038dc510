"""Telling what a table measures, from its numbers, its row names and its file's name."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np
import numpy.typing as npt
import pandas as pd

from curator.formats.expression.geo import ENSEMBL_GENE
from curator.formats.expression.values import Values
from curator.model.collected.expression import GeneIds, Measure, Scale, Unit
from curator.model.study import Study

Numbers = npt.NDArray[np.float64]
_MOST_CELLS = 500_000  # evenly spread rows of a larger table are enough to judge it
FEWEST_ROWS = 100  # from which one sample's scale or depth can be told
_HIGHEST_LOG = 30  # no signal or count reaches 2 ** 30
_SHARE_OF_STRAYS = 0.001  # of cells, which may be typing errors in a logged table
_ALL_GENES = 10_000  # rows, among which some gene's plain value is always over _HIGHEST_LOG
_LOG_SPREAD = 3  # a high logged value over the median one; plain values spread much further
_LOG_TAIL = 1.6  # how far the highest logged values exceed the high ones, in level or in spread
_SHARE_OF_ZEROS = 0.01  # which sequencing exceeds, and an array's signals do not reach
_EVEN_TOTALS = 1.05  # the largest sample's total over the smallest, if depth hardly matters
_NAMED_UNITS: dict[Unit, str] = {"tpm": "tpm", "fpkm": "[fr]pkm", "cpm": "[cr]pm"}
_LOGGED = re.compile(r"(?<![a-z])(r?log|vs[td]|voom|(gc|f)?rma)(?![a-z])|log[a-z]*(2|pm|pkm)")
_NORMALISED = re.compile(r"norm(?!al(?!i[sz]))|tmm|deseq")
_NOT_NORMALISED = re.compile(r"(non|un|(?<![a-z])(not?|pre|before|without)).?norm")
_PROBE = re.compile(r".+_[as]t|ILMN_\d+|A_\d+_P\d+")  # of Affymetrix, Illumina and Agilent
_SYMBOL = re.compile(r"(?!.*\d{5})[A-Z][A-Za-z0-9-]{1,14}")


def is_sequenced(study: Study, samples: Collection[str]) -> bool | None:
    """Whether these samples were sequenced; None if neither they nor the study's type say."""
    for key, sign in (("library_strategy", ""), ("technology_type", "seq")):
        if key in study.fields:
            cells = zip(study.samples, study.fields[key].cells(), strict=True)
            return any(cell and sign in cell.lower() for name, cell in cells if name in samples)
    kinds = {"seq" in kind.lower() for kind in study.about.types if kind.lower() != "other"}
    return kinds.pop() if len(kinds) == 1 else None


def _has_many_zeros(table: pd.DataFrame) -> bool:
    """Whether the values stop at 0 and often reach it, as those from sequencing do."""
    numbers = _numbers(Values(table, ""))
    return bool(len(numbers) and numbers.min() == 0 and (numbers == 0).mean() > _SHARE_OF_ZEROS)


def is_normalised(name: str) -> bool:
    return _NORMALISED.search(_NOT_NORMALISED.sub("", name.lower())) is not None


def measure_of(values: Values, study: Study | None = None) -> Measure:
    """What the values measure. Without a study, whole numbers are taken for counts."""
    numbers, words = _numbers(values), _words(values)
    features = [str(name) for name in values.table.index]
    is_whole = bool((numbers == numbers.round()).all() and (numbers >= 0).all())
    # RSEM and Salmon split only some genes' reads, so many of their counts are still whole.
    positive = numbers[numbers > 0]
    is_split = bool(4 * (positive % 1 == 0).sum() > len(positive) and numbers.min() == 0)
    sequenced = is_sequenced(study, set(values.table.columns)) if study else None
    if sequenced is None:  # an archive's standard table is of arrays
        looks_so = is_whole or is_split or _has_many_zeros(values.table)
        is_array = bool(study and values.origin == "archive")
        sequenced = looks_so and not (is_array or _are_mostly(features, _PROBE.fullmatch))
    sequenced = sequenced or values.origin == "ncbi"
    ids = ids_of(features, sequenced=sequenced)
    named = next((unit for unit, sign in _NAMED_UNITS.items() if re.search(sign, words)), None)
    scale = scale_of(values)
    unit: Unit
    # Other values may have been rounded. To take them for counts harms logarithms, and a few genes.
    is_log = _LOGGED.search(words) or (len(features) >= _ALL_GENES and "count" not in words)
    is_corrected = len(features) < FEWEST_ROWS and (named or is_normalised(words))
    is_rounded = is_corrected or (is_log and scale != "linear")
    if not (sequenced or named or "count" in words):
        has_reference = bool(study and any(field.channel > 1 for field in study.fields.values()))
        unit = _array_unit(numbers, scale, has_reference)
    elif is_whole and not is_rounded:
        unit, scale = "counts", "linear"
    else:
        if scale != "linear":
            scale = "log" if _LOGGED.search(words) or is_plainly_logged(values.table) else "unknown"
        is_estimated = scale == "linear" and (is_split or re.search("count|reads", words))
        unit = named or (
            "normalised" if is_normalised(words) or _LOGGED.search(words) else "unknown"
        )
        if unit == "unknown" and is_estimated:
            unit = "counts"
        elif unit == "unknown" and scale == "linear" and _has_even_totals(values.table):
            unit = "normalised"
    scale = "unknown" if logged_among_linear(values.table) else scale
    return Measure(unit, scale, ids, values.origin, values.file)


def is_plainly_logged(table: pd.DataFrame) -> bool:
    """Whether small sequencing values can only be logarithms, and not a low FPKM or TPM."""
    numbers = _numbers(Values(table, ""))
    if not len(measured := numbers[numbers != 0]):
        return False
    median, high = np.quantile(measured, [0.5, 0.99])
    is_narrow = median > 2 and high < _LOG_SPREAD * median
    is_capped = len(table) >= _ALL_GENES and measured.max() <= _HIGHEST_LOG
    is_flat = is_narrow or (is_capped and not _spreads_with_level(table))
    return bool(measured.min() < 0 or (is_flat and _has_short_tail(measured)))


def _spreads_with_level(table: pd.DataFrame) -> bool:
    """Whether the highest genes vary far more than the middling ones, as plain values do."""
    some = _some_rows(table)
    spread, level = some.std(axis=1), some.mean(axis=1)
    rank = level.where(level > 0).rank(pct=True)
    highest, middling = spread[rank > 0.9], spread[rank.between(0.5, 0.7)]
    return bool(highest.median() > _LOG_TAIL * middling.median())


def _has_short_tail(numbers: Numbers) -> bool:
    high, highest = np.quantile(numbers, [0.99, 0.999])
    return bool(highest < _LOG_TAIL * high)


def _has_even_totals(table: pd.DataFrame) -> bool:
    totals = table.sum()
    return bool(totals.max() <= _EVEN_TOTALS * totals.min())


def _array_unit(numbers: Numbers, scale: Scale, has_reference: bool) -> Unit:
    """Signals are intensities unless they were centred: on 0 if logged, and on 1 if not."""
    if scale == "log" and (numbers < 0).mean() > 0.25:
        return "ratio" if has_reference else "normalised"
    if scale == "linear" and ((numbers > 0) & (numbers < 1)).mean() > 0.1:
        return "ratio" if numbers.min() > 0 else "normalised"
    return "unknown" if scale == "unknown" else "intensity"


def logged_among_linear(table: pd.DataFrame) -> list[str]:
    """The samples that are logged though others are not, as a SuperSeries' parts may be."""
    some = _some_rows(table)
    if len(some) < FEWEST_ROWS or not ((some > _HIGHEST_LOG).mean() > 0.25).any():
        return []
    is_logged = (some.max() <= _HIGHEST_LOG) & (some.median() > 2) & (some % 1 > 0).any()
    return list(some.columns[is_logged])


def scale_of(values: Values) -> Scale:
    """Logged values stay small. Small positive ones may also be plain ratios or fractions."""
    numbers = _numbers(values)
    measured = numbers[numbers != 0]
    if (abs(measured) > _HIGHEST_LOG).sum() > max(1, _SHARE_OF_STRAYS * len(measured)):
        return "linear"
    if len(measured) and (measured.min() < 0 or np.median(measured) > 2):
        return "log"
    return "log" if _LOGGED.search(_words(values)) else "unknown"


def ids_of(features: Sequence[str], *, sequenced: bool) -> GeneIds:
    """What most of the rows are named by. On an array, a bare number is a probe."""
    if _are_mostly(features, ENSEMBL_GENE.search):
        return "ensembl"
    if _are_mostly(features, _SYMBOL.fullmatch):
        return "symbol"
    if not sequenced:
        return "probe"
    is_numbered = _are_mostly(features, str.isdecimal) and not is_counter(features)
    return "entrez" if is_numbered else "other"


def _are_mostly(names: Sequence[str], test: Callable[[str], object]) -> bool:
    some = names[:: len(names) // 1000 + 1]
    return sum(bool(test(name)) for name in some) > 0.6 * len(some)


def is_counter(names: Sequence[str]) -> bool:
    """Whether the names only number the rows, from 0 or from 1."""
    return any(all(name == str(n) for n, name in enumerate(names, first)) for first in (0, 1))


def _some_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:: table.size // _MOST_CELLS + 1]


def _numbers(values: Values) -> Numbers:
    numbers: Numbers = _some_rows(values.table).to_numpy(float)
    return numbers[np.isfinite(numbers)]


def _words(values: Values) -> str:
    """What the file calls its values. A column's own quantity says more than the file's name."""
    quantity = values.quantity.lower()
    says_unit = re.search("|".join(["count", *_NAMED_UNITS.values()]), quantity)
    return quantity if says_unit else f"{values.file.lower()} {quantity}"
