"""Mappings that a script, a published curation or a language model suggested."""

from sqlite3 import Connection

from curator.model.curation.suggestion import Offer
from curator.model.mapping import keys_read, quotation
from curator.model.study import Study
from curator.store.curation import outside


def offers(db: Connection, study: Study) -> list[Offer]:
    """A suggestion lapses while the study lacks a field that it reads or words that it quotes."""
    return [
        offer
        for offer in outside.of_study(db, study.accession)
        if study.fields.keys() >= {*keys_read(offer.mapping)}
        if all(quotation(each.quote, study) for each in offer.evidence)
    ]
