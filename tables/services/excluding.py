"""Taking a player who has begun a break or a self-exclusion away from the tables."""

from contextlib import suppress

from ledger import exclusions
from ledger.people import Person
from tables.models import Stay, Waiter
from tables.refusals import TablePaused
from tables.services import holds
from tables.services.road import changing
from tables.services.stays import let_the_excluded_go


def exclude(*, player: Person, kind: str, days: int | None) -> None:
    """The exclusion commits first, and each table is then changed by itself, since only one may be locked.

    A table that this never reaches lets the player go before its next deal.
    """
    exclusions.begin(player=player, kind=kind, days=days)
    seated = Stay.objects.filter(player_id=player.pk, ended_at=None).values_list("table", flat=True)
    waiting = Waiter.objects.filter(player_id=player.pk).values_list("table", flat=True)
    for table_id in sorted({*seated, *waiting}):
        with suppress(TablePaused), changing(table_id, player) as change:
            let_the_excluded_go(change)
            if waiter := holds.place_of(change, player.pk):
                holds.strike_off(change, waiter, "left")
