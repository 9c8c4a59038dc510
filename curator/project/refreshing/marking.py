"""Noticing a change of rules, protocol or GI50 release, and marking the studies that it touches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curator.project.drugs import touched_by_release
from curator.project.reviewing import basis_of
from curator.project.storage import writing
from curator.store import settings
from curator.store.derived import pending

if TYPE_CHECKING:
    from curator.project import Project


def backlog(project: Project) -> int:
    """Mark the studies that a change of rules touches, and count all that wait to be judged."""
    db, basis = project.db, basis_of(project)._asdict()
    if any(settings.get(db, name) != value for name, value in basis.items()):
        with writing(project):
            basis = basis_of(project)._asdict()
            changed = {name for name, value in basis.items() if settings.get(db, name) != value}
            if "computed_from" in changed:
                pending.mark_all(db)
            elif "counted_by" in changed:
                pending.mark_all(db, pending.RELATIVE)
            elif "judged_by" in changed:
                pending.mark_all(db, pending.CRITERIA)
            elif "checked_with" in changed:
                touched = touched_by_release(project, settings.get(db, "checked_with"))
                pending.mark(db, touched, pending.DECISIONS)
            for name in changed:
                settings.put(db, name, basis[name])
    return pending.count(db)
