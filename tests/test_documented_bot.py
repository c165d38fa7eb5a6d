"""The bot that docs/bots.md prints, run against a real server."""

import re
import subprocess
import sys

import pytest

from tables.games.engine import LIMITS
from tests.support.server import PASSWORD, PATIENCE_SECONDS, ROOT, serving

ROOM = f"""
[schedules.standard]
rate_bp = 500

[tables.backhand]
name = "Backhand"
game = "backhand"
seats = 2
buy_in = 100
break_seconds = 0
turn_seconds = 3600
schedule = "standard"

[users]
ada = {{ password = "{PASSWORD}", chips = 1000 }}
bo = {{ password = "{PASSWORD}", chips = 1000 }}
"""
ROOM += "".join(
    f"""
[tables.{limit}]
game = "straight_face"
format = "freezeout"
limit = "{limit}"
seats = 2
ante = 40
ante_doubles_rounds = 1
buy_in = 100
break_seconds = 0
turn_seconds = 3600
schedule = "standard"
"""
    for limit in LIMITS
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("bots"), ROOM) as server:
        yield server


def run_bots(server, slug, *names):
    """What each one printed, and its exit status."""
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/bots.md").read_text("utf-8"), re.S)[1]
    command = [sys.executable, "-I", "-S", "-c", source, server.url, slug]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    bots = [subprocess.Popen([*command, name, PASSWORD], env={}, **output) for name in names]
    try:
        return [(bot.communicate(timeout=PATIENCE_SECONDS)[0], bot.returncode) for bot in bots]
    finally:
        for bot in bots:
            bot.kill()


@pytest.mark.parametrize("slug", ["backhand", *LIMITS])
def test_two_copies_play_a_match_to_its_end(server, slug):
    """No turn can time out, so every move is a bot's own."""
    endings = sorted(run_bots(server, slug, "ada", "BO"))
    assert endings[0] == ("Stood up with 0 chips: out\n", 0)
    assert re.fullmatch(r"Stood up with [1-9]\d* chips: won\n", endings[1][0])
    assert endings[1][1] == 0
    assert server.log == ""


def test_it_says_why_it_was_refused(server):
    assert run_bots(server, "backhand", "nobody") == [("Wrong username or password.\n", 1)]
