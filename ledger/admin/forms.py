"""Forms that move chips, and the reason that staff give for what they do."""

import uuid
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminTextInputWidget

from ledger.idempotency import once
from ledger.models import Transaction
from ledger.refusals import IdempotencyKeyReused, Refusal


class ReasonField(forms.CharField):
    widget = UnfoldAdminTextInputWidget

    def __init__(self, *, required: bool = True) -> None:
        super().__init__(max_length=500, required=required, help_text="Kept in the staff log.")


class PlayerField(forms.CharField):
    """A username, which is cleaned into its user."""

    def clean(self, value: Any) -> Any:
        try:
            return get_user_model().objects.get_by_natural_key(super().clean(value))
        except ObjectDoesNotExist:
            raise forms.ValidationError("There is no such player.") from None


class PostingForm(forms.Form):
    """Each copy shown carries a key, so that however often it is sent it posts once."""

    key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)

    def post(self, request: HttpRequest, service: Callable[..., Transaction], **fixed: Any) -> int | None:
        """Call the service with the form's fields. Gives the transaction's id, or None and an error."""
        if not self.is_valid():
            if "key" in self.errors:
                self._renew_key("This form was incomplete, and no chips have moved. Send it again.")
            return None
        given = {name: value for name, value in self.cleaned_data.items() if name != "key"}
        posted: list[Transaction] = []

        def work() -> int:
            posted.append(service(**fixed, **given))
            return posted[0].pk

        try:
            number = once(
                caller=request.user,  # type: ignore[arg-type]
                key=f"form:{self.cleaned_data['key']}",
                request=[request.path, self.prefix, {name: str(value) for name, value in given.items()}],
                work=work,
            )
        except IdempotencyKeyReused:
            self._renew_key(
                "This form has already paid with other details, and no more chips have moved. "
                "To make a further payment, send it again."
            )
            return None
        except Refusal as refusal:
            self.add_error(refusal.attr, refusal.detail)
            return None
        if not posted:
            messages.warning(request, "That form had already been sent. The chips have moved only once.")
        return number

    def _renew_key(self, problem: str) -> None:
        self.data = {**dict(self.data.items()), self.add_prefix("key"): str(uuid.uuid4())}
        self.add_error(None, problem)
