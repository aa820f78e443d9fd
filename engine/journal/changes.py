"""Merge patches from one moment of a game to the next. Only the parts that changed are ever rendered."""

from msgspec.structs import replace

from moguls.engine.documents import DebtState
from moguls.engine.journal.hidden import hidden_patch, hidden_values
from moguls.engine.journal.public import debt_state, offer_state, result_of, square_state
from moguls.engine.patch import Patch
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Player, Position


class Changes:
    """Remembers a game as it was at the last `take`."""

    __slots__ = (
        "_debt",
        "_dice",
        "_hidden",
        "_jackpot",
        "_offer",
        "_phase",
        "_play",
        "_players",
        "_refusing",
        "_round",
        "_turn",
    )

    def __init__(self, play: Play) -> None:
        position = play.position
        self._play = play
        self._phase = position.phase
        self._turn = position.turn
        self._round = position.round
        self._dice = position.dice
        self._jackpot = position.jackpot
        self._players = [replace(player) for player in position.players]
        self._debt = _debt(position)
        self._offer = position.offer
        self._refusing = position.refusing
        self._hidden = hidden_values(play)
        position.touched.clear()

    def take(self) -> tuple[Patch, Patch]:
        """The patches on the public state and on the hidden values."""
        before, self._hidden = self._hidden, hidden_values(self._play)
        position = self._play.position
        patch = self._course(position)
        if position.players != self._players:
            patch["players"] = self._changed_players(position)
        if position.touched:
            patch["squares"] = _touched_squares(position)
        if (position.debt or self._debt) and (debt := _debt(position)) != self._debt:
            # A debt to the bank that follows one to a player has to remove `to`.
            patch["debt"] = debt and (dict.fromkeys(self._debt or ()) | debt)
            self._debt = debt
        if position.offer is not self._offer:
            patch["offer"] = position.offer and offer_state(position.offer)
            self._offer = position.offer
        if position.refusing != self._refusing:
            patch["refusing"] = list(position.refusing) or None
            self._refusing = position.refusing
        return patch, {} if before == self._hidden else hidden_patch(before, self._hidden)

    def _course(self, position: Position) -> Patch:
        patch: Patch = {}
        if position.phase != self._phase:
            patch["phase"] = self._phase = position.phase
            if position.outcome is not None:
                patch["result"] = result_of(position, position.outcome)
        if position.turn != self._turn:
            patch["turn"] = self._turn = position.turn
        if position.round != self._round:
            patch["round"] = self._round = position.round
        if position.jackpot != self._jackpot:
            patch["jackpot"] = self._jackpot = position.jackpot
        if position.dice != self._dice:
            self._dice = position.dice
            patch["dice"] = position.dice and list(position.dice)
        return patch

    def _changed_players(self, position: Position) -> Patch:
        patch: Patch = {}
        for player in position.players:
            if player != (before := self._players[player.seat]):
                patch[str(player.seat)] = _player_patch(before, player)
                self._players[player.seat] = replace(player)
        return patch


def _player_patch(old: Player, new: Player) -> Patch:
    patch: Patch = {}
    if new.cash != old.cash:
        patch["cash"] = new.cash
    if new.at != old.at:
        patch["at"] = new.at
    if new.jam != old.jam:
        patch["jam"] = new.jam
    if new.tries != old.tries:
        patch["tries"] = new.tries
    if new.cards != old.cards:
        patch["cards"] = list(new.cards)
    if new.out != old.out:
        patch["out"] = new.out
    if (worth := new.cash + new.estate) != old.cash + old.estate:
        patch["worth"] = worth
    return patch


def _touched_squares(position: Position) -> Patch:
    patch: Patch = {}
    for square in sorted(position.touched):
        owner = position.owners[square]
        patch[str(square)] = None if owner is None else square_state(position, square, owner)
    position.touched.clear()
    return patch


def _debt(position: Position) -> DebtState | None:
    return None if position.debt is None else debt_state(position, position.debt)
