import redis

from casino.api.throttling import RequestRate
from tests.support.api import refusal


def test_each_user_has_so_many_requests_a_period(room, api, settings):
    settings.CASINO_RATE_USER = (3, 60)
    phone, laptop = api("ada"), api("ada")
    assert [client.get("me/").status_code for client in (phone, laptop, phone)] == [200] * 3
    room.jump(20)
    response = laptop.get("tables/")
    assert (refusal(response), response["Retry-After"]) == ((429, "throttled"), "40")
    assert api("bo").get("me/").status_code == 200
    room.jump(40)
    assert phone.get("me/").status_code == 200


def test_forged_forwarding_header_buys_no_more_requests(api, settings):
    settings.CASINO_RATE_ANON = (2, 60)
    forged = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(3)]
    assert [api().post("auth/login/", headers=headers).status_code for headers in forged] == [400, 400, 429]
    assert api().post("auth/login/", REMOTE_ADDR="192.0.2.1").status_code == 400
    assert api("ada").get("me/").status_code == 200


def test_requests_that_are_turned_away_count_once_each(api, settings):
    settings.CASINO_RATE_ANON, settings.CASINO_RATE_USER = (3, 60), (1, 60)
    assert api().get("me/").status_code == 401
    assert api().get("me/", headers={"Authorization": "Bearer guess"}).status_code == 401
    assert api().post("auth/login/", {"username": "ada", "password": "guess"}).status_code == 401
    assert refusal(api().get("me/")) == (429, "throttled")
    assert [api("ada").get("reports/rake/").status_code for _ in range(2)] == [403, 429]


def test_reference_and_schema_are_limited_in_the_same_shape(api, settings):
    settings.CASINO_RATE_ANON = (1, 60)
    assert api().get("docs/").status_code == 200
    assert refusal(api().get("docs/")) == refusal(api().get("schema/")) == (429, "throttled")
    assert api().get("/healthz").status_code == 200


def test_play_goes_on_without_redis_and_does_not_keep_asking_it(api, settings, monkeypatch):
    asked = []

    def fail(key):
        asked.append(key)
        raise redis.ConnectionError

    settings.CASINO_RATE_USER = (1, 60)
    monkeypatch.setattr("django.core.cache.cache.incr", fail)
    monkeypatch.setattr(RequestRate, "rests_until", 0.0)
    monkeypatch.setattr("casino.api.throttling.REST_SECONDS", 3600)
    assert [api("ada").get("me/").status_code for _ in range(3)] == [200] * 3
    assert len(asked) == 1
