"""A stay's time bank, which carries a turn on when its own time has run out.

The bank is the last part of the time to the turn's deadline. Whatever is added to a turn is therefore
spent first, and only the stay's charge needs a write.
"""

from datetime import timedelta

from tables.models import Stay, Table
from tables.services.change import OUTAGE, Change


def can_start(table: Table, stay: Stay) -> bool:
    """Nobody is kept waiting for a player who is away, and a called clock is the dealer's last word."""
    return table.turn_clock == Table.TurnClock.ORDINARY and bool(stay.time_bank) and not stay.is_away


def to_come(change: Change) -> timedelta:
    """The bank that would follow the turn's own time, if any would."""
    assert change.table.turn_seat is not None
    stay = change.stays[change.table.turn_seat]
    return stay.time_bank if stay.time_bank and can_start(change.table, stay) else timedelta()


def running(change: Change) -> timedelta:
    """What is left of the bank that the turn is on, or nothing if it is on none."""
    table = change.table
    if table.turn_clock != Table.TurnClock.BANK:
        return timedelta()
    assert table.turn_seat is not None
    assert table.turn_deadline is not None
    bank = change.stays[table.turn_seat].time_bank or timedelta()
    to_deadline = table.turn_deadline - change.clock_time
    # Nobody knows when an outage began, so none of the time is the player's.
    if to_deadline < -OUTAGE:
        return bank
    return min(bank, max(to_deadline, timedelta()))


def charge(change: Change) -> None:
    """Take from the stay what the turn has used so far. Call it before the deadline is changed."""
    table = change.table
    if table.turn_clock == Table.TurnClock.BANK and table.turn_seat is not None:
        stay = change.stays[table.turn_seat]
        stay.time_bank = running(change)
        stay.save(update_fields=["time_bank"])
