"""How late the clock is. Nobody plays, so every deadline is a timeout or a deal."""

import time
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from tables.models import Table
from tests.benchmarks import room
from tests.benchmarks.rig import inside, query, servers, within
from tests.support.cluster import start

PERIOD_SECONDS = 5
#: A deal, and then two lays and four checks.
STEPS = 7

# A table's next deadline is one period after it last acted. One that is still waiting counts as acting now.
LATENESS = """
    SELECT late FROM (
        SELECT at, extract(epoch FROM lead(at, 1, now()) OVER (PARTITION BY table_id ORDER BY at) - at)
            - %(period)s AS late
        FROM (SELECT DISTINCT table_id, at FROM tables_event) AS acts
    ) AS gaps WHERE at >= %(since)s AND late >= 0
"""


def prepare(tables):
    """Heads-up tables, at every stage of a round."""
    room.migrate()
    tokens = room.seat_players(tables, 2, turn_seconds=PERIOD_SECONDS, break_seconds=PERIOD_SECONDS)
    for table_id in Table.objects.values_list("pk", flat=True):
        for _ in range(table_id % STEPS):
            room.step(table_id)
    Table.objects.update(deadline=None)
    room.analyse()
    return tokens


def spread_deadlines():
    tables, first = list(Table.objects.all()), timezone.now() + timedelta(seconds=2)
    for position, table in enumerate(tables):
        due = first + timedelta(seconds=PERIOD_SECONDS * position / len(tables))
        timer = "turn_deadline" if table.turn_seat else "deal_at"
        Table.objects.filter(pk=table.pk).update(**{timer: due})
    Table.objects.exclude(turn_seat=None).update(deadline=F("turn_deadline"))
    Table.objects.filter(turn_seat=None).update(deadline=F("deal_at"))
    return first


@contextmanager
def ticking(tables):
    """A cluster with two workers and beat. Gives it, the players' tokens, and a way to let it run."""
    with servers() as cluster, inside(cluster) as pool:
        tokens = pool.submit(prepare, tables).result()
        start(cluster.add_worker("worker-1"), cluster.add_worker("worker-2"), cluster.add_beat())

        def run(seconds):
            """Gives when the first deadline fell."""
            since = pool.submit(spread_deadlines).result()
            while timezone.now() < since + timedelta(seconds=seconds):
                time.sleep(1)
                # Otherwise the players would be marked away, and the tables would stop.
                query(cluster, "UPDATE tables_stay SET timeouts = 0 WHERE timeouts > 0")
            return since

        yield cluster, tokens, run


def measure(size):
    with ticking(size.clock_tables) as (cluster, _, run):
        since = run(size.watch_seconds + 2 * PERIOD_SECONDS)
        found = query(cluster, LATENESS, {"period": PERIOD_SECONDS, "since": since})
    assert len(found) >= 0.9 * size.clock_tables * size.watch_seconds / PERIOD_SECONDS, "Tables stopped."
    work = f"{size.clock_tables} tables with a deadline every {PERIOD_SECONDS} s"
    yield within(work, [float(late) for (late,) in found], 0.5)
