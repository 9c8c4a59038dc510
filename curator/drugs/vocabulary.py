"""The vocabulary's files: the shipped ones, and a project's own."""

from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).with_name("data")

Row = dict[str, str]


def shipped_rows(name: str) -> Iterator[Row]:
    header, *lines = (DATA / f"{name}.tsv").read_text("utf-8").splitlines()
    columns = header.split("\t")
    return (dict(zip(columns, line.split("\t"), strict=False)) for line in lines)


def items(row: Row, column: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, row.get(column, "").split(";"))))
