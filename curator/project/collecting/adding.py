"""Bringing in what is already at hand: archive files, lists of accessions and clinical tables."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from curator.files import user_path
from curator.garbage import collected_rarely
from curator.model.collected.attachment import Attachment, TableSearch
from curator.model.errors import InputError, NotFoundError
from curator.model.report import Failure, Progress, Report
from curator.model.study import ATTACHED, Part, Study
from curator.project.collecting.harvesting import harvest_accessions
from curator.project.storage import reading, writing
from curator.store import attachments as joins
from curator.store import studies

if TYPE_CHECKING:
    from curator.formats.tables.attach import Plan
    from curator.formats.tables.search import File
    from curator.project import Project


def add(
    project: Project,
    *sources: str | os.PathLike[str],
    listed: bytes | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Store the studies in files and folders, and fetch those named by accession.

    A file may also be a list of accessions, and `listed` is the content of one. What fails is
    in the report; the rest is stored. A file that lacks samples which the study holds fails,
    unless `force` is given.
    """
    from curator.formats.adding import Additions

    additions = Additions(sources)
    if listed is not None:
        additions.read_list(listed, "standard input")
    report = additions.report
    for batch in additions.batches(progress):
        with writing(project):
            for accession, parts in batch.items():
                try:
                    _replace_parts(project, accession, parts, report, force)
                except InputError as error:
                    report.failed.append(Failure(accession, str(error)))
    if additions.accessions:
        report.extend(harvest_accessions(project, list(additions.accessions), progress))
    project.refresh(progress)
    return report


def _replace_parts(
    project: Project, accession: str, parts: list[Part], report: Report, force: bool
) -> None:
    from curator.formats.adding import check_nothing_vanishes, without_moved_samples

    held = studies.samples_by_part(project.db, accession)
    if not force:
        check_nothing_vanishes(parts, held)
    for part in parts:
        report.record({accession: studies.put_part(project.db, part)})
    brought = {part.name for part in parts}
    arrived = {sample for part in parts for sample in part.samples}
    if any(name not in brought and arrived.intersection(held[name]) for name in held):
        others = [part for part in studies.parts(project.db, accession) if part.name not in brought]
        for rest in without_moved_samples(others, parts):
            report.record({accession: "updated"})
            report.notes.append(f"{accession}: samples moved from {rest.name} to another platform")
            if rest.samples:
                studies.put_part(project.db, rest)
            else:
                studies.drop_part(project.db, accession, rest.name)


@collected_rarely()
def attach(
    project: Project,
    accession: str,
    file: str | os.PathLike[str],
    restricted: bool = True,
    *,
    on: str = "",
    to: str = "",
    sheet: str = "",
    skip_duplicates: bool = False,
    force: bool = False,
) -> list[Attachment]:
    """Join a clinical table, or each matching sheet of a workbook, to a study's samples.

    `on` is the table's column of identifiers and `to` the study's field; each is found unless
    that is in doubt. A later copy of a file replaces it, but only with `force` if samples or
    columns would be lost. A table that contradicts another is refused. A folder or zip archive is
    searched as by `attach_clinical`, and is refused if it holds no clinical table of the study.
    """
    from curator.formats.tables.attach import attach_file, is_namesake, plan
    from curator.formats.tables.search import is_collection
    from curator.formats.text import name_of

    path, accession = user_path(file), accession.strip().upper()
    if is_collection(path):
        if on or to or sheet or skip_duplicates or force:
            raise InputError(str(file), "these options are for one table; name its file")
        found = attach_clinical(project, accession, [path], restricted)
        if not found.attached:
            reasons = " ".join(f"{one.file}: {one.reason}." for one in found.passed_over[:20])
            raise InputError(str(file), f"no clinical table of {accession} was found. {reasons}")
        return found.attached
    with writing(project):
        held = _parts_with_samples(project, accession)
        study = Study.of(part for part in held if not is_namesake(part, name_of(path)))
        tables = attach_file(
            path, study, on=on, to=to, sheet=sheet, skip_duplicates=skip_duplicates
        )
        attached = _store(
            project, accession, [plan(tables, held, restricted=restricted, force=force)]
        )
    project.refresh()
    return attached


@collected_rarely()
def attach_clinical(
    project: Project, accession: str, files: Iterable[File], restricted: bool = True
) -> TableSearch:
    """Attach the study's clinical tables among `files`, and say why each other was passed over.

    Each of `files` is the path of a file, folder or zip archive, or a name with its bytes. Give
    all the files of a paper at once, since one table may confirm or rule out another.
    """
    from curator.formats.tables.search import find_tables

    accession, files = accession.strip().upper(), list(files)
    while True:  # reading may take long, so the store is locked only for writing the result
        with reading(project):
            held = _parts_with_samples(project, accession)
        plans, passed_over = find_tables(files, held, restricted=restricted)
        with writing(project):
            if studies.parts(project.db, accession) == held:
                attached = _store(project, accession, plans)
                break
    project.refresh()
    return TableSearch(attached, passed_over)


def attachments(project: Project, accession: str) -> list[Attachment]:
    """How each of the study's attached tables was joined."""
    with reading(project):
        return joins.of_study(project.db, accession.strip().upper())


def _parts_with_samples(project: Project, accession: str) -> list[Part]:
    parts = studies.parts(project.db, accession)
    if not any(part.kind == "samples" for part in parts):
        raise NotFoundError(f"{accession} has no samples; `curator add` would fetch them")
    return parts


def _store(project: Project, accession: str, plans: list[Plan]) -> list[Attachment]:
    stored: dict[str, Attachment] = {}
    for plan in plans:
        for name in set(plan.replaced) - {part.name for part, _ in plan.attached}:
            studies.drop_part(project.db, accession, name)
            stored.pop(name, None)
        for part, how in plan.attached:
            studies.put_part(project.db, part)
            joins.put(project.db, accession, how)
            stored[part.name] = how
    return list(stored.values())


def detach(project: Project, accession: str, file: str | os.PathLike[str]) -> None:
    """Remove the tables attached from a file. Decisions that read them stay, and become stale."""
    from curator.formats.tables.attach import is_namesake
    from curator.formats.text import name_of

    name, accession = name_of(Path(file)), accession.strip().upper()
    with writing(project):
        held = [p for p in studies.parts(project.db, accession) if p.name.startswith(ATTACHED)]
        doomed = (
            [part for part in held if part.source == name]
            or [part for part in held if is_namesake(part, name)]
            or [part for part in held if part.name == f"{ATTACHED}{file}"]
        )
        if not doomed:
            names = ", ".join(dict.fromkeys(part.source for part in held)) or "none"
            raise NotFoundError(f"{file} is not attached to {accession}; its tables: {names}")
        for part in doomed:
            studies.drop_part(project.db, accession, part.name)
    project.refresh()
