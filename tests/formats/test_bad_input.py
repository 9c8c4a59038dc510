"""Broken, oversized and randomly damaged files are refused by name, and never crash a reader."""

import gzip
import io
import json
import os
import random

import openpyxl
import pytest

from curator.formats import text
from curator.formats.geo import lines
from curator.formats.geo.soft import read_soft
from curator.formats.listings import read_accessions
from curator.formats.read import read_file
from curator.formats.tables.attach import attach_file
from curator.formats.tables.read import read_table
from curator.model.errors import InputError
from curator.model.study import Study
from tests.formats.test_arrayexpress import IDF, RECORD, SDRF
from tests.formats.test_geo import BY_ACCESSION
from tests.formats.writers import SAMPLES, matrix, miniml, pdata, soft, soft_samples, tar

FILES = {
    "matrix": matrix(SAMPLES).encode(),
    "soft": soft(SAMPLES, BY_ACCESSION).encode(),
    "gzip": gzip.compress(soft(SAMPLES).encode(), mtime=0),
    "miniml": miniml(SAMPLES).encode(),
    "tgz": tar({"GSE1_family.xml": miniml(SAMPLES)}),
    "json": json.dumps(RECORD).encode(),
    "pdata": pdata(SAMPLES).encode(),
    "sdrf": SDRF.encode(),
    "idf": IDF.encode(),
    "listing": b"1. T\nS\nOrganism:\tO\nPlatform: GPL1 1 Sample\nSeries\tAccession: GSE5\tID: 2\n",
    "table": b'title,"a, b",pcr\nP001,"1,5",1\nP002,"2,5",0\n\nGSE1 and notes\n',
}
ROUNDS = int(os.environ.get("CURATOR_FUZZ_ROUNDS", 100))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(b" \n"), "empty"),
        (b"\n<!DOCTYPE html><html>Error</html>", "HTML"),
        (gzip.compress(b'<?xml version="1.0"?>\n<html>'), "HTML"),
        (FILES["gzip"][:-8] + b"\0" * 8, "damaged"),
        (FILES["sdrf"][:-20], "cut off"),
        (soft(SAMPLES).partition("^SAMPLE = GSM3")[0], "holds 2 of its 3 samples"),
        (soft([*SAMPLES, SAMPLES[0]]), "sample twice: GSM1"),
        (matrix(SAMPLES) * 2, "each matrix by itself"),
        (soft([SAMPLES[0] | {"characteristics_ch1": ["a: 1"] * 9999}]), "limit of 5,000 fields"),
        (b"# comment\r\n" * 999, "not a file of"),
        (b'{"section":' * 100_000, "nested too deeply"),
        (b"<MINiML>" + b"<a>" * 100_000, "damaged"),
        (b'<!DOCTYPE MINiML [<!ENTITY a "b">]><MINiML>&a;</MINiML>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"^E-MTAB-1\.txt: .*{cause}"):
        read(content, "E-MTAB-1.txt")


@pytest.mark.parametrize("kind", ["matrix", "soft", "gzip", "miniml", "tgz", "json"])
def test_a_cut_file_never_gives_other_samples(read, kind):
    whole = [part.checksum for part in read(FILES[kind])]
    for size in range(1, len(FILES[kind]), 7):
        try:
            parts = read(FILES[kind][:size])
        except InputError:
            continue
        assert all(part.checksum in whole for part in parts if part.kind == "samples"), size


def test_tables_are_skipped_wherever_a_read_ends(monkeypatch):
    data = soft_samples(SAMPLES, rows="a!b\t^\n" * 5).encode()
    expected = read_soft(io.BytesIO(data), "file")
    for size in range(1, 40):
        monkeypatch.setattr(lines, "_SMALL_READ", size)
        monkeypatch.setattr(lines, "_LARGE_READ", size)
        assert read_soft(io.BytesIO(data), "file") == expected


def test_the_first_character_does_not_sway_the_encoding():
    assert text.decode("… “x”".encode("cp1252")) == "… “x”"


def test_limits(read, write, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 2**16)
    monkeypatch.setattr(text, "LARGEST_DOCUMENT", 2**16)
    monkeypatch.setattr(text, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="a line is longer than the limit"):
        read("^SERIES = " + "x" * 2**18)
    with pytest.raises(InputError, match="times its size"):
        read(gzip.compress(b"^SAMPLE = GSM1\n!sample_table_begin\n" + b"0\n" * 2**21))
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(write("big.csv", "a,b\n" * 2**16))
    with pytest.raises(InputError, match="limit of 100 lines"):
        read_table(write("long.csv", "a,b\n" * 101))


def test_a_far_off_cell_does_not_exhaust_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_table(tmp_path / "sparse.xlsx")


def damaged(data, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 5, 50, 500])
        other = chance.randrange(len(data) + 1)
        marks = [bytes([mark]) for mark in b'\t\n\r"!^#=:;,<>[](){}\0\xff ']
        data = data[:start] + chance.choice([b"", data[other : other + 30], *marks]) + data[end:]
    return data


@pytest.mark.parametrize("kind", [*FILES, "xlsx"])
def test_random_damage_gives_sound_parts_or_an_input_error(read, write, kind):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["GSM1", 1])
    book.save(saved)
    study, chance = Study.of(read(FILES["matrix"])), random.Random(kind)
    readers = [
        read_file,
        lambda path: [part for part, _ in attach_file(path, study)],
        lambda path: read_accessions(path.read_bytes(), path.name) and [],
    ]
    for _ in range(ROUNDS):
        path = write("GSE1 E-MTAB-1", damaged(FILES.get(kind, saved.getvalue()), chance))
        for reader in readers:
            try:
                parts = reader(path)
            except InputError as error:
                assert path.name in str(error)
                continue
            for part in parts:
                assert part.checksum and len(set(part.samples)) == len(part.samples)
                assert len({field.key for field in part.fields}) == len(part.fields)
                assert all(len(field.codes) == len(part.samples) for field in part.fields)
