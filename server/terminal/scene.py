"""A game in words and tables."""

import msgspec
from rich import box
from rich.table import Table
from rich.text import Text

from moguls.engine.actions import Side, Terms
from moguls.engine.board import TOWER, Board
from moguls.protocol import GameView
from moguls.protocol.server_messages import SeatInfo
from moguls.server.terminal.counters import Counter
from moguls.server.terminal.screen import money, plain, swatch
from moguls.server.terminal.words import OUT_BECAUSE, isolated


class Scene:
    def __init__(
        self, game: GameView, seats: list[SeatInfo], board: Board, counter: Counter | None = None
    ) -> None:
        self.game = game
        self.board = board
        self.counter = counter if "offer" in game.moves else None
        self._seats = seats
        self.names = [isolated(seat.name) for seat in seats]

    def player(self, seat: int) -> Text:
        you = " (you)" if seat == self.game.seat else ""
        return swatch(self._seats[seat].colour) + plain(self.names[seat] + you)

    def square(self, at: int) -> Text:
        square = self.board.squares[at]
        colour = next((each.colour for each in self.board.districts if each.id == square.district), None)
        return (swatch(colour) if colour else Text("  ")) + plain(square.name)

    def owned_by(self, seat: int) -> list[int]:
        return sorted(int(at) for at, deed in self.game.state["squares"].items() if deed["owner"] == seat)

    def condition(self, at: int) -> str:
        deed = self.game.state["squares"].get(str(at))
        if deed and deed["mortgaged"]:
            return "mortgaged"
        buildings = deed["buildings"] if deed else 0
        return {0: "", 1: "1 home", TOWER: "tower"}.get(buildings, f"{buildings} homes")

    def situation(self) -> str:
        """What the player has to decide on."""
        state = self.game.state
        me = state["players"][str(self.game.seat)]
        parts = [f"You have {money(me['cash'])}."]
        if offer := state.get("offer"):
            terms = self.open_terms()
            maker = "You offer" if offer["from"] == self.game.seat else f"{self.names[offer['from']]} offers"
            parts.append(f"{maker} {self.side(terms.give)} for {self.side(terms.take)}.")
            if offer["to"] == self.game.seat:
                parts.append(
                    "Type `counter` to change the terms, or `refuse` to get no more offers this turn."
                )
        elif debt := state.get("debt"):
            creditor = self.names[debt["to"]] if "to" in debt else "the bank"
            parts.append(f"You owe {creditor} {money(debt['amount'])}.")
            parts.append(f"Sales and mortgages can raise {money(debt['can_raise'])}.")
        elif state["phase"] == "buy":
            square = self.board.squares[me["at"]]
            parts.append(f"{square.name} is for sale at {money(square.price)}.")
        elif me["jam"]:
            parts.append(f"You are stuck in the Traffic Jam; the toll is {money(self.board.toll)}.")
        if self.counter:
            parts.append(self._counter_in_words(self.counter))
        if (deadline := self.game.deadline) and deadline.seat == self.game.seat:
            parts.append(f"The clock gives you about {deadline.in_ms / 1000:.0f} s.")
            if deadline.missed:
                parts.append("Since your time ran out, it allows at most 10 s a step until you play on.")
            if deadline.final:
                parts.append("If it runs out now, you are out of the game.")
        return " ".join(parts)

    def _counter_in_words(self, counter: Counter) -> str:
        name, terms = self.names[counter.partner], counter.terms
        changes = "; ".join(self.changes(counter.offered, terms))
        wish = f"{name} would take {self.side(terms.give)} for {self.side(terms.take)}"
        return (
            f"{wish} ({changes or 'as you offered'}). Type `agree` to offer that, or `counter` to change it."
        )

    def open_terms(self) -> Terms:
        """The open offer, as its maker sees it."""
        return msgspec.convert(self.game.state["offer"], Terms)

    def changes(self, before: Terms, after: Terms) -> list[str]:
        """How two sets of terms differ, for the player who hands over `give`."""
        found = []
        for verb, old, new in (("give", before.give, after.give), ("get", before.take, after.take)):
            if new.cash != old.cash:
                found.append(f"you {verb} {money(new.cash)}, not {money(old.cash)}")
            if (added := _beyond(new, old)) != Side():
                found.append(f"you also {verb} {self.side(added)}")
            if (dropped := _beyond(old, new)) != Side():
                found.append(f"you no longer {verb} {self.side(dropped)}")
        return found

    def side(self, side: Side) -> str:
        parts = [money(side.cash)] if side.cash else []
        for at in side.squares:
            condition = self.condition(at)
            parts.append(self.board.squares[at].name + (condition and f" ({condition})"))
        if side.cards:
            parts.append(f"{side.cards} Green Light{'s' * (side.cards > 1)}")
        return ", ".join(parts) or "nothing"

    def players_table(self) -> Table:
        table = _table("Player", ">Cash", ">Worth", ">Squares", ">Green Lights", "At")
        for seat in range(len(self.names)):
            player = self.game.state["players"][str(seat)]
            place = self.board.squares[player["at"]].name + " (stuck)" * player["jam"]
            figures = money(player["cash"]), money(player["worth"]), len(self.owned_by(seat))
            cells = [*map(str, figures), str(len(player["cards"])), plain(place)]
            table.add_row(
                self.player(seat), *(["out", "", "", "", self._fate(seat)] if player["out"] else cells)
            )
        if jackpot := self.game.state["jackpot"]:
            table.caption = f"The jackpot is {money(jackpot)}."
        return table

    def board_table(self) -> Table:
        state = self.game.state
        table = _table(">#", "Square", ">Price", "Owner", "", "Here")
        for square in self.board.squares:
            deed = state["squares"].get(str(square.at))
            here = [
                self.names[int(seat)]
                for seat, player in state["players"].items()
                if player["at"] == square.at and not player["out"]
            ]
            table.add_row(
                str(square.at),
                self.square(square.at),
                money(square.price) if square.price else "",
                self.player(deed["owner"]) if deed else "",
                self.condition(square.at),
                plain(", ".join(here)),
            )
        return table

    def standings_table(self) -> Table:
        table = _table(">Place", "Player", ">Worth", "")
        for standing in self.game.state["result"]["standings"]:
            seat = standing["seat"]
            table.add_row(
                str(standing["place"]), self.player(seat), money(standing["worth"]), self._fate(seat)
            )
        return table

    def _fate(self, seat: int) -> str:
        return OUT_BECAUSE.get(self._seats[seat].out_because or "", "")


def _beyond(side: Side, other: Side) -> Side:
    """The squares and Green Lights that `side` has and `other` lacks."""
    squares = tuple(at for at in side.squares if at not in other.squares)
    return Side(squares=squares, cards=max(side.cards - other.cards, 0))


def _table(*headings: str) -> Table:
    """A heading that begins with `>` is that of a column of figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(heading.lstrip(">"), justify="right" if heading.startswith(">") else "left")
    return table
