"""A manager's corrections. Each is a new entry, paid from or into expenses; nothing posted is rewritten."""

from django.db import transaction

from ledger import rakeback, staff_log
from ledger.accounts import house_account, wallet
from ledger.models import AccountKind, Refund, Settlement, Transaction, TransactionKind
from ledger.people import Person
from ledger.posting import Leg, Posting, post
from ledger.refusals import BadInput, NotApplicable, OwnAccount


@transaction.atomic
def adjust(*, manager: Person, player: Person, amount: int, reason: str) -> Transaction:
    """Add chips to a wallet or, with a negative amount, take them from it."""
    staff_log.require_reason(reason)
    if manager == player:
        raise OwnAccount
    if not amount:
        raise BadInput("An adjustment moves at least one chip.", attr="amount")
    expenses, purse = house_account(AccountKind.EXPENSES), wallet(player.pk)
    leg = Leg(expenses, purse, amount) if amount > 0 else Leg(purse, expenses, -amount)
    [record] = post(Posting(TransactionKind.ADJUSTMENT, [leg], actor=manager))
    detail = f"{amount:+} chips, transaction {record.pk}"
    staff_log.record(manager, "adjustment", user=player, detail=detail, reason=reason)
    return record


@transaction.atomic
def refund_rake(*, manager: Person, settlement_id: int, reason: str) -> Transaction:
    """Give each player back their share of a settlement's rake, once, less any rakeback that it earned."""
    staff_log.require_reason(reason)
    settlement = Settlement.objects.select_for_update(no_key=True).get(pk=settlement_id)
    if Refund.objects.filter(settlement=settlement).exists():
        raise NotApplicable("That round's rake has already been refunded.")
    shares = list(settlement.shares.exclude(rake=0))
    if not shares:
        raise NotApplicable("That round paid no rake.")
    if any(share.player_id == manager.pk for share in shares):
        raise OwnAccount
    expenses = house_account(AccountKind.EXPENSES)
    legs = [Leg(expenses, wallet(share.player_id), share.rake) for share in shares]
    [record] = post(Posting(TransactionKind.REFUND, legs, settlement.transaction.reference, manager))
    Refund.objects.create(settlement=settlement, transaction=record)
    detail = f"{settlement.rake} chips for round {settlement.round}, transaction {record.pk}"
    staff_log.record(manager, "refund", table=settlement.table, detail=detail, reason=reason)
    rakeback.take_back(manager=manager, settlement=settlement)
    return record
