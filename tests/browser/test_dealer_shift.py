from playwright.sync_api import expect

from tests.support.server import PASSWORD, eventually, serving

ROOM = f"""
[schedules.standard]
rate_bp = 1000

[tables.velvet]
name = "Velvet <b>Room</b>"
game = "straight_face"
seats = 2
ante = 10
min_buy_in = 100
max_buy_in = 500
schedule = "standard"
turn_seconds = 600
break_seconds = 0
hold_seconds = 600

[tables.lives]
name = "Three Lives"
game = "backhand"
seats = 4
buy_in = 100
start_seconds = 3600
schedule = "standard"
turn_seconds = 600

[users]
ada = {{ password = "{PASSWORD}", chips = 1000 }}
bo = {{ password = "{PASSWORD}", chips = 1000 }}
cy = {{ password = "{PASSWORD}", chips = 1000 }}
dee = {{ password = "{PASSWORD}", roles = ["dealer"] }}
relief = {{ roles = ["dealer"] }}
"""


def press(page, label, within="body", **fields):
    page.locator(within).get_by_role("button", name=label, exact=True).click()
    if fields:
        for name, value in fields.items():
            page.locator(f"dialog [name={name}]").fill(value)
        confirm(page)


def confirm(page):
    page.locator("#ask-confirm").click()
    expect(page.locator("dialog")).to_be_hidden()


def move(server, name, action, **more):
    def own_turn():
        view = server.api(name).get("tables/velvet/").json()
        return view if view["you"]["legal"] else None

    view = eventually(own_turn, f"{name}'s turn")
    if action == "lay":
        more["cards"] = view["you"]["hand"][:3]
    body = {"turn": view["turn"]["id"], "action": action, **more}
    server.api(name).post("tables/velvet/actions/", json=body).raise_for_status()
    return more.get("cards")


def test_a_dealer_works_a_shift_on_a_tablet(tmp_path, new_page):
    with serving(tmp_path, room=ROOM) as server:
        page = new_page("tablet")
        page.goto(f"{server.url}/admin/")
        page.fill("[name=username]", "dee")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")

        # The floor keeps itself up to date.
        tile = page.locator("#tile-velvet")
        expect(tile).to_contain_text("0 of 2")
        server.api("ada").post("tables/velvet/join/", json={"buy_in": 200}).raise_for_status()
        expect(tile).to_contain_text("1 of 2")
        page.get_by_role("link", name="Velvet <b>Room</b>").click()

        press(page, "Take over")
        expect(page.locator("#summary")).to_contain_text("dee is on duty")
        press(page, "Seat a player", player="bo", buy_in="200")
        press(page, "Add a player", player="cy")
        expect(page.locator("#turn")).to_contain_text("Round 1: ada to move")

        # What is being typed outlives the table's updates.
        press(page, "Void the round")
        page.locator("dialog [name=reason]").press_sequentially("Cards were ")
        laid = move(server, "ada", "lay")
        seat = page.locator('.seat[data-seat="1"]')
        expect(seat.locator(".card.back")).to_have_count(2)
        expect(seat.locator("[data-card]")).to_have_attribute("data-card", laid[0])
        page.keyboard.type("seen")
        expect(page.locator("dialog [name=reason]")).to_have_value("Cards were seen")
        confirm(page)
        expect(page.locator("#story")).to_contain_text("Round 1 is void.")

        # A double tap gives the time once.
        expect(page.locator("#turn")).to_contain_text("Round 2: bo to move")
        page.get_by_role("button", name="Add 30 s").evaluate("button => { button.click(); button.click(); }")
        expect(page.locator("#story")).to_contain_text("The clock is reset for bo.")
        press(page, "Pause")
        expect(page.locator(".felt .progress")).to_have_text("Paused")
        assert page.locator("#story .turn_extended").count() == 1
        press(page, "Resume")

        press(page, "Close after this round")
        expect(page.locator("#summary")).to_contain_text("closing")
        move(server, "bo", "lay")
        move(server, "ada", "lay")
        move(server, "bo", "raise", amount=40)
        expect(page.locator('.seat[data-seat="2"]')).to_contain_text("Bet 40")
        expect(page.locator(".felt .pot")).to_have_text("Pot 60")
        move(server, "ada", "fold")
        expect(page.locator("#story")).to_contain_text("bo wins 18 and takes back 40 uncalled.")
        expect(page.locator("#summary")).to_contain_text("Closed")
        assert [server.api(name).get("me/").json()["balance"] for name in ("ada", "bo")] == [990, 1008]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        press(page, "Hand on")
        page.select_option("dialog [name=to]", label="relief")
        confirm(page)
        expect(page.locator("#summary")).to_contain_text("relief is on duty")

        # A dispute about that round.
        page.get_by_role("link", name="Past rounds").click()
        page.get_by_role("link", name="2", exact=True).click()
        expect(page.locator("#position")).to_have_text("Step 1 of 6")
        for _ in range(3):
            press(page, "Next")
        expect(page.locator("#story [aria-current=true]")).to_have_text("bo raises to 40.")
        press(page, "Last")
        expect(page.locator(".felt")).to_contain_text("Wins 18")

        # Backhand, with a move called aloud.
        page.goto(f"{server.url}/admin/floor/lives/")
        press(page, "Seat a player", player="ada")
        server.api("cy").post("tables/lives/join/").raise_for_status()
        expect(page.locator("#players")).to_contain_text("cy")
        press(page, "Start the match now")
        expect(page.locator(".felt .token")).to_have_count(6)
        page.locator("#turn-controls .primary").last.click()
        expect(page.locator("#story")).to_contain_text("The dealer makes the move")
        press(page, "Call off the match", reason="End of shift")
        expect(page.locator("#players")).to_have_text("Nobody is seated.")
        assert server.api("cy").get("me/").json()["balance"] == 1000

        page.goto(f"{server.url}/admin/")
        expect(page.locator("#tile-velvet")).to_contain_text("Rake today2")
        page.goto("about:blank")
        assert server.log == ""
