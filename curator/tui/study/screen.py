"""The study screen, which takes a curator through one study step by step."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from curator.model.cohort import Judged
from curator.model.curation.decision import Decision, Screen, Target
from curator.model.curation.suggestion import Evidence
from curator.model.errors import CuratorError
from curator.model.overlap import is_overlap_name, overlap_name
from curator.model.review import Review
from curator.model.text import listed
from curator.project.highlights import telling_spans
from curator.tui import jobs, papers
from curator.tui.actions import COMMON_KEYS, STUDY_ACTIONS, StudyAction, exclude
from curator.tui.dialogs.basic import DIGITS, Choice, Scroller, narrowing
from curator.tui.dialogs.corrections import (
    CORRECTIONS,
    Correction,
    each_sample,
    new_column,
    paper_count,
)
from curator.tui.dialogs.help import key_name
from curator.tui.screens import Effect, ListScreen, key, told
from curator.tui.study import evidence
from curator.tui.study.samples import SamplesScreen
from curator.tui.study.steps.checks import check_items, new_overlap
from curator.tui.study.steps.cohorts import CohortBuilder, cohort_items, waiver
from curator.tui.study.steps.columns import (
    STEP_OF_ROLE,
    column_items,
    first_of_endpoint,
    is_spare,
    step_of,
    why,
)
from curator.tui.study.steps.drugs import drug_items
from curator.tui.study.steps.item import Item, Option
from curator.tui.study.text import STEPS, banner, conclusion, detail_of, tabs
from curator.tui.study.values import labels, timed_pair
from curator.tui.widgets.basic import Pane
from curator.tui.widgets.style import (
    HEADING,
    KEY,
    OPEN,
    QUIET,
    TALL,
    cell,
    fitting_hints,
    hints,
    line,
    mark,
    one_line,
    squeezed,
    words,
)

_FRAME = 8  # lines of the banner, the tabs, the rules and the foot
_LEAST_DETAIL = 7  # lines that the list leaves for the detail
# By key: the description for the help, and what the key does.
_ACTIONS: dict[str, tuple[str, StudyAction]] = {
    "equals_sign": ("One patient per sample", each_sample),
    "number_sign": ("Type the paper's count", paper_count),
    "N": ("Add a column", new_column),
    "ampersand": ("State an overlap with a study", new_overlap),
}
_CORRECTIONS = [
    *(key(keys, f"correct({keys!r})", said) for keys, (said, _) in CORRECTIONS.items()),
    *(key(keys, f"on_study({keys!r})", said) for keys, (said, _) in _ACTIONS.items()),
    key("s", "samples", "Samples: override, group"),
    key("A", "attach", "Attach a clinical table"),
    key("c", "cohort", "Choose a cohort's patients"),
    key("w", "waive", "Waive a criterion, or withdraw"),
    key("W", "withdraw", "Withdraw a confirmed cohort"),
]


class StudyScreen(ListScreen):
    """Steps, each a list of items. Enter confirms the suggestions in view, and no others."""

    BINDINGS = [
        key("enter", "accept", "Confirm what is shown"),
        key("right,tab", "step(1)", "Next step, confirming nothing"),
        key("left,shift+tab", "step(-1)", "Previous step"),
        key("escape", "close", "Back to the queue"),
        *DIGITS,
        *_CORRECTIONS,
        key("y", "why", "Why is this suggested?"),
        key("e", "corrections", "List the corrections"),
        *COMMON_KEYS,
    ]

    def __init__(self, review: Review, step: str = "") -> None:
        super().__init__()
        self.review = review
        self.step = step if step in STEPS else ""
        self.top, self.tabs = Pane(classes="top"), Pane(classes="tabs")
        self.detail, self.side, self.here = Pane(), Pane(), Pane(classes="here")
        self.items: list[Item] = []
        self.checks: list[Item] = []
        self.sentences: dict[tuple[str, int], list[Evidence]] = {}  # by column, and passages stored

    def compose(self) -> ComposeResult:
        yield self.top
        with Horizontal(classes="middle"):
            yield Vertical(self.tabs, self.rows, Scroller(self.detail, classes="detail"), self.here)
            yield Scroller(self.side, classes="side")
        yield from self.foot()

    @property
    def item(self) -> Item:
        return self.items[self.rows.cursor]

    @property
    def column(self) -> str:
        if not self.item.column:
            raise CuratorError("This key is for a column. Move to a column's line first.")
        return self.item.column

    @property
    def cohort(self) -> Judged:
        return self.item.cohort or self.review.best

    def reload(self) -> None:
        before = self.item if self.items else None
        if before:  # on opening, the review is fresh
            self.review = self.project.review(self.review.accession)
        self.checks = check_items(self.project, self.review)
        self.go(
            self.step or self._first_step(),
            self._place_of(before),
            self.rows.cursor if before else None,
        )

    def _first_step(self) -> str:
        """A study opens at a conflict or a stale column, if it has one."""
        stale = [column.name for column in self.review.columns.values() if column.state == "stale"]
        if self.review.conflicts:
            return "Checks"
        return step_of(self.project, stale[0]) if stale else STEPS[0]

    def _place_of(self, item: Item | None) -> str:
        """The name by which the cursor finds an item again after the rows are reordered."""
        if item and item.cohort:
            return item.cohort.id
        if item and item.relative:
            return overlap_name(item.relative)
        is_column = item and item.state != "unknown" and self.step in STEP_OF_ROLE.values()
        return item.column if item and is_column else ""

    def go(self, step: str, place: str = "", cursor: int | None = None) -> None:
        """Show a step: at a column, cohort or row if given, else where there is work to do."""
        project, review = self.project, self.review
        self.step = step
        if step == "Checks":
            self.items = self.checks
        elif step == "Cohort":
            self.items = cohort_items(project, review, self._go_to_column)
        else:
            drugs = drug_items(project, review) if step == "Treatment" else []
            self.items = [*map(self._with_ways_on, column_items(project, review, step)), *drugs]
        places = list(map(self._place_of, self.items))
        endpoint = first_of_endpoint(review, review.best)
        if place not in places and (pair := timed_pair(place)):
            place = pair[0]  # an endpoint's kind and start are on its time's line
        rows = [
            *(i for i, name in enumerate(places) if place and name == place),
            *([] if cursor is None else [cursor]),
            *(i for i, item in enumerate(self.items) if self._is_pressing(item)),
            *(i for i, name in enumerate(places) if name == endpoint),
            *(i for i, item in enumerate(self.items) if item.is_open),
            *(i for i, item in enumerate(self.items) if item.state != "absent"),
        ]
        room = self.app.size.height - _FRAME - self.app.is_wide * 2
        most = max(room - _LEAST_DETAIL - 4 * (room >= TALL), room // 2)
        self.rows.styles.height = max(min(len(self.items), most), 1)
        self.rows.reset(len(self.items), next(iter(rows), 0))
        self.tabs.show(tabs(project, review, step, self.checks), resize=False)
        self.app.remember("study", f"{review.accession} {step}")

    def _is_pressing(self, item: Item) -> bool:
        """Whether a line comes before the cohort's own endpoint, unlike a question on another."""
        if item.state == "question" and self.step == "Outcome":
            return item.column in self.review.best.awaiting or not self.review.best.endpoint
        return item.is_open or (item.state == "stale" and bool(item.column))

    def _with_ways_on(self, item: Item) -> Item:
        """A question that the cohort rests on gets more answers, if it offers no real choice."""
        review = self.review
        if item.state != "question" or item.options[1:] or item.column not in review.best.awaiting:
            return item
        ways = [
            Option("look for it in the paper", "", partial(papers.menu, self, review.study)),
            Option("attach a table that says it", "", partial(jobs.attach, self, review.accession)),
            Option("exclude the study", "", partial(exclude, self.project, review)),
        ]
        return replace(item, options=[*item.options, *ways])

    def _go_to_column(self, column: str) -> None:
        """Show an overlap, a column or, for drugs, the first that keeps the verdict unknown."""
        self.go("Checks" if is_overlap_name(column) else step_of(self.project, column), column)
        unknown = (i for i, item in enumerate(self.items) if item.state == "unknown")
        if not self.item.is_open:
            self.rows.go(next(unknown, self.rows.cursor))

    async def action_close(self, effect: Effect = None) -> None:
        self.app.remember("study", "")
        await super().action_close(effect)

    def row(self, index: int, width: int) -> Text:
        item = self.items[index]
        names = min(max(13, *(len(other.name) + 2 for other in self.items)), 26)
        style = {"absent": QUIET, "question": OPEN}.get(item.state, "")
        tone = OPEN if item.remark == "low" or item.state == "stale" else QUIET
        remark = one_line(item.remark, tone) if isinstance(item.remark, str) else item.remark
        if item.is_outside:
            remark = line(("outside ", OPEN), remark)
        if self._findings(item.column):
            remark = line(mark("finding"), (" audit ", OPEN), remark)
        room = width - names - 2 - remark.cell_len - 1
        summary = one_line(squeezed(item.summary, room), style)
        source = one_line(f"← {', '.join(item.fields)}", QUIET)
        if (
            item.fields
            and item.column
            and not item.is_open
            and summary.cell_len + source.cell_len + 2 < room
        ):
            summary = line(summary, "  ", source)
        return line(
            mark(item.state),
            " ",
            cell(item.name, names, "bold"),
            cell(summary, room),
            remark,
        )

    def _findings(self, *columns: str, fields: Sequence[str] = ()) -> list[str]:
        """The audit's findings on these columns, and doubts on the joins that gave these fields."""
        checks = self.checks if self.step in STEP_OF_ROLE.values() and any(columns) else []
        return [
            f"Check the join: {check.summary}" if check.fields else check.summary
            for check in checks
            if check.state == "finding"
            and check.name != "stale"  # the column's own line says so
            and (check.column in columns or {*check.fields} & {*fields})
        ]

    def moved(self) -> None:
        item, review = self.item, self.review
        taken = item.together or ([] if item.cohort else review.qualified_cohorts)
        self.top.show(banner(review, taken or [self.cohort]), resize=False)
        self.query_one(".detail", Scroller).scroll_home(animate=False, immediate=True)
        keys = [*[("s", "these samples")] * bool(item.groups), *item.keys]
        self.here.show(fitting_hints(*keys), resize=False)
        self._show_detail()
        if item.is_open:
            others = any(i.is_acceptable and not i.is_outside for i in self.items)
            first = [*[("enter", "confirm the rest")] * others, ("right", "skip")]
        elif self.step == "Cohort":
            first = [("enter", "confirm")]
        else:
            first = [("enter", "confirm" if any(i.is_acceptable for i in self.items) else "next")]
        rest = [("x", "exclude"), ("escape", "queue"), ("s", "samples"), ("a", "text")]
        self.show_keys(*first, *rest, ("P", "paper"), ("?", "help"))

    def on_resize(self) -> None:
        if self.items:
            self.go(self.step, cursor=self.rows.cursor)

    def _show_detail(self) -> None:
        item = self.item
        columns = timed_pair(item.column) or [item.column]
        warnings = [] if item.is_open else self._findings(*columns, fields=item.fields)
        parts: list[RenderableType] = [mark("finding") + words(f" {w}") for w in warnings]
        parts += [detail_of(item), *self._from_papers(item.column)]
        needs_field = item.state == "absent" or (item.is_open and not item.fields)
        if self.step in STEP_OF_ROLE.values() and (self.app.size.height >= TALL or needs_field):
            parts += ["", evidence.annotations(self.review.study, item.fields)]
        self.detail.show(*parts)
        if self.app.is_wide:
            self.side.show(*self._side())

    def _from_papers(self, column: str) -> list[RenderableType]:
        """What the study's stored papers say about a column."""
        study = self.review.study
        if not (column and study.added_passages):
            return []
        if (asked := (column, len(study.added_passages))) not in self.sentences:
            self.sentences[asked] = self.project.paper_sentences(study, column)
        found = self.review.columns.get(column)
        shown = found.suggestion.evidence if found and found.suggestion else []
        others = [each for each in self.sentences[asked] if each not in shown]
        telling = partial(telling_spans, self.project, self.review, column)
        quoted = list(evidence.quotations(study, others, telling))
        return ["", Text("The paper says", HEADING), *quoted] if quoted else []

    def _side(self) -> list[RenderableType]:
        column = self.item.column or self.items[0].column or "patient"
        telling = partial(telling_spans, self.project, self.review, column)
        judged = [Text("Verdicts", HEADING), evidence.verdicts(self.cohort), ""]
        return [
            *(judged if self.step != "Cohort" else []),
            *evidence.notes(self.review),
            *evidence.passages(self.review.study, telling, brief=True),
            evidence.facts(self.review),
            "",
            hints(("o", "archive's page"), ("O", "PubMed")),
        ]

    def point_at(self, decision: Decision) -> None:
        if decision.target.topic == "cohort":
            self.go("Cohort", decision.target.subject)
        elif decision.target.topic == "overlap":
            (other,) = set(decision.target.studies) - {self.review.accession}
            self.go("Checks", overlap_name(other), self.rows.cursor)
        elif decision.target.topic in ("column", "cell"):
            column = decision.target.subject.partition(":")[0]
            self.go(step_of(self.project, column), column)

    async def follow(self, effect: Effect) -> None:
        made = effect[0] if isinstance(effect, list) else None
        is_excluded = made and isinstance(made.action, Screen) and not made.action.include
        if is_excluded and not self.review.conflicts:
            await self.action_close(effect)
            return
        await super().follow(effect)
        if made and (self.step != "Checks" or made.target.topic == "overlap"):
            self.point_at(made)
        if made and made.target in self.review.conflicts:
            self.app.say(line(mark("conflict"), " Saved, but another curator decided otherwise."))

    def action_move(self, by: int) -> None:
        self.rows.go((self.rows.cursor + by) % len(self.items))

    def action_leaf(self, by: int) -> None:
        detail = self.query_one(".detail", Scroller)
        detail.scroll_relative(y=by * (detail.size.height - 1), animate=False)

    def action_step(self, by: int) -> None:
        self.go(STEPS[(STEPS.index(self.step) + by) % len(STEPS)])

    def action_go(self, step: str) -> None:
        self.go(step)

    async def action_number(self, number: int) -> None:
        if number <= len(self.item.numbered):
            await self.follow(self.item.numbered[number - 1].take())
            asked = [i for i, item in enumerate(self.items) if item.is_open]
            if asked and self.is_active and not self.item.is_open:
                self.rows.go(asked[0])

    async def action_accept(self) -> None:
        if self.review.exclusion:
            self.app.say(words("This study is excluded. Press i to include it again.", OPEN))
        elif self.step == "Cohort":
            await self._finish()
        else:
            self._accept_shown()
            self._go_on()

    def _accept_shown(self) -> None:
        in_view = (self.items[i] for i in self.rows.in_view)
        seen = [i for i in in_view if i.is_acceptable and (i is self.item or not i.is_outside)]
        shown = [name for item in seen for name in item.awaiting]
        if shown:
            accepted = self.project.accept(self.review, *shown)
            self.reload()
            names = [item.name for item in seen if item.column in accepted.confirmed]
            self.app.say(line(mark("pass"), f" Confirmed {listed(names, 3) or 'them'}."))
            for name, cause in accepted.skipped.items():
                self.app.say(words(f"{name} is not confirmed: {cause}", OPEN))

    def _go_on(self) -> None:
        """Move to the step's next line that needs the curator, or else to the next step."""
        waiting = [
            i
            for i, item in enumerate(self.items)
            if item.is_open or (item.is_acceptable and not item.is_spare)
        ]
        if waiting:
            was_there = self.rows.cursor in waiting
            self.rows.go(self.rows.cursor if was_there else waiting[0])
            if self.item.is_open and was_there:
                how = "Press its number" if self.item.options else "Use a key above"
                self.app.say(words(f"Enter never picks an answer. {how}, or → to skip.", OPEN))
            elif self.item.is_outside:
                self.app.say(words("This one is from outside the record. Enter confirms it.", OPEN))
            return
        self.go(next(step for step in STEPS[STEPS.index(self.step) + 1 :] if self._is_due(step)))

    def _is_due(self, step: str) -> bool:
        """Whether Enter stops at a step. It passes over covariates and checks that need nothing."""
        if step == "Checks":
            return any(item.is_open or item.state == "finding" for item in self.checks)
        columns = self.review.columns.values()
        waiting = (c.name for c in columns if not (c.confirmed or is_spare(self.review, c)))
        return step != "Covariates" or any(step_of(self.project, name) == step for name in waiting)

    async def _finish(self) -> None:
        """Confirm the cohort at the cursor, and go back to anything that it still rests on."""
        chosen = self.item.together or [self.cohort]
        if waiting := [cohort.id for cohort in chosen if not cohort.confirmed]:
            self.project.accept(self.review, *waiting)
        after, ids = self.project.review(self.review.accession), {cohort.id for cohort in chosen}
        judged = [cohort for cohort in after.cohorts if cohort.id in ids] or [after.best]
        awaiting = list(dict.fromkeys(name for cohort in judged for name in cohort.awaiting))
        if not awaiting:
            await self.action_close(conclusion(after, judged[0]))
            return
        self.reload()
        first = awaiting[0]
        is_check = first == "conflicts" or is_overlap_name(first)
        self.go("Checks" if is_check else step_of(self.project, first), first)
        self.app.say(words(f"Still to confirm: {listed(labels(self.project, awaiting))}.", OPEN))

    async def action_on_study(self, keys: str) -> None:
        await self.follow((STUDY_ACTIONS | _ACTIONS)[keys][1](self.project, self.review))

    async def action_correct(self, keys: str) -> None:
        await self.follow(CORRECTIONS[keys][1](Correction(self.project, self.review, self.column)))

    async def action_why(self) -> None:
        await self.follow(why(self.project, self.review, self.column))

    async def action_withdraw(self) -> None:
        if not self.cohort.confirmed:
            raise CuratorError("This cohort is not confirmed, so there is nothing to withdraw.")
        target = Target(self.review.accession, "cohort", self.cohort.id)
        await self.follow(self.project.withdraw(target))

    def action_undo(self, redo: bool = False) -> None:
        decisions = (self.project.redo if redo else self.project.undo)(self.review.accession)
        self.reload()
        self.point_at(decisions[0])
        self.app.say(told(decisions, "Redid: " if redo else "Undid: "))

    async def action_papers(self) -> None:
        await self.follow(papers.menu(self, self.review.study))

    async def action_attach(self) -> None:
        await self.follow(jobs.attach(self, self.review.accession))

    async def action_samples(self) -> None:
        await self.follow(SamplesScreen(self.review, self.item))

    async def action_cohort(self) -> None:
        builder = CohortBuilder(self.review, self.cohort)
        self.go("Cohort")
        await self.follow(builder)

    async def action_waive(self) -> None:
        await self.follow(waiver(self.project, self.review, self.cohort))

    async def action_corrections(self) -> None:
        choices = [
            Choice(
                line(cell(key_name(k), 3, KEY), k.description),
                partial(self.app.simulate_key, k.key),
            )
            for k in _CORRECTIONS
        ]
        subject = self.item.column or self.review.accession
        await self.follow(narrowing(f"Correct {subject}", choices, previews=False))
