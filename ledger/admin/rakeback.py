"""A manager's pages for setting and paying rakeback."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from ledger import rakeback
from ledger.admin.forms import PlayerField
from ledger.admin.pages import render_page, staff_page
from ledger.admin.report_pages import RangeForm
from ledger.days import last_closed_day
from ledger.models import RakebackRate
from ledger.rake import percent
from ledger.refusals import Refusal


class RateForm(forms.Form):
    player = PlayerField(max_length=150)
    percentage = forms.DecimalField(min_value=Decimal(0), max_value=Decimal(100), decimal_places=2)


@staff_page("ledger.pay_rakeback")
def rakeback_rates(request: Any) -> HttpResponse:
    form = RateForm(request.POST or None)
    if form.is_valid():
        player, rate_bp = form.cleaned_data["player"], int(form.cleaned_data["percentage"] * 100)
        try:
            rakeback.set_rate(manager=request.user, player=player, rate_bp=rate_bp)
        except Refusal as refusal:
            form.add_error("player", refusal.detail)
        else:
            messages.success(request, f"{player} now gets {percent(rate_bp)} of their rake back.")
            return redirect("admin:rakeback_rates")
    rates = RakebackRate.objects.exclude(rate_bp=0).order_by("player__username")
    rows = [(name, percent(rate_bp)) for name, rate_bp in rates.values_list("player__username", "rate_bp")]
    return render_page(request, "ledger/rakeback_rates.html", "Rakeback rates", form=form, rates=rows)


@staff_page("ledger.pay_rakeback")
def pay_rakeback(request: Any) -> HttpResponse:
    closed = last_closed_day()
    form, found = RangeForm(request, **({"from": closed.replace(day=1), "to": closed} if closed else {})), {}
    if closed and form.is_valid():
        if request.method == "POST":
            _pay(request, form)
            return redirect(form.link("pay_rakeback"))
        with form.showing_refusals():
            dues = rakeback.preview(manager=request.user, **form.days)
            found = {
                "dues": [(due, percent(due.rate_bp)) for due in dues],
                "total": sum(due.amount for due in dues),
                "previewed": rakeback.fingerprint(dues),
            }
    return render_page(request, "ledger/pay_rakeback.html", "Rakeback", form=form, closed=closed, **found)


def _pay(request: Any, form: RangeForm) -> None:
    try:
        paid = rakeback.pay(manager=request.user, **form.days, previewed=request.POST.get("previewed", ""))
    except Refusal as refusal:
        messages.warning(request, refusal.detail)
    else:
        messages.success(request, f"Paid {sum(due.amount for due in paid):,} chips of rakeback.")
