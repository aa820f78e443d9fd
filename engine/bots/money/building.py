"""What to build, mortgage and redeem at the end of a turn.

That is the one moment worth doing it in: the bot's own roll is behind it, and its rivals' are all to come.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from moguls.engine.actions import Build, Mortgage, Redeem
from moguls.engine.bots.money.raising import turns_left, yield_of
from moguls.engine.bots.styles import Spending
from moguls.engine.bots.value.danger import hazards, next_turn
from moguls.engine.bots.value.growth import Growth, Step
from moguls.engine.bots.value.survey import Survey
from moguls.engine.documents import Moves
from moguls.engine.rules.position import Position

Work = list[Build | Mortgage | Redeem]

_WORTH_A_MORTGAGE = 1.3
"""Homes must yield this many times what the mortgaged square did, to make up for the fee."""
_FEE = 0.1
_LONG_GAME_TURNS = 1000
_BEYOND_NEXT_TURN = 0.5
"""How much the turns after the next count, when homes are set against their risk."""


def plan_work(
    survey: Survey, position: Position, seat: int, moves: Moves, growth: Growth, style: Spending
) -> Work:
    cash = position.players[seat].cash
    if not growth.steps:
        if cash < 3 * style.reserve * survey.unit:
            return []
        return _redemptions(
            survey, position, moves, cash - 2 * _reserve(survey, position, seat, style), style
        )

    deeds, mortgageable = survey.board.squares, moves.get("mortgage", ()) if style.mortgages else ()
    loose = [at for at in mortgageable if not (deeds[at].district and position.owns_group(seat, at))]
    funds = cash + sum([deeds[at].mortgage for at in loose])
    steps = growth.steps[: style.steps_max]
    if funds < steps[0].cost + (0 if style.daring else style.reserve * survey.unit):
        return []
    if style.daring:
        count = _worth_the_risk(survey, position, seat, steps, funds, style.daring)
    else:
        count, left = 0, funds - _reserve(survey, position, seat, style)
        while count < len(steps) and (left := left - steps[count].cost) >= 0:
            count += 1
    return _financed(survey, position, zip(steps[:count], growth.yields, strict=False), cash, loose)


def _reserve(survey: Survey, position: Position, seat: int, style: Spending) -> float:
    ahead = next_turn(survey, position, seat)
    expected = sum([amount * ahead[at] for at, amount in hazards(survey, position, seat)])
    return style.reserve * survey.unit + style.caution * expected


def _financed(
    survey: Survey, position: Position, steps: Iterable[tuple[Step, float]], cash: int, loose: list[int]
) -> Work:
    """Each step, after the mortgages that pay for it, for as long as its yield is worth them."""
    work: Work = []
    loose = sorted(loose, key=partial(yield_of, survey, position))
    for step, yields in steps:
        if isinstance(step.action, Redeem) and yields * turns_left(position, _LONG_GAME_TURNS) < _FEE:
            break
        mortgages: Work = []
        while cash < step.cost:
            at = loose.pop(0)
            if yields < _WORTH_A_MORTGAGE * yield_of(survey, position, at):
                return work
            mortgages.append(Mortgage(at))
            cash += survey.board.squares[at].mortgage
        cash -= step.cost
        work += [*mortgages, step.action]
    return work


def _worth_the_risk(
    survey: Survey,
    position: Position,
    seat: int,
    steps: Sequence[Step],
    funds: int,
    daring: float,
) -> int:
    """How many steps to take, given where the rivals stand. Homes sell for half, so a shortfall is lost."""
    rivals = [next_turn(survey, position, rival) for rival in position.rivals(seat)]
    ahead, dangers = next_turn(survey, position, seat), hazards(survey, position, seat)
    risks = [(amount, ahead[at] + _BEYOND_NEXT_TURN * survey.odds[at]) for at, amount in dangers]

    def loss(funds: int) -> float:
        return sum([chance * (amount - funds) for amount, chance in risks if amount > funds])

    rent = 0.0
    best, best_count = -loss(funds), 0
    for count, step in enumerate(steps, 1):
        if (funds := funds - step.cost) < 0:
            break
        landings = sum([odds[step.action.square] for odds in rivals])
        rent += step.rent * landings + _BEYOND_NEXT_TURN * len(rivals) * step.income
        if (value := daring * rent - loss(funds)) > best:
            best, best_count = value, count
    return best_count


def _redemptions(survey: Survey, position: Position, moves: Moves, cash: float, style: Spending) -> Work:
    """With nothing to build, redeem the best earners, if there is time for them to earn back the fee."""
    deeds, turns = survey.board.squares, turns_left(position, _LONG_GAME_TURNS)

    within_reach = [at for at in moves.get("redeem", ()) if deeds[at].redeem <= cash]
    work: Work = []
    for yields, at in sorted([(yield_of(survey, position, at), at) for at in within_reach], reverse=True):
        if deeds[at].redeem <= cash and yields * turns > _FEE:
            work.append(Redeem(at))
            cash -= deeds[at].redeem
    return work[: style.steps_max]
