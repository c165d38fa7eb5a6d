from base64 import b64encode
from hashlib import sha256

import pytest

from ledger.api.pagination import NewestFirst
from tests.support.api import refusal


def hashed(seed):
    return sha256(bytes.fromhex(seed)).hexdigest()


@pytest.fixture
def pages_of_two(monkeypatch):
    monkeypatch.setattr(NewestFirst, "page_size", 2)


def test_backhand_match_from_commitment_to_payout(room, api):
    table, ada = room.backhand(buy_in=100, rate_bp=500), api("ada")
    promised = ada.get(table.url).json()["next_seed_hash"]
    table.join("ada", client_seed="left"), table.join("bo", client_seed="right")
    view = ada.get(table.deal().url).json()
    assert (view["format"], view["round"]["pot"]) == ("freezeout", 200)
    assert view["round"]["players"][0].keys() == {"seat", "player", "cards", "total", "tokens", "result"}
    url = f"matches/{view['round']['match']}/"
    expected = {"winner": None, "seed_hash": promised, "client_seed": "left|right", "server_seed": None}
    assert ada.get(url).json().items() >= expected.items()

    table.play_match()
    match = api("spectator").get(url).json()
    assert (match["status"], hashed(match["server_seed"])) == ("finished", promised)
    rounds = [ada.get(f"rounds/{number}/").json() for number in match["rounds"]]
    assert match["rounds"] == sorted(match["rounds"])
    assert [round["id"] for round in rounds if round["settlement"]] == match["rounds"][-1:]
    won = {player["player"]: player["won"] for player in rounds[-1]["settlement"]["players"]}
    assert won == {"ada": 0, "bo": 0} | {match["winner"]: 190}
    assert ada.pages("me/stays/")[0][0]["server_seed"] == match["server_seed"]
    assert ada.get(table.url).json()["next_seed_hash"] != promised


def test_stay_reveals_its_promised_seed_when_it_ends(room, api):
    table, ada = room.straight_face(slug="velvet"), api("ada")
    promised = ada.get("me/").json()["next_seed_hash"]
    ada.post(f"{table.url}join/", {"buy_in": 100, "client_seed": "mine"})
    expected = {"table": "velvet", "seed_hash": promised, "client_seed": "mine", "server_seed": None}
    assert ada.pages("me/stays/")[0][0].items() >= expected.items()
    assert ada.get("me/").json()["next_seed_hash"] != promised
    table.leave("ada")
    assert hashed(ada.pages("me/stays/")[0][0]["server_seed"]) == promised
    assert api("bo").pages("me/stays/") == [[]]


@pytest.mark.parametrize("kind", ["freezeout", "backhand"])
def test_called_off_match_and_its_void_round(room, api, kind):
    table, ada = getattr(room, kind)(["ada", "bo"]), api("ada")
    table.close()
    round = ada.get(table.url).json()["round"]
    assert (round["status"], round["settlement"]) == ("void", None)
    assert ada.get(f"matches/{round['match']}/").json()["status"] == "called_off"
    assert ada.pages(f"{table.url}events/")[-1][-1]["type"] == "table_closed"


def test_events_come_without_gaps_a_hundred_at_a_time(room, api):
    table, ada = room.straight_face({"ada": 500, "bo": 500}), api("ada")
    while table.row.seq <= 100:
        table.play_round()
        table.deal()
    last = ada.get(table.url).json()["seq"]
    first, second = ada.pages(f"{table.url}events/")
    assert (len(first), [event["seq"] for event in first + second]) == (100, list(range(1, last + 1)))
    assert [len(page) for page in ada.pages(f"{table.url}events/?after={last - 100}")] == [100]
    assert ada.pages(f"{table.url}events/?after={last}") == [[]]
    for after in ("-1", "x", "1.5", 2**63):
        assert refusal(ada.get(f"{table.url}events/?after={after}"))[::2] == (400, "after")


def test_rounds_are_newest_first_and_keep_their_pages_while_play_goes_on(room, api, pages_of_two):
    table, ada = room.straight_face({"ada": 500, "bo": 500}), api("ada")
    dealt = [table.row.round_id]
    for _ in range(2):
        table.play_round()
        dealt.append(table.deal().row.round_id)
    other = room.backhand(["cy", "di"])
    first = ada.get(f"rounds/?table={table.slug}").json()
    table.play_round()
    table.deal()
    [rest] = ada.pages(first["next"])
    assert [round["id"] for round in first["results"] + rest] == dealt[::-1]
    assert other.slug in {round["table"] for round in ada.get("rounds/").json()["results"]}
    assert ada.pages("rounds/?table=nowhere") == [[]]


def test_lobby_stays_and_statement_come_in_pages(room, api, pages_of_two):
    for slug in ("c", "a", "b"):
        room.backhand(slug=slug).join("ada")

    def column(path, name):
        return [[row[name] for row in page] for page in api("ada").pages(path)]

    assert column("tables/", "slug") == [["a", "b"], ["c"]]
    assert column("me/stays/", "table") == [["b", "a"], ["c"]]
    assert column("me/statement/", "balance") == [[9700, 9800], [9900, 10_000]]


@pytest.mark.parametrize("path", ["tables/", "rounds/", "me/stays/", "me/statement/"])
def test_made_up_cursor_is_not_found(api, path):
    for cursor in (b"p=%00", b"o=-1", b"r=x"):
        assert refusal(api("ada").get(path, {"cursor": b64encode(cursor).decode()})) == (404, "not_found")
