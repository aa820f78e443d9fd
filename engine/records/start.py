"""A record's `start`, laid over the opening position. What the rules could never lead to is refused."""

from moguls.engine.documents import DECKS
from moguls.engine.reading import BadFile, convert
from moguls.engine.records.schema import Start, StartPlayer, StartSquare
from moguls.engine.rules.position import Player, Position


def lay_over(position: Position, start: Start) -> None:
    for key, entry in start.players.items():
        place = f"start.players.{key}"
        seat = _number(key, len(position.players), "seat", place)
        position.players[seat] = _player(position, seat, convert(entry, StartPlayer, place), place)
    for key, entry in start.squares.items():
        place = f"start.squares.{key}"
        square = _number(key, len(position.owners), "square", place)
        if entry is not None:
            _set_deed(position, square, convert(entry, StartSquare, place), place)
    _set_course(position, start)
    _set_refusing(position, start)
    _check_districts(position)
    _check_green_lights(position)


def _number(given: str | int, count: int, noun: str, place: str) -> int:
    if str(given) not in map(str, range(count)):
        raise BadFile(place, f"expected a {noun} from 0 to {count - 1}")
    return int(given)


def _seat_in_play(position: Position, seat: int, place: str) -> int:
    if position.players[_number(seat, len(position.players), "seat", place)].out:
        raise BadFile(place, f"seat {seat} is out of the game")
    return seat


def _player(position: Position, seat: int, entry: StartPlayer, place: str) -> Player:
    at = _number(entry.at, len(position.owners), "square", f"{place}.at")
    if entry.jam and at != position.board.jam:
        raise BadFile(f"{place}.at", f"a jammed player stands on square {position.board.jam}, not {at}")
    if entry.tries and not entry.jam:
        raise BadFile(f"{place}.tries", "only a jammed player has failed tries")
    if entry.out and (entry.cash or entry.cards or entry.jam):
        raise BadFile(place, "a player who is out has no cash or cards, and is not jammed")
    usual_cash = 0 if entry.out else position.rules.start_cash
    cash = usual_cash if entry.cash is None else entry.cash
    return Player(seat, cash, at, entry.jam, entry.tries, entry.cards, entry.out)


def _set_deed(position: Position, square: int, entry: StartSquare, place: str) -> None:
    deed = position.board.squares[square]
    if not deed.price:
        raise BadFile(place, f"{deed.name} cannot be owned")
    if entry.buildings and deed.kind != "street":
        raise BadFile(f"{place}.buildings", f"{deed.name} is not a street")
    owner = _seat_in_play(position, entry.owner, f"{place}.owner")
    position.set_deed(square, owner, entry.buildings, entry.mortgaged)


def _set_course(position: Position, start: Start) -> None:
    rules = position.rules
    for name in ("debt", "offer", "result"):
        if getattr(start, name) is not None:
            raise BadFile(f"start.{name}", f"a start has no `{name}`; reach one through `actions`")
    position.turn = _seat_in_play(position, start.turn, "start.turn")
    if not position.rivals(position.turn):
        raise BadFile("start.players", "at least two players must still be in the game")
    if rules.round_limit is not None and start.round > rules.round_limit:
        raise BadFile("start.round", f"round {start.round} is past the limit of {rules.round_limit}")
    if start.jackpot and not rules.jackpot:
        raise BadFile("start.jackpot", "there is no jackpot unless `settings.jackpot` is true")
    position.round, position.jackpot, position.dice = start.round, start.jackpot, start.dice


def _set_refusing(position: Position, start: Start) -> None:
    for index, seat in enumerate(start.refusing):
        place = f"start.refusing[{index}]"
        if _seat_in_play(position, seat, place) == position.turn:
            raise BadFile(place, f"seat {seat} has the turn, so it gets no offers to refuse")
    position.refusing = tuple(sorted(set(start.refusing)))


def _check_districts(position: Position) -> None:
    for square, height in enumerate(position.buildings):
        place = f"start.squares.{square}.buildings"
        for street in position.board.groups[square] if height else ():
            if position.owners[street] != position.owners[square]:
                raise BadFile(
                    place, f"building needs the whole district, but its owner lacks square {street}"
                )
            if position.mortgaged[street]:
                raise BadFile(place, f"square {street} is mortgaged, so its district can have no buildings")
            if (fewest := position.buildings[street]) < height - 1:
                raise BadFile(
                    place, f"building is even, but here are {height} and square {street} has {fewest}"
                )


def _check_green_lights(position: Position) -> None:
    for deck in DECKS:
        left = supply = len(position.board.green_lights(deck))
        for player in position.players:
            if (left := left - player.cards.count(deck)) < 0:
                cause = f"more Green Lights are held than the {supply} in the {deck} deck"
                raise BadFile(f"start.players.{player.seat}.cards", cause)
