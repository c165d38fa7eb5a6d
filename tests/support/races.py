"""Running things at once, in threads with real commits."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

PATIENCE_SECONDS = 60


def race(attempt, contested, *runners):
    """Run them together, and give their results. Which has the head start changes with each attempt.

    On PostgreSQL the contested rows are held until every runner is waiting for a lock, so that they do meet.
    SQLite has one lock, for which they leave a barrier together.
    """
    queues = connection.vendor == "postgresql"
    barrier = threading.Barrier(1 if queues else len(runners))

    def run(runner):
        try:
            barrier.wait(PATIENCE_SECONDS)
            return runner()
        finally:
            connection.close()

    futures = {}
    with ThreadPoolExecutor(len(runners)) as pool, transaction.atomic():
        list(contested.select_for_update(no_key=True))
        for lane in sorted(range(len(runners)), reverse=attempt % 2 == 1):
            futures[lane] = pool.submit(run, runners[lane])
            if queues:
                wait_until_blocked(len(futures))
    return [futures[lane].result() for lane in range(len(runners))]


def overtaken(first, second):
    """Give the result of `second`, which begins unable to see `first` and waits for it to commit."""

    def run():
        try:
            return second()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        first()
        future = pool.submit(run)
        wait_until_blocked(1)
    return future.result()


def wait_until_blocked(runners):
    for _ in range(PATIENCE_SECONDS * 100):
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted")
            if cursor.fetchone()[0] >= runners:
                return
        time.sleep(0.01)
    pytest.fail("A runner never waited for the contested rows.")
