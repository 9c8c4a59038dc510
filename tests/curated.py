"""Made-up studies with confirmed columns, so that tests of cohorts do not lean on the suggester."""

from random import Random

from curator.model.mapping import EachSample, FromField
from curator.project.storage import store_parts
from tests.made_up import part

USUAL = {"sample_type": "tumour", "cancer": "breast cancer", "drugs": "epirubicin"}


def store(
    project,
    accession="GSE1",
    size=120,
    *,
    fields=None,
    about=None,
    first=1,
    platform="GPL570",
    **columns,
):
    """Store a study with a field for each column. None leaves a usual column out."""
    columns = USUAL | {"response": [str(i % 2) for i in range(size)]} | columns
    columns = {name: cells for name, cells in columns.items() if cells is not None}
    raw = {f"x{i}": cells for i, cells in enumerate(columns.values())} | (fields or {})
    made = part(accession, raw, size=size, first=first, platform=platform, **about or {})
    store_parts(project, [made])
    project.refresh()
    return {name: f"x{i}" for i, name in enumerate(columns)}


def curate(project, accession="GSE1", size=120, *, cohort=True, **more):
    """Store a study and confirm its columns and, if asked, its best cohort. Gives the review."""
    keys = store(project, accession, size, **more)
    if "patient" not in keys:
        project.set(accession, "patient", EachSample())
    for name, key in keys.items():
        project.set(
            accession, name, FromField(key, unit="days" if name.endswith("_days") else None)
        )
    if cohort:
        project.accept(accession, "cohort")
    return project.review(accession)


def results(judged):
    return {verdict.criterion: verdict.result for verdict in judged.verdicts}


def evidence(judged, criterion):
    return next(verdict.evidence for verdict in judged.verdicts if verdict.criterion == criterion)


def use(project, text):
    path = project.path.with_name("protocol.toml")
    path.write_text(f'name = "test"\n{text}', encoding="utf-8")
    return project.use_protocol(path)


def look_alikes(project, shared, order=("GSE1", "GSE2"), timed=()):
    """Two cohorts with no identifiers, of 120 and 130 patients. The `timed` have unlike times."""
    draw = Random(1)
    ranges = {"age_years": (30, 75), "t_stage": (1, 4), "n_stage": (0, 3), "grade": (1, 3)}
    people = {name: [str(draw.randint(*ends)) for _ in range(250)] for name, ends in ranges.items()}
    spans = {"GSE1": slice(120), "GSE2": slice(120 - shared, 250 - shared)}
    for accession in order:
        own = {name: cells[spans[accession]] for name, cells in people.items()}
        if accession in timed:
            own["os_days"] = [str(draw.randint(1, 9999)) for _ in own["grade"]]
        curate(project, accession, len(own["grade"]), first=int(accession[3:]) * 1000, **own)
