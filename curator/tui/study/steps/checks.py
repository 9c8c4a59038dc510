"""The step of checks: conflicts, the protocol's questions, overlaps, joins and audit findings."""

from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from curator.model.collected.attachment import Attachment
from curator.model.columns import variable
from curator.model.curation.decision import Decision, Map, Target, describe
from curator.model.overlap import Finding, Overlap
from curator.model.protocol import Question
from curator.model.review import QueueEntry, Review
from curator.model.text import counted, listed
from curator.project import Project
from curator.project.collecting.adding import attachments
from curator.tui.dialogs.basic import Choice, Entry, Form, Picker
from curator.tui.queue.text import summary
from curator.tui.study.evidence import side_by_side
from curator.tui.study.steps.item import AS_NOW, Item, Option
from curator.tui.study.values import Values
from curator.tui.widgets.style import (
    ACCENT,
    HEADING,
    OPEN,
    QUIET,
    beside,
    cell,
    line,
    one_line,
    sentence,
    spaced,
    table,
    title_of,
    words,
)

STATE_ONE = ("&", "state an overlap")
_MOST_LISTED = 50
_ONE_FOR_BOTH = "Nobody can say which samples are shared, so one study stands for both."
_GROUNDS = {
    "samples": "same accessions",
    "linked": "through a third study",
    "stated": "stated by a curator",
    "identifiers": "same identifiers",
    "clinical": "same clinical data",
    "expression": "same expression",
}
_ALL_CLEAR = Item(
    "pass",
    "all clear",
    "no conflict, no overlap, and the audit finds nothing",
    keys=[STATE_ONE],
)


def check_items(project: Project, review: Review) -> list[Item]:
    return [
        *(_conflict(project, review, target) for target in review.conflicts),
        *(_question(project, review, question) for question in project.protocol.questions),
        *(_overlap(project, review, overlap) for overlap in review.overlaps),
        *(_join(project, review, how) for how in attachments(project, review.accession)),
        *(_finding(project, review, finding) for finding in project.audit(review)),
    ] or [_ALL_CLEAR]


def sides(project: Project, review: Review, target: Target) -> list[Option]:
    """The ways to settle a conflict."""

    def gives(side: Decision) -> str:
        if isinstance(side.action, Map):
            values = Values(project, review, target.subject)
            return values.gist(values.under(side.action.mapping))
        return side.reason

    return [
        Option(
            f"{side.decider}: {describe(side, patterns=False)}",
            gives(side),
            partial(project.settle, side.id),
        )
        for side in review.conflicts[target]
    ]


def _conflict(project: Project, review: Review, target: Target) -> Item:
    disputed = review.conflicts[target]

    def argued(side: Decision) -> RenderableType:
        parts: list[RenderableType] = [one_line(f"{side.decider}, {side.time[:10]}", HEADING)]
        parts += [words(side.reason)] if side.reason else []
        if isinstance(side.action, Map):
            parts.append(Values(project, review, target.subject).preview(side.action.mapping))
        return Group(*parts)

    return Item(
        "conflict",
        "conflict",
        f"{listed(side.decider for side in disputed)} disagree on {target.subject or target.topic}",
        lambda: beside(Group(*map(argued, disputed[::2])), Group(*map(argued, disputed[1::2]))),
        question="Whose decision should stand?",
        options=sides(project, review, target),
    )


def _question(project: Project, review: Review, question: Question) -> Item:
    answered = review.decisions.get(Target(review.accession, "answer", question.name))
    options = [
        Option(
            label,
            "passes" if yes == question.passes_on else "fails",
            partial(project.answer, review.accession, question.name, yes),
        )
        for label, yes in (("Yes", True), ("No", False))
    ]
    return Item(
        "confirmed" if answered else "question",
        question.name,
        question.ask,
        lambda: words(review.study.about.summary[:2000], QUIET),
        describe(answered).rpartition(" ")[2] if answered else "",
        question=question.ask,
        options=options,
    )


def _join(project: Project, review: Review, how: Attachment) -> Item:
    """An attached table. Its join is doubtful if identifiers or shared values are not alike."""
    doubts = ["the identifiers are not written alike"] * bool(how.method)
    doubts += [str(each) for each in how.agreement if each.agreed < each.compared]
    said = "; ".join(doubts) or f"{counted(how.samples, 'sample')} joined"

    def detach() -> str:
        project.detach(review.accession, how.file)
        return f"Removed the tables of {how.file}."

    def ask() -> Picker:
        choices = [
            Choice("Keep it", lambda: None),
            Choice("Remove it; undo cannot bring it back", detach),
        ]
        return Picker(f"Remove {how.file} from {review.accession}?", choices)

    def detail() -> RenderableType:
        keys = [key for key in (how.field, *how.fields) if key in review.study.fields]
        first = side_by_side(review.study, [[s] for s in review.study.samples[:8]], keys[:2])
        return spaced(Group(*map(words, [*how.summary, *how.omissions])), first)

    return Item(
        "finding" if doubts else "pass",
        "table",
        f"{said}, in {how.file}",
        detail,
        "doubtful join" if doubts else "",
        how.fields,
        options=[Option("remove the table", "", ask)],
    )


def _finding(project: Project, review: Review, finding: Finding) -> Item:
    def dismissal() -> Form:
        save = partial(project.dismiss, review, finding.id)
        return Form(f"Dismiss: {finding.message}", [Entry("Reason", "what you found")], save)

    restore = partial(project.withdraw, Target(review.accession, "finding", finding.id))
    option = (
        Option("Bring it back", "", restore)
        if finding.dismissed
        else Option("Dismiss", "it returns if the facts change", dismissal)
    )
    column = finding.columns[0] if len(finding.columns) == 1 else ""
    where = {"Columns": listed(finding.columns), "Samples": listed(finding.samples, 12)}
    lines = [Text.assemble((f"{name}  ", QUIET), words(v)) for name, v in where.items() if v]
    return Item(
        "absent" if finding.dismissed else "finding",
        finding.check.replace("_", " "),
        finding.message,
        lambda: (
            beside(Group(*lines), Values(project, review, column).chart(review.cells(column)))
            if column
            else Group(*lines)
        ),
        "dismissed" if finding.dismissed else "audit",
        question=finding.message,
        options=[option],
        keys=[("e", f"correct {column}")] if column else [],
        groups=[finding.samples] if finding.samples else [],
        column=column,
    )


def _overlap(project: Project, review: Review, overlap: Overlap) -> Item:
    other, pairs = overlap.other(review.accession), overlap.pairs_from(review.accession)
    question, options = _ways(project, review, overlap)
    return Item(
        {"suggested": "question", "dismissed": "absent"}.get(overlap.status, "confirmed"),
        "overlap",
        _summary(overlap, other),
        lambda: spaced(
            words(sentence(overlap.evidence)), _pairs(review, project.review(other), pairs)
        ),
        "" if overlap.status == "suggested" else overlap.status,
        question=question,
        options=options,
        keys=[STATE_ONE],
        groups=[[ours for ours, _ in pairs]] if pairs else [],
        relative=other,
    )


def _pairs(ours: Review, theirs: Review, pairs: list[tuple[str, str]]) -> RenderableType | None:
    """The matched samples side by side, in the columns that best tell people apart."""
    if not (pairs := [pair for pair in pairs if pair[0] != pair[1]][:_MOST_LISTED]):
        return None
    shared = [n for n in ours.columns if n in theirs.columns and variable(n).level != "sample"]
    names = sorted(shared, key=lambda name: -len(set(ours.cells(name))))[:5]
    places = [{sample: i for i, sample in enumerate(r.study.samples)} for r in (ours, theirs)]
    rows: list[list[str | Text]] = [
        [
            line((f"{edge} ", ACCENT), one_line(sample)),
            *(side.cells(n)[place[sample]] or "·" for n in names),
        ]
        for pair in pairs
        if all(sample in place for sample, place in zip(pair, places, strict=True))
        for edge, side, sample, place in zip("┌└", (ours, theirs), pair, places, strict=True)
    ]
    return table([f"here and in {theirs.accession}", *names], rows)


def _summary(overlap: Overlap, other: str) -> str:
    shared = f"{counted(overlap.shared, 'sample')} also in" if overlap.shared else "patients of"
    if overlap.kind == "clinical" and not overlap.pairs:
        shared = f"about {counted(overlap.shared, 'patient')} also in"
    kept = f"; kept in {overlap.keep}" if overlap.keep else ""
    return f"{shared} {other} ({_GROUNDS.get(overlap.kind, overlap.kind)}){kept}"


def _ways(project: Project, review: Review, overlap: Overlap) -> tuple[str, list[Option]]:
    """The question that an overlap raises, and its answers."""
    own, other = review.accession, overlap.other(review.accession)
    target = Target(overlap.a, "overlap", overlap.b)
    ruled = review.decisions.get(target)
    # Choosing the study to keep must not lose the citation.
    reason = ruled.reason if ruled and overlap.status == "confirmed" else ""
    confirm = partial(project.judge_overlap, own, other, same=True, reason=reason)
    kept = overlap.keep or review.duplicate_of
    way = "export only" if overlap.is_unpaired else "count them in"
    way = way.capitalize() if overlap.is_firm else f"Yes, and {way}"
    keep = [
        Option(f"{way} {a}", AS_NOW if a == kept else "", partial(confirm, keep=a))
        for a in (own, other)
    ]
    if overlap.status == "certain":
        return "The archives state this overlap. Which study gets the patients?", keep
    if overlap.kind == "stated" and not overlap.pairs:
        withdraw = Option("Withdraw the overlap", "", partial(project.withdraw, target))
        return f"{_ONE_FOR_BOTH} Which?", [*keep, withdraw]
    question, outcome = (
        (
            f"Are these the same patients as in {other}?",
            "each is counted once, where the cohort needs them",
        )
        if overlap.pairs
        else (f"Does {other} have some of these patients?", "only one of the studies is exported")
    )
    dismiss = partial(project.judge_overlap, own, other, same=False)
    return question, [
        Option("Yes", outcome, confirm),
        Option("No", "dismiss the overlap", dismiss),
        *keep,
    ]


def new_overlap(project: Project, review: Review) -> Picker:
    own = review.accession
    known = {overlap.other(own): overlap for overlap in review.overlaps}

    def consequence(other: str) -> RenderableType:
        if other in known:
            return words(f"Already listed: {_summary(known[other], other)}.", OPEN)
        return words(f"{_ONE_FOR_BOTH} The other becomes a duplicate, and is not exported.", OPEN)

    def ask(other: str) -> Form:
        keep = known[other].keep if other in known else ""
        return Form(
            f"{own} shares patients with {other}",
            [Entry("Citation", "such as PMID 21422418, Methods", required=True)],
            lambda cited: project.judge_overlap(own, other, same=True, keep=keep, reason=cited),
            lambda _: consequence(other),
        )

    def choice(other: QueueEntry) -> Choice:
        label = line(cell(other.accession, 15, "bold"), title_of(other.title))
        return Choice(label, partial(ask, other.accession), partial(summary, other))

    def matching(typed: str) -> list[Choice]:
        return [choice(s) for s in project.queue(typed, 0, _MOST_LISTED) if s.accession != own]

    return Picker(f"Which study shares patients with {own}?", matching, "an accession, or words")
