"""Which accessions in GEO and ArrayExpress name the same chip."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Chip(NamedTuple):
    name: str
    accessions: str
    families: str
    reannotated: str = ""  # the same chip under other probe definitions


# No official table exists. These pairs follow the lists that refine.bio and ebits keep.
CHIPS = (
    Chip("HG-U133A", "GPL96 A-AFFY-33 A-MEXP-2334", "u133 u133a", "GPL4557 GPL14663"),
    Chip("HG-U133B", "GPL97 A-AFFY-34", "u133 u133b"),
    Chip("HG-U133 Plus 2.0", "GPL570 A-AFFY-44", "u133 u133plus2", "GPL15308 GPL16311"),
    Chip("HG-U133A 2.0", "GPL571 A-AFFY-37", "u133 u133a2"),
    Chip("U133 X3P", "GPL1352", "u133"),
    Chip("HT HG-U133A", "GPL3921 A-AFFY-113", "u133"),
    Chip("HT HG-U133A early access", "GPL4685 A-AFFY-76", "u133"),
    Chip("HT HG-U133+ PM", "GPL13158 A-AFFY-188", "u133"),
    Chip("HG-U219", "GPL13667 GPL19099", "u219"),
    Chip("HG-U95A", "GPL91 A-AFFY-9", "u95"),
    Chip("HG-U95Av2", "GPL8300 A-AFFY-1", "u95"),
    Chip("HG-U95B", "GPL92 A-AFFY-10", "u95"),
    Chip("HG-U95C", "GPL93 A-AFFY-11", "u95"),
    Chip("HG-U95D", "GPL94 A-AFFY-12", "u95"),
    Chip("HG-U95E", "GPL95 A-AFFY-13", "u95"),
    Chip("Human Gene 1.0 ST", "GPL6244 A-AFFY-141 A-AFFY-183 A-AFFY-187 A-MTAB-621", "hugene"),
    Chip("Human Gene 1.1 ST", "GPL11532 A-AFFY-168 A-MEXP-2212", "hugene"),
    Chip("Human Gene 2.0 ST", "GPL16686", "hugene"),
    Chip("Human Exon 1.0 ST", "GPL5175 GPL5188 A-AFFY-143", "huex"),
    Chip("HTA 2.0", "GPL17586", "hta"),
    Chip("PrimeView", "GPL15207", "primeview"),
    Chip("Illumina HumanHT-12 v3", "GPL6947 A-MEXP-1171", "ht12"),
    Chip("Illumina HumanHT-12 v4", "GPL10558 A-MEXP-2072 A-MEXP-2210", "ht12"),
    Chip("Illumina Human-6 v2", "GPL6102 A-MEXP-930", "wg6"),
    Chip("Illumina HumanWG-6 v3", "GPL6884 A-MEXP-1173", "wg6"),
    Chip("Illumina HumanRef-8 v2", "GPL6104 A-MEXP-931", "ref8"),
    Chip("Illumina HumanRef-8 v3", "GPL6883 A-MEXP-1172", "ref8"),
    Chip("Agilent 4x44K G4112F", "A-AGIL-28", ""),
    Chip("Affymetrix SNP 6.0", "GPL6801 A-AFFY-142", ""),
)
FAMILIES = sorted({family for chip in CHIPS for family in chip.families.split()})

_CHIP_OF = {accession: chip for chip in CHIPS for accession in chip.accessions.split()}
_REANNOTATED = {accession: chip for chip in CHIPS for accession in chip.reannotated.split()}


def equivalents(names: Iterable[str]) -> frozenset[str]:
    """Every accession, in both archives, of the chips or families named.

    Only a family brings re-annotated platforms. A name that is not known stands for itself.
    """
    found: set[str] = set()
    for name in names:
        accession = _as_geo(name)
        found |= set(_CHIP_OF[accession].accessions.split() if accession in _CHIP_OF else ())
        family = _family(name)
        found |= {a for chip in family for a in f"{chip.accessions} {chip.reannotated}".split()}
        found |= set() if family else {accession}
    return frozenset(found | {f"A-GEOD-{gpl[3:]}" for gpl in found if gpl.startswith("GPL")})


def is_platform(name: str) -> bool:
    """Whether `name` is a GPL, an array design or a family."""
    return bool(re.fullmatch(r"GPL\d+|A-[A-Z]{4}-\d+", _as_geo(name)) or _family(name))


def chip_name(accession: str) -> str:
    """The chip's usual name or, if it is not known, the accession."""
    known = _as_geo(accession)
    if known in _REANNOTATED:
        return f"{_REANNOTATED[known].name} (re-annotated)"
    return _CHIP_OF[known].name if known in _CHIP_OF else accession


def _as_geo(name: str) -> str:
    return name.strip().upper().replace("A-GEOD-", "GPL")


def _family(name: str) -> list[Chip]:
    family = re.sub(r"[\W_]", "", name.lower().removesuffix(".0")).removeprefix("hg")
    return [chip for chip in CHIPS if family in chip.families.split()]
