"""Which gaming day a moment belongs to."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

from ledger import sql
from ledger.refusals import require_in_order

ONE_DAY = timedelta(days=1)
LAST_CUT_OFF = "SELECT day FROM ledger_cutoff ORDER BY day DESC LIMIT 1"


def day_starts(day: date) -> datetime:
    """When the day begins. If the clocks repeat the cut-off, it is the first time round."""
    return datetime.combine(day, settings.CASINO_DAY_STARTS, ZoneInfo(settings.TIME_ZONE)).astimezone(UTC)


def gaming_day(moment: datetime) -> date:
    """The day by the clock and the settings alone."""
    day = moment.astimezone(ZoneInfo(settings.TIME_ZONE)).date()
    # A cut-off that the clocks skip can slip past midnight, and then this takes two steps.
    while moment < day_starts(day):
        day -= ONE_DAY
    return day


def last_cut_off() -> date | None:
    """The latest day that takes no more postings."""
    ended: date | None = next((day for (day,) in sql.run(LAST_CUT_OFF)), None)
    return ended


def open_day(moment: datetime, ended: date | None) -> date:
    """The day that a posting falls in, given the last cut-off. No slow clock or new zone can reopen a day."""
    day = gaming_day(moment)
    return ended + ONE_DAY if ended and day <= ended else day


def today() -> date:
    return open_day(timezone.now(), last_cut_off())


def day_range(first: date | None, last: date | None) -> tuple[date, date]:
    """The ends of a range of days, each of which is today unless given."""
    now = today()
    first, last = first or now, last or now
    require_in_order(first, last)
    return first, last
