"""Asking the database for the rows that break a rule."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

#: How many faults of one kind are worth reading.
MOST_PROBLEMS = 20


def first_few(rows: QuerySet[Any], field: str = "pk") -> list[Any]:
    return list(rows.order_by("pk").values_list(field, flat=True)[:MOST_PROBLEMS])


def dangling(rows: QuerySet[Any], field: str) -> QuerySet[Any]:
    """The rows whose foreign key leads nowhere. NOT IN would take PostgreSQL quadratic time."""
    targets = rows.model._meta.get_field(field).related_model._default_manager
    return rows.filter(~Exists(targets.filter(pk=OuterRef(field))))
