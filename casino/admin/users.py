from typing import Any

import django.contrib.auth.admin  # noqa: F401
import knox.admin  # noqa: F401
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from knox.models import AuthToken

from casino.models import User
from casino.roles import set_roles
from ledger.admin.base import RoomAdmin

# The two imports above register these. Roles are fixed in `roles.py`, and tokens are nobody's business.
admin.site.unregister([Group, AuthToken])


@admin.register(User)
class UserAdmin(RoomAdmin):
    """There is no password here: whoever could set a player's password could see their cards."""

    list_display = ("username", "roles", "is_active", "date_joined", "last_login")
    list_filter = ("groups", "is_active")
    search_fields = ("username",)
    ordering = ("username",)
    fields = ("username", "groups", "is_active", "date_joined", "last_login")
    readonly_fields = ("username", "date_joined", "last_login")
    filter_horizontal = ("groups",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("groups").order_by("username")

    def roles(self, user: User) -> str:
        return ", ".join(sorted(group.name for group in user.groups.all())) or (
            "" if user.is_staff else "player"
        )

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        set_roles(form.instance, [group.name for group in form.cleaned_data["groups"]])
