import pytest

from tables.services import floor
from tests.support.api import refusal

NOT_WHOLE = ["100", 100.0, 100.5, True, None, [100], -100, 10**30]


def test_join_top_up_sit_out_sit_in_and_leave(room, api):
    table, ada = room.straight_face(slug="velvet"), api("ada")
    view = ada.post(f"{table.url}join/", {"buy_in": 300, "seat": 4}).json()
    assert view["you"] == {"seat": 4, "hand": [], "legal": []}
    assert (view["round"], view["turn"]) == (None, None)
    assert ada.post(f"{table.url}top-up/", {"amount": 50}).json()["seats"][0]["stack"] == 350
    me = ada.get("me/").json()
    assert (me["balance"], me["seats"]) == (9650, [{"table": "velvet", "seat": 4, "stack": 350}])
    assert ada.post(f"{table.url}sit-out/").json()["seats"][0]["away"] is True
    assert ada.post(f"{table.url}sit-in/").json()["seats"][0]["away"] is False
    view = ada.post(f"{table.url}leave/").json()
    assert (view["you"], view["seats"]) == (None, [])
    [statement] = ada.pages("me/statement/")
    assert [(row["table"], row["amount"], row["balance"]) for row in statement] == [
        ("velvet", 350, 10_000),
        ("velvet", -50, 9650),
        ("velvet", -300, 9700),
        ("", 10_000, 10_000),
    ]


def test_joining_a_match_needs_no_body(room, api):
    table = room.backhand(buy_in=100)
    assert api("ada").post(f"{table.url}join/").json()["seats"][0]["stack"] == 100


def test_why_a_join_is_refused(room, api):
    table, dealer = room.straight_face(seats=2, min_buy_in=100), room.staff("dealer")

    def join(user, **body):
        return refusal(api(user).post(f"{table.url}join/", {"buy_in": 100} | body))

    table.join("ada", buy_in=100)
    assert join("ada") == (409, "already_seated")
    assert join("bo", seat=1) == (409, "seat_taken")
    assert join("bo", seat=3) == (400, "max_value", "seat")
    assert join("bo", buy_in=99) == (400, "min_value", "buy_in")
    assert join("bo", buy_in=2001) == (400, "max_value", "buy_in")
    assert refusal(api("bo").post(f"{table.url}join/")) == (400, "required", "buy_in")
    assert join(room.player("poor", chips=99)) == (409, "insufficient_chips")
    assert join(dealer) == (403, "staff_cannot_play")
    table.join("bo", buy_in=100)
    assert join("cy") == (409, "table_full")
    table.leave("bo")
    assert join("bo") == (409, "left_too_recently")
    floor.pause(table_id=table.id, dealer=dealer)
    assert join("cy") == (409, "table_paused")
    table.close()
    assert join("cy") == (409, "table_closed")


def test_match_takes_no_late_entry_and_no_top_up(room, api):
    table = room.freezeout(["ada", "bo"])
    assert refusal(api("cy").post(f"{table.url}join/")) == (409, "match_in_progress")
    assert refusal(api("ada").post(f"{table.url}top-up/", {"amount": 5})) == (400, "illegal_action")


def test_no_top_up_while_in_a_round(room, api):
    table = room.straight_face({"ada": 200, "bo": 200})
    assert refusal(api("ada").post(f"{table.url}top-up/", {"amount": 5})) == (409, "round_in_progress")


@pytest.mark.parametrize("route", ["top-up", "leave", "sit-out", "sit-in"])
def test_routes_that_need_a_seat(room, api, route):
    table = room.straight_face()
    assert refusal(api("ada").post(f"{table.url}{route}/", {"amount": 5})) == (409, "not_seated")
    assert refusal(api("ada").post(f"tables/nowhere/{route}/", {"amount": 5})) == (404, "not_found")


@pytest.mark.parametrize(
    ("route", "field"),
    [("join", "buy_in"), ("join", "seat"), ("top-up", "amount"), ("actions", "amount"), ("actions", "turn")],
)
def test_numbers_are_json_integers_and_nothing_like_them(room, api, route, field):
    table, ada = room.straight_face(), api("ada")
    for value in NOT_WHOLE:
        body = {"buy_in": 100, "turn": 1, "action": "raise", field: value}
        assert refusal(ada.post(f"{table.url}{route}/", body))[::2] == (400, field)


def test_client_seed_is_letters_digits_and_dashes(room, api):
    table, ada = room.backhand(), api("ada")
    for seed in ("", "a|b", "a b", "é", "a\n", "a" * 65, 7):
        assert refusal(ada.post(f"{table.url}join/", {"client_seed": seed}))[::2] == (400, "client_seed")


def test_repeated_key_moves_chips_once(room, api):
    table, ada = room.straight_face(rejoin_seconds=0), api("ada")

    def post(route, key, client=ada, **body):
        return client.post(f"{table.url}{route}/", body, headers={"Idempotency-Key": key})

    for _ in range(2):
        assert post("join", "a", buy_in=300).status_code == 200
        assert post("top-up", "b", amount=50).status_code == 200
    assert (table.stacks, room.wallet("ada")) == ({"ada": 350}, 9650)
    assert refusal(post("top-up", "b", amount=51)) == (422, "idempotency_key_reused")
    assert refusal(post("leave", "b", amount=50)) == (422, "idempotency_key_reused")

    assert post("leave", "c").status_code == post("leave", "c").status_code == 200
    assert post("join", "a", buy_in=300).json()["you"] is None
    assert post("join", "a", api("bo"), buy_in=300).json()["you"]["seat"] == 1
    assert room.wallet("ada") == 10_000
