"""Turning samples' attributes into fields, under keys that are the same in every format."""

from collections.abc import Sequence

from msgspec import structs

from curator.formats.geo.characteristics import facts_of, one_fact_each
from curator.formats.text import MOST_FIELDS, check_cells
from curator.model.study import Field, Role, coded, unused
from curator.model.text import fold

Record = dict[str, list[str]]  # an attribute's values, by its lower-case SOFT name
Columns = dict[str, Sequence[tuple[str, ...]]]  # likewise, for each sample; "" is no value

_BY_CHANNEL: dict[str, Role] = {
    "source_name": "material",
    "organism": "organism",
    "treatment_protocol": "protocol",
    "growth_protocol": "protocol",
    "biomaterial_provider": "other",
    "molecule": "other",
    "label": "other",
}
BUILT_IN: dict[str, Role] = {
    "title": "title",
    "description": "description",
    **{f"{name}_ch{channel}": role for channel in (1, 2) for name, role in _BY_CHANNEL.items()},
    "platform_id": "platform",
    "library_strategy": "other",
    "submission_date": "other",
    "supplementary_file": "file",
    "relation": "relation",
}
CHARACTERISTICS = {1: "characteristics_ch1", 2: "characteristics_ch2"}
_KEPT = {*BUILT_IN, *CHARACTERISTICS.values(), "geo_accession", "series_id"}
_RESERVED = {*BUILT_IN, *CHARACTERISTICS.values(), "sample", "source_name"}


def kept_attribute(name: str) -> str:
    """The name under which a sample's attribute is kept; empty for contacts and boilerplate."""
    name = name.strip().lower()
    if name.startswith("supplementary_file"):
        return "supplementary_file"
    if name == "target_source":
        return "source_name_ch1"
    if name in _BY_CHANNEL or name == "characteristics":  # the oldest records name no channel
        return f"{name}_ch1"
    return name if name in _KEPT else ""


def key_of(name: str, channel: int = 1) -> str:
    """A characteristic's key: its own name, with the channel where that is needed."""
    key = fold(name)
    return f"{key}:ch{channel}" if channel > 1 or key in _RESERVED else key


def as_columns(samples: Sequence[Record]) -> Columns:
    held = {attribute for sample in samples for attribute in sample}
    return {name: [tuple(sample.get(name, ())) for sample in samples] for name in held}


def sample_fields(columns: Columns, source: str) -> list[Field]:
    """Every field that says anything about these samples."""
    fields = [_built_in(key, columns[key]) for key in BUILT_IN if key in columns]
    for channel, attribute in CHARACTERISTICS.items():
        fields += characteristic_fields(columns.get(attribute, ()), channel, source)
    return [field for field in fields if any(field.values)]


def characteristic_fields(
    samples: Sequence[Sequence[str]], channel: int, source: str
) -> list[Field]:
    """A field for each name. Text without a name is gathered under `characteristics_ch1`."""
    fields = _by_line(samples, channel, source)
    return _by_sample(samples, channel, source) if fields is None else fields


def _by_line(samples: Sequence[Sequence[str]], channel: int, source: str) -> list[Field] | None:
    """The fields where every sample has the same names in the same order, as in most series.

    They are those that `_by_sample` would give, in a fraction of its time.
    """
    if len(set(map(len, samples))) > 1:
        return None
    fields: dict[str, Field] = {}
    for line in zip(*samples, strict=True):
        texts, places = coded(line)
        if not (fact := one_fact_each(texts)):
            return None
        name, values = fact
        key = unused(key_of(name, channel), fields)
        fields[key] = _spread(Field.of(key, values, name=name, channel=channel), places)
        check_cells(len(samples), len(fields), source, most_columns=MOST_FIELDS)
    return list(fields.values())


def _by_sample(samples: Sequence[Sequence[str]], channel: int, source: str) -> list[Field]:
    distinct, places = coded(map(tuple, samples))  # many samples say the same, which is read once
    read = facts_of(samples)
    names: dict[str, str] = {}
    keys: dict[str, str] = {}
    rows = []
    for texts in distinct:
        facts = [fact for text in texts if text for fact in read[text]]
        check_cells(len(samples), max(len(names), len(facts)), source, most_columns=MOST_FIELDS)
        row: dict[str, str] = {}
        for name, value in facts:
            if name:
                key = keys.get(name) or keys.setdefault(name, key_of(name, channel))
                key = unused(key, row) if key in row else key
                row[key] = value
            else:
                key = CHARACTERISTICS[channel]
                row[key] = f"{row[key]}\n{value}" if key in row else value
            names.setdefault(key, name)
        rows.append(row)
    fields = []
    for key, name in names.items():
        field = Field.of(key, [row.get(key, "") for row in rows], name=name, channel=channel)
        fields.append(_spread(field, places))
    return fields


def _spread(field: Field, places: list[int]) -> Field:
    """A field of distinct texts as one of samples, given the place of each sample's text."""
    if len(field.values) < len(field.codes):
        places = list(map(field.codes.__getitem__, places))
    return structs.replace(field, codes=places)


def _built_in(key: str, column: Sequence[tuple[str, ...]]) -> Field:
    role = BUILT_IN[key]
    distinct, places = coded(column)
    if role == "file":
        distinct = [tuple(name for name in names if name.upper() != "NONE") for names in distinct]
    texts = ["\n".join(filter(None, lines)) for lines in distinct]
    return _spread(Field.of(key, texts, role, channel=1 + key.endswith("_ch2")), places)
