"""A player's move."""

from ledger.people import Person
from tables.games.engine import IllegalMove, Move
from tables.refusals import IllegalAction, NotYourTurn, StaleTurn
from tables.services import rounds
from tables.services.road import changing
from tables.services.stays import count_timeouts


def make_move(*, table_id: int, player: Person, turn: int, move: Move) -> None:
    """Play the turn with this id. The deadline is not looked at: a move that beats the clock counts."""
    with changing(table_id, player) as change:
        if change.table.turn_seat is None or change.table.turn_id != turn:
            raise StaleTurn
        stay = change.stay_of(player)
        change.require_open()
        if stay.seat != change.table.turn_seat:
            raise NotYourTurn
        count_timeouts(stay, 0)
        try:
            rounds.play(change, move, by=rounds.PLAYER)
        except IllegalMove as illegal:
            raise IllegalAction(str(illegal)) from None
