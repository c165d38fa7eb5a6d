from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from casino.error_pages import error_page


@csrf_exempt
def healthz(request: HttpRequest) -> HttpResponse:
    if request.method not in ("GET", "HEAD"):
        response = error_page(request, 405, "method_not_allowed", "Ask with GET or HEAD.")
        response["Allow"] = "GET, HEAD"
        return response
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return error_page(request, 503, "unavailable", "The database did not answer.")
    return JsonResponse({"status": "ok"})
