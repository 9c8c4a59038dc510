"""Looking at a project: tables, the funnel and the protocol."""

from __future__ import annotations

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from curator.model.columns import CLASS_PREFIX, STANDARD_COLUMNS, variable
from curator.model.errors import CuratorError, InputError, NotFoundError
from curator.model.protocol import Protocol
from curator.model.report import Progress
from curator.model.review import Funnel, FunnelStep
from curator.model.study import unused
from curator.project.deciding.columns import typed_value
from curator.project.reviewing import rules_of, vocabulary_of
from curator.project.storage import reading, writing
from curator.qualify import protocols
from curator.qualify.funnel import funnel_steps, screening_ground
from curator.store import selection, settings
from curator.store.derived import pending, queue

if TYPE_CHECKING:
    import pandas as pd

    from curator.project import Project

View = Literal["confirmed", "suggested", "raw"]
_LONGEST_PROTOCOL = 2**20


def study_cells(project: Project, accession: str, view: View = "confirmed") -> dict[str, list[str]]:
    """A study's samples as text, by column: confirmed values, suggested too, or raw fields."""
    if view == "raw":
        study = project.study(accession)
        names = {key: f"{key} (field)" if key == "sample" else key for key in study.fields}
        return {"sample": study.samples} | {names[k]: f.cells() for k, f in study.fields.items()}
    review = project.review(accession)
    table = {name: review.cells(name) for name in (*STANDARD_COLUMNS, *review.columns)}
    if view == "confirmed":
        table |= {c.name: c.confirmed_cells(review.study.samples) for c in review.columns.values()}
    return table


def pooled_cells(project: Project, accessions: list[str], view: View) -> dict[str, list[str]]:
    """Several studies' `study_cells` as one table. A column that a study lacks is empty there."""
    tables = {accession: study_cells(project, accession, view) for accession in accessions}
    pooled = {"accession": [name for name, cells in tables.items() for _ in cells["sample"]]}
    for column in dict.fromkeys(column for cells in tables.values() for column in cells):
        own = (cells.get(column) or [""] * len(cells["sample"]) for cells in tables.values())
        pooled[unused(column, pooled)] = [cell for cells in own for cell in cells]
    return pooled


def table(project: Project, accession: str, view: View = "confirmed") -> pd.DataFrame:
    """A study's samples as a DataFrame: `confirmed` values, `suggested` too, or `raw` fields."""
    import pandas as pd

    table = pd.DataFrame(study_cells(project, accession, view), dtype="string").replace("", pd.NA)
    declared = project.protocol.columns
    types = {
        name: variable(name, declared).value_type(table[name].dropna())
        for name in table.columns
        if view != "raw"
    }
    return table.astype(
        {n: {int: "Int64", float: "Float64"}[t] for n, t in types.items() if t is not str}
    )


def funnel(project: Project) -> Funnel:
    """How many studies pass each step of the selection, and which ones qualify."""
    project.refresh()
    with reading(project):
        grounds = Counter(map(screening_ground, selection.screened_out(project.db).values()))
        qualified, waived = queue.in_state(project.db, "qualified"), selection.waivers(project.db)
        steps = funnel_counts(project)
        if pending.are_hidden(project.db):
            judged, waiting = steps[0].entered, pending.count(project.db)
            steps.insert(0, FunnelStep("judged", judged + waiting, judged, 0, waiting))
        return Funnel(steps, qualified, dict(grounds.most_common()), waived)


def funnel_counts(project: Project) -> list[FunnelStep]:
    """The counts as last computed. They cost the same for any number of studies."""
    return funnel_steps(project.protocol, queue.tallies(project.db))


def state_counts(project: Project) -> dict[str, int]:
    return queue.state_counts(project.db)


def criterion_names(project: Project) -> list[str]:
    """The names of the verdicts that each cohort gets under the protocol."""
    return protocols.criteria_of(project.protocol)


def protocol_text(project: Project) -> str:
    return settings.get(project.db, "protocol") or built_in_protocol(protocols.DEFAULT)


def use_protocol(
    project: Project, source: str | os.PathLike[str], progress: Progress | None = None
) -> Protocol:
    """Put a protocol file, or a built-in protocol, in force and judge everything again."""
    from curator.formats.text import typed_text

    path = Path(source)
    if not path.is_file():
        path = protocols.BUILT_IN.get(str(source), path)
    if not path.is_file():
        built_in = ", ".join(sorted(protocols.BUILT_IN))
        raise InputError(str(source), f"no such file, nor one of {built_in}")
    if path.stat().st_size > _LONGEST_PROTOCOL:
        raise InputError(path.name, "a protocol may have 1 MB at most")
    text = typed_text(path)
    protocol = protocols.check_protocol(text, path.name, partial(_standard, project))
    with writing(project):
        settings.put(project.db, "protocol", text)
    project.refresh(progress)
    return protocol


def _standard(project: Project, column: str, text: str) -> str:
    """A protocol's value as its column spells it. A class or a label must be a known one."""
    from curator.vocabulary.responses import categories, label_of

    if column == "response_label":
        if label := label_of(text, vocabulary := vocabulary_of(project)):
            return label
        raise CuratorError(f"`{text}` is not one of {', '.join(categories(vocabulary))}")
    for drug in text.split("+") if column == "drugs" else ():
        names = rules_of(project).drug_names()
        if drug.startswith(CLASS_PREFIX) and drug.removeprefix(CLASS_PREFIX) not in names.classes:
            raise CuratorError(f"`{drug}` is not one of the classes: {', '.join(names.classes)}")
    return typed_value(project, column, text)


def built_in_protocol(name: str) -> str:
    if name not in protocols.BUILT_IN:
        raise NotFoundError(f"The built-in protocols are {', '.join(sorted(protocols.BUILT_IN))}")
    return protocols.BUILT_IN[name].read_text(encoding="utf-8")
