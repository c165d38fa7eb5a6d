from django.contrib import admin
from django.utils.html import format_html
from django.utils.timezone import localtime

from ledger.admin.base import ReadOnlyAdmin
from ledger.models import StaffAction


@admin.register(StaffAction)
class StaffLogAdmin(ReadOnlyAdmin):
    list_display = fields = ("when", "who", "action", "table", "user", "detail", "reason")
    list_filter = (("actor", admin.RelatedOnlyFieldListFilter), "action", "table", "at")
    list_select_related = ("actor", "user")
    date_hierarchy = "at"
    linked_lookups = ("at__year", "at__month", "at__day")
    search_fields = ("user__username", "detail", "reason")
    search_help_text = "Whom it concerns, or words of the detail or reason"

    @admin.display(ordering="at")
    def when(self, entry: StaffAction) -> str:
        return format_html(
            '<span class="whitespace-nowrap">{}</span>', f"{localtime(entry.at):%Y-%m-%d %H:%M:%S}"
        )

    def who(self, entry: StaffAction) -> str:
        return str(entry.actor or "(shell)")
