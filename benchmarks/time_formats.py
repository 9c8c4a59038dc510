"""`add` and `attach`, on made-up files, beside GEOparse, pandas and only decompressing."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from isal import igzip

import curator
from benchmarks.harness import CURATOR, Row, python, time_call, time_process
from curator.formats.read import read_file

PROBES = 22_283
INFLATE = """import sys; from isal import igzip
for name in sys.argv[1:]:
    with igzip.open(name) as file:
        while file.read(2**18): pass"""
GEOPARSE = """import sys, pathlib, GEOparse
given = pathlib.Path(sys.argv[1])
for path in sorted(given.iterdir()) if given.is_dir() else [given]:
    GEOparse.get_GEO(filepath=str(path), silent=True)"""
PANDAS_JOIN = """import sys, pandas, sqlite3
table = pandas.read_csv(sys.argv[1], dtype=str)
samples = pandas.DataFrame({"patient": [f"P{n}" for n in range(len(table))]})
samples.merge(table, on="patient").to_sql("t", sqlite3.connect(sys.argv[2]), if_exists="replace")"""


def tables(chance: random.Random) -> list[str]:
    """A few expression tables. Each is far longer than gzip's window, so reuse packs no better."""
    return [
        "#ID_REF =\n#VALUE =\n#ABS_CALL =\n#DETECTION =\n!sample_table_begin\n"
        "ID_REF\tVALUE\tABS_CALL\tDETECTION\n"
        + "".join(
            f"{200000 + probe}_s_at\t{chance.lognormvariate(6, 1):.1f}\t{chance.choice('PAM')}"
            f"\t{chance.random():.6f}\n"
            for probe in range(PROBES)
        )
        + "!sample_table_end\n"
        for _ in range(4)
    ]


def family(folder: Path, number: int, size: int, data: list[str]) -> Path:
    chance, first = random.Random(number), number * 100_000
    path = folder / f"GSE{number}_family.soft.gz"
    folder.mkdir(exist_ok=True)
    with igzip.open(path, "wt", compresslevel=3) as file:
        file.write(
            f"^SERIES = GSE{number}\n!Series_title = Made-up breast cancer series {number}\n"
            f"!Series_geo_accession = GSE{number}\n!Series_platform_id = GPL96\n"
        )
        file.writelines(f"!Series_sample_id = GSM{first + n}\n" for n in range(size))
        for n in range(size):
            facts = {
                "patient id": f"P{n}",
                "age": chance.randint(30, 80),
                "response": chance.choice(["pCR", "RD"]),
                "os months": f"{chance.uniform(1, 99):.1f}",
            }
            file.write(
                f"^SAMPLE = GSM{first + n}\n!Sample_title = Tumour {number}-{n}\n"
                f"!Sample_geo_accession = GSM{first + n}\n!Sample_organism_ch1 = Homo sapiens\n"
                + "".join(f"!Sample_characteristics_ch1 = {k}: {v}\n" for k, v in facts.items())
                + f"!Sample_data_processing = {'Made-up boilerplate. ' * 20}\n"
                + f"!Sample_platform_id = GPL96\n{chance.choice(data)}"
            )
    return path


def run(folder: Path, quick: bool) -> Iterator[Row]:
    store, repeats = folder / "formats.db", 1 if quick else 3
    data = tables(random.Random(0))

    def fresh() -> None:
        for path in folder.glob("formats.db*"):
            path.unlink()

    def add(source: Path, times: int = repeats):
        return time_process([*CURATOR, "--db", store, "add", source], times, before=fresh)

    def add_by_library(source: Path) -> None:
        fresh()
        with curator.open(store) as project:
            project.add(source)

    def inflate(path: Path) -> None:
        with igzip.open(path) as file:
            while file.read(2**18):
                pass

    for megabytes in (40,) if quick else (40, 400):
        path = family(folder / "large", megabytes, megabytes * 10**6 // len(data[0]), data)
        size, is_target = f"{megabytes} MB of SOFT", megabytes == 400
        ours, near = add(path), 2.5 if is_target else None
        floor = time_process(python(INFLATE, path), repeats)
        yield Row("add", "CLI", size, ours, "only decompressing", floor, near)
        peer = time_process(python(GEOPARSE, path), 1)
        yield Row("add", "CLI", size, ours, "GEOparse", peer, 1 / 20 if is_target else 1 / 2)
        ours = time_call(partial(add_by_library, path), repeats)
        floor = time_call(partial(inflate, path), repeats)
        yield Row("add", "library", size, ours, "only decompressing", floor, near)
        path.unlink()

    paths = [family(folder / "many", number, 30, data) for number in range(1, 5 if quick else 21)]
    floor = time_process(python(INFLATE, *paths), repeats)
    size = f"{len(paths)} files of 20 MB"
    yield Row("add a folder", "CLI", size, add(paths[0].parent), "decompressing on one core", floor)

    for count in (85,) if quick else (850, 8500):
        paths = [family(folder / f"tiny{count}", 1000 + n, 6, [""]) for n in range(count)]
        size, peer = f"{count:,} tiny files", time_process(python(GEOPARSE, paths[0].parent), 1)
        yield Row("add a folder", "CLI", size, add(paths[0].parent, 1), "GEOparse", peer, 1 / 2)
        ours = time_call(lambda paths=paths: [*map(read_file, paths)], 1)
        yield Row("read files", "library", size, ours, "GEOparse", peer, 1 / 2)

    for rows in (300,) if quick else (300, 3000):
        add_by_library(family(folder / "clinical", 7, rows, [""]))
        chance, table = random.Random(rows), folder / "clinical.csv"
        header = ",".join(["patient", *(f"marker {n}" for n in range(30))])
        values = (",".join(f"{chance.random():.3f}" for _ in range(30)) for _ in range(rows))
        table.write_text("\n".join([header, *(f"P{n},{row}" for n, row in enumerate(values))]))

        def detach(table: Path = table) -> None:
            with curator.open(store) as project:
                project.attach("GSE7", table)
                project.detach("GSE7", table)

        command = [*CURATOR, "--db", store, "attach", "GSE7", table]
        peer = time_process(python(PANDAS_JOIN, table, folder / "peer.db"), repeats)
        ours = time_process(command, repeats, before=detach)
        yield Row("attach", "CLI", f"{rows:,} rows", ours, "pandas, told the key", peer)
        with curator.open(store) as project:
            detach()
            ours = time_call(partial(project.attach, "GSE7", table), 1)
        yield Row("attach", "library", f"{rows:,} rows", ours)
