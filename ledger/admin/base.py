"""What every admin page in the room has in common."""

from typing import Any

from django.contrib.admin import SimpleListFilter
from django.contrib.admin.options import IncorrectLookupParameters
from django.db import DataError
from django.http import HttpRequest
from unfold import admin as unfold


class RoomAdmin(unfold.ModelAdmin):
    """Nothing is ever deleted, and a list is filtered only in the ways that it offers."""

    list_per_page = 50
    show_full_result_count = False
    #: Filters that links from other pages use.
    linked_lookups: tuple[str, ...] = ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        try:
            return super().get_changelist_instance(request)
        except (OverflowError, ValueError, DataError) as error:
            # Django checks a filter's type, but not that the calendar and the database can hold its value.
            raise IncorrectLookupParameters from error

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # Django allows any column, and `?server_seed__startswith=a` would spell out a secret.
        offered = set(self.linked_lookups)
        for item in self.list_filter:
            if isinstance(item, type) and issubclass(item, SimpleListFilter):
                offered.add(str(item.parameter_name))
            else:
                name = item if isinstance(item, str) else item[0]
                offered |= {name + end for end in ("", "__exact", "__id__exact", "__isnull", "__gte", "__lt")}
        return lookup in offered


class ReadOnly:
    """For money and history, which not even a superuser edits."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, RoomAdmin):
    ordering = ("-id",)


class ReadOnlyInline(ReadOnly, unfold.TabularInline):
    hide_title = True
