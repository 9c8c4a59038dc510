"""What can be done to a study both from the queue and from the study's own screen."""

import webbrowser
from collections.abc import Callable
from functools import partial

from rich.console import RenderableType
from rich.style import Style
from rich.text import Text

from curator.model.curation.decision import describe
from curator.model.errors import CuratorError
from curator.model.restricted.gate import Gate
from curator.model.review import Review
from curator.model.study import page_of
from curator.project import Project
from curator.project.deciding.curating import exclusion_reasons
from curator.tui.dialogs.basic import Choice, Entry, Form, Picker, Reader
from curator.tui.screens import Effect, key
from curator.tui.study import evidence
from curator.tui.widgets.style import (
    OPEN,
    QUIET,
    cell,
    grid,
    line,
    nothing,
    one_line,
    sentence,
    words,
)

_LONGEST_HISTORY = 300
StudyAction = Callable[[Project, Review], Effect]


def about(_: Project, review: Review) -> Effect:
    parts = [*evidence.notes(review), *evidence.passages(review.study)]
    urls = page_of(review.accession), evidence.pubmed_page(review.study)
    links = [Text(url, Style(link=url)) for url in urls]
    return Reader(review.accession, *parts, evidence.facts(review), *links)


def exclude(project: Project, review: Review) -> Effect:
    """Exclude a study for the criterion that it fails, or else ask for the reason."""
    save = partial(project.exclude, review.accession)
    if review.exclusion:
        raise CuratorError(f"{review.accession} is already excluded. Press i to include it.")
    if review.obstacle.result == "fail":
        return save()
    unknown = {step.name: step.reason for step in review.steps if step.result == "unknown"}
    heading = f"{review.accession} fails no criterion. Why exclude it?"
    # The log is shared, so it gets no words that may come from a restricted table.
    choices = reasons(project, save, unknown, logs_doubts=Gate(review).is_open)
    return Picker(heading, choices, asking=True)


def reasons(
    project: Project,
    save: Callable[[str], Effect],
    doubts: dict[str, str],
    *,
    logs_doubts: bool = False,
) -> list[Choice]:
    """A choice for each reason to exclude. The criteria in `doubts` come first, with their text."""

    def in_own_words() -> Form:
        entry = Entry("Reason", required=True)
        return Form("Why?", [entry], lambda text: save(f"other: {text}"), verb="exclude")

    def choice(code: str, label: str) -> Choice:
        doubt = doubts.get(code, "")
        shown = line(cell(label, 34), (f"? {code} is unknown" if doubt else "", OPEN))
        reason = f"{code}: {doubt}" if logs_doubts else code
        take = in_own_words if code == "other" else partial(save, reason)
        return Choice(shown, take, partial(words, sentence(doubt), QUIET))

    known = exclusion_reasons(project)
    return [choice(code, known[code]) for code in sorted(known, key=lambda c: c not in doubts)]


def note(project: Project, review: Review) -> Effect:
    save = partial(project.note, review.accession)
    return Form(f"A note on {review.accession}", [Entry("Note", required=True)], save)


def assignment(project: Project, heading: str, accessions: list[str], present: str = "") -> Form:
    def save(curator: str) -> Effect:
        return project.assign(accessions, curator) or "That changes nothing."

    entry = Entry("Curator", "empty for nobody", present or project.author)
    return Form(heading, [entry], save, verb="assign")


def assign(project: Project, review: Review) -> Effect:
    heading, present = f"Who is to curate {review.accession}?", "".join(review.assignees[:1])
    return assignment(project, heading, [review.accession], present)


def history(_: Project, review: Review) -> Effect:
    return Reader(f"History of {review.accession}, newest first", _history(review))


def _visit(url: str) -> str:
    webbrowser.open(url)
    return url


def _history(review: Review) -> RenderableType:
    if not review.log:
        return nothing("Nothing has been decided yet.")
    rows = [
        (
            one_line(made.time[:16].replace("T", " "), QUIET),
            one_line(made.author[:20]),
            Text.assemble(
                ("undo: " if made.undoes else "redo: " if made.redoes else "", QUIET),
                words(describe(made, patterns=False)[:300]),
                words(f"  {made.reason}", QUIET),
            ),
        )
        for made in reversed(review.log[-_LONGEST_HISTORY:])
    ]
    if len(review.log) > len(rows):
        rows.append((Text(), Text(), nothing("`curator log` has the earlier ones.")))
    return grid(rows, gap=2)


# By key: the description for the help, and what the key does.
STUDY_ACTIONS: dict[str, tuple[str, StudyAction]] = {
    "a": ("Read its text, papers and notes", about),
    "x": ("Exclude the study", exclude),
    "i": ("Include the study", lambda project, r: project.include(r.accession)),
    "asterisk": ("Flag for later, or unflag", lambda p, r: p.flag(r.accession, not r.flagged)),
    "at": ("Assign it to a curator", assign),
    "n": ("Add a note", note),
    "H": ("Show the study's history", history),
    "o": ("Open the archive's page", lambda _, review: _visit(page_of(review.accession))),
    "O": ("Open PubMed", lambda _, review: _visit(evidence.pubmed_page(review.study))),
}
COMMON_KEYS = [
    *(key(keys, f"on_study({keys!r})", said) for keys, (said, _) in STUDY_ACTIONS.items()),
    key("P", "papers", "Fetch or add its papers"),
    key("z,ctrl+z", "undo", "Undo"),
    key("Z,ctrl+y", "undo(True)", "Redo"),
    key("T", "app.switch_theme", "Switch between light and dark"),
    key("colon", "app.command_palette", "Find a command or a study"),
    key("question_mark", "app.help", "Show the keys"),
    key("q", "app.quit", "Quit"),
]
