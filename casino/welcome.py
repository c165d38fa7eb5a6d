"""The page behind a new player's link."""

from django.contrib import admin
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from casino import password_links
from casino.models import User
from ledger.refusals import NotApplicable


@never_cache
@sensitive_post_parameters()
def welcome(request: HttpRequest, player_id: int, token: str) -> HttpResponse:
    def page(status: int = 200, **context: object) -> HttpResponse:
        context = {**admin.site.each_context(request), "title": "Choose a password", **context}
        return render(request, "room/welcome.html", context, status=status)

    player = User.objects.filter(pk=player_id).first()
    if player is None or not password_links.is_live(player, token):
        return page(410)
    form = SetPasswordForm(player, request.POST or None)
    if not form.is_valid():
        return page(player=player, form=form)
    password_hash = make_password(form.cleaned_data["new_password1"])
    try:
        password_links.use_link(player_id=player.pk, token=token, password_hash=password_hash)
    except NotApplicable:
        return page(410)
    return page(player=player)
