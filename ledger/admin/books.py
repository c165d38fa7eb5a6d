from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from ledger.admin.base import ReadOnlyAdmin, ReadOnlyInline
from ledger.models import Account, Settlement, Share, Transaction, Transfer


def _link(title: str, page: str, key: int) -> str:
    url = reverse(f"admin:{page}", args=[key])
    return format_html('<a class="text-primary-600 dark:text-primary-500" href="{}">{}</a>', url, title)


@admin.register(Account)
class AccountAdmin(ReadOnlyAdmin):
    list_display = fields = ("id", "kind", "player", "table", "balance", "statement")
    list_filter = ("kind",)
    list_select_related = ("player",)
    search_fields = ("player__username", "table")

    def statement(self, account: Account) -> str:
        return _link("Statement", "account_statement", account.pk)


class TransferInline(ReadOnlyInline):
    model = Transfer
    fk_name = "transaction"
    fields = ("source", "target", "amount", "source_balance", "target_balance")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Transfer]:
        return Transfer.objects.select_related("source__player", "target__player")


@admin.register(Transaction)
class TransactionAdmin(ReadOnlyAdmin):
    list_display = ("id", "at", "kind", "reference", "moved", "actor", "gaming_day")
    fields = ("id", "at", "kind", "reference", "actor", "gaming_day")
    list_filter = ("kind", "gaming_day")
    search_fields = ("=reference",)
    search_help_text = "A reference, such as round:17"
    inlines = (TransferInline,)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Transaction]:
        return Transaction.objects.select_related("actor").prefetch_related("transfers").order_by("-id")

    @admin.display(description="chips moved")
    def moved(self, record: Transaction) -> int:
        return sum(transfer.amount for transfer in record.transfers.all())


class ShareInline(ReadOnlyInline):
    model = Share
    fields = ("seat", "player", "staked", "returned", "won", "rake")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Share]:
        return Share.objects.select_related("player")


@admin.register(Settlement)
class SettlementAdmin(ReadOnlyAdmin):
    list_display = ("round", "gaming_day", "table", "game", "chips", "rake", "schedule_version", "dealer")
    fields = (*list_display, "layers", "transaction", "entries")
    list_filter = ("gaming_day",)
    list_select_related = ("schedule_version__schedule", "dealer")
    search_fields = ("=table", "=round")
    search_help_text = "A table's slug or a round's number"
    inlines = (ShareInline,)
    change_form_outer_before_template = "ledger/settlement_refund.html"

    @admin.display(description="pots")
    def layers(self, settlement: Settlement) -> str:
        return format_html_join(
            "",
            "<div>{} chips, {} of them rake, won by seat {}</div>",
            ((pot["amount"], pot["rake"], " and ".join(map(str, pot["winners"]))) for pot in settlement.pots),
        )

    def entries(self, settlement: Settlement) -> str:
        return _link("Every entry of this round", "round_entries", settlement.round)
