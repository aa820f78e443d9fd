"""What a player can ask the game to do. The class docstrings feed the JSON Schema."""

from typing import Annotated

from msgspec import Meta, Struct

from moguls.engine.unsafe_text import CONTROLS_AND_LINE_BREAKS

MIN_PLAYERS = 2
MAX_PLAYERS = 12
MAX_SQUARES = 120
MAX_CARDS = 64
MAX_CASH = 1_000_000_000
MAX_REMARK_CHARS = 120

Seat = Annotated[int, Meta(ge=0, lt=MAX_PLAYERS)]
SquareNumber = Annotated[int, Meta(ge=0, lt=MAX_SQUARES)]
Cash = Annotated[int, Meta(ge=0, le=MAX_CASH)]
OfferId = Annotated[int, Meta(ge=0, le=2**31 - 1)]

# Released clients may send direction overrides here, and stored games may hold them, so they are let through.
# A look-ahead, because Python's `$` lets a final newline through and JSON Schema has no `\Z`.
Remark = Annotated[
    str, Meta(max_length=MAX_REMARK_CHARS, pattern=rf"^(?![\s\S]*[{CONTROLS_AND_LINE_BREAKS}])")
]


class _Action(Struct, frozen=True, tag_field="type", omit_defaults=True, gc=False):
    pass


class Roll(_Action, frozen=True, tag="roll"):
    """Throw the dice and move, or try for a double in the Traffic Jam."""


class Buy(_Action, frozen=True, tag="buy"):
    """Buy the square you stand on."""


class Pass(_Action, frozen=True, tag="pass"):
    """Leave the square you stand on unowned."""


class EndTurn(_Action, frozen=True, tag="end_turn"):
    """Hand the turn to the next player."""


class PayToll(_Action, frozen=True, tag="pay_toll"):
    """Pay to leave the Traffic Jam, before rolling."""


class UseCard(_Action, frozen=True, tag="use_card"):
    """Play your oldest Green Light to leave the Traffic Jam, before rolling."""


class Pay(_Action, frozen=True, tag="pay"):
    """Pay your debt in full."""


class Bankrupt(_Action, frozen=True, tag="bankrupt"):
    """Give up all you own for a debt that you cannot cover."""


class Resign(_Action, frozen=True, tag="resign"):
    """Leave the game. All you own goes to the bank."""


class Build(_Action, frozen=True, tag="build"):
    """Add a home to a street, or turn its four homes into a tower."""

    square: SquareNumber


class Sell(_Action, frozen=True, tag="sell"):
    """Sell one building on a street, for half its cost."""

    square: SquareNumber


class Mortgage(_Action, frozen=True, tag="mortgage"):
    """Mortgage a square, for half its price."""

    square: SquareNumber


class Redeem(_Action, frozen=True, tag="redeem"):
    """Pay off a square's mortgage, plus a tenth."""

    square: SquareNumber


class Side(Struct, frozen=True, gc=False):
    """What one party to a trade hands over: cash, squares and a number of Green Lights."""

    cash: Cash = 0
    squares: Annotated[tuple[SquareNumber, ...], Meta(max_length=MAX_SQUARES)] = ()
    cards: Annotated[int, Meta(ge=0, le=2 * MAX_CARDS)] = 0


class Terms(Struct, frozen=True, gc=False):
    """A trade as its maker sees it: the maker hands over `give` and receives `take`."""

    give: Side = Side()
    take: Side = Side()


class Offer(_Action, frozen=True, tag="offer"):
    """Propose a trade to the seat `to`: you hand over `give` and receive `take`."""

    to: Seat
    give: Side = Side()
    take: Side = Side()


class Accept(_Action, frozen=True, tag="accept"):
    """Agree to the offer made to you."""

    offer: OfferId


class Decline(_Action, frozen=True, tag="decline"):
    """Turn down the offer made to you, with a reason if you like.

    Add either `counter`, terms that you would take, or `no_more`, to refuse further offers this turn.
    """

    offer: OfferId
    reason: Remark | None = None
    counter: Terms | None = None
    no_more: bool = False


class Withdraw(_Action, frozen=True, tag="withdraw"):
    """Take back your offer."""

    offer: OfferId


Action = (
    Roll
    | Buy
    | Pass
    | EndTurn
    | PayToll
    | UseCard
    | Pay
    | Bankrupt
    | Resign
    | Build
    | Sell
    | Mortgage
    | Redeem
    | Offer
    | Accept
    | Decline
    | Withdraw
)
