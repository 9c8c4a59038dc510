"""What a matrix of expression values measures, and where it came from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    import pandas as pd

Unit = Literal["counts", "tpm", "fpkm", "cpm", "normalised", "intensity", "ratio", "unknown"]
Scale = Literal["linear", "log", "unknown"]
GeneIds = Literal["probe", "entrez", "ensembl", "symbol", "other"]
Origin = Literal["archive", "ncbi", "submitter", "local"]


class Measure(Struct, frozen=True):
    """What a matrix's numbers are. It is settled once, when the matrix is fetched."""

    unit: Unit = "unknown"  # only "counts" still carry each sample's sequencing depth
    scale: Scale = "unknown"
    ids: GeneIds = "probe"  # what names the rows
    # The archive's standard table, NCBI's RNA-seq pipeline, a submitter's file, or the user's.
    origin: Origin = "archive"
    file: str = ""  # the name of the file that was read, never its folder

    @property
    def question(self) -> str:
        """What the user must say before a fetched table can be used, if anything."""
        if not self.file:
            return ""
        if self.scale == "unknown":
            asked, option = "are logged", "--scale log|linear"
        elif self.scale == "linear" and self.unit == "unknown" and self.ids != "probe":
            asked, option = "are counts or corrected for depth", "--unit counts|normalised"
        else:
            return ""
        return (
            f"the values of {self.file} do not show whether they {asked}: "
            f"say so with `curator fetch ACCESSION {option}`"
        )


@dataclass(frozen=True)
class Matrix:
    """One platform's fetched values for a study, as their file gave them."""

    platform: str
    values: pd.DataFrame  # features by samples
    measure: Measure
    symbols: dict[str, str]  # by feature, where known; several genes are joined by " /// "
