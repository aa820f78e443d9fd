"""A tap never does something unseen.

The page's clock is held while the taps land, so that no test depends on the speed of the machine.
"""

import pytest
from playwright.sync_api import expect

from tests.web.fake_table import FakeTable, owned
from tests.web.tab import SMALL_PHONE

THUMB_MS = 150


@pytest.fixture
def tab(new_tab):
    tab = new_tab(SMALL_PHONE, touch=True)
    tab.page.clock.install()
    return tab


def tap(tab, control):
    """At once, and on whatever is at that place."""
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    tab.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def double_tap(tab, first, second):
    """The second tap is aimed at what the first brings, wherever the layout has put it."""
    expect(first).to_be_enabled()
    with tab.clock_held():
        tap(tab, first)
        expect(second).to_be_enabled()
        tab.page.clock.run_for(THUMB_MS)
        tap(tab, second)


def button(within, name):
    return within.get_by_role("button", name=name)


def test_an_offer_that_was_swapped_just_before_the_tap_is_not_accepted(tab, server):
    fake = FakeTable(tab, server, {"turn": 1})
    fake.move(1, {"type": "offer", "to": 0, "give": {"cash": 100}})
    expect(button(tab.dock, "Accept")).to_be_enabled()
    with tab.clock_held():
        fake.move(1, {"type": "withdraw", "offer": 1})
        fake.move(1, {"type": "offer", "to": 0, "take": {"cash": 1500}})
        expect(tab.dock).to_contain_text("$1,500")
        tab.page.clock.run_for(THUMB_MS)
        tap(tab, button(tab.dock, "Accept"))
    tab.press("Decline")
    expect(tab.log).to_contain_text("You declined")
    assert fake.actions == [{"type": "decline", "offer": 2}]


@pytest.mark.parametrize("by", ["touch", "key"])
def test_redeeming_twice_does_not_also_build(tab, server, by):
    fake = FakeTable(tab, server, {"squares": owned(0, 1) | owned(0, 3, mortgaged=True)})
    tab.press("Manage")
    row = tab.dialog.locator("li").last
    if by == "touch":
        double_tap(tab, button(row, "Redeem"), button(row, "Build"))
    else:
        with tab.clock_held():
            button(row, "Redeem").press("Enter")
            expect(button(row, "Build")).to_be_focused()
            tab.page.keyboard.press("Enter")
    tab.press("Mortgage", row)
    expect(button(row, "Redeem")).to_be_visible()
    assert [action["type"] for action in fake.actions] == ["redeem", "mortgage"]


@pytest.mark.parametrize(("move", "others", "homes"), [("Build", 3, "3 homes"), ("Sell", 1, "1 home")])
def test_a_double_tap_builds_or_sells_one_home(tab, server, move, others, homes):
    squares = owned(0, 1, buildings=2) | owned(0, 3, buildings=others)
    fake = FakeTable(tab, server, {"squares": squares}, {"dice": [[1, 2]]})
    tab.press("Build", tab.dock)
    row = tab.dialog.locator("li").first
    button(row, move).click(trial=True)
    with tab.clock_held():
        tap(tab, button(row, move))
        expect(row).to_contain_text(homes)
        tab.page.clock.run_for(THUMB_MS)
        tap(tab, button(row, move))
    tab.press("Close", tab.dialog)
    tab.press("Roll")
    expect(tab.log).to_contain_text("You rolled")
    assert [action["type"] for action in fake.actions] == [move.lower(), "roll"]


def test_no_move_shifts_a_row_of_the_estate(tab, server):
    FakeTable(tab, server, {"squares": owned(0, 1, 3, 16, 35), "players": {"0": {"cash": 60}}})
    tab.press("Build", tab.dock)
    rows = tab.dialog.locator("li")
    places = "rows => rows.map((row) => [row.offsetTop, row.offsetHeight])"
    before = rows.evaluate_all(places)
    for row, move, result in [
        (0, "Build", "Build evenly"),
        (2, "Mortgage", "Redeem"),
        (3, "Mortgage", "Redeem"),
    ]:
        tab.press(move, rows.nth(row))
        expect(rows.nth(row)).to_contain_text(result)
        assert rows.evaluate_all(places) == before
    tab.inspect("estate")


@pytest.mark.parametrize(("dice", "following"), [([1, 2], "Buy for $60"), ([5, 5], "Roll again")])
def test_rolling_twice_makes_one_move(tab, server, dice, following):
    fake = FakeTable(tab, server, script={"dice": [dice, [1, 2]]})
    double_tap(tab, button(tab.dock, "Roll"), button(tab.dock, following))
    tab.press("Resign")
    tab.press("Resign", tab.dialog)
    expect(tab.dock).to_contain_text("You are out")
    assert fake.actions == [{"type": "roll"}, {"type": "resign"}]


def test_tapping_trade_twice_neither_sends_a_draft_nor_closes_it(tab, server):
    fake = FakeTable(tab, server)
    tab.press("Trade")
    tab.dialog.get_by_label("Cash").first.fill("20")
    tab.press("Close", tab.dialog)
    with tab.clock_held():
        tap(tab, button(tab.dock, "Trade"))
        tap(tab, button(tab.dialog, "Send offer"))
        tab.page.touchscreen.tap(5, 5)
    tab.dialog.get_by_label("Cash").first.fill("30")
    tab.press("Send offer")
    tab.sees("You offer Bo a trade")
    assert [action["give"]["cash"] for action in fake.actions] == [30]


def test_closing_a_dialog_twice_does_not_press_what_was_under_it(tab, server):
    fake = FakeTable(tab, server, script={"dice": [[1, 2]]})
    tab.press("Resign")
    double_tap(tab, button(tab.dialog, "Cancel"), button(tab.dock, "Roll"))
    tab.press("Resign")
    double_tap(tab, button(tab.dialog, "Cancel"), button(tab.page.locator(".bar"), "Resign"))
    tab.press("Roll")
    tab.press("Pass")
    expect(tab.log).to_contain_text("You passed")
    assert fake.actions == [{"type": "roll"}, {"type": "pass"}]


def test_a_question_is_not_answered_by_the_tap_that_asked_it(tab, server):
    fake = FakeTable(tab, server, script={"dice": [[1, 2]]})
    double_tap(tab, button(tab.page.locator(".bar"), "Resign"), button(tab.dialog, "Resign"))
    tab.press("Cancel")
    tab.press("Roll")
    expect(tab.log).to_contain_text("You rolled")
    assert fake.actions == [{"type": "roll"}]


def test_double_taps_on_the_way_to_a_game_neither_add_nor_remove_a_bot(tab, server):
    page = tab.arrive(server.http_url, "Ada").page
    expect(button(page, "Play the bots")).to_be_visible()
    with tab.clock_held():
        tap(tab, button(page, "Play the bots"))
        tab.sees("4 of 12")
        for name in "Add hard bot", "Remove Abacus", "Start the game":
            tap(tab, button(page, name))
    double_tap(tab, button(page, "Remove Abacus"), page.locator(".seats li:nth-child(2) [title$=Bullion]"))
    tab.say("Ready")
    expect(page.locator(".chat")).to_contain_text("Ready")
    expect(page.locator(".seats li bdi")).to_have_text(["Ada", "Bullion", "Coupon"])
