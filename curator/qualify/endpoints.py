"""Which outcome a cohort is judged on, and who has it."""

from itertools import compress

from curator.model.cohort import Members
from curator.model.columns import ARCHIVE_COLUMNS, endpoint_columns, variable
from curator.model.reasons import Reason
from curator.model.review import Review


def holds_endpoint(column: str) -> bool:
    """Whether a column holds an endpoint itself, and not its label or kind."""
    definition = variable(column)
    is_timed = definition.role == "outcome" and definition.kind in ("event", "duration")
    return is_timed or column == "response"


def known(members: Members, columns: tuple[str, ...]) -> list[bool]:
    """Whether each patient has the outcome in these columns. A negative time is no outcome."""
    if len(columns) == 1:
        return [*map(bool, members.cells(columns[0]))]
    pairs = zip(*map(members.cells, columns), strict=True)
    return ["" not in (time, status) and float(time) >= 0 for time, status in pairs]


def obstacle(review: Review, members: Members, endpoint: str) -> Reason | None:
    """Why these patients cannot be judged on an endpoint, if they cannot."""
    columns = endpoint_columns(endpoint, review.columns)
    if unsettled := open_columns(review, endpoint):
        return Reason("open_question", unsettled)
    if review.columns.keys().isdisjoint(columns) and columns[0] not in ARCHIVE_COLUMNS:
        return Reason("no_outcome", columns, endpoint)  # as for most studies, with no search
    if not any(known(members, columns)):
        is_begun = any(any(members.cells(column)) for column in columns)
        return Reason("half_stated" if is_begun else "no_outcome", columns, endpoint)
    if (
        len(columns) == 2
        and _timed_share(members, columns, "0") < _timed_share(members, columns, "1") / 2
    ):
        return Reason("events_alone", columns, endpoint)
    return None


def open_columns(review: Review, endpoint: str) -> tuple[str, ...]:
    """The endpoint's columns that have no values until a curator decides."""
    found = (review.columns.get(name) for name in endpoint_columns(endpoint, review.columns))
    return tuple(c.name for c in found if c and c.state in ("question", "conflict"))


def _timed_share(members: Members, columns: tuple[str, ...], status: str) -> float:
    times, statuses = map(members.cells, columns)
    having = statuses.count(status)
    return [*compress(statuses, times)].count(status) / having if having else 1


def known_for(review: Review, members: Members, endpoint: str) -> int:
    """How many of the patients have the endpoint."""
    return sum(known(members, endpoint_columns(endpoint, review.columns)))


def primary(review: Review, members: Members, order: tuple[str, ...], least: int) -> str:
    """The first endpoint that `least` patients have, or else the first that is usable at all.

    An endpoint with an open question counts, as the answer may make it usable.
    """
    small = []
    for endpoint in order:
        if open_columns(review, endpoint):
            return endpoint
        if not obstacle(review, members, endpoint):
            if known_for(review, members, endpoint) >= least:
                return endpoint
            small.append(endpoint)
    return small[0] if small else ""


def events(members: Members, columns: tuple[str, ...]) -> int | None:
    """Count the responders, relapses or deaths. None for an outcome that is not yes or no."""
    values = [*filter(None, members.cells(columns[-1]))]
    return values.count("1") if values and set(values) <= {"0", "1"} else None
