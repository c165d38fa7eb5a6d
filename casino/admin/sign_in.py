"""The admin's sign-in form, and the page where staff set up one-time passwords."""

from base64 import b32encode
from textwrap import wrap
from typing import Any

import django_otp
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django_otp.plugins.otp_totp.models import TOTPDevice
from unfold.forms import AuthenticationForm
from unfold.widgets import UnfoldAdminTextInputWidget

from casino import otp, staff_sign_in
from casino.admin.qr import qr_image
from ledger.admin.pages import render_page
from ledger.refusals import NotApplicable

#: A secret that is being set up is shown only to the session that it was made for.
PENDING_DEVICE = "otp_pending_device"


def _code_field(**options: Any) -> forms.CharField:
    widget = UnfoldAdminTextInputWidget({"autocomplete": "one-time-code", "inputmode": "numeric"})
    return forms.CharField(label="One-time code", max_length=16, widget=widget, **options)


class SignInForm(AuthenticationForm):
    otp = _code_field(
        required=False, help_text="Leave this empty if you have not set up an authenticator app."
    )

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        try:
            # django-otp notes this device in the session as the user is signed in.
            user.otp_device = staff_sign_in.admit(
                self.request, user, self.cleaned_data.get("otp", ""), way="admin"
            )
        except staff_sign_in.NotAdmitted as refusal:
            raise forms.ValidationError(refusal.detail, refusal.code) from None
        self.request.session.pop(django_otp.DEVICE_ID_SESSION_KEY, None)


class EnrolmentForm(forms.Form):
    otp = _code_field()


@admin.site.admin_view
def enrol_otp(request: Any) -> HttpResponse:
    title = "One-time passwords"
    pending = TOTPDevice.objects.filter(user=request.user, confirmed=False)
    try:
        device = pending.filter(pk=request.session.get(PENDING_DEVICE)).first()
        device = device or otp.begin_enrolment(request.user)
    except NotApplicable:
        return render_page(request, "room/enrol_otp.html", title)
    request.session[PENDING_DEVICE] = device.pk

    form = EnrolmentForm(request.POST or None)
    if form.is_valid():
        if otp.enrol(request.user, device, form.cleaned_data["otp"]):
            django_otp.login(request, device)
            messages.success(request, "From now on, signing in takes a code from your app.")
            return redirect("admin:index")
        form.add_error("otp", "That code was not accepted. Check the phone's clock, and try the next one.")
    return render_page(
        request,
        "room/enrol_otp.html",
        title,
        form=form,
        qr=qr_image(device.config_url),
        secret=" ".join(wrap(b32encode(device.bin_key).decode(), 4)),
        is_required=settings.CASINO_REQUIRE_OTP,
    )
