"""Cards and decks. A card is its rank and then its suit: `AS`, `7D`, `TH`."""

from collections.abc import Iterable

Card = str

RANKS = "A23456789TJQK"
SUITS = "CDHS"
LIMIT = 21

FULL_DECK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)
SHORT_DECK: tuple[Card, ...] = tuple(card for card in FULL_DECK if card[0] not in "JQK")

#: What each card counts, an ace being 1.
POINTS: dict[Card, int] = {card: min(RANKS.index(card[0]) + 1, 10) for card in FULL_DECK}

_POSITION = {card: position for position, card in enumerate(FULL_DECK)}


def is_ace(card: Card) -> bool:
    return card[0] == "A"


def in_order(cards: Iterable[Card]) -> list[Card]:
    """The cards by suit and then rank, which is where every shuffle starts.

    >>> in_order(["AS", "KC", "2C", "KC"])
    ['2C', 'KC', 'KC', 'AS']
    """
    return sorted(cards, key=_POSITION.__getitem__)


def spoken(cards: Iterable[Card | None]) -> str:
    """The cards as a sentence has them. None is a card that is face down.

    >>> spoken(["TH", "AS", None, None])
    '10♥ A♠ and 2 face down'
    """
    faces = [card and card[0].replace("T", "10") + "♣♦♥♠"[SUITS.index(card[1])] for card in cards]
    hidden = f"{faces.count(None)} face down" if None in faces else ""
    return " and ".join(filter(None, [" ".join(filter(None, faces)), hidden]))
