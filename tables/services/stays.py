"""What happens to a seated player."""

from ledger import exclusions, sql
from ledger.accounts import wallet
from ledger.models import TransactionKind
from ledger.posting import Leg, Posting
from ledger.refusals import NotApplicable
from tables.models import Stay
from tables.services.change import Change


def stand_up(change: Change, stay: Stay, ending: Stay.Ending) -> None:
    """End the stay, and send its stack home."""
    ending = Stay.Ending.REMOVED if stay.removed_at and ending == Stay.Ending.LEFT else ending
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


def bring_back(change: Change, stay: Stay) -> None:
    """No longer away, and no longer asking to leave."""
    if stay.removed_at:
        raise NotApplicable("The dealer has removed this player from the table.")
    exclusions.require_not_excluded(stay.player_id)
    if stay.is_away or stay.leaving:
        stay.away_since, stay.leaving, stay.timeouts = None, False, 0
        stay.save(update_fields=["away_since", "leaving", "timeouts"])
        change.tell("player_back", stay)


def let_go(change: Change, stay: Stay) -> None:
    """Stand the player up now or, if dealt in or in a match, as soon as the rules allow."""
    if not change.is_dealt_in(stay) and not change.table.match:
        stand_up(change, stay, Stay.Ending.LEFT)
    elif not stay.leaving:
        stay.leaving = True
        stay.save(update_fields=["leaving"])
        change.tell("player_leaving", stay)


def let_the_excluded_go(change: Change) -> bool:
    """Let go of those on a break or self-excluded, and say whether any were not already leaving."""
    staying = {stay.player_id: stay for stay in change.stays.values() if not stay.leaving}
    excluded = exclusions.excluded_among(staying)
    for player_id in sorted(excluded):
        let_go(change, staying[player_id])
    return bool(excluded)


def count_timeouts(stay: Stay, in_a_row: int) -> None:
    if stay.timeouts != in_a_row:
        stay.timeouts = in_a_row
        sql.update(stay, "timeouts")
