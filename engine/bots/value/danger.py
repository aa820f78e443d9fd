"""What a player may have to pay in the turns ahead."""

from typing import NamedTuple

from moguls.engine.bots.value.survey import MEAN_THROW, Survey
from moguls.engine.rules.position import Position


class Hazard(NamedTuple):
    amount: int
    next_turn: float  # The chance of paying it in the player's next turn.
    any_turn: float  # And in a turn further off.
    to: int | None  # None for the bank.


def hazards(survey: Survey, position: Position, seat: int) -> list[Hazard]:
    """The taxes, and the rents of stations and built-up streets. Other rents are too small to plan for."""
    ahead, odds = survey.next_turn[position.players[seat].at], survey.odds
    found = [Hazard(amount, ahead[at], odds[at], None) for at, amount in survey.taxes]
    owners, squares = position.owners, survey.board.squares
    for at, height in enumerate(position.buildings):
        if height and owners[at] != seat:
            found.append(Hazard(squares[at].rent[height], ahead[at], odds[at], owners[at]))
    for at in survey.stations:
        if owners[at] not in (None, seat):
            found.append(Hazard(position.rent_due(at, MEAN_THROW), ahead[at], odds[at], owners[at]))
    return found
