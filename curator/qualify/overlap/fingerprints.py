"""A patient's age with a survival time, which together tell most patients apart.

A fingerprint is one number. Its high bits stand for the column and the age, and its low bits are
the days, so the fingerprint of a time that was counted otherwise takes only a sum.
"""

from itertools import product
from zlib import crc32

from curator.model.columns import DAYS_IN
from curator.model.review import Review
from curator.qualify.overlap.profiles import TIMES

_DAY_BITS = 24
_MOST_DAYS = 2**20  # so that no time reaches the high bits, however it is counted
_LOWEST = -(2**60)  # so that no fingerprint is a clue of another kind
# How another study may have counted the same times: a factor, for months of 30 days in one of the
# two, and the days to add, for a first day that only one of them counts.
Counting = tuple[float, int]
SAME: Counting = (1, 0)
OTHER_COUNTINGS = [*product((1, DAYS_IN["months"] / 30, 30 / DAYS_IN["months"]), (0, 1, -1))][1:]


class Fingerprints:
    """Those of one study. `ages` has each sample's age in whole years."""

    def __init__(self, review: Review, ages: list[str]) -> None:
        starts = {
            (time, age): _LOWEST + (crc32(f"{time} {age}".encode()) << _DAY_BITS)
            for time, age in product(TIMES, set(ages))
        }
        self._samples: dict[Counting, dict[int, list[str]]] = {}
        # For each survival time: its sample, the fingerprint of day 0, and its days.
        self._times = [
            (sample, starts[time, age], float(days) % _MOST_DAYS)
            for time in TIMES
            for sample, age, days in zip(
                review.study.samples, ages, review.cells(time), strict=True
            )
            if age and days
        ]

    def counted(self, counting: Counting = SAME) -> list[int]:
        factor, added = counting
        return [start + round(days * factor) + added for _, start, days in self._times]

    def samples(self, counting: Counting = SAME) -> dict[int, list[str]]:
        """The samples that have each fingerprint."""
        if counting not in self._samples:  # a large study is compared with many others
            found = self._samples[counting] = {}
            for key, (sample, _, _) in zip(self.counted(counting), self._times, strict=True):
                found.setdefault(key, []).append(sample)
        return self._samples[counting]

    def half(self, counting: Counting) -> list[int]:
        """Those of half of the ages, the same in every study: enough to tell whom to compare."""
        pairs = zip(self.counted(counting), self._times, strict=True)
        return sorted({key for key, (_, start, _) in pairs if start >> _DAY_BITS & 1})
