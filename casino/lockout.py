"""How django-axes, which counts failed sign-ins to both the API and the admin, fits this site."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from casino.error_pages import error_page
from casino.models import name_key


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    return name_key((credentials or request.POST).get("username") or "")


def locked_out(request: HttpRequest, *context: Any) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    detail = f"Too many failed sign-ins. Try again in {seconds // 60} minutes."
    response = error_page(request, 429, "locked_out", detail)
    response["Retry-After"] = seconds
    return response
