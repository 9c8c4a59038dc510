"""GEO's series and sample records to parts, whichever format they came in."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import structs

from curator.formats.fields import Record, sample_fields
from curator.formats.source import NotAStudyError, cut_off
from curator.model.errors import InputError
from curator.model.study import About, Part, Relation
from curator.model.text import listed

SERIES = re.compile(r"GSE\d+", re.ASCII)
SAMPLE = re.compile(r"GSM\d+", re.ASCII)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_RELATIONS = {
    "superseries of": Relation("superseries_of", ""),
    "subseries of": Relation("subseries_of", ""),
    "reanalysis of": Relation("reanalysis_of", ""),
    "reanalyzed by": Relation("reanalysed_by", ""),
}


def first(record: Record, attribute: str) -> str:
    return next(iter(record.get(attribute, ())), "")


def declared_samples(series: Record) -> list[str]:
    return list(dict.fromkeys(" ".join(series.get("sample_id", ())).split()))


def accession_of(series: Record, source: str) -> str:
    accession = first(series, "geo_accession").upper()
    if not SERIES.fullmatch(accession):
        raise InputError(source, "its series has no GEO accession, such as GSE2034")
    return accession


def about_of(series: Record) -> About:
    def prose(attribute: str) -> str:
        return "\n".join(series.get(attribute, ()))

    def distinct(attribute: str) -> list[str]:
        return list(dict.fromkeys(series.get(attribute, ())))

    return About(
        title=prose("title"),
        summary=prose("summary"),
        design=prose("overall_design"),
        organisms=distinct("sample_organism"),
        types=distinct("type"),
        platforms=sorted(distinct("platform_id")),
        sample_count=len(declared_samples(series)),
        released=iso_date(first(series, "status")),
        updated=iso_date(first(series, "last_update_date")),
        pubmed_ids=distinct("pubmed_id"),
        relations=[
            structs.replace(relation, accession=accession)
            for kind, _, target in (text.partition(":") for text in distinct("relation"))
            if (relation := _RELATIONS.get(kind.strip().lower()))
            for accession in SERIES.findall(target)
        ],
        files=[name for name in distinct("supplementary_file") if name.upper() != "NONE"],
    )


def iso_date(text: str) -> str:
    """The date in `Public on Dec 01 2010` or `2010-12-01`, whatever the locale; or empty."""
    try:
        if written := re.search(r"\b([A-Za-z]{3}) (\d\d?),? (\d{4})", text):
            month = _MONTHS.split().index(written[1].lower()) + 1
            return date(int(written[3]), month, int(written[2])).isoformat()
        return date.fromisoformat(text[:10]).isoformat()
    except ValueError:
        return ""


def samples_part(
    accession: str, about: About, samples: Sequence[Record], source: str, *, whole: bool
) -> Part:
    """Samples of one platform. Only the whole of them may take the platform's name.

    An extract is named after its samples, so that it adds to the study and replaces nothing.
    """
    names = [first(sample, "geo_accession") for sample in samples]
    if "" in names:
        raise InputError(source, f"sample {names.index('') + 1} has no accession")
    if len(set(names)) < len(names):
        repeated = sorted(name for name in set(names) if names.count(name) > 1)
        raise InputError(source, f"holds a sample twice: {listed(repeated)}")
    name = first(samples[0], "platform_id") or "samples"
    if not whole:
        name += f" {names[0]}" + (f" to {names[-1]}" if len(names) > 1 else "")
    organisms = {name for sample in samples for name in sample.get("organism_ch1", ())}
    about = structs.replace(about, organisms=sorted(organisms) or about.organisms)
    return Part(accession, name, "samples", source, about, names, sample_fields(samples))


def platform_parts(
    accession: str, about: About, samples: Sequence[Record], source: str, *, whole: bool
) -> list[Part]:
    platforms: dict[str, list[Record]] = {}
    for sample in samples:
        platforms.setdefault(first(sample, "platform_id"), []).append(sample)
    return [samples_part(accession, about, on, source, whole=whole) for on in platforms.values()]


def family_parts(series: Record, samples: Sequence[Record], source: str) -> list[Part]:
    """A series record with all its samples, or with none."""
    accession, about = accession_of(series, source), about_of(series)
    if not samples:
        return [Part(accession, "series", "series", source, about)]
    if len(samples) < about.sample_count:
        raise cut_off(source, f"it holds {len(samples)} of its {about.sample_count} samples")
    return platform_parts(accession, about, samples, source, whole=True)


def loose_parts(samples: Sequence[Record], source: str) -> list[Part]:
    """Samples without their series record, as extracts of the series that they all name."""
    homes = [set(sample.get("series_id", ())) for sample in samples]
    shared = set.intersection(*homes)
    named = set(SERIES.findall(source.upper()))
    accessions = (shared & named) or shared or set.union(*homes) or named
    if not accessions:
        raise NotAStudyError(
            source, "its samples name no series; put the series' accession in the file's name"
        )
    return [
        part
        for accession in sorted(filter(SERIES.fullmatch, accessions))
        for part in platform_parts(
            accession,
            About(),
            [s for s, home in zip(samples, homes, strict=True) if accession in home or not home],
            source,
            whole=False,
        )
    ]
