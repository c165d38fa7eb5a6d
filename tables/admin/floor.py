"""The floor view: every table at a glance."""

from datetime import datetime

from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from ledger.admin.pages import render_page, staff_page
from ledger.gaming_day import today
from ledger.models import Settlement
from ledger.snapshot import snapshot
from tables import viewing
from tables.games.engine import Json
from tables.models import Table
from tables.services.change import OUTAGE


def stakes_in_words(table: Table) -> str:
    buy_in = f"{table.min_buy_in:,} to {table.max_buy_in:,}" if table.is_cash else f"{table.buy_in:,}"
    betting = f"{table.limit.replace('_', ' ')}, ante {table.ante:,}, " if table.limit else ""
    bank = f", time bank {table.time_bank_seconds:,} s" if table.time_bank_seconds else ""
    return f"{table.engine.name}, {table.format}: {betting}buy-in {buy_in}{bank}"


def trouble(table: Table, now: datetime) -> str:
    """Why the table needs somebody, if it does."""
    if table.fault:
        return f"Paused by a fault: {table.fault.rstrip('.')}. Void the round and resume, or close the table."
    if table.deadline and now - table.deadline > OUTAGE:
        since = timezone.localtime(table.deadline)
        return f"Stuck: the clock should have acted at {since:%H:%M:%S}. Check the worker, beat and Redis."
    if table.deserted_since:
        return "Stuck: everyone left in the match is away. It is called off after ten minutes of that."
    return ""


def _tiles() -> list[Json]:
    with snapshot():
        tables = list(viewing.tables())
        settled = Settlement.objects.filter(gaming_day=today()).order_by()
        rake = dict(settled.values_list("table").annotate(Sum("rake")))
    now = timezone.now()
    tiles = [
        viewing.lobby_view(table)
        | {
            "stakes": stakes_in_words(table),
            "pot": table.pot.balance,
            "rake_today": rake.get(table.slug, 0),
            "trouble": trouble(table, now),
        }
        for table in tables
    ]
    return sorted(tiles, key=lambda tile: (not tile["trouble"], tile["status"] == Table.Status.CLOSED))


@staff_page("tables.view_table")
def floor(request: HttpRequest) -> HttpResponse:
    return render_page(request, "tables/floor.html", "Floor", tiles=_tiles())


@staff_page("tables.view_table")
def floor_tiles(request: HttpRequest) -> HttpResponse:
    return render(request, "tables/floor_tiles.html", {"tiles": _tiles()})
