"""What happens to a seated player."""

from ledger.accounts import wallet
from ledger.models import TransactionKind
from ledger.posting import Leg, Posting
from tables.models import Stay
from tables.services.change import Change


def stand_up(change: Change, stay: Stay, ending: Stay.Ending) -> None:
    """End the stay, and send its stack home."""
    chips = stay.stack.balance
    if chips:
        leg = Leg(stay.stack, wallet(stay.player_id), chips)
        change.homeward.append(Posting(TransactionKind.CASH_OUT, [leg], f"stay:{stay.pk}", change.actor))
    stay.ended_at, stay.ending, stay.cashed_out = change.now, ending, chips
    stay.save(update_fields=["ended_at", "ending", "cashed_out"])
    del change.stays[stay.seat]
    change.tell("player_stood_up", stay, chips=chips, reason=ending.value)


def stand_up_everyone(change: Change, ending: Stay.Ending) -> None:
    for stay in list(change.stays.values()):
        stand_up(change, stay, ending)


def stand_up_cash_leavers(change: Change) -> None:
    if change.table.is_cash:
        for stay in [stay for stay in change.stays.values() if stay.leaving]:
            stand_up(change, stay, Stay.Ending.LEFT)


def mark_away(change: Change, stay: Stay) -> None:
    if not stay.is_away:
        stay.away_since = change.clock_time
        stay.save(update_fields=["away_since"])
        change.tell("player_away", stay)


def count_timeouts(stay: Stay, in_a_row: int) -> None:
    if stay.timeouts != in_a_row:
        stay.timeouts = in_a_row
        stay.save(update_fields=["timeouts"])
