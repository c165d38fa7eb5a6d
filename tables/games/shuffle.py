"""The shuffle that anyone who knows both seeds can repeat. `docs/rules.md` specifies it."""

import hashlib
import hmac
import itertools
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tables.games.cards import Card, in_order

WORDS = 2**32


def seed_hash(server_seed: str) -> str:
    """The commitment to a server seed: the SHA-256 of its bytes, not of its hex."""
    return hashlib.sha256(bytes.fromhex(server_seed)).hexdigest()


@dataclass(frozen=True, slots=True)
class Seeds:
    server: str = field(repr=False)
    client: str


def shuffled(cards: Iterable[Card], seeds: Seeds, number: int) -> list[Card]:
    """Shuffle `number` under these seeds, the first card to deal being first.

    >>> shuffled(["AC", "2C", "3C", "4C"], Seeds("00" * 32, "ada"), 0)
    ['2C', '4C', 'AC', '3C']
    """
    pile = in_order(cards)
    words = _words(seeds, number)
    for position in range(len(pile) - 1, 0, -1):
        other = pick_below(position + 1, words)
        pile[position], pile[other] = pile[other], pile[position]
    return pile


def pick_below(bound: int, words: Iterator[int]) -> int:
    """An unbiased pick: the last few words would favour the low numbers, so they are skipped.

    >>> pick_below(3, iter([2**32 - 1, 7]))
    1
    """
    usable = WORDS - WORDS % bound
    while (word := next(words)) >= usable:
        pass
    return word % bound


def _words(seeds: Seeds, number: int) -> Iterator[int]:
    key = bytes.fromhex(seeds.server)
    for block in itertools.count():
        text = f"{seeds.client}:{number}:{block}".encode("ascii")
        yield from struct.unpack(">8I", hmac.digest(key, text, "sha256"))


@dataclass(slots=True, repr=False)
class Pile:
    """A draw pile, which is made anew from its discards when a card is wanted and none is left."""

    discards: list[Card]
    cards: list[Card] = field(default_factory=list)
    shuffles: int = 0

    def draw(self, seeds: Seeds) -> Card:
        if not self.cards:
            self.cards = shuffled(self.discards, seeds, self.shuffles)
            self.discards = []
            self.shuffles += 1
        return self.cards.pop(0)
