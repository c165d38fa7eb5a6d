"""How Straight Face 21 counts laid cards."""

from collections.abc import Sequence
from itertools import combinations

from tables.games.cards import LIMIT, POINTS, Card, is_ace


def total(laid: Sequence[Card]) -> int:
    """Add the cards in order, skipping as junk any that would pass 21. Aces count for the best.

    >>> total("TC 6C 8C 5C".split())
    21
    >>> total("TC 5C 9C 6C".split()), total("TC 9C 5C 6C".split())
    (21, 19)
    >>> total("TC 6C AC 5C".split())  # as an 11 the ace is junk, which leaves room for the five
    21
    """
    totals = {0}
    for card in laid:
        values = (1, 11) if is_ace(card) else (POINTS[card],)
        totals = {
            so_far + value if so_far + value <= LIMIT else so_far for so_far in totals for value in values
        }
    return max(totals)


def best_lay(hand: Sequence[Card]) -> tuple[Card, ...]:
    """The hand's best total in the fewest cards.

    >>> best_lay("2C 9D TH AS 5S".split())
    ('TH', 'AS')
    """
    # Junk never adds to a total, so the shortest lay has none and its order does not matter.
    best: tuple[Card, ...] = ()
    best_total = 0
    for size in range(1, len(hand) + 1):
        for lay in combinations(hand, size):
            points = sum(POINTS[card] for card in lay)
            if points + 10 <= LIMIT and any(map(is_ace, lay)):
                points += 10
            if points == LIMIT:
                return lay
            if best_total < points < LIMIT:
                best, best_total = lay, points
    return best
