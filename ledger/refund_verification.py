"""Checks of rake refunds, in the manner of `verification.py`."""

from collections import Counter
from collections.abc import Iterator

from ledger.models import AccountKind, Refund, Transaction, TransactionKind

CHUNK = 500


def refunds_match_postings() -> Iterator[str]:
    unexplained = Transaction.objects.filter(kind=TransactionKind.REFUND, refund=None)
    for pk in unexplained.values_list("pk", flat=True):
        yield f"Transaction {pk} refunds rake, but belongs to no settlement."
    refunds = Refund.objects.select_related("settlement", "transaction").prefetch_related(
        "settlement__shares", "transaction__transfers__source", "transaction__transfers__target"
    )
    for refund in refunds.order_by("pk").iterator(CHUNK):
        due = Counter(
            (AccountKind.EXPENSES.value, AccountKind.WALLET.value, share.player_id, share.rake)
            for share in refund.settlement.shares.all()
            if share.rake
        )
        paid = Counter(
            (transfer.source.kind, transfer.target.kind, transfer.target.player_id, transfer.amount)
            for transfer in refund.transaction.transfers.all()
        )
        if refund.transaction.kind != TransactionKind.REFUND or paid != due:
            yield (
                f"Transaction {refund.transaction_id} does not give each player their share of "
                f"round {refund.settlement.round}'s rake, out of expenses."
            )


CHECKS = (refunds_match_postings,)
