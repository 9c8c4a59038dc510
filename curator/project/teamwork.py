"""Working with others: sharing and merging decisions, double curation, and backups."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING

from msgspec import Struct

import curator
from curator.files import replacing
from curator.model.curation.decision import Decision, Map, Mark, Override, Target, heads, in_force
from curator.model.errors import CuratorError, InputError
from curator.model.mapping import apply
from curator.model.report import Progress
from curator.model.restricted.locking import locked
from curator.model.review import CohortChange
from curator.model.study import Study
from curator.model.text import listed
from curator.project.deciding.curating import held_accessions
from curator.project.deciding.decision_log import Ruling, decide, gate_of
from curator.project.storage import reading, writing
from curator.qualify.agreement import Agreement, agreements
from curator.store import connection, studies
from curator.store.curation import decisions
from curator.store.derived import last_seen, queue, withheld

if TYPE_CHECKING:
    from curator.project import Project

PathLike = str | os.PathLike[str]


def share(project: Project, file: PathLike) -> int:
    """Write the decision log as text, and return its length. What the file had is kept.

    A decision that rests on a restricted table is locked: it takes the table to read it.
    """
    from curator.formats.decisions import read_decisions, write_decisions

    path, gate_for = Path(file), lru_cache(maxsize=2)(partial(gate_of, project))
    held = read_decisions(path) if path.exists() and path.stat().st_size else []
    log = {decision.id: decision for decision in held}
    with reading(project):
        everything = log | {decision.id: decision for decision in project.history()}
        for decision in sorted(everything.values(), key=lambda d: d.target.accession):
            gates, before = map(gate_for, decision.target.studies), log.get(decision.id)
            # A lock that can be opened is worth more than one that cannot.
            shown = max(
                (locked(decision, gate) if gate else decision for gate in gates),
                key=lambda each: (bool(each.lock), bool(each.lock and each.lock.text)),
            )
            if not (shown.lock and not shown.lock.text and before and before.lock):
                log[decision.id] = shown
    with replacing(path) as unfinished:
        unfinished.write_bytes(write_decisions(log.values()))
    return len(log)


class MergeReport(Struct, frozen=True):
    """What a merge changes. The totals are the qualified cohorts and their patients."""

    decisions: list[Decision]  # those that are new here
    conflicts: list[Target]  # all that stand afterwards
    cohorts: list[CohortChange]
    totals_before: tuple[int, int]
    totals_after: tuple[int, int]


def merge(project: Project, *files: PathLike, progress: Progress | None = None) -> list[Decision]:
    """Bring in the decisions of `share` files, all or none. Gives those that were new here."""
    from curator.formats.decisions import read_decisions

    read = {Path(file): read_decisions(Path(file)) for file in files}
    added = []
    with writing(project):
        for path, incoming in read.items():
            try:
                added += decisions.append(project.db, incoming, merged=True)
            except CuratorError as error:
                raise InputError(path.name, f"{error}; was the file edited?") from None
        waiting = (d for found in read.values() for d in found if d.lock)
        for accession in {accession for d in waiting for accession in d.target.studies}:
            studies.unlock_decisions(project.db, accession)
        _check_variables(project, added)
    project.refresh(progress)
    return added


def preview_merge(
    project: Project, *files: PathLike, progress: Progress | None = None
) -> MergeReport:
    """What `merge` would change, in decisions and in qualified cohorts. Nothing is saved."""
    project.refresh(progress)
    with writing(project):
        report = merge_and_report(project, *files, progress=progress)
        project.db.rollback()
    project.memory.clear()
    return report


def merge_and_report(
    project: Project, *files: PathLike, progress: Progress | None = None
) -> MergeReport:
    earlier, before = project.cohort_changes(), last_seen.totals(project.db)
    added = project.merge(*files, progress=progress)
    changes, project.unannounced = project.cohort_changes(), earlier
    return MergeReport(added, [*project.conflicts()], changes, before, last_seen.totals(project.db))


def _check_variables(project: Project, added: list[Decision]) -> None:
    """Refuse a decision that would put a value into a variable which the protocol does not list."""
    declared = {name: project.protocol.columns[name] for name in project.protocol.variables}
    for decision in added:
        target, name = decision.target, decision.target.subject.partition(":")[0]
        if name not in declared:
            continue
        if decision not in heads(project.history(target.accession)).get(target, ()):
            continue
        values = [decision.action.value] if isinstance(decision.action, Override) else []
        if isinstance(decision.action, Map) and studies.find(project.db, target.accession):
            values = apply(decision.action.mapping, project.study(target.accession), name)
        if wrong := sorted(v for v in set(values) if v and not declared[name].allows(v)):
            raise CuratorError(
                f"Nothing was merged: {decision.author} gives {name} of {target.accession} the "
                f"value {listed(wrong)}, which this project's protocol does not allow. Add it to "
                "the protocol, or have them correct it and share again."
            )


def assign(project: Project, accessions: str | Iterable[str], curator: str) -> list[Decision]:
    """Give studies to a curator, in place of any other. An empty name leaves them to nobody."""
    curator, rulings = " ".join(curator.split()), []
    for accession in held_accessions(project, accessions):
        given = {t for t in in_force(project.history(accession)) if t.topic == "assignment"}
        wanted = {Target(accession, "assignment", curator)} if curator else set()
        rulings += [Ruling(target, None) for target in sorted(given - wanted)]
        rulings += [Ruling(target, Mark()) for target in wanted - given]
    return decide(project, rulings)


def conflicts(project: Project) -> dict[Target, list[Decision]]:
    """The decisions on which curators disagree. `settle` ends a conflict."""
    project.refresh()
    disputed = project.reviews(queue.in_state(project.db, "conflict"))
    return {target: sides for review in disputed for target, sides in review.conflicts.items()}


def agreement(project: Project) -> list[Agreement]:
    """For each two curators: agreement and Cohen's kappa on what both decided unaided."""

    def study_of(accession: str) -> Study | None:
        return project.study(accession) if studies.find(project.db, accession) else None

    return agreements(project.history(), study_of)


def backup(project: Project, file: PathLike) -> None:
    """Copy the store to a new file. Safe while others are using it."""
    _copy(project, Path(file))


def fork(project: Project, file: PathLike, *, include_restricted: bool = False) -> None:
    """Copy the store without any decision, for a second curator to work on unaided.

    Restricted tables stay behind unless they are asked for.
    """
    from tempfile import TemporaryDirectory

    def amend(db: Connection) -> None:
        decisions.erase_all(db)
        withheld.erase_traces(db)

    if include_restricted or not (withheld.holds_any(project.db) or withheld.studies(project.db)):
        _copy(project, Path(file), amend)
    else:
        # All that was derived from them is computed again before the copy gets its name.
        with TemporaryDirectory() as private:
            _copy(project, Path(private, "copy.db"), withheld.drop_parts)
            with curator.open(Path(private, "copy.db")) as copy:
                with writing(copy):
                    decisions.erase_all(copy.db)
                copy.refresh()
                copy.learn()
                _copy(copy, Path(file), amend)
    with curator.open(file) as fresh:
        fresh.refresh()
        fresh.learn()  # from nothing, so that the order of the queue tells nothing either


def _copy(
    project: Project, target: Path, amend: Callable[[Connection], None] | None = None
) -> None:
    if target.exists():
        raise CuratorError(f"{target} exists, and may hold decisions; name a new file")
    connection.copy(project.db, target, amend)
