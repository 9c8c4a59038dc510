"""The terminal UI."""

from curator.project import Project


def run(project: Project, accession: str | None = None) -> None:
    raise NotImplementedError
