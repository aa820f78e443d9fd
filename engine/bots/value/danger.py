"""What a player may have to pay in the turns ahead."""

from itertools import compress

from moguls.engine.bots.value.survey import Survey
from moguls.engine.rules.position import Position


def hazards(survey: Survey, position: Position, seat: int) -> list[tuple[int, int]]:
    """Squares and their charges: taxes, stations and built-up streets. The rest are too small to plan for."""
    board, owners, buildings = survey.board, position.owners, position.buildings
    found = survey.taxes.copy()
    for deed in compress(board.squares, buildings):
        if owners[deed.at] != seat:
            found.append((deed.at, deed.rent[buildings[deed.at]]))
    masters = [owners[at] for at in survey.stations]
    for at, owner in zip(survey.stations, masters, strict=True):
        if owner is not None and owner != seat and not position.mortgaged[at]:
            found.append((at, board.station_rent[masters.count(owner) - 1]))
    return found


def next_turn(survey: Survey, position: Position, seat: int) -> tuple[float, ...]:
    """By square, the chance that `seat` lands there in its next turn."""
    return survey.next_turn[position.players[seat].at]
