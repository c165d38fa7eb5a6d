"""Errors raised outside any API view, in the API's shape."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt


def error_page(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    """JSON for the API's clients, and plain text for a browser."""
    if "text/html" in request.headers.get("Accept", "") and not request.path.startswith("/api/"):
        return HttpResponse(detail, "text/plain; charset=utf-8", status)
    kind = "server_error" if status >= 500 else "client_error"
    return JsonResponse(
        {"type": kind, "errors": [{"code": code, "detail": detail, "attr": None}]}, status=status
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return error_page(request, 400, "bad_host", "This host name is not in CASINO_ALLOWED_HOSTS.")
    return error_page(request, 400, "parse_error", "Malformed request.")


@csrf_exempt
def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    hint = " Routes end with a slash." if request.path.startswith("/api/") and request.path[-1] != "/" else ""
    return error_page(request, 404, "not_found", f"Not found.{hint}")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(request, 500, "error", "A server error occurred.")
