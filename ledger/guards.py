"""Triggers by which the database itself keeps rows final, as migration operations.

SQLite drops a table's triggers whenever a migration rebuilds it, so such a migration must put them back.
`casino verify` reports any that are missing.
"""

from collections.abc import Iterator
from typing import Any

from django.db import connection, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.loader import MigrationLoader

REFUSE_FUNCTION = """
CREATE OR REPLACE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0];
END $$
"""


class Trigger(migrations.RunPython):
    """Creates the trigger `name` on `table`, given the statements for each database that needs it."""

    def __init__(self, name: str, table: str, **statements: list[str]) -> None:
        super().__init__(self._create, self._drop)
        self.name = name
        self.table = table
        self.statements = statements

    def _create(self, apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
        self._drop(apps, editor)
        for statement in self.statements.get(editor.connection.vendor, []):
            editor.execute(statement, None)

    def _drop(self, apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
        on_table = f" ON {self.table}" if editor.connection.vendor == "postgresql" else ""
        editor.execute(f"DROP TRIGGER IF EXISTS {self.name}{on_table}")


def refuse(name: str, table: str, event: str, message: str, **conditions: str) -> Trigger:
    """Refuse `event` on the rows that meet the condition, in each database that is given one."""
    start = f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW WHEN"
    ends = {
        "sqlite": f"BEGIN SELECT RAISE(ABORT, '{message}'); END",
        "postgresql": f"EXECUTE FUNCTION ledger_refuse('{message}')",
    }
    statements = {vendor: [f"{start} ({when}) {ends[vendor]}"] for vendor, when in conditions.items()}
    if "postgresql" in statements:
        statements["postgresql"].insert(0, REFUSE_FUNCTION)
    return Trigger(name, table, **statements)


def never_deleted(table: str) -> list[Trigger]:
    message = f"Rows of {table} are never deleted"
    truncate = (
        f"CREATE TRIGGER {table}_no_truncate BEFORE TRUNCATE ON {table} "
        f"EXECUTE FUNCTION ledger_refuse('{message}')"
    )
    return [
        refuse(f"{table}_no_delete", table, "DELETE", message, sqlite="true", postgresql="true"),
        Trigger(f"{table}_no_truncate", table, postgresql=[truncate]),
        # INSERT OR REPLACE would delete the old row without firing the delete trigger.
        refuse(f"{table}_no_replace", table, "INSERT", message, sqlite=f"NEW.id IN (SELECT id FROM {table})"),
    ]


def append_only(table: str, *, when: str = "true") -> list[Trigger]:
    """No row is ever deleted, and none that meets `when` is changed."""
    message = f"Rows of {table} are final"
    return [
        refuse(f"{table}_no_update", table, "UPDATE", message, sqlite=when, postgresql=when),
        *never_deleted(table),
    ]


def missing_guards() -> Iterator[str]:
    """The triggers that the migrations made and the database no longer runs."""
    in_force = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE tgenabled IN ('O', 'A')",
    }
    with connection.cursor() as cursor:
        cursor.execute(in_force[connection.vendor])
        present = {name for (name,) in cursor.fetchall()}
    expected = {
        operation.name
        for migration in MigrationLoader(None).disk_migrations.values()
        for operation in migration.operations
        if isinstance(operation, Trigger) and connection.vendor in operation.statements
    }
    yield from sorted(expected - present)
