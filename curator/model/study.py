"""What an archive says about a study. Nothing here is ever edited by a curator."""

from collections.abc import Container, Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from msgspec import Struct, structs

from curator.model.collected.paper import Paper
from curator.model.text import digest

_T = TypeVar("_T")
Role = Literal[
    "characteristic",  # a submitter's annotation or experimental factor
    "table",  # a column of a clinical table, whether the series' own or attached
    "title",
    "material",  # GEO's source name: free text on what was sampled
    "source",  # the SDRF's Source Name: an identifier
    "description",
    "organism",
    "platform",
    "protocol",  # how the material was treated or grown
    "file",  # addresses or names of raw files, separated by newlines
    "relation",  # such as "Reanalysis of: GSM1", separated by newlines
    "other",
]
PartKind = Literal["samples", "series", "table", "listing", "text"]
ATTACHED = "attached "  # starts the name of each part that `attach` stored
_PRECEDENCE: tuple[PartKind, ...] = get_args(PartKind)
Scope = Literal[
    "samples",  # it describes these very samples
    "study",  # it describes this study, and gives background too
    "background",  # it may describe more patients than the study has, as a paper does
]
_RECORD_SCOPES: dict[str, Scope] = {
    "title": "samples",
    "summary": "study",
    "design": "samples",
    "protocols": "samples",
}


def coded(items: Iterable[_T]) -> tuple[list[_T], list[int]]:
    """The distinct items in the order in which they come, and each item's place among them."""
    items = list(items)
    distinct = list(dict.fromkeys(items))
    if len(distinct) == 1:
        return distinct, [0] * len(items)
    if len(distinct) == len(items):
        return distinct, list(range(len(items)))
    places = {item: place for place, item in enumerate(distinct)}
    return distinct, [places[item] for item in items]


class Field(Struct, frozen=True, omit_defaults=True):
    """One raw annotation of every sample: its distinct values, and a code per sample."""

    key: str  # unique in the study; mappings name a field by it
    name: str  # as the source writes it
    role: Role
    values: list[str]  # "" stands for a sample that lacks the field
    codes: list[int]
    channel: int = 1
    unit: str = ""  # only where the source states one apart from the name and the values
    restricted: bool = False

    @classmethod
    def of(
        cls,
        key: str,
        cells: Iterable[str],
        role: Role = "characteristic",
        *,
        name: str = "",
        channel: int = 1,
        unit: str = "",
        restricted: bool = False,
    ) -> "Field":
        return cls(key, name or key, role, *coded(cells), channel, unit, restricted)

    def cells(self) -> list[str]:
        return [*map(self.values.__getitem__, self.codes)]


class Relation(Struct, frozen=True):
    kind: Literal["superseries_of", "subseries_of", "reanalysis_of", "reanalysed_by", "mirror_of"]
    accession: str


class About(Struct, frozen=True, omit_defaults=True):
    """The study's own record. Dates are ISO; empty means not stated."""

    title: str = ""
    summary: str = ""
    design: str = ""
    protocols: str = ""  # MAGE-TAB keeps protocol text by study; GEO keeps it in sample fields
    organisms: list[str] = []
    types: list[str] = []
    platforms: list[str] = []  # as declared, held or not
    sample_count: int = 0  # as declared, held or not
    released: str = ""
    updated: str = ""
    pubmed_ids: list[str] = []
    relations: list[Relation] = []
    files: list[str] = []  # supplementary files, by address


class Passage(Struct, frozen=True, omit_defaults=True):
    """A piece of prose about a study."""

    name: str  # unique in the study; evidence names a passage by it
    text: str
    scope: Scope = "background"
    restricted: bool = False


class Part(Struct, frozen=True):
    """What one file says of one study. It replaces only the stored part of the same name.

    A `samples` part brings samples; a `table` part annotates those that others brought; a
    `series` part has only `about`; a `listing` is a search result's abridged `about`; a `text`
    part has only `passages`, such as those of a paper.
    """

    accession: str
    name: str
    kind: PartKind
    source: str  # a file's name or an address; never a local folder
    about: About = About()
    samples: list[str] = []
    fields: list[Field] = []
    passages: list[Passage] = []
    paper: Paper | None = None  # whose text the passages are

    @property
    def checksum(self) -> str:
        """A digest of the content as read, so that a repacked file counts as unchanged."""
        text = [*self.passages, *filter(None, [self.paper])]
        return digest([self.kind, self.about, self.samples, self.fields, *text])


class Study(Struct, frozen=True, dict=True):
    """The union of a study's parts. Every field has one code for each of `samples`."""

    accession: str
    about: About
    samples: list[str]
    fields: dict[str, Field]
    added_passages: list[Passage] = []  # those that are not of the archive's record
    papers: list[Paper] = []

    @classmethod
    def of(cls, parts: Iterable[Part]) -> "Study":
        ordered = sorted(parts, key=lambda part: (_PRECEDENCE.index(part.kind), part.name))
        bringing = [part for part in ordered if part.kind == "samples"]
        samples = list(dict.fromkeys(sample for part in bringing for sample in part.samples))
        fields = _fields(ordered, samples)
        passages = [passage for part in ordered for passage in part.passages]
        papers = [part.paper for part in ordered if part.paper]
        return cls(ordered[0].accession, _about(ordered), samples, fields, passages, papers)

    def with_role(self, *roles: Role) -> list[Field]:
        return [field for field in self.fields.values() if field.role in roles]

    def is_restricted(self, key: str) -> bool:
        return key in self.fields and self.fields[key].restricted

    def cells(self, role: Role) -> list[str]:
        """The cells of the first field in a role, or blanks."""
        fields = self.with_role(role)
        return fields[0].cells() if fields else [""] * len(self.samples)

    @property
    def archive(self) -> str:
        return archive_of(self.accession)

    @cached_property
    def platforms(self) -> list[str]:
        held = {value for field in self.with_role("platform") for value in field.values}
        return sorted((held | set(self.about.platforms)) - {""})

    @property
    def sample_count(self) -> int:
        """The samples held or, for a study known only by its record, those it declares."""
        return len(self.samples) or self.about.sample_count

    @property
    def pubmed_ids(self) -> list[str]:
        """The ids that the record names, and those of papers that a curator picked."""
        return list(dict.fromkeys([*self.about.pubmed_ids, *(paper.pmid for paper in self.papers)]))

    @property
    def prose(self) -> dict[str, str]:
        """The prose of the archive's record, by the names of its passages."""
        return {name: text for name in _RECORD_SCOPES if (text := getattr(self.about, name))}

    @cached_property
    def passages(self) -> dict[str, Passage]:
        """All that is written about the study, by the names that evidence uses for it."""
        own = (Passage(name, text, _RECORD_SCOPES[name]) for name, text in self.prose.items())
        return {passage.name: passage for passage in (*own, *self.added_passages)}


class Archive(NamedTuple):
    name: str
    prefix: str  # how its accessions start
    page: str  # the address of a study's page for people, less the accession


ARCHIVES = {
    "geo": Archive("GEO", "G", "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc="),
    "arrayexpress": Archive(
        "ArrayExpress", "E-", "https://www.ebi.ac.uk/biostudies/arrayexpress/studies/"
    ),
}


def archive_of(accession: str) -> str:
    """The key of the archive that an accession belongs to; GEO's, if it fits none."""
    return next((key for key, a in ARCHIVES.items() if accession.startswith(a.prefix)), "geo")


def page_of(accession: str) -> str:
    """The archive's page for people."""
    return ARCHIVES[archive_of(accession)].page + accession


def unused(key: str, *taken: Container[str]) -> str:
    """`key`, or for a repeat `key#2`, `key#3` and so on."""
    candidate, number = key, 1
    while any(candidate in keys for keys in taken):
        number += 1
        candidate = f"{key}#{number}"
    return candidate


def table_key(key: str, own: Container[str], others: Container[str]) -> str:
    """A table's column never mixes with another part's field, which may be coded otherwise."""
    return unused(f"{key}:table" if key in others or key == "sample" else key, own, others)


def _about(parts: list[Part]) -> About:
    """Each statement from the newest record that makes it."""
    newest = sorted(parts, key=lambda p: (p.kind != "listing", p.about.updated), reverse=True)
    stated: dict[str, Any] = {}
    for part in reversed(newest):
        stated |= {name: value for name, value in structs.asdict(part.about).items() if value}
    # Each platform's part knows only the organisms of its own samples.
    if held := {name for part in parts if part.samples for name in part.about.organisms}:
        stated["organisms"] = sorted(held)
    return About(**stated)


def _fields(parts: list[Part], samples: list[str]) -> dict[str, Field]:
    holders: dict[str, list[tuple[Part, Field]]] = {}
    for part in parts:
        for field in part.fields:
            # Attached tables have one key only where `attach` found that they continue each other.
            first = holders[field.key][0][0] if field.key in holders else None
            if part.kind == "table" and first and not _are_attached(first, part):
                own = {other.key for other in part.fields}
                field = structs.replace(field, key=table_key(field.key, own, holders))
            holders.setdefault(field.key, []).append((part, field))
    return {key: _aligned(held, samples) for key, held in holders.items()}


def _are_attached(*parts: Part) -> bool:
    return all(part.name.startswith(ATTACHED) for part in parts)


def _aligned(held: list[tuple[Part, Field]], samples: list[str]) -> Field:
    first_part, first = held[0]
    if len(held) == 1 and first_part.samples == samples:
        return first
    # Parts that state different units keep them in the cells, so that none is misread.
    mixed_units = len({field.unit for _, field in held}) > 1
    cells: dict[str, str] = {}
    for part, field in reversed(held):
        suffix = f" {field.unit}" if mixed_units and field.unit else ""
        pairs = zip(part.samples, field.cells(), strict=True)
        cells |= {sample: cell + suffix for sample, cell in pairs if cell}
    merged = Field.of(first.key, (cells.get(sample, "") for sample in samples))
    return structs.replace(
        first,
        values=merged.values,
        codes=merged.codes,
        unit="" if mixed_units else first.unit,
        restricted=any(field.restricted for _, field in held),
    )
