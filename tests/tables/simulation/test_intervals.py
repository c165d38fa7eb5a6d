"""The intervals hold the truth as often as they claim to, on data whose truth is known."""

from collections import Counter
from math import ceil, log
from random import Random

import pytest

from tables.simulation.intervals import Estimate, Ratio, quantile

SAMPLES = 600


def coverage(estimate, truth):
    chance = Random(5)
    found = [estimate(chance) for _ in range(SAMPLES)]
    return sum(low <= truth <= high for _, low, high in found) / SAMPLES


def streaky(chance):
    """40 batches of uneven size, each with a rate of its own. Overall it is 0.3."""
    sizes = [chance.randint(5, 40) for _ in range(40)]
    rates = [chance.uniform(0, 0.6) for _ in sizes]
    hits = [sum(chance.random() < rate for _ in range(size)) for size, rate in zip(sizes, rates, strict=True)]
    return Ratio(hits, sizes)


@pytest.mark.parametrize("method", [Ratio.signed, Ratio.positive, lambda ratio: ratio.share(runs=40)])
def test_rounds_that_go_together_do_not_narrow_it(method):
    assert 0.925 < coverage(lambda chance: method(streaky(chance)), 0.3) < 0.975


def test_a_difference():
    assert 0.925 < coverage(lambda chance: streaky(chance).minus(streaky(chance)), 0) < 0.975


def test_a_rare_event():
    def rare(chance):
        return Ratio([sum(chance.random() < 0.002 for _ in range(20)) for _ in range(40)], [20] * 40).share(
            40
        )

    assert coverage(rare, 0.002) > 0.925


def test_a_median():
    def median(chance):
        return quantile(Counter(ceil(chance.expovariate(1e-4)) for _ in range(200)), 200, 0.5)

    assert 0.925 < coverage(median, log(2) * 1e4) < 0.985


def test_what_was_never_seen_or_always_seen_may_still_happen_or_not():
    assert Ratio([0] * 100, [50] * 100).share(runs=100) == pytest.approx((0, 0, 0.038), abs=0.001)
    assert Ratio([50] * 100, [50] * 100).share(runs=100) == pytest.approx((1, 0.962, 1), abs=0.001)


def test_no_spread_gives_no_interval():
    assert Ratio([0, 0], [5, 5]).positive() == Estimate(0)
    assert Ratio([7, 21], [3, 9]).signed() == Estimate(7 / 3)
    assert Ratio([2], [5]).share(runs=1) == Estimate(0.4)
