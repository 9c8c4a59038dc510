"""Wordings that curators taught in other studies, such as that "subotimal" is suboptimal."""

from sqlite3 import Connection

from curator.model.curation.suggestion import Offer
from curator.model.curation.wordings import MOST_TEXTS
from curator.model.mapping import FromField
from curator.model.study import Study
from curator.model.text import fold
from curator.store.curation import wordings


def offers(db: Connection, study: Study) -> list[Offer]:
    """Each wording that the study has anywhere. The suggester knows which field it is for."""
    if not (taught := wordings.taught_elsewhere(db, study.accession)):
        return []
    fields = (field for field in study.fields.values() if len(field.values) <= MOST_TEXTS)
    held = fold(" ".join(text for field in fields for text in field.values))
    return [
        Offer(
            column,
            FromField("", values={wording: value}),
            f"the curation of {teacher}",
            f"In {teacher}, a curator said that “{wording}” is {value}.",
            is_wording=True,
        )
        for column, wording, value, teacher in taught
        if wording in held
    ]
