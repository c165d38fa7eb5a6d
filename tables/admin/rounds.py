"""Round history: find a round, and step through it."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from unfold.contrib.filters.admin import RangeDateTimeFilter

from ledger.admin.base import ReadOnlyAdmin
from ledger.admin.pages import render_page
from ledger.snapshot import snapshot
from tables import stepping, viewing
from tables.models import Round


def _as_id(text: str) -> int:
    """0, which no round has, for text that is not a number."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


class DealtBetween(RangeDateTimeFilter):
    """In the room's time zone. A date with no time is the whole of that day."""

    def queryset(self, request: HttpRequest, queryset: QuerySet[Round]) -> QuerySet[Round]:
        for end, lookup, whole_day in (("from", "gte", "00:00"), ("to", "lte", "23:59:59.999999")):
            day, time = (self.used_parameters.get(f"started_at_{end}_{part}") for part in (0, 1))
            if day:
                try:
                    moment = forms.SplitDateTimeField().clean([day, time or whole_day])
                except forms.ValidationError:
                    messages.error(request, "Give a date such as 2026-01-31 and a time such as 20:30.")
                    return queryset.none()
                queryset = queryset.filter(**{f"started_at__{lookup}": moment})
        return queryset


@admin.register(Round)
class RoundAdmin(ReadOnlyAdmin):
    list_display = ("id", "table", "started_at", "players", "status", "chips", "rake")
    list_filter = ("table", "status", ("started_at", DealtBetween))
    list_filter_submit = True
    linked_lookups = tuple(f"started_at_{end}_{part}" for end in ("from", "to") for part in (0, 1))
    search_fields = ("id",)
    search_help_text = "A round's number or a player's name"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Round]:
        return viewing.rounds().defer("state").order_by("-id")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Round], search_term: str
    ) -> tuple[QuerySet[Round], bool]:
        if term := search_term.strip():
            played = Round.objects.filter(stays__player__username__iexact=term)
            queryset = queryset.filter(Q(pk=_as_id(term)) | Q(pk__in=played))
        return queryset, False

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request) or request.method == "POST":
            raise PermissionDenied
        viewer = viewing.Viewer(request.user)
        with snapshot():
            round = viewing.rounds().filter(pk=_as_id(object_id)).first()
            if round is None:
                raise Http404
            steps = stepping.steps(round, viewer)
        title = f"Round {round.pk} at {round.table.name}"
        return render_page(request, "tables/round.html", title, round=round, steps=steps)

    def players(self, round: Round) -> str:
        return ", ".join(sorted(stay.player.get_username() for stay in round.stays.all()))

    @admin.display(description="pots")
    def chips(self, round: Round) -> int | None:
        return round.settlement.chips if round.settlement else None

    def rake(self, round: Round) -> int | None:
        return round.settlement.rake if round.settlement else None
