"""Sounds, notifications, unread chat and muting."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.fake_table import FakeTable, owned
from tests.web.tab import MARKUP, SMALL_PHONE

DICE, LOSS, TURN = "310", "392", "523"  # Each sound's first tone.

# These two only listen in: the browser's own audio and notifications still run.
_NOTE_TONES = """const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
    document.body.dataset.tones = `${document.body.dataset.tones ?? ""} ${this.frequency.value}`;
    start.call(this, when);
}"""
_NOTE_NOTIFICATIONS = """const show = ServiceWorkerRegistration.prototype.showNotification;
ServiceWorkerRegistration.prototype.showNotification = async function (title, options) {
    await show.call(this, title, options);
    document.body.dataset.notified = `${document.body.dataset.notified ?? ""}${title}.`;
}"""
# A browser under test hides no tab.
_HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def say(fake, name, text):
    fake.send("chat", lines=[{"player": name, "name": name, "text": text}])


def test_dice_money_and_your_turn_each_have_a_sound_until_it_is_muted(new_tab, server):
    tab = new_tab()
    tab.page.add_init_script(_NOTE_TONES)
    fake = FakeTable(tab, server, script={"dice": [[1, 2], [4, 6], [2, 3]]}, players=2)
    body = tab.page.locator("body")
    for button, tone in ("Roll", DICE), ("Buy for $60", LOSS):
        tab.press(button)
        expect(body).to_have_attribute("data-tones", re.compile(tone))
    tab.press("End turn")
    tab.sees("Bo’s turn")  # noqa: RUF001
    body.evaluate("(body) => delete body.dataset.tones")
    fake.move(1, {"type": "roll"})
    fake.move(1, {"type": "end_turn"})
    expect(body).to_have_attribute("data-tones", re.compile(TURN))

    tab.press("Mute the sound")
    tab.page.reload()
    tab.press("Roll")
    tab.press("Pass")
    expect(tab.log).to_contain_text("You passed")
    assert body.get_attribute("data-tones") is None
    expect(tab.page.get_by_role("button", name="Turn the sound on")).to_be_visible()


def test_a_hidden_tab_notifies_of_your_move_only_if_you_asked(new_tab, server):
    tab = new_tab()
    tab.page.context.grant_permissions(["notifications"])
    tab.page.add_init_script(_NOTE_NOTIFICATIONS)
    fake = FakeTable(tab, server, {"turn": 1}, {"dice": [[4, 6]]}, players=2)

    def offer_and_withdraw(offer):
        fake.move(1, {"type": "offer", "to": 0, "take": {"cash": 5}})
        tab.sees("Bo offers you a trade")
        fake.move(1, {"type": "withdraw", "offer": offer})
        tab.sees("Bo’s turn")  # noqa: RUF001

    tab.page.evaluate(_HIDE, True)
    offer_and_withdraw(1)
    tab.page.evaluate(_HIDE, False)
    tab.press("Notify me of my turn")
    tab.is_told("You will be notified")
    offer_and_withdraw(2)
    tab.page.evaluate(_HIDE, True)
    fake.move(1, {"type": "roll"})
    fake.move(1, {"type": "end_turn"})
    expect(tab.page.locator("body")).to_have_attribute("data-notified", "Your turn.")


def test_a_browser_that_forbids_notifications_is_named_as_the_cause(new_tab, server):
    tab = new_tab()
    tab.page.context.grant_permissions([])
    FakeTable(tab, server)
    tab.press("Notify me of my turn")
    tab.is_told("The browser does not allow notifications")


@pytest.mark.parametrize("panel", ["Log", "Chat"])
def test_unread_chat_shows_on_a_phone_until_it_has_been_in_view(new_tab, server, panel):
    tab = new_tab(SMALL_PHONE)
    fake = FakeTable(tab, server)
    tab.press(panel)
    tab.page.evaluate("scrollTo(0, 0)")
    for line in "one", "two", "three", "four":
        say(fake, "Bo", line)
    unread = tab.page.get_by_role("button", name="Read 4 new lines")
    expect(unread).to_be_in_viewport()
    tab.inspect("unread")
    unread.click()
    expect(tab.page.locator(".chat li").last).to_be_in_viewport()
    expect(tab.page.locator(".unread")).to_have_count(0)


def test_what_was_not_read_is_unread_after_an_outage_and_after_a_reload(new_tab, server):
    tab = new_tab(SMALL_PHONE)
    fake = FakeTable(tab, server)
    lines = [{"player": "Bo", "name": "Bo", "text": text} for text in ("before", "during", "during too")]
    fake.send("chat", lines=lines[:1], past=True)
    tab.press("Read 1 new line")
    expect(tab.page.locator(".unread")).to_have_count(0)
    tab.press("Log")
    for interrupt in fake.greet, tab.page.reload:
        interrupt()
        tab.dock.wait_for()
        fake.send("chat", lines=lines, past=True)
        expect(tab.page.get_by_role("button", name="Read 2 new lines")).to_be_visible()


def test_a_muted_player_is_not_heard_in_the_chat_or_in_a_decline(new_tab, server):
    tab = new_tab(SMALL_PHONE)
    fake = FakeTable(tab, server, {"squares": owned(1, 3)})
    say(fake, "Bo", MARKUP)
    tab.press("Read 1 new line")
    tab.press("Mute a player")
    tab.dialog.get_by_label("Bo").check()
    tab.inspect("muting")
    tab.page.reload()
    tab.dock.wait_for()
    say(fake, "Bo", "Rude")
    say(fake, "Dimitra", "Polite")
    fake.move(0, {"type": "offer", "to": 1, "take": {"squares": [3]}})
    fake.move(1, {"type": "decline", "offer": 1, "reason": "Rude again"})
    tab.is_told("Bo declined the offer.")
    expect(tab.page.locator("body")).not_to_contain_text("Rude")
    tab.press("Read 1 new line")
    tab.press("1 muted")
    tab.dialog.get_by_label("Bo").uncheck()
    expect(tab.page.locator(".chat li")).to_contain_text(["Rude", "Polite"])
