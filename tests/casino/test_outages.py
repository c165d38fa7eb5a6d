"""Answers and retries during an outage. `make faults` has real ones."""

import pytest
from django.db import OperationalError
from kombu.exceptions import OperationalError as BrokerError

from casino.celery import app
from tests.support.api import refusal


def test_request_does_not_wait_for_a_database_known_to_be_down(api, monkeypatch, django_assert_num_queries):
    ada = api("ada")
    monkeypatch.setattr("casino.postgresql.is_down", lambda: True)
    with django_assert_num_queries(0):
        assert refusal(ada.get("me/")) == (503, "unavailable")
        assert ada.get("/admin/").status_code == 503


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (KeyError, 500)])
def test_admin_tells_an_outage_from_a_bug(client, monkeypatch, error, status):
    def fail(request):
        raise error

    monkeypatch.setattr("django.contrib.auth.get_user", fail)
    client.raise_request_exception = False
    assert client.get("/admin/").status_code == status


def test_pause_between_tries_at_a_lost_broker_does_not_grow(monkeypatch):
    def refuse():
        raise ConnectionRefusedError

    pauses = []
    monkeypatch.setattr("kombu.utils.functional.sleep", lambda seconds: None)
    with app.connection_for_read() as broker:
        monkeypatch.setattr(broker, "_connection_factory", refuse)
        monkeypatch.setattr(broker, "recoverable_connection_errors", (ConnectionRefusedError,))
        with pytest.raises(BrokerError):
            broker.ensure_connection(lambda error, pause: pauses.append(pause), 5)
    assert pauses == [1] * 5
