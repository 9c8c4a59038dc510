"""The terminal UI at a large size, beside itself at a small one.

A time runs from the key, or from the start, until the frame has been laid out and drawn. The app
runs headless at 120x40, so the terminal's own drawing is not in it.
"""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from msgspec import structs
from textual import events

import curator
from benchmarks.harness import Cost, Row
from curator.model.search import Document
from curator.model.study import About, Field, Part
from curator.project import Project
from curator.project.storage import store_parts, writing
from curator.qualify.funnel import queue_entry_of
from curator.store import studies
from curator.store.derived import pending, queue
from curator.store.search import indexing
from curator.tui.app import CuratorApp

SCREEN = (120, 40)


def made_up(accession: str, samples: int, fields: int) -> Part:
    cells = {
        "tissue": lambda n: "breast cancer tumour",
        "treatment": lambda n: "epirubicin",
        "response": lambda n: "RD" if n % 5 else "pCR",
        "patient id": lambda n: f"P{n}",
    }
    built = [Field.of(key, map(write, range(samples))) for key, write in cells.items()]
    built += [
        Field.of(f"marker {k}", (f"level {n * (k + 3) % (7 * k + 5)}" for n in range(samples)))
        for k in range(fields - len(built))
    ]
    about = About("A made-up trial", organisms=["Homo sapiens"], platforms=["GPL570"])
    names = [f"GSM{n + 1}" for n in range(samples)]
    return Part(accession, "GPL570", "samples", "made up", about, names, built)


def with_studies(path: Path, count: int) -> Project:
    """One study is judged; the others have a copy of its line in the queue, and a title to find."""
    project = with_samples(path, 120, 10)
    review = project.review("GSE1")
    line = structs.replace(queue_entry_of(review), state="new")
    names = [f"GSE{n}" for n in range(2, count + 1)]
    with writing(project):
        store_parts(project, (Part(name, "listing", "listing", "made up") for name in names))
        for n, name in enumerate(names):
            study = studies.id_of(project.db, name)
            pending.take(project.db, study)
            copy = structs.replace(line, accession=name, promise=n * 7919 % 10_007)
            queue.put(project.db, study, copy, review.stop)
            title = f"made up {'series' if n % 10 else 'trial'} of group{n % 997}"
            indexing.put_document(project.db, study, "", Document(title, "", ""))
    return project


def with_samples(path: Path, samples: int, fields: int) -> Project:
    project = curator.open(path, author="benchmark")
    store_parts(project, [made_up("GSE1", samples, fields)])
    project.refresh()
    return project


async def painted(app: CuratorApp) -> None:
    """Wait for the app to take its keys, then draw the frame as a terminal would get it."""
    taken = asyncio.Event()
    app.call_later(taken.set)
    await taken.wait()
    app.screen._refresh_layout()
    app.screen._compositor.render_full_update().render_segments(app.console)


async def timed(app: CuratorApp, key: str) -> float:
    await asyncio.sleep(0.03)
    start = time.perf_counter()
    app.post_message(events.Key(key, key if len(key) == 1 else None))
    await painted(app)
    return time.perf_counter() - start


async def in_queue(project: Project) -> dict[str, float]:
    start = time.perf_counter()
    app = CuratorApp(project)
    async with app.run_test(size=SCREEN):
        await painted(app)
        times = {"Open the queue": time.perf_counter() - start}
        times["Flag a study, on disk"] = median([await timed(app, "asterisk") for _ in range(4)])
        for name, key in (("Queue: a line down", "down"), ("Queue: a page down", "pagedown")):
            times[name] = median([await timed(app, key) for _ in range(4)])
        times["Queue: to the last study"] = await timed(app, "end")
        await timed(app, "slash")
        times["Type a search that a tenth match, slowest key"] = max(
            [await timed(app, key) for key in "trial"]
        )
        await timed(app, "escape")
        await timed(app, "home")
        await app.open("GSE1")
        times["Accept a step, on disk"] = median([await timed(app, "enter") for _ in range(3)])
        for _ in range(3):  # the next run accepts the same
            await timed(app, "z")
        await timed(app, "escape")
    return times


async def in_grid(project: Project) -> dict[str, float]:
    app = CuratorApp(project, "GSE1")
    async with app.run_test(size=SCREEN) as pilot:
        await pilot.pause()
        times = {"Open the sample grid": await timed(app, "s")}
        for name, key in (("Grid: a line down", "down"), ("Grid: a column right", "right")):
            times[name] = median([await timed(app, key) for _ in range(5)])
        times["Grid: to the last sample"] = await timed(app, "end")
    return times


def compared(measure, small: Project, large: Project, sizes: tuple[str, str]) -> Iterator[Row]:
    """The two take turns, so that a busy machine slows both."""
    with small, large:
        runs = [[asyncio.run(measure(project)) for project in (small, large)] for _ in range(5)]
    for name in runs[0][0]:
        floor, ours = (Cost(min(pair[side][name] for pair in runs)) for side in (0, 1))
        yield Row(name, "TUI", sizes[1], ours, f"itself at {sizes[0]}", floor, 1.5)


def run(folder: Path, quick: bool) -> Iterator[Row]:
    many, samples = (1_000, 500) if quick else (100_000, 20_000)
    queues = with_studies(folder / "few.db", 200), with_studies(folder / "many.db", many)
    yield from compared(in_queue, *queues, ("200 studies", f"{many:,} studies"))
    grids = with_samples(folder / "small.db", 100, 10), with_samples(folder / "big.db", samples, 60)
    yield from compared(in_grid, *grids, ("100 by 10", f"{samples:,} samples by 60 fields"))
