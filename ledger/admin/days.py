"""Closed days, and the verification that follows each."""

from django.contrib import admin
from django.utils import timezone
from django.utils.html import format_html

from ledger.admin.base import ReadOnlyAdmin
from ledger.models import ClosedDay, Verification


@admin.register(ClosedDay)
class ClosedDayAdmin(ReadOnlyAdmin):
    list_display = ("day", "started_at", "ended_at", "hours", "chain_head")
    fields = ("day", "started_at", "ended_at", "hours", "closed_at", "chain_head")
    ordering = ("-day",)

    def hours(self, closed: ClosedDay) -> str:
        return f"{round((closed.ended_at - closed.started_at).total_seconds() / 3600, 2):g}"

    @admin.display(description="head to keep")
    def chain_head(self, closed: ClosedDay) -> str:
        return format_html('<code class="room-hash">{}</code>', closed.head)


@admin.register(Verification)
class VerificationAdmin(ReadOnlyAdmin):
    list_display = ("day", "result", "started_at", "finished_at")
    fields = (*list_display, "findings")
    ordering = ("-day",)

    def result(self, run: Verification) -> str:
        if run.finished_at:
            tone, words = ("good", "Sound") if run.sound else ("bad", "Not sound")
        elif run.report or run.leased_until <= timezone.now():
            tone, words = "warn", "Did not finish"
        else:
            tone, words = "", "Running"
        return format_html('<span class="room-badge {}">{}</span>', tone, words)

    def findings(self, run: Verification) -> str:
        return format_html('<pre class="room-output">{}</pre>', run.report)
