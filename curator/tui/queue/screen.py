"""The queue: every study, likeliest to qualify first. It reads only the pages in view."""

import asyncio
from contextlib import suppress
from functools import partial

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from curator.model.curation.decision import Decision
from curator.model.errors import CuratorError
from curator.model.review import QueueEntry, Review
from curator.model.text import counted
from curator.project import Project
from curator.project.searching import check_query
from curator.project.viewing import funnel_counts, state_counts
from curator.tui import jobs, papers
from curator.tui.actions import COMMON_KEYS, STUDY_ACTIONS, assignment
from curator.tui.coverage.screen import CoverageScreen, variable_picker
from curator.tui.dialogs.basic import Choice, Scroller, narrowing
from curator.tui.queue import text
from curator.tui.queue.columns import Layout
from curator.tui.queue.live_list import WATCH, LiveRows
from curator.tui.screens import Effect, ListScreen, key, told
from curator.tui.study import evidence
from curator.tui.study.screen import StudyScreen
from curator.tui.widgets.basic import Box, Pane
from curator.tui.widgets.style import HEADING, QUIET, Fitted, cell, line, one_line

PAUSE = 0.15  # seconds on a row before its study is read
PATIENCE = 0.5  # seconds that keys wait for an undo
_MOST_MEASURED = 100  # studies, to fit the columns to


class QueueScreen(ListScreen):
    BINDINGS = [
        key("enter", "open", "Open the study"),
        key("slash", "search", "Search"),
        key("l", "filter", "List only some studies"),
        key("m", "coverage", "List all against one variable"),
        key("escape", "clear", "Clear the search"),
        key("C", "only('state:conflict')", "List curators' conflicts"),
        key("X", "exclude_all", "Exclude all that are listed"),
        key("G", "assign_all", "Give all listed to a curator"),
        key("r", "job('rerank')", "Re-rank from your decisions"),
        key("h", "job('harvest')", "Harvest from the archives"),
        key("plus", "job('add')", "Add files or accessions"),
        key("E", "job('export')", "Export a manifest"),
        *COMMON_KEYS,
    ]

    def __init__(self, query: str = "", cursor: int = 0) -> None:
        super().__init__()
        self.rows.cursor = cursor
        self.live = LiveRows(self.project, self.rows, query.strip(), self._show_counts)
        self.top, self.header = Pane(classes="top"), Pane(classes="header")
        self.summary, self.side, self.empty = Pane(classes="summary"), Pane(), Pane(classes="empty")
        self.box = Box(
            self._search,
            query,
            "/ searches: words, or filters such as drug:cisplatin patients>=100",
        )
        self.columns = Layout()
        self.total = 0
        self.summed_up: tuple[QueueEntry | None, str] = None, ""
        self.pause: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.top
        with Horizontal(classes="middle"):
            yield Vertical(self.box, self.header, self.rows, self.empty, self.summary)
            yield Scroller(self.side, classes="side")
        yield from self.foot()

    def on_mount(self) -> None:
        self.app.touched.subscribe(self, self.live.before_input, immediate=True)
        self.set_interval(WATCH, self.catch_up)

    async def catch_up(self) -> None:
        await self.live.catch_up(lambda: self.is_active)

    def reload(self) -> None:
        self.app.judge_pending(self.live.reload)
        self.live.reload()

    async def follow(self, effect: Effect) -> None:
        made = effect if isinstance(effect, list) else []
        if isinstance(effect, str) or any(each.target.topic == "study" for each in made):
            self.live.move_on_if_done()
        await super().follow(effect)

    @property
    def search(self) -> str:
        return self.box.value.strip()

    def current(self) -> Review:
        if not self.live.here:
            raise CuratorError("No study is listed.")
        return self.project.review(self.live.here.accession)

    def _show_counts(self) -> None:
        steps = [step.step for step in funnel_counts(self.project)]
        own = [each.name for each in self.project.protocol.criteria if each.column == "drugs"]
        on_drugs = [step for step in steps if step in ("drugs", "treatment", *own)]
        count = self.live.snapshot.count
        entries = map(self.live.snapshot.at, range(count if count <= _MOST_MEASURED else 0))
        self.columns = Layout(steps, on_drugs, [*filter(None, entries)])
        self.total = sum(state_counts(self.project).values())
        self.rows.display = self.header.display = self.summary.display = bool(count)
        self.empty.display = not count
        if not self.total:
            self.empty.show(text.first_steps())
        elif not count:
            self.empty.show(text.no_match(self._why_none()))
        self._show_top()

    async def action_on_study(self, keys: str) -> None:
        await self.follow(STUDY_ACTIONS[keys][1](self.project, self.current()))

    async def action_papers(self) -> None:
        await self.follow(papers.menu(self, self.current().study))

    async def action_undo(self, redo: bool = False) -> None:
        """This runs in the background, since a bulk exclusion takes long to judge again."""
        is_late, job = False, Project.redo if redo else Project.undo

        def done(decisions: list[Decision]) -> None:
            self.reload()
            if not is_late:  # else keys are being read again, and the cursor must stay
                self.live.go_to(decisions[0].target.accession)
            self.app.say(told(decisions, "Redid: " if redo else "Undid: "))

        running = self.app.in_background("Redo" if redo else "Undo", lambda own, _: job(own), done)
        with suppress(TimeoutError):  # a quick one is over before the next key is read
            await asyncio.wait_for(asyncio.shield(running.wait()), PATIENCE)
        is_late = True

    def on_resize(self) -> None:
        self._show_top()
        self.moved()

    def _show_top(self) -> None:
        listed = self.live.snapshot.matches if self.search else None
        self.top.show(text.banner(self.project, listed, with_funnel=not self.app.is_wide))
        self.header.show(Fitted(lambda _: self.columns.header(self.rows.room)))

    def row(self, index: int, width: int) -> Text:
        entry = self.live.snapshot.at(index)
        return self.columns.row(entry, width) if entry else Text()

    def moved(self) -> None:
        self.live.here = self.live.snapshot.at(self.rows.cursor)
        if self.live.here and self.summed_up != (
            self.live.here,
            self.search,
        ):  # else its snippet would blink
            self.summary.show(text.summary(self.live.here), resize=False)
        self.summed_up = self.live.here, self.search
        self._show_keys()
        if self.pause:
            self.pause.stop()
        if self.app.is_wide or self.search:
            self.pause = self.set_timer(PAUSE, self.show_study)

    def show_study(self) -> None:
        if not self.is_current:
            return
        if self.live.here and self.search:
            snippets = self.project.snippets(self.search, [self.live.here.accession])
            self.summary.show(text.summary(self.live.here, *snippets.values()), resize=False)
        if self.app.is_wide:
            self._show_side()

    def _show_side(self) -> None:
        parts: list[RenderableType] = [text.funnel(funnel_counts(self.project)), ""]
        if self.live.here:
            review = self.current()
            parts += [one_line(review.accession, HEADING), evidence.verdicts(review.best), ""]
            parts += [*evidence.notes(review), *evidence.passages(review.study, brief=True)]
        self.side.show(*parts if self.total else ())

    def _show_keys(self) -> None:
        if self.focused:
            self.show_keys(("enter", "to the list"), ("escape", "clear"))
            return
        keys = [("enter", "open"), ("x", "exclude"), ("/", "search"), ("l", "filter")]
        keys = (
            [*keys, ("m", "columns"), ("E", "export")]
            if self.total
            else [("h", "harvest"), ("+", "add")]
        )
        self.show_keys(*keys, ("?", "help"), ("q", "quit"))

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def on_descendant_blur(self) -> None:
        self._show_keys()

    def _search(self) -> None:
        self.live.list_matches(self.search)

    def _why_none(self) -> str:
        """Why nothing is listed: a mistake in the query, or no match."""
        try:
            check_query(self.project, self.search)
        except CuratorError as error:
            return str(error)
        return "No study matches."

    def on_click(self) -> None:
        if self.rows.is_mouse_over:
            self.set_focus(None)

    def action_search(self) -> None:
        self.set_focus(self.box)

    def action_clear(self) -> None:
        self.box.value = ""
        self.set_focus(None)

    def action_only(self, query: str) -> None:
        self.box.value = query

    async def action_filter(self) -> None:
        choices = [
            Choice(line(cell(label, 27), (term, QUIET)), partial(self._add_term, term))
            for term, label in text.filters(self.project).items()
        ]
        await self.follow(narrowing("Show only", choices, previews=False))

    def _add_term(self, term: str) -> None:
        self.box.value = f"{self.search} {term}".strip()

    async def action_open(self) -> None:
        if self.focused:
            self.set_focus(None)
        else:
            await self.open(self.current())

    async def open(self, review: Review, step: str = "") -> None:
        self.live.go_to(review.accession)
        self.remember_place()
        await self.follow(StudyScreen(review, step))

    async def action_coverage(self) -> None:
        await self.follow(
            variable_picker(self.project, partial(CoverageScreen, search=self.search))
        )

    async def action_job(self, name: str) -> None:
        await self.follow(getattr(jobs, name)(self))

    def _listed(self) -> list[str]:
        if not (self.search and self.live.snapshot.matches):
            raise CuratorError("This key acts on all that a search lists. Press / or l first.")
        return self.project.matching(self.search)

    async def action_exclude_all(self) -> None:
        await self.follow(jobs.exclude_all(self, self._listed()))

    async def action_assign_all(self) -> None:
        studies = self._listed()
        heading = f"Who is to curate these {counted(len(studies), 'study', 'studies')}?"
        await self.follow(assignment(self.project, heading, studies))

    def remember_place(self) -> None:
        self.app.remember("queue", f"{self.rows.cursor} {self.search}")
