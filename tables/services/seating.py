"""What a player does with a seat: take it, add chips, step away, come back, give it up."""

import math
import re
from datetime import timedelta

from ledger import limits
from ledger.accounts import open_stack, wallet
from ledger.models import Limit, TransactionKind
from ledger.people import Person, is_staff_now
from ledger.posting import Leg, Posting, post
from ledger.refusals import BadInput, require_between
from tables.games.shuffle import seed_hash
from tables.models import Profile, Stay, Table
from tables.refusals import (
    AlreadySeated,
    IllegalAction,
    LeftTooRecently,
    MatchInProgress,
    RoundInProgress,
    SeatTaken,
    StaffCannotPlay,
    TableClosed,
    TableFull,
)
from tables.seeds import CLIENT_SEED_PATTERN, CLIENT_SEED_RULE, new_client_seed, new_server_seed
from tables.services import holds
from tables.services.change import Change
from tables.services.road import changing
from tables.services.stays import bring_back, let_go, mark_away


def join(
    *,
    table_id: int,
    player: Person,
    buy_in: int | None = None,
    seat: int | None = None,
    client_seed: str | None = None,
) -> Stay:
    with changing(table_id, player) as change:
        return take_seat(change, player, buy_in=buy_in, seat=seat, client_seed=client_seed)


def take_seat(
    change: Change, player: Person, *, buy_in: int | None, seat: int | None, client_seed: str | None = None
) -> Stay:
    """Seat a player, whether they asked over the API or at the dealer's elbow."""
    table = change.table
    if client_seed is not None and not re.fullmatch(CLIENT_SEED_PATTERN, client_seed):
        raise BadInput(CLIENT_SEED_RULE, attr="client_seed")
    chips = _buy_in(table, buy_in)
    change.require_open()
    require_welcome(change, player, chips)
    if table.match:
        raise MatchInProgress
    seat = _free_seat(change, seat)
    if not holds.has_seat_for(change, player.pk):
        raise TableFull("Every free seat is held for somebody on the waiting list.")

    server_seed = _take_seed(player) if table.engine.private_decks else ""
    stay = Stay.objects.create(
        table=table,
        player_id=player.pk,
        seat=seat,
        stack=open_stack(player, table.slug),
        server_seed=server_seed,
        seed_hash=seed_hash(server_seed or table.next_seed),
        client_seed=client_seed or new_client_seed(),
        time_bank=timedelta(seconds=table.time_bank_seconds),
        started_at=change.now,
    )
    _bring_chips(change, stay, TransactionKind.BUY_IN, chips)
    change.stays = dict(sorted({**change.stays, seat: stay}.items()))
    if waiter := holds.place_of(change, player.pk):
        holds.strike_off(change, waiter, "seated")
    change.tell("player_joined", stay, chips=chips, seed_hash=stay.seed_hash)
    return stay


def require_welcome(change: Change, player: Person, chips: int) -> None:
    """Refuse a player who could not sit here with `chips` even if a seat were free."""
    if is_staff_now(player.pk):
        raise StaffCannotPlay
    if change.table.status == Table.Status.CLOSED:
        raise TableClosed
    if any(stay.player_id == player.pk for stay in change.stays.values()):
        raise AlreadySeated
    if change.table.closing:
        raise TableClosed("The table is closing.")
    limits.require_within(player.pk, Limit.Kind.BUY_INS, chips)
    _require_time_away(change, player)


def top_up(*, table_id: int, player: Person, amount: int) -> None:
    with changing(table_id, player) as change:
        stay = change.stay_of(player)
        if change.table.max_buy_in is None:
            raise IllegalAction("Only a cash table takes top-ups.")
        change.require_open()
        if change.is_dealt_in(stay) and stay.seat in change.game.ranking():
            raise RoundInProgress
        room_left = max(change.table.max_buy_in - stay.stack.balance, 0)
        detail = (
            f"A stack here may be topped up to {change.table.max_buy_in}, which leaves room for {room_left}."
        )
        require_between(amount, 1, room_left, attr="amount", detail=detail)
        limits.require_within(player.pk, Limit.Kind.BUY_INS, amount)
        _bring_chips(change, stay, TransactionKind.TOP_UP, amount)
        change.tell("player_topped_up", stay, chips=amount)


def leave(*, table_id: int, player: Person) -> None:
    """Stand up now or, if dealt in or in a match, as soon as the rules allow."""
    with changing(table_id, player) as change:
        let_go(change, change.stay_of(player))


def sit_out(*, table_id: int, player: Person) -> None:
    with changing(table_id, player) as change:
        mark_away(change, change.stay_of(player))


def sit_in(*, table_id: int, player: Person) -> None:
    """Come back from being away, and take back any request to leave."""
    with changing(table_id, player) as change:
        bring_back(change, change.stay_of(player))


def _buy_in(table: Table, asked: int | None) -> int:
    if table.buy_in is not None:
        if asked not in (None, table.buy_in):
            raise BadInput(f"Everyone here buys in for {table.buy_in}.", attr="buy_in")
        return table.buy_in
    assert table.min_buy_in is not None
    assert table.max_buy_in is not None
    detail = f"Buy in for {table.min_buy_in} to {table.max_buy_in} chips."
    if asked is None:
        raise BadInput(detail, attr="buy_in", code="required")
    require_between(asked, table.min_buy_in, table.max_buy_in, attr="buy_in", detail=detail)
    return asked


def _free_seat(change: Change, asked: int | None) -> int:
    seats = change.table.seats
    if asked is not None:
        require_between(asked, 1, seats, attr="seat", detail=f"The seats here are 1 to {seats}.")
    free = [seat for seat in range(1, seats + 1) if seat not in change.stays]
    if not free:
        raise TableFull
    if asked is not None and asked not in free:
        raise SeatTaken
    return asked or free[0]


def _require_time_away(change: Change, player: Person) -> None:
    """Without a wait, leaving would be a free change of hand."""
    wait = timedelta(seconds=change.table.rejoin_seconds or 0)
    last = change.table.stays.filter(player_id=player.pk).order_by("pk").last() if wait else None
    if last and last.ended_at and last.cashed_out and last.ending != Stay.Ending.CLOSED:
        seconds = math.ceil((last.ended_at + wait - change.now).total_seconds())
        if seconds > 0:
            raise LeftTooRecently(f"You left this table with chips, and may return in {seconds} s.")


def _take_seed(player: Person) -> str:
    """Use up the seed whose hash the player was shown. The lock keeps two joins from sharing it."""
    profile, _ = Profile.objects.select_for_update(no_key=True).get_or_create(player_id=player.pk)
    seed, profile.next_seed = profile.next_seed, new_server_seed()
    profile.save(update_fields=["next_seed"])
    return seed


def _bring_chips(change: Change, stay: Stay, kind: TransactionKind, chips: int) -> None:
    post(Posting(kind, [Leg(wallet(stay.player_id), stay.stack, chips)], f"stay:{stay.pk}", change.actor))
