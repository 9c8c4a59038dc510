"""Which outcome a cohort is judged on, and who has it."""

from curator.model.cohort import Member
from curator.model.columns import endpoint_columns
from curator.model.review import Review


def lacks(member: Member, columns: tuple[str, ...]) -> bool:
    values = [member.values.get(column, "") for column in columns]
    return not all(values) or (len(columns) == 2 and float(values[0]) < 0)


def obstacle(review: Review, members: list[Member], endpoint: str) -> str:
    """Why these patients cannot be judged on an endpoint; empty if they can."""
    columns = endpoint_columns(endpoint, review.columns)
    if unsettled := open_columns(review, endpoint):
        return f"{unsettled[0]} is an open question"
    if all(lacks(member, columns) for member in members):
        held = [c for c in columns if any(c in member.values for member in members)]
        return f"{endpoint} needs both a time and a status" if held else f"{endpoint} is not stated"
    if (
        len(columns) == 2
        and _timed_share(members, columns, "0") < _timed_share(members, columns, "1") / 2
    ):
        return f"{endpoint} has times for events alone, not for censored patients"
    return ""


def open_columns(review: Review, endpoint: str) -> list[str]:
    found = (review.columns.get(name) for name in endpoint_columns(endpoint, review.columns))
    return [c.name for c in found if c and c.state in ("question", "conflict")]


def _timed_share(members: list[Member], columns: tuple[str, ...], status: str) -> float:
    days, event = columns
    timed = [days in member.values for member in members if member.values.get(event) == status]
    return sum(timed) / len(timed) if timed else 1


def primary(review: Review, members: list[Member], order: tuple[str, ...]) -> str:
    """The first endpoint that is usable, or that may be once a question is answered."""
    return next(
        (e for e in order if open_columns(review, e) or not obstacle(review, members, e)), ""
    )


def events(members: list[Member], columns: tuple[str, ...]) -> int | None:
    """Responders, relapses or deaths. None for an outcome that is not yes or no."""
    values = [member.values[columns[-1]] for member in members if columns[-1] in member.values]
    return values.count("1") if values and set(values) <= {"0", "1"} else None
