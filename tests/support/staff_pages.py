"""Using the admin's pages without a browser."""

import base64
import hmac
import time

from django.test import Client

from ledger.models import StaffAction


def browser_of(user=None):
    client = Client(headers={"Accept": "text/html"})
    if user:
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def logged(*actions):
    """The staff log's lines for these actions, as (who, table, concerning, detail, reason)."""
    lines = StaffAction.objects.filter(action__in=actions).order_by("pk")
    return list(lines.values_list("actor__username", "table", "user__username", "detail", "reason"))


def code_for(secret, moment=None):
    """What an authenticator app shows for the key on the enrolment page."""
    step = int(time.time() if moment is None else moment) // 30
    digest = hmac.digest(base64.b32decode(secret.replace(" ", "")), step.to_bytes(8), "sha1")
    number = int.from_bytes(digest[digest[-1] % 16 :][:4]) % 2**31
    return f"{number % 10**6:06}"
