import hashlib
from collections import Counter

import pytest

from tables.games.cards import FULL_DECK, SHORT_DECK
from tables.games.shuffle import Pile, Seeds, pick_below, seed_hash, shuffled
from tests.support.cases import cases
from tests.tables.games.stories import SEEDS

DECKS = {"40 cards": SHORT_DECK, "52 cards": FULL_DECK, "2 x 52 cards": FULL_DECK * 2}


@pytest.mark.parametrize("case", cases("shuffles"), ids=lambda case: case["deck"])
def test_worked_shuffle_whatever_order_the_cards_came_in(case):
    seeds, deck = Seeds(case["server_seed"], case["client_seed"]), DECKS[case["deck"]]
    assert shuffled(deck, seeds, case["number"]) == case["order"].split()
    assert shuffled(reversed(deck), seeds, case["number"]) == case["order"].split()


def test_the_commitment_hashes_the_seeds_bytes():
    assert seed_hash(SEEDS.server) == hashlib.sha256(bytes(range(32))).hexdigest()


def test_a_pick_skips_exactly_the_words_that_would_bias_it():
    first_skipped = 2**32 - 16
    assert pick_below(40, iter([first_skipped - 1])) == 39
    assert pick_below(40, iter([first_skipped, 2**32 - 1, 45])) == 5
    assert pick_below(32, iter([2**32 - 1])) == 31


def test_every_order_is_about_as_likely():
    orders = Counter(tuple(shuffled(FULL_DECK[:4], SEEDS, number)) for number in range(4800))
    assert len(orders) == 24
    # The 99.9th percentile of chi-squared with 23 degrees of freedom.
    assert sum((seen - 200) ** 2 / 200 for seen in orders.values()) < 49.7


def test_a_pile_gives_its_last_card_before_it_shuffles_the_discards():
    discards = ["2C", "3C", "4C", "5C"]
    pile = Pile(discards=list(discards), cards=["KS"], shuffles=7)
    assert (pile.draw(SEEDS), pile.shuffles) == ("KS", 7)
    assert [pile.draw(SEEDS) for _ in discards] == shuffled(discards, SEEDS, 7)
    assert (pile.discards, pile.shuffles) == ([], 8)
