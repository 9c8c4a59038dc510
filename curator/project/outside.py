"""Taking suggestions from outside: a script, a published curation or a language model."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta, Struct, structs

from curator.files import user_path
from curator.model.columns import endpoint_name
from curator.model.curation.edits import each_part
from curator.model.curation.suggestion import RECORD, Evidence, Offer
from curator.model.errors import CuratorError, InputError
from curator.model.mapping import Constant, Mapping, apply, keys_read, quotation, walk
from curator.model.study import Study
from curator.model.text import listed
from curator.project.deciding.columns import checked_mapping
from curator.project.storage import writing
from curator.store.curation import outside

if TYPE_CHECKING:
    from curator.project import Project

LARGEST_FILE = 2**28
_LONGEST_QUOTE = 400  # a decision keeps its quotations, and must never hold a paper's text


class Proposal(Struct, frozen=True, forbid_unknown_fields=True):
    """One line of a file of suggestions."""

    accession: str
    column: str
    mapping: Mapping | None  # None withdraws this author's suggestion
    by: Annotated[str, Meta(pattern=r"\S", max_length=100)]
    reason: Annotated[str, Meta(max_length=1000)] = ""
    quotes: Annotated[list[str], Meta(max_length=10)] = []


class Refusal(Struct, frozen=True):
    line: int
    reason: str


class Suggested(Struct, frozen=True):
    """How many suggestions were added, and why each of the others was not."""

    added: int
    refused: list[Refusal]


def suggest(project: Project, file: str | PathLike[str]) -> Suggested:
    """Add the suggestions in a file of JSON lines. They are shown, and never confirmed, by this."""
    from curator.formats.text import decode

    path = user_path(file)
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(path.name, "a file of suggestions may have 256 MB at most")
    return suggest_lines(project, decode(path.read_bytes()).split("\n"))


def suggest_lines(project: Project, lines: Iterable[str]) -> Suggested:
    added, refused = [], []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                proposal = msgspec.json.decode(line, type=Proposal)
                added.append(add(project, project.study(proposal.accession), proposal))
            except (CuratorError, msgspec.ValidationError) as error:
                refused.append(Refusal(number, str(error).replace("`$.", "`")))
            except (msgspec.DecodeError, RecursionError) as error:
                refused.append(Refusal(number, f"{error}; write one whole object on each line"))
    project.refresh()
    return Suggested(len(added), refused)


def add(project: Project, study: Study, proposal: Proposal) -> Offer | None:
    """Check one suggestion against `study` and store it, or raise what is wrong with it."""
    author = " ".join(proposal.by.split())
    if author == RECORD:
        raise CuratorError(f"“{RECORD}” stands for curator's own rules; give another `by`")
    if proposal.mapping is None:
        with writing(project):
            if not outside.drop(project.db, study.accession, proposal.column, author):
                raise CuratorError(f"{author} has no suggestion for {proposal.column} to withdraw")
        return None
    mapping = tried(project, study, proposal.column, proposal.mapping)
    inner = [part.quote for part in walk(mapping) if isinstance(part, Constant) and part.quote]
    evidence = _evidence(study, mapping, [*dict.fromkeys([*proposal.quotes, *inner])])
    # The quotations are kept as evidence, where the gate for restricted text can see them.
    mapping = each_part(
        mapping, lambda m: structs.replace(m, quote="") if isinstance(m, Constant) else m
    )
    offer = Offer(proposal.column, mapping, author, proposal.reason.strip(), evidence)
    with writing(project):
        outside.put(project.db, study.accession, offer)
    return offer


def tried(project: Project, study: Study, column: str, mapping: Mapping) -> Mapping:
    """The mapping with its values made standard, if it gives any sample a value of the column."""
    columns = project.protocol.columns
    if column not in columns and endpoint_name(column) == column:
        raise CuratorError(
            f"There is no column “{column}”. Declare it in the protocol's [variables], or choose "
            f"from {listed(columns, 60)}."
        )
    mapping = checked_mapping(project, study, column, mapping)
    if not any(apply(mapping, study, column)):
        raise CuratorError(f"The mapping gives no sample of {study.accession} a value of {column}.")
    return mapping


def _evidence(study: Study, mapping: Mapping, quotes: list[str]) -> list[Evidence]:
    evidence = []
    for quote in quotes:
        if not (place := quotation(quote, study)):
            raise CuratorError(f"Neither the record nor a stored paper says “{quote[:80]}”.")
        evidence.append(Evidence(" ".join(quote.split())[:_LONGEST_QUOTE], *place))
    fields = [study.fields[key] for key in keys_read(mapping)]
    if not (evidence or fields):
        raise CuratorError("A mapping that reads no field needs a quotation to support it.")
    return evidence or [Evidence(value, fields[0].key) for value in fields[0].values if value][:3]
