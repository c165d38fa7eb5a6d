"""How the demo's bots choose a move, from nothing but their own table view."""

from random import Random

from tables.games import backhand
from tables.games.cards import LIMIT
from tables.games.engine import Json
from tables.games.totals import best_lay

BLUFF_RATE = 0.2


def choose(view: Json, chance: Random) -> Json:
    you, round = view["you"], view["round"]
    legal = {option["action"]: option for option in you["legal"]}
    own = next(player for player in round["players"] if player["seat"] == you["seat"])
    if "lay" in legal:
        return {"action": "lay", "cards": best_lay(you["hand"])}
    if "call" in legal:
        return _bet(legal, own["total"] == LIMIT, round, chance)
    return {"action": backhand.best_action(own["cards"])}


def _bet(legal: dict[str, Json], cannot_lose: bool, round: Json, chance: Random) -> Json:
    owed = legal["call"]["amount"]
    if "raise" in legal and not owed and chance.random() < (0.5 if cannot_lose else BLUFF_RATE):
        half_pot = round["pot"] // 2
        return {"action": "raise", "amount": min(max(half_pot, legal["raise"]["min"]), legal["raise"]["max"])}
    if owed and not cannot_lose and chance.random() > BLUFF_RATE:
        return {"action": "fold"}
    return {"action": "call"}
