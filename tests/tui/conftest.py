import shutil
from contextlib import asynccontextmanager

import pytest

import curator
from curator.tui.app import CuratorApp
from tests.tui.driving import Driver, trial


@pytest.fixture
def drive(project):
    """Run the app on `project`, at 80x24 unless told otherwise."""

    @asynccontextmanager
    async def running(accession=None, size=(80, 24), on=project):
        on.refresh()
        app = CuratorApp(on, accession)
        async with app.run_test(size=size) as pilot:
            driver = Driver(pilot)
            await driver.press()
            yield driver

    return running


@pytest.fixture
def studied(project):
    """A project with one trial, GSE1, whose suggestions are right."""
    project.store_parts([trial()])
    project.refresh()
    return project


@pytest.fixture
def demo(demo_file, tmp_path):
    with curator.open(shutil.copy(demo_file, tmp_path)) as copied:
        yield copied
