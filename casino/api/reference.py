"""The OpenAPI schema, and the page for browsing it."""

from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerView
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.views import APIView


class ErrorsAsJSON(APIView):
    def handle_exception(self, exc: Exception) -> Response:
        self.request.accepted_renderer = JSONRenderer()
        self.request.accepted_media_type = JSONRenderer.media_type
        return super().handle_exception(exc)


class SchemaView(ErrorsAsJSON, SpectacularJSONAPIView):
    pass


class ReferenceView(ErrorsAsJSON, SpectacularSwaggerView):
    url_name = "schema"
