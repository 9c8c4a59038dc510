"""The coverage screen with 2,000 studies, beside itself with 200. Times are as in `time_tui`."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from msgspec import structs

from benchmarks.harness import Row
from benchmarks.time_tui import SCREEN, compared, timed, with_studies
from curator.model.coverage import coverage_of
from curator.project import Project
from curator.project.storage import writing
from curator.store import studies
from curator.store.derived import coverage
from curator.tui.app import CuratorApp


def with_rows(path: Path, count: int) -> Project:
    """Each study has a copy of the first one's rows."""
    project = with_studies(path, count)
    rows = coverage_of(project.review("GSE1"), project.protocol.columns).values()
    with writing(project):
        for name in project.accessions():
            copies = [structs.replace(row, accession=name) for row in rows]
            coverage.put(project.db, studies.id_of(project.db, name), copies, {})
    return project


async def in_coverage(project: Project) -> dict[str, float]:
    app = CuratorApp(project)
    async with app.run_test(size=SCREEN) as pilot:
        await pilot.pause()
        times = {"Open the coverage screen": await timed(app, "m") + await timed(app, "enter")}
        times["Coverage: the next variable"] = median([await timed(app, "tab") for _ in range(3)])
        times["Coverage: confirm a study, on disk"] = await timed(app, "enter")
        await timed(app, "z")  # the next run confirms the same
        times["Coverage: to the last study"] = await timed(app, "end")
    return times


def run(folder: Path, quick: bool) -> Iterator[Row]:
    many = 400 if quick else 2_000
    projects = with_rows(folder / "few.db", 200), with_rows(folder / "many.db", many)
    yield from compared(in_coverage, *projects, ("200 studies", f"{many:,} studies"))
