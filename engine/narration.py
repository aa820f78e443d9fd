"""Events as plain sentences."""

from collections.abc import Sequence

from moguls.engine import events
from moguls.engine.actions import Side
from moguls.engine.board import TOWER, Board
from moguls.engine.unsafe_text import printable

_DECKS = {"headline": "Headline", "block_party": "Block Party"}
_JAM_CAUSES = {"road_works": "Road Works", "doubles": "A third double", "card": "The card"}
_JAM_EXITS = {"toll": "", "card": " on a Green Light", "double": " on a double"}
_CHARGES = {"rent": "in rent", "tax": "in tax", "toll": "for the toll", "card": "for the card"}


def narrate(event: events.Event, names: Sequence[str], board: Board) -> str | None:
    """One sentence that is safe to print, or None for a payment that another event has told."""
    sentence = _Narrator(names, board).tell(event)
    return sentence and printable(sentence)


def _listed(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


class _Narrator:
    def __init__(self, names: Sequence[str], board: Board) -> None:
        self._names = names
        self._board = board

    def tell(self, event: events.Event) -> str | None:
        if isinstance(event, events.Paid):
            return self._payment(event)
        return self._movement(event) or self._property(event) or self._trade(event) or self._fate(event)

    def _who(self, party: events.Party | None) -> str:
        return self._names[party] if isinstance(party, int) else f"the {party or 'bank'}"

    def _where(self, square: int) -> str:
        return self._board.squares[square].name

    def _movement(self, event: events.Event) -> str | None:
        who = self._who
        match event:
            case events.TurnStarted(seat, round):
                return f"It is {who(seat)}'s turn, in round {round}."
            case events.Rolled(seat, (first, second)):
                return f"{who(seat)} rolls {first} and {second}{', a double' if first == second else ''}."
            case events.Moved(seat, to=to, direction=direction):
                return f"{who(seat)} moves {'back ' if direction == 'back' else ''}to {self._where(to)}."
            case events.CardDrawn(seat, deck, card):
                return f'{who(seat)} draws a {_DECKS[deck]} card: "{self._board.decks[deck][card].text}"'
            case events.Jammed(seat, cause=cause):
                return f"{_JAM_CAUSES[cause]} sends {who(seat)} to the Traffic Jam."
            case events.StayedInJam(seat, tries):
                return f"{who(seat)} misses the double, on try {tries} of 3."
            case events.LeftJam(seat, by):
                return f"{who(seat)} leaves the Traffic Jam{_JAM_EXITS[by]}."
        return None

    def _payment(self, paid: events.Paid) -> str | None:
        payer, payee, cash = self._who(paid.payer), self._who(paid.payee), f"${paid.amount:,}"
        match paid.reason:
            case "payday":
                return f"{payee} collects {cash} on Payday."
            case "jackpot":
                return f"{payee} collects the jackpot of {cash}."
            case "card" if paid.payer == "bank":
                return f"{payee} collects {cash} from the bank."
            case "rent" | "tax" | "toll" | "card":
                return f"{payer} pays {payee} {cash} {_CHARGES[paid.reason]}."
            case "trade" | "estate":
                return f"{payer} hands {cash} to {payee}."
        return None

    def _property(self, event: events.Event) -> str | None:
        who, where = self._who, self._where
        match event:
            case events.Bought(seat, square, amount):
                return f"{who(seat)} buys {where(square)} for ${amount:,}."
            case events.Passed(seat, square):
                return f"{who(seat)} passes on {where(square)}."
            case events.Built(seat, square, buildings, amount):
                built = "a tower" if buildings == TOWER else f"home {buildings}"
                return f"{who(seat)} builds {built} on {where(square)} for ${amount:,}."
            case events.Sold(seat, square, buildings, amount):
                left = {0: "the bare street", 1: "1 home"}.get(buildings, f"{buildings} homes")
                return f"{who(seat)} sells {where(square)} down to {left} for ${amount:,}."
            case events.Mortgaged(seat, square, amount):
                return f"{who(seat)} mortgages {where(square)} for ${amount:,}."
            case events.Redeemed(seat, square, amount):
                return f"{who(seat)} pays ${amount:,} to redeem {where(square)}."
            case events.DeedMoved(square, giver, to):
                return f"{where(square)} goes from {who(giver)} to {who(to)}."
            case events.GreenLightMoved(_, None, to):
                return f"{who(to)} keeps the Green Light."
            case events.GreenLightMoved(deck, giver, None):
                return f"{who(giver)}'s Green Light goes under the {_DECKS[deck]} deck."
            case events.GreenLightMoved(_, giver, to):
                return f"A Green Light goes from {who(giver)} to {who(to)}."
        return None

    def _trade(self, event: events.Event) -> str | None:
        who = self._who
        match event:
            case events.Offered(_, seat, to, give, take):
                return f"{who(seat)} offers {who(to)} {self._goods(give)} for {self._goods(take)}."
            case events.Accepted(_, seat):
                return f"{who(seat)} accepts the offer."
            case events.Declined():
                return self._decline(event)
            case events.Withdrawn(_, seat):
                return f"{who(seat)} withdraws the offer."
            case events.OfferLapsed():
                return "The offer lapses."
        return None

    def _decline(self, event: events.Declined) -> str:
        sentence = f"{self._who(event.seat)} declines the offer"
        if terms := event.counter:
            sentence += f", but would give {self._goods(terms.take)} for {self._goods(terms.give)}"
        elif event.no_more:
            sentence += ", and will take no more offers this turn"
        return sentence + (f': "{event.reason}"' if event.reason else ".")

    def _goods(self, side: Side) -> str:
        cash = [f"${side.cash:,}"] if side.cash else []
        cards = {0: [], 1: ["a Green Light"]}.get(side.cards, [f"{side.cards} Green Lights"])
        return _listed([*cash, *map(self._where, side.squares), *cards]) or "nothing"

    def _fate(self, event: events.Event) -> str | None:
        who = self._who
        match event:
            case events.DebtOpened(seat, amount, reason, to):
                return f"{who(seat)} owes {who(to)} ${amount:,} {_CHARGES[reason]}, and is short of cash."
            case events.DebtDropped(seat, amount):
                return f"{who(seat)}'s debt of ${amount:,} is dropped."
            case events.WentOut(seat, "resigned"):
                return f"{who(seat)} resigns."
            case events.WentOut(seat, _, to):
                return f"{who(seat)} goes bankrupt to {who(to)}."
            case events.GameOver(winners, "last_standing"):
                return f"{who(winners[0])} wins as the last mogul standing."
            case events.GameOver(winners):
                verb = "wins" if len(winners) == 1 else "share the win"
                return f"The last round is over, and {_listed([*map(who, winners)])} {verb} on net worth."
        return None
