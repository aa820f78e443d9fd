"""What the bots know about a board. A set of squares is an int, with a bit for each square."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from statistics import median
from typing import Any, NamedTuple

from moguls.engine.board import Board
from moguls.engine.bots.value.growth import Growth, Plan, Site, plan_district
from moguls.engine.bots.value.odds import landing_odds

MEAN_THROW = 7
_CACHED = 4096

Standing = tuple[int, tuple[int, ...], tuple[bool, ...]]
"""A whole district: its squares, the buildings on each, and whether each is mortgaged."""
Picker = Callable[[Sequence[Any]], tuple[Any, ...]]
"""Takes one district's entries from a list that goes by square."""


def bits(squares: Iterable[int]) -> int:
    return sum(1 << at for at in squares)


def members(squares: int) -> tuple[int, ...]:
    found = []
    while squares:
        lowest = squares & -squares
        found.append(lowest.bit_length() - 1)
        squares ^= lowest
    return tuple(found)


class Stake(NamedTuple):
    """What one player has of one district, or of the stations, or of the farms, short of a whole district."""

    book: int  # Prices, less what it costs to redeem.
    spare: int  # What mortgages would raise.
    income: float
    hope: int  # How near the district is to whole: an index into `Outlook.hopes`.
    prize: float  # The income that the district could bring.


class Survey:
    """Get one from `survey_of`."""

    def __init__(self, board: Board) -> None:
        odds = landing_odds(board)
        self.board = board
        self.odds = [chance * odds.rolls_per_turn for chance in odds.per_roll]  # Landings a turn.
        self.next_turn = odds.next_turn
        self.bits = [1 << square.at for square in board.squares]
        self.groups = {bits(group): group for group in board.groups if group}
        self.districts = {
            squares: group for squares, group in self.groups.items() if board.squares[group[0]].district
        }
        self.pickers = {squares: _picker(group) for squares, group in self.districts.items()}
        self.deeds = [square for square in board.squares if square.price]
        self.taxes = [(square.at, square.amount) for square in board.squares if square.kind == "tax"]
        self.stations = [square.at for square in board.squares if square.kind == "station"]
        self.salary = board.payday * MEAN_THROW * odds.rolls_per_turn / len(board.squares)  # For a turn.
        self.stake = lru_cache(_CACHED)(self._stake)
        self.growth = lru_cache(_CACHED)(self._growth)
        self.groups_of = lru_cache(_CACHED)(self._groups_of)
        self.price = lru_cache(_CACHED)(self._price)
        self.plan = lru_cache(_CACHED)(self._plan)

        size = len(board.squares)
        bare = {squares: self.standing(squares, [0] * size, [False] * size) for squares in self.districts}
        first_runs = [self.plan(district).runs[0].cost for district in bare.values()]
        # What it takes to make a typical district earn. The bots' sums are multiples of it, to fit any board.
        self.unit = median(first_runs or [max(1, 5 * board.payday)])
        self.coin: int = 10 ** max(0, len(str(int(self.unit))) - 3)  # Offers are in multiples of it.
        self.prizes = {squares: self.growth((bare[squares],)).income_at(self.unit) for squares in bare}

    def standing(self, district: int, buildings: list[int], mortgaged: list[bool]) -> Standing:
        pick = self.pickers[district]
        return district, pick(buildings), pick(mortgaged)

    def _groups_of(self, squares: int) -> tuple[int, ...]:
        return tuple(group for group in self.groups if group & squares)

    def _price(self, squares: int) -> int:
        return sum(self.board.squares[at].price for at in members(squares))

    def _stake(self, group: int, held: int, mortgaged: int, for_sale: bool) -> Stake:
        """`for_sale` says that the rest of the group is still with the bank."""
        squares = self.board.squares
        working = [squares[at] for at in members(held & ~mortgaged)]
        count, size = held.bit_count(), group.bit_count()
        if group in self.districts:
            income = sum(self.odds[square.at] * square.rent[0] for square in working)
        elif squares[self.groups[group][0]].kind == "station":
            income = sum(self.odds[square.at] for square in working) * self.board.station_rent[count - 1]
        else:
            rent = self.board.farm_rent[count - 1] * MEAN_THROW
            income = sum(self.odds[square.at] for square in working) * rent
        most = (2 * count >= size) + (2 * count > size)  # Under half, half, or over half.
        return Stake(
            book=self.price(held) - sum(squares[at].redeem for at in members(mortgaged)),
            spare=sum(square.mortgage for square in working),
            income=income,
            hope=2 * most + for_sale,
            prize=self.prizes.get(group, 0) * count / size,
        )

    def _plan(self, district: Standing) -> Plan:
        squares, heights, mortgaged = district
        streets = zip(self.districts[squares], heights, mortgaged, strict=True)
        return plan_district(
            [Site(self.board.squares[at], self.odds[at], built, owing) for at, built, owing in streets]
        )

    def _growth(self, districts: tuple[Standing, ...]) -> Growth:
        return Growth([self.plan(district) for district in districts])


def _picker(group: tuple[int, ...]) -> Picker:
    return itemgetter(*group) if len(group) > 1 else lambda entries: (entries[group[0]],)


@lru_cache(maxsize=8)
def survey_of(board: Board) -> Survey:
    return Survey(board)
