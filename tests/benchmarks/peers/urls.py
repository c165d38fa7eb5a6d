from django.db import transaction
from django.urls import path
from django.utils import timezone
from knox.auth import TokenAuthentication
from rest_framework.decorators import api_view, authentication_classes
from rest_framework.response import Response

from casino import urls
from tests.benchmarks.peers.models import Counter, Line


class PlainToken(TokenAuthentication):
    """knox's check, less the second query with which it looks for a user's expired tokens."""

    def _cleanup_token(self, auth_token):
        return auth_token.expiry < timezone.now()


@api_view(["POST"])
@authentication_classes([PlainToken])
@transaction.atomic
def bare(request, number):
    """Checks a token, locks and updates a row, and inserts two, all through the ORM."""
    amount = request.data["amount"]
    counter = Counter.objects.select_for_update().get(pk=number)
    counter.value += amount
    counter.save()
    Line.objects.bulk_create(Line(counter=counter, amount=side) for side in (amount, -amount))
    return Response({"value": counter.value})


urlpatterns = [path("bare/<int:number>/", bare), *urls.urlpatterns]
