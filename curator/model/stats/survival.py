"""Kaplan-Meier curves, for sketches and for follow-up."""

from collections import Counter
from collections.abc import Iterable


def observations(days: Iterable[str], events: Iterable[str]) -> list[tuple[float, bool]]:
    """The time and whether the event happened, for those who have both."""
    return [(float(d), e == "1") for d, e in zip(days, events, strict=True) if d and e]


def kaplan_meier(observed: list[tuple[float, bool]]) -> list[tuple[float, float]]:
    """The share that is still free of the event just after each distinct time."""
    leaving = Counter([time for time, _ in observed])
    events = Counter([time for time, happened in observed if happened])
    at_risk, share, curve = len(observed), 1.0, []
    for time in sorted(leaving):
        share *= 1 - events.get(time, 0) / at_risk
        at_risk -= leaving[time]
        curve.append((time, share))
    return curve


def median_follow_up(observed: list[tuple[float, bool]]) -> float | None:
    """The reverse Kaplan-Meier median or, if too few are censored for it, the longest time."""
    curve = kaplan_meier([(time, not happened) for time, happened in observed])
    return next((t for t, share in curve if share <= 0.5), curve[-1][0]) if curve else None
