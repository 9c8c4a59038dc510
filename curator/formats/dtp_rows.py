"""DTP's own layouts, with a row per cell line: the current GI50.csv and the legacy releases."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from curator.formats.dtp_cells import Floats, Integers, counts, done_by, logs, month_of, refuse
from curator.formats.dtp_means import MOST_OF_A_KIND, Means, series_keys
from curator.formats.tables import plain
from curator.model.errors import InputError

CURRENT, LEGACY = "DTP, by experiment", "DTP, legacy"
# What a column holds, and its heading in each layout.
_HEADINGS = {
    "nsc": ("NSC", "NSC"),
    "value": ("AVERAGE", "NLOGGI50"),
    "line": ("CELL_NAME", "CELL"),
    "unit": ("CONCENTRATION_UNIT", "CONCUNIT"),
    "dose": ("LOG_HI_CONCENTRATION", "LCONC"),
    "weight": ("COUNT", "INDN"),
    "experiment": ("EXPID", "TOTN"),
    "tissue": ("PANEL_NAME", "PANEL"),
    "panel_number": ("PANEL_NUMBER", "PANELNBR"),
    "cell_number": ("CELL_NUMBER", "CELLNBR"),
    "label": ("DRUGNAME", "DRUGNAME"),
}
_NEEDED = {
    CURRENT: ("nsc", "value", "line", "unit", "dose", "weight", "experiment"),
    LEGACY: ("nsc", "value", "line", "weight"),
}
TEXT_ROLES = ("line", "unit", "experiment", "tissue", "label")
Withdrawn = tuple[str, int, str, float]  # experiment, NSC, cell line, top dose


def layout_of(header: list[str]) -> str:
    """Empty for a table that is of neither layout."""
    names = set(map(plain, header))
    return LEGACY if names & {"nloggi50", "lconc"} else CURRENT if "cellname" in names else ""


class RowReader:
    """Reads frames whose columns are numbered as in the header, and their rows as in the file."""

    def __init__(self, header: list[str], source: str) -> None:
        self._header, self._source = header, source
        self.layout = layout_of(header)
        self.places: dict[str, int] = {}
        names = list(map(plain, header))
        for role, headings in _HEADINGS.items():
            heading = headings[self.layout == LEGACY]
            if names.count(plain(heading)) > 1:
                raise InputError(source, f"two columns are named {heading}")
            if plain(heading) in names:
                self.places[role] = names.index(plain(heading))
            elif role in _NEEDED[self.layout]:
                raise InputError(source, f"it has no column {heading}, which a GI50 release needs")

    def withdrawn(self, frame: pd.DataFrame) -> list[Withdrawn]:
        """What identifies each row, as GI50_Cancelled.csv lists them."""
        nscs = counts(self._column(frame, "nsc"), self._source).tolist()
        doses = logs(self._column(frame, "dose"), self._source).round(1).tolist()
        ids, lines = (map(str.strip, self._column(frame, role)) for role in ("experiment", "line"))
        return list(zip(ids, nscs, lines, doses, strict=True))

    def read(
        self, frames: Iterable[pd.DataFrame], as_of: str, withdrawn: Collection[Withdrawn]
    ) -> Means:
        means = Means(self.layout)
        for frame in frames:
            values = logs(self._column(frame, "value"), self._source)
            keep = ~np.isnan(values)
            if self.layout == CURRENT:
                keep[keep] = self._stands(frame if keep.all() else frame[keep], as_of, withdrawn)
            if keep.any():
                signed = -values[keep] if self.layout == LEGACY else values[keep]
                self._add(frame if keep.all() else frame[keep], signed, means)
            if means.overflows:
                raise InputError(self._source, f"over {MOST_OF_A_KIND:,} lines or dose ranges")
        return means

    def _column(self, frame: pd.DataFrame, role: str) -> "pd.Series[Any]":
        place = self.places[role]
        return frame[place].rename(self._header[place], copy=False)

    def _stands(self, frame: pd.DataFrame, as_of: str, withdrawn: Collection[Withdrawn]) -> Any:
        ids = self._column(frame, "experiment")
        stands = done_by(ids, as_of, self._source) if as_of else np.ones(len(frame), bool)
        suspect = ids.isin({row[0] for row in withdrawn}).to_numpy()
        if suspect.any():
            stands[suspect] &= [row not in withdrawn for row in self.withdrawn(frame[suspect])]
        return stands

    def _add(self, frame: pd.DataFrame, values: Floats, means: Means) -> None:
        nscs = counts(self._column(frame, "nsc"), self._source)
        names = self._column(frame, "line")
        refuse(names, (names.isna() | (names == "")).to_numpy(), self._source, "a cell line")
        lines = self._numbered(
            frame,
            ("panel_number", "cell_number", "line"),
            lambda panel, cell, name, tissue: means.line_number(
                (_whole(panel), _whole(cell), plain(name)), name, tissue.removesuffix(" Cancer")
            ),
            "tissue",
        )
        series = series_keys(nscs, self._doses(frame, values, means))
        if "dose" not in self.places and pd.MultiIndex.from_arrays([nscs, lines]).has_duplicates:
            raise InputError(self._source, "it mixes dose ranges but has no column LCONC")
        means.add(series, lines, values, counts(self._column(frame, "weight"), self._source, 1))
        if "experiment" in self.places:
            self._note_experiments(self._column(frame, "experiment"), series, means)
        if "label" in self.places:
            means.labels.update(zip(nscs.tolist(), self._texts(frame, "label"), strict=True))

    def _doses(self, frame: pd.DataFrame, values: Floats, means: Means) -> Integers | int:
        if "dose" not in self.places:
            # A GI50 beyond the top dose is reported as that dose, so many rows share it.
            top = float(values.max()) if (values == values.max()).sum() >= 10 else None
            means.notes.append("The file has one dose range, which may not be the most tested.")
            self._check_sign(values)
            return means.dose_number("M", top and round(top, 1))
        column = self._column(frame, "dose")
        doses = logs(column, self._source).round(1)
        refuse(column, np.isnan(doses), self._source, "a dose")
        frame = frame.copy(deep=False)
        frame[self.places["dose"]] = doses
        molar: list[int] = []

        def number(unit: str, dose: str) -> int:
            found = means.dose_number(unit or "M", float(dose))
            molar.extend([found] if unit in ("M", "") else [])
            return found

        numbers = self._numbered(frame, ("unit", "dose"), number)
        self._check_sign(values[np.isin(numbers, molar)])
        return numbers

    def _check_sign(self, molar: Floats) -> None:
        if 2 * (molar > 0).sum() > len(molar):
            heading = self._header[self.places["value"]]
            wanted = "-log10 GI50, above 0" if self.layout == LEGACY else "log10 GI50, below 0"
            raise InputError(self._source, f"the sign is wrong: {heading} should be {wanted}")

    def _numbered(
        self, frame: pd.DataFrame, roles: tuple[str, ...], number: Callable[..., int], *more: str
    ) -> Integers:
        """A number for each row, asked for once for each distinct set of cells in `roles`."""
        codes = np.zeros(len(frame), np.int64)
        for role in filter(self.places.__contains__, roles):
            own, distinct = pd.factorize(frame[self.places[role]])
            codes = codes * (len(distinct) + 1) + own + 1
        codes, firsts = _distinct(codes)
        examples = frame.iloc[firsts]
        cells = zip(*(self._texts(examples, role) for role in (*roles, *more)), strict=True)
        return np.array([number(*row) for row in cells], np.int64)[codes]

    def _texts(self, frame: pd.DataFrame, role: str) -> list[str]:
        if role not in self.places:
            return [""] * len(frame)
        return [str(cell).strip() if cell == cell else "" for cell in frame[self.places[role]]]

    def _note_experiments(self, column: "pd.Series[Any]", series: Integers, means: Means) -> None:
        codes, ids = pd.factorize(column, use_na_sentinel=False)
        _, firsts = _distinct(pd.factorize(series)[0] * len(ids) + codes)
        if self.layout == LEGACY:  # states how many there were
            totals = counts(column.iloc[firsts], self._source).tolist()
            found = [range(min(total, MOST_OF_A_KIND)) for total in totals]
        else:
            names = [str(name).strip() for name in ids]
            found = [[names[code]] for code in codes[firsts].tolist()]
            means.latest = max(means.latest, *map(month_of, names))
        for key, experiments in zip(series[firsts].tolist(), found, strict=True):
            means.experiments.setdefault(key, set()).update(experiments)


def _distinct(keys: Integers) -> tuple[Integers, Integers]:
    """Each row's number among the distinct keys, and the first row with each."""
    codes, distinct = pd.factorize(keys)
    firsts = np.empty(len(distinct), np.int64)
    firsts[codes[::-1]] = np.arange(len(keys))[::-1]
    return codes, firsts


def _whole(number: str) -> str:
    return number.removesuffix(".0")
