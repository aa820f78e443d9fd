"""One game between bots. All that happens in it follows from the setup and the game's number."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

import msgspec

from moguls.engine import Action, Board, Event, Game, Position, Refused, Rules, Seed, default_board
from moguls.engine.bots import Bot
from moguls.engine.unsafe_text import printable
from moguls.loadtest.simulate.lineup import BUILT_IN, BadBot, Maker, describe, find_maker

ROUND_CAP = 500
MOVES_PER_ROUND_MAX = 20_000

Observer = Callable[[Position, Sequence[Event]], None]


@dataclass(frozen=True)
class Setup:
    bots: tuple[str, ...]
    seed: int = 0
    board: Board = field(default_factory=default_board)
    rules: Rules = field(default_factory=Rules)
    round_cap: int = ROUND_CAP  # A game that is still going after this many rounds is unfinished.


class BotGame:
    """The bots keep their order round the table, and each game starts with the next of them."""

    def __init__(self, setup: Setup, number: int, makers: Sequence[Maker] = ()) -> None:
        """`makers` stand in for the bots that the setup names."""
        count = len(setup.bots)
        self.setup = setup
        self.number = number
        self.entrants = [(seat + number) % count for seat in range(count)]  # By seat: an index into `bots`.
        self.names = [setup.bots[entrant] for entrant in self.entrants]
        self.game = Game.start(setup.board, setup.rules, count, Seed(self._digest("game")))
        makers = makers or [find_maker(name) for name in setup.bots]
        self.bots = [self._make(makers[entrant], seat) for seat, entrant in enumerate(self.entrants)]

    def play(self, *observers: Observer) -> None:
        """To the end of the game, or to the cap."""
        game, position, cap = self.game, self.game.position, self.setup.round_cap
        choosers = [(str(seat), bot.choose) for seat, bot in enumerate(self.bots)]
        watching = [*observers, *(bot.observe for bot in self.bots if type(bot).observe is not Bot.observe)]
        round, moves = position.round, 0
        while (seat := game.awaited) is not None:
            if position.round != round:
                round, moves = position.round, 0
                if round > cap:
                    break
            key, choose = choosers[seat]
            action = choose(position, game.legal()[key])
            try:
                events = game.apply(seat, action)
            except Refused as refusal:
                raise self.blame(seat, f"chose {action!r}, which was refused: {refusal}") from None
            for observe in watching:
                observe(position, events)
            if (moves := moves + 1) > MOVES_PER_ROUND_MAX:
                raise self.blame(position.turn, f"has not ended its turn after {MOVES_PER_ROUND_MAX:,} moves")

    @property
    def rounds(self) -> int:
        return min(self.game.round, self.setup.round_cap)

    @property
    def winners(self) -> list[int]:
        """Seats. There are none in an unfinished game."""
        outcome = self.game.position.outcome
        return [seat for seat, place in enumerate(outcome.places) if place == 1] if outcome else []

    def blame(self, seat: int, fault: str) -> BadBot:
        where = f"game {self.number + 1}, round {self.game.round}, seat {seat}"
        return BadBot(printable(f"{self.names[seat]} {fault} [{where}]"))

    def _digest(self, purpose: str) -> bytes:
        return hashlib.sha256(f"moguls-simulate/{self.setup.seed}/{self.number}/{purpose}".encode()).digest()

    def _make(self, maker: Maker, seat: int) -> Bot:
        seed = int.from_bytes(self._digest(f"seat {seat}")[:8])
        return maker(seat, seed) if self.names[seat] in BUILT_IN else _UserBot(self, maker, seat, seed)


class _UserBot(Bot):
    """A user's bot. Its mistakes become a `BadBot` that says what it did, and where."""

    def __init__(self, match: BotGame, maker: Maker, seat: int, seed: int) -> None:
        super().__init__(seat, seed)
        self._match = match
        self._bot = self._call("when made with (seat, seed)", maker, seat, seed)
        if not callable(getattr(self._bot, "choose", None)):
            raise match.blame(seat, "has no method choose(position, moves)")

    def choose(self, position: Position, moves: Any) -> Action:
        action = self._call("in choose", self._bot.choose, position, moves)
        try:
            # The engine trusts an action's fields to have their types, as they do off the wire.
            checked: Action = msgspec.convert(msgspec.to_builtins(action), Action)
        except (TypeError, msgspec.ValidationError) as error:
            cause = f": {error}" if isinstance(action, (dict, *get_args(Action))) else ""
            raise self._match.blame(
                self.seat, f"chose {action!r:.200}, which is not an action{cause}"
            ) from None
        return checked

    def observe(self, position: Position, events: Sequence[Event]) -> None:
        if observe := getattr(self._bot, "observe", None):
            self._call("in observe", observe, position, events)

    def _call(self, when: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise self._match.blame(self.seat, f"failed {when}: {describe(error)}") from None
