"""What changed between two manifests, row by row."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

import msgspec

from curator.export.checking import read_rows
from curator.export.manifest import package
from curator.garbage import collected_rarely
from curator.model.errors import InputError
from curator.model.manifest import Descriptor, Difference, Resource

Rows = dict[tuple[str, ...], dict[str, str]]
Tally = Counter[tuple[str, ...]]
_KEYS = {  # of the tables that have no primary key
    "left_out": ["cohort", "samples"],
    "overlaps": ["cohort", "sample", "other_accession", "other_sample"],
    "mappings": ["accession", "column", "sample"],
    "findings": ["accession", "check", "message"],
    "sources": ["accession", "part"],
}
_NOT_PROPERTIES = ("partner", "salt", "funnel", "prisma", "searches")


@collected_rarely()
def diff(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> list[Difference]:
    """How two manifests differ. It reads the files as they are, so it shows hand edits too."""
    folders = package.folder_of(old), package.folder_of(new)
    before, after = (package.read_descriptor(folder, check=False) for folder in folders)
    was, now = ({resource.path: resource for resource in d.resources} for d in (before, after))
    found: list[Difference] = []
    for path, resource in sorted((now | was).items(), key=lambda item: item[0] != "cohorts.csv"):
        files = [folder / path for folder in folders]
        if path not in was or path not in now:
            found.append(Difference("files", "added" if path in now else "removed", [path]))
        elif package.file_hash(files[0]) == package.file_hash(files[1]):
            continue
        elif resource.format == "csv":
            found += _compare(resource.name, *_unmatched(files, resource))
        else:
            found.append(Difference("files", "changed", [path]))
    found += _compare("searches", _searches(before), _searches(after))
    return [*found, *_compare("provenance", _properties(before), _properties(after))]


def _unmatched(files: list[Path], resource: Resource) -> Iterator[Rows]:
    """Each file's rows that the other lacks. Most are in both, and need no closer look."""
    primary = resource.schema.primary_key if resource.schema else []
    names = _KEYS.get(resource.name, primary)
    readers = [filter(None, read_rows(file)) for file in files]
    headers = [next(reader, []) for reader in readers]
    tables = _surplus(*readers) if headers[0] == headers[1] else map(_tallied, readers)
    for file, header, lines in zip(files, headers, tables, strict=True):
        if lacking := [name for name in names if name not in header]:
            raise InputError(str(file), f"no column {lacking[0]}; is it still comma-separated?", 1)
        rows, seen = Rows(), Tally()
        for line in lines.elements():
            row = dict(zip(header, line, strict=False))
            key = tuple(row.get(name, "") for name in names)
            seen[key] += 1
            rows[key if seen[key] == 1 else (*key, f"#{seen[key]}")] = row
        yield rows


def _surplus(old: Iterable[list[str]], new: Iterable[list[str]]) -> tuple[Tally, Tally]:
    """The rows that each table has more often than the other. Those side by side are not held."""
    differing = [pair for pair in zip_longest(old, new) if pair[0] != pair[1]]
    was, now = (_tallied(pair[side] for pair in differing if pair[side]) for side in (0, 1))
    return was - now, now - was


def _tallied(rows: Iterable[list[str]]) -> Tally:
    return Counter(map(tuple, rows))


def _properties(descriptor: Descriptor) -> Rows:
    stated = msgspec.to_builtins(descriptor.curator)
    own = {name: value for name, value in stated.items() if name not in _NOT_PROPERTIES}
    return {(): dict(_flattened("", own))}


def _searches(descriptor: Descriptor) -> Rows:
    return {
        (search.archive, search.date, search.query): dict(
            _flattened("", msgspec.to_builtins(search))
        )
        for search in descriptor.curator.searches
    }


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}" if name else key, inner)
    else:
        yield name, value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _compare(table: str, old: Rows, new: Rows) -> Iterator[Difference]:
    for key, row in (old | new).items():
        if key not in old or key not in new:
            yield Difference(table, "added" if key in new else "removed", list(key))
        elif old[key] != row:
            for column in old[key] | row:
                if (was := old[key].get(column, "")) != (now := row.get(column, "")):
                    yield Difference(table, "changed", list(key), column, was, now)
