"""Picks a move from `legal`, with no knowledge of the rules."""

import random
from typing import Any

from moguls.engine.documents import Legal, State

# Eager to buy and build, so that games reach rents, debts and bankruptcies.
_WEIGHTS = {
    "roll": 20.0,
    "end_turn": 20.0,
    "buy": 20.0,
    "pass": 1.0,
    "build": 30.0,
    "redeem": 4.0,
    "mortgage": 0.2,
    "sell": 0.1,
    "pay_toll": 10.0,
    "use_card": 40.0,
    "pay": 1000.0,
    "bankrupt": 1000.0,
    "offer": 1.0,
    "accept": 6.0,
    "decline": 3.0,
    "withdraw": 1.0,
}
_ANSWERS = ("accept", "decline", "withdraw")
_HIGHEST_ASKING_PRICE = 250


def choose(state: State, legal: Legal) -> tuple[int, dict[str, Any]] | None:
    """A seat and its action, or None if nobody has a move."""
    options: list[tuple[str, str, Any]] = [
        (seat, name, detail)
        for seat, moves in legal.items()
        for name, detail in moves.items()
        # A square that may be mortgaged may be traded too; a debtor's offer has further conditions.
        if name in _WEIGHTS and (name != "offer" or ("mortgage" in moves and "debt" not in state))
    ]
    if not options:
        return None
    seat, name, detail = random.choices(options, [_WEIGHTS[option[1]] for option in options])[0]
    action: dict[str, Any] = {"type": name}
    if name == "offer":
        action |= _sale(state, seat, random.choice(legal[seat]["mortgage"]))
    elif name in _ANSWERS:
        action["offer"] = state["offer"]["id"]
    elif isinstance(detail, list):
        action["square"] = random.choice(detail)
    return int(seat), action


def _sale(state: State, seller: str, square: int) -> dict[str, Any]:
    players = state["players"]
    buyer = random.choice([seat for seat, player in players.items() if seat != seller and not player["out"]])
    price = random.randint(0, min(players[buyer]["cash"], _HIGHEST_ASKING_PRICE))
    return {"to": int(buyer), "give": {"squares": [square]}, "take": {"cash": price}}
