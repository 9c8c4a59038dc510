"""Verdicts and values as plain text, for any front end."""

from itertools import groupby

from curator.drugs.rule import dose_text
from curator.model.drugs import Comparison, DrugVerdict, LineValue
from curator.model.text import counted

_EIGHTHS = " ▏▎▍▌▋▊▉"


def details(verdict: DrugVerdict, *, every: bool = True) -> list[str]:
    """What lies behind and beside a verdict. Unless `every`, agreeing releases are left out."""
    lines = []
    if every and verdict.lines:
        basis = [counted(verdict.lines, "cell line")]
        basis += [counted(verdict.trials, "trial")] if verdict.trials else []
        basis += [f"top dose {dose_text(verdict.dose_range, verdict.unit)}"]
        lines.append(", ".join(basis))
        lines.append(
            f"Margins: range {verdict.range_margin:+.3f}, distinct {verdict.distinct_margin:+}; "
            f"{verdict.share_at_top:.0%} of lines at the top dose, "
            f"{verdict.share_at_bottom:.0%} at the bottom"
        )
    for other in verdict.other_releases:
        differs = other.result not in ("unknown", verdict.result)
        if every or differs:
            disagrees = differs and verdict.releases_disagree
            lines.append(_compared("Releases disagree" if disagrees else "Other release", other))
    lines += [_compared(f"Also NSC {other.figures.nsc}", other) for other in verdict.other_nscs]
    return lines + [_compared(f"Active form {other.drug}", other) for other in verdict.metabolites]


def _compared(heading: str, other: Comparison) -> str:
    figures = other.figures
    result = {"pass": "passes", "fail": "fails", "unknown": "unknown"}[other.result]
    caveat = f", {figures.caveat}" if figures.caveat else ""
    numbers = f"range {figures.range:.3f} and {counted(figures.distinct, 'distinct value')}{caveat}"
    return f"{heading}: {result} in {figures.release}, with {numbers}"


def plot(values: tuple[LineValue, ...], width: int) -> list[str]:
    """A bar for each cell line, under its tissue. The more sensitive a line, the longer its bar."""
    name_width = min(20, max(len(value.cell_line) for value in values))
    highest = max(value.log_gi50 for value in values)
    span = max(highest - min(value.log_gi50 for value in values), 1)  # a flat drug must look flat
    room = max(10, min(60, width - name_width - 14))
    lines = [f"{'':{name_width}}log10 GI50  more sensitive → (full bar: {span:.2f} log units)"]
    for tissue, group in groupby(values, key=lambda value: value.tissue):
        lines.append(tissue or "Tissue not stated")
        for value in sorted(group, key=lambda value: value.log_gi50):
            whole, part = divmod(round(8 * room * (highest - value.log_gi50) / span), 8)
            bar = "█" * whole + _EIGHTHS[part].strip()
            lines.append(f"  {value.cell_line[:20]:{name_width}} {value.log_gi50:7.3f}  │{bar}")
    return lines
