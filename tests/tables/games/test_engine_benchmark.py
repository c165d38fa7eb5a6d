from itertools import islice

from tests.benchmarks.engine import our_rounds, pokerkit_rounds


def test_both_sides_of_the_benchmark_make_the_same_bets():
    ours, theirs = (list(islice(rounds(), 200)) for rounds in (our_rounds, pokerkit_rounds))
    assert ours == theirs
    assert {action for bets in ours for action, _ in bets} == {"fold", "call", "raise"}
