"""What a member of staff must do beyond giving a password, at the admin and at the API alike."""

from django.contrib.auth import user_login_failed
from django.http import HttpRequest
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino import otp
from casino.models import User
from ledger import staff_log


class NotAdmitted(Exception):
    def __init__(self, code: str, detail: str) -> None:
        self.code = code
        self.detail = detail


def admit(request: HttpRequest, user: User, code: str, *, way: str) -> TOTPDevice | None:
    """Check the code of a user whose password was right, and log the sign-in. Gives their device."""
    detail = f"{way}, from {request.META.get('REMOTE_ADDR')}"
    device = otp.device_of(user)
    if device and not code:
        raise NotAdmitted("otp_required", "Give the one-time code from your authenticator app.")
    if device and not otp.accepts(device, code):
        staff_log.record(user, "wrong_otp", detail=detail)
        # It counts towards the lock-out, as a wrong password does.
        user_login_failed.send(User, credentials={"username": user.username}, request=request)
        raise NotAdmitted("otp_invalid", "That one-time code was not accepted. Wait for the next one.")
    staff_log.record(user, "sign_in", detail=f"{detail}, with a one-time code" if device else detail)
    return device
