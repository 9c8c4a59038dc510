"""The last step: the study's cohorts, building another, and waivers."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text
from textual.widget import Widget

from curator.model.cohort import Judged, Verdict
from curator.model.columns import columns_in, endpoint_columns, variable
from curator.model.curation.decision import Target
from curator.model.errors import CuratorError
from curator.model.overlap import is_overlap_name
from curator.model.review import Review
from curator.model.stats.survival import observations
from curator.model.text import counted, listed
from curator.project import Project
from curator.tui.actions import exclude
from curator.tui.dialogs.basic import Choice, Dialog, Entry, Form, Picker
from curator.tui.screens import Effect, ListScreen, key
from curator.tui.study import values
from curator.tui.study.evidence import verdicts
from curator.tui.study.steps.columns import first_of_endpoint
from curator.tui.study.steps.item import Item, Option
from curator.tui.widgets import charts
from curator.tui.widgets.style import (
    HEADING,
    OPEN,
    QUIET,
    cell,
    line,
    nothing,
    result_of,
    shortfall,
    spaced,
    squeezed,
    table,
    words,
)

_MOST_VALUES = 40  # a column with more does not divide patients into groups


def cohort_items(project: Project, review: Review, go: Callable[[str], None]) -> list[Item]:
    """Each cohort, after a line for taking together all those that pass, if there are several.

    `go` shows a column or an overlap.
    """
    passing = review.passing_cohorts
    return [
        *([_together(passing)] if len(passing) > 1 else []),
        *(_item(project, review, c, go) for c in review.cohorts),
    ]


def _together(cohorts: list[Judged]) -> Item:
    rows = [[f"{len(c.members):,}", values.events_of(c), values.who(c)] for c in cohorts]
    advice = nothing("Enter confirms each as a cohort of its own. To take only one, move to it.")
    return Item(
        "suggested",
        counted(sum(len(cohort.members) for cohort in cohorts), "patient"),
        f"{f'all {len(cohorts)}' if cohorts[2:] else 'both'} cohorts that pass",
        lambda: spaced(advice, table(("patients", "endpoint", "cohort"), rows)),
        together=cohorts,
    )


def _item(project: Project, review: Review, judged: Judged, go: Callable[[str], None]) -> Item:
    state = "stale" if judged.is_outdated else "confirmed" if judged.confirmed else "suggested"
    order = [step.name for step in review.steps]
    unmet = sorted(
        (v for v in judged.verdicts if v.result != "pass"), key=lambda v: order.index(v.criterion)
    )
    doubt = next((v for v in unmet if v.counts_as == "unknown"), None)
    options = [
        Option("Exclude the study", "", partial(exclude, project, review)),
        Option("Waive a criterion", "", partial(waiver, project, review, judged)),
    ]
    if judged.is_outdated:
        advice, options = "A correction has left nobody in this cohort. Confirm another one.", []
    elif judged.count("fail"):
        advice = "It cannot qualify as it is: x excludes the study, and w waives a criterion."
        options = []
    elif doubt and (overlap := next(filter(is_overlap_name, judged.awaiting), "")):
        advice = f"It cannot qualify until you confirm or dismiss the {overlap}."
        options = [Option("Go to the overlap", "", partial(go, overlap))]
    elif doubt:
        advice = (
            doubt.advice or f"It is not known whether it meets the criterion {doubt.criterion}."
        )
        if column := _column_behind(project, review, judged, doubt):
            (label,) = values.labels(project, [column])
            options.append(Option(f"Go to {label}", "", partial(go, column)))
    else:
        advice, options = "", []
    return Item(
        state,
        values.size_of(review, judged),
        values.who(judged) or "all patients",
        partial(_detail, project, review, judged),
        shortfall({verdict.criterion: result_of(verdict) for verdict in unmet}, "passes"),
        question=advice,
        options=options[::-1],
        keys=[
            ("c", "choose patients or endpoint"),
            *([("w", "waive")] if unmet else []),
            *([("W", "withdraw")] if judged.confirmed else []),
        ],
        cohort=judged,
    )


def _column_behind(project: Project, review: Review, judged: Judged, doubt: Verdict) -> str:
    """The column in which an unknown verdict is most likely to be settled."""
    if not judged.members and judged.left_out and judged.left_out[0].why.columns:
        return judged.left_out[0].why.columns[0]
    asked = (n for n in judged.awaiting if n in review.columns and not review.columns[n].mapping)
    outcome = first_of_endpoint(review, judged)
    usual = {"patients": "patient", "treatment": "drugs", "drugs": "drugs", "outcome": outcome}
    usual |= {each.name: each.column or outcome for each in project.protocol.criteria}
    return next(asked, usual.get(doubt.criterion, ""))


def _detail(project: Project, review: Review, judged: Judged) -> RenderableType:
    reasons = Counter(left.reason for left in judged.left_out).most_common()
    left_out = Group(Text("Left out", HEADING), charts.bars(reasons)) if reasons else None
    awaiting = [name for name in judged.awaiting if name != "cohort"] if judged.passes else []
    still = listed(values.labels(project, awaiting), 8)
    said = words(f"Still to confirm: {still}.", OPEN) if still else None
    return spaced(said, verdicts(judged), _outcome(review, judged), left_out)


def _outcome(review: Review, judged: Judged) -> RenderableType:
    if not (judged.endpoint and judged.members):
        return ""
    names = endpoint_columns(judged.endpoint, review.columns)
    if len(names) == 1:
        chart = values.tally_chart(names[0], judged.values(names[0]))
        return Group(words(judged.endpoint.capitalize(), HEADING), chart)
    observed = observations(*map(judged.values, names))
    return values.survival(observed) if observed else ""


def waiver(project: Project, review: Review, judged: Judged) -> Effect:
    def ask(verdict: Verdict) -> Form:
        return Form(
            f"Waive {verdict.criterion} for {judged.name}",
            [Entry("Reason", "it travels with the export", required=True)],
            lambda reason: project.waive(review, verdict.criterion, reason, judged.id),
            lambda _: words(verdict.evidence, QUIET),
        )

    def choice(verdict: Verdict) -> Choice:
        if not verdict.waiver:
            why = partial(words, verdict.evidence)
            return Choice(f"Waive {verdict.criterion}", partial(ask, verdict), why)
        target = Target.of_waiver(review.accession, verdict.criterion, judged.id)
        withdraw = partial(project.withdraw, target)
        why = partial(words, verdict.waiver.reason)
        return Choice(f"Withdraw the waiver of {verdict.criterion}", withdraw, why)

    unmet = [verdict for verdict in judged.verdicts if verdict.result != "pass"]
    if not unmet:
        raise CuratorError(f"{judged.name} meets every criterion, so there is nothing to waive.")
    if len(unmet) == 1 and not unmet[0].waiver:
        return ask(unmet[0])
    return Picker(f"Waivers for {judged.name}", [choice(verdict) for verdict in unmet])


class CohortBuilder(Dialog, ListScreen):
    """Tick values and an endpoint, and see the verdicts change."""

    DEFAULT_CLASSES = "tall"
    BINDINGS = [key("space", "tick"), key("enter", "save")]

    def __init__(self, review: Review, start: Judged) -> None:
        super().__init__()
        self.heading = "Choose the patients. A column with nothing ticked leaves nobody out."
        self.review, self.start = review, start
        self.where = {column: list(ticked) for column, ticked in start.cohort.where.items()}
        self.endpoint, self.keep_missing = start.endpoint, start.cohort.keep_missing
        self.lines = list(self._lines())

    def _lines(self) -> Iterator[tuple[str, str, str]]:
        """Each line that can be ticked, as its column or heading, its value and a remark."""
        columns = self.review.columns
        for endpoint in self.review.endpoints:
            if all(any(self.review.cells(name)) for name in endpoint_columns(endpoint, columns)):
                yield "Endpoint", endpoint, ""
        yield "Outcome", "keep patients who have none", ""
        declared = self.project.protocol.columns
        for name in dict.fromkeys([*columns_in("treatment"), "platform", *self.where, *columns]):
            tally, defined = Counter(self.review.cells(name)), variable(name, declared)
            # Choosing patients by their outcome would bias the cohort.
            is_group = not (defined.role == "outcome" or defined.unit or name == "patient")
            if (is_group and 1 < len(tally) <= _MOST_VALUES) or name in self.where:
                tally.update(dict.fromkeys(self.where.get(name, []), 0))
                yield from ((name, v, counted(n, "sample")) for v, n in tally.most_common())

    def body(self) -> Iterator[Widget]:
        yield self.rows

    def on_mount(self) -> None:
        self.show_keys(("space", "tick"), ("enter", "confirm the cohort"), ("escape", "cancel"))
        self.rows.reset(len(self.lines), 0)

    def reload(self) -> None:
        judged = self.project.preview_cohort(
            self.review, self.where, self.endpoint, keep_missing=self.keep_missing
        )
        size = f"{values.size_of(self.review, judged)}, {len(judged.left_out):,} left out"
        self.preview.show(Text(size, "bold"), verdicts(judged, brief=not self.app.is_wide))
        self.rows.refresh()

    def row(self, index: int, width: int) -> Text:
        name, value, remark = self.lines[index]
        if name == "Endpoint":
            box = "(•) " if value == self.endpoint else "( ) "
        else:
            ticked = self.keep_missing if name == "Outcome" else value in self.where.get(name, [])
            box = "[x] " if ticked else "[ ] "
        repeated = index > self.rows.in_view.start and self.lines[index - 1][0] == name
        room = width - 20 - len(remark)
        label = cell(squeezed(values.meaning(name, value), room), room)
        return line(cell("" if repeated else name.lower(), 16, QUIET), box, label, (remark, QUIET))

    def action_tick(self) -> None:
        name, value, _ = self.lines[self.rows.cursor]
        if name == "Endpoint":
            self.endpoint = value
        elif name == "Outcome":
            self.keep_missing = not self.keep_missing
        elif ticked := sorted({*self.where.pop(name, [])} ^ {value}):
            self.where[name] = ticked
        self.reload()

    async def action_save(self) -> None:
        judged = self.project.define_cohort(
            self.review,
            self.where,
            self.endpoint,
            keep_missing=self.keep_missing,
            replaces=self.start.id if self.start.confirmed else "",
        )
        target = Target(self.review.accession, "cohort", judged.id)
        log = self.project.history(target.accession)
        await self.action_close([made for made in log if made.target == target][-1:])
