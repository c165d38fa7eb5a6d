"""The rake report and the trial balance, the same for the API and the shell."""

from datetime import date
from typing import Any

from django.db.models import Count, F, Sum

from ledger.gaming_day import today
from ledger.models import AccountKind, Settlement, Share, Transfer
from ledger.refusals import BadInput
from ledger.snapshot import snapshot

Report = dict[str, Any]

RAKE_COLUMNS = ("key", "rounds", "pots", "rake")
GROUPINGS = {
    "day": "gaming_day",
    "table": "table",
    "game": "game",
    "player": "player__username",
    "dealer": "dealer__username",
}


def rake_report(*, first: date | None = None, last: date | None = None, by: str = "day") -> Report:
    """Rake over the gaming days from `first` to `last`, each of which is today unless given."""
    first, last = first or today(), last or today()
    if first > last:
        raise BadInput(f"The first day, {first}, is after the last, {last}.", attr="from")
    settlements = Settlement.objects.filter(gaming_day__range=(first, last))
    with snapshot():
        if by == "player":
            shares = Share.objects.filter(settlement__gaming_day__range=(first, last))
            groups = _grouped(shares, by, pots=Sum(F("staked") - F("returned")))
        else:
            groups = _grouped(settlements, by, pots=Sum("chips"))
        rounds = settlements.count()
    totals = {"rounds": rounds, **{name: sum(row[name] for row in groups) for name in ("pots", "rake")}}
    return {"from": first.isoformat(), "to": last.isoformat(), "by": by, "rows": groups, "totals": totals}


def _grouped(rows: Any, by: str, pots: Sum) -> list[dict[str, Any]]:
    groups = rows.order_by().values_list(GROUPINGS[by]).annotate(Count("id"), in_pots=pots, raked=Sum("rake"))
    named = [(str(key or ""), *figures) for key, *figures in groups]
    return [dict(zip(RAKE_COLUMNS, row, strict=True)) for row in sorted(named)]


def trial_balance() -> Report:
    """All that has ever left (debit) and reached (credit) each kind of account."""
    transfers = Transfer.objects.order_by()
    with snapshot():
        debits = dict(transfers.values_list("source__kind").annotate(Sum("amount")))
        credits = dict(transfers.values_list("target__kind").annotate(Sum("amount")))
    rows = [
        {"kind": kind, "debit": debits.get(kind, 0), "credit": credits.get(kind, 0)}
        for kind in AccountKind.values
    ]
    return {"rows": rows, "totals": {"debit": sum(debits.values()), "credit": sum(credits.values())}}
