from tests.support.room import WALLET


def own_rounds(room, name):
    return room.api(name).get("/api/v1/me/rounds/").json()["results"]


def results(room, name):
    return [(round["net"], round["rake_paid"]) for round in own_rounds(room, name)]


def test_each_round_has_its_net_result_and_rake(room):
    table = room.straight_face(ante=10, rate_bp=1000, stacks={"ada": 200, "bo": 200, "cy": 200})
    table.lay_all()
    table.play("ada raise 100", "bo fold", "cy fold")
    table.deal()
    assert results(room, "ada") == [(None, None), (17, 1)]
    assert results(room, "bo") == [(None, None), (-10, 1)]
    assert results(room, "dee") == []
    ada, bo, _ = own_rounds(room, "bo")[1]["players"]
    assert set(ada["cards"][1:]) == {None}
    assert None not in bo["cards"]


def test_a_backhand_result_is_on_the_last_round_even_for_those_knocked_out(room):
    names = [f"player-{number}" for number in range(10)]
    table = room.backhand(names, seats=10, buy_in=100, rate_bp=500)
    table.play_match()
    last = table.view()["round"]
    assert len(last["players"]) < len(names)
    for name in names:
        newest, *earlier = results(room, name)
        assert own_rounds(room, name)[0]["id"] == last["id"]
        assert newest == (room.wallet(name) - WALLET, 5)
        assert set(earlier) == {(None, None)}


def test_the_queries_do_not_grow_with_the_rounds(room, django_assert_max_num_queries):
    table = room.straight_face(stacks={"ada": 200, "bo": 200})
    for _ in range(8):
        table.play_round()
        table.deal()
    api = room.api("ada")
    with django_assert_max_num_queries(8):
        assert len(api.get("/api/v1/me/rounds/").json()["results"]) == 9
