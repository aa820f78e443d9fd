"""Answering an offer with other terms, and taking up such an answer."""

import pytest

from moguls.engine import Decline, Offer, Side, Terms, events
from moguls.server.terminal.counters import Counter, CounterWatch
from moguls.server.terminal.dialogue import Back
from moguls.server.terminal.keyboard import Quit
from tests.server.terminal.test_choices import MANAGING, answer

NOTHING = {"cash": 0, "squares": [], "cards": 0}
OFFER = {"id": 7, "from": 3, "to": 0, "give": NOTHING | {"cash": 90}, "take": NOTHING | {"squares": [3]}}
COUNTER = Counter(3, Terms(Side(50, (1,)), Side(0, (39,))), Terms(Side(120, (5,)), Side(0, (39,), 1)))


async def reply(*lines):
    """Di offers $90 for Kiln Yard. A counter asks: our squares and cash, then her squares, cash and cards."""
    return await answer({"accept": True, "decline": True}, *lines, offer=OFFER)


async def test_a_counter_starts_from_the_offer_and_is_sent_as_the_maker_sees_it():
    action, shown = await reply("counter", "", "", "", "150", "", "", "")
    assert action == Decline(7, None, Terms(Side(150), Side(0, (3,))))
    assert "Cash you get, up to $300 [90]" in shown
    assert "You would give Di Kiln Yard for $150." in shown


async def test_a_part_of_the_offer_can_be_taken_out():
    action, _ = await reply("3", "none", "20", "39", "0", "1", "", "")
    assert action.counter == Terms(Side(0, (39,), 1), Side(20))


@pytest.mark.parametrize("reason", ["Quit stalling", "back off", "say More", "[red]é" * 20])
async def test_a_reason_goes_as_typed_and_a_long_one_is_asked_for_again(reason):
    action, shown = await reply("counter", "", "", "", "150", "", "x" * 121, reason, "")
    assert action.reason == reason
    assert "Type up to 120 characters" in shown


@pytest.mark.parametrize(
    ("lines", "signal"),
    [
        (["", ""], Back),
        (["150", "", "back"], Back),
        (["150", "", "", "no"], Back),
        (["150", "", "quit"], Quit),
    ],
)
async def test_a_counter_that_is_dropped_or_changes_nothing_is_not_sent(lines, signal):
    with pytest.raises(signal):
        await reply("counter", "", "", "", *lines)


async def test_further_offers_can_be_refused():
    assert (await reply("refuse"))[0] == Decline(7, no_more=True)


async def test_someone_who_refuses_offers_is_not_among_the_partners():
    action, shown = await answer(MANAGING, "trade", "", "10", "", "", "", "", refusing=[2])
    assert action == Offer(3, Side(10))
    assert "Cy takes no more offers this turn." in shown


async def test_the_maker_sees_what_changed_and_sends_it_with_one_choice():
    action, shown = await answer(MANAGING, "agree", counter=COUNTER)
    assert action == Offer(3, COUNTER.terms.give, COUNTER.terms.take)
    assert (
        "(you give $120, not $50; you also give Dockside Station; you no longer give Tannery Row;"
        " you also get 1 Green Light)"
    ) in " ".join(shown.split())


async def test_the_maker_can_change_a_counter_in_turn():
    action, _ = await answer(MANAGING, "counter", "", "80", "", "", "", "", counter=COUNTER)
    assert action == Offer(3, Side(80, (5,)), COUNTER.terms.take)


async def test_enter_never_agrees_and_nor_can_someone_who_may_not_offer():
    assert not isinstance((await answer(MANAGING, "", counter=COUNTER))[0], Offer)
    assert (
        "Your choices are: buy, pass."
        in (await answer({"buy": True, "pass": True}, "agree", "", counter=COUNTER))[1]
    )


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        (events.Rolled(0, (1, 2)), True),
        (events.WentOut(2, "resigned"), True),
        (events.WentOut(3, "resigned"), False),
        (events.Offered(2, 0, 2, Side(1), Side()), False),
        (events.TurnStarted(2, 1), False),
    ],
)
def test_a_counter_stands_until_it_is_out_of_date(later, stands):
    watch = CounterWatch()
    offered = events.Offered(1, 0, 3, COUNTER.offered.give, COUNTER.offered.take)
    watch.hear([offered, events.Declined(1, 3, counter=COUNTER.terms), later])
    assert watch.standing == (COUNTER if stands else None)
