"""What to build, mortgage and redeem at the end of a turn.

That is the one moment worth doing it in: the bot's own roll is behind it, and its rivals' are all to come.
"""

from collections.abc import Sequence

from moguls.engine.actions import Build, Mortgage, Redeem
from moguls.engine.bots.money.raising import loose_squares, turns_left, yield_of
from moguls.engine.bots.styles import Spending
from moguls.engine.bots.value.danger import Hazard, hazards
from moguls.engine.bots.value.growth import Growth, Step
from moguls.engine.bots.value.survey import Survey
from moguls.engine.documents import Moves
from moguls.engine.rules.position import Position

Work = list[Build | Mortgage | Redeem]

_WORTH_A_MORTGAGE = 1.3
"""Homes must yield this many times what the mortgaged square did, to make up for the fee."""
_LONG_GAME_TURNS = 1000
_BEYOND_NEXT_TURN = 0.5
"""How much the turns after the next count, when homes are set against their risk."""


def plan_work(
    survey: Survey, position: Position, seat: int, moves: Moves, growth: Growth | None, style: Spending
) -> Work:
    cash = position.players[seat].cash
    ahead = hazards(survey, position, seat)
    reserve = style.reserve * survey.unit + style.caution * sum(
        [each.amount * each.next_turn for each in ahead]
    )
    if growth is None or not growth.steps:
        return _redemptions(survey, position, moves, cash - 2 * reserve, style)

    loose = loose_squares(survey, position, seat, moves.get("mortgage", ())) if style.mortgages else []
    spare = sum([survey.board.squares[at].mortgage for at in loose])
    work, ends = _affordable(survey, position, growth, cash, loose, style.steps_max)
    steps = growth.steps[: len(ends)]
    if style.daring:
        count = _worth_the_risk(survey, position, seat, steps, cash + spare, ahead, style.daring)
    else:
        count, left = 0, cash + spare - reserve
        while count < len(steps) and (left := left - steps[count].cost) >= 0:
            count += 1
    return work[: ends[count - 1]] if count else []


def _affordable(
    survey: Survey, position: Position, growth: Growth, cash: int, loose: list[int], steps_max: int
) -> tuple[Work, list[int]]:
    """All that cash and good mortgages would pay for, and the length of that list after each step."""
    work: Work = []
    ends = []
    unused = iter(loose)
    for step, yields in zip(growth.steps[:steps_max], growth.yields, strict=False):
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
    ahead: Sequence[Hazard],
    daring: float,
) -> int:
    """How many steps to take, given where the rivals stand. Homes sell for half, so a shortfall is lost."""
    rivals = [survey.next_turn[position.players[rival].at] for rival in position.rivals(seat)]
    risks = [(each.amount, each.next_turn + _BEYOND_NEXT_TURN * each.any_turn) for each in ahead]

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

    def income(at: int) -> float:
        group = survey.board.groups[at]
        held = sum(1 << other for other in group if position.owners[other] == position.owners[at])
        return survey.stake(sum(1 << other for other in group), held, held & ~(1 << at), False).income

    work: Work = []
    within_reach = [at for at in moves.get("redeem", ()) if deeds[at].redeem <= cash]
    for at in sorted(within_reach, key=lambda at: -income(at) / deeds[at].redeem):
        if deeds[at].redeem <= cash and income(at) * turns > deeds[at].redeem - deeds[at].mortgage:
            work.append(Redeem(at))
            cash -= deeds[at].redeem
    return work[: style.steps_max]
