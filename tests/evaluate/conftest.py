import pandas as pd
import pytest


@pytest.fixture(scope="session")
def real(shared):
    """Reads one of the real tables, indexed by its first column."""

    def read(name, **options):
        path = shared / "data" / "evaluate" / f"{name}.tsv.gz"
        return pd.read_csv(path, sep="\t", **{"index_col": 0, **options})

    return read
