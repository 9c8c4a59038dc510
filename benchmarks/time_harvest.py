"""Harvesting and fetching, from a loopback stand-in with latency and the archives' limits."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.request import urlopen

import curator
from benchmarks.harness import CURATOR, SHARED, Cost, Row, python, time_call, time_process
from curator.model.protocol import Filters

STANDIN = SHARED / "tools" / "archive_standin.py"
TRIALS = SHARED / "data" / "trials"
SERIES = 23  # in TRIALS
PROBES = 22_283  # on HG-U133A
LATENCY_MS = 100
HARVEST = ("harvest", "--archive", "geo", "--min-samples", 1)

# The route of GEOquery's getGEO: each series' listing, then its whole matrices, one after another.
WHOLE_FILES = """
import gzip, os, re, sys, requests
session = requests.Session()
for gse in sys.argv[1:]:
    folder = f"{os.environ['CURATOR_GEO_FILES_URL']}/series/{gse[:-3]}nnn/{gse}/matrix/"
    for name in re.findall(r'href="(GSE[^"]+)"', session.get(folder).text):
        with session.get(folder + name, stream=True) as reply:
            header = [line for line in gzip.open(reply.raw) if line.startswith(b"!")]
"""
DOWNLOAD_ALONE = """
import sys
from curator.cli import main
from curator.project.refreshing.batches import Refresher
Refresher.keep_up = Refresher.finish = lambda *_: None
main()
"""
PANDAS = """
import os, sys, pandas
gse = sys.argv[1]
folder = f"{os.environ['CURATOR_GEO_FILES_URL']}/series/{gse[:-3]}nnn/{gse}/matrix/"
pandas.read_csv(f"{folder}{gse}_series_matrix.txt.gz", sep="\\t", comment="!", index_col=0)
"""


def run(folder: Path, quick: bool) -> Iterator[Row]:
    if not STANDIN.exists():
        print("harvest: skipped; set CURATOR_SHARED to the real archive files", file=sys.stderr)
        return
    with patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "cache"), no_proxy="127.0.0.1"):
        for copies in (1,) if quick else (2, 20):
            yield from _harvests(folder / f"harvest-{copies}", copies, with_peer=copies < 20)
        yield _bytes_moved(folder / "bytes.db")
        for probes in (2_000,) if quick else (PROBES, 10 * PROBES):
            yield from _fetches(folder, probes)


@contextmanager
def serving(files: Path, copies: int, probes: int, *, limits: bool = True) -> Iterator[None]:
    options = ["--copies", copies, "--pad-rows", probes, "--latency", LATENCY_MS]
    options += [] if limits else ["--no-rate-limit"]
    command = [sys.executable, *map(str, [STANDIN, files, *options])]
    with subprocess.Popen(command, stdout=-1, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            exports = [server.stdout.readline().split()[1].split("=") for _ in range(5)]
            with patch.dict(os.environ, exports):
                yield
        finally:
            server.terminate()


def _traffic() -> dict:
    with urlopen(f"{os.environ['CURATOR_GEO_FILES_URL']}/_stats") as reply:
        return json.load(reply)


def _harvests(folder: Path, copies: int, with_peer: bool) -> Iterator[Row]:
    folder.mkdir()
    db, count = folder / "cli.db", SERIES * copies
    size, command = f"{count} series, {LATENCY_MS} ms away", [*CURATOR, "--db", db, *HARVEST]
    with serving(TRIALS, copies, PROBES):
        whole = time_process(command, 1)
        traffic = _traffic()
        if traffic["pace_429"] or traffic["pace_403"]:
            raise RuntimeError(f"the harvest broke a rate limit: {traffic}")
        online = Cost(traffic["last_request"] - traffic["first_request"] + LATENCY_MS / 1000)
        yield Row("harvest: downloading", "CLI", size, online, "10 a second", Cost(count / 10), 1)
        alone = time_process(python(DOWNLOAD_ALONE, "--db", folder / "alone.db", *HARVEST), 1)
        yield Row("harvest, with verdicts", "CLI", size, whole, "downloading alone", alone, 1.2)
        again = time_process(command, 1)
        yield Row("harvest again, unchanged", "CLI", size, again, "the first harvest", whole)
        if with_peer:
            with curator.open(folder / "library.db") as project:
                call = time_call(lambda: project.harvest(Filters(min_samples=1), "geo"), 1)
                peer = time_process(python(WHOLE_FILES, *project.accessions()), 1)
            for interface, cost in (("CLI", whole), ("library", call)):
                name = "whole matrices in turn, as GEOquery"
                yield Row("harvest, with verdicts", interface, size, cost, name, peer, 0.5)


def _bytes_moved(db: Path) -> Row:
    with serving(TRIALS, 1, PROBES):
        around_100 = ("--min-samples", 90, "--max-samples", 120)
        cost = time_process([*CURATOR, "--db", db, *HARVEST, *around_100], 1)
        traffic = _traffic()
    share = traffic["bytes_sent"] / traffic["file_bytes_whole"]
    size = f"moves {share:.1%} of the matrices' bytes (target: under 5%)"
    return Row("harvest of 100-sample series", "CLI", size, cost)


def _fetches(folder: Path, probes: int) -> Iterator[Row]:
    accession, db = "GSE16446", folder / f"fetch-{probes}.db"
    matrix, size = TRIALS / f"{accession}_series_matrix.txt.gz", f"{probes:,} probes by 120"

    def empty_cache() -> None:
        shutil.rmtree(folder / "cache", ignore_errors=True)

    with serving(matrix, 1, probes), curator.open(db) as project:
        project.add(matrix)
        peer = time_process(python(PANDAS, accession), 2)
        ours = time_process([*CURATOR, "--db", db, "fetch", accession], 2, before=empty_cache)
        yield Row("fetch, checked and cached", "CLI", size, ours, "pandas, unchecked", peer)
        cached = time_call(lambda: project.expression(accession))
        yield Row("expression, from the cache", "library", size, cached, "pandas again", peer, 0.5)
