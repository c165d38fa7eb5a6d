from django.urls import path
from rest_framework.routers import SimpleRouter

from tables.api.history import MatchViewSet, RoundViewSet
from tables.api.me import MeView, MyStaysView
from tables.api.proofs import MatchProofView, StayProofView
from tables.api.tables import TableViewSet

router = SimpleRouter()
router.register("tables", TableViewSet)
router.register("rounds", RoundViewSet)
router.register("matches", MatchViewSet)

urlpatterns = [
    path("me/", MeView.as_view()),
    path("me/stays/", MyStaysView.as_view()),
    path("stays/<int:id>/proof/", StayProofView.as_view()),
    path("matches/<int:id>/proof/", MatchProofView.as_view()),
    *router.urls,
]
