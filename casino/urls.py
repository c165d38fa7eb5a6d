from django.contrib import admin
from django.urls import include, path

from casino import error_pages
from casino.health import healthz, readyz
from casino.metrics import metrics
from casino.player_page import player_page
from casino.welcome import welcome
from tables.api.proofs import CHECKER, checker

urlpatterns = [
    path("", player_page),
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path(CHECKER, checker),
    path("api/v1/", include("casino.api.urls")),
    path("welcome/<int:player_id>/<token>/", welcome, name="welcome"),
    path("admin/", admin.site.urls),
]

handler400 = error_pages.bad_request
handler403 = error_pages.forbidden
handler404 = error_pages.not_found
handler500 = error_pages.server_error
