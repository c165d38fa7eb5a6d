"""What the pages of reports have in common: their dates, their links and their downloads."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from ledger.api.pagination import MAX_ID
from ledger.exports import CONTENT_TYPES, Export
from ledger.gaming_day import ONE_DAY, today
from ledger.refusals import Refusal

PAGE_ROWS = 100


class Link(NamedTuple):
    title: str
    url: str
    current: bool = False


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")


class QueryForm(forms.Form):
    """A page's query string."""

    format = forms.ChoiceField(choices=[(name, name) for name in CONTENT_TYPES], required=False)
    #: The id after which a long list goes on.
    after = forms.IntegerField(min_value=0, max_value=MAX_ID, required=False)

    def __init__(self, request: HttpRequest, **defaults: Any) -> None:
        sent = request.POST if request.method == "POST" else request.GET
        given = {name: value for name, value in sent.items() if value}
        super().__init__(defaults | given)

    def visible_fields(self) -> list[forms.BoundField]:
        return [field for field in super().visible_fields() if field.name not in QueryForm.base_fields]

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.add_error(refusal.attr if refusal.attr in self.fields else None, refusal.detail)

    def link(self, page: str = "", **changes: Any) -> str:
        """To this page or another, with the same query but for the changes."""
        kept = {name: self.data.get(name) for name in self.fields if name not in QueryForm.base_fields}
        query = urlencode({name: value for name, value in (kept | changes).items() if value})
        return f"{reverse(f'admin:{page}') if page else ''}?{query}"

    def downloads(self, page: str = "") -> list[Link]:
        return [Link(name.upper(), self.link(page, format=name)) for name in CONTENT_TYPES]

    def download(self, export: Export) -> Any:
        """The file asked for, if any. A CSV from here is bound for Excel, so it has a byte-order mark."""
        return self.cleaned_data["format"] and export.response(self.cleaned_data["format"], bom=True)

    def page_of(self, rows: QuerySet[Any]) -> dict[str, Any]:
        page = list(rows.filter(pk__gt=self.cleaned_data["after"] or 0).order_by("pk")[: PAGE_ROWS + 1])
        more = len(page) > PAGE_ROWS and self.link(after=page[PAGE_ROWS - 1].pk)
        return {"rows": page[:PAGE_ROWS], "more": more}


class RangeForm(QueryForm):
    """A range of gaming days, which is this month unless given."""

    def __init__(self, request: HttpRequest, **defaults: Any) -> None:
        self.ranges = presets(today())
        first, last = self.ranges["This month"]
        super().__init__(request, **{"from": first, "to": last} | defaults)
        self.fields = {"from": DayField(label="From"), "to": DayField(label="To"), **self.fields}

    @property
    def days(self) -> dict[str, Any]:
        return {"first": self.cleaned_data["from"], "last": self.cleaned_data["to"]}

    def presets(self) -> list[Link]:
        chosen = (str(self.data["from"]), str(self.data["to"]))
        return [
            Link(title, self.link(**{"from": str(first), "to": str(last)}), chosen == (str(first), str(last)))
            for title, (first, last) in self.ranges.items()
        ]


def presets(day: date) -> dict[str, tuple[date, date]]:
    """
    >>> [str(day) for day in presets(date(2028, 3, 1))["Last month"]]
    ['2028-02-01', '2028-02-29']
    """
    month_end = day.replace(day=1) - ONE_DAY
    return {
        "Today": (day, day),
        "Yesterday": (day - ONE_DAY, day - ONE_DAY),
        "Last 7 days": (day - timedelta(days=6), day),
        "This month": (day.replace(day=1), day),
        "Last month": (month_end.replace(day=1), month_end),
        "This year": (day.replace(month=1, day=1), day),
    }
