"""Manifests of made-up patients, written by the real exporter."""

import curator
from tests import curated


def export(folder, studies, expression=None, *, more=lambda project: None):
    """Writes `manifest`, `blinded` and `blinded-sealed`. Both tables are by accession."""
    with curator.open(folder / "made-up.db") as project:
        for accession, table in studies.items():
            columns = table.drop(columns="score").astype(str).to_dict("list")
            curated.curate(project, accession, len(table), first=int(table.index[0][3:]), **columns)
        more(project)
        project.expression = (expression or {}).get  # as if fetched
        project.export(folder / "manifest")
        project.export(folder / "blinded", blind=True, covariates=["centre"])
    return folder
