import json

import pytest
from knox.models import AuthToken

from casino.models import User
from tests.support.api import refusal
from tests.support.room import PASSWORD

HOUR = 3600


def log_in(client, username="ada", password=PASSWORD, **extra):
    return client.post("auth/login/", {"username": username, "password": password}, **extra)


def log_in_to_admin(client, username, password=PASSWORD):
    form = {"username": username, "password": password}
    return client.post("/admin/login/", form, headers={"Accept": "text/html"})


def me(api, token):
    return api().get("me/", headers={"Authorization": f"Bearer {token}"})


def register(api, username, password=PASSWORD):
    return api().post("auth/register/", {"username": username, "password": password})


@pytest.fixture
def registration(settings):
    settings.CASINO_REGISTRATION, settings.CASINO_WELCOME_CHIPS = True, 250


def test_token_lasts_twelve_hours_however_much_it_is_used(room, api):
    room.player("ada")
    answer = log_in(api()).json()
    assert answer["expiry"] == "2026-01-06T08:00:00Z"
    room.jump(12 * HOUR - 1)
    assert me(api, answer["token"]).json()["username"] == "ada"
    room.jump(2)
    assert refusal(me(api, answer["token"])) == (401, "authentication_failed")


def test_what_is_stored_of_a_token_does_not_sign_in(room, api):
    room.player("ada")
    token = log_in(api()).json()["token"]
    [stored] = AuthToken.objects.values()
    assert token not in str(stored)
    assert me(api, stored["digest"]).status_code == me(api, stored["token_key"]).status_code == 401


def test_signing_in_with_an_expired_token_works_and_clears_it_away(room, api):
    ada = api("ada")
    room.jump(13 * HOUR)
    assert log_in(ada).status_code == 200
    assert AuthToken.objects.count() == 1


def test_logout_ends_that_token_alone(api):
    phone, laptop = api("ada"), api("ada")
    assert phone.post("auth/logout/").status_code == 204
    assert (phone.get("me/").status_code, laptop.get("me/").status_code) == (401, 200)


def test_deactivated_user_is_shut_out(api):
    ada = api("ada")
    User.objects.update(is_active=False)
    assert refusal(ada.get("me/")) == refusal(log_in(api())) == (401, "authentication_failed")


@pytest.mark.parametrize("header", ["Bearer", "Bearer a b", "Bearer \xff\xfe", "Bearer \0", "Basic YTpi", ""])
def test_malformed_authorization_is_a_401(api, header):
    response = api().get("me/", headers={"Authorization": header})
    assert (refusal(response)[0], response["WWW-Authenticate"]) == (401, "Bearer")


def test_admin_session_is_no_token(room, api):
    client = api()
    client.force_login(room.staff("manager"))
    assert refusal(client.get("reports/rake/")) == (401, "not_authenticated")


def test_wrong_password_and_unknown_name_look_alike(room, api):
    room.player("ada")
    wrong, unknown = log_in(api(), password="wrong"), log_in(api(), "nobody")
    assert refusal(wrong) == (401, "authentication_failed")
    assert wrong.json() == unknown.json()


def test_five_failures_lock_a_name_out_for_fifteen_minutes(room, api):
    room.player("ada"), room.player("bo")
    spellings = ["ada", "Ada", "ADA", "adA", "aDa"]
    assert [log_in(api(), name, "wrong").status_code for name in spellings] == [401, 401, 401, 401, 429]
    locked = log_in(api())
    assert (refusal(locked), locked["Retry-After"]) == ((429, "locked_out"), "900")
    assert log_in(api(), headers={"X-Forwarded-For": "192.0.2.9"}).status_code == 429
    assert log_in(api(), "bo").status_code == 200
    assert log_in(api(), REMOTE_ADDR="192.0.2.9").status_code == 200
    room.jump(899)
    assert log_in(api()).status_code == 429
    room.jump(2)
    assert log_in(api()).status_code == 200


def test_signing_in_forgives_earlier_failures(room, api):
    room.player("ada")
    tries = (["wrong"] * 4 + [PASSWORD]) * 2
    assert [log_in(api(), password=word).status_code for word in tries] == ([401] * 4 + [200]) * 2


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("ß" * 150, {}),
        ("ada", {"QUERY_STRING": "x=%00"}),
    ],
    ids=["name that grows when folded", "null in query"],
)
def test_failure_that_is_awkward_to_record_still_counts(room, api, name, extra):
    room.player(name)
    assert [log_in(api(), name, "wrong", **extra).status_code for _ in range(5)] == [401] * 4 + [429]


def test_admin_and_api_share_one_lock_out(room, api, client):
    room.staff("dealer", "dee")
    assert [log_in_to_admin(client, "dee", "wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    assert log_in_to_admin(client, "dee").status_code == 429
    assert refusal(log_in(api(), "dee")) == (429, "locked_out")
    room.jump(901)
    assert log_in_to_admin(client, "dee").status_code == 302


def test_registration_is_off_by_default(api):
    assert refusal(register(api, "ada")) == (403, "registration_closed")
    assert not User.objects.exists()


def test_registering_makes_a_player_with_welcome_chips(room, api, registration):
    wishes = {"username": "Ada", "password": PASSWORD, "is_staff": True, "roles": ["manager"], "chips": 9}
    response = api().post("auth/register/", wishes)
    assert response.status_code == 201
    assert me(api, response.json()["token"]).json()["balance"] == 250
    assert not room.player("Ada").is_staff
    assert not room.player("Ada").groups.exists()
    assert me(api, log_in(api(), "aDA").json()["token"]).json()["username"] == "Ada"
    assert room.problems() == []


@pytest.mark.parametrize("name", ["zoë", "ZOË", "zoe\N{COMBINING DIAERESIS}", "\uff5aoë"])
def test_name_that_differs_only_by_case_or_form_is_taken(room, api, registration, name):
    room.player("zoë")
    assert refusal(register(api, name)) == (400, "unique", "username")


@pytest.mark.parametrize("name", ["", "a b", "<b>", "ada\n", "a\0", "\ud800", "a" * 151, "ﷺ" * 150, 7, None])
def test_impossible_name_is_refused(api, registration, name):
    body = json.dumps({"username": name, "password": PASSWORD})
    status, _, attr = refusal(api().post("auth/register/", body, content_type="application/json"))
    assert (status, attr) == (400, "username")


@pytest.mark.parametrize(
    ("password", "code"), [("x7!", "password_too_short"), ("password1", "password_too_common")]
)
def test_weak_password_is_refused(api, registration, password, code):
    assert refusal(register(api, "ada", password)) == (400, code, "password")
