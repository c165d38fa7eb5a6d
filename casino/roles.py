"""The four staff roles. Each is a Django group, whose permissions are set here and nowhere else."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

from casino.models import User
from tables.viewing import AUDITOR

SEE_PLAY = ["tables.view_table", "tables.view_stay", "tables.view_round", "tables.view_match"]
SEE_BOOKS = [
    "ledger.view_account",
    "ledger.view_transaction",
    "ledger.view_transfer",
    "ledger.view_settlement",
    "ledger.view_share",
    "ledger.view_schedule",
    "ledger.view_scheduleversion",
    "ledger.view_reports",
    "ledger.view_staffaction",
]
SET_UP = ["tables.add_table", "tables.change_table", "ledger.add_schedule", "ledger.change_schedule"]

ROLES = {
    "dealer": [*SEE_PLAY, "tables.run_table"],
    "cashier": ["ledger.run_cage"],
    AUDITOR: [*SEE_PLAY, *SEE_BOOKS],
    "manager": [
        *SEE_PLAY,
        *SEE_BOOKS,
        *SET_UP,
        "tables.run_table",
        "ledger.correct_books",
        "casino.view_user",
    ],
}


def sync_roles(**kwargs: Any) -> None:
    """Runs after every `migrate`, so that a release's new permissions reach the roles."""
    for label in ("casino", "tables", "ledger"):
        create_permissions(apps.get_app_config(label), verbosity=0)
    permissions = {
        f"{permission.content_type.app_label}.{permission.codename}": permission
        for permission in Permission.objects.select_related("content_type")
    }
    for role, names in ROLES.items():
        group, _ = Group.objects.get_or_create(name=role)
        # Those of an app that is not migrated yet do not exist.
        group.permissions.set(permissions[name] for name in names if name in permissions)


def set_roles(user: User, roles: Iterable[str]) -> None:
    groups = list(Group.objects.filter(name__in=roles))
    user.groups.set(groups)
    if user.is_staff != (bool(groups) or user.is_superuser):
        user.is_staff = not user.is_staff
        user.save(update_fields=["is_staff"])
