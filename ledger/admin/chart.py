"""The bars of the chart of rake over time."""

from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

MOST_BARS = 92
MOST_LABELS = 6


class Bar(NamedTuple):
    first: date
    last: date
    rake: int
    #: These four are in percent of the chart.
    left: float
    top: float
    width: float
    height: float
    labelled: bool


def bars(rake_by_day: dict[date, int], first: date, last: date) -> list[Bar]:
    """A bar for each day or, over a long range, for each run of days.

    >>> first, last = date(2026, 1, 1), date(2026, 1, 3)
    >>> [bar.height for bar in bars({first: 5, last: 20}, first, last)]
    [25.0, 0.0, 100.0]
    """
    span = (last - first).days + 1
    step = ceil(span / MOST_BARS)
    sums = [0] * ceil(span / step)
    for day, rake in rake_by_day.items():
        sums[(day - first).days // step] += rake
    tallest = max(*sums, 1)
    return [
        Bar(
            first=first + timedelta(days=n * step),
            last=first + timedelta(days=min((n + 1) * step, span) - 1),
            rake=rake,
            left=round(100 * n / len(sums), 2),
            top=round(100 - 100 * rake / tallest, 2),
            width=round(100 / len(sums), 2),
            height=round(100 * rake / tallest, 2),
            labelled=n % ceil(len(sums) / MOST_LABELS) == 0,
        )
        for n, rake in enumerate(sums)
    ]
