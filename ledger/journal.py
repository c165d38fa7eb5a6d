"""The ledger's entries line by line: all of them, or one account's."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from django.db.models import BigIntegerField, Case, F, Q, QuerySet, When

from ledger.exports import Export, Row
from ledger.gaming_day import day_range
from ledger.models import Account, Transfer
from ledger.records import stamp
from ledger.snapshot import snapshot

CHUNK = 2_000

#: Each column's type, and where a transfer has its value.
Columns = dict[str, tuple[type, str]]

TRANSACTION: Columns = {
    "transaction": (int, "transaction_id"),
    "at": (datetime, "transaction__at"),
    "gaming_day": (date, "transaction__gaming_day"),
    "kind": (str, "transaction__kind"),
    "reference": (str, "transaction__reference"),
    "actor": (str, "transaction__actor__username"),
}
JOURNAL: Columns = {
    **TRANSACTION,
    "amount": (int, "amount"),
    **{
        name: column
        for side in ("source", "target")
        for name, column in {
            side: (int, f"{side}_id"),
            f"{side}_kind": (str, f"{side}__kind"),
            f"{side}_player": (str, f"{side}__player__username"),
            f"{side}_table": (str, f"{side}__table"),
            f"{side}_balance": (int, f"{side}_balance"),
        }.items()
    },
}
STATEMENT: Columns = {
    **TRANSACTION,
    "other": (int, "other"),
    "other_kind": (str, "other_kind"),
    "amount": (int, "change"),
    "balance": (int, "balance"),
}


def entries_of(account: Account) -> QuerySet[Transfer]:
    """Its transfers, oldest first, each with the `change` that it made and the `balance` that it left."""

    def either(leaving: Any, arriving: Any, **options: Any) -> Case:
        return Case(When(source=account, then=leaving), default=arriving, **options)

    return Transfer.objects.filter(Q(source=account) | Q(target=account)).annotate(
        change=either(-F("amount"), "amount", output_field=BigIntegerField()),
        balance=either("source_balance", "target_balance"),
        other=either("target", "source", output_field=BigIntegerField()),
        other_kind=either("target__kind", "source__kind"),
        table=either("target__table", "source__table"),
    )


def in_days(transfers: QuerySet[Transfer], first: date, last: date) -> QuerySet[Transfer]:
    return transfers.filter(transaction__gaming_day__range=(first, last))


def balance_after(account: Account, **days: date) -> int:
    """What its last entry left, of those on the gaming days that meet a lookup such as `lt=day`."""
    lookups = {f"transaction__gaming_day__{name}": day for name, day in days.items()}
    # One side at a time, so that each walks back along its own index.
    sides = [
        Transfer.objects.filter(**{side: account}, **lookups).values_list("pk", f"{side}_balance").last()
        for side in ("source", "target")
    ]
    return int(max(filter(None, sides), default=(0, 0))[1])


def statement_export(account: Account, *, first: date | None = None, last: date | None = None) -> Export:
    first, last = day_range(first, last)
    facts = {"account": account.pk, "opening_balance": balance_after(account, lt=first)}
    return _export(f"account-{account.pk}", STATEMENT, entries_of(account), first, last, facts)


def journal_export(*, first: date | None = None, last: date | None = None) -> Export:
    first, last = day_range(first, last)
    return _export("journal", JOURNAL, Transfer.objects.order_by("transaction_id", "pk"), first, last, {})


def _export(
    name: str, columns: Columns, transfers: QuerySet[Transfer], first: date, last: date, facts: dict[str, Any]
) -> Export:
    rows = _rows(in_days(transfers, first, last), columns)
    report = {"from": first.isoformat(), "to": last.isoformat(), **facts, "rows": rows}
    return Export(f"{name}-{first}-{last}", {name: kind for name, (kind, _) in columns.items()}, report)


def _rows(transfers: QuerySet[Transfer], columns: Columns) -> Iterator[Row]:
    """Nothing is read until the first row is asked for, and the snapshot lasts until the last."""
    with snapshot():
        for values in transfers.values_list(*(field for _, field in columns.values())).iterator(CHUNK):
            row = dict(zip(columns, values, strict=True))
            row["at"], row["gaming_day"] = stamp(row["at"]), row["gaming_day"].isoformat()
            yield row
