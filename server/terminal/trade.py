"""Putting an offer together. The server judges whether it is allowed."""

from moguls.engine.actions import Offer, Side
from moguls.engine.documents import SideState
from moguls.server.terminal.dialogue import Back, Dialogue
from moguls.server.terminal.scene import Scene
from moguls.server.terminal.screen import money, plain


async def build_offer(dialogue: Dialogue, scene: Scene) -> Offer:
    me = scene.game.seat
    assert me is not None
    players = scene.game.state["players"]
    others = [seat for seat in range(len(players)) if seat != me and not players[str(seat)]["out"]]
    partner = others[0]
    if len(others) > 1:
        options = {number: scene.player(seat) for number, seat in enumerate(others, 1)}
        partner = others[await dialogue.pick("With whom?", options) - 1]
    give = await _build_side(dialogue, scene, me, "you give")
    take = await _build_side(dialogue, scene, partner, "you get")
    dialogue.screen.tell(f"You offer {scene.names[partner]} {scene.side(give)} for {scene.side(take)}.")
    if await dialogue.ask("Send it? [yes]") not in ("", "y", "yes"):
        raise Back
    return Offer(partner, _as_side(give), _as_side(take))


async def _build_side(dialogue: Dialogue, scene: Scene, seat: int, role: str) -> SideState:
    holder = scene.game.state["players"][str(seat)]
    side = SideState(cash=0, squares=[], cards=0)
    if owned := scene.owned_by(seat):
        dialogue.list_options(
            {at: scene.square(at) + plain(f"  {scene.condition(at)}", "dim") for at in owned}
        )
        chosen = await dialogue.numbers(
            f"Squares {role} [none]", set(owned).issuperset, "Type numbers from the list above, or `back`."
        )
        side["squares"] = sorted(set(chosen))
    if cash := holder["cash"]:
        side["cash"] = await _count(dialogue, f"Cash {role}, up to {money(cash)}", cash)
    if cards := len(holder["cards"]):
        side["cards"] = await _count(dialogue, f"Green Lights {role}, up to {cards}", cards)
    return side


async def _count(dialogue: Dialogue, question: str, most: int) -> int:
    hint = f"Type a whole number from 0 to {most}, or `back`."
    return sum(
        await dialogue.numbers(f"{question} [0]", lambda given: len(given) < 2 and sum(given) <= most, hint)
    )


def _as_side(side: SideState) -> Side:
    return Side(side["cash"], tuple(side["squares"]), side["cards"])
