"""A `Position` as the public `State` document, and back."""

from moguls.engine.actions import Side
from moguls.engine.board import Board
from moguls.engine.documents import (
    DebtState,
    OfferState,
    PlayerState,
    Result,
    SideState,
    SquareState,
    State,
)
from moguls.engine.rules.position import Debt, OpenOffer, Outcome, Player, Position, Rules


def state_of(position: Position) -> State:
    state: State = {
        "phase": position.phase,
        "turn": position.turn,
        "round": position.round,
        "jackpot": position.jackpot,
        "players": {str(player.seat): _player_state(player) for player in position.players},
        "squares": {
            str(square): square_state(position, square, owner)
            for square, owner in enumerate(position.owners)
            if owner is not None
        },
    }
    if position.dice is not None:
        state["dice"] = list(position.dice)
    if position.debt is not None:
        state["debt"] = debt_state(position, position.debt)
    if position.offer is not None:
        state["offer"] = offer_state(position.offer)
    if position.refusing:
        state["refusing"] = list(position.refusing)
    if position.outcome is not None:
        state["result"] = result_of(position, position.outcome)
    return state


def square_state(position: Position, square: int, owner: int) -> SquareState:
    return {"owner": owner, "buildings": position.buildings[square], "mortgaged": position.mortgaged[square]}


def debt_state(position: Position, debt: Debt) -> DebtState:
    state: DebtState = {
        "seat": debt.seat,
        "amount": debt.amount,
        "reason": debt.reason,
        "can_raise": position.can_raise(debt.seat),
    }
    if debt.to is not None:
        state["to"] = debt.to
    return state


def offer_state(offer: OpenOffer) -> OfferState:
    give, take = _side_state(offer.give), _side_state(offer.take)
    return {"id": offer.id, "from": offer.seat, "to": offer.to, "give": give, "take": take}


def result_of(position: Position, outcome: Outcome) -> Result:
    ranked = sorted((place, seat) for seat, place in enumerate(outcome.places))
    return {
        "winners": [seat for place, seat in ranked if place == 1],
        "reason": outcome.reason,
        "standings": [
            {"seat": seat, "place": place, "worth": position.worth(seat)} for place, seat in ranked
        ],
    }


def position_from(board: Board, rules: Rules, state: State) -> Position:
    """The inverse of `state_of`, for a state that it made."""
    position = Position(board, rules, len(state["players"]))
    position.phase = state["phase"]
    position.turn = state["turn"]
    position.round = state["round"]
    position.jackpot = state["jackpot"]
    for key, held in state["players"].items():
        position.players[int(key)] = Player(
            int(key), held["cash"], held["at"], held["jam"], held["tries"], tuple(held["cards"]), held["out"]
        )
    for key, deed in state["squares"].items():
        position.set_deed(int(key), deed["owner"], deed["buildings"], deed["mortgaged"])
    if dice := state.get("dice"):
        position.dice = dice[0], dice[1]
    if debt := state.get("debt"):
        position.debt = Debt(debt["seat"], debt["amount"], debt.get("to"), debt["reason"])
    if offer := state.get("offer"):
        give, take = _side_from(offer["give"]), _side_from(offer["take"])
        position.offer = OpenOffer(offer["id"], offer["from"], offer["to"], give, take)
    position.refusing = tuple(state.get("refusing", ()))
    if result := state.get("result"):
        by_seat = sorted(result["standings"], key=lambda standing: standing["seat"])
        position.outcome = Outcome(result["reason"], tuple(standing["place"] for standing in by_seat))
    return position


def _player_state(player: Player) -> PlayerState:
    return {
        "cash": player.cash,
        "at": player.at,
        "jam": player.jam,
        "tries": player.tries,
        "cards": list(player.cards),
        "out": player.out,
        "worth": player.cash + player.estate,
    }


def _side_state(side: Side) -> SideState:
    return {"cash": side.cash, "squares": list(side.squares), "cards": side.cards}


def _side_from(state: SideState) -> Side:
    return Side(state["cash"], tuple(state["squares"]), state["cards"])
