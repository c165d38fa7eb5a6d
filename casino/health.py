from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from casino.error_pages import error_page


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return error_page(request, 503, "unavailable", "The database did not answer.")
    return JsonResponse({"status": "ok"})
