"""The choices that come with a roll: whether to buy, and whether to leave the Traffic Jam."""

from moguls.engine.bots.money.raising import turns_left
from moguls.engine.bots.value.danger import hazards, next_turn
from moguls.engine.bots.value.survey import Survey
from moguls.engine.rules.position import Position

_BARGAIN = 0.6
"""By how much of its price a square from the bank is worth more than it costs."""
_REMOTE = 0.02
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
    ahead = next_turn(survey, position, seat)
    return all(amount <= funds or ahead[at] < _REMOTE for at, amount in hazards(survey, position, seat))


def should_leave_jam(survey: Survey, position: Position, seat: int) -> bool:
    """Whether a turn on the move brings more, in pay and squares to buy, than it costs in rent."""
    if turns_left(position, _TOLL_TURNS) < _TOLL_TURNS:
        return False
    # Rent counts twice: it is a rival's gain too.
    owners, toll = position.owners, survey.board.toll
    dangers = hazards(survey, position, seat)
    charges = sum([survey.odds[at] * amount * (1 if owners[at] is None else 2) for at, amount in dangers])
    cash = position.players[seat].cash - toll
    for_sale = [deed for deed in survey.deeds if owners[deed.at] is None and deed.price <= cash]
    bargains = _BARGAIN * sum([survey.odds[deed.at] * deed.price for deed in for_sale])
    return survey.salary + bargains - charges > toll / 4
