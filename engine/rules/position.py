"""All that is public in a game, laid out for quick reading. Nothing here leads to the decks or the dice."""

from typing import NamedTuple

from msgspec import Struct

from moguls.engine.actions import Side
from moguls.engine.board import TOWER, Board
from moguls.engine.documents import Charge, Deck, Ending, Phase


class Rules(Struct, frozen=True):
    """What a table chooses before the game."""

    start_cash: int = 1500
    round_limit: int | None = None
    jackpot: bool = False


class Player(Struct, gc=False):
    seat: int
    cash: int
    at: int = 0
    jam: bool = False
    tries: int = 0
    cards: tuple[Deck, ...] = ()  # Green Lights, oldest first.
    out: bool = False
    estate: int = 0  # What squares and buildings add to net worth.


class Debt(Struct, frozen=True, gc=False):
    """A charge that is due. `to` is None for the bank."""

    seat: int
    amount: int
    to: int | None
    reason: Charge


class OpenOffer(Struct, frozen=True, gc=False):
    """`seat` would hand `give` to the seat `to`, and receive `take`."""

    id: int
    seat: int
    to: int
    give: Side
    take: Side


class Outcome(NamedTuple):
    reason: Ending
    places: tuple[int, ...]  # By seat. The winners have place 1.


class Choices:
    """What `allowed` has worked out about one seat's deeds, and the squares to work out again."""

    __slots__ = ("squares", "stale")

    def __init__(self) -> None:
        self.squares: dict[str, list[int]] = {}
        self.stale: set[int] = set()


class Position:
    """Bots read this; only the rules write it. `owners`, `buildings` and `mortgaged` go by square."""

    __slots__ = (
        "board",
        "buildings",
        "choices",
        "debt",
        "dice",
        "jackpot",
        "mortgaged",
        "offer",
        "outcome",
        "owners",
        "phase",
        "players",
        "refusing",
        "round",
        "rules",
        "touched",
        "turn",
    )

    def __init__(self, board: Board, rules: Rules, players: int) -> None:
        self.board = board
        self.rules = rules
        self.phase: Phase = "roll"
        self.turn = 0
        self.round = 1
        self.dice: tuple[int, int] | None = None
        self.jackpot = 0
        self.players = [Player(seat, rules.start_cash) for seat in range(players)]
        self.owners: list[int | None] = [None] * len(board.squares)
        self.buildings = [0] * len(board.squares)
        self.mortgaged = [False] * len(board.squares)
        self.debt: Debt | None = None
        self.offer: OpenOffer | None = None
        self.refusing: tuple[int, ...] = ()  # Seats that take no more offers this turn, in order.
        self.outcome: Outcome | None = None
        self.choices = [Choices() for _ in range(players)]
        self.touched: set[int] = set()  # Squares whose deeds changed since the last patch.

    @property
    def dice_total(self) -> int:
        return self.dice[0] + self.dice[1] if self.dice else 0

    @property
    def owed(self) -> int:
        """The open debt's amount, or 0."""
        return self.debt.amount if self.debt else 0

    def worth(self, seat: int) -> int:
        player = self.players[seat]
        return player.cash + player.estate

    def squares_of(self, seat: int) -> list[int]:
        return [square for square, owner in enumerate(self.owners) if owner == seat]

    def rivals(self, seat: int) -> list[int]:
        """The other players still in, in turn order from `seat`."""
        return [player.seat for player in self.players[seat + 1 :] + self.players[:seat] if not player.out]

    def owns_group(self, seat: int, square: int) -> bool:
        """Whether `seat` has the whole of a square's district (or every station, or every farm)."""
        for other in self.board.groups[square]:
            if self.owners[other] != seat:
                return False
        return self.owners[square] == seat

    def is_for_sale(self, square: int) -> bool:
        return self.owners[square] is None and self.board.squares[square].price > 0

    def is_built_up(self, square: int) -> bool:
        """Whether anything is built in a square's district."""
        for street in self.board.groups[square]:  # noqa: SIM110 - any() takes three times as long
            if self.buildings[street]:
                return True
        return False

    def rent_due(self, square: int, dice_total: int) -> int:
        """What a visitor pays the owner of `square`."""
        owner = self.owners[square]
        if owner is None or self.mortgaged[square]:
            return 0
        deed = self.board.squares[square]
        if deed.kind == "street":
            if self.buildings[square]:
                return deed.rent[self.buildings[square]]
            doubled = self.owns_group(owner, square) and not self.is_built_up(square)
            return deed.rent[0] * (2 if doubled else 1)
        held = [self.owners[other] for other in self.board.groups[square]].count(owner)
        if deed.kind == "station":
            return self.board.station_rent[held - 1]
        return self.board.farm_rent[held - 1] * dice_total

    def repair_bill(self, seat: int, home: int, tower: int) -> int:
        heights = (self.buildings[square] for square in self.squares_of(seat))
        return sum(tower if height == TOWER else home * height for height in heights)

    def raises(self, square: int) -> int:
        """What selling a square's buildings and then mortgaging it would bring."""
        deed = self.board.squares[square]
        return 0 if self.mortgaged[square] else deed.mortgage + deed.sale * self.buildings[square]

    def can_raise(self, seat: int) -> int:
        """What every sale and mortgage still open to `seat` would bring."""
        return sum(map(self.raises, self.squares_of(seat)))

    def value(self, square: int) -> int:
        """What a square adds to its owner's net worth."""
        deed = self.board.squares[square]
        return (
            deed.mortgage if self.mortgaged[square] else deed.price + deed.building * self.buildings[square]
        )

    def set_deed(self, square: int, owner: int | None, buildings: int = 0, mortgaged: bool = False) -> None:
        """The one way in which a deed changes, so that net worth, `choices` and `touched` stay true."""
        if (previous := self.owners[square]) is not None:
            self.players[previous].estate -= self.value(square)
            self.choices[previous].stale.update(self.board.groups[square])
        self.touched.add(square)
        self.owners[square] = owner
        self.buildings[square] = buildings
        self.mortgaged[square] = mortgaged
        if owner is not None:
            self.players[owner].estate += self.value(square)
            self.choices[owner].stale.update(self.board.groups[square])
