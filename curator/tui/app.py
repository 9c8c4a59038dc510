"""The app: what all screens share, such as the project, the status line and background jobs."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.command import Hit, Hits, Provider
from textual.content import Content
from textual.screen import Screen
from textual.signal import Signal
from textual.worker import Worker, get_current_worker

from curator.model.errors import CuratorError, NotFoundError, StoreError
from curator.model.report import Progress
from curator.model.text import listed
from curator.project import Project
from curator.project.coverage import behind
from curator.project.storage import recall, remember
from curator.tui.dialogs.help import help_for, key_name, keys_of
from curator.tui.queue.screen import QueueScreen
from curator.tui.screens import EXPECTED
from curator.tui.widgets import style
from curator.tui.widgets.basic import Box
from curator.tui.widgets.style import BAD, OPEN, WIDE, mark, words

T = TypeVar("T")
_FEW = 25  # so many studies are judged again without a background job
FirstScreen = Callable[[], Screen[None]]


class Studies(Provider):
    """Lets the command palette open a study."""

    async def search(self, query: str) -> Hits:
        app = cast("CuratorApp", self.app)
        for entry in app.project.queue(query, 0, 8):
            label = Content(style.one_line(f"Open {entry.accession}: {entry.title}").plain)
            yield Hit(0.1, label, partial(app.open, entry.accession), label.plain)


class CuratorApp(App[None]):
    TITLE = "curator"
    CSS_PATH = "app.tcss"
    COMMANDS = App.COMMANDS | {Studies}
    BINDINGS = [Binding("ctrl+c", "quit", show=False, priority=True)]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]

    def __init__(
        self, project: Project, accession: str | None = None, first: FirstScreen | None = None
    ) -> None:
        super().__init__()
        self.project = project
        project.waits_for_offers = False  # each list calls `judge_pending` instead
        self.message = Text()
        self.jobs: dict[str, str] = {}  # how far each has got, by name
        self.drafts: dict[str, list[str]] = {}  # what was typed for a job that failed, by heading
        self.status_changed: Signal[None] = Signal(self, "status")
        self.touched: Signal[None] = Signal(self, "touched")  # before a key or a click is acted on
        self.failure: Exception | None = None
        self.ansi_theme_dark, self.ansi_theme_light = style.DARK_PALETTE, style.LIGHT_PALETTE
        self.register_theme(style.DARK)
        self.register_theme(style.LIGHT)
        self.theme = (style.LIGHT if recall(project, "theme") == "light" else style.DARK).name
        self.warned = False
        self.first = first
        self.start = accession or recall(project, "study")

    def get_default_screen(self) -> Screen[None]:
        cursor, _, query = recall(self.project, "queue").partition(" ")
        self.queue = QueueScreen(query, int(cursor or 0))
        return self.queue

    async def on_mount(self) -> None:
        if self.first:
            await self.push_screen(self.first())
        elif self.start:
            with suppress(NotFoundError):
                await self.open(*self.start.split())

    async def open(self, accession: str, step: str = "") -> None:
        review = self.project.review(accession)
        while self.screen is not self.queue:
            await self.pop_screen()
        await self.queue.open(review, step)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key in keys_of(type(screen)):
            act = partial(self.run_action, key.action, screen)
            yield SystemCommand(key.description, f"Key: {key_name(key)}", act)

    async def action_quit(self) -> None:
        self.queue.remember_place()
        if not self.jobs or self.warned:
            self.exit()
        self.warned = True
        self.say(
            f"{', '.join(self.jobs)} is still running. Quit again to stop it; what is saved stays."
        )

    async def action_help(self) -> None:
        await self.push_screen(help_for(self.screen))

    def action_switch_theme(self) -> None:
        was_dark = self.current_theme.dark
        self.theme = (style.LIGHT if was_dark else style.DARK).name
        self.remember("theme", "light" if was_dark else "dark")

    @property
    def is_wide(self) -> bool:
        return self.size.width >= WIDE

    def say(self, message: str | Text) -> None:
        """Show a message until the next key."""
        self.message = words(message) if isinstance(message, str) else message
        self.status_changed.publish(None)

    def complain(self, error: Exception) -> None:
        self.say(Text.assemble(mark("fail"), " ", words(str(error), BAD)))

    def remember(self, name: str, value: str) -> None:
        with suppress(StoreError):  # a read-only project can still be looked at
            if recall(self.project, name) != value:
                remember(self.project, name, value)

    def in_background(
        self, name: str, job: Callable[[Project, Progress], T], done: Callable[[T], object]
    ) -> Worker[None]:
        """Run a job in a thread with a project of its own, then `done` here. Quitting stops it."""
        if name in self.jobs:
            raise CuratorError(f"{name} is still running. Try again when it has finished.")
        path, author = self.project.path, self.project.author

        def progress(doing: str, count: int, total: int) -> None:
            if get_current_worker().is_cancelled:
                raise CuratorError("stopped")
            self.jobs[name] = f"{doing} {count:,}/{total:,}" if total else doing
            self.call_later(self.status_changed.publish, None)

        def work() -> T:
            with Project(path, author=author) as own:
                try:
                    return job(own, progress)
                finally:
                    self.project.unannounced += own.unannounced

        async def oversee() -> None:
            try:
                done(await asyncio.to_thread(work))
            except EXPECTED as error:
                self.complain(CuratorError(f"{name}: {error}"))
            del self.jobs[name]
            self._announce_losses()
            self.status_changed.publish(None)

        self.jobs[name] = ""
        self.status_changed.publish(None)
        return self.run_worker(oversee())

    def judge_pending(self, reload: Callable[[], object]) -> None:
        """Judge the studies that wait for it, such as those that a correction is offered to.

        Many are judged in the background, and `reload` is called when that is done.
        """
        if self.jobs or not (waiting := behind(self.project)):
            return
        if waiting <= _FEW:
            self.project.refresh()
        else:
            self.in_background("Judging", Project.refresh, lambda _: reload())

    async def on_event(self, event: events.Event) -> None:
        is_input = isinstance(event, events.InputEvent) and not event.is_forwarded
        if is_input and not isinstance(event, events.MouseMove):
            self.touched.publish(None)
        pressed = is_input and isinstance(event, events.Key)
        if pressed and self.message:
            self.say("")
        await super().on_event(event)
        # The next key may be Enter, which must find this one typed.
        typed = asyncio.Event()
        if pressed and isinstance(self.focused, Box) and self.focused.call_later(typed.set):
            await typed.wait()

    async def run_action(self, *action: Any, **where: Any) -> bool:
        try:
            return await super().run_action(*action, **where)
        except EXPECTED as error:
            self.complain(error)
            return True
        finally:
            self._announce_losses()

    def _announce_losses(self) -> None:
        """Add to the message each finished cohort that has left the manifest or lost patients."""
        if lost := [str(c) for c in self.project.cohort_changes() if c.after < c.before]:
            notice = words(f"! {listed(lost, 2)}.", OPEN)
            self.say(Text("\n").join(filter(None, [self.message, notice])))

    def _fatal_error(self) -> None:
        # Textual would print a traceback. `run` raises the error, for its caller to report.
        self.failure = self._exception
        self._close_messages_no_wait()


def run(project: Project, accession: str | None = None, first: FirstScreen | None = None) -> None:
    """Open the queue where the curator left off, a study at its first step, or another screen."""
    app = CuratorApp(project, accession, first)
    app.run()
    if app.failure:
        raise app.failure
