"""Every screen, on a desktop and a phone and in both themes, under axe-core."""

import os

import pytest
from playwright.sync_api import expect

from tests.web.fake_table import LATE_GAME, MIDGAME, FakeTable
from tests.web.tab import DESKTOP, MARKUP, PHONE

LOOKS = ["desktop-light", "phone-dark"] + ["phone-light", "desktop-dark"] * ("SCREENSHOTS" in os.environ)


@pytest.fixture(params=LOOKS)
def tab(request, new_tab):
    size, theme = request.param.split("-")
    return new_tab(PHONE if size == "phone" else DESKTOP, theme)


def test_the_screens_before_a_game_are_accessible(tab, new_tab, server):
    tab.page.goto(server.http_url)
    tab.sees("Welcome to the city")
    tab.inspect("welcome")
    other = new_tab().arrive(server.http_url, MARKUP)
    other.host(Who_can_join="Anyone")
    tab.give_name("Ada")
    expect(tab.page.get_by_role("link", name=f"Join {MARKUP}").first).to_be_visible()
    tab.inspect("home")
    tab.press("Help")
    tab.sees("The Traffic Jam")
    tab.inspect("help")
    tab.page.keyboard.press("Escape")
    other.page.goto(tab.host())
    other.press("Leave", other.dialog)
    other.say("Ready when you are")
    tab.press("Add hard bot")
    tab.sees("3 of 12")
    tab.inspect("lobby")


def test_the_screens_of_a_game_are_accessible(tab, server):
    script = {"dice": [[1, 1], [3, 4], [2, 4]], "block_party": ["b11"]}
    start = MIDGAME | {"players": MIDGAME["players"] | {"0": {"cash": 640, "at": 25, "cards": ["headline"]}}}
    fake = FakeTable(tab, server, start, script)
    fake.send("chat", lines=[{"player": "Bo", "name": "Bo", "text": "Who wants Dynamo Drive?"}])
    tab.inspect("roll")
    tab.press("Roll")
    tab.page.get_by_role("button", name="Buy for $260").wait_for()
    tab.inspect("buy")
    tab.press("Buy for $260")
    tab.press("Roll")
    tab.press("Saffron Walk, Spice Quarter")
    tab.inspect("deed")
    tab.press("Close", tab.dialog)
    tab.press("Pass")
    tab.press("Build", tab.dock)
    tab.inspect("estate")
    tab.press("Close", tab.dialog)
    tab.press("Trade")
    tab.dialog.get_by_label("Dynamo Drive").check()
    tab.dialog.get_by_label("Viaduct Station").check()
    tab.inspect("trade")
    tab.press("Send offer")
    tab.sees("You offer Bo a trade")
    tab.inspect("offer")
    tab.press("Resign")
    tab.inspect("resign")


def test_a_card_and_a_debt_are_accessible(tab, server):
    start = MIDGAME | {"players": MIDGAME["players"] | {"0": {"cash": 40, "at": 30}}}
    FakeTable(tab, server, start, {"dice": [[2, 4]], "headline": ["h5"]})
    tab.press("Roll")
    tab.sees("You owe Cyrus $600")
    tab.inspect("debt")


def test_a_table_of_twelve_is_accessible(tab, server):
    FakeTable(tab, server, players=12)
    tab.inspect("twelve")


def test_a_late_game_of_twelve_is_accessible(tab, server):
    fake = FakeTable(tab, server, LATE_GAME, {"dice": [[3, 4]]}, players=12)
    tab.inspect("late")
    tab.press("Roll")
    tab.sees("You owe Bo $2,000")
    tab.inspect("late-debt")
    tab.press("Trade")
    tab.dialog.get_by_role("radio", name="Cyrus").check()
    tab.dialog.get_by_label("Encore Parade").check()
    tab.dialog.get_by_label("Piston Square").check()
    tab.dialog.get_by_label("Cash").last.fill("1300")
    tab.inspect("late-trade")
    tab.press("Send offer")
    tab.sees("You offer Cyrus a trade")
    fake.move(2, {"type": "accept", "offer": 1})
    while fake.game.state()["players"]["0"]["cash"] < 2000:
        moves = fake.game.legal()["0"]
        kind = "mortgage" if "mortgage" in moves else "sell"
        fake.move(0, {"type": kind, "square": moves[kind][0]})
    tab.press("Pay $2,000")
    tab.press("End turn")
    tab.sees("Bo’s turn")  # noqa: RUF001
    fake.move(1, {"type": "offer", "to": 0, "give": {"cash": 900}, "take": {"squares": [5, 25], "cards": 1}})
    tab.sees("Bo offers you a trade")
    expect(tab.dock).to_contain_text("Face value $200")  # Both stations are mortgaged by now.
    tab.inspect("late-offer")
    tab.press("Decline")
    tab.page.locator(".player", has_text="Gustavo").click()
    tab.inspect("late-rival")
    tab.page.keyboard.press("Escape")
    tab.press("Road Works")
    tab.inspect("late-corner")


def test_the_jam_and_a_hopeless_debt_are_accessible(tab, server):
    start = {"players": {"0": {"cash": 10, "at": 10, "jam": True, "tries": 2, "cards": ["headline"]}}}
    FakeTable(tab, server, start, {"dice": [[1, 2]]})
    tab.inspect("jam")
    tab.press("Roll for a double")
    tab.sees("You owe the bank")
    tab.inspect("bankrupt")


def test_the_screens_after_a_game_are_accessible(tab, server):
    tab.arrive(server.http_url, "Ada")
    tab.press("Play the bots")
    tab.sees("4 of 12")
    tab.page.get_by_label("Round limit").select_option("10 rounds")
    tab.press("Start the game")
    tab.press("Resign")
    tab.press("Resign", tab.dialog)
    tab.sees("The dice were fair")
    tab.inspect("results")
    tab.press("Step through")
    tab.press("Last move")
    tab.press("Previous move")
    tab.inspect("review")
