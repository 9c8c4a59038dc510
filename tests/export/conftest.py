import pytest

from tests.curated import use

SMALL = "[patients]\nmin = 10\n[treatment]\n[outcome]\n[drugs]"


@pytest.fixture
def project(project):
    """With a protocol that small made-up studies can meet."""
    use(project, SMALL)
    return project


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "manifest"
