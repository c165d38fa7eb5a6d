"""Finding a table and schedules to simulate, in a room file or in the database. Nothing is saved."""

from casino.room_file import Room
from casino.room_loading import blamed_on, unsaved_table
from ledger.rake import RakeTerms
from ledger.trial_terms import checked_terms, read_terms, require_among
from tables.models import Table
from tables.services.setup import SETTINGS


def from_database(slug: str, schedules: list[str]) -> tuple[Table, dict[str, RakeTerms]]:
    """With no schedules named, the table's own."""
    tables = {table.slug: table for table in Table.objects.select_related("schedule")}
    require_among(tables, "table", slug)
    table = tables[slug]
    return table, {text: read_terms(text) for text in schedules or [table.schedule.name]}


def from_room(room: Room, slug: str, schedules: list[str]) -> tuple[Table, dict[str, RakeTerms]]:
    """The same, with no query. What is read is checked as loading the file would check it."""

    def named(name: str) -> RakeTerms:
        require_among(room.schedules, "schedule", name)
        with blamed_on("schedules", name):
            return checked_terms(room.schedules[name])

    require_among(room.tables, "table", slug)
    settings = dict(room.tables[slug])
    own = settings.pop("schedule")
    table = unsaved_table(slug, settings)
    checked = {"slug", *SETTINGS} - {"schedule"}
    with blamed_on("tables", slug):
        table.clean_fields(exclude=[field.name for field in Table._meta.fields if field.name not in checked])
        table.clean()
    return table, {text: read_terms(text, named) for text in schedules or [own]}
