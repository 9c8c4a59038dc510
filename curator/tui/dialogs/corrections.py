"""The ways to correct a column. Each gives a dialog with a live preview, or saves at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from rich.console import Group, RenderableType

from curator.model.columns import DAYS_IN, ENDPOINT_GROUPS, unit_of, variable
from curator.model.curation.edits import in_unit, with_reading
from curator.model.curation.suggestion import Suggestion
from curator.model.errors import CuratorError
from curator.model.mapping import (
    Constant,
    DrugUnion,
    EachSample,
    FirstFilled,
    FromField,
    Joined,
    Mapping,
    describe,
    keys_read,
    part_of,
)
from curator.model.review import Review
from curator.model.study import Field
from curator.model.text import counted
from curator.project import Project
from curator.project.deciding.columns import checked_mapping, date_fields
from curator.tui.dialogs.basic import Choice, Entry, Form, Picker, narrowing, whole_number
from curator.tui.dialogs.dates import DateSpan
from curator.tui.dialogs.value_table import ValueTable
from curator.tui.screens import Effect
from curator.tui.study.evidence import clipped, commonest, field_label, marked, telling_first
from curator.tui.study.values import Values, reads_text, timed_pair
from curator.tui.widgets import charts
from curator.tui.widgets.style import OPEN, QUIET, beside, cell, line, one_line, words

_COMBINED: dict[str, Callable[[list[Mapping]], Mapping]] = {"drugs": DrugUnion, "patient": Joined}
_PIECE = r"[^\s_,;:|]+"
_PARTS = {
    **{f"piece {n + 1}": rf"^(?:{_PIECE}[\s_,;:|]+){{{n}}}({_PIECE})" for n in range(6)},
    "last piece": rf"({_PIECE})$",
    "all but the last piece": rf"^(.*?)[\s_,;:|]+{_PIECE}$",
    "before the first hyphen": r"^([^-]+)-",
    "before the last hyphen": r"^(.+)-",
    "first number": r"(-?\d+(?:\.\d+)?)",
    "last number": r"(\d+(?:\.\d+)?)\D*$",
}


@dataclass(frozen=True)
class Correction:
    """The corrections of one column of a study."""

    project: Project
    review: Review
    column: str

    @cached_property
    def values(self) -> Values:
        return Values(self.project, self.review, self.column)

    @property
    def present(self) -> Mapping:
        found = self.review.columns.get(self.column)
        if not (found and found.mapping):
            raise CuratorError(f"Nothing gives {self.column} yet. Press f to pick a field.")
        return found.mapping

    def save(self, mapping: Mapping, reason: str = "") -> Effect:
        return self.project.set(self.review, self.column, mapping, reason)

    def choice(self, label: str, mapping: Mapping) -> Choice:
        gives = self.values.gist(self.values.under(mapping))
        shown = line(one_line(label), " " * max(8 - len(label), 2), one_line(f"→ {gives}", QUIET))
        return Choice(shown, partial(self.save, mapping), partial(self.values.preview, mapping))

    def not_stated(self) -> Effect:
        return self.save(Constant(""))

    def _partner(self, which: int) -> "Correction":
        """The time (0) or the status (1) of this column's endpoint; else the column itself."""
        pair = timed_pair(self.column)
        return replace(self, column=pair[which]) if pair else self

    def flip(self) -> Effect:
        status = self._partner(1)
        return status.save(
            self.project.edited(self.review, status.column, status.present, flip=True)
        )

    def unit(self) -> Effect:
        time = self._partner(0)
        if not (unit_of(time.column) and reads_text(time.present)):
            raise CuratorError(f"{time.column} is not read from a field, so it has no unit.")
        return time._ask_unit(time.present)

    def _ask_unit(
        self, mapping: Mapping, whole: Callable[[Mapping], Mapping] = lambda alone: alone
    ) -> Picker:
        units = [self.choice(unit, whole(in_unit(mapping, unit))) for unit in DAYS_IN]
        return Picker(f"What unit is “{keys_read(mapping)[0]}” in?", units, asking=True)

    def dates(self) -> Effect:
        if not unit_of(column := self._partner(0).column):
            raise CuratorError(f"{column} is not a time. Move to one, or add one with N.")
        return DateSpan(self.project, self.review, column).ask_start()

    def table(self, mapping: Mapping | None = None) -> Effect:
        return ValueTable(self.values, mapping or self.present)

    def typed(self) -> Effect:
        def constant(text: str) -> Mapping:
            return checked_mapping(self.project, self.review.study, self.column, Constant(text))

        stated = set(self.review.cells(self.column))
        value = stated.pop() if len(stated) == 1 else ""
        hint = " or ".join(self.values.variable.choices) or "in the paper's words"
        return Form(
            f"One value of {self.column} for every sample",
            [
                Entry(
                    "Value", "drugs or a regimen" if self.column == "drugs" else hint, value, True
                ),
                citation(self.review),
            ],
            lambda text, cited: self.save(constant(text), cited),
            lambda text, _: self.values.preview(constant(text)) if text else "",
        )

    def kind(self) -> Effect:
        """Say which events end an endpoint's time, or where it is counted from."""
        group = next((g for g in ENDPOINT_GROUPS.values() if self.column in g), None)
        if not group:
            raise CuratorError("Only survival has a kind and a start. Move to its time first.")
        choices = [
            Choice(
                f"{variable(name).label}: {value or 'not stated'}",
                partial(self.project.set, self.review, name, value),
                partial(words, f"{variable(name).about}.", QUIET),
            )
            for name in group[2:]
            for value in (*variable(name).choices, "")
        ]
        return narrowing(f"What does {group[0]} measure?", choices)

    def further(self) -> Effect:
        combined = _COMBINED.get(self.column, FirstFilled)
        if combined is not DrugUnion or all(self.review.cells(self.column)):
            return self.field(combined)
        # Adding drugs leaves a sample unknown if either field does, so it fills no gap.
        ways = [
            Choice("Fill the gaps", partial(self.field, FirstFilled)),
            Choice("Add drugs to those that are stated", partial(self.field, DrugUnion)),
        ]
        return Picker("What should the further field do?", ways, asking=True)

    def field(self, combined: Callable[[list[Mapping]], Mapping] | None = None) -> Effect:
        """Read another field, or one more that is `combined` with the present mapping."""
        adding = combined is not None
        found = self.review.columns.get(self.column)
        read = keys_read(found.mapping) if found and found.mapping and not adding else []
        cited = [e.field for e in found.suggestion.evidence] if found and found.suggestion else []
        fields = telling_first(self.review.study, [*read, *cited])
        kept = self.present if adding else None
        proposed = cache(partial(self.project.propose, self.review, self.column))
        dated = (
            date_fields(self.project, self.review) if unit_of(self.column) and not adding else []
        )

        def whole(mapping: Mapping) -> Mapping:
            return combined([kept, mapping]) if combined and kept else mapping

        def take(field: Field) -> Effect:
            if field.key in dated:
                return self.dates()
            proposal = proposed(field.key)
            if proposal.mapping:
                return self.save(whole(proposal.mapping))
            if unit_of(self.column):
                return self._ask_unit(FromField(field.key), whole)
            table = partial(self.table, whole(FromField(field.key, values={})))
            answers = [self.choice(o.label, whole(o.mapping)) for o in proposal.options]
            answers.append(Choice("Say what each value means", table))
            return Picker(proposal.reason, answers, asking=True) if proposal.options else table()

        def show(field: Field) -> RenderableType:
            proposal: Suggestion = proposed(field.key)
            raw = charts.bars([(text or "empty", n) for text, n in commonest(field, 1000)], 6)
            if field.key in dated:
                return beside(raw, words("These are dates. Next, pick the two to count between."))
            if not proposal.mapping:
                return beside(raw, words(proposal.reason, OPEN))
            read = words(clipped(describe(proposal.mapping, patterns=False), 120), QUIET)
            return beside(Group(raw, read), self.values.preview(whole(proposal.mapping)))

        def matching(typed: str) -> list[Choice]:
            named = [f for f in fields if typed.casefold() in f"{f.key} {f.name}".casefold()]
            holding = [f for f in fields if typed.casefold() in "\n".join(f.values).casefold()]
            return [
                Choice(field_label(f), partial(take, f), partial(show, f))
                for f in {f.key: f for f in named + holding}.values()
            ]

        heading = f"Which {'further ' * adding}field gives {self.column}?"
        return Picker(heading, matching, "type part of a name or of a value")

    def part(self) -> Effect:
        """Take part of a field's text: a ready-made part, or a regular expression."""
        present = self.present
        if not (isinstance(present, FromField) and present.key in self.review.study.fields):
            raise CuratorError(f"{self.column} is not read from one field. Press f to pick one.")
        texts = [text for text in self.review.study.fields[present.key].values[:50] if text]
        is_worded = self.values.variable.choices or self.column in ("drugs", "cancer")

        def reading(pattern: str) -> FromField:
            return with_reading(present, self.review.study, self.column, pattern, {})

        def take(pattern: str) -> Effect:
            return (self.table if is_worded else self.save)(reading(pattern))

        def show(pattern: str) -> RenderableType:
            mapping = reading(pattern)
            then = words("Next, say what each value means.", QUIET)
            chart = then if is_worded else self.values.preview(mapping)
            return beside(Group(*(marked(text, pattern) for text in texts[:6])), chart)

        def offered(typed: str) -> Iterator[Choice]:
            for label, pattern in ({f"/{typed}/": typed} if typed else _PARTS).items():
                taken = [] if typed else [part_of(text[:500], pattern) for text in texts]
                if typed or any(taken):
                    examples = one_line(" · ".join(dict.fromkeys(filter(None, taken))), QUIET)
                    shown = one_line(label) if typed else line(cell(label, 26), examples)
                    yield Choice(shown, partial(take, pattern), partial(show, pattern))

        heading = f"Which part of “{present.key}” gives {self.column}?"
        return Picker(heading, lambda typed: list(offered(typed)), "or type a regular expression")


def citation(review: Review) -> Entry:
    """Asks where a fact is from. If the study has one paper, that is filled in."""
    ids = review.study.about.pubmed_ids
    cited = f"PMID {ids[0]}" if len(ids) == 1 else ""
    return Entry("Citation", "such as PMID 21422418, Table 1", cited, required=True)


def each_sample(project: Project, review: Review) -> Effect:
    return project.set(review, "patient", EachSample())


def new_column(project: Project, review: Review) -> Picker:
    def matching(typed: str) -> list[Choice]:
        typed = typed.lower().replace(" ", "_")
        names = [
            name
            for name in project.protocol.columns
            if name not in review.columns and typed in name
        ]
        names += [typed] if typed and typed not in names else []
        return [Choice(name, partial(start, name), partial(advice, name)) for name in names]

    def advice(name: str) -> RenderableType:
        checked_mapping(project, review.study, name, Constant(""))
        return words("For a further endpoint, add NAME_days and NAME_event.", QUIET)

    def start(name: str) -> Effect:
        advice(name)
        return Correction(project, review, name).field()

    return Picker("Add which column?", matching, "a standard column, or a name of your own")


def paper_count(project: Project, review: Review) -> Form:
    def save(count: str, cited: str) -> Effect:
        return project.state_patients(review.accession, whole_number(count), cited)

    held = counted(review.study.sample_count, "sample")
    if review.mapped_patients:
        held += f" of {counted(review.mapped_patients, 'patient')}"
    return Form(
        "How many patients does the paper have?",
        [Entry("Patients", required=True), citation(review)],
        save,
        lambda *_: words(f"The archive has {held}.", QUIET),
    )


# By key: the description for the help, and what the key does to the column at the cursor.
CORRECTIONS: dict[str, tuple[str, Callable[[Correction], Effect]]] = {
    "f": ("Read another field", Correction.field),
    "F": ("Read one more field as well", Correction.further),
    "v": ("Edit the value table", Correction.table),
    "d": ("Flip the direction", Correction.flip),
    "u": ("Change the unit", Correction.unit),
    "D": ("Take the time between dates", Correction.dates),
    "K": ("Set survival's kind or start", Correction.kind),
    "p": ("Take part of the text", Correction.part),
    "t": ("Type a value from the paper", Correction.typed),
    "0": ("Say that it is not stated", Correction.not_stated),
}
