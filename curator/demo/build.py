"""Writing the made-up studies as archive files, and reading them as any others are read."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from curator.demo.catalogue import SKETCHES, Sketch
from curator.model.errors import CuratorError
from curator.model.report import Progress
from curator.project import Project

_FIRST = 9_900_001  # far beyond the archives' own numbers
_NOTICE = "This study is made up, for trying curator out; it describes no real person."
STUDIES = {
    f"{'E-MTAB-' if sketch.arrayexpress else 'GSE'}{number}": sketch
    for number, sketch in enumerate(SKETCHES, _FIRST)
}


def build(project: Project, progress: Progress | None = None) -> None:
    """Add the studies, and confirm a few. Doing it again changes nothing."""
    if set(project.accessions()) - STUDIES.keys():
        raise CuratorError(
            f"{project.path} holds other studies, and made-up ones must not mix with them. "
            "Try: curator --db demo.db demo"
        )
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        report = project.add(folder, progress=progress)
    if report.failed:
        raise CuratorError(f"The demo could not be read: {report.failed[0].reason}")
    with Project(project.path, author="demo") as confirming:
        for accession, sketch in STUDIES.items():
            if sketch.confirmed and not confirming.history(accession):
                confirming.accept(accession, *confirming.review(accession).columns, "cohort")
                if sketch.waiver and not confirming.review(accession).best.passes:
                    confirming.waive(accession, "patients", sketch.waiver)


def write_files(folder: Path) -> None:
    sample_names: dict[tuple[object, ...], str] = {}
    for accession, sketch in STUDIES.items():
        samples = {}
        for person in sketch.patients:
            for i, visit in enumerate(sketch.visits):
                key = sketch.same_samples_as or accession, person.code, i
                name = sample_names.setdefault(key, f"GSM{10 * _FIRST + len(sample_names)}")
                written = {
                    k: str(write(person)) for k, write in (sketch.basics | sketch.fields).items()
                }
                title = "_".join([person.code, *visit.values()])
                samples[name] = title, {"tissue": sketch.tissue} | written | visit
        files = _magetab if sketch.arrayexpress else _series_matrix
        for name, rows in files(accession, sketch, samples).items():
            text = "".join("\t".join(row) + "\n" for row in rows)
            (folder / name).write_text(text, encoding="utf-8")


Samples = dict[str, tuple[str, dict[str, str]]]  # by name: a title and the annotations
Files = dict[str, list[list[str]]]


def _series_matrix(accession: str, sketch: Sketch, samples: Samples) -> Files:
    def row(key: str, cells: Iterable[str]) -> list[str]:
        return [key, *(f'"{cell}"' for cell in cells)]

    titles, annotations = zip(*samples.values(), strict=True)
    rows = [
        row("!Series_title", [f"Made up: {sketch.title}"]),
        row("!Series_geo_accession", [accession]),
        row("!Series_summary", [f"{sketch.summary} {_NOTICE}"]),
        row("!Series_type", ["Expression profiling by array"]),
        row("!Series_platform_id", [sketch.platform]),
        row("!Sample_title", titles),
        row("!Sample_geo_accession", samples),
        row("!Sample_organism_ch1", ["Homo sapiens"] * len(samples)),
        *(
            row("!Sample_characteristics_ch1", (f"{key}: {sample[key]}" for sample in annotations))
            for key in annotations[0]
        ),
        row("!Sample_platform_id", [sketch.platform] * len(samples)),
        ["!series_matrix_table_begin"],
        row('"ID_REF"', samples),
        ["!series_matrix_table_end"],
    ]
    return {f"{accession}_series_matrix.txt": rows}


def _magetab(accession: str, sketch: Sketch, samples: Samples) -> Files:
    keys = ["organism", *next(iter(samples.values()))[1]]
    header = [
        "Source Name",
        *(f"Characteristics[{key}]" for key in keys),
        "Assay Name",
        "Array Design REF",
    ]
    rows = [
        [title, "Homo sapiens", *annotations.values(), f"{title}_array", "A-AFFY-44"]
        for title, annotations in samples.values()
    ]
    about = [
        ["Comment[ArrayExpressAccession]", accession],
        ["Investigation Title", f"Made up: {sketch.title}"],
        ["Experiment Description", f"{sketch.summary} {_NOTICE}"],
        ["SDRF File", f"{accession}.sdrf.txt"],
    ]
    return {f"{accession}.idf.txt": about, f"{accession}.sdrf.txt": [header, *rows]}
