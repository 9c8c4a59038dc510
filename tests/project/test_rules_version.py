"""A change to the rules must raise RULES_VERSION, or stores would keep what the old rules derived.

At a release, `python -m tests.project.test_rules_version` records the version with its sources.
"""

import hashlib
import json
from pathlib import Path

import curator
from curator.project import reviewing
from curator.store.derived import pending
from tests.curated import store

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "db/rules.json"
FOLDERS = ("model", "vocabulary", "drugs", "suggest", "qualify", "search", "project/origins")


def current():
    files = (path for folder in FOLDERS for path in (ROOT / "curator" / folder).rglob("*.*"))
    hashed = hashlib.sha256()
    for path in sorted(files):
        if "__pycache__" not in path.parts:
            hashed.update(path.read_bytes())
    return {"version": reviewing.RULES_VERSION, "sources": hashed.hexdigest()}


def test_rules_that_differ_from_the_released_ones_have_a_higher_version():
    released, now = json.loads(RELEASED.read_text()), current()
    assert now == released or now["version"] > released["version"], "raise RULES_VERSION"


def test_a_new_version_judges_every_study_again(project, monkeypatch):
    store(project)
    project.db.execute("UPDATE standings SET size = 1")
    with curator.open(project.path) as same:
        same.refresh()
        assert same.queue()[0].size == 1
    monkeypatch.setattr(reviewing, "RULES_VERSION", reviewing.RULES_VERSION + 1)
    project.refresh()
    assert (project.queue()[0].size, pending.count(project.db)) == (120, 0)


if __name__ == "__main__":
    RELEASED.write_text(json.dumps(current()) + "\n")
