"""GEO's SOFT: family files, lone series or samples, and DataSets."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from curator.formats.fields import Record, as_columns, kept_attribute
from curator.formats.geo.family import LONGEST_SERIES_TABLE, Family
from curator.formats.geo.lines import Lines
from curator.formats.geo.records import SERIES, declared_samples, first, samples_part
from curator.formats.tables.read import Table
from curator.formats.text import MOST_RECORDS, Readable, cut_off
from curator.model.errors import InputError
from curator.model.study import About, Part

_STUDY_KINDS = {"series", "sample", "dataset"}
_DATASET_COLUMN = re.compile(r"(?:Value for GSM\d+: )?(.*?)(?:; src: (.*?))?(?:; src: (.*))?")


@dataclass
class _Entity:
    kind: str
    name: str
    record: Record = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)  # of the next table's columns
    tables: list[Table] = field(default_factory=list)


def read_soft(
    stream: Readable, source: str, *, series_only: bool = False, known: Sequence[Part] = ()
) -> list[Part]:
    """A part for each platform's samples, or for a series without any, and for each table.

    `series_only` stops at the first platform or sample. `known` are the study's other parts, to
    which a series' table without GSM accessions may be joined.
    """
    entities = _entities(Lines(stream, source), source, series_only)
    for entity in entities:
        entity.record.setdefault("geo_accession", [entity.name])
    if any(entity.kind == "dataset" for entity in entities):
        return _dataset_parts(entities, source)
    family = Family(
        source,
        [(entity.record, entity.tables) for entity in entities if entity.kind == "series"],
        [entity.record for entity in entities if entity.kind == "sample"],
    )
    if family.samples:
        _check_samples(family, series_last=entities[-1].kind == "series")
    return family.parts(known)


def series_tables(stream: Readable, source: str) -> list[Table]:
    """The series' own tables, as sheets named `table 1`, `table 2` and so on."""
    entities = _entities(Lines(stream, source), source, series_only=True)
    tables = (table for entity in entities for table in entity.tables)
    return [replace(table, sheet=f"table {number}") for number, table in enumerate(tables, 1)]


def _entities(lines: Lines, source: str, series_only: bool) -> list[_Entity]:
    entities: list[_Entity] = []
    entity, label, before, fault = _Entity("", ""), "", "", ""
    attributes: dict[str, str] = {}  # by label, since labels recur
    values: list[str] = []  # of the attribute on the line before, whose label is `before`
    for line in lines:
        label, _, value = line.partition("=")
        if label == before and values and (value := value.strip()):  # one more characteristic
            values.append(sys.intern(value))
            continue
        mark = label[:1]
        if mark == "!" and entities:
            if (attribute := attributes.get(label)) is None:
                attribute = attributes[label] = _attribute(label)
            values = []
            if attribute == "table_begin":
                if not _pass_table(lines, entity, source):
                    fault = f"the table of {entity.name} has no end"
            elif attribute and (value := value.strip()):
                before, values = label, entity.record.setdefault(attribute, [])
                values.append(sys.intern(value))
        elif mark == "^":
            entity, values = _Entity(label[1:].strip().lower(), value.strip()), []
            if series_only and entity.kind in ("platform", "sample"):
                return entities
            entities.append(entity)
            if len(entities) > MOST_RECORDS:
                raise InputError(source, f"more than the limit of {MOST_RECORDS:,} records")
        elif mark == "#":
            values = []
            if entity.kind in ("series", "dataset"):
                entity.meanings[label[1:].strip()] = value.strip()
        elif not line.strip():
            continue
        elif not entities:
            raise InputError(source, "this is not SOFT, which starts with a line such as ^SERIES")
        elif values and "\t" not in line:
            values.append(line.strip())
        else:  # the oldest records do not announce their tables
            lines.skip_rows()
    # GEO ends every line. A file typed by hand, which has no status, need not.
    is_open = lines.ends_in_mid_line and not label.strip().lower().endswith("_table_begin")
    if is_open and any("status" in entity.record for entity in entities):
        fault = fault or "its last line is incomplete"
    if fault and any(entity.kind in _STUDY_KINDS for entity in entities):
        raise cut_off(source, fault)
    return entities


def _attribute(label: str) -> str:
    kind, _, attribute = label.strip().lower().partition("_")
    if kind == "!sample" and attribute not in ("table_begin", "status", "data_row_count"):
        return kept_attribute(attribute)
    return attribute if kind != "!platform" or attribute == "table_begin" else ""


def _pass_table(lines: Lines, entity: _Entity, source: str) -> bool:
    """Keep a series' table and skip any other. False if it does not end as it should."""
    rows: list[list[str]] = []
    if entity.kind != "series":
        lines.skip_rows()
    for line in lines:
        if line.startswith(("!", "^")) and "\t" not in line.strip():
            break
        if line.startswith("#") and not rows and "\t" not in line:
            column, _, meaning = line[1:].partition("=")
            entity.meanings[column.strip()] = meaning.strip()
        elif entity.kind != "series" or len(rows) > LONGEST_SERIES_TABLE:
            lines.skip_rows()
        elif line.strip():
            rows.append(line.split("\t"))
    else:
        return False
    if 1 < len(rows) <= LONGEST_SERIES_TABLE:
        entity.tables.append(Table.of(source, rows, entity.meanings))
        entity.meanings = {}
    return line.strip().lower().endswith("_table_end")


def _check_samples(family: Family, *, series_last: bool) -> None:
    """Refuse a family that lacks samples, which is the only sign of a cut between two lines."""
    if series_last:  # a platform's family, which has only that platform's samples of each series
        return
    declared = {sample for record, _ in family.series for sample in declared_samples(record)}
    if len(family.samples) < len(declared):
        sign = f"it holds {len(family.samples)} of its {len(declared)} samples"
        raise cut_off(family.source, sign)
    *others, last = family.samples
    for closing in ("platform_id", "data_row_count"):
        if closing not in last and others and all(closing in sample for sample in others):
            raise cut_off(family.source, "its last sample is incomplete")


def _dataset_parts(entities: list[_Entity], source: str) -> list[Part]:
    """The parts of a DataSet, GEO's regrouping of a series. Subsets become characteristics."""
    datasets = [entity for entity in entities if entity.kind == "dataset"]
    name, record = datasets[0].name, datasets[0].record
    accession = first(record, "reference_series")
    samples: dict[str, Record] = {}
    for sample, meaning in (item for entity in datasets for item in entity.meanings.items()):
        if sample.startswith("GSM") and (said := _DATASET_COLUMN.fullmatch(meaning)):
            texts = zip(("title", "source_name_ch1", "source_name_ch2"), said.groups(), strict=True)
            samples[sample] = {key: [text.strip()] for key, text in texts if text} | {
                "geo_accession": [sample],
                "platform_id": record.get("platform", []),
                "organism_ch1": record.get("sample_organism", []),
                "characteristics_ch1": [],
            }
    if not samples or str(len(samples)) != (first(record, "sample_count") or str(len(samples))):
        raise cut_off(source, "some of its samples are missing")
    if not SERIES.fullmatch(accession):
        raise InputError(source, f"{name} names no series")
    for subset in (entity.record for entity in entities if entity.kind == "subset"):
        fact = f"{first(subset, 'type')}: {first(subset, 'description')}"
        for sample in re.findall(r"GSM\d+", " ".join(subset.get("sample_id", ()))):
            samples.get(sample, {}).setdefault("characteristics_ch1", []).append(fact)
    about = About(
        title=first(record, "title"),
        summary=first(record, "description"),
        pubmed_ids=record.get("pubmed_id", []),
    )
    return [
        samples_part(accession, About(), as_columns([*samples.values()]), source, extract=name),
        Part(accession, name, "listing", source, about),
    ]
