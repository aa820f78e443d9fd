"""From typed lines to actions, in positions that a game would reach only by luck."""

import io
from types import SimpleNamespace

import pytest
from rich.console import Console

from moguls.engine import Accept, Build, Decline, Mortgage, Offer, PayToll, Side, default_board, events
from moguls.protocol import GameView
from moguls.protocol import server_messages as news
from moguls.server.terminal.choices import choose_action
from moguls.server.terminal.dialogue import Back, Dialogue
from moguls.server.terminal.narrator import Narrator
from moguls.server.terminal.scene import Scene
from moguls.server.terminal.screen import Screen

SEATS = [news.SeatInfo(name, name, True) for name in ("Ada", "Bo", "Cy", "Di")]
PLAYER = {"cash": 300, "at": 0, "jam": False, "tries": 0, "cards": [], "out": False, "worth": 300}
STATE = {
    "phase": "roll",
    "turn": 0,
    "round": 1,
    "jackpot": 0,
    "players": {"0": PLAYER, "1": PLAYER | {"out": True}, "2": PLAYER, "3": PLAYER | {"cards": ["headline"]}},
    "squares": {
        str(at): {"owner": owner, "buildings": 0, "mortgaged": at == 39}
        for at, owner in {1: 0, 3: 0, 5: 0, 39: 3}.items()
    },
}
MANAGING = {"roll": True, "pay_toll": True, "offer": True, "build": [1, 3], "mortgage": [1, 3, 5]}


async def answer(moves, *lines, counter=None, **state):
    """The action that `lines` lead to, and all that was shown."""
    typed, output = list(lines), io.StringIO()

    async def line():
        return typed.pop(0)

    keyboard = SimpleNamespace(line=line, is_live=False)
    dialogue = Dialogue(None, Screen(Console(file=output, width=200)), keyboard, None)
    game = GameView(0, 0, {}, STATE | state, {"0": moves}, None)
    action = await choose_action(dialogue, Scene(game, SEATS, default_board(), counter))
    assert not typed
    return action, output.getvalue()


@pytest.mark.parametrize(
    ("lines", "action"),
    [
        (["2"], PayToll()),
        (["toll"], PayToll()),
        (["build 3"], Build(3)),
        (["b", ""], Build(1)),
        (["build 5", "5", "1 3", "x", "3"], Build(3)),
        (["buy", "9", "t", "MORT", "5"], Mortgage(5)),
    ],
)
async def test_only_what_is_legal_can_be_chosen(lines, action):
    assert (await answer(MANAGING, *lines))[0] == action


async def test_a_trade_is_built_from_what_each_side_holds():
    action, shown = await answer(MANAGING, "trade", "2", "39", "1,5", "301", "50", "39", "", "1", "")
    assert action == Offer(3, Side(50, (1, 5), 0), Side(0, (39,), 1))
    assert "Bo" not in shown
    assert "Di $50, Tannery Row, Dockside Station for Cloudline Plaza (mortgaged), 1 Green Light." in shown


@pytest.mark.parametrize("lines", [["build", "back"], ["trade", "1", "", "10", "", "no"]])
async def test_a_half_made_choice_can_be_dropped(lines):
    with pytest.raises(Back):
        await answer(MANAGING, *lines)


@pytest.mark.parametrize(("line", "action"), [("", Decline(7)), ("accept", Accept(7))])
async def test_an_offer_is_shown_and_enter_declines_it(line, action):
    nothing = {"cash": 0, "squares": [], "cards": 0}
    offer = {"id": 7, "from": 2, "to": 0, "give": nothing | {"cash": 90}, "take": nothing | {"squares": [3]}}
    chosen, shown = await answer({"accept": True, "decline": True}, line, offer=offer)
    assert chosen == action
    assert "Cy offers $90 for Kiln Yard." in shown


async def test_a_debt_shows_what_can_be_raised():
    debt = {"seat": 0, "amount": 400, "to": 2, "reason": "rent", "can_raise": 160}
    _, shown = await answer({"mortgage": [5]}, "", "", phase="debt", debt=debt)
    assert "You owe Cy $400. Sales and mortgages can raise $160." in shown
    assert "brings $100" in shown


def test_no_escape_from_a_server_reaches_the_terminal():
    evil, output = "a\x1b[2J\x9b\u202e\n[/]", io.StringIO()
    narrator = Narrator(Screen(Console(file=output, width=200)))
    seats = [news.SeatInfo("p", evil, True, colour=evil)] * 4
    happenings = [events.TurnStarted(0, 1), events.Declined(1, 0, evil)]
    for message in [
        news.Snapshot("t", 0, seats, default_board().document, STATE, {}, 0, []),
        news.Update(1, 0, happenings, {}, {}, cause="clock"),
        news.Update(2, 0, happenings, {}, {}),
        news.Chat([news.ChatLine("p", evil, evil)]),
        news.Notice(evil),
        news.Paused(evil),
    ]:
        narrator.hear(message)
    lines = output.getvalue().split("\n")[:-1]
    assert len(lines) == 9
    assert all(line.isprintable() and "[/]" in line for line in lines)
