"""The form that sets a table up."""

import json
from typing import Any

from django import forms

from ledger.admin.forms import ReasonField
from tables.games.registry import GAMES
from tables.models import Table
from tables.models.table import OPTIONAL_SETTINGS, optional_settings
from tables.services import setup


def _settings_by_game() -> dict[str, dict[str, list[str]]]:
    return {
        game: {format: optional_settings(engine, format) for format in engine.formats}
        for game, engine in GAMES.items()
    }


class TableForm(forms.ModelForm[Table]):
    reason = ReasonField(required=False)

    class Meta:
        help_texts = {
            "seats": " ".join(f"{engine.name} seats 2 to {engine.max_seats}." for engine in GAMES.values()),
            "ante": "What everyone dealt in pays, and the least raise.",
            "limit": "Pot limit: a raise is at most the pot after calling. "
            "Fixed limit: one ante in the first betting and two in the second, four times a phase at most.",
            "max_buy_in": "Also the most that a stack can be topped up to.",
            "buy_in": "The same for every entrant.",
            "turn_seconds": "The time to move, after which the house moves for the player.",
        }

    class Media:
        js = ("tables/table_form.js",)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "game" in self.fields:
            self.fields["game"].widget.attrs["data-settings"] = json.dumps(_settings_by_game())
        if isinstance(limit := self.fields.get("limit"), forms.ChoiceField):
            # Without the blank choice, which would only be another way to say no limit.
            limit.choices = Table._meta.get_field("limit").choices or []
        for name, default in OPTIONAL_SETTINGS.items():
            if name in self.fields and isinstance(default, int):
                self.fields[name].widget.attrs["placeholder"] = default

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if self.instance.pk and not self.errors:
            # The admin's transaction keeps this lock until the change is saved.
            stored = Table.objects.select_for_update(no_key=True).get(pk=self.instance.pk)
            try:
                setup.check_changes(stored, self.instance)
            except forms.ValidationError as error:
                self.add_error(None, error)
        # The model takes a value that could not be read for a missing one, and would complain of that too.
        for errors in self.errors.values():
            del errors[1:]
