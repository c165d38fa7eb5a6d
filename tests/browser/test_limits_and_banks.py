"""Each limit's raise control, and a time bank running, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.players import Player
from tests.support.server import serving

CASH = 'game = "straight_face", ante = 10, min_buy_in = 100, max_buy_in = 1000, seats = 2, schedule = "free"'
ROOM = f"""
schedules.free.rate_bp = 0
[tables]
pot = {{ {CASH}, break_seconds = 0, turn_seconds = 600, limit = "pot_limit" }}
fixed = {{ {CASH}, break_seconds = 0, turn_seconds = 600, limit = "fixed_limit" }}
bank = {{ {CASH}, break_seconds = 0, turn_seconds = 1, time_bank_seconds = 900 }}
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    variables = {"CASINO_REGISTRATION": "on", "CASINO_WELCOME_CHIPS": "1000"}
    with serving(tmp_path_factory.mktemp("limits"), room=ROOM, **variables) as server:
        yield server
        assert server.casino("verify", "--replay").returncode == 0
        assert server.log == ""


@pytest.fixture
def sit_two(server, new_page):
    """One at a desktop and one at a phone, who have both read `terms` in the lobby."""

    def sit_two(slug, terms):
        ada = Player(new_page("desktop"), server, f"ada-{slug}").enter()
        bo = Player(new_page("phone"), server, f"bo-{slug}").enter()
        for player in (ada, bo):
            player.sees(terms)
            player.sit(slug, buy_in=100)
            player.sees(terms)
        return ada, bo

    return sit_two


def lay_best(*players):
    for player in players:
        player.press("Pick my best")
        player.press("Lay cards")


def test_a_pot_limit_offers_all_in_only_once_the_pot_covers_it(sit_two):
    ada, bo = sit_two("pot", "Ante 10. Pot limit.")
    lay_best(ada, bo)
    sizes = ".sizes button"
    expect(ada.page.locator(sizes)).to_have_text(["½ pot", "Pot"])
    ada.page.locator(sizes).last.click()
    ada.press("Bet 20 From 10 to 20.")
    expect(bo.page.get_by_label("Raise to")).to_have_attribute("max", "80")
    assert bo.fits_the_screen()
    bo.press("Raise to 40")
    ada.press("All-in")
    ada.press("Raise to 90 All-in.")
    expect(bo.button("Call 50")).to_be_visible()


def test_a_fixed_raise_is_one_button_until_the_fourth(sit_two):
    ada, bo = sit_two("fixed", "Ante 10. Fixed limit.")
    lay_best(ada, bo)
    for player, label in [(ada, "Bet 10"), (bo, "Raise to 20"), (ada, "Raise to 30"), (bo, "Raise to 40")]:
        expect(player.button(label)).to_be_visible()
        expect(player.dock.locator("input")).to_have_count(0)
        assert player.fits_the_screen()
        player.press(label)
    expect(ada.dock.locator(".move b")).to_have_text(["Fold", "Call 10"])
    ada.press("Call 10")
    expect(ada.dock.locator(".move b")).to_have_text(["Check", "Bet 20"])


def test_both_players_see_a_bank_run_and_what_is_left_of_it(sit_two):
    ada, bo = sit_two("bank", "Turns of 1 s, with a time bank of 900 s.")
    expect(ada.dock.locator(".clock")).to_have_text(re.compile(r"Time bank\d+ min"))
    expect(bo.page.locator('[data-seat="1"] .tags')).to_have_text("On time bank")
    expect(ada.page.locator('[data-seat="2"] .tags')).to_have_text("Bank 900 s")
    assert bo.fits_the_screen()
    lay_best(ada)
    expect(bo.page.locator('[data-seat="1"] .tags')).to_have_text(re.compile(r"Bank \d{3} s"))
    bo.sees("ada-bank is using their time bank.")
