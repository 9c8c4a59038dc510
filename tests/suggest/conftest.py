import pytest

from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.loading import load_vocabulary


@pytest.fixture(autouse=True)
def only_known_tags(monkeypatch):
    """A misspelt tag would match nothing, and so switch a rule off unseen."""
    known = load_vocabulary()["names"].tags

    def checked(method):
        def call(self, *tags, **options):
            assert known.issuperset([*tags, *options.get("without", ())]), "no such tag"
            return method(self, *tags, **options)

        return call

    monkeypatch.setattr(Fact, "has", checked(Fact.has))
    monkeypatch.setattr(StudyView, "tagged", checked(StudyView.tagged))
