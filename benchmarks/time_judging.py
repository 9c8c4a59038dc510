"""Adding and judging again, beside GEOparse and the older version that CURATOR_OLDER names."""

import gzip
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import curator
from benchmarks.cohorts import trial
from benchmarks.harness import CURATOR, OLDER, SHARED, Cost, Row, python, time_process
from benchmarks.time_drugs import write_release
from benchmarks.time_formats import GEOPARSE
from curator.formats.read import read_file
from curator.model.study import Part
from curator.store.derived import pending

REAL = SHARED / "data" / "corpus" / "unkeyed"
CLINICAL_SAMPLES = 143


def run(folder: Path, quick: bool) -> Iterator[Row]:
    if not OLDER:
        print("judging: set CURATOR_OLDER to compare with an older version", file=sys.stderr)
    write_release(folder / "GI50.csv", 100_000)
    if real := sorted(REAL.glob("*_series_matrix.txt.gz"))[: 60 if quick else None]:
        (given := folder / "real").mkdir()
        for path in real:
            shutil.copy(path, given)
            write_family(read_file(path)[0], folder / "real-soft" / path.name)
        yield from compared(given, folder / "real-soft", size := f"{len(real):,} real series")
        first = read_file(real[0])[0].accession
        for words in (["--help"], ["funnel"], ["show", first]) if OLDER else ():
            ours = time_process([*CURATOR, "--db", folder / "real.db", *words], 15)
            older = time_process([OLDER, "--db", folder / "real.older.db", *words], 15)
            yield Row(words[0], "CLI", size, ours, "older version", older, 1)

    costs = []
    for count in (6, 60) if quick else (100, 1000):
        given = folder / f"clinical{count}"
        for n in range(1, count + 1):
            write_family(trial(n, CLINICAL_SAMPLES, 20 * (n % 10 == 0)), given / f"GSE{n}")
        size = f"{count:,} made-up trials of {CLINICAL_SAMPLES}"
        rows = list(compared(given, given, size))
        yield from rows
        costs.append(next(row.ours for row in rows if row.feature == "protocol use"))
    yield Row("protocol use", "CLI", size, costs[1], "a tenth as many", costs[0], 12)


def write_family(part: Part, path: Path) -> None:
    """A study as a family SOFT file, since GEOparse cannot read a series matrix."""
    tags = {"title": "title", "material": "source_name_ch1", "platform": "platform_id"}
    tags |= {"organism": "organism_ch1", "description": "description"}
    about, cells = part.about, [(field, field.cells()) for field in part.fields]
    lines = [f"^SERIES = {part.accession}", f"!Series_geo_accession = {part.accession}"]
    lines += [f"!Series_title = {about.title}", f"!Series_summary = {about.summary}"]
    lines += [f"!Series_sample_id = {sample}" for sample in part.samples]
    for place, sample in enumerate(part.samples):
        lines += [f"^SAMPLE = {sample}", f"!Sample_geo_accession = {sample}"]
        for field, cell in ((field, own[place]) for field, own in cells if own[place]):
            if field.role == "characteristic":
                lines.append(f"!Sample_characteristics_ch1 = {field.name}: {cell}")
            else:
                lines.append(f"!Sample_{tags.get(field.role, field.key)} = {cell}")
    path.parent.mkdir(exist_ok=True)
    with gzip.open(f"{path}_family.soft.gz", "wt", encoding="utf-8") as file:
        file.writelines(" ".join(line.split()) + "\n" for line in lines)


def compared(given: Path, soft: Path, size: str) -> Iterator[Row]:
    """`soft` has the studies of `given` in the format that GEOparse reads."""
    ours = costs_of(CURATOR, given, given.with_suffix(".db"))
    older = costs_of([OLDER], given, given.with_suffix(".older.db")) if OLDER else {}
    for name, cost in ours.items():
        limit = 1 / 4 if name == "add" else 1 / 10
        yield Row(
            name, "CLI", size, cost, "the older version" * bool(older), older.get(name), limit
        )
    peer = time_process(python(GEOPARSE, soft), 1)
    yield Row("add", "CLI", size, ours["add"], "GEOparse, which only reads", peer, 1 / 2)

    command = [*CURATOR, "--db", given.with_suffix(".db"), "funnel"]
    judged = time_process(command)
    with curator.open(given.with_suffix(".db")) as project:
        unjudged = time_process(command, before=partial(pending.mark_all, project.db))
        project.refresh()
    yield Row("funnel, with nothing judged", "CLI", size, unjudged, "with all judged", judged)


def costs_of(program: list[str], given: Path, store: Path) -> dict[str, Cost]:
    def cost(*words: object) -> Cost:
        return time_process([*program, "--db", store, *words], 1)

    costs = {"add": cost("add", given)}
    cost("drugs", "load", given.with_name("GI50.csv"))
    costs["drugs use"] = cost("drugs", "use", "shipped")
    return costs | {"protocol use": cost("protocol", "use", "rnaseq-survival")}
