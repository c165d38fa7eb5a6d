import re
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold import widgets

from ledger import schedules
from ledger.admin.base import ReadOnlyInline, RoomAdmin
from ledger.admin.forms import ReasonField
from ledger.models import Schedule, ScheduleVersion, validate_caps
from ledger.schedules import caps_text


class CapsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return caps_text(value) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, int]:
        caps: dict[str, int] = {}
        for entry in filter(str.strip, super().clean(value).split(",")):
            found = re.fullmatch(r"\s*([0-9]+)\s*=\s*([0-9]{1,18})\s*", entry)
            if not found or found[1] in caps:
                raise forms.ValidationError(
                    "Write one cap for each number of players, such as 2 = 15, 4 = 30."
                )
            caps[found[1]] = int(found[2])
        validate_caps(caps)
        return caps


def _setting(name: str, widget: Any) -> Any:
    field: Any = ScheduleVersion._meta.get_field(name)
    return field.formfield(widget=widget, validators=field.validators)


class TermsForm(forms.Form):
    rate_bp = _setting("rate_bp", widgets.UnfoldAdminIntegerFieldWidget)
    rounding = _setting("rounding", widgets.UnfoldAdminSelectWidget)
    caps = CapsField(
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Most rake per round by players dealt in, such as 2 = 15, 4 = 30. Empty for no cap.",
    )
    min_pot = _setting("min_pot", widgets.UnfoldAdminIntegerFieldWidget)
    no_bet_no_drop = _setting("no_bet_no_drop", widgets.UnfoldBooleanSwitchWidget)
    no_rake_on_chop = _setting("no_rake_on_chop", widgets.UnfoldBooleanSwitchWidget)


class ScheduleForm(TermsForm, forms.ModelForm[Schedule]):
    """A schedule's name, with the settings of its next version."""

    reason = ReasonField(required=False)

    class Meta:
        model = Schedule
        fields = ("name",)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            version = self.instance.in_force()
            self.initial = {name: getattr(version, name) for name in schedules.SETTINGS}


class VersionInline(ReadOnlyInline):
    model = ScheduleVersion
    verbose_name_plural = "versions"
    readonly_fields = ("capped_at",)
    fields = (
        "number",
        "at",
        "author",
        *("capped_at" if name == "caps" else name for name in schedules.SETTINGS),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[ScheduleVersion]:
        return ScheduleVersion.objects.select_related("author", "schedule").order_by("-number")

    @admin.display(description="caps")
    def capped_at(self, version: ScheduleVersion) -> str:
        return caps_text(version.caps) or "none"


@admin.register(Schedule)
class ScheduleAdmin(RoomAdmin):
    form = ScheduleForm
    change_form_template = "ledger/schedule_form.html"
    list_display = ("name", "in_force")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Schedule]:
        return Schedule.objects.prefetch_related("versions")

    def get_fields(self, request: HttpRequest, obj: Schedule | None = None) -> tuple[str, ...]:
        may_edit = obj is None or self.has_change_permission(request, obj)
        return ("name", *schedules.SETTINGS, "reason") if may_edit else ("name",)

    def get_readonly_fields(self, request: HttpRequest, obj: Schedule | None = None) -> tuple[str, ...]:
        return ("name",) if obj else ()

    def get_inlines(self, request: HttpRequest, obj: Schedule | None = None) -> tuple[type, ...]:
        return (VersionInline,) if obj else ()

    @admin.display(description="in force")
    def in_force(self, schedule: Schedule) -> str:
        version = max(schedule.versions.all(), key=lambda version: version.number)
        caps = f"capped at {caps_text(version.caps)}" if version.caps else "with no cap"
        return f"Version {version.number}: {version.rate_bp / 100:g}%, {caps}"

    def save_model(self, request: Any, obj: Schedule, form: ScheduleForm, change: bool) -> None:
        settings = {name: form.cleaned_data[name] for name in (*schedules.SETTINGS, "reason")}
        obj.pk = schedules.set_schedule(name=obj.name, author=request.user, **settings).schedule_id
