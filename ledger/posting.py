"""The one way that chips move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from ledger.barrier import POSTINGS
from ledger.gaming_day import open_day
from ledger.models import HOUSE_KINDS, MAX_CHIPS, Account, Transaction, TransactionKind, Transfer
from ledger.people import Person
from ledger.refusals import BalanceLimit, BrokenInvariant, InsufficientChips


class Leg(NamedTuple):
    source: Account
    target: Account
    amount: int


@dataclass(frozen=True, slots=True)
class Posting:
    kind: TransactionKind
    legs: Sequence[Leg]
    reference: str = ""
    actor: Person | None = None


def post(*postings: Posting) -> list[Transaction]:
    """Record the postings, all or none, and bring the `balance` of the accounts given up to date.

    It must run inside the caller's transaction, which keeps the accounts locked until it ends. They are
    locked together and in order of id, so two callers cannot deadlock as long as each puts all of its
    wallets into one call.
    """
    if not transaction.get_connection().in_atomic_block:
        raise BrokenInvariant("Chips move only inside a database transaction.")
    for posting in postings:
        if not posting.legs or any(type(leg.amount) is not int or leg.amount < 1 for leg in posting.legs):
            raise BrokenInvariant("A posting moves whole, positive numbers of chips.")

    POSTINGS.enter()
    accounts = [side for posting in postings for leg in posting.legs for side in (leg.source, leg.target)]
    balances = dict(
        Account.objects.select_for_update(no_key=True)
        .filter(pk__in={account.pk for account in accounts})
        .order_by("pk")
        .values_list("pk", "balance")
    )

    now = timezone.now()
    day = open_day(now)
    records, transfers = [], []
    for posting in postings:
        actor_id = posting.actor.pk if posting.actor else None
        record = Transaction(
            kind=posting.kind, actor_id=actor_id, reference=posting.reference, gaming_day=day, at=now
        )
        records.append(record)
        transfers += [_transfer(record, leg, balances) for leg in posting.legs]
    Transaction.objects.bulk_create(records)
    Transfer.objects.bulk_create(transfers)

    for account in accounts:
        account.balance = balances[account.pk]
    return records


def _transfer(record: Transaction, leg: Leg, balances: dict[int, int]) -> Transfer:
    source, target, amount = leg
    if source.kind not in HOUSE_KINDS and balances[source.pk] < amount:
        raise InsufficientChips(
            f"That takes {amount} chips, and the {source.kind} has {balances[source.pk]}."
        )
    balances[source.pk] -= amount
    balances[target.pk] += amount
    if max(amount, -balances[source.pk], balances[target.pk]) > MAX_CHIPS:
        raise BalanceLimit
    return Transfer(
        transaction=record,
        source_id=source.pk,
        target_id=target.pk,
        amount=amount,
        source_balance=balances[source.pk],
        target_balance=balances[target.pk],
    )
