from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from ledger.admin.base import RoomAdmin
from ledger.refusals import Refusal
from tables.admin.table_form import TableForm
from tables.models import Table
from tables.models.table import OPTIONAL_SETTINGS, optional_settings
from tables.services import floor, setup


def _button(label: str, service: Callable[..., None], *ids: str) -> Any:
    """A list action that calls a dealer's service on each chosen table."""

    def act(model_admin: RoomAdmin, request: HttpRequest, tables: QuerySet[Table]) -> None:
        for table in tables:
            try:
                service(
                    table_id=table.pk, dealer=request.user, **{name: getattr(table, name) for name in ids}
                )
            except Refusal as refusal:
                messages.warning(request, f"{table}: {refusal.detail}")
            else:
                messages.success(request, f"{table}: done.")

    act.__name__ = service.__name__
    return admin.action(description=label, permissions=["run"])(act)


@admin.register(Table)
class TableAdmin(RoomAdmin):
    form = TableForm
    list_display = ("name", "slug", "game", "format", "status", "players", "schedule", "dealer", "fault")
    list_filter = ("status", "game")
    actions = (
        _button("Take over as dealer", floor.take_over),
        _button("Open", floor.open_table),
        _button("Pause", floor.pause),
        _button("Resume", floor.resume),
        _button("Void the round", floor.void_round, "round_id"),
        _button("Call off the match", floor.call_off_match, "match_id"),
        _button("Close now, sending every stack home", floor.close_table),
    )

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("tables.run_table")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Table]:
        seated = Count("stays", filter=Q(stays__ended_at=None))
        return Table.objects.select_related("schedule", "dealer").annotate(taken=seated).order_by("slug")

    def get_fields(self, request: HttpRequest, obj: Table | None = None) -> list[str]:
        absent = set(OPTIONAL_SETTINGS) - set(optional_settings(obj.engine, obj.format)) if obj else set()
        reason = ["reason"] if obj is None or self.has_change_permission(request, obj) else []
        return [name for name in ("slug", *setup.SETTINGS, *reason) if name not in absent]

    def get_readonly_fields(self, request: HttpRequest, obj: Table | None = None) -> tuple[str, ...]:
        return ("slug", *setup.NEVER_CHANGED) if obj else ()

    def players(self, table: Any) -> str:
        return f"{table.taken} of {table.seats}"

    def save_model(self, request: Any, obj: Table, form: TableForm, change: bool) -> None:
        obj.pk = setup.set_table(wanted=obj, actor=request.user, reason=form.cleaned_data["reason"]).pk
