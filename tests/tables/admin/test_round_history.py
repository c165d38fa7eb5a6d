import pytest

from tables.models import Round
from tests.support.console import Console
from tests.support.staff_pages import browser_of

ROUNDS = "/admin/tables/round/"


def steps(user, round_id):
    return browser_of(user).get(f"{ROUNDS}{round_id}/change/").context["steps"]


def stacks(step):
    return [seat["stack"] for seat in step["view"]["seats"]]


def test_a_round_is_found_by_table_player_time_or_number(room):
    velvet = room.straight_face(stacks={"ada": 100, "bo": 100})
    room.jump(3600)
    lives = room.backhand(["bo", "cy"])
    first, second = velvet.row.round_id, lives.row.round_id
    client = browser_of(room.staff("dealer"))

    def found(**query):
        return [round.pk for round in client.get(ROUNDS, query).context["cl"].result_list]

    assert found() == found(q="bo") == [second, first]
    assert found(q="ADA") == found(q=first) == found(table__id__exact=velvet.id) == [first]
    assert found(started_at_from_0="2026-01-05", started_at_from_1="20:30") == [second]
    assert found(started_at_to_0="2026-01-05", started_at_to_1="20:30") == [first]
    assert found(started_at_from_0="2026-01-05", started_at_to_0="2026-01-05") == [second, first]
    assert found(started_at_from_0="2026-01-06") == found(started_at_to_0="yesterday") == []
    assert found(q="nobody") == found(q="9" * 30) == []


def test_stepping_through_a_round_follows_the_chips(room):
    table = room.straight_face(rate_bp=1000, stacks={"ada": 200, "bo": 200})
    table.lay_all()
    table.play("ada raise 50")
    table.next_deadline()
    shown = steps(room.staff("dealer"), table.row.round_id)
    assert [(stacks(step), step["view"]["round"]["pot"]) for step in shown] == [
        *[([190, 190], 20)] * 3,
        *[([140, 190], 70)] * 2,
        ([208, 190], 0),
    ]
    assert [[event["text"] for event in step["story"]] for step in shown[3:]] == [
        ["ada raises to 50."],
        ["bo runs out of time, so the house moves.", "bo folds."],
        [
            "The house takes 2 in rake from a pot of 20.",
            "ada wins 18 and takes back 50 uncalled.",
            f"Round {table.row.round_id} is over.",
        ],
    ]


@pytest.mark.parametrize(
    ("ending", "last"), [(None, [190, 240, 190]), ("void", [200, 250, 200]), ("fold", [190, 240, 220])]
)
def test_a_top_up_after_folding_is_in_the_stacks_and_the_story(room, ending, last):
    table = room.straight_face(stacks={"ada": 200, "bo": 200, "cy": 200})
    table.lay_all()
    table.play("ada call", "bo fold")
    table.top_up("bo", 20)
    table.play("cy call")
    table.top_up("bo", 30)
    table.join("dee", buy_in=100)
    table.top_up("dee", 5)
    if ending:
        table.void() if ending == "void" else table.play("ada fold")
        table.top_up("bo", 7)

    shown = steps(room.staff("dealer"), table.row.round_id)
    assert [stacks(step) for step in shown[5:7]] == [[190, 190, 190], [190, 210, 190]]
    assert stacks(shown[-1]) == last
    told = [event["text"] for step in shown for event in step["story"] if "tops up" in event["text"]]
    assert told == ["bo tops up by 20.", "bo tops up by 30."]


def test_face_down_cards_are_stepped_through_only_by_an_auditor_after_the_stay(room):
    table = room.straight_face(stacks={"ada": 200, "bo": 200})
    hand = table.view("ada")["you"]["hand"]
    table.play(f"ada lay {' '.join(hand[:3])}")
    table.lay_all()
    table.play("ada fold")

    def seen_by(role):
        return steps(room.staff(role), table.row.round_id)[-1]["view"]["round"]["players"][0]["cards"]

    assert seen_by("auditor") == [hand[0], None, None]
    table.leave("ada")
    assert seen_by("auditor") == hand[:3]
    assert seen_by("dealer") == seen_by("manager") == seen_by("superuser") == [hand[0], None, None]


def test_every_round_of_a_backhand_match_steps_move_by_move(room):
    table = room.backhand(["ada", "bo", "cy"])
    table.sensible_move()
    Console(table, room.staff("dealer")).press("Void the round", reason="Misdeal")
    table.deal().play_match()
    for round in Round.objects.all():
        shown = steps(room.staff("dealer"), round.pk)
        assert len(shown) == len(round.moves) + 2
        assert shown[0]["view"]["round"]["pot"] == 300
        told = [event["seq"] for step in shown for event in step["story"]]
        assert told == list(
            round.events.exclude(type="turn_started").order_by("seq").values_list("seq", flat=True)
        )


def test_a_backhand_pot_stays_on_the_table_until_it_is_paid(room, fixed_seeds):
    table = room.backhand(["ada", "bo"])
    table.play_backhand("ada")
    table.deal().void()
    for _ in range(2):
        table.deal().play_backhand("ada")
    dealer = room.staff("dealer")
    last_steps = [steps(dealer, round.pk)[-1] for round in Round.objects.order_by("pk")]
    assert [step["view"]["round"]["pot"] for step in last_steps] == [200, 200, 200, 0]


def test_a_round_that_cannot_be_replayed_still_tells_its_story(room):
    table = room.straight_face(stacks={"ada": 200, "bo": 200})
    Round.objects.update(opening={}, state={})
    [step] = steps(room.staff("dealer"), table.row.round_id)
    assert "ada antes 10." in [event["text"] for event in step["story"]]


def test_a_list_cannot_be_filtered_by_a_secret(room):
    room.straight_face(stacks={"ada": 200, "bo": 200})
    client = browser_of(room.staff("superuser"))
    for page in (
        "round/?state__icontains=AS",
        "stay/?server_seed__startswith=a",
        "stay/?carry__hand__0=AS",
        "match/?server_seed__gt=8",
        "table/?next_seed__lt=8",
        "round/?table__next_seed__lt=8",
    ):
        assert client.get(f"/admin/tables/{page}").status_code == 400
