"""What a dealer does to a table."""

from ledger.people import Person
from ledger.refusals import NotApplicable
from tables.models import Table
from tables.services import deadlines, endings
from tables.services.road import changing


def take_over(*, table_id: int, dealer: Person) -> None:
    """Become the dealer on duty, to whom the table's rake is credited from now on."""
    with changing(table_id, dealer) as change:
        change.table.dealer_id = dealer.pk


def open_table(*, table_id: int, dealer: Person) -> None:
    with changing(table_id, dealer) as change:
        if change.table.status != Table.Status.CLOSED:
            raise NotApplicable("The table is not closed.")
        change.table.status = Table.Status.OPEN
        change.tell("table_opened")


def pause(*, table_id: int, dealer: Person) -> None:
    with changing(table_id, dealer) as change:
        change.require_open()
        deadlines.stop_clock(change, fault=False)


def resume(*, table_id: int, dealer: Person) -> None:
    with changing(table_id, dealer) as change:
        if change.table.status != Table.Status.PAUSED:
            raise NotApplicable("The table is not paused.")
        deadlines.restart_clock(change)


def void_round(*, table_id: int, dealer: Person, round_id: int | None) -> None:
    """Void the round that the dealer was looking at, and never the one after it."""
    with changing(table_id, dealer) as change:
        if change.round_in_play is None or change.round_in_play.pk != round_id:
            raise NotApplicable("That round is not being played.")
        endings.void(change, change.round_in_play)


def call_off_match(*, table_id: int, dealer: Person, match_id: int | None) -> None:
    with changing(table_id, dealer) as change:
        if change.table.match is None or change.table.match.pk != match_id:
            raise NotApplicable("That match is not being played.")
        endings.call_off(change)


def close_table(*, table_id: int, dealer: Person) -> None:
    """Void or call off whatever is being played, and send every stack home."""
    with changing(table_id, dealer) as change:
        if change.table.status == Table.Status.CLOSED:
            raise NotApplicable("The table is already closed.")
        endings.close(change)
