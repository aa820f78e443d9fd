"""Who may do what, and when. `legal` and `refusal` read the same tables, so they cannot disagree.

A turn begins in `roll`. The roll may stop at `buy` or at a `debt`, and then leads to `roll` again after a
double, or else to `end`. An open offer holds up every phase. Whoever is still in may always resign.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, get_args

from moguls.engine.actions import Accept, Action, Build, Decline, Mortgage, Offer, Redeem, Sell, Withdraw
from moguls.engine.board import Square
from moguls.engine.documents import Legal, Phase
from moguls.engine.refusals import Reason
from moguls.engine.rules import conditions
from moguls.engine.rules.position import Player, Position

_MANAGING = ("build", "sell", "mortgage", "redeem")
_DEBTOR = ("pay", "bankrupt", "sell", "mortgage")
_MAKER, _RECEIVER = ("withdraw",), ("accept", "decline")  # Of an offer.
_ANSWERS = (*_RECEIVER, *_MAKER)

_ON_TURN: dict[Phase, tuple[str, ...]] = {
    "roll": ("roll", "pay_toll", "use_card", "offer", *_MANAGING),
    "buy": ("buy", "pass"),
    "debt": (*_DEBTOR, "offer"),
    "end": ("end_turn", "offer", *_MANAGING),
}
_WITHOUT_SQUARE = {
    names: tuple(name for name in names if name not in _MANAGING)
    for names in (*_ON_TURN.values(), _DEBTOR, _MAKER, _RECEIVER)
}
_WRONG_PHASE: dict[Phase, Reason] = {
    "roll": Reason.MUST_ROLL,
    "buy": Reason.MUST_BUY_OR_PASS,
    "debt": Reason.MUST_SETTLE_DEBT,
    "end": Reason.MUST_END_TURN,
}

_CONDITIONS: dict[str, Callable[[Position, Player], Reason | None]] = {
    "buy": conditions.against_buying,
    "pay_toll": conditions.against_toll,
    "use_card": conditions.against_green_light,
    "pay": conditions.against_paying,
    "bankrupt": conditions.against_bankruptcy,
}
_SQUARE_CONDITIONS: dict[str, Callable[[Position, int, int], Reason | None]] = {
    "build": conditions.against_building,
    "sell": conditions.against_selling,
    "mortgage": conditions.against_mortgaging,
    "redeem": conditions.against_redeeming,
}
_COSTS: dict[str, Callable[[Square], int]] = {"build": attrgetter("building"), "redeem": attrgetter("redeem")}

_NAMES: dict[type, str] = {kind: kind.__struct_config__.tag for kind in get_args(Action)}
_ON_A_SQUARE = (Build, Sell, Mortgage, Redeem)
_ON_AN_OFFER = (Accept, Decline, Withdraw)


def legal(position: Position) -> Legal:
    """Exactly what `refusal` would let through, `resign` aside."""
    found: dict[str, Any] = {}
    for seat, names in _open_moves(position).items():
        player = position.players[seat]
        moves: dict[str, Any] = {}
        for name in _WITHOUT_SQUARE[names]:
            if name not in _CONDITIONS or not _CONDITIONS[name](position, player):
                moves[name] = True
        for name, squares in _choices(position, seat).items():
            if name in names and (affordable := _affordable(position, player, name, squares)):
                moves[name] = affordable
        if position.refusing and len(position.refusing) == len(position.rivals(seat)):
            moves.pop("offer", None)
        elif position.debt is not None and "offer" in moves:
            moves["offer"] = moves.pop("offer")  # A seeded bot may depend on the order.
        found[str(seat)] = moves
    return found


def refusal(position: Position, seat: int, action: Action) -> Reason | None:
    """Why `seat` may not take `action` now, or None."""
    if position.phase == "over":
        return Reason.GAME_OVER
    if not 0 <= seat < len(position.players):
        return Reason.NO_SUCH_SEAT
    player, name = position.players[seat], _NAMES[type(action)]
    if player.out:
        return Reason.PLAYER_OUT
    if name not in _open_moves(position).get(seat, ()):
        return None if name == "resign" else _wrong_moment(position, seat, name)
    if name in _CONDITIONS:
        return _CONDITIONS[name](position, player)
    if isinstance(action, _ON_A_SQUARE):
        return (
            conditions.against_owning(position, seat, action.square)
            or _SQUARE_CONDITIONS[name](position, seat, action.square)
            or (None if _affordable(position, player, name, [action.square]) else Reason.NOT_ENOUGH_CASH)
        )
    if isinstance(action, _ON_AN_OFFER):
        if not position.offer or position.offer.id != action.offer:
            return Reason.NO_SUCH_OFFER
        return conditions.against_declining(position, player, action) if isinstance(action, Decline) else None
    if isinstance(action, Offer):
        return conditions.against_offering(position, player, action)
    return None


def _open_moves(position: Position) -> dict[int, tuple[str, ...]]:
    """By seat, the actions for which it is the right moment."""
    if (offer := position.offer) is not None:
        return {offer.seat: _MAKER, offer.to: _RECEIVER}
    if (debt := position.debt) is not None and debt.seat != position.turn:
        return {debt.seat: _DEBTOR}
    return {} if position.phase == "over" else {position.turn: _ON_TURN[position.phase]}


def _wrong_moment(position: Position, seat: int, name: str) -> Reason:
    if name in _ANSWERS:
        return Reason.NOT_YOUR_OFFER if position.offer else Reason.NO_SUCH_OFFER
    if position.offer:
        return Reason.OFFER_OPEN
    if seat in _open_moves(position):
        return _WRONG_PHASE[position.phase]
    return Reason.AWAITING_DEBTOR if seat == position.turn else Reason.NOT_YOUR_TURN


def _choices(position: Position, seat: int) -> dict[str, list[int]]:
    """By action, the squares that its condition allows, if any. Only those near a change are asked about."""
    choices = position.choices[seat]
    if stale := choices.stale:
        before, choices.squares = choices.squares, {}
        owned = [square for square in stale if position.owners[square] == seat]
        for name, against in _SQUARE_CONDITIONS.items():
            allowed = set(before[name]) - stale if name in before else set()
            for square in owned:
                if not against(position, seat, square):
                    allowed.add(square)
            if allowed:
                choices.squares[name] = sorted(allowed)
        stale.clear()
    return choices.squares


def _affordable(position: Position, player: Player, name: str, squares: list[int]) -> list[int]:
    if name not in _COSTS:
        return list(squares)
    cost, deeds = _COSTS[name], position.board.squares
    return [square for square in squares if cost(deeds[square]) <= player.cash]
