"""The least harmful move, for a player who stays silent."""

from moguls.engine.actions import Action, Bankrupt, Decline, EndTurn, Mortgage, Pass, Pay, Roll, Sell
from moguls.engine.documents import Phase
from moguls.engine.refusals import Reason, Refused
from moguls.engine.rules.allowed import legal
from moguls.engine.rules.position import Debt, Position

_PLAIN: dict[Phase, Action] = {"roll": Roll(), "buy": Pass(), "end": EndTurn()}


def fallback(position: Position) -> Action:
    if position.phase == "over":
        raise Refused(Reason.GAME_OVER)
    if position.offer is not None:
        return Decline(position.offer.id)
    if position.debt is not None:
        return _meet(position, position.debt)
    return _PLAIN[position.phase]


def _meet(position: Position, debt: Debt) -> Action:
    """Undoing a mortgage costs a tenth of what it raised, and a sale all of it, so mortgages go first."""
    moves = legal(position)[str(debt.seat)]
    if "pay" in moves:
        return Pay()
    if "bankrupt" in moves:
        return Bankrupt()
    deeds = position.board.squares
    short = debt.amount - position.players[debt.seat].cash

    # Spare whole groups. Then take the least that covers the rest of the debt, or failing that the least.
    def harm(square: int, raised: int) -> tuple[bool, bool, int]:
        return position.owns_group(debt.seat, square), raised < short, raised

    if "mortgage" in moves:
        return Mortgage(min(moves["mortgage"], key=lambda square: harm(square, deeds[square].mortgage)))
    return Sell(min(moves["sell"], key=lambda square: harm(square, deeds[square].sale)))
