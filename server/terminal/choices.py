"""From `legal` to a menu, and from the player's answer to an action."""

from typing import Any, cast

import msgspec
from rich.text import Text

from moguls.engine.actions import Action, Decline, Offer
from moguls.server.terminal.dialogue import Dialogue
from moguls.server.terminal.scene import Scene
from moguls.server.terminal.screen import money, plain
from moguls.server.terminal.trade import build_counter, build_offer, rework_counter

# By choice, its word in the menu. Enter takes the first that is open.
_WORDS = {
    "decline": "decline",
    "accept": "accept",
    "withdraw": "withdraw",
    "roll": "roll",
    "buy": "buy",
    "pass": "pass",
    "pay": "pay",
    "bankrupt": "bankrupt",
    "end_turn": "end",
    "pay_toll": "toll",
    "use_card": "card",
    "build": "build",
    "mortgage": "mortgage",
    "sell": "sell",
    "redeem": "redeem",
    "offer": "trade",
    "agree": "agree",
    "counter": "counter",
    "no_more": "refuse",
}
# By action on a square, the board's field with the sum at stake, and which way it goes.
_SUMS = {
    "build": ("building", "costs"),
    "sell": ("sale", "brings"),
    "mortgage": ("mortgage", "brings"),
    "redeem": ("redeem", "costs"),
}


async def choose_action(dialogue: Dialogue, scene: Scene) -> Action:
    """Raises `Back` if the player changes their mind half way."""
    name, argument = await _choose_from_menu(dialogue, scene)
    if name == "offer":
        return await build_offer(dialogue, scene)
    if name == "no_more":
        return Decline(scene.game.state["offer"]["id"], no_more=True)
    if counter := scene.counter:
        if name == "agree":
            return Offer(counter.partner, counter.terms.give, counter.terms.take)
        if name == "counter":
            return await rework_counter(dialogue, scene, counter)
    if name == "counter":
        return await build_counter(dialogue, scene)
    action: dict[str, Any] = {"type": name}
    if name in _SUMS:
        action["square"] = await _choose_square(dialogue, scene, name, argument)
    elif name in ("accept", "decline", "withdraw"):
        action["offer"] = scene.game.state["offer"]["id"]
    return cast(Action, msgspec.convert(action, Action))


def _open_choices(scene: Scene) -> list[str]:
    names = set(scene.game.moves)
    if "decline" in names:
        names |= {"counter", "no_more"}
    if scene.counter:
        names |= {"agree", "counter"}
    return [name for name in _WORDS if name in names]


async def _choose_from_menu(dialogue: Dialogue, scene: Scene) -> tuple[str, str]:
    menu = {str(number): name for number, name in enumerate(_open_choices(scene), 1)}
    entries = [Text.assemble((number, "bold"), f" {_WORDS[name]}") for number, name in menu.items()]
    dialogue.screen.tell(scene.situation(), "green")
    dialogue.screen.show(Text("  ") + Text("   ").join(entries))
    while True:
        word, _, argument = (await dialogue.ask(f"[{_WORDS[menu['1']]}]") or "1").partition(" ")
        exact = [name for number, name in menu.items() if word in (number, name, _WORDS[name])]
        meant = exact or [name for name in menu.values() if _WORDS[name].startswith(word)]
        if len(meant) == 1:
            return meant[0], argument
        words = ", ".join(_WORDS[name] for name in menu.values())
        dialogue.screen.tell(f"Your choices are: {words}. Type `help` for more.", "red")


async def _choose_square(dialogue: Dialogue, scene: Scene, name: str, argument: str) -> int:
    squares = cast(dict[str, list[int]], scene.game.moves)[name]
    if argument in map(str, squares):
        return int(argument)
    field, verb = _SUMS[name]
    options = {}
    for at in squares:
        notes = scene.condition(at), f"{verb} {money(getattr(scene.board.squares[at], field))}"
        options[at] = scene.square(at) + plain("  " + ", ".join(filter(None, notes)), "dim")
    return await dialogue.pick("Which square?", options)
