"""The choices that come with a roll: whether to buy, and whether to leave the Traffic Jam."""

from moguls.engine.bots.money.raising import turns_left
from moguls.engine.bots.value.danger import hazards
from moguls.engine.bots.value.survey import Survey
from moguls.engine.rules.position import Position

_BARGAIN = 0.6
"""By how much of its price a square from the bank is worth more than it costs."""
_TOLL_TURNS = 12
"""With fewer turns left in the game, the toll is not earned back."""


def should_buy(survey: Survey, position: Position, seat: int) -> bool:
    """Always, unless it leaves too little for the rents ahead and the square changes nobody's prospects."""
    player = position.players[seat]
    deed = survey.board.squares[player.at]
    if player.cash >= survey.unit or not any(position.buildings):
        return True
    others = {position.owners[at] for at in survey.board.groups[deed.at] if at != deed.at}
    if len(others - {None}) <= 1 and others != {None}:
        return True
    funds = player.cash - deed.price + deed.mortgage
    return all(each.amount <= funds for each in hazards(survey, position, seat) if each.next_turn > 0.02)


def should_leave_jam(survey: Survey, position: Position, seat: int) -> bool:
    """Whether a turn on the move brings more, in pay and squares to buy, than it costs in rent."""
    if turns_left(position, _TOLL_TURNS) < _TOLL_TURNS:
        return False
    cash = position.players[seat].cash - survey.board.toll
    for_sale = sum(
        [
            survey.odds[deed.at] * deed.price
            for deed, owner in zip(survey.board.squares, position.owners, strict=True)
            if owner is None and deed.price <= cash
        ]
    )
    # Rent counts twice: it is a rival's gain too.
    rent = sum(
        [
            each.amount * each.any_turn * (1 + (each.to is not None))
            for each in hazards(survey, position, seat)
        ]
    )
    return survey.salary + _BARGAIN * for_sale - rent > survey.board.toll / 4
