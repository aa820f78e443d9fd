"""A game as the rules see it: the public position, and all that lies behind it."""

from moguls.engine.chance import Dice, Seed, Stream
from moguls.engine.documents import DECKS, Deck, Phase
from moguls.engine.events import Event, GreenLightMoved, Paid, Party, Purpose
from moguls.engine.rules.pile import Pile
from moguls.engine.rules.position import Debt, Player, Position


class Play:
    """The rules change it in place, and say what they did in `events`."""

    __slots__ = (
        "departed",
        "dice",
        "doubles",
        "due",
        "events",
        "move_waits",
        "next_offer",
        "piles",
        "position",
        "step",
    )

    def __init__(self, position: Position, dice: Dice, piles: dict[Deck, Pile]) -> None:
        self.position = position
        self.dice = dice
        self.piles = piles
        self.doubles = 0  # Rolled in a row. While above 0, another roll is owed.
        self.due: tuple[Debt, ...] = ()  # Charges not yet presented, in order.
        self.move_waits = False  # The third failed try is moved once its toll is paid.
        self.next_offer = 1
        self.departed: tuple[int, ...] = ()  # Seats that are out, in the order they went.
        self.step = 0
        self.events: list[Event] = []

    @classmethod
    def dealt(cls, position: Position, seed: Seed) -> "Play":
        """The stream shuffles the seats, then each deck. The rest of it is dice."""
        stream = Stream(seed)
        stream.shuffled(position.players)
        piles = {deck: Pile(tuple(stream.shuffled(position.board.decks[deck]))) for deck in DECKS}
        return cls(position, stream, piles)

    def enter(self, phase: Phase) -> None:
        """Play has moved on, even if to a phase of the same name."""
        self.position.phase = phase
        self.step += 1

    def transfer(
        self, payer: Party, payee: Party, amount: int, reason: Purpose, square: int | None = None
    ) -> None:
        """The one way in which cash moves. The payer is known to have it."""
        if not amount:
            return
        position = self.position
        if isinstance(payer, int):
            position.players[payer].cash -= amount
        elif payer == "jackpot":
            position.jackpot -= amount
        if isinstance(payee, int):
            position.players[payee].cash += amount
        elif payee == "jackpot":
            position.jackpot += amount
        self.events.append(Paid(payer, payee, amount, reason, square))

    def settle(self, charge: Debt) -> None:
        """Pay a charge in full."""
        position = self.position
        bank: Party = "jackpot" if position.rules.jackpot else "bank"
        square = position.players[charge.seat].at if charge.reason in ("rent", "tax") else None
        payee = bank if charge.to is None else charge.to
        self.transfer(charge.seat, payee, charge.amount, charge.reason, square)

    def pass_green_light(self, holder: Player, to: int | None) -> None:
        """Hand the Green Light held longest to the seat `to`, or else put it under its deck."""
        deck, holder.cards = holder.cards[0], holder.cards[1:]
        if to is None:
            pile = self.piles[deck]
            missing = next(card for card in self.position.board.green_lights(deck) if card not in pile.ring)
            self.piles[deck] = pile.with_under(missing)
        else:
            self.position.players[to].cards += (deck,)
        self.events.append(GreenLightMoved(deck, holder.seat, to))
