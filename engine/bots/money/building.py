"""What to build, mortgage and redeem at the end of a turn.

That is the one moment worth doing it in: the bot's own roll is behind it, and its rivals' are all to come.
"""

from collections.abc import Sequence

from moguls.engine.actions import Build, Mortgage, Redeem
from moguls.engine.bots.money.raising import loose_squares, turns_left, yield_of
from moguls.engine.bots.styles import Spending
from moguls.engine.bots.value.danger import hazards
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

    loose = loose_squares(survey, position, seat, moves.get("mortgage", ())) if style.mortgages else []
    funds = cash + sum([survey.board.squares[at].mortgage for at in loose])
    if funds < growth.steps[0].cost:
        return []
    work, ends = _affordable(survey, position, growth, cash, loose, style.steps_max)
    steps = growth.steps[: len(ends)]
    if style.daring:
        count = _worth_the_risk(survey, position, seat, steps, funds, style.daring)
    else:
        count, left = 0, funds - _reserve(survey, position, seat, style)
        while count < len(steps) and (left := left - steps[count].cost) >= 0:
            count += 1
    return work[: ends[count - 1]] if count else []


def _reserve(survey: Survey, position: Position, seat: int, style: Spending) -> float:
    expected = sum([each.amount * each.next_turn for each in hazards(survey, position, seat)])
    return style.reserve * survey.unit + style.caution * expected


def _affordable(
    survey: Survey, position: Position, growth: Growth, cash: int, loose: list[int], steps_max: int
) -> tuple[Work, list[int]]:
    """All that cash and good mortgages would pay for, and the length of that list after each step."""
    work: Work = []
    ends = []
    unused, turns = iter(loose), turns_left(position, _LONG_GAME_TURNS)
    for step, yields in zip(growth.steps[:steps_max], growth.yields, strict=False):
        if isinstance(step.action, Redeem) and yields * turns < _FEE:
            break
        while cash < step.cost:
            at = next(unused, None)
            if at is None or yields < _WORTH_A_MORTGAGE * yield_of(survey, position, at):
                return work, ends
            work.append(Mortgage(at))
            cash += survey.board.squares[at].mortgage
        cash -= step.cost
        work.append(step.action)
        ends.append(len(work))
    return work, ends


def _worth_the_risk(
    survey: Survey,
    position: Position,
    seat: int,
    steps: Sequence[Step],
    funds: int,
    daring: float,
) -> int:
    """How many steps to take, given where the rivals stand. Homes sell for half, so a shortfall is lost."""
    rivals = [survey.next_turn[position.players[rival].at] for rival in position.rivals(seat)]
    risks = [
        (each.amount, each.next_turn + _BEYOND_NEXT_TURN * each.any_turn)
        for each in hazards(survey, position, seat)
    ]

    def loss(funds: int) -> float:
        return sum([chance * (amount - funds) for amount, chance in risks if amount > funds])

    rent = 0.0
    best, best_count = -loss(funds), 0
    for count, step in enumerate(steps, 1):
        landings = sum([odds[step.action.square] for odds in rivals])
        rent += step.rent * landings + _BEYOND_NEXT_TURN * len(rivals) * step.income
        funds -= step.cost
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
