"""The rake report, and the way down from its total to one round's entries."""

from datetime import date
from typing import Any

from django import forms
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from ledger import reports
from ledger.admin import chart
from ledger.admin.pages import render_page, staff_page
from ledger.admin.report_pages import Link, RangeForm
from ledger.exports import Report
from ledger.models import Settlement, Share, Transfer
from ledger.rake import percent
from ledger.reports import FILTERS, GROUPINGS, HEADINGS, NO_DEALER, Filters, shown
from ledger.snapshot import snapshot


class RakeForm(RangeForm):
    by = forms.ChoiceField(choices=[(name, name) for name in GROUPINGS], widget=forms.HiddenInput)
    table = forms.CharField(required=False, max_length=50)
    game = forms.CharField(required=False, max_length=32)
    player = forms.CharField(required=False, max_length=150)
    dealer = forms.CharField(required=False, max_length=150)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request, by="day")
        for name in FILTERS:
            self.fields[name].widget.attrs["placeholder"] = "Any"

    @property
    def filters(self) -> Filters:
        return Filters(**{name: self.cleaned_data[name] for name in FILTERS})

    def filter_links(self) -> list[Link]:
        """Each takes its filter off."""
        return [
            Link(f"{name} {value}", self.link(**{name: ""})) for name, value in self.filters.given().items()
        ]

    def narrowed(self, by: str, key: str) -> str:
        """The next step down from a row: its tables or, once there is only one, its rounds."""
        row = {"from": key, "to": key} if by == "day" else {by: key or NO_DEALER}
        return (
            self.link("rake_rounds", **row)
            if by == "table" or self.filters.table
            else self.link(**row, by="table")
        )


@staff_page("ledger.view_reports")
def rake_report(request: HttpRequest) -> Any:
    form, found = RakeForm(request), {}
    if form.is_valid():
        with form.showing_refusals():
            by = form.cleaned_data["by"]
            grouped = reports.rake_reports(**form.days, groupings=list({by, "day"}), filters=form.filters)
            if file := form.download(reports.rake_export(grouped[by])):
                return file
            found = _presented(form, grouped[by]) | _chart(form, grouped["day"])
    return render_page(request, "ledger/rake_report.html", "Rake report", form=form, **found)


def _presented(form: RakeForm, report: Report) -> dict[str, Any]:
    by = report["by"]
    return {
        "report": report,
        "headings": HEADINGS.values(),
        "totals": dict(zip(HEADINGS.values(), shown(report["totals"]), strict=True)),
        "rows": [(row, form.narrowed(by, row["key"]), shown(row)) for row in report["rows"]],
        "groupings": [Link(f"By {name}", form.link(by=name), name == by) for name in GROUPINGS],
        "rounds_url": form.link("rake_rounds"),
        "reconciles": reports.reconciles(report),
    }


def _chart(form: RakeForm, by_day: Report) -> dict[str, Any]:
    rake = {date.fromisoformat(row["key"]): row["rake"] for row in by_day["rows"]}
    bars = chart.bars(rake, **form.days)
    return {
        "bars": [(bar, form.link(**{"from": str(bar.first), "to": str(bar.last)})) for bar in bars],
        "tallest": max(bar.rake for bar in bars),
    }


@staff_page("ledger.view_reports")
def rake_rounds(request: HttpRequest) -> HttpResponse:
    form, found = RakeForm(request), {}
    if form.is_valid():
        with form.showing_refusals(), snapshot():
            report = reports.rake_report(**form.days, filters=form.filters)
            rounds = reports.settlements_behind(**form.days, filters=form.filters)
            if player := form.filters.lookups().get("player_id"):
                own = Share.objects.filter(settlement=OuterRef("pk"), player=player)
                rounds = rounds.annotate(share=Subquery(own.values("rake")[:1]))
            found = form.page_of(rounds.select_related("transaction", "dealer", "refund"))
            found |= {"totals": report["totals"], "report_url": form.link("rake_report")}
    return render_page(request, "ledger/rake_rounds.html", "Rounds behind the rake", form=form, **found)


@staff_page("ledger.view_reports")
def round_entries(request: HttpRequest, round: int) -> HttpResponse:
    settlement = get_object_or_404(Settlement, round=round)
    shares = list(settlement.shares.select_related("player"))
    terms = settlement.schedule_version.terms
    entries = Transfer.objects.filter(transaction__reference=settlement.transaction.reference)
    return render_page(
        request,
        "ledger/round_entries.html",
        f"Entries of round {round}",
        settlement=settlement,
        shares=shares,
        rate=percent(terms.rate_bp),
        cap=terms.cap(len(shares)),
        entries=entries.select_related("transaction", "source__player", "target__player"),
    )
