"""Checks of the books. Each yields a line for each thing that is wrong; run them in one snapshot."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from django.db.models import F, Sum

from ledger.guards import missing_guards
from ledger.models import (
    HOUSE_KINDS,
    Account,
    AccountKind,
    ScheduleVersion,
    Settlement,
    Share,
    Transaction,
    TransactionKind,
    Transfer,
)
from ledger.pots import Stake, divide

CHUNK = 500


def guards_are_in_place() -> Iterator[str]:
    for name in missing_guards():
        yield f"The database trigger {name} is missing or disabled."


def transactions_balance() -> Iterator[str]:
    for pk in Transaction.objects.filter(transfers=None).values_list("pk", flat=True):
        yield f"Transaction {pk} has no transfers."
    for pk in Transfer.objects.exclude(transaction__in=Transaction.objects.all()).values_list(
        "pk", flat=True
    ):
        yield f"Transfer {pk} belongs to no transaction."
    if total := Account.objects.aggregate(total=Sum("balance"))["total"]:
        yield f"The balances of all accounts add up to {total}, not 0."


def balances_equal_their_entries() -> Iterator[str]:
    """Walk the journal, in which each account's entries are in order of id because posting locks it."""
    kinds = dict(Account.objects.values_list("pk", "kind"))
    sums: Counter[int] = Counter()
    recorded: Counter[int] = Counter()
    journal = Transfer.objects.order_by("pk").values_list(
        "transaction", "amount", "source", "source_balance", "target", "target_balance"
    )
    for number, amount, source, source_balance, target, target_balance in journal.iterator(CHUNK):
        if type(amount) is not int or amount < 1:
            yield f"Transaction {number} moves {amount!r} chips."
            continue
        if kinds.get(source) == AccountKind.RAKE:
            yield f"Transaction {number} debits rake account {source}."
        for account, change, after in ((source, -amount, source_balance), (target, amount, target_balance)):
            if account not in kinds:
                yield f"Transaction {number} uses account {account}, which does not exist."
            elif recorded[account] + change != after:
                yield (
                    f"Transaction {number} leaves account {account} at {after}, "
                    f"but {recorded[account]} and {change:+} make {recorded[account] + change}."
                )
            elif after < 0 and kinds[account] not in HOUSE_KINDS:
                yield f"Transaction {number} overdraws account {account}."
            sums[account] += change
            recorded[account] = after
    for stored in Account.objects.select_related("player").iterator(CHUNK):
        if stored.balance != sums[stored.pk]:
            yield (
                f"Account {stored.pk} ({stored}) holds {stored.balance}, "
                f"but its entries add up to {sums[stored.pk]}."
            )


def settlements_match_postings() -> Iterator[str]:
    unexplained = Transaction.objects.filter(kind=TransactionKind.SETTLEMENT, settlement=None)
    for pk in unexplained.values_list("pk", flat=True):
        yield f"Transaction {pk} pays a pot, but has no settlement."
    for pk in Settlement.objects.exclude(transaction__in=Transaction.objects.all()).values_list(
        "round", flat=True
    ):
        yield f"The settlement of round {pk} has no transaction."
    unscheduled = Settlement.objects.exclude(schedule_version__in=ScheduleVersion.objects.all())
    for pk in unscheduled.values_list("round", flat=True):
        yield f"The settlement of round {pk} has no schedule version."
    misnamed = Share.objects.exclude(player=F("stack__player"))
    for pk, seat in misnamed.values_list("settlement__round", "seat"):
        yield f"The settlement of round {pk} names a player in seat {seat} with somebody else's stack."

    rake_accounts = dict(Account.objects.filter(kind=AccountKind.RAKE).values_list("table", "pk"))
    settlements = (
        Settlement.objects.select_related("transaction", "schedule_version")
        .prefetch_related("shares", "transaction__transfers")
        .order_by("pk")
    )
    done = 0
    while chunk := list(settlements.filter(pk__gt=done)[:CHUNK]):
        done = chunk[-1].pk
        staked = _stakes([settlement.transaction.reference for settlement in chunk])
        for settlement in chunk:
            problem = _mismatch(
                settlement, staked.get(settlement.transaction.reference), rake_accounts.get(settlement.table)
            )
            if problem:
                yield f"The settlement of round {settlement.round} {problem}."


def _stakes(references: list[str]) -> dict[str, dict[int, int]]:
    transfers = Transfer.objects.filter(
        transaction__reference__in=references, transaction__kind=TransactionKind.STAKE
    )
    staked: dict[str, dict[int, int]] = {}
    for reference, stack, chips in (
        transfers.order_by().values_list("transaction__reference", "source").annotate(Sum("amount"))
    ):
        staked.setdefault(reference, {})[stack] = chips
    return staked


def _mismatch(settlement: Settlement, staked: dict[int, int] | None, rake_account: int | None) -> str | None:
    shares = sorted(settlement.shares.all(), key=lambda share: share.position)
    if staked != {share.stack_id: share.staked for share in shares}:
        return "does not match the stakes that were posted"
    if settlement.gaming_day != settlement.transaction.gaming_day:
        return "is not on the gaming day of its transaction"

    paid: Counter[int | None] = Counter()
    for transfer in settlement.transaction.transfers.all():
        paid[transfer.target_id] += transfer.amount
    due: Counter[int | None] = Counter({share.stack_id: share.returned + share.won for share in shares})
    due[rake_account] += settlement.rake
    if paid != due:
        return "does not match the payments that were posted"

    try:
        stakes = [Stake(share.seat, share.staked, share.rank) for share in shares]
        division = divide(stakes, settlement.schedule_version.terms, ante=settlement.ante)
    except (ValueError, IndexError):
        return "cannot be worked out from its stakes and ranks"
    if (
        (settlement.rake, settlement.chips) != (division.rake, sum(pot.amount for pot in division.pots))
        or settlement.pots != [asdict(pot) for pot in division.pots]
        or sorted((share.seat, share.returned, share.won, share.rake) for share in shares)
        != [(payout.seat, payout.returned, payout.won, payout.rake) for payout in division.players]
    ):
        return "is not what its stakes, ranks and schedule give"
    return None


CHECKS = (guards_are_in_place, transactions_balance, balances_equal_their_entries, settlements_match_postings)
