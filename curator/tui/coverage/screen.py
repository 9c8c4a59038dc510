"""Every study against one variable, confirmed down the list. It reads only the pages in view."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult

from curator.model.columns import ENDPOINT_GROUPS, variable
from curator.model.coverage import COHORT, Coverage, coverage_of
from curator.model.curation.decision import Decision
from curator.model.errors import CuratorError
from curator.model.report import Progress
from curator.model.review import Review
from curator.model.text import counted
from curator.project import Project
from curator.project.coverage import Listing, confirm, confirm_all, variables
from curator.project.storage import store_version
from curator.tui import jobs
from curator.tui.actions import COMMON_KEYS, STUDY_ACTIONS
from curator.tui.coverage import text
from curator.tui.dialogs.basic import DIGITS, Choice, Picker, Scroller, narrowing
from curator.tui.dialogs.corrections import CORRECTIONS, Correction
from curator.tui.queue import live_list as pace
from curator.tui.screens import EXPECTED, Effect, ListScreen, key, told
from curator.tui.study import evidence
from curator.tui.study.screen import StudyScreen
from curator.tui.study.steps.cohorts import cohort_items
from curator.tui.study.steps.columns import column_items, step_of, why
from curator.tui.study.steps.item import Item
from curator.tui.study.text import detail_of
from curator.tui.widgets.basic import Pane
from curator.tui.widgets.style import (
    KEY,
    OPEN,
    Fitted,
    cell,
    line,
    mark,
    nothing,
    spaced,
    title_of,
    words,
)

PATIENCE = 5.0  # seconds that keys wait for a job, which then goes on in the background
_PAGE = 100
_FRAME = 7  # lines of the banner, the header, the rule and the foot


def variable_picker(project: Project, take: Callable[[str], Effect]) -> Picker:
    """Picks a variable by its name. Those that a study has come first."""
    declared, in_use = project.protocol.columns, variables(project)

    def choice(name: str) -> Choice:
        return Choice(
            line(cell(name, 22), nothing("" if name in in_use else "not found in any study")),
            partial(take, name),
            lambda: spaced(
                words(text.about(name, declared)), text.tally(Listing(project, name).counts)
            ),
        )

    names = dict.fromkeys([*in_use, *variables(project, in_use=False)])
    return narrowing("List every study against which variable?", [*map(choice, names)])


class CoverageScreen(ListScreen):
    """Enter confirms the study at the cursor, as it is shown under the list."""

    BINDINGS = [
        key("enter", "confirm", "Confirm what is shown"),
        key("B", "confirm_all", "Confirm all of high confidence"),
        key("right,tab", "step(1)", "Next variable"),
        key("left,shift+tab", "step(-1)", "Previous variable"),
        key("m", "pick", "Choose a variable"),
        key("escape", "close", "Back to the queue"),
        key("V", "visit", "Go to the study's steps"),
        *DIGITS,
        *(key(keys, f"correct({keys!r})", said) for keys, (said, _) in CORRECTIONS.items()),
        key("y", "why", "Why is this suggested?"),
        key("E", "export", "Export a manifest"),
        *COMMON_KEYS,
    ]

    def __init__(self, name: str, search: str = "", tour: Sequence[str] = ()) -> None:
        """`tour` has the variables that Tab goes through, if not all."""
        super().__init__()
        self.variable, self.search, self.tour = name, search, tour
        self.top, self.header, self.detail = Pane(classes="top"), Pane(classes="header"), Pane()
        self.listing = Listing(self.project, name, search)
        self.pages: dict[int, list[Coverage]] = {}
        self.version: int | None = None  # of the store, when the list was read
        self.review: Review | None = None  # of the study at the cursor, as it is shown
        self.items: list[Item] = []
        self.moved_at = 0.0  # when another process last changed the rows

    def compose(self) -> ComposeResult:
        yield from (self.top, self.header, self.rows, Scroller(self.detail, classes="detail"))
        yield from self.foot()

    def on_mount(self) -> None:
        self.set_interval(pace.WATCH, self.watch_others)

    def watch_others(self) -> None:
        """Show what another process has changed, such as a wording that it taught."""
        with suppress(*EXPECTED):  # the next key that needs the store says what is wrong
            if self.is_active and not self.app.jobs and store_version(self.project) != self.version:
                before = self.pages
                self.reload()
                if self.pages != before:
                    self.moved_at = time.monotonic()

    def _refuse_if_just_moved(self) -> None:
        if time.monotonic() - self.moved_at < pace.REACTION:
            raise CuratorError("The list has just changed, so nothing was confirmed. Look again.")

    def reload(self) -> None:
        self.app.judge_pending(self._reload_if_shown)
        self.version, self.pages = store_version(self.project), {}
        self.listing = listing = Listing(self.project, self.variable, self.search)
        said = text.about(self.variable, self.project.protocol.columns)
        self.top.show(text.banner(self.variable, said, listing.counts, self.search, self._after(1)))
        self.header.show(Fitted(partial(text.header, self.variable)))
        self._fit()
        cursor = self._row_of(self.review.accession) if self.review else listing.first_waiting()
        self.rows.reset(listing.size, self.rows.cursor if cursor is None else cursor)

    def _reload_if_shown(self) -> None:
        if self.is_attached:
            self.reload()

    def _fit(self) -> None:
        room = (self.app.size.height - _FRAME) * 11 // 20
        self.rows.styles.height = max(min(self.listing.size, room), 1)

    def on_resize(self) -> None:
        self._fit()

    def at(self, index: int) -> Coverage | None:
        number, offset = divmod(index, _PAGE)
        if number not in self.pages:
            self.pages[number] = self.listing.page(number * _PAGE, _PAGE)
        return next(iter(self.pages[number][offset:]), None)

    def _row_of(self, accession: str) -> int | None:
        """Where a study is, if it is within a page of the cursor."""
        cursor = self.rows.cursor
        near = sorted(range(max(cursor - _PAGE, 0), cursor + _PAGE), key=lambda i: abs(i - cursor))
        return next((i for i in near if (row := self.at(i)) and row.accession == accession), None)

    def row(self, index: int, width: int) -> Text:
        return text.row(found, width) if (found := self.at(index)) else Text()

    def moved(self) -> None:
        self.review, self.items = None, []
        if not (listed := self.at(self.rows.cursor)):
            self.detail.show(nothing("No study is listed."))
            self.show_keys(("escape", "queue"))
            return
        self.review = review = self.project.review(listed.accession)
        # Another process may have changed the study since its row was read.
        if fresh := coverage_of(review, self.project.protocol.columns).get(self.variable):
            self.pages[self.rows.cursor // _PAGE][self.rows.cursor % _PAGE] = fresh
        self.items = self._items(review)
        self.query_one(".detail", Scroller).scroll_home(animate=False, immediate=True)
        title = line((review.accession, KEY), "  ", title_of(review.study.about.title, "bold"))
        self.detail.show(title, *self._warnings(review), self._detail(review))
        corrections = (
            [("f", "field"), ("v", "values")] if self.variable != COHORT else [("V", "study")]
        )
        keys = [("enter", "confirm"), ("B", "all high"), *corrections]
        self.show_keys(*keys, ("m", "variable"), ("z", "undo"), ("?", "help"))

    @property
    def columns(self) -> tuple[str, ...]:
        return ENDPOINT_GROUPS.get(self.variable, (self.variable,))

    def _items(self, review: Review) -> list[Item]:
        """The study screen's lines for the variable, with any open question first."""
        if self.variable == COHORT:
            items = cohort_items(self.project, review, lambda _: None)
            offered = [i for i in items if i.together or i.cohort in review.passing_cohorts]
            return (offered or items)[:1]
        items = column_items(self.project, review, step_of(self.project, self.columns[0]))
        own = [item for item in items if item.column in self.columns and item.state != "absent"]
        own.sort(key=lambda item: (not item.is_open, not item.options))
        return own[:1] + [replace(item, options=()) for item in own[1:]]  # a number has one meaning

    def _warnings(self, review: Review) -> list[Text]:
        """The audit's findings on the variable, to be seen before it is confirmed."""
        findings = (f for f in self.project.audit(review) if not f.dismissed)
        return [
            mark("finding") + words(f" {finding.message}")
            for finding in findings
            if self.variable == COHORT or set(finding.columns) & set(self.columns)
        ]

    def _detail(self, review: Review) -> RenderableType:
        if self.variable == COHORT:
            return self.items[0].detail()
        if self.items:
            return spaced(*map(detail_of, self.items))
        advice = f"Nothing seems to give {self.variable}. If a field does, f picks it."
        return spaced(nothing(advice), evidence.annotations(review.study))

    @property
    def seen(self) -> Review:
        if not self.review:
            raise CuratorError("No study is listed.")
        return self.review

    async def follow(self, effect: Effect) -> None:
        start = self.rows.cursor  # a study that comes to fail the protocol moves down the list
        await super().follow(effect)
        if isinstance(effect, list) and effect and effect[0].target.topic in ("column", "cohort"):
            here = self.at(self.rows.cursor)
            if here and here.state == "confirmed":
                self._go_on(start)

    def _go_on(self, start: int) -> None:
        """Move to the next study that waits for the curator, and say so if no candidate does."""
        said = "No further study waits."
        if (waiting := self.listing.first_waiting(start)) is not None:
            self.rows.go(waiting)
            if (here := self.at(waiting)) and here.is_candidate:
                return
            said = "The studies from here on cannot qualify as they are."
        then = "E exports." if self.variable == COHORT else f"Tab goes on to {self._after(1)}."
        self.app.say(Text("\n").join(filter(None, [self.app.message, nothing(f"{said} {then}")])))

    async def action_confirm(self) -> None:
        review, here = self.seen, self.at(self.rows.cursor)
        self._refuse_if_just_moved()
        if not here or here.state in ("confirmed", "absent") or review.exclusion:
            self._go_on(self.rows.cursor + 1)
        elif self.items and self.items[0].is_open:
            how = "Press its number" if self.items[0].options else "Pick a field with f"
            self.app.say(words(f"Enter never picks an answer. {how}, or ↓ to skip.", OPEN))
        else:
            await self.follow(confirm(self.project, review, self.variable))

    async def action_confirm_all(self) -> None:
        self._refuse_if_just_moved()
        if store_version(self.project) != self.version:
            self.reload()
            raise CuratorError("The project has changed. Look at the list again, then press B.")
        if not (sure := self.listing.sure()):
            self.app.say(f"No suggestion for {self.variable} is of high confidence.")
            return

        def done(made: list[Decision], is_late: bool) -> None:
            studies = counted(len({each.target.accession for each in made}), "study", "studies")
            self.app.say(line(mark("pass"), f" Confirmed {sure[0].column} in {studies}."))
            if not is_late:
                self._go_on(0)

        await self._job("Confirm", lambda own, progress: confirm_all(own, sure, progress), done)

    async def action_undo(self, redo: bool = False) -> None:
        def done(made: list[Decision], is_late: bool) -> None:
            if not is_late and (row := self._row_of(made[0].target.accession)) is not None:
                self.rows.go(row)
            self.app.say(told(made, "Redid: " if redo else "Undid: "))

        job = Project.redo if redo else Project.undo
        await self._job("Redo" if redo else "Undo", lambda own, _: job(own), done)

    async def _job(
        self,
        name: str,
        job: Callable[[Project, Progress], list[Decision]],
        done: Callable[[list[Decision], bool], None],
    ) -> None:
        """Decide on many studies. `done` is told if keys are being read again by then."""
        is_late = False

        def finish(made: list[Decision]) -> None:
            self._reload_if_shown()
            done(made, is_late)

        running = self.app.in_background(name, job, finish)
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(running.wait()), PATIENCE)
        is_late = True

    def _after(self, by: int) -> str:
        """The variable so many places on, among those asked for or else those that a study has."""
        names = self.tour or variables(self.project)
        if self.variable not in names:
            return names[0]
        return names[(names.index(self.variable) + by) % len(names)]

    def _switch(self, name: str) -> None:
        self.variable, self.review, self.rows.cursor = name, None, 0

    def action_step(self, by: int) -> None:
        self._switch(self._after(by))
        self.reload()

    async def action_pick(self) -> None:
        await self.follow(variable_picker(self.project, self._switch))

    async def action_visit(self) -> None:
        step = "Cohort" if self.variable == COHORT else step_of(self.project, self.columns[0])
        await self.follow(StudyScreen(self.seen, step))

    async def action_number(self, number: int) -> None:
        self._refuse_if_just_moved()
        options = self.items[0].options if self.items and self.items[0].column else ()
        if number <= len(options):
            await self.follow(options[number - 1].take())

    async def action_correct(self, keys: str) -> None:
        said, correct = CORRECTIONS[keys]
        # Flips, units, dates and kinds find their own column; a value table is the status's.
        is_plain = keys in "duDKv"
        act = partial(Correction, self.project, self.seen)
        await self.follow(self._on_column(said, lambda column: correct(act(column)), is_plain))

    async def action_why(self) -> None:
        await self.follow(self._on_column("Explain", partial(why, self.project, self.seen), False))

    def _on_column(self, said: str, act: Callable[[str], Effect], is_plain: bool) -> Effect:
        """Act on the variable's column. Of an endpoint, ask whether the time or the status."""
        if self.variable == COHORT:
            raise CuratorError("This key is for a column. V opens the study's cohorts.")
        pair = self.columns[:2]
        if is_plain or len(pair) == 1:
            return act(pair[-1])
        choices = [Choice(f"{variable(c).label} ({c})", partial(act, c)) for c in pair]
        return Picker(f"{said}: the time, or the status?", choices)

    async def action_on_study(self, keys: str) -> None:
        await self.follow(STUDY_ACTIONS[keys][1](self.project, self.seen))

    async def action_export(self) -> None:
        await self.follow(jobs.export(self))
