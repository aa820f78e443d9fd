"""Raising cash in the order that loses least."""

from moguls.engine.actions import Mortgage, Sell
from moguls.engine.bots.value.survey import MEAN_THROW, Survey
from moguls.engine.documents import Moves
from moguls.engine.rules.position import Position

_TURNS_SHORT = 30
"""For how many turns a player who raises cash goes without the rent."""


def turns_left(position: Position, at_most: float) -> float:
    if (limit := position.rules.round_limit) is None:
        return at_most
    return min(at_most, (limit - position.round + 0.5) * sum(not player.out for player in position.players))


def yield_of(survey: Survey, position: Position, at: int) -> float:
    """The income that a mortgage on a bare square gives up, for each dollar that it raises."""
    board, owners = survey.board, position.owners
    deed, group = board.squares[at], board.groups[at]
    held = [owners[other] for other in group].count(owners[at])
    if deed.district:
        rent = deed.rent[0] * (2 if held == len(group) else 1)
    else:
        rent = (
            board.station_rent[held - 1] if deed.kind == "station" else board.farm_rent[held - 1] * MEAN_THROW
        )
    return survey.odds[at] * rent / deed.mortgage


def cheapest_cash(survey: Survey, position: Position, moves: Moves, needed: int) -> Mortgage | Sell:
    """The sale or mortgage that loses least, in fees and rent, for each dollar that it raises."""
    deeds, turns = survey.board.squares, turns_left(position, _TURNS_SHORT)

    def mortgaging(at: int) -> float:
        deed = deeds[at]
        return deed.redeem / deed.mortgage - 1 + turns * yield_of(survey, position, at)

    def selling(at: int) -> float:
        deed, height = deeds[at], position.buildings[at]
        loss = (
            deed.building - deed.sale + turns * survey.odds[at] * (deed.rent[height] - deed.rent[height - 1])
        )
        return loss / min(deed.sale, needed)

    losses = [(mortgaging(at), at, False) for at in moves.get("mortgage", ())]
    losses += [(selling(at), at, True) for at in moves.get("sell", ())]
    _, at, sells = min(losses)
    return Sell(at) if sells else Mortgage(at)
