"""One game of Moguls: an action goes in, and events come out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moguls.engine import actions
from moguls.engine.actions import MAX_PLAYERS, MIN_PLAYERS, Action
from moguls.engine.board import Board
from moguls.engine.chance import Seed
from moguls.engine.documents import Legal, State
from moguls.engine.events import Event
from moguls.engine.explaining import Explanation, explain
from moguls.engine.journal.changes import Changes
from moguls.engine.journal.hidden import hidden_of, play_from
from moguls.engine.journal.public import position_from, state_of
from moguls.engine.patch import Patch
from moguls.engine.refusals import Refused
from moguls.engine.rules import allowed, leaving, managing, trading, turns
from moguls.engine.rules.fallback import fallback
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Player, Position, Rules

_EFFECTS: dict[type, Callable[[Play, Player, Any], None]] = {
    actions.Roll: turns.roll,
    actions.Buy: turns.buy,
    actions.Pass: turns.pass_up,
    actions.EndTurn: turns.end_turn,
    actions.PayToll: turns.pay_toll,
    actions.UseCard: turns.use_card,
    actions.Pay: turns.pay,
    actions.Build: managing.build,
    actions.Sell: managing.sell,
    actions.Mortgage: managing.mortgage,
    actions.Redeem: managing.redeem,
    actions.Offer: trading.offer,
    actions.Accept: trading.accept,
    actions.Decline: trading.decline,
    actions.Withdraw: trading.withdraw,
    actions.Bankrupt: leaving.bankrupt,
    actions.Resign: leaving.resign,
}


class Game:
    """Get one from `start` or `restore`. `position` is all that is public, for bots to read."""

    __slots__ = ("_changes", "_play", "position")

    def __init__(self, play: Play) -> None:
        self._play = play
        self._changes = Changes(play)
        self.position = play.position

    @classmethod
    def start(cls, board: Board, rules: Rules, players: int, seed: Seed) -> "Game":
        """The opening position. `seat_order` says who sits where."""
        if not MIN_PLAYERS <= players <= MAX_PLAYERS:
            raise ValueError(f"a game has {MIN_PLAYERS} to {MAX_PLAYERS} players, not {players}")
        return cls(Play.dealt(Position(board, rules, players), seed))

    @classmethod
    def restore(
        cls,
        board: Board,
        rules: Rules,
        seed: Seed,
        state: State,
        hidden: Mapping[str, Any],
        rolls: Sequence[tuple[int, int]] = (),
    ) -> "Game":
        """The game that gave this `state()` and `hidden()`. No rule is run.

        `rolls` are all the dice of a scripted game, from its first on. The seed's follow them.
        """
        return cls(play_from(position_from(board, rules, state), seed, hidden, rolls))

    def apply(self, seat: int, action: Action) -> list[Event]:
        """Take an action and say what happened, or raise `Refused` and change nothing."""
        if reason := allowed.refusal(self.position, seat, action):
            raise Refused(reason)
        play = self._play
        _EFFECTS[type(action)](play, self.position.players[seat], action)
        events, play.events = play.events, []
        return events

    def legal(self) -> Legal:
        """By seat, exactly what `apply` would accept now, `resign` aside."""
        return allowed.legal(self.position)

    def explain(self, seat: int | None) -> Explanation:
        """Every owned square's rent, and why `seat` cannot make the moves it might look for."""
        return explain(self.position, seat)

    def fallback(self) -> Action:
        """The least harmful legal move of the awaited seat."""
        return fallback(self.position)

    def state(self) -> State:
        """All that is public, as fresh plain values."""
        return state_of(self.position)

    def hidden(self) -> dict[str, Any]:
        """All that `state` lacks, except the seed. It has the decks' order: show it to nobody."""
        return hidden_of(self._play)

    def take_changes(self) -> tuple[Patch, Patch]:
        """Merge patches on `state()` and on `hidden()`, since the last call, the start or the restore."""
        return self._changes.take()

    @property
    def over(self) -> bool:
        return self.position.phase == "over"

    @property
    def turn(self) -> int:
        return self.position.turn

    @property
    def round(self) -> int:
        return self.position.round

    @property
    def offer_open(self) -> bool:
        return self.position.offer is not None

    @property
    def awaited(self) -> int | None:
        """The offer's receiver, else the debtor, else the player on turn. None once the game is over."""
        position = self.position
        if position.offer is not None:
            return position.offer.to
        if position.debt is not None:
            return position.debt.seat
        return None if position.phase == "over" else position.turn

    @property
    def step(self) -> int:
        """Rises whenever play moves on, and never for managing or trading. A restore starts it afresh."""
        return self._play.step

    def is_out(self, seat: int) -> bool:
        return self.position.players[seat].out

    def worth(self, seat: int) -> int:
        return self.position.worth(seat)
