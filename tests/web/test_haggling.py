"""Making an offer, and answering one with other terms."""

import pytest
from playwright.sync_api import expect

from moguls.engine.refusals import Reason
from tests.web.fake_table import MIDGAME, FakeTable, owned
from tests.web.tab import DESKTOP, MARKUP, SMALL_PHONE

DEEDS = [1, 3, 5, 6, 8, 9, 11, 12, 13, 14, 15, 16, 18, 19, 21, 23, 24, 25, 26, 27, 28, 29, 31, 32, 34, 35, 37]
TWO_DEEDS_EACH = {"squares": owned(0, 1, 6) | owned(1, 3, 39)}


def side(cash=0, squares=(), cards=0):
    return {"cash": cash, "squares": list(squares), "cards": cards}


def offer_for_kiln_yard(tab, cash):
    tab.press("Trade", tab.dock)
    tab.dialog.get_by_label("Kiln Yard").check()
    tab.dialog.get_by_label("Cash").first.fill(cash)
    tab.press("Send offer")
    tab.sees("You offer Bo a trade")


def test_two_browsers_haggle_until_they_agree(new_tab, server):
    ada = new_tab(SMALL_PHONE).arrive(server.http_url, "Ada")
    bo = new_tab(SMALL_PHONE).arrive(ada.host(Turn_clock="No clock"), "Bo")
    ada.press("Start the game")
    maker, receiver = (ada, bo) if ada.dock.get_by_role("heading").inner_text() == "Your turn" else (bo, ada)
    maker.press("Trade")
    maker.dialog.get_by_label("Cash").last.fill("300")
    maker.press("Send offer")

    receiver.press("Counter")
    expect(receiver.dialog.get_by_label("Cash").first).to_have_value("300")
    expect(receiver.dialog.get_by_role("button", name="Send these terms back")).to_be_disabled()
    receiver.dialog.get_by_label("Cash").first.fill("120")
    receiver.dialog.get_by_label("Reason").fill(MARKUP)
    receiver.inspect("counter")
    receiver.press("Send these terms back")

    maker.sees("suggests other terms")
    maker.page.reload()
    expect(maker.dock).to_contain_text(MARKUP)
    expect(maker.dock.locator("del")).to_contain_text("$300")
    expect(maker.dock.locator("ins")).to_contain_text("$120")
    maker.inspect("countered")
    maker.press("Offer these terms")
    expect(receiver.dock).to_contain_text("These are your terms")
    receiver.press("Accept")
    expect(maker.page.locator(".me .cash")).to_have_text("$1,620")
    expect(receiver.page.locator(".me .cash")).to_have_text("$1,380")


def test_a_counter_marks_each_change_and_can_be_edited_or_put_aside(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, TWO_DEEDS_EACH)
    offer_for_kiln_yard(tab, "50")
    counter = {"give": side(squares=[6]), "take": side(10, [3])}
    fake.move(1, {"type": "decline", "offer": 1, "counter": counter})
    expect(tab.dock.locator("ins")).to_contain_text(["Ferry Steps", "$10"])
    expect(tab.dock.locator("del")).to_contain_text(["$50"])
    expect(tab.dock).to_be_focused()
    expect(tab.log).to_contain_text(
        "Bo declined the offer, but would give Kiln Yard and $10 for Ferry Steps."
    )
    tab.press("Edit")
    tab.dialog.get_by_label("Cash").last.fill("30")
    tab.press("Send offer")
    tab.sees("You offer Bo a trade")
    assert fake.actions[-1] == {"type": "offer", "to": 1, "give": side(0, [6]), "take": side(30, [3])}

    fake.move(1, {"type": "decline", "offer": 2, "counter": counter})
    tab.press("No deal")
    tab.sees("Your turn")
    tab.page.reload()
    expect(tab.log).to_contain_text("Bo declined")
    tab.sees("Your turn")
    assert len(fake.actions) == 2


def test_the_end_of_one_offer_is_not_shown_over_the_next(new_tab, server):
    tab = new_tab()
    tab.page.clock.install()
    fake = FakeTable(tab, server, {"turn": 1})
    fake.move(1, {"type": "offer", "to": 0, "give": side(50)})
    tab.sees("Bo offers you a trade")
    with tab.clock_held():  # Or the toast would go by itself.
        fake.move(1, {"type": "withdraw", "offer": 1})
        expect(tab.page.locator(".toast")).to_have_text("Bo withdrew the offer.")
        expect(tab.page.locator(".toast")).to_have_css("font-size", "16px")
        fake.move(1, {"type": "offer", "to": 0, "take": side(900)})
        expect(tab.page.locator(".toast")).to_have_count(0)


def test_a_declined_offer_is_not_suggested_once_it_cannot_be_made_whole(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, {"squares": owned(0, 1, 3)})
    fake.move(0, {"type": "offer", "to": 1, "give": side(0, [3]), "take": side(50)})
    fake.move(1, {"type": "decline", "offer": 1})
    fake.move(0, {"type": "build", "square": 1})
    tab.press("Trade")
    expect(tab.dialog.get_by_label("Kiln Yard")).to_be_disabled()
    expect(tab.dialog.locator(".summary")).to_have_text("Choose what each of you gives.")
    tab.dialog.get_by_label("Cash").first.fill("5000")
    expect(tab.dialog.locator(".summary")).to_have_text("An amount above has to be corrected.")


def test_an_offer_that_strays_from_your_counter_says_so(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, TWO_DEEDS_EACH | {"turn": 1})
    fake.move(1, {"type": "offer", "to": 0, "give": side(50), "take": side(0, [1])})
    tab.press("Counter")
    tab.dialog.get_by_label("Cash").last.fill("200")
    tab.press("Send these terms back")
    expect(tab.dialog).to_be_hidden()
    assert fake.actions[-1]["counter"] == {"give": side(200), "take": side(0, [1])}
    fake.move(1, {"type": "offer", "to": 0, "give": side(200), "take": side(0, [1, 6])})
    expect(tab.dock).to_contain_text("Not quite your terms")
    expect(tab.dock.locator("ins")).to_contain_text(["Ferry Steps"])


def test_you_are_told_when_your_counter_is_not_taken_up(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, {"turn": 1}, {"dice": [[4, 6]]})
    fake.move(1, {"type": "offer", "to": 0, "take": side(50)})
    fake.move(0, {"type": "decline", "offer": 1, "counter": {"give": side(5), "take": side()}})
    fake.move(1, {"type": "roll"})
    fake.move(1, {"type": "end_turn"})
    tab.is_told("Bo did not take up your terms.")


def test_a_reason_can_go_back_alone_and_a_withdrawn_offer_closes_the_counter(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, {"turn": 1})
    fake.move(1, {"type": "offer", "to": 0, "take": side(50)})
    tab.press("Counter")
    tab.dialog.get_by_label("Reason").fill("No gifts")
    tab.press("Decline with this reason")
    expect(tab.dialog).to_be_hidden()
    assert fake.actions == [{"type": "decline", "offer": 1, "reason": "No gifts"}]

    fake.move(1, {"type": "offer", "to": 0, "take": side(40)})
    tab.press("Counter")
    expect(tab.dialog.get_by_label("Reason")).to_have_value("")
    fake.move(1, {"type": "withdraw", "offer": 2})
    expect(tab.dialog).to_be_hidden()
    tab.is_told("Bo withdrew the offer.")


def test_the_cash_field_keeps_what_is_typed(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server)
    tab.press("Trade")
    cash, send = tab.dialog.get_by_label("Cash").first, tab.dialog.get_by_role("button", name="Send offer")
    for typed, problem in [("12.5", "whole number"), ("-5", "whole number"), ("1501", "have only $1,500")]:
        cash.fill(typed)
        expect(tab.dialog).to_contain_text(problem)
        expect(send).to_be_disabled()
    cash.fill("$1,200")
    expect(tab.dialog).to_contain_text("You give $1,200 for nothing.")
    cash.fill("")
    cash.press_sequentially("300")
    for key in "Home", "Delete", "4", "Enter":
        cash.press(key)
    tab.sees("You offer Bo a trade")
    assert fake.actions == [{"type": "offer", "to": 1, "give": side(400), "take": side()}]


def test_the_builder_names_the_partner_and_greys_out_what_cannot_be_traded(new_tab, server):
    tab = new_tab()
    FakeTable(tab, server, MIDGAME)
    tab.press("Dynamo Drive, The Foundries")
    tab.press("Make an offer")
    tab.sees("Trade with Bo")
    expect(tab.dialog.get_by_label("Dynamo Drive The Foundries")).to_be_checked()
    for giver, built_on in ("You give", "Saffron Walk"), ("Bo gives", "Heron Quay"):
        column = tab.dialog.get_by_role("group", name=giver)
        expect(column.get_by_label(built_on)).to_be_disabled()
        expect(column).to_contain_text("buildings must be sold first")
    tab.dialog.get_by_role("radio", name="Cyrus").check()
    tab.sees("Trade with Cyrus")

    tab.page.keyboard.press("Escape")
    tab.page.keyboard.press("Escape")
    tab.page.locator(".square", has_text="Heron Quay").click()
    expect(tab.dialog.get_by_role("button", name="Make an offer")).to_be_disabled()
    expect(tab.dialog).to_contain_text("buildings must be sold first")


def test_a_declined_offer_comes_back_only_on_request(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, TWO_DEEDS_EACH)
    offer_for_kiln_yard(tab, "50")
    fake.move(1, {"type": "decline", "offer": 1, "reason": f"\N{RIGHT-TO-LEFT OVERRIDE}{MARKUP}"})
    tab.is_told(f"Bo declined the offer: “{MARKUP}”")
    tab.press("Trade")
    expect(tab.dialog.get_by_label("Kiln Yard")).not_to_be_checked()
    expect(tab.dialog.get_by_role("button", name="Send offer")).to_be_disabled()
    tab.press("Start from your declined offer")
    expect(tab.dialog).to_contain_text("You give $50 for Kiln Yard.")

    tab.press("Send offer")
    tab.sees("You offer Bo a trade")
    fake.move(1, {"type": "accept", "offer": 2})
    tab.press("Trade")
    expect(tab.dialog).to_contain_text("Choose what each of you gives.")
    expect(tab.dialog.get_by_role("button", name="Start from your declined offer")).to_have_count(0)


@pytest.mark.parametrize("size", [SMALL_PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_large_offer_hides_none_of_its_parts(new_tab, server, size):
    tab = new_tab(size)
    fake = FakeTable(tab, server, {"turn": 1, "squares": owned(0, *DEEDS)})
    fake.move(1, {"type": "offer", "to": 0, "give": side(1), "take": side(1500, DEEDS)})
    expect(tab.dock.locator(".deed-link")).to_have_count(len(DEEDS))
    scrolling = "parts => parts.filter((part) => part.scrollHeight > part.clientHeight + 1).length"
    assert tab.page.locator(".dock, .offer, .offer > div, .offer ul").evaluate_all(scrolling) == 0
    tab.inspect("large-offer")


def test_accept_waits_until_the_whole_offer_has_been_in_view(new_tab, server):
    tab = new_tab(SMALL_PHONE)
    fake = FakeTable(tab, server, {"turn": 1, "squares": owned(0, *DEEDS)})
    fake.move(1, {"type": "offer", "to": 0, "give": side(1), "take": side(1500, DEEDS)})
    accept = tab.dock.locator("[data-move=accept]")
    expect(accept).to_have_text("Scroll to see it all")
    expect(accept).to_be_disabled()
    accept.scroll_into_view_if_needed()
    tab.press("Accept")
    expect(tab.log).to_contain_text("You accepted")


def test_further_offers_can_be_refused_for_the_turn(new_tab, server):
    tab = new_tab()
    fake = FakeTable(tab, server, {"turn": 1})
    fake.move(1, {"type": "offer", "to": 0, "take": side(50)})
    tab.press("No more offers this turn")
    expect(tab.log).to_contain_text("You declined the offer, and any more this turn.")
    assert fake.game.state()["refusing"] == [0]


@pytest.mark.parametrize("players", [2, 3])
def test_the_maker_is_told_who_refuses_offers(new_tab, server, players):
    tab = new_tab()
    fake = FakeTable(tab, server, TWO_DEEDS_EACH, players=players)
    offer_for_kiln_yard(tab, "50")
    fake.move(1, {"type": "decline", "offer": 1, "no_more": True})
    if players == 2:
        expect(tab.dock).to_contain_text(Reason.OFFERS_REFUSED.message)
        expect(tab.dock.get_by_role("button", name="Trade")).to_be_disabled()
        return
    tab.press("Trade")
    tab.sees("Trade with Cyrus")
    expect(tab.dialog.get_by_role("radio", name="Bo no more offers")).to_be_disabled()
    tab.inspect("refusing-partner")

    tab.press("Close", tab.dialog)
    tab.page.locator(".player", has_text="Bo").click()
    tab.press("Trade", tab.dialog)
    tab.sees("Trade with Bo")
    tab.dialog.get_by_label("Cash").first.fill("5")
    expect(tab.dialog).to_contain_text(Reason.OFFERS_REFUSED.message)
    expect(tab.dialog.get_by_role("button", name="Send offer")).to_be_disabled()
