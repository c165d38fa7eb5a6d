"""The admin site, with each app's own pages and a menu of those that a user may open."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import include, path, reverse
from unfold.sites import UnfoldAdminSite


class Page(NamedTuple):
    title: str
    icon: str
    url_name: str
    permission: str


#: The first page that a user may open is their home page.
MENU = {
    "Floor": [
        Page("Tables", "table_restaurant", "tables_table_changelist", "tables.view_table"),
        Page("Rounds", "history", "tables_round_changelist", "tables.view_round"),
        Page("Matches", "trophy", "tables_match_changelist", "tables.view_match"),
        Page("Seats", "chair", "tables_stay_changelist", "tables.view_stay"),
    ],
    "Books": [
        Page("Settled pots", "paid", "ledger_settlement_changelist", "ledger.view_settlement"),
        Page("Journal", "menu_book", "ledger_transaction_changelist", "ledger.view_transaction"),
        Page("Accounts", "account_balance", "ledger_account_changelist", "ledger.view_account"),
    ],
    "House": [
        Page("Rake schedules", "percent", "ledger_schedule_changelist", "ledger.view_schedule"),
        Page("Users", "group", "casino_user_changelist", "casino.view_user"),
    ],
}


def menu(request: HttpRequest) -> list[dict[str, Any]]:
    sections = {
        title: [
            {"title": page.title, "icon": page.icon, "link": reverse(f"admin:{page.url_name}")}
            for page in pages
            if request.user.has_perm(page.permission)
        ]
        for title, pages in MENU.items()
    }
    return [{"title": title, "items": items} for title, items in sections.items() if items]


class RoomSite(UnfoldAdminSite):
    def extra_urls(self) -> list[Any]:
        return [path("", include(f"{app}.admin.urls")) for app in ("tables", "ledger")]

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        if sections := menu(request):
            return redirect(sections[0]["items"][0]["link"])
        return super().index(request, extra_context)
