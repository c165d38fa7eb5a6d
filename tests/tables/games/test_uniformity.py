"""The shuffle passes tests of uniformity that plausible mistakes fail."""

import hashlib
import math
from collections import Counter
from itertools import permutations

import pytest

from tables.games import shuffle
from tables.games.cards import FULL_DECK, in_order
from tables.games.shuffle import Seeds, pick_below, shuffled

#: How far out in either tail a result may lie, in standard deviations. Chance alone passes 4 once in 16,000.
MOST_DEVIATIONS = 4
SERVER = "00" * 32

#: Each of the three inputs must be enough, by itself, to give an unrelated shuffle.
VARIED = {
    "server seed": lambda n: (Seeds(hashlib.sha256(b"%d" % n).hexdigest(), "ada"), 0),
    "client seed": lambda n: (Seeds(SERVER, f"seed-{n}"), 0),
    "number": lambda n: (Seeds(SERVER, "ada"), n),
}


def deviations(chi_squared, freedom):
    """Chi-squared as a normal deviate, by Wilson and Hilferty's approximation."""
    variance = 2 / (9 * freedom)
    return ((chi_squared / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)


def over_positions(method, varied):
    """Is each of 52 cards as likely in each of 52 places?"""
    size, expected = len(FULL_DECK), 100
    seen = Counter(
        place for n in range(size * expected) for place in enumerate(method(FULL_DECK, *varied(n)))
    )
    total = sum((seen[at, card] - expected) ** 2 / expected for at in range(size) for card in FULL_DECK)
    # Each shuffle fills every row and column once, which inflates the usual statistic by this much.
    return deviations(total * (size - 1) / size, (size - 1) ** 2)


def over_orders(method, varied, size):
    """Is each order of a few cards as likely?"""
    orders, trials = list(permutations(FULL_DECK[:size])), 12_000
    seen, expected = (
        Counter(tuple(method(orders[0], *varied(n))) for n in range(trials)),
        trials / len(orders),
    )
    return deviations(sum((seen[order] - expected) ** 2 / expected for order in orders), len(orders) - 1)


@pytest.mark.parametrize("varied", VARIED.values(), ids=VARIED)
def test_every_card_is_as_likely_in_every_position(varied):
    assert abs(over_positions(shuffled, varied)) < MOST_DEVIATIONS


@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("varied", VARIED.values(), ids=VARIED)
def test_every_order_of_a_few_cards_is_as_likely(varied, size):
    assert abs(over_orders(shuffled, varied, size)) < MOST_DEVIATIONS


def swapping(pick):
    def method(cards, seeds, number):
        pile, words = in_order(cards), shuffle._words(seeds, number)
        for position in range(len(pile) - 1, 0, -1):
            other = pick(position, len(pile), words)
            pile[position], pile[other] = pile[other], pile[position]
        return pile

    return method


def just_a_cut(cards, seeds, number):
    pile = in_order(cards)
    cut = pick_below(len(pile), shuffle._words(seeds, number))
    return pile[cut:] + pile[:cut]


MISTAKES = {
    "swaps with any card": swapping(lambda position, size, words: pick_below(size, words)),
    "never leaves a card in place": swapping(lambda position, size, words: pick_below(position, words)),
    "takes a remainder of too few bits": swapping(
        lambda position, size, words: next(words) % 2 ** size.bit_length() % (position + 1)
    ),
}


@pytest.mark.parametrize("method", MISTAKES.values(), ids=MISTAKES)
def test_both_tests_reject_a_biased_shuffle(method):
    assert over_positions(method, VARIED["number"]) > MOST_DEVIATIONS
    assert over_orders(method, VARIED["number"], 4) > MOST_DEVIATIONS


def test_orders_give_away_a_cut_which_puts_every_card_everywhere():
    assert over_orders(just_a_cut, VARIED["number"], 4) > MOST_DEVIATIONS
