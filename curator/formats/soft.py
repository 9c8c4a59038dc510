"""GEO's SOFT: family files, lone series or samples, and DataSets."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from curator.formats.fields import Record, kept_attribute
from curator.formats.geo import (
    SERIES,
    about_of,
    accession_of,
    family_parts,
    first,
    loose_parts,
    platform_parts,
)
from curator.formats.lines import Lines
from curator.formats.source import NotAStudyError, Readable, cut_off
from curator.model.errors import InputError
from curator.model.study import About, Part


@dataclass
class Entity:
    kind: str
    name: str
    record: Record = field(default_factory=dict)
    tables: list[tuple[str, list[list[str]]]] = field(default_factory=list)


def read_soft(
    stream: Readable,
    source: str,
    *,
    series_only: bool = False,
    samples_of: str = "",
    known: Sequence[Part] = (),
) -> list[Part]:
    """A part for each platform's samples, or for a series without any, and for each table.

    `series_only` stops at the first platform or sample. `samples_of` names the series whose
    samples these are, all of them, where the stream has no series record. `known` are the
    study's other parts, to which a series' table without GSM accessions may be joined.
    """
    entities = list(_entities(Lines(stream, source), source, series_only))
    samples = [entity.record for entity in entities if entity.kind == "sample"]
    series = [entity for entity in entities if entity.kind == "series"]
    if len(series) == 1:
        return family_parts(series[0].record, samples, source)
    if samples and samples_of:
        return platform_parts(samples_of, About(), samples, source, whole=True)
    if samples:
        return loose_parts(samples, source)
    raise NotAStudyError(source, "this SOFT file holds no series, samples or DataSet")


def _entities(lines: Lines, source: str, series_only: bool) -> Iterator[Entity]:
    entity = None
    for line in lines:
        label, _, value = line.partition("=")
        label, value = label.strip().lower(), value.strip()
        if label.startswith("^"):
            if entity:
                yield entity
            if series_only and label in ("^platform", "^sample"):
                return
            entity = Entity(label[1:], value)
        elif entity is None:
            if label:
                raise InputError(source, "this is not SOFT, which starts with ^")
        elif label.endswith("_table_begin"):
            lines.skip_rows()
        elif label.startswith("!") and value:
            attribute = label.partition("_")[2]
            if entity.kind == "sample":
                attribute = kept_attribute(attribute)
            if attribute:
                entity.record.setdefault(attribute, []).append(sys.intern(value))
    if entity:
        yield entity
