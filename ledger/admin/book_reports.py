"""The trial balance, the cage by cashier, any account's statement, and the long exports."""

from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404

from ledger import books, exports, journal
from ledger.admin.pages import render_page, staff_page
from ledger.admin.report_pages import DayField, QueryForm, RangeForm
from ledger.days import last_closed_day
from ledger.models import Account
from ledger.snapshot import snapshot


class DayForm(QueryForm):
    day = DayField(required=False, label="At the end of")


def _balances(request: HttpRequest, *, owed_only: bool) -> Any:
    form, found = DayForm(request), {}
    if form.is_valid():
        with form.showing_refusals():
            report = books.trial_balance(day=form.cleaned_data["day"])
            owed = books.chips_outstanding(report)
            export = books.outstanding_export(owed) if owed_only else books.trial_balance_export(report)
            if file := form.download(export):
                return file
            found = {
                "report": report,
                "owed": owed,
                "downloads": form.downloads("trial_balance"),
                "owed_downloads": form.downloads("chips_outstanding"),
            }
    return render_page(
        request, "ledger/trial_balance.html", "Trial balance", form=form, closed=last_closed_day(), **found
    )


@staff_page("ledger.view_reports")
def trial_balance(request: HttpRequest) -> Any:
    return _balances(request, owed_only=False)


@staff_page("ledger.view_reports")
def chips_outstanding(request: HttpRequest) -> Any:
    return _balances(request, owed_only=True)


@staff_page("ledger.view_reports")
def cage_report(request: HttpRequest) -> Any:
    form, report = RangeForm(request), None
    if form.is_valid():
        with form.showing_refusals():
            report = books.cage_report(**form.days)
            if file := form.download(books.cage_export(report)):
                return file
    return render_page(request, "ledger/cage_report.html", "Cage by cashier", form=form, report=report)


@staff_page("ledger.view_reports")
def statement(request: HttpRequest, account_id: int) -> Any:
    account = get_object_or_404(Account, pk=account_id)
    form, found = RangeForm(request), {}
    if form.is_valid():
        with form.showing_refusals(), snapshot():
            export = journal.statement_export(account, **form.days)
            if file := form.download(export):
                return file
            entries = journal.in_days(journal.entries_of(account), **form.days)
            found = form.page_of(entries.select_related("transaction", "source__player", "target__player"))
            found["opening"] = export.report["opening_balance"]
            found["closing"] = journal.balance_after(account, lte=form.days["last"])
    return render_page(request, "ledger/statement.html", f"Statement of {account}", form=form, **found)


@staff_page("ledger.view_reports")
def journal_exports(request: HttpRequest) -> Any:
    form = RangeForm(request)
    if form.is_valid():
        with form.showing_refusals():
            if file := form.download(journal.journal_export(**form.days)):
                return file
    return render_page(request, "ledger/exports.html", "Exports", form=form, formats=exports.CONTENT_TYPES)


@staff_page("ledger.view_reports")
def sealed_records(request: HttpRequest) -> StreamingHttpResponse:
    return exports.sealed_response()
