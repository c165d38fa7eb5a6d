"""The buttons that apply to a table as it stands. The console shows these, and a press must match one."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.utils import timezone

from ledger.people import Person
from tables import viewing
from tables.admin import control_forms
from tables.models import Stay, Table, Waiter
from tables.services import floor, time_bank


@dataclass(frozen=True)
class Control:
    #: Where it goes on the console: `table`, `turn`, `seat:NAME`, `waiter:NAME`, `seats` or `waiting`.
    place: str
    label: str
    service: Callable[..., None]
    #: What the button was drawn for, such as the round. The service gets these and the form's values.
    arguments: dict[str, Any] = field(default_factory=dict)
    #: Makes the form that the dealer fills in first, given any data for it.
    form: Callable[..., forms.Form] | None = None
    #: What the form says before its fields.
    warning: str = ""
    style: str = ""
    #: Anything else that must still be as the dealer saw it.
    seen: object = None

    def stamp(self, table: Table) -> str:
        """Tells this button from every other, and from itself once it has been pressed or is out of date."""
        name = self.service.__name__
        # A button about one player must not be spoilt by another player's, so it relies on `seen`.
        presses = (
            None if "player" in self.arguments else (table.deeds.get(name), table.deeds.get("open_table"))
        )
        arguments = [getattr(value, "pk", value) for value in self.arguments.values()]
        named = repr([table.pk, name, presses, self.place, self.label, arguments, self.seen])
        return hashlib.sha256(named.encode()).hexdigest()[:20]


def _with_reason(
    place: str, label: str, service: Callable[..., None], warning: str, **arguments: Any
) -> Control:
    return Control(place, label, service, arguments, control_forms.Reason, warning, style="danger")


def controls(table: Table, dealer: Person) -> list[Control]:
    """For a table that came from `viewing.tables()`."""
    if not dealer.has_perm("tables.run_table"):
        return []
    found = [*_duty(table, dealer), *_table(table), *_turn(table), *_newcomers(table)]
    for stay in viewing.seated_at(table):
        found += _player(table, stay)
    unheld = [waiter for waiter in table.waiters.all() if not waiter.held_until]
    for waiter in table.waiters.all():
        found += _waiter(table, waiter, can_move_up=waiter in unheld[1:])
    return found


def _duty(table: Table, dealer: Person) -> Iterator[Control]:
    if table.dealer_id == dealer.pk:
        warning = "Rake from now on is credited to whoever takes the table."
        yield Control("table", "Hand on", floor.hand_on, {}, control_forms.hand_on(dealer), warning)
    else:
        yield Control("table", "Take over", floor.take_over, style="primary", seen=table.dealer_id)


def _table(table: Table) -> Iterator[Control]:
    if table.status == Table.Status.CLOSED:
        yield Control("table", "Open", floor.open_table, style="primary")
        return
    if table.status == Table.Status.PAUSED:
        yield Control("table", "Resume", floor.resume, style="primary")
    else:
        yield Control("table", "Pause", floor.pause)
        if table.deal_at and not table.is_cash and not table.match_id:
            yield Control(
                "table", "Start the match now", floor.start_match, style="primary", seen=table.round_id
            )

    in_round = table.turn_seat is not None
    if table.closing:
        yield Control("table", "Keep open", floor.open_table)
    elif table.match_id or in_round:
        label = f"Close after this {'match' if table.match_id else 'round'}"
        yield Control("table", label, floor.close_after_play, seen=table.match_id or table.round_id)
    if in_round:
        warning = f"Round {table.round_id} ends with no result. Its stakes go back, and nothing is raked."
        yield _with_reason("table", "Void the round", floor.void_round, warning, round_id=table.round_id)
    if table.match_id:
        chips = "Each stack goes home" if table.engine.pot_per_round else "Every entrant gets the buy-in back"
        warning = f"Match {table.match_id} ends with no winner. {chips}."
        yield _with_reason(
            "table", "Call off the match", floor.call_off_match, warning, match_id=table.match_id
        )
    warning = "Any round is voided and any match called off. Every stack goes home."
    yield _with_reason("table", "Close now", floor.close_table, warning)


def _turn(table: Table) -> Iterator[Control]:
    if table.status != Table.Status.OPEN or table.turn_deadline is None:
        return
    turn = {"turn": table.turn_id}
    stay = next(stay for stay in viewing.seated_at(table) if stay.seat == table.turn_seat)
    for action in viewing.open_choices(table):
        arguments = {**turn, "player": stay.player, "action": action}
        yield Control("turn", action.capitalize(), floor.move_for, arguments, style="primary")
    yield Control("turn", f"Add {floor.EXTRA_TIME.seconds} s", floor.add_time, turn)
    left = table.turn_deadline - timezone.now()
    if stay.time_bank and time_bank.can_start(table, stay):
        left += stay.time_bank
    if left > floor.CALLED_CLOCK:
        yield Control("turn", "Call the clock", floor.call_clock, turn)


def _free_seats(table: Table) -> list[int]:
    taken = {stay.seat for stay in viewing.seated_at(table)}
    return [] if table.match_id else [seat for seat in range(1, table.seats + 1) if seat not in taken]


def _newcomers(table: Table) -> Iterator[Control]:
    if table.status == Table.Status.CLOSED or table.closing:
        return
    if len(_free_seats(table)) <= len(table.waiters.all()):
        yield Control("waiting", "Add a player", floor.add_to_list, form=control_forms.WhichPlayer)
    elif table.status == Table.Status.OPEN:
        form = control_forms.seat(table, _free_seats(table), ask_who=True)
        yield Control("seats", "Seat a player", floor.seat_player, {}, form, control_forms.OWN_WALLET)


def _player(table: Table, stay: Stay) -> Iterator[Control]:
    name = stay.player.get_username()
    place, who, seen = f"seat:{name}", {"player": stay.player}, stay.pk
    if not stay.leaving:
        label, service = (
            ("Sit in", floor.sit_player_in) if stay.is_away else ("Sit out", floor.sit_player_out)
        )
        yield Control(place, label, service, who, seen=(seen, table.deeds.get(floor.sitting_deed(stay))))
    if not stay.removed_at:
        warning = f"{name} stands up as soon as the rules allow. Until then the house moves for them."
        yield Control(
            place, "Remove", floor.remove_player, who, control_forms.Reason, warning, "danger", seen
        )


def _waiter(table: Table, waiter: Waiter, *, can_move_up: bool) -> Iterator[Control]:
    name = waiter.player.get_username()
    place, who, seen = f"waiter:{name}", {"player": waiter.player}, waiter.pk
    if waiter.held_until and table.status == Table.Status.OPEN:
        form = control_forms.seat(table, _free_seats(table), ask_who=False)
        yield Control(place, "Seat", floor.seat_player, who, form, control_forms.OWN_WALLET, "primary", seen)
    if can_move_up:
        yield Control(
            place, "Move to front", floor.move_to_front, who, seen=(seen, table.deeds.get("move_to_front"))
        )
    warning = f"{name} loses their place in line."
    yield Control(place, "Take off", floor.take_off_list, who, control_forms.Reason, warning, "danger", seen)
