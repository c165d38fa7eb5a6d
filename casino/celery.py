"""The Celery app: `celery --app casino.celery worker`, and one `beat`."""

import os
from typing import Any

from celery import Celery, signals
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "casino.settings")

SWEEP_SECONDS = 0.25

app = Celery("casino")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.conf.beat_schedule = {
    # Sweeps that pile up while no worker runs are worth nothing.
    "sweep": {"task": "tables.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 2}},
}


@signals.task_postrun.connect
def release_connection(**kwargs: Any) -> None:
    """Treat a task like a request: give its connection back to the pool, or drop it if it broke."""
    close_old_connections()
