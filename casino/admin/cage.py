"""The cashier's pages. They are here and not in the ledger because the cage also makes users."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from casino import password_links
from casino.admin.qr import qr_image
from casino.models import User, name_key
from ledger import cage, exclusions, limits, receipts
from ledger.accounts import wallet_balance
from ledger.admin.forms import PostingForm
from ledger.admin.pages import render_page, staff_page
from ledger.gaming_day import day_starts, today
from ledger.models import MAX_CHIPS, Account, AccountKind, Limit, Transfer
from ledger.refusals import Refusal

MOST_FOUND = 20
RECENT_PAYMENTS = 10
PAYMENTS_PER_PAGE = 200
SERVICES = {"deposit": cage.deposit, "withdraw": cage.withdraw}

cage_page = staff_page("ledger.run_cage")


class SearchForm(forms.Form):
    name = forms.CharField(
        label="Player's name",
        max_length=150,
        widget=forms.SearchInput({"autofocus": True, "autocapitalize": "none"}),
    )


class NewPlayerForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        widget=forms.TextInput({"autofocus": True, "autocapitalize": "none"}),
        help_text="Letters, digits and @ . + - _ only. Other players see it, and it never changes.",
    )


class PaymentForm(PostingForm):
    amount = forms.IntegerField(min_value=1, max_value=MAX_CHIPS)

    def __init__(self, data: Any, *, prefix: str) -> None:
        super().__init__(data, prefix=prefix)
        self.fields["amount"].label = f"Chips to {prefix}"


def _require_in_calendar(moment: datetime) -> None:
    try:
        moment.astimezone(UTC)
    except OverflowError:
        raise forms.ValidationError("That is beyond the end of the calendar.") from None


def _moment(**options: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(widget=widget, validators=[_require_in_calendar], **options)


class ShiftForm(forms.Form):
    since = _moment(label="From")
    until = _moment(required=False)

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until <= since:
            self.add_error("until", "A shift ends after it begins.")


def _recent(payments: QuerySet[Transfer]) -> list[receipts.Receipt]:
    return [receipts.receipt(payment) for payment in payments[:RECENT_PAYMENTS]]


@cage_page
def counter(request: Any) -> HttpResponse:
    form = SearchForm(request.GET if request.GET.get("name") else None)
    found = []
    if form.is_valid():
        matching = User.objects.filter(name_key__contains=name_key(form.cleaned_data["name"]))
        # Shortest first, so that the very name asked for is never among those left out.
        found = list(matching.order_by(Length("name_key"), "name_key")[: MOST_FOUND + 1])
    since = day_starts(today())
    shift = receipts.payments_by(request.user, since)
    return render_page(
        request,
        "cage/counter.html",
        "Cage",
        form=form,
        found=found[:MOST_FOUND],
        has_more=len(found) > MOST_FOUND,
        since=since,
        totals=receipts.totals(shift),
        receipts=_recent(shift),
    )


@cage_page
def new_player(request: Any) -> HttpResponse:
    form = NewPlayerForm(request.POST or None, initial={"username": request.GET.get("username")})
    if form.is_valid():
        try:
            return _show_link(
                request, *password_links.create_player(cashier=request.user, **form.cleaned_data)
            )
        except forms.ValidationError as error:
            form.add_error(None, error)
    return render_page(request, "cage/new_player.html", "New player", form=form)


@cage_page
def renew_link(request: Any, player_id: int) -> HttpResponse:
    player = get_object_or_404(User, pk=player_id)
    if request.method == "POST":
        try:
            return _show_link(
                request, player, password_links.renew_link(cashier=request.user, player_id=player.pk)
            )
        except Refusal as refusal:
            messages.warning(request, refusal.detail)
    return redirect("admin:cage_player", player.pk)


def _show_link(request: Any, player: User, path: str) -> HttpResponse:
    link = request.build_absolute_uri(path)
    hours = settings.PASSWORD_RESET_TIMEOUT // 3600
    title = f"Password link for {player}"
    return render_page(
        request, "cage/link.html", title, player=player, link=link, qr=qr_image(link), hours=hours
    )


@cage_page
def player(request: Any, player_id: int) -> HttpResponse:
    player = get_object_or_404(User, pk=player_id)
    payment_forms = {}
    for kind, service in SERVICES.items():
        form = payment_forms[kind] = PaymentForm(
            request.POST if f"{kind}-amount" in request.POST else None, prefix=kind
        )
        if number := form.post(request, service, cashier=request.user, player=player):
            return redirect("admin:cage_receipt", number)
    purse = Account.objects.filter(kind=AccountKind.WALLET, player=player).first()
    return render_page(
        request,
        "cage/player.html",
        f"Wallet of {player}",
        player=player,
        balance=wallet_balance(player),
        stays=player.stays.filter(ended_at=None).select_related("table", "stack"),
        awaits_password=password_links.awaits_password(player),
        exclusion=exclusions.in_force(player.pk),
        deposit_limits=limits.allowances(player.pk, Limit.Kind.DEPOSITS),
        forms=payment_forms,
        receipts=_recent(receipts.payments().filter(Q(source=purse) | Q(target=purse))) if purse else [],
    )


@cage_page
def receipt(request: Any, number: int) -> HttpResponse:
    payment = get_object_or_404(receipts.payments(), transaction__id=number)
    return render_page(request, "cage/receipt.html", f"Receipt {number}", receipt=receipts.receipt(payment))


@cage_page
def shift(request: Any) -> HttpResponse:
    form = ShiftForm({"since": timezone.make_naive(day_starts(today())), **request.GET.dict()})
    if not form.is_valid():
        return render_page(request, "cage/shift.html", "Shift totals", form=form)
    payments = receipts.payments_by(request.user, **form.cleaned_data)
    page = Paginator(payments, PAYMENTS_PER_PAGE).get_page(request.GET.get("page"))
    return render_page(
        request,
        "cage/shift.html",
        "Shift totals",
        form=form,
        since=form.cleaned_data["since"],
        until=form.cleaned_data["until"] or timezone.now(),
        totals=receipts.totals(payments),
        page=page,
        receipts=[receipts.receipt(payment) for payment in page],
    )
