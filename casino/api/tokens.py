"""Bearer tokens, which knox stores hashed and expires."""

from datetime import datetime
from typing import Any

from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from casino.models import User


def issue_token(user: User) -> tuple[str, datetime]:
    """A new token, and when it expires."""
    AuthToken.objects.filter(user=user, expiry__lt=timezone.now()).delete()
    record, token = AuthToken.objects.create(user)
    return token, record.expiry


def end_tokens(user: User) -> None:
    AuthToken.objects.filter(user=user).delete()


class BearerAuthentication(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> Any:
        # knox would fail on bytes that are not UTF-8.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)

    def _cleanup_token(self, auth_token: AuthToken) -> bool:
        # knox would read all of the user's tokens on every request. Signing in clears out the old ones.
        return bool(auth_token.expiry < timezone.now())
