"""A statistic that cannot be computed is null with a reason, never 0."""

from collections.abc import Callable
from typing import TypeVar

from curator.model.errors import CuratorError

T = TypeVar("T")


class NotComputable(CuratorError):
    """The data cannot give this statistic: one class, a constant score, too few events."""


def attempt(reasons: dict[str, str], name: str, compute: Callable[[], T]) -> T | None:
    """The statistic; or None, with the reason kept under its name."""
    try:
        return compute()
    except NotComputable as error:
        reasons[name] = str(error)
        return None
