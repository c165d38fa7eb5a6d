"""Time-based one-time passwords for staff, who each have at most one device. django-otp does the sums."""

from django.conf import settings
from django.db import transaction
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.models import User
from ledger import staff_log
from ledger.people import lock_player
from ledger.refusals import NotApplicable


def device_of(user: User) -> TOTPDevice | None:
    return TOTPDevice.objects.filter(user=user, confirmed=True).first()


def must_enrol(user: User) -> bool:
    return settings.CASINO_REQUIRE_OTP and user.is_staff and device_of(user) is None


@transaction.atomic
def begin_enrolment(user: User) -> TOTPDevice:
    """A device with a new secret, which counts for nothing until `enrol` confirms it."""
    lock_player(user.pk)
    TOTPDevice.objects.filter(user=user, confirmed=False).delete()
    if device_of(user):
        raise NotApplicable("You have already set up one-time passwords.")
    return TOTPDevice.objects.create(user=user, name="authenticator", confirmed=False)


@transaction.atomic
def enrol(user: User, device: TOTPDevice, code: str) -> bool:
    """Confirm the device, if the code shows that the user's app has its secret."""
    if not accepts(device, code):
        return False
    TOTPDevice.objects.filter(pk=device.pk).update(confirmed=True)
    # They were had with the password alone.
    user.end_tokens()
    staff_log.record(user, "enrol_otp", user=user)
    return True


@transaction.atomic
def accepts(device: TOTPDevice, code: str) -> bool:
    """A code works once, and each wrong one doubles the wait. The lock holds racing guesses to both."""
    locked = TOTPDevice.objects.select_for_update().filter(pk=device.pk).first()
    return bool(locked and locked.verify_token(code.replace(" ", "")))


@transaction.atomic
def reset(user: User, *, reason: str) -> None:
    """Forget a lost device. The sessions and tokens that it vouched for end with it."""
    if device_of(user) is None:
        raise NotApplicable(f"{user} has not set up one-time passwords.")
    TOTPDevice.objects.filter(user=user).delete()
    user.end_tokens()
    staff_log.record(None, "reset_otp", user=user, reason=reason)
