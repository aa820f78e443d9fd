"""How many offers a turn may have. This is no rule of the engine's, since older records have more."""

from msgspec import structs

from moguls.engine import Action, Decline, Game, Offer
from moguls.engine.documents import Legal
from moguls.engine.explaining import Blocked
from moguls.engine.patch import Patch
from moguls.protocol.errors import ErrorCode
from moguls.server.refusal import Refusal

OFFERS_PER_TURN = 50

_CODE = ErrorCode.TOO_MANY_OFFERS
_NO_COUNTER = "The other player has no offers left this turn, so they could not send those terms."


def offers_after(offers: int, action: Action, patch: Patch) -> int:
    """The turn's count after a move. Only the player on turn makes offers."""
    return 0 if "turn" in patch else offers + (type(action) is Offer)


# The rest applies once the turn's offers are used up.


def check(game: Game, seat: int, action: Action) -> None:
    """Where the rules forbid the move at this moment, their own reason is left to stand."""
    if type(action) is Offer and _rules_allow_offer(game, seat):
        raise Refusal(_CODE)
    offer = game.position.offer
    if type(action) is Decline and action.counter and offer and (offer.id, offer.to) == (action.offer, seat):
        raise Refusal(_CODE, _NO_COUNTER)


def without_counter(action: Action) -> Action:
    return structs.replace(action, counter=None) if type(action) is Decline else action


def legal(game: Game) -> Legal:
    moves = game.legal()
    moves.get(str(game.turn), {}).pop("offer", None)
    return moves


def blocked(game: Game, seat: int, by_rules: list[Blocked]) -> list[Blocked]:
    if not _rules_allow_offer(game, seat):
        return by_rules
    limit = Blocked(move="offer", code=_CODE.value, message=_CODE.sentence)
    return [limit, *(each if each.to is None else structs.replace(limit, to=each.to) for each in by_rules)]


def _rules_allow_offer(game: Game, seat: int) -> bool:
    return "offer" in game.legal().get(str(seat), {})
