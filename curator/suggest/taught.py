"""Filling the gaps of a suggestion's value table with wordings that were taught elsewhere."""

from collections.abc import Sequence

from msgspec import structs

from curator.model.columns import variable
from curator.model.curation.edits import each_part, value_table
from curator.model.curation.suggestion import Offer, Option, Suggestion
from curator.model.curation.wordings import is_code
from curator.model.mapping import FromField, Mapping, describe
from curator.model.text import fold
from curator.suggest.view.study import StudyView


def with_wordings(view: StudyView, own: Suggestion, offers: Sequence[Offer]) -> Suggestion:
    """The confidence stays as it is, and no text that already gives a value is read otherwise.

    A question only gains an option, and a reading that is free of doubt stays as it is.
    """
    lessons = {
        wording: (value, offer)
        for offer in offers
        if offer.column == own.column and isinstance(offer.mapping, FromField)
        for wording, value in (offer.mapping.values or {}).items()
    }
    is_open = lessons and own.confidence != "high"
    if not (is_open and (before := own.mapping or _asked_about(view, own))):
        return own
    used: dict[str, Offer] = {}

    def teach(part: Mapping) -> Mapping:
        if not isinstance(part, FromField):
            return part
        table = value_table(part, view.study, own.column)
        gaps = {t: lessons[fold(t)] for t in table if not table[t] and fold(t) in lessons}
        used.update({text: offer for text, (_, offer) in gaps.items()})
        known = part.values if part.values is not None else {t: v for t, v in table.items() if v}
        taught = {text: value for text, (value, _) in gaps.items()}
        return structs.replace(part, values=known | taught) if gaps else part

    mapping = each_part(before, teach)
    if view.cells(mapping, own.column) == view.cells(before, own.column):
        return own
    origin = next(iter(used.values())).origin
    told = " ".join(dict.fromkeys(offer.reason for offer in used.values()))
    if not own.mapping:
        others = [option for option in own.options if option.mapping != mapping]
        option = Option(describe(mapping), mapping, origin)
        return structs.replace(own, reason=f"{own.reason} {told}", options=[option, *others])
    unread = [text for text in own.unread if text not in used]
    return structs.replace(
        own,
        mapping=mapping,
        reason=f"{told} Check that against this record. Without it: {own.reason}",
        options=[Option(describe(before), before, own.origin), *own.options],
        origin=origin,
        unread=unread,
    )


def _asked_about(view: StudyView, question: Suggestion) -> FromField | None:
    """The field that a question cites, with those of its texts that are plainly values."""
    cited = (each.field for each in question.evidence if not each.accession)
    if not (field := next(filter(None, map(view.study.fields.get, cited)), None)):
        return None
    defined = variable(question.column, view.columns)
    texts = (text for text in field.values if defined.values and not is_code(text))
    return FromField(field.key, values={t: v for t in texts if (v := defined.value_of(t))})
