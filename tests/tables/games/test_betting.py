import pytest

from tables.games.engine import Move
from tests.support.cases import cases
from tests.tables.games.stories import betting, legal, play


@pytest.mark.parametrize("case", cases("betting"), ids=lambda case: case["about"])
def test_worked_betting(case):
    game = betting([stack + case["ante"] for stack in case["stacks_after_ante"]], ante=case["ante"])
    for move in case["moves"]:
        game.play(Move(*move))
    assert (game.turn, legal(game)) == (case["to_act"], case["legal"])


def test_a_player_who_cannot_cover_a_call_goes_all_in_for_less():
    game = betting([200, 35, 200])
    _, called = play(game, "1 raise 60", "2 call")
    assert (called.stakes, called.data) == (25, {"chips": 25, "bet": 25, "all_in": True})
    assert legal(game)[1] == {"action": "call", "amount": 60}


def test_a_checker_may_raise_a_full_bet():
    game = betting([200, 200])
    play(game, "1 call", "2 raise 10")
    assert legal(game)[2] == {"action": "raise", "min": 20, "max": 190}


def test_a_raise_over_an_opening_all_in_below_the_ante_beats_it_by_the_ante():
    game = betting([14, 200, 200])
    play(game, "1 raise 4")
    assert legal(game)[2] == {"action": "raise", "min": 14, "max": 190}


def test_short_all_ins_reopen_only_for_those_who_face_a_full_raise_in_all():
    game = betting([510, 55, 510, 70, 510])
    play(game, "1 raise 30", "2 raise 45", "3 call", "4 raise 60", "5 call")
    assert legal(game)[2] == {"action": "raise", "min": 90, "max": 500}
    play(game, "1 call")
    assert legal(game) == [{"action": "fold"}, {"action": "call", "amount": 15}]


def test_a_folders_chips_are_no_reason_to_allow_a_raise():
    game = betting([60, 500, 500])
    play(game, "1 raise 50", "2 fold")
    assert legal(game) == [{"action": "fold"}, {"action": "call", "amount": 50}]
