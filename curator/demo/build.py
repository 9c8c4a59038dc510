from curator.model.report import Progress
from curator.project import Project


def build(project: Project, progress: Progress | None = None) -> None:
    raise NotImplementedError
