"""Making tables and changing their settings."""

from django.core.exceptions import ValidationError
from django.db import transaction

from ledger import staff_log
from ledger.accounts import house_account
from ledger.models import AccountKind
from ledger.people import Person
from tables.models import Table
from tables.models.table import OPTIONAL_SETTINGS, PACE_SETTINGS
from tables.services.road import changing

SETTINGS = (
    "name",
    "game",
    "format",
    "seats",
    "schedule",
    *OPTIONAL_SETTINGS,
    *PACE_SETTINGS,
)
NEVER_CHANGED = ("game", "format")
CHANGED_WHILE_EMPTY = ("seats", "ante", "limit", "min_buy_in", "max_buy_in", "buy_in", "ante_doubles_rounds")


class SlugTaken(Exception):
    """A table that had to be new is not."""


@transaction.atomic
def set_table(*, wanted: Table, actor: Person | None = None, reason: str = "", is_new: bool = False) -> Table:
    """Make the table with this slug, or give it these settings. Raises `ValidationError` or `SlugTaken`.

    Only the slug and the settings of `wanted` are read, so a stale copy cannot disturb play.
    """
    fields = ("slug", *SETTINGS)
    wanted.clean_fields(exclude=[field.name for field in Table._meta.fields if field.name not in fields])
    wanted.clean()
    # First, since a new table has no row to lock. Of two that open one pot, the later waits for the earlier.
    pot = house_account(AccountKind.POT, wanted.slug)
    table = Table.objects.select_for_update(no_key=True).filter(slug=wanted.slug).first()
    if table and is_new:
        raise SlugTaken
    changes = staff_log.changes(_settings(table) if table else {}, _settings(wanted))
    if table is None:
        staff_log.record(actor, "create_table", table=wanted.slug, detail=changes, reason=reason)
        return Table.objects.create(
            **{name: getattr(wanted, name) for name in fields},
            pot=pot,
            rake=house_account(AccountKind.RAKE, wanted.slug),
        )
    changed = check_changes(table, wanted)
    if not changed:
        return table
    with changing(table.pk, actor) as change:
        for name in changed:
            setattr(change.table, name, getattr(wanted, name))
        change.tell("table_changed")
        staff_log.record(actor, "change_table", table=table.slug, detail=changes, reason=reason)
    return change.table


def _settings(table: Table) -> dict[str, object]:
    return {name: getattr(table, name) for name in SETTINGS}


def check_changes(table: Table, wanted: Table) -> list[str]:
    """The settings that differ, if all of them may change now."""
    changed = [name for name in SETTINGS if getattr(table, name) != getattr(wanted, name)]
    errors = {
        name: "This never changes. Make a new table instead." for name in changed if name in NEVER_CHANGED
    }
    if not errors and table.stays.filter(ended_at=None).exists():
        errors = {
            name: "This changes only while the table is empty."
            for name in changed
            if name in CHANGED_WHILE_EMPTY
        }
    if errors:
        raise ValidationError(errors)
    return changed
