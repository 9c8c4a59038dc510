"""A study's suggestions: from the store if they are current, or else computed."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from msgspec import structs

from curator.model.columns import Variable
from curator.model.curation.suggestion import Offer, Suggestion
from curator.model.errors import CuratorError
from curator.model.study import Study
from curator.model.text import digest
from curator.project.origins import offers_for
from curator.store import studies
from curator.store.derived import suggestions


@dataclass(frozen=True)
class Suggester:
    """The suggester with a project's vocabulary and columns. `version` is a digest of those."""

    vocabulary: Path | None
    columns: dict[str, Variable]
    version: str

    def of(self, db: Connection, study: Study) -> list[Suggestion]:
        offers, _, stored = self.look_up(db, study)
        return self.run(study, offers) if stored is None else suggestions.parsed(stored)

    def public(self, db: Connection, study: Study) -> list[Suggestion]:
        """The suggestions for a study whose restricted tables and texts were taken out.

        Offers lose their reasons, whose authors may have read those.
        """
        return self.run(study, [structs.replace(o, reason="") for o in offers_for(db, study)])

    def look_up(self, db: Connection, study: Study) -> tuple[list[Offer], str, str | None]:
        """A study's offers, a digest of all that is read, and the suggestions stored for that."""
        offers = offers_for(db, study)
        basis = digest([self.version, studies.checksums(db, study.accession), offers])[:24]
        return offers, basis, suggestions.get(db, study.accession, basis)

    def run(self, study: Study, offers: list[Offer]) -> list[Suggestion]:
        from curator.suggest.engine import suggest
        from curator.vocabulary.loading import load_vocabulary

        vocabulary = load_vocabulary(self.vocabulary)
        try:
            return suggest(study, vocabulary, offers, self.columns)
        except CuratorError:
            raise
        except Exception as fault:  # one odd study must not stop every command on the project
            if os.environ.get("CURATOR_DEBUG"):
                raise
            logging.getLogger(__name__).exception("Suggesting for %s failed.", study.accession)
            asked = f"A fault in curator ({fault!r}) left this study unread; set its columns."
            return [Suggestion("patient", None, "low", asked)]
