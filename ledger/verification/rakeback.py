"""Checks of rakeback."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import F, Sum

from ledger.models import AccountKind, Rakeback, RakebackEntry, Transaction, TransactionKind
from ledger.rakeback import earned, unrefunded_rake

CHUNK = 500


def rakeback_is_what_was_earned() -> Iterator[str]:
    for day in list(Rakeback.objects.order_by("day").values_list("day", flat=True).distinct()):
        payments = Rakeback.objects.filter(day=day).annotate(held=Sum("entries__amount", default=0))
        unclaimed = unrefunded_rake(day, day, [paid.player_id for paid in payments])
        for paid in payments:
            # Taken away once counted, so that a second payment for the day has earned nothing.
            player = paid.player_id
            due = earned(unclaimed.pop((player, day), Counter()).total(), paid.rate_bp)
            if paid.held != due:
                yield f"User {player} holds {paid.held} chips of rakeback for {day}, but earned {due}."


def rakeback_matches_postings() -> Iterator[str]:
    astray = RakebackEntry.objects.exclude(
        transaction__kind=TransactionKind.RAKEBACK, day=F("transaction__gaming_day")
    )
    for pk in astray.values_list("pk", flat=True):
        yield f"Rakeback entry {pk} has no rakeback transaction on its day."

    journal = Transaction.objects.filter(kind=TransactionKind.RAKEBACK).order_by("pk")
    journal = journal.prefetch_related("transfers__source", "transfers__target")
    done = 0
    while chunk := list(journal.filter(pk__gt=done)[:CHUNK]):
        done = chunk[-1].pk
        entered: dict[int, dict[int | None, int]] = defaultdict(dict)
        entries = RakebackEntry.objects.filter(transaction__in=chunk)
        for pk, player, chips in entries.values_list("transaction", "rakeback__player").annotate(
            Sum("amount")
        ):
            entered[pk][player] = chips
        for record in chunk:
            if _paid(record) != entered[record.pk]:
                yield f"Transaction {record.pk} does not move the rakeback that is entered for it."
            elif record.actor_id in entered[record.pk]:
                yield f"Transaction {record.pk} pays rakeback to the manager who made it."


def _paid(record: Transaction) -> dict[int | None, int] | None:
    """What its player gained, if it is one transfer between expenses and a wallet."""
    match [(move.source.kind, move.target.kind, move) for move in record.transfers.all()]:
        case [(AccountKind.EXPENSES, AccountKind.WALLET, move)]:
            return {move.target.player_id: move.amount}
        case [(AccountKind.WALLET, AccountKind.EXPENSES, move)]:
            return {move.source.player_id: -move.amount}
    return None


CHECKS = (rakeback_is_what_was_earned, rakeback_matches_postings)
