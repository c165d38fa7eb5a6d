"""95% confidence intervals for ratios of counts that come in independent batches."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import ceil, exp, floor, fsum, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
#: Student's t for the degrees of freedom at which the series below is too rough.
FIRST_TS = {1: 12.706, 2: 4.303, 3: 3.182}


class Estimate(NamedTuple):
    """None is something that the sample cannot tell."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(None if number is None else number * factor for number in self))


class Ratio:
    """One count's sum over another's. The batches differ in both, so its error is by the delta method."""

    def __init__(self, tops: Sequence[int], bottoms: Sequence[int]) -> None:
        all_tops, self.trials = sum(tops), sum(bottoms)
        self.value = all_tops / self.trials
        #: How far each batch pulls the ratio.
        self.pulls = [
            (top * self.trials - all_tops * bottom) / self.trials**2
            for top, bottom in zip(tops, bottoms, strict=True)
        ]
        #: A batch with nothing to count says nothing of the spread.
        self.batches = sum(bottom > 0 for bottom in bottoms)

    def signed(self) -> Estimate:
        """For a figure of either sign. Batches that all agree give no interval, not one of no width."""
        return _around(self.value, self.pulls, self.batches)

    def positive(self) -> Estimate:
        """On a log scale, which stays above zero and leans the way that rare large amounts do."""
        value, _, high = self.signed()
        if not value or high is None:
            return Estimate(value)
        factor = exp((high - value) / value)
        return Estimate(value, value / factor, value * factor)

    def share(self, runs: int) -> Estimate:
        """Wilson's interval, over as many independent trials as would have given this spread.

        With no spread to go by, as when nothing was seen, only the `runs` are known to be independent.
        """
        if self.batches < 2:
            return Estimate(self.value)
        share, variance = self.value, _variance(self.pulls, self.batches)
        trials = min(self.trials, share * (1 - share) / variance if variance else runs)
        weight = student_t(self.batches - 1) ** 2 / trials
        middle = (share + weight / 2) / (1 + weight)
        margin = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
        return Estimate(share, max(middle - margin, 0), min(middle + margin, 1))

    def minus(self, other: "Ratio") -> Estimate:
        """The batches are paired, so the luck that both had drops out."""
        pulls = [mine - theirs for mine, theirs in zip(self.pulls, other.pulls, strict=True)]
        return _around(self.value - other.value, pulls, min(self.batches, other.batches))


def _variance(pulls: Sequence[float], batches: int) -> float:
    return fsum(pull**2 for pull in pulls) * batches / (batches - 1)


def _around(value: float, pulls: Sequence[float], batches: int) -> Estimate:
    if batches < 2 or not any(pulls):
        return Estimate(value)
    margin = student_t(batches - 1) * sqrt(_variance(pulls, batches))
    return Estimate(value, value - margin, value + margin)


def student_t(freedom: int) -> float:
    """By the Cornish-Fisher series.

    >>> [round(student_t(freedom), 2) for freedom in (1, 4, 9, 29, 499)]
    [12.71, 2.78, 2.26, 2.05, 1.96]
    """
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return FIRST_TS.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))


def quantile(seen: Mapping[int, int], size: int, share: float) -> Estimate:
    """From the order statistics of `size` independent values. Those not `seen` are above all that are.

    >>> quantile(dict.fromkeys(range(1, 101), 1), 100, 0.5)
    Estimate(value=50, low=40, high=61)
    >>> quantile(dict.fromkeys(range(1, 46), 1), 100, 0.5)
    Estimate(value=None, low=40, high=None)
    """
    values = sorted(seen)
    ranks = list(accumulate(seen[value] for value in values))

    def at(rank: int) -> int | None:
        return values[bisect_left(ranks, rank)] if ranks and 1 <= rank <= ranks[-1] else None

    middle, margin = size * share, Z * sqrt(size * share * (1 - share))
    return Estimate(at(ceil(middle)), at(floor(middle - margin)), at(ceil(middle + margin) + 1))
