"""The game with which a record begins: its position, its decks and its dice."""

from collections.abc import Sequence

from moguls.engine.documents import DECKS, Deck
from moguls.engine.game import Game
from moguls.engine.reading import BadFile
from moguls.engine.records.loading import Record
from moguls.engine.records.schema import Script
from moguls.engine.records.start import lay_over
from moguls.engine.rules.pile import Pile
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Position


class _ScriptedDice:
    def __init__(self, rolls: Sequence[tuple[int, int]]) -> None:
        self._rolls = rolls
        self.used = 0

    def roll(self) -> tuple[int, int]:
        if self.used == len(self._rolls):
            raise BadFile("script.dice", f"there are no dice for roll {self.used + 1} of the game")
        self.used += 1
        return self._rolls[self.used - 1]


def opening(record: Record) -> Game:
    position = Position(record.board, record.rules, len(record.file.players))
    if record.file.start is not None:
        lay_over(position, record.file.start)
    script = record.file.script or Script()
    if record.seed is None:
        piles = {deck: Pile(tuple(record.board.decks[deck])) for deck in DECKS}
        play = Play(position, _ScriptedDice(script.dice), piles)
    else:
        play = Play.dealt(position, record.seed)
    for deck in DECKS:
        play.piles[deck] = _stacked(position, deck, getattr(script, deck), play.piles[deck].cards)
    play.departed = tuple(player.seat for player in position.players if player.out)
    return Game(play)


def _stacked(position: Position, deck: Deck, top: Sequence[str], cards: Sequence[str]) -> Pile:
    """`top` first and then the other `cards`, less the Green Lights that players hold."""
    held = sum(player.cards.count(deck) for player in position.players)
    green_lights = position.board.green_lights(deck)
    for index, card in enumerate(top):
        place = f"script.{deck}[{index}]"
        if card not in cards:
            raise BadFile(place, f"the {deck} deck has no card `{card}`")
        if card in top[:index]:
            raise BadFile(place, f"`{card}` is listed twice")
        if card in green_lights:
            green_lights.remove(card)
            if len(green_lights) < held:
                raise BadFile(place, f"`{card}` is a Green Light that a player holds at the start")
    return Pile((*top, *(card for card in cards if card not in top and card not in green_lights[:held])))
