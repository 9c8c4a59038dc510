"""Find, curate and export public patient cohorts. Start with `curator.open`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from curator.export.reader import Manifest
    from curator.project import Project

__version__ = "0.1.0"
__all__ = ["load_manifest", "open"]


def open(
    path: str | PathLike[str] = "curator.db",
    *,
    author: str | None = None,
    create: bool = True,
) -> Project:
    """Open the project at `path`. Decisions are signed with `author`."""
    from curator.project import Project

    return Project(path, author=author, create=create)


def load_manifest(folder: str | PathLike[str]) -> Manifest:
    """Read an exported manifest as typed DataFrames. No store is needed."""
    from curator.export.reader import load_manifest

    return load_manifest(folder)
