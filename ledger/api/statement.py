from django.db.models import BigIntegerField, Case, F, Q, QuerySet, When
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from ledger.api.fields import Moment, Shape
from ledger.models import Account, AccountKind, TransactionKind, Transfer


class Movement(Shape):
    transaction = serializers.IntegerField(source="transaction_id")
    kind = serializers.ChoiceField(TransactionKind.values, source="transaction.kind")
    at = Moment(source="transaction.at")
    gaming_day = serializers.DateField(source="transaction.gaming_day")
    table = serializers.CharField(help_text="The slug of the table involved, or empty.")
    amount = serializers.IntegerField(source="change", help_text="Negative when chips left the wallet.")
    balance = serializers.IntegerField(help_text="The wallet afterwards.")


class StatementView(ListAPIView[Transfer]):
    """Your wallet's movements, newest first, with a running balance."""

    serializer_class = Movement

    def get_queryset(self) -> QuerySet[Transfer]:
        wallet = Account.objects.filter(kind=AccountKind.WALLET, player_id=self.request.user.pk).first()
        if wallet is None:
            return Transfer.objects.none()
        leaves = Q(source=wallet)
        return (
            Transfer.objects.filter(leaves | Q(target=wallet))
            .select_related("transaction")
            .annotate(
                change=Case(
                    When(leaves, then=-F("amount")), default="amount", output_field=BigIntegerField()
                ),
                balance=Case(When(leaves, then="source_balance"), default="target_balance"),
                table=Case(When(leaves, then="target__table"), default="source__table"),
            )
        )
