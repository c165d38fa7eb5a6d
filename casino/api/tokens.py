"""Bearer tokens, which knox stores hashed and expires."""

from datetime import datetime
from typing import Any

from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from casino import otp
from casino.models import User
from tables.models import Profile


class NotEnrolled(AuthenticationFailed):
    default_code = "otp_not_enrolled"
    default_detail = "This room requires one-time passwords for staff. Sign in to the admin to set them up."


def issue_token(user: User) -> tuple[str, datetime]:
    """A new token, and when it expires."""
    AuthToken.objects.filter(user=user, expiry__lt=timezone.now()).delete()
    record, token = AuthToken.objects.create(user)
    return token, record.expiry


class BearerAuthentication(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> Any:
        # knox would fail on bytes that are not UTF-8.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        user, record = super().authenticate_credentials(token)
        # The token may be older than the requirement. A bot's comes from the house, and not from a password.
        if otp.must_enrol(user) and not Profile.objects.filter(player=user, is_bot=True).exists():
            raise NotEnrolled
        return user, record

    def _cleanup_token(self, auth_token: AuthToken) -> bool:
        # knox would read all of the user's tokens on every request. Signing in clears out the old ones.
        return bool(auth_token.expiry < timezone.now())
