"""Which gaming day a moment belongs to."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone


def day_starts(day: date) -> datetime:
    """When the day begins. If the clocks repeat the cut-off, it is the first time round."""
    return datetime.combine(day, settings.CASINO_DAY_STARTS, ZoneInfo(settings.TIME_ZONE)).astimezone(UTC)


def gaming_day(moment: datetime) -> date:
    day = moment.astimezone(ZoneInfo(settings.TIME_ZONE)).date()
    return day if moment >= day_starts(day) else day - timedelta(days=1)


def today() -> date:
    return gaming_day(timezone.now())
