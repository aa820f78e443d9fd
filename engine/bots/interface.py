"""What the server and the simulator ask of a bot."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from moguls.engine.actions import Action
from moguls.engine.documents import Moves
from moguls.engine.events import Event
from moguls.engine.rules.position import Position


class Bot(ABC):
    """Plays one seat in one game. It may be made in any position, and must leave `position` unchanged."""

    def __init__(self, seat: int, seed: int) -> None:
        self.seat = seat
        self.seed = seed

    @abstractmethod
    def choose(self, position: Position, moves: Moves) -> Action:
        """One of `moves`. Called whenever the game waits for this seat."""

    def observe(self, position: Position, events: Sequence[Event]) -> None:  # noqa: B027
        """Called after every move at the table, for a bot that wants more than the position tells."""
