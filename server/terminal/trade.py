"""Putting an offer or a counter together. The server judges whether it is allowed."""

from moguls.engine.actions import MAX_REMARK_CHARS, Decline, Offer, Side, Terms
from moguls.server.terminal.counters import Counter
from moguls.server.terminal.dialogue import Back, Dialogue
from moguls.server.terminal.scene import Scene
from moguls.server.terminal.screen import money, plain


async def build_offer(dialogue: Dialogue, scene: Scene) -> Offer:
    return await _offer(dialogue, scene, await _pick_partner(dialogue, scene), Terms())


async def rework_counter(dialogue: Dialogue, scene: Scene, counter: Counter) -> Offer:
    """The maker's next offer, starting from the partner's terms."""
    return await _offer(dialogue, scene, counter.partner, counter.terms)


async def build_counter(dialogue: Dialogue, scene: Scene) -> Decline:
    """The answer to the open offer, starting from its terms."""
    offer, offered = scene.game.state["offer"], scene.open_terms()
    maker, before = offer["from"], Terms(offered.take, offered.give)
    mine = await _edit(dialogue, scene, maker, before)
    if not scene.changes(before, mine):
        dialogue.screen.tell("You changed nothing. To take those terms, `accept` them.", "red")
        raise Back
    reason = await _ask_reason(dialogue)
    name = scene.names[maker]
    await _confirm(dialogue, f"You would give {name} {scene.side(mine.give)} for {scene.side(mine.take)}.")
    return Decline(offer["id"], reason, Terms(mine.take, mine.give))


async def _pick_partner(dialogue: Dialogue, scene: Scene) -> int:
    state = scene.game.state
    refusing = state.get("refusing", [])
    for seat in refusing:
        dialogue.screen.tell(f"{scene.names[seat]} takes no more offers this turn.", "dim")
    others = [
        seat
        for seat in range(len(scene.names))
        if seat != scene.game.seat and seat not in refusing and not state["players"][str(seat)]["out"]
    ]
    if len(others) == 1:
        dialogue.screen.tell(f"You are trading with {scene.names[others[0]]}.")
        return others[0]
    options = {number: scene.player(seat) for number, seat in enumerate(others, 1)}
    return others[await dialogue.pick("With whom?", options) - 1]


async def _offer(dialogue: Dialogue, scene: Scene, partner: int, start: Terms) -> Offer:
    terms, name = await _edit(dialogue, scene, partner, start), scene.names[partner]
    await _confirm(dialogue, f"You offer {name} {scene.side(terms.give)} for {scene.side(terms.take)}.")
    return Offer(partner, terms.give, terms.take)


async def _confirm(dialogue: Dialogue, summary: str) -> None:
    dialogue.screen.tell(summary)
    if await dialogue.ask("Send it? [yes]") not in ("", "y", "yes"):
        raise Back


async def _ask_reason(dialogue: Dialogue) -> str | None:
    while len(reason := await dialogue.text("A reason, if you like")) > MAX_REMARK_CHARS:
        dialogue.screen.tell(f"Type up to {MAX_REMARK_CHARS} characters, or `back`.", "red")
    return reason or None


async def _edit(dialogue: Dialogue, scene: Scene, partner: int, start: Terms) -> Terms:
    """Terms as this player sees them. Enter keeps each part of `start`."""
    assert scene.game.seat is not None
    give = await _edit_side(dialogue, scene, scene.game.seat, "you give", start.give)
    return Terms(give, await _edit_side(dialogue, scene, partner, "you get", start.take))


async def _edit_side(dialogue: Dialogue, scene: Scene, seat: int, role: str, start: Side) -> Side:
    holder = scene.game.state["players"][str(seat)]
    squares = await _edit_squares(dialogue, scene, scene.owned_by(seat), role, start.squares)
    most_cash, most_cards = holder["cash"], len(holder["cards"])
    cash = await _edit_count(dialogue, f"Cash {role}, up to {money(most_cash)}", most_cash, start.cash)
    cards = await _edit_count(dialogue, f"Green Lights {role}, up to {most_cards}", most_cards, start.cards)
    return Side(cash, squares, cards)


async def _edit_squares(
    dialogue: Dialogue, scene: Scene, owned: list[int], role: str, start: tuple[int, ...]
) -> tuple[int, ...]:
    if not owned:
        return ()
    dialogue.list_options({at: scene.square(at) + plain(f"  {scene.condition(at)}", "dim") for at in owned})
    question = f"Squares {role}, or `none`" if start else f"Squares {role}"
    hint = "Type numbers from the list above, `none`, or `back`."
    return tuple(sorted(set(await dialogue.numbers(question, sorted(start), set(owned).issuperset, hint))))


async def _edit_count(dialogue: Dialogue, question: str, most: int, start: int) -> int:
    if not most:
        return 0
    hint = f"Type a whole number from 0 to {most}, or `back`."
    given = await dialogue.numbers(
        question, [min(start, most)], lambda given: len(given) < 2 and sum(given) <= most, hint
    )
    return sum(given)
